//! The scripted demo: fixed answers, chosen by a word in the prompt.

mod approval;
mod cards;
mod coding;
mod flight;
mod script;
mod team;
mod tools;

use loquat_core::{Body, Message, Role, RunInput};
use loquat_server::{Agent, Cancel, Events};

use crate::pace;
use script::Script;

/// An agent with no model behind it, which shows what the chat can draw.
pub struct Demo;

impl Demo {
    /// A prompt for each scripted answer, under headings.
    pub const PROMPTS: &[(&str, &[&str])] = &[
        (
            "Reading",
            &[
                "Show me some markdown",
                "Write some code",
                "Explain it with math",
                "Give a long answer",
                "Cite your sources",
            ],
        ),
        (
            "Working",
            &[
                "Use your tools",
                "Research it in depth",
                "Fix a bug in my project",
                "Delegate to subagents",
                "Reason through a puzzle",
                "Fail with an error",
                "Cut the stream",
            ],
        ),
        (
            "Taking part",
            &[
                "Ask me a question",
                "Give me a form",
                "Check in for my flight",
                "Ask for my approval",
                "Propose some changes",
                "Show a custom card",
                "What can the composer do?",
            ],
        ),
    ];
}

impl Agent for Demo {
    fn run(&self, input: RunInput, _: Cancel) -> Events {
        let mut earlier = input.messages.iter().rev().skip_while(|message| message.role != Role::User);
        let asked = earlier.next();
        let prompt = asked.map(Message::text).unwrap_or_default().to_lowercase();
        let has_files =
            asked.is_some_and(|asked| asked.parts.iter().any(|part| matches!(part.body, Body::Media(_))));
        let follows_card =
            earlier.find(|message| message.role == Role::Assistant).is_some_and(cards::is_lead_in);
        let by_word = prompt.split(|letter: char| !letter.is_alphabetic()).find_map(answer_for);
        let answer = match by_word {
            _ if has_files => files,
            None if follows_card => cards::thanks,
            _ => by_word.unwrap_or(welcome),
        };
        let submitted = flight::submitted(&input);
        let has_message = input.messages.last().is_some_and(|last| last.role == Role::User);
        let mut script = Script::start(input);
        match (approval::settle(&mut script), submitted) {
            (Some(is_approved), _) if !has_message => approval::report(&mut script, is_approved),
            (_, Some(entered)) => flight::confirm(&mut script, &entered),
            _ => answer(&mut script),
        }
        pace::play(script.events)
    }
}

fn answer_for(word: &str) -> Option<fn(&mut Script)> {
    Some(match word.strip_suffix('s').unwrap_or(word) {
        "markdown" | "table" | "list" | "footnote" | "link" | "image" => {
            |script| script.say(include_str!("markdown.md")).finish()
        }
        "code" | "rust" | "python" | "html" | "embed" => {
            |script| script.say(include_str!("code.md")).finish()
        }
        "math" | "formula" | "equation" | "latex" => |script| script.say(include_str!("math.md")).finish(),
        "long" | "scroll" => |script| script.say(include_str!("long.md")).finish(),
        "composer" | "layout" | "attach" => |script| script.say(include_str!("composer.md")).finish(),
        "tool" | "weather" => tools::picnic,
        "research" | "depth" => tools::research,
        "bug" | "diff" | "coding" => coding::mend,
        "delegate" | "subagent" => team::delegate,
        "cite" | "source" | "citation" => cards::sources,
        "question" => cards::question,
        "flight" | "surface" => flight::offer,
        "approval" | "approve" | "order" => approval::ask,
        "form" => cards::form,
        "propose" | "proposal" => cards::proposals,
        "card" => cards::custom,
        "reason" | "reasoning" | "think" | "thinking" | "puzzle" => reasoning,
        "error" | "fail" => error,
        "cut" | "disconnect" => cut,
        _ => return None,
    })
}

fn welcome(script: &mut Script) {
    script.say(include_str!("welcome.md")).suggest(&["Use your tools", "Ask me a question"]).finish();
}

fn files(script: &mut Script) {
    script.say("Your attachment arrived. I am only a script and cannot read it, but a real agent gets it with the message.").finish();
}

fn reasoning(script: &mut Script) {
    script
        .think(
            "Three boxes are labelled *loquats*, *plums* and *mixed*, and every label is wrong. I may draw one fruit.\n\n\
             Drawing from *loquats* may not settle it: a plum could come from the plums or from the mix. \
             But the box labelled *mixed* can't be mixed, so one fruit tells me all that it holds. \
             The other two then follow, since neither may match its own label.",
        )
        .say(
            "Three boxes are labelled *loquats*, *plums* and *mixed*, all wrongly. One fruit is enough to put them right: \
             **draw it from the box labelled *mixed*.** Say it is a loquat.\n\n\
             1. That box is not mixed, so it holds only loquats.\n\
             2. The box labelled *plums* holds neither the plums nor the loquats, so it is the mix.\n\
             3. That leaves the plums in the box labelled *loquats*.\n\n\
             The scripted reasoning that led here is folded above.",
        )
        .finish();
}

fn error(script: &mut Script) {
    script
        .say("This run is about to fail. What has arrived stays on screen, with the reason beneath it and a way to try again.")
        .fail("The demo failed on purpose. It is scripted, so trying again ends the same way.");
}

fn cut(script: &mut Script) {
    script.trail_off(
        "A dropped connection sends no error: the stream just ends. Loquat notices that the run never finished, \
         keeps the text and offers to try again. This scripted answer does that on purpose, right in the middle of a",
    );
}
