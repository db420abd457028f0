//! What is shipped.

use std::fs;

use anyhow::Result;
use loquat_build::{File, read_tree, write_tree};

use crate::shell::{Run, binary, line, root, target_dir};

/// Builds `dist/web`, and the declarations that `tsconfig.json` looks for.
pub fn web() -> Result<()> {
    let web = loquat_build::build(root(), &target_dir(), &target_dir().join("web/bindgen"))?;
    write_tree(&root().join("dist/web"), &web.files)?;
    write_tree(&root().join("target/web/types"), &web.types)?;
    for file in &web.files {
        println!("{:>9}  dist/web/{}", file.bytes.len(), file.path);
    }
    Ok(())
}

pub fn all() -> Result<()> {
    let dist = root().join("dist");
    write_tree(&dist, &[])?;
    web()?;

    line("cargo build --release --locked --package loquat").run()?;
    let binary = binary("release");
    fs::copy(&binary, dist.join(binary.file_name().unwrap_or_default()))?;

    let mut package = read_tree(&dist.join("web"))?;
    for source in
        ["packages/loquat/package.json", "packages/loquat/README.md", "LICENSE-APACHE", "LICENSE-MIT"]
    {
        let name = source.rsplit('/').next().unwrap_or(source);
        package.push(File { path: name.into(), bytes: fs::read(root().join(source))? });
    }
    let stage = target_dir().join("web/package");
    write_tree(&stage, &package)?;
    line("npm pack --loglevel warn --pack-destination").arg(&dist).current_dir(stage).run()
}
