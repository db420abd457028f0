//! `cargo xtask package`: the crates, as a registry would get them.

use std::fs;

use anyhow::Result;
use loquat_build::{File, NOTICES, PREBUILT, read_tree, write_tree};

use crate::dist;
use crate::shell::{Run, line, root, target_dir};

/// Packages and verifies every crate. `loquat` cannot build the WebAssembly outside this workspace, so
/// the web files are put in its folder for as long as that takes.
pub fn all(arguments: &[&str]) -> Result<()> {
    dist::web()?;
    let web = read_tree(&root().join("dist/web"))?;
    let mut files: Vec<_> =
        web.into_iter().map(|file| File { path: format!("web/{}", file.path), ..file }).collect();
    // The package may be built for any system.
    let notices = loquat_build::notices(root(), &["loquat"], "all", &target_dir().join("web"))?;
    files.push(File { path: NOTICES.into(), bytes: notices.into() });

    let stage = root().join("crates/loquat").join(PREBUILT);
    write_tree(&stage, &files)?;
    let packaged =
        line("cargo package --locked --workspace --allow-dirty --exclude xtask --exclude loquat-example-*")
            .args(arguments)
            .run();
    fs::remove_dir_all(stage)?;
    packaged
}
