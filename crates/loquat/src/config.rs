//! `--config FILE`: a TOML file whose keys are the flags of `serve`.
//!
//! Each key becomes its flag, so the two cannot drift apart and share every check.
//! Invariant: no error shows a value, which may be a secret.

use std::error::Error;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, CommandFactory, Parser, ValueHint};
use serde_json::Value;
use toml::de::{DeTable, DeValue};

use crate::cli::{Cli, Serve};

/// Reads the command line, and the file that it names. Exits on a wrong flag, as clap does.
pub fn parse(mut arguments: Vec<OsString>) -> Result<Cli> {
    // A flag may need another that only the file has.
    let given = Cli::command().ignore_errors(true).try_get_matches_from(&arguments).unwrap_or_default();
    let given = given.subcommand().map_or(&given, |(_, given)| given);
    let Ok(Some(path)) = given.try_get_one::<PathBuf>("config") else {
        return Ok(Cli::parse_from(arguments));
    };

    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut serve = Serve::augment_args(Command::new("serve")).disable_help_flag(true);
    serve.build();
    let file = File { path, text: text.trim_start_matches('\u{feff}'), serve, given };
    let table = DeTable::parse(file.text).map_err(|error| {
        anyhow!("{}: {}", file.place(error.span().unwrap_or_default().start), one_line(error.message()))
    })?;
    file.read(table.get_ref(), "", &mut arguments)?;
    match Cli::try_parse_from(arguments) {
        Err(error)
            if matches!(error.kind(), ErrorKind::MissingRequiredArgument | ErrorKind::ArgumentConflict) =>
        {
            bail!("with {}, {}", path.display(), one_line(error.to_string().trim_start_matches("error: ")))
        }
        parsed => Ok(parsed.unwrap_or_else(|error| error.exit())),
    }
}

struct File<'a> {
    path: &'a Path,
    text: &'a str,
    serve: Command,
    /// The flags of the command line.
    given: &'a ArgMatches,
}

impl File<'_> {
    /// A table's name goes before its keys: `issuer` under `[jwt]` is `--jwt-issuer`.
    fn read(&self, table: &DeTable, prefix: &str, arguments: &mut Vec<OsString>) -> Result<()> {
        for (key, value) in table {
            let (name, place) = (format!("{prefix}{}", key.get_ref()), || self.place(key.span().start));
            let long = name.replace(['.', '_'], "-").to_ascii_lowercase();
            let flags = || self.serve.get_arguments().filter(|flag| flag.get_id() != "config");
            let starts_group =
                |flag: &Arg| flag.get_long().is_some_and(|own| own.starts_with(&format!("{long}-")));
            match (value.get_ref(), flags().find(|flag| flag.get_long() == Some(&long))) {
                (DeValue::Table(table), _) if flags().any(starts_group) => {
                    self.read(table, &format!("{name}."), arguments)?;
                }
                (value, Some(flag)) => {
                    let words =
                        self.words(flag, value).map_err(|why| anyhow!("{}: {name}: {why}", place()))?;
                    arguments.extend(words.into_iter().filter(|_| !self.is_overridden(flag)));
                }
                _ => bail!(
                    "{}: unknown key {name:?}; the keys are the flags of `loquat serve --help`",
                    place()
                ),
            }
        }
        Ok(())
    }

    /// The words of a command line that mean the same.
    fn words(&self, flag: &Arg, value: &DeValue) -> Result<Vec<OsString>, String> {
        let long = flag.get_long().unwrap_or_default();
        let values = match (flag.get_action(), value) {
            (ArgAction::SetTrue, DeValue::Boolean(on)) => {
                return Ok(on.then(|| format!("--{long}").into()).into_iter().collect());
            }
            (ArgAction::SetTrue, _) => return Err("it must be true or false".into()),
            (ArgAction::Append, DeValue::Array(items)) => items.iter().map(|item| item.get_ref()).collect(),
            (_, value) => vec![value],
        };
        let word = |value: &DeValue| {
            let mut word = OsString::from(format!("--{long}="));
            match value {
                DeValue::String(path) if flag.get_value_hint() == ValueHint::AnyPath && !path.is_empty() => {
                    word.push(self.path.parent().unwrap_or(self.path).join(&**path));
                }
                DeValue::String(text) => word.push(&**text),
                DeValue::Integer(number) => word.push(number.to_string()),
                DeValue::Boolean(on) => word.push(on.to_string()),
                DeValue::Table(_) if long == "model" => word.push(json_of(value).to_string()),
                other => return Err(format!("it takes no {}", other.type_str())),
            }
            self.check(flag, word)
        };
        values.into_iter().map(word).collect()
    }

    fn check(&self, flag: &Arg, word: OsString) -> Result<OsString, String> {
        let error = match self.serve.clone().try_get_matches_from([&"serve".into(), &word]) {
            Err(error) if error.kind() != ErrorKind::MissingRequiredArgument => error,
            _ => return Ok(word),
        };
        let choices: Vec<_> =
            flag.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect();
        Err(match error.source() {
            Some(cause) if cause.is::<std::num::ParseIntError>() => "it must be a whole number".into(),
            Some(cause) => cause.to_string(),
            None if choices.is_empty() => "it cannot be empty".into(),
            None => format!("it must be one of: {}", choices.join(", ")),
        })
    }

    /// Whether the command line has this flag, or one that rules it out.
    fn is_overridden(&self, flag: &Arg) -> bool {
        let excludes = |one, other| self.serve.get_arg_conflicts_with(one).contains(&other);
        self.serve
            .get_arguments()
            .filter(|other| {
                self.given.value_source(other.get_id().as_str()) == Some(ValueSource::CommandLine)
            })
            .any(|other| other == flag || excludes(other, flag) || excludes(flag, other))
    }

    fn place(&self, offset: usize) -> String {
        let line = self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
        format!("{}:{line}", self.path.display())
    }
}

fn json_of(value: &DeValue) -> Value {
    match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix()).ok().into(),
        DeValue::Boolean(on) => (*on).into(),
        DeValue::Array(items) => items.iter().map(|item| json_of(item.get_ref())).collect(),
        DeValue::Table(table) => {
            let long = |key: &str| key.replace('_', "-").to_ascii_lowercase();
            table.iter().map(|(key, value)| (long(key.get_ref()), json_of(value.get_ref()))).collect()
        }
        // No key takes these, and none takes an object either, so they are refused.
        DeValue::Float(_) | DeValue::Datetime(_) => Value::Object(Default::default()),
    }
}

/// The first paragraph.
fn one_line(text: &str) -> String {
    text.split("\n\n").next().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn documented_files_parse() {
    let samples = include_str!("../../../docs/deployment.md").split("```toml").skip(1);
    let samples: Vec<_> = samples.filter_map(|rest| rest.split("```").next()).collect();
    assert!(samples.len() > 3);
    for sample in samples {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, sample).unwrap();
        let arguments = vec!["loquat".into(), "--config".into(), file.path().into()];
        parse(arguments).unwrap_or_else(|error| panic!("{sample}\n{error}"));
    }
}
