//! An agent that says a message backward, a word at a time, under `/chat` in an axum app.

use std::time::Duration;

use axum::Router;
use axum::routing::get;
use futures_util::{StreamExt, stream};
use loquat_core::{Channel, EventKind, Role, RunInput};
use loquat_server::{Access, Agent, Cancel, Events, Service, Settings, Store};

struct Backward;

impl Agent for Backward {
    /// Stop drops the stream, so there is nothing else to cancel.
    fn run(&self, input: RunInput, _: Cancel) -> Events {
        let RunInput { thread_id, run_id, messages, .. } = input;
        let question = messages.last().map(|message| message.text()).unwrap_or_default();
        let (id, channel) = (format!("{run_id}-answer"), Channel::Text);

        let mut events = vec![
            EventKind::RunStarted {
                thread_id: thread_id.clone(),
                run_id: run_id.clone(),
                parent_run_id: None,
                input: None,
            },
            EventKind::TextStart { id: id.clone(), role: Role::Assistant, name: None },
        ];
        for word in question.split_whitespace().rev() {
            events.push(EventKind::TextDelta { id: id.clone(), channel, delta: format!("{word} ") });
        }
        events.push(EventKind::TextEnd { id, channel });
        events.push(EventKind::RunFinished {
            thread_id,
            run_id,
            outcome: None,
            result: None,
            usage: Vec::new(),
        });

        let slowly = async |event: EventKind| {
            tokio::time::sleep(Duration::from_millis(50)).await;
            event.into()
        };
        stream::iter(events).then(slowly).boxed()
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let port = std::env::var("PORT").map_or(Ok(8000), |port| port.parse())?;
    let listener = loquat_server::bind(([127, 0, 0, 1], port).into())?;
    let address = listener.local_addr()?;

    // These rules admit any program on this machine. Set `token` or `owner_hook` before others can reach it.
    let access = Access::new(address);
    let service = Service::start(Backward, Store::open("data").await?, Settings::default()).await;
    let app = Router::new().route("/", get("Your own app")).nest("/chat", service.router(&access));

    println!("The agent is at http://{address}/chat/agent");
    Ok(service.serve(listener, app).await?)
}
