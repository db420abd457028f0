//! A run with named steps and subagents, one of which has a subagent of its own.

use loquat_core::{EventKind, Role, Subagent};

use super::script::Script;
use crate::new_id;

pub fn delegate(script: &mut Script) {
    step(script, "Split the task", |script| {
        script.think("An orchard needs a site and a budget. Those are independent, so each gets a subagent.");
        step(script, "Check what is known", |script| {
            script.call("read_notes", r#"{"topic": "orchard"}"#, Ok("Half a hectare near Faro"));
        });
    });
    subagent(script, "Surveyor", "Find the best corner of the plot", |script| {
        script.call("get_slope", r#"{"plot": "Faro 12"}"#, Ok("4° to the south"));
        subagent(script, "Soil analyst", "Test the south corner", |script| {
            script.call("read_sample", r#"{"depth_cm": 40}"#, Ok("pH 6.6, sandy loam"));
            script.say("It drains well and needs no lime.");
            None
        });
        script.say("The **south corner** is sheltered, and its soil suits loquats.");
        None
    });
    subagent(script, "Buyer", "Get a price for forty saplings", |script| {
        script.call("ask_nursery", r#"{"variety": "Tanaka", "count": 40}"#, Err("No answer in 30 s"));
        Some("The nursery could not be reached.")
    });
    let from = script.events.len();
    script.say(
        "Plant in the **south corner**. There is no price yet, since the buyer failed, which did not end the run.\n\n\
         All three subagents are scripted. Open one to see its work.",
    );
    if let EventKind::TextStart { role: Role::Assistant, name, .. } = &mut script.events[from].kind {
        *name = Some("coordinator".into());
    }
    script.suggest(&["Fix a bug in my project"]).finish();
}

fn step(script: &mut Script, name: &str, work: impl FnOnce(&mut Script)) {
    script.events.push(EventKind::StepStarted { name: name.into() }.into());
    work(script);
    script.events.push(EventKind::StepFinished { name: name.into() }.into());
}

/// Gives all that `work` does to a subagent, which fails with the reason that `work` gives.
fn subagent(
    script: &mut Script,
    name: &str,
    task: &str,
    work: impl FnOnce(&mut Script) -> Option<&'static str>,
) {
    let (id, description) = (new_id(), Some(task.into()));
    let started = Subagent { id: id.clone(), name: name.into(), description, ..Subagent::default() };
    script.events.push(EventKind::SubagentStarted(Box::new(started)).into());
    let from = script.events.len();
    let failure = work(script);
    for event in &mut script.events[from..] {
        match &mut event.kind {
            EventKind::SubagentStarted(inner) => {
                inner.parent_subagent.get_or_insert_with(|| id.clone());
            }
            EventKind::SubagentFinished { .. } | EventKind::SubagentError { .. } => {}
            kind => {
                // The message that was said last may be another subagent's.
                if let EventKind::ToolCallStart { parent_id, .. } = kind {
                    *parent_id = None;
                }
                event.subagent.get_or_insert_with(|| id.clone());
            }
        }
    }
    let end = match failure {
        Some(message) => EventKind::SubagentError { id, message: message.into(), code: None },
        None => EventKind::SubagentFinished { id, result: None, outcome: None },
    };
    script.events.push(end.into());
}
