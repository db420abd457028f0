//! The answers that hold cards.

use loquat_core::{Body, Choice, Citation, Message, Question, Questions};
use serde_json::json;

use super::script::Script;

const LEAD_IN: &str = "This run ends as usual, and your next message is the answer.";

/// Whether a question card followed this message.
pub fn is_lead_in(message: &Message) -> bool {
    message.text().ends_with(LEAD_IN)
}

pub fn question(script: &mut Script) {
    let options =
        [("In a pot", "On a balcony or a terrace"), ("Against a wall", "Warm, and out of the wind")];
    let question = Question { allow_other: true, ..ask("Where will the tree grow?", &options) };
    let card = Questions { questions: vec![question], ..Questions::default() };
    script.say(&format!("One thing first. {LEAD_IN}")).card(Body::Questions(Box::new(card))).finish();
}

pub fn form(script: &mut Script) {
    let questions = vec![
        ask("How much sun does the spot get?", &[("All day", ""), ("A few hours", "")]),
        Question {
            multi_select: true,
            ..ask("What matters to you?", &[("Fruit", ""), ("Shade", ""), ("Scent", "")])
        },
        Question { other_placeholder: Some("Such as clay, or a cat".into()), ..ask("Anything else?", &[]) },
    ];
    let intro = Some("Skip what you don't know.".into());
    let card = Questions { form_id: Some("garden".into()), intro, questions };
    script.say(&format!("A few details. {LEAD_IN}")).card(Body::Questions(Box::new(card))).finish();
}

pub fn thanks(script: &mut Script) {
    script.say("Thank you. The card above is locked now, and shows what you chose.").finish();
}

pub fn sources(script: &mut Script) {
    script.say("The loquat, *Eriobotrya japonica*, is an evergreen of the rose family that flowers in autumn and ripens in spring.");
    let loquat = ("Loquat", "https://en.wikipedia.org/wiki/Loquat");
    // The last repeats the first, and is shown once.
    for (title, url) in [loquat, ("Rosaceae", "https://en.wikipedia.org/wiki/Rosaceae"), loquat] {
        script.card(Body::Citation(Box::new(Citation { title: Some(title.into()), url: Some(url.into()) })));
    }
    script.suggest(&["Research it in depth", "Give me a form"]).spend(96, 31).finish();
}

pub fn proposals(script: &mut Script) {
    let proposals = json!([
        {
            "id": "water",
            "title": "Water less in winter",
            "description": "The pot stays wet for days while the tree rests.",
            "changes": [{ "label": "Every", "from": "3 days", "to": "10 days" }, { "label": "Amount", "from": "4 l", "to": "2 l" }],
        },
        { "id": "feed", "title": "Feed after the harvest", "changes": [{ "label": "Reminder", "to": "1 June" }] },
    ]);
    script
        .say("Two changes to the care plan. The page decides what accepting one means; here it only marks the card.")
        .activity("proposals", json!({ "proposals": proposals }))
        .finish();
}

pub fn custom(script: &mut Script) {
    script
        .say("The page draws this card itself, with its own script and styles, from data that I send.")
        .activity("ripeness", json!({ "tree": "Tanaka, south wall", "percent": 72 }))
        .finish();
}

fn ask(prompt: &str, options: &[(&str, &str)]) -> Question {
    let choice = |&(label, detail): &(&str, &str)| Choice {
        id: label.into(),
        label: label.into(),
        detail: Some(detail.into()).filter(|_| !detail.is_empty()),
    };
    Question {
        id: prompt.into(),
        prompt: prompt.into(),
        options: options.iter().map(choice).collect(),
        ..Question::default()
    }
}
