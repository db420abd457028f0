//! The tools of one run, by name.

use std::collections::HashMap;
use std::sync::Arc;

use loquat_a2ui::tools::{DESCRIBE, SurfaceTools};
use loquat_core::RunInput;

use super::text::is_name;
use super::{Setup, Tool, builtin};

#[derive(Clone)]
pub enum Kind {
    Server(Arc<Tool>),
    /// The client runs it.
    Frontend,
    Ask,
    Followups,
    Surface,
    Describe,
}

impl Kind {
    /// Whether a call is work towards the answer, and not a part of it. Only a step's arguments are streamed.
    pub fn is_step(&self) -> bool {
        matches!(self, Self::Server(_) | Self::Frontend | Self::Describe)
    }

    pub fn label(&self) -> Option<&str> {
        match self {
            Self::Server(tool) => tool.label.as_deref(),
            Self::Ask => Some("Ask the user"),
            Self::Surface => Some("Show a surface"),
            Self::Describe => Some("Look up components"),
            Self::Frontend | Self::Followups => None,
        }
    }
}

pub struct Toolbox {
    pub definitions: Vec<loquat_core::Tool>,
    pub surfaces: SurfaceTools,
    kinds: HashMap<String, Kind>,
}

impl Toolbox {
    /// The first tool of a name keeps it, and the client's come last.
    pub async fn gather(setup: &Setup, input: &RunInput) -> Self {
        let mut surfaces = SurfaceTools::new(input);
        if setup.builtins.surface {
            surfaces = surfaces.with_components();
        }
        if let Some(widgets) = &setup.builtins.widgets {
            surfaces = surfaces.with_widgets(widgets.clone());
        }
        let server = setup.tools.iter().cloned().chain(setup.mcp.tools().await);
        let surface = |tool: loquat_core::Tool| {
            (if tool.name == DESCRIBE { Kind::Describe } else { Kind::Surface }, tool)
        };
        // The names of an MCP server are its own even while it is down.
        let frontend = input.tools.iter().filter(|tool| is_name(&tool.name) && !setup.mcp.owns(&tool.name));
        let all = (server.map(|tool| (Kind::Server(Arc::new(tool.clone())), tool.definition)))
            .chain(setup.builtins.ask.then(|| (Kind::Ask, builtin::ask_user())))
            .chain(setup.builtins.followups.then(|| (Kind::Followups, builtin::suggest_followups())))
            .chain(surfaces.definitions().into_iter().map(surface))
            .chain(frontend.map(|tool| (Kind::Frontend, tool.clone())));
        let mut toolbox = Self { definitions: Vec::new(), surfaces, kinds: HashMap::new() };
        for (kind, tool) in all {
            if !toolbox.kinds.contains_key(&tool.name) {
                toolbox.kinds.insert(tool.name.clone(), kind);
                toolbox.definitions.push(tool);
            }
        }
        toolbox
    }

    pub fn kind(&self, name: &str) -> Option<&Kind> {
        self.kinds.get(name)
    }

    /// A call of a tool that does not exist is a step, which fails.
    pub fn is_step(&self, name: &str) -> bool {
        self.kind(name).is_none_or(Kind::is_step)
    }
}
