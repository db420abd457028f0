//! Commands and flags.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use loquat_wire::Protocol;

const EXAMPLES: &str = "\
Examples:
  loquat                                        # the scripted demo
  loquat serve --agent http://localhost:8000/   # your own agent
  loquat serve --replay run.sse                 # a recorded stream
  loquat export run.sse --to html > run.html    # the same, as a page
  loquat check http://localhost:8000/           # test an agent's conformance
  loquat assets public/loquat                   # files for your own page";

const SERVE_EXAMPLES: &str = "\
Environment:
  LOQUAT_TOKEN           The operator's token. Without it, one is made and printed in the URL.
                         The demo and a replay need none while only this machine can reach them.
  LOQUAT_JWT_SECRET      Admit users whose JWT is signed with this, or with LOQUAT_JWT_OLD_SECRET.
  LOQUAT_GUEST_SECRET    What guests' identities are signed with. Without it, one is kept in --data.
  AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
                         The keys for --s3-bucket.

Examples:
  loquat serve --agent https://agent.example.com/ --agent-header \"Authorization: Bearer $KEY\"
  loquat serve --allow-origin http://localhost:5173
  loquat serve --config loquat.toml
  loquat serve --host 0.0.0.0 --public-url https://chat.example.com";

/// Chat with any agent. With no command, serves the app.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub serve: Serve,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve the chat app and its API
    #[command(after_help = SERVE_EXAMPLES)]
    Serve(Box<Serve>),
    /// Write a recorded stream as JSON, markdown or HTML
    Export(crate::export::Options),
    /// List each way in which a stream breaks its format's rules; exit 1 if there is any
    Check(crate::check::Options),
    /// Write loquat.js and the files that it loads
    Assets {
        /// The folder, which is made if need be; other files in it stay
        dir: PathBuf,
    },
}

#[derive(Args)]
pub struct Serve {
    // This and the headers are parsed later, because clap would print a bad value, secrets and all.
    /// The agent's endpoint [default: the scripted demo]
    #[arg(long, value_name = "URL")]
    pub agent: Option<String>,
    /// A header for every request to the agent; may be repeated
    #[arg(long, value_name = "NAME: VALUE", requires = "agent", conflicts_with = "replay")]
    pub agent_header: Vec<String>,
    /// The format that the agent speaks
    #[arg(long, requires = "agent", conflicts_with = "replay", default_value = Protocol::default().name(), value_parser = protocol())]
    pub protocol: Protocol,
    /// The agent keeps each thread's history itself: send it only what is new, and allow no branches
    #[arg(long, requires = "agent", conflicts_with = "replay")]
    pub agent_memory: bool,
    /// Answer from a recorded stream, one run a turn
    #[arg(long, value_name = "FILE", conflicts_with = "agent")]
    pub replay: Option<PathBuf>,
    /// The folder for threads and attachments [default: loquat in the user's data folder, or loquat/demo
    /// for the demo and a replay]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Keep threads in PostgreSQL, which several servers may share [default: SQLite, in --data]
    #[arg(long, value_name = "URL")]
    pub database: Option<String>,
    /// The port; 0 picks a free one
    #[arg(long, default_value_t = 4747)]
    pub port: u16,
    /// The address or name to listen on
    #[arg(long, default_value = "127.0.0.1")]
    pub host: String,
    /// A TOML file whose keys are these flags; the command line wins
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub access: crate::access::Options,
    #[cfg(feature = "model")]
    #[command(flatten)]
    pub model: crate::model::Options,
    #[command(flatten)]
    pub attachments: crate::attachments::Options,
    #[command(flatten)]
    pub limits: crate::limits::Limits,
}

pub fn protocol() -> impl TypedValueParser<Value = Protocol> {
    PossibleValuesParser::new(Protocol::ALL.iter().map(|protocol| protocol.name()))
        .try_map(|name| Protocol::from_name(&name).ok_or("unknown protocol"))
}

#[test]
fn documented_commands_parse() {
    let pages = [
        include_str!("../../../docs/cli.md"),
        include_str!("../../../docs/attachments.md"),
        include_str!("../../../docs/deployment.md"),
    ];
    let lines = [EXAMPLES, SERVE_EXAMPLES].into_iter().chain(pages).flat_map(str::lines);
    let commands: Vec<_> = lines.map(str::trim).filter(|line| line.starts_with("loquat ")).collect();
    assert!(commands.len() > 10);
    for command in commands {
        let words = shlex::split(command).unwrap().into_iter().take_while(|word| word != ">");
        Cli::try_parse_from(words).unwrap_or_else(|error| panic!("{command}\n{error}"));
    }
}

#[test]
fn every_flag_of_serve_is_documented() {
    let serve = Serve::augment_args(clap::Command::new("serve"));
    for flag in serve.get_arguments().filter_map(clap::Arg::get_long) {
        let page = include_str!("../../../docs/cli.md");
        assert!([' ', '`'].iter().any(|end| page.contains(&format!("`--{flag}{end}"))), "--{flag}");
    }
}
