//! Moves what only a `loquat_js::chunk!` reaches out of a module, into files that share its memory.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow};
use wasm_split_cli_support::{Options, transform};

use crate::File;

/// A module in pieces.
pub struct Split {
    /// What wasm-bindgen takes.
    pub main: Vec<u8>,
    /// One for each chunk, and one for each set of chunks that have code in common.
    pub files: Vec<File>,
    /// Defines `loadChunk`, given `link` from `chunks.js` and wasm-bindgen's `wasm`.
    pub script: String,
}

/// Splits `module`, which was linked with its relocations. `scratch` is overwritten.
pub fn split(module: &[u8], scratch: &Path) -> Result<Split> {
    let main = scratch.join("main.wasm");
    let mut options = Options::new(module);
    options.output_dir = scratch;
    options.main_out_path = &main;
    options.emit_dwarf = false;
    // The splitter's own script is not used: it costs a request, and cannot read files in Node.
    let needs = transform(options).map_err(|error| anyhow!("{error:#}"))?.prefetch_map;

    let mut files = BTreeMap::new();
    let mut script = String::from("const CHUNKS = {\n");
    for (chunk, stems) in BTreeMap::from_iter(needs) {
        script += &format!("{chunk}: [");
        for stem in stems {
            let path = format!("{}.wasm", stem.replacen("split_", "chunk_", 1));
            // Bundlers follow an address that is written in this way.
            script += &format!("new URL('{path}', import.meta.url), ");
            files.insert(path, fs::read(scratch.join(stem).with_extension("wasm"))?);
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
