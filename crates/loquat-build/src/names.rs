//! Shortens the names that a module and its script share.
//!
//! wasm-bindgen ends each of them in 16 random hex digits, and they are a twentieth of the download.

use std::collections::HashMap;

use anyhow::Result;

const DIGITS: usize = 16;

/// Gives the imports, and the exports that have a hash, short names in both `module` and `script`.
pub fn shorten(module: &[u8], script: &str, keep_names: bool) -> Result<(Vec<u8>, String)> {
    let mut config = walrus::ModuleConfig::new();
    let mut module =
        config.generate_name_section(keep_names).generate_producers_section(false).parse(module)?;
    let mut short: HashMap<String, String> = HashMap::new();
    let imports = module.imports.iter_mut().map(|import| &mut import.name);
    for name in
        imports.chain(module.exports.iter_mut().map(|export| &mut export.name).filter(|name| has_hash(name)))
    {
        let number = short.len();
        *name = short.entry(name.clone()).or_insert_with(|| format!("${number}")).clone();
    }
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_' || letter == '$';
    let words = script.split_inclusive(|letter| !is_in_word(letter)).flat_map(|piece| {
        let (word, after) = piece.split_at(piece.trim_end_matches(|letter| !is_in_word(letter)).len());
        [short.get(word).map_or(word, String::as_str), after]
    });
    Ok((module.emit_wasm(), words.collect()))
}

fn has_hash(name: &str) -> bool {
    name.as_bytes().last_chunk::<DIGITS>().is_some_and(|hash| hash.iter().all(u8::is_ascii_hexdigit))
}
