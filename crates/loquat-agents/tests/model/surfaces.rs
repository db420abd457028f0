//! The two tools that show a surface.

use loquat_a2ui::tools::{RENDER, SHOW_WIDGETS, SurfaceTools};
use loquat_agents::model::{Builtins, Widget, Widgets};
use loquat_core::{Context, EventKind, RunInput};
use serde_json::{Value, json};

use crate::Client;
use crate::mock::{Mock, call, say};

fn text(text: &str) -> Value {
    json!({ "components": [{ "id": "root", "component": "Text", "text": text }] })
}

fn broken() -> Value {
    json!({ "components": [{ "id": "root", "component": "Column", "children": ["gone", "t"] }, { "id": "t", "component": "Text", "text": "Unfit" }] })
}

/// The status of each snapshot, or `shown`.
fn stages(client: &Client) -> Vec<&str> {
    let stages = client.events.iter().filter_map(|event| match event {
        EventKind::ActivitySnapshot { activity, .. } => {
            Some(activity.content["status"].as_str().unwrap_or("shown"))
        }
        _ => None,
    });
    stages.collect()
}

#[tokio::test]
async fn the_client_sees_the_retry_and_only_the_valid_surface() {
    let mock = Mock::openai([call(RENDER, broken()), call(RENDER, text("Fit")), say("There.")]).await;
    let client = Client::asking(&mock.agent().with_builtins(Builtins::default()), "Show it").await;
    assert_eq!(stages(&client), ["building", "retrying", "shown"]);
    assert!(client.wire.contains("Fit") && !client.wire.contains("Unfit"));
    assert_eq!(client.turn().iter().filter(|line| *line == "a2ui-surface").count(), 1);
    assert!(mock.results()[0].contains("no component has the id \"gone\""));
}

#[tokio::test]
async fn attempts_are_bounded() {
    let script = [
        call(RENDER, broken()),
        call(RENDER, "{"),
        call(RENDER, "7"),
        call(RENDER, text("Late")),
        say("In words."),
    ];
    let mock = Mock::openai(script).await;
    let client = Client::asking(&mock.agent().with_builtins(Builtins::default()), "Show it").await;
    assert_eq!(stages(&client), ["building", "retrying", "retrying", "failed"]);
    assert_eq!(client.turn(), ["a2ui-surface", "Assistant: In words."]);

    let mock = Mock::openai([call(RENDER, broken()), say("I give up.")]).await;
    let client = Client::asking(&mock.agent().with_builtins(Builtins::default()), "Show it").await;
    assert_eq!(stages(&client), ["building", "retrying", "failed"]);
}

#[tokio::test]
async fn the_clients_catalog_can_be_looked_up_and_is_enforced() {
    let gauge =
        |fields: Value| json!({ "components": [{ "id": "root", "component": "Gauge", "value": fields }] });
    let lookup = call("describe_a2ui", json!({ "components": ["Gauge", "Slider", "Nothing"] }));
    let mock =
        Mock::openai([lookup, call(RENDER, gauge(json!("ripe"))), call(RENDER, gauge(json!(1))), say("")])
            .await;
    let schema = json!({ "properties": { "value": { "type": "number" } } });
    let catalog = json!({ "catalogId": "garden", "components": { "Gauge": { "description": "Ripeness", "schema": schema } } });
    let mut client = Client::default();
    client.input.context =
        vec![Context { description: "A2UI Custom Catalog".into(), value: catalog.to_string() }];
    client.ask(&mock.agent().with_builtins(Builtins::default()), "How ripe?").await;

    let (messages, results) = (mock.last()["messages"].take(), mock.results());
    assert!(
        !messages[0].to_string().contains("Gauge") && messages[1].to_string().contains("Gauge (Ripeness)")
    );
    assert!(
        [&*schema.to_string(), "- max (required): a number", "no such component"]
            .iter()
            .all(|it| results[0].contains(it))
    );
    assert_eq!(stages(&client), ["building", "retrying", "shown"]);
    assert!(client.wire.contains(r#""catalogId":"garden""#));
}

#[tokio::test]
async fn what_was_entered_on_a_surface_stays_in_the_conversation() {
    let (mock, mut client) = (Mock::openai([say("Booked."), say("Ada.")]).await, Client::default());
    let action = json!({ "name": "submit", "context": { "Name": "Ada" } });
    client.input.forwarded_props = Some(json!({ "a2uiAction": { "userAction": action } }));
    client.ask(&mock.agent(), "Send").await;
    client.input.forwarded_props = None;
    client.ask(&mock.agent(), "For whom?").await;
    for request in mock.requests() {
        assert_eq!(request["messages"][0]["content"], format!("Send\n\n[Sent by a button: {action}]"));
    }
}

#[test]
fn every_example_in_the_prompt_is_valid() {
    let mut tools =
        SurfaceTools::new(&RunInput::default()).with_components().with_widgets(Widgets::default());
    let instructions = tools.instructions();
    let examples: Vec<_> = instructions.lines().filter(|line| line.starts_with('{')).collect();
    assert_eq!(examples.len(), 6);
    for example in examples {
        let name = if example.starts_with(r#"{"widgets""#) { SHOW_WIDGETS } else { RENDER };
        tools.call(name, example).unwrap().result.unwrap();
    }
}

#[test]
fn widgets_say_what_to_mend_and_an_applications_own_are_validated_too() {
    let own = Widget::new("icon", "An icon", json!({ "name": "star" }), |fields, parts| {
        Ok(parts.add(json!({ "component": "Icon", "name": fields["name"] })))
    });
    let tools = SurfaceTools::new(&RunInput::default()).with_widgets(Widgets::default().with(own));
    let show = |widget: Value| {
        tools.clone().call(SHOW_WIDGETS, &json!({ "widgets": [widget] }).to_string()).unwrap().result
    };
    let kinds = ["text", "longText", "number", "date", "checkbox", "choice", "choices"];
    let fields =
        kinds.map(|kind| json!({ "label": kind, "type": kind, "options": [1, "b"], "required": true }));
    show(json!({ "type": "form", "fields": fields })).unwrap();
    show(json!({ "type": "icon", "name": "star" })).unwrap();
    let faults = [
        (json!({ "type": "icon", "name": "unicorn" }), "one of accountCircle"),
        (json!("card"), "widget 1 needs a \"type\", one of text, card, table, form, icon"),
        (json!({ "type": "card", "title": { "path": "/x" } }), "widget 1 (card): \"title\" must be a string"),
        (
            json!({ "type": "table", "columns": ["a", "b"], "rows": [[1, null], [1]] }),
            "row 2 must be a list of 2 cells",
        ),
        (
            json!({ "type": "form", "fields": [{ "label": "Size", "type": "choice" }] }),
            "field \"Size\": \"options\"",
        ),
    ];
    for (widget, words) in faults {
        let why = show(widget).unwrap_err();
        assert!(why.contains(words), "{why}");
    }
    assert!(tools.clone().call(RENDER, "{}").is_none());
}
