//! The scripted demo: fixed answers, chosen by a word in the prompt.

mod script;

use loquat_core::{Message, Role, RunInput};
use loquat_server::{Agent, Cancel, Events};

use crate::pace;
use script::Script;

/// An agent with no model behind it, which shows what the chat can draw.
pub struct Demo;

impl Demo {
    /// A prompt for each scripted answer.
    pub const PROMPTS: &[&str] = &[
        "Show me some markdown",
        "Write some code",
        "Explain it with math",
        "Use your tools",
        "Reason through a puzzle",
        "Give a long answer",
        "Fail with an error",
        "Cut the stream",
    ];
}

impl Agent for Demo {
    fn run(&self, input: RunInput, _: Cancel) -> Events {
        let prompt = input.messages.iter().rfind(|message| message.role == Role::User).map(Message::text);
        let prompt = prompt.unwrap_or_default().to_lowercase();
        let answer = prompt.split(|letter: char| !letter.is_alphabetic()).find_map(answer_for);
        let mut script = Script::start(input);
        answer.unwrap_or(welcome)(&mut script);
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
        "tool" | "weather" => tools,
        "reason" | "reasoning" | "think" | "thinking" | "puzzle" => reasoning,
        "error" | "fail" => error,
        "cut" | "disconnect" => cut,
        _ => return None,
    })
}

fn welcome(script: &mut Script) {
    script.say(include_str!("welcome.md")).finish();
}

fn tools(script: &mut Script) {
    script
        .think("A picnic needs a dry day. I'll get the forecast first, then look for a place that suits it.")
        .say("Let's plan a picnic in Lisbon. First, the forecast.")
        .call(
            "get_forecast",
            r#"{"city": "Lisbon", "days": ["Saturday", "Sunday"]}"#,
            r#"{"Saturday": {"celsius": 17, "rain": 0.8}, "Sunday": {"celsius": 23, "rain": 0.05}}"#,
        )
        .say("Saturday looks wet and Sunday warm, so I'll look for somewhere with shade.")
        .call(
            "find_places",
            r#"{"city": "Lisbon", "kind": "park", "shade": true}"#,
            r#"[{"name": "Jardim da Estrela", "walk_minutes": 12}, {"name": "Monsanto", "walk_minutes": 45}]"#,
        )
        .say(
            "Go on **Sunday**, to **Jardim da Estrela**: 23 °C, a 5% chance of rain and twelve minutes on foot.\n\n\
             Open a call to see its arguments and result. Both are scripted, so don't pack by this forecast.",
        )
        .finish();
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
