//! Installs what the tests need, or names what it cannot.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, command, line, root};

const BROWSERS: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];
const REQUIREMENTS: &str = "tests/agents/requirements.txt";
const EXAMPLE_REQUIREMENTS: &str = "examples/python/requirements.txt";

pub fn rust() -> Result<()> {
    for (subcommand, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if command("cargo").args([subcommand, "--version"]).read().is_none() {
            line("rustup component add")
                .arg(component)
                .run()
                .with_context(|| format!("the checks need {component}"))?;
        }
    }
    Ok(())
}

/// Node.js and the npm packages.
pub fn node() -> Result<()> {
    let major =
        line("node -p parseInt(process.versions.node)").read().and_then(|major| major.parse::<u32>().ok());
    ensure!(major >= Some(20), "the tests need Node.js 20 or later, with npm: https://nodejs.org");
    install(&["package-lock.json"], &root().join("node_modules"), || line("npm ci").run())
}

/// The compilers and checkers of the npm package.
pub fn package_tools() -> Result<()> {
    let package = root().join("packages/loquat");
    install(&["packages/loquat/package-lock.json"], &package.join("node_modules"), || {
        line("npm ci --no-audit --no-fund").current_dir(&package).run()
    })
}

/// The folder of a Node.js that is new enough for Angular's CLI.
pub fn newer_node() -> Result<PathBuf> {
    let prefix = root().join("target/node");
    let is_new = |node: &PathBuf| {
        let version = command(node).args(["-p", "process.versions.node"]).read().unwrap_or_default();
        version.split('.').map(|number| number.parse().unwrap_or(0)).collect::<Vec<u32>>() >= vec![24, 15]
    };
    let find = || which::which("node").into_iter().chain([prefix.join("bin/node")]).find(is_new);
    let create = "micromamba create --quiet --yes --channel conda-forge nodejs=24.16.0 --prefix";
    let node = find().or_else(|| line(create).arg(&prefix).run().ok().and_then(|()| find()));
    node.and_then(|node| Some(node.parent()?.into()))
        .context("the Angular example needs Node.js 24.15 or later: put it on the path, or micromamba")
}

pub fn chromium() -> Result<PathBuf> {
    if let Some(chosen) = env::var_os("CHROMIUM").filter(|chosen| !chosen.is_empty()) {
        return which::which(&chosen)
            .ok()
            .with_context(|| format!("CHROMIUM is {chosen:?}, which is not a program"));
    }
    let find = || {
        let playwright = || line("node -p require('playwright-core').chromium.executablePath()").read();
        // Ubuntu's package is a stub that runs only where snaps do.
        let mut installed = BROWSERS.iter().filter(|name| command(name).arg("--version").read().is_some());
        installed.find_map(|name| which::which(name).ok()).or_else(|| which::which(playwright()?).ok())
    };
    find()
        .or_else(|| apt("chromium").and_then(|()| find()))
        .or_else(|| line("npx playwright install --no-shell chromium").run().ok().and_then(|()| find()))
        .context("the tests need Chromium or Chrome: install it, or set CHROMIUM to its path")
}

/// PostgreSQL and nginx, which tests start on loopback. Debian keeps both off a user's path.
pub fn servers() -> Result<()> {
    for (package, program, folder) in
        [("postgresql", "initdb", "/usr/lib/postgresql"), ("nginx", "nginx", "/usr/sbin")]
    {
        let find = || {
            let versions = fs::read_dir(folder).into_iter().flatten().flatten();
            let mut folders = versions.map(|version| version.path().join("bin")).chain([folder.into()]);
            (which::which(program).is_ok() || folders.any(|folder| folder.join(program).exists()))
                .then_some(())
        };
        find()
            .or_else(|| apt(package).and_then(|()| find()))
            .with_context(|| format!("the tests need {package}: install it, with {program} on the path"))?;
    }
    Ok(())
}

/// Firefox, for the smoke test.
pub fn firefox() -> Result<PathBuf> {
    let chosen = env::var("FIREFOX").ok().filter(|chosen| !chosen.is_empty());
    let names = chosen.as_deref().map_or(vec!["firefox-esr", "firefox"], |chosen| vec![chosen]);
    let find = || names.iter().find_map(|name| which::which(name).ok());
    find()
        .or_else(|| apt("firefox-esr").and_then(|()| find()))
        .context("the tests need Firefox: install it, or set FIREFOX to its path")
}

/// The S3 server, which Debian does not have.
pub fn seaweedfs() -> Result<PathBuf> {
    conda("seaweedfs", "4.18", "weed")
        .context("the S3 tests need SeaweedFS: put weed on the path, or micromamba to install it")
}

/// The licence checker. It takes minutes to compile, so only CI insists on it.
pub fn cargo_deny() -> Result<Option<PathBuf>> {
    let found = conda("cargo-deny", "0.19.0", "cargo-deny");
    if found.is_none() {
        let lack = "the licence check needs cargo-deny on the path, or micromamba to install it";
        ensure!(env::var_os("CI").is_none(), lack);
        eprintln!("Skipped: {lack}.");
    }
    Ok(found)
}

/// A program from the path, or else from a package of conda-forge.
pub fn conda(package: &str, version: &str, program: &str) -> Option<PathBuf> {
    let prefix = root().join("target").join(package);
    let find = || which::which(program).or_else(|_| which::which(prefix.join("bin").join(program))).ok();
    let create =
        format!("micromamba create --quiet --yes --channel conda-forge {package}={version} --prefix");
    find().or_else(|| line(&create).arg(&prefix).run().ok().and_then(|()| find()))
}

/// A Python that has the packages of the test agents.
pub fn python() -> Result<PathBuf> {
    python_with(&[REQUIREMENTS, EXAMPLE_REQUIREMENTS], "venv")
}

/// A Python in `folder` under `target` that has the packages of the first of `lists`, which includes the others.
pub fn python_with(lists: &[&str], folder: &str) -> Result<PathBuf> {
    let venv = root().join("target").join(folder);
    let python = venv.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    install(lists, &venv, || {
        let create = || line("python3 -m venv --clear").arg(&venv).run().ok();
        let created = create().or_else(|| apt("python3-venv").and_then(|()| create()));
        created.context("the tests need Python 3.11 or later, as python3, with its venv module")?;
        command(&python)
            .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", lists[0]])
            .run()
    })?;
    Ok(python)
}

/// Runs `installer`, unless `folder` was filled from `lists` as they are now.
fn install(lists: &[&str], folder: &Path, installer: impl FnOnce() -> Result<()>) -> Result<()> {
    let wanted =
        lists.iter().map(|list| fs::read(root().join(list))).collect::<Result<Vec<_>, _>>()?.concat();
    let stamp = folder.join(".installed");
    if !fs::read(&stamp).is_ok_and(|installed| installed == wanted) {
        installer()?;
        fs::write(stamp, wanted)?;
    }
    Ok(())
}

/// Installs a Debian package. Only root may, and a test run should not ask for a password.
fn apt(package: &str) -> Option<()> {
    line("id -u").read().filter(|user| user == "0")?;
    line("apt-get update -qq").run().ok()?;
    line("apt-get install -qq --no-install-recommends")
        .arg(package)
        .env("DEBIAN_FRONTEND", "noninteractive")
        .run()
        .ok()
}
