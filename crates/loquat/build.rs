//! Builds the web files, compresses them and lists them for `src/assets.rs` to embed.

use std::fmt::Write as _;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use loquat_build::{File, KEEP_NAMES, NOTICES, PREBUILT, fingerprint, read_tree};

/// The absolute path of web files to embed instead of building them.
const WEB_DIR: &str = "LOQUAT_WEB_DIR";

fn main() {
    if let Err(error) = embed() {
        println!("cargo::error={error:#}");
        // Cargo shows what the nested build printed only when the script fails.
        std::process::exit(1);
    }
}

fn embed() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (files, notices) = contents(&out)?;
    fs::write(out.join(NOTICES), notices)?;
    let best = env::var("OPT_LEVEL")? != "0";
    let mut list = String::from("&[\n");
    for (number, file) in files.iter().enumerate() {
        let [plain, brotli, gzip] = encodings(file, best)?;
        let include = |name: &str, bytes: &[u8]| store(&out.join(format!("{number}.{name}")), bytes);
        let (plain, brotli, gzip) =
            (include("plain", &plain)?, include("br", &brotli)?, include("gz", &gzip)?);
        let (path, etag) = (&file.path, format!("W/\"{}\"", fingerprint(&file.bytes)));
        writeln!(
            list,
            "Asset {{ path: {path:?}, etag: {etag:?}, plain: {plain}, brotli: {brotli}, gzip: {gzip} }},"
        )?;
    }
    Ok(fs::write(out.join("assets.rs"), list + "]")?)
}

/// The web files, and the notices of the binary's own dependencies.
fn contents(out: &Path) -> Result<(Vec<File>, String)> {
    println!("cargo::rerun-if-env-changed={WEB_DIR}");
    let given = env::var(WEB_DIR).ok().inspect(|folder| println!("cargo::rerun-if-changed={folder}"));
    let given = given.map(|folder| read_tree(folder.as_ref())).transpose()?;
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    if package.join("Cargo.toml.orig").exists() {
        return packaged(&package.join(PREBUILT), given);
    }
    let workspace = package.ancestors().nth(2).context("the package is not in its workspace")?;
    println!("cargo::rerun-if-changed={}", workspace.join("Cargo.lock").display());
    let notices = loquat_build::notices(workspace, &["loquat"], &env::var("TARGET")?, out)?;
    Ok((given.map_or_else(|| build(workspace, out), Ok)?, notices))
}

/// Outside the workspace there are no sources to build the WebAssembly from.
fn packaged(prebuilt: &Path, given: Option<Vec<File>>) -> Result<(Vec<File>, String)> {
    // Every file of a package has the same date, so only its folder's shows that it was made again.
    println!("cargo::rerun-if-changed=.");
    if !prebuilt.exists() {
        println!(
            "cargo::warning=This package has no web files or notices. Publish one from `cargo xtask package`."
        );
        return Ok((given.unwrap_or_default(), String::new()));
    }
    let files = given.map_or_else(|| read_tree(&prebuilt.join("web")), Ok)?;
    Ok((files, fs::read_to_string(prebuilt.join(NOTICES))?))
}

fn build(workspace: &Path, out: &Path) -> Result<Vec<File>> {
    // OUT_DIR is TARGET/PROFILE/build/PACKAGE/out.
    let target_dir = out.ancestors().nth(4).unwrap_or(out);

    let web = loquat_build::build(workspace, target_dir, &out.join("bindgen"))?;
    for input in &web.inputs {
        println!("cargo::rerun-if-changed={}", input.display());
    }
    println!("cargo::rerun-if-env-changed={KEEP_NAMES}");

    Ok(web.files)
}

/// The file as it is, in brotli and in gzip. The best levels take too long for every debug build.
fn encodings(file: &File, best: bool) -> Result<[Vec<u8>; 3]> {
    let (quality, level) = if best { (11, 9) } else { (1, 1) };
    let (mut brotli, mut gzip) = (Vec::new(), Vec::new());
    brotli::CompressorReader::new(&*file.bytes, 1 << 16, quality, 22).read_to_end(&mut brotli)?;
    flate2::read::GzEncoder::new(&*file.bytes, flate2::Compression::new(level)).read_to_end(&mut gzip)?;
    Ok([file.bytes.clone(), brotli, gzip])
}

/// Writes `bytes`, and returns the expression that embeds them.
fn store(path: &Path, bytes: &[u8]) -> Result<String> {
    fs::write(path, bytes)?;
    Ok(format!("include_bytes!({path:?})"))
}
