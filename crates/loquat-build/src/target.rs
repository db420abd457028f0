//! The wasm32 standard library, which a plain Rust installation lacks.

use std::path::PathBuf;
use std::process::Command;

/// The target that the modules are compiled for.
pub const TARGET: &str = "wasm32-unknown-unknown";

/// Adds the target through rustup if it is missing, and returns the compiler's sysroot.
pub fn ensure() -> Result<PathBuf, String> {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let output = Command::new(rustc)
        .args(["--print", "sysroot"])
        .output()
        .map_err(|error| format!("cannot run rustc: {error}"))?;
    let sysroot = PathBuf::from(String::from_utf8_lossy(&output.stdout).trim());
    let libraries = sysroot.join("lib/rustlib").join(TARGET);
    if !libraries.exists() {
        // Whatever went wrong, the check below says what to do about it.
        let _ = Command::new("rustup").args(["target", "add", TARGET]).output();
    }
    if libraries.exists() {
        Ok(sysroot)
    } else {
        Err(format!("Rust's WebAssembly target is missing. Add it with: rustup target add {TARGET}"))
    }
}
