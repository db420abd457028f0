//! An agent for load tests. It answers with `forwardedProps.deltas` deltas of four characters,
//! `forwardedProps.intervalMs` apart. Every run is stored in the folder that is its argument. It
//! prints its URL and process id.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use loquat_core::{Channel, EventKind, Role, RunInput};
use loquat_server::{Access, Agent, Cancel, Events, Service, Settings, Store};

struct Load;

impl Agent for Load {
    fn run(&self, input: RunInput, _: Cancel) -> Events {
        let RunInput { thread_id, run_id, forwarded_props, .. } = input;
        let setting = |name| forwarded_props.as_ref().and_then(|props| props[name].as_u64()).unwrap_or(0);
        let interval = Duration::from_millis(setting("intervalMs"));
        let id = uuid::Uuid::new_v4().to_string();
        let channel = Channel::Text;

        let head = [
            EventKind::RunStarted {
                thread_id: thread_id.clone(),
                run_id: run_id.clone(),
                parent_run_id: None,
                input: None,
            },
            EventKind::TextStart { id: id.clone(), role: Role::Assistant, name: None },
        ];
        let tail = [
            EventKind::TextEnd { id: id.clone(), channel },
            EventKind::RunFinished { thread_id, run_id, outcome: None, result: None, usage: Vec::new() },
        ];
        let deltas = stream::iter(0..setting("deltas")).then(move |_| {
            let id = id.clone();
            async move {
                if !interval.is_zero() {
                    tokio::time::sleep(interval).await;
                }
                EventKind::TextDelta { id, channel, delta: "tok ".into() }
            }
        });
        stream::iter(head).chain(deltas).chain(stream::iter(tail)).map(Into::into).boxed()
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args().nth(1).ok_or("usage: load FOLDER")?;
    let service = Service::start(Load, Store::open(folder).await?, Settings::default()).await;
    let listener = loquat_server::bind(([127, 0, 0, 1], 0).into())?;
    let address = listener.local_addr()?;
    println!("--url http://{address}/agent --pid {}", std::process::id());
    Ok(service.serve(listener, service.router(&Access::new(address))).await?)
}
