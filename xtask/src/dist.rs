//! What is shipped.

use std::fs;

use anyhow::Result;
use loquat_build::{File, NOTICES, TARGET, write_tree};

use crate::setup;
use crate::shell::{Run, binary, line, root, target_dir};

/// The module that only the npm package has.
const HEADLESS: &str = "loquat-headless";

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

/// Builds `dist/web`, the npm package in `target/web/package`, and its tarball in `dist`.
pub fn npm() -> Result<()> {
    setup::package_tools()?;
    web()?;
    let scratch = target_dir().join("web/bindgen");
    let mut headless = loquat_build::module(root(), &target_dir(), &scratch, HEADLESS)?;
    let notices = loquat_build::notices(root(), &[HEADLESS], TARGET, &scratch)?;
    headless.push(File { path: NOTICES.into(), bytes: notices.into() });
    write_tree(&root().join("target/web/headless"), &headless)?;
    line("node packages/loquat/build/index.js").run()?;
    line("npm pack --loglevel warn --pack-destination")
        .arg(root().join("dist"))
        .current_dir(root().join("target/web/package"))
        .run()
}

pub fn all() -> Result<()> {
    let dist = root().join("dist");
    write_tree(&dist, &[])?;
    npm()?;

    line("cargo build --release --locked --package loquat").run()?;
    let binary = binary("release");
    fs::copy(&binary, dist.join(binary.file_name().unwrap_or_default()))?;
    Ok(())
}
