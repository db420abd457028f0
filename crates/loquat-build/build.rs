//! Checks for the wasm32 target at the start of a build, rather than after minutes of compiling.

#[path = "src/target.rs"]
mod target;

fn main() {
    println!("cargo::rerun-if-changed=src/target.rs");
    // A packaged `loquat` brings its web files.
    let is_packaged = std::path::Path::new("Cargo.toml.orig").exists();
    if !is_packaged && let Err(problem) = target::ensure() {
        println!("cargo::error={problem}");
    }
}
