//! Third-party notices, from the licence files of the crates that are compiled in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::fingerprint;

const HEAD: &str = "\
Loquat is licensed under MIT or Apache-2.0, at your option. So is the Rust standard library, which it
contains (Copyright The Rust Project Contributors). It also contains the crates named below,
unchanged. Cargo fetches the source of each by its name and version. A notice follows each group.
";

/// How the names of the files that hold a licence or a notice start.
const NAMES: [&str; 6] = ["LICENSE", "LICENCE", "UNLICENSE", "COPYING", "COPYRIGHT", "NOTICE"];

/// The notices for what `packages` link when they are built for `target`, which may be `all`. The result is
/// kept in `scratch` until `Cargo.lock` changes.
pub fn notices(workspace: &Path, packages: &[&str], target: &str, scratch: &Path) -> Result<String> {
    let key =
        fingerprint(&(fs::read(workspace.join("Cargo.lock"))?, packages, target, include_str!("notices.rs")));
    let kept = scratch.join(format!("notices-{key}.txt"));
    if let Ok(text) = fs::read_to_string(&kept) {
        return Ok(text);
    }
    let text = gather(workspace, packages, target).context("cannot gather the third-party notices")?;
    fs::create_dir_all(scratch)?;
    fs::write(kept, &text)?;
    Ok(text)
}

fn gather(workspace: &Path, packages: &[&str], target: &str) -> Result<String> {
    // Only `tree` resolves features as a build does, and only `metadata` says where a crate's files are.
    let mut tree = vec!["tree", "--edges=normal,no-proc-macro", "--prefix=none", "--target", target];
    tree.extend(packages.iter().flat_map(|package| ["--package", package]));
    let tree = cargo(workspace, &tree)?;
    let linked: BTreeSet<Vec<_>> = tree.lines().map(|line| line.split(' ').take(2).collect()).collect();
    let mut metadata = vec!["metadata", "--format-version=1"];
    metadata.extend((target != "all").then_some(["--filter-platform", target]).into_iter().flatten());
    let metadata: Value = cargo(workspace, &metadata)?.parse()?;

    // By their words alone, since copies of a licence differ in their spacing.
    let mut groups = BTreeMap::<String, (String, BTreeSet<String>)>::new();
    for package in metadata["packages"].as_array().context("cargo listed no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let version = format!("v{}", field("version"));
        if package["source"].is_null() || !linked.contains(&vec![field("name"), &version]) {
            continue;
        }
        let mut texts = licences(Path::new(field("manifest_path")), field("license"))?;
        if texts.is_empty() {
            let authors = package["authors"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let authors = authors.map(|author| format!("By {author}\n")).collect::<String>();
            texts.push(format!("{authors}Licensed under {}. See {}", field("license"), field("repository")));
        }
        for text in texts {
            let words = text.split_whitespace().collect();
            let (_, users) = groups.entry(words).or_insert((text, BTreeSet::new()));
            users.insert(format!("{} {version} ({})\n", field("name"), field("license")));
        }
    }

    let mut groups: Vec<_> =
        groups.into_values().map(|(text, users)| (String::from_iter(users), text)).collect();
    groups.sort();
    let rule = "=".repeat(78);
    Ok(groups
        .iter()
        .fold(HEAD.into(), |all: String, (users, text)| all + &format!("\n{rule}\n{users}\n{text}\n")))
}

/// The texts beside a manifest. Where MIT is one choice among several, it is taken.
fn licences(manifest: &Path, expression: &str) -> Result<Vec<String>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(manifest.parent().context("a manifest has no folder")?)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        if path.is_file() && NAMES.iter().any(|start| name.starts_with(start)) {
            files.insert(name, path);
        }
    }
    if !expression.contains(" AND ") && files.keys().any(|name| name.contains("MIT")) {
        files.retain(|name, _| !name.contains("APACHE") && !name.starts_with("UNLICENSE"));
    }
    let read = |path| Ok(String::from_utf8_lossy(&fs::read(path)?).replace('\r', "").trim_end().to_owned());
    files.into_values().map(read).collect()
}

fn cargo(workspace: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .current_dir(workspace)
        .args(arguments)
        .args(["--locked", "--color=never"])
        .output()
        .context("cannot run cargo")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
