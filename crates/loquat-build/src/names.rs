//! Makes the names that a module and its script share compress well.
//!
//! wasm-bindgen ends each of them in 16 random hex digits, which are a fortieth of the download.
//! A counter of the same length takes their place, so the module needs no re-encoding.

const DIGITS: usize = 16;

/// Replaces, in `module` and `script`, each hash that the script has after an underscore or `_h`.
pub fn count_instead_of_hashing(module: &mut [u8], script: &mut [u8]) {
    let mut hashes: Vec<Vec<u8>> = Vec::new();
    for word in script.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_') {
        if let Some((name, hash)) = word.split_last_chunk::<DIGITS>()
            && (name.ends_with(b"_") || name.ends_with(b"_h"))
            && hash.iter().all(u8::is_ascii_hexdigit)
            && !hashes.iter().any(|known| known == hash)
        {
            hashes.push(hash.to_vec());
        }
    }
    for (number, hash) in hashes.iter().enumerate() {
        let counter = format!("{number:0DIGITS$}");
        for bytes in [&mut *module, &mut *script] {
            for at in memchr::memmem::find_iter(bytes, hash).collect::<Vec<_>>() {
                bytes[at..at + DIGITS].copy_from_slice(counter.as_bytes());
            }
        }
    }
}

#[test]
fn both_sides_get_the_same_distinct_names() {
    let mut script = *b"__wbg_get_0123456789abcdef, __wbg_get_fedcba9876543210, 0123456789abcde0";
    let mut module = *b"\x1a__wbg_get_fedcba9876543210\0";
    count_instead_of_hashing(&mut module, &mut script);
    assert_eq!(&script, b"__wbg_get_0000000000000000, __wbg_get_0000000000000001, 0123456789abcde0");
    assert_eq!(&module, b"\x1a__wbg_get_0000000000000001\0");
}
