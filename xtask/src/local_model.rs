//! `cargo xtask local-model`: a conversation in the browser with a real model. It downloads about 1 GB.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::setup;
use crate::shell::{Run, binary, command, line, root};

pub fn converse() -> Result<()> {
    setup::node()?;
    let environment = [
        ("CHROMIUM", setup::chromium()?),
        ("LOQUAT_LLAMA", llama_server()?),
        ("LOQUAT_GGUF", weights()?),
        ("LOQUAT_BIN", binary("debug")),
    ];
    line("cargo build --locked --package loquat").run()?;
    line("npx playwright test tests/browser/local-model.spec.js").envs(environment).run()
}

fn llama_server() -> Result<PathBuf> {
    setup::conda("llama.cpp", "9222=cpu*", "llama-server")
        .context("it needs llama.cpp: put llama-server on the path, or micromamba to install it")
}

fn weights() -> Result<PathBuf> {
    let file = root().join("target/SmolLM2-135M-Instruct.gguf");
    if !file.exists() {
        let python = setup::python_with(&["tests/agents/to_gguf.txt"], "gguf-venv")?;
        command(python).arg("tests/agents/to_gguf.py").arg(&file).run()?;
    }
    Ok(file)
}
