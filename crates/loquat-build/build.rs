//! Checks for the wasm32 target at the start of a build, rather than after minutes of compiling.

#[path = "src/target.rs"]
mod target;

fn main() {
    println!("cargo::rerun-if-changed=src/target.rs");
    if let Err(problem) = target::ensure() {
        println!("cargo::error={problem}");
    }
}
