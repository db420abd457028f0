//! The `loquat` binary: flags, embedded web files and wiring.

mod app;
mod assets;
mod check;
mod cli;
mod data;
mod export;
mod recording;
mod serve;

use std::process::ExitCode;

use clap::Parser;

use cli::{Cli, Command};

fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = match cli.command.unwrap_or(Command::Serve(cli.serve)) {
        Command::Serve(options) => serve::run(options).map(|()| ExitCode::SUCCESS),
        Command::Export(options) => export::run(options),
        Command::Check(options) => check::run(options),
        Command::Assets { dir } => assets::write(&dir).map(|()| ExitCode::SUCCESS),
    };
    result.unwrap_or_else(|error| {
        eprintln!("loquat: {error:#}");
        // As for a wrong flag. 1 is for a stream that fails its check.
        ExitCode::from(2)
    })
}
