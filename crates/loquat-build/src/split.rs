//! Moves what only a `loquat_js::chunk!` reaches out of a module, into files that share its memory.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use wasm_encoder::{CustomSection, Section};
use wasm_split_cli_support::{Options, transform};

use crate::File;

/// Each set of chunks that have code in common gets a module. One that is smaller than this is not worth a
/// request, and travels inside each of them.
const MAX_ENCLOSED_BYTES: usize = 8 * 1024;

/// A module in pieces.
pub struct Split {
    /// What wasm-bindgen takes.
    pub main: Vec<u8>,
    /// One for each chunk, and one for each large module that chunks share.
    pub files: Vec<File>,
    /// Defines `loadChunk`, given `link` from `chunks.js` and wasm-bindgen's `wasm`.
    pub script: String,
}

/// Splits `module`, which was linked with its relocations. `scratch` is overwritten, and `finish` is
/// given each module but the main one.
pub fn split(module: &[u8], scratch: &Path, finish: &dyn Fn(&[u8]) -> Result<Vec<u8>>) -> Result<Split> {
    let main = scratch.join("main.wasm");
    let mut options = Options::new(module);
    options.output_dir = scratch;
    options.main_out_path = &main;
    options.emit_dwarf = false;
    // The splitter's own script is not used: it costs a request, and cannot read files in Node.
    let needs = transform(options).map_err(|error| anyhow!("{error:#}"))?.prefetch_map;

    let mut modules = BTreeMap::new();
    for stem in needs.values().flatten() {
        if !modules.contains_key(stem) {
            modules.insert(stem, finish(&fs::read(scratch.join(stem).with_extension("wasm"))?)?);
        }
    }
    let mut files = BTreeMap::new();
    let mut script = String::from("const CHUNKS = {\n");
    for (chunk, stems) in BTreeMap::from_iter(&needs) {
        let own = format!("split_{chunk}");
        let (enclosed, apart): (Vec<_>, Vec<_>) =
            stems.iter().partition(|stem| **stem != own && modules[stem].len() < MAX_ENCLOSED_BYTES);
        ensure!(apart.contains(&&own), "the chunk {chunk} has no file of its own");
        script += &format!("{chunk}: [");
        for stem in apart {
            let mut bytes = modules[stem].clone();
            for (number, (_, shared)) in
                modules.iter().enumerate().filter(|(_, (name, _))| *stem == own && enclosed.contains(name))
            {
                let data = [&(number as u32).to_le_bytes()[..], shared].concat();
                CustomSection { name: "shared".into(), data: data.into() }.append_to(&mut bytes);
            }
            let path = format!("{}.wasm", stem.replacen("split_", "chunk_", 1));
            // Bundlers follow an address that is written in this way.
            script += &format!("new URL('{path}', import.meta.url), ");
            files.insert(path, bytes);
        }
        script += "],\n";
    }
    script += "};\nconst loadChunk = (name) => link(CHUNKS[name], wasm);\n";
    let files = files.into_iter().map(|(path, bytes)| File { path, bytes }).collect();
    Ok(Split { main: fs::read(main)?, files, script })
}

/// Re-encodes a chunk without the linker's padding and unused types, as wasm-bindgen does a main module.
pub fn compact(chunk: &[u8], keep_names: bool) -> Result<Vec<u8>> {
    let mut config = walrus::ModuleConfig::new();
    let mut module =
        config.generate_name_section(keep_names).generate_producers_section(false).parse(chunk)?;
    walrus::passes::gc::run(&mut module);
    Ok(module.emit_wasm())
}
