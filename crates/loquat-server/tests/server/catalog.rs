//! An agent's catalog, and the choice that comes back.

use futures_util::future::BoxFuture;
use loquat_server::{Catalog, Choice, ModeOption, ModelOption, SlashCommand};
use serde_json::json;

use super::*;

struct Offering;

impl Agent for Offering {
    fn run(&self, input: RunInput, _: Cancel) -> Events {
        let Choice { model, thinking_level, mode } = Choice::of(&input);
        stream::iter([step([model, thinking_level, mode].map(Option::unwrap_or_default).join("|"))]).boxed()
    }

    fn catalog(&self, thread_id: Option<&str>) -> BoxFuture<'_, Catalog> {
        let mode = thread_id.map(str::to_owned);
        Box::pin(async {
            tokio::task::yield_now().await;
            let deep = ModelOption {
                is_default: true,
                thinking_levels: vec!["low".into()],
                ..ModelOption::new("a")
            };
            Catalog {
                models: vec![deep, ModelOption { available: false, ..ModelOption::new("b") }],
                modes: vec![ModeOption { id: "t".into(), label: "Ask".into(), description: None }],
                commands: vec![SlashCommand { name: "init".into(), description: None }],
                mode,
                ..Catalog::default()
            }
        })
    }
}

async fn get(server: &Server, path: &str) -> Value {
    let response = server.request(Method::GET, path).send().await.unwrap();
    serde_json::from_slice(&response.bytes().await.unwrap()).unwrap()
}

#[tokio::test]
async fn an_agent_has_no_catalog_unless_it_gives_one() {
    let server = Server::start(echo, |_| ());
    assert_eq!(get(&server, "/capabilities").await["catalog"], false);
    assert_eq!(get(&server, "/models").await, json!({ "catalog": [] }));
}

#[tokio::test]
async fn a_catalog_is_served_for_a_thread_and_the_choice_reaches_the_agent() {
    let server = Server::of(Box::new(Offering) as Box<dyn Agent>, |_| ());
    assert_eq!(get(&server, "/capabilities").await["catalog"], true);
    let expected = json!({
        "catalog": [{ "id": "a", "isDefault": true, "thinkingLevels": ["low"] }, { "id": "b", "available": false }],
        "modes": [{ "id": "t", "label": "Ask" }],
        "mode": "t",
        "commands": [{ "name": "init" }],
    });
    assert_eq!(get(&server, "/models?thread=t").await, expected);

    let mut run: Value = serde_json::from_str(RUN).unwrap();
    run["forwardedProps"] = json!({ "loquat": { "model": "a", "thinkingLevel": "low", "mode": 7 } });
    let response = server.request(Method::POST, "/agent").body(run.to_string()).send().await.unwrap();
    assert!(response.text().await.unwrap().contains(r#""a|low|""#));
}
