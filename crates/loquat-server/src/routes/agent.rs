//! `POST /agent`: a run that lasts as long as its connection.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::rejection::{BytesRejection, PathRejection};
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use futures_util::stream::{Fuse, Stream, StreamExt};
use loquat_core::RunInput;
use loquat_wire::{Encoder, Protocol};
use tokio::time::{Instant, Sleep, sleep};
use tokio_util::sync::DropGuard;

use crate::{Agent, Cancel, Events, MAX_BODY_BYTES, Problem};

const HEARTBEAT_AFTER: Duration = Duration::from_secs(15);

/// Events that are ready go out in one write, up to about this size.
const WRITE_BYTES: usize = 16 << 10;

pub async fn start(
    State(agent): State<Arc<dyn Agent>>,
    name: Result<Option<Path<String>>, PathRejection>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response, Problem> {
    let named =
        |name: Option<Path<String>>| name.map_or(Some(Protocol::AgUi), |name| Protocol::from_name(&name));
    let protocol = name.ok().and_then(named).ok_or_else(|| {
        let names: Vec<_> = Protocol::ALL.iter().map(|protocol| protocol.name()).collect();
        Problem::new(
            StatusCode::NOT_FOUND,
            format!("There is no such format. Use one of: {}.", names.join(", ")),
        )
    })?;
    let body = body.map_err(|rejection| match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            let limit = MAX_BODY_BYTES >> 20;
            Problem::new(status, format!("The conversation is larger than the limit of {limit} MiB."))
        }
        status => Problem::new(status, "The request did not arrive whole."),
    })?;
    let mut input = protocol.parse_request(&body).map_err(|fault| {
        let name = if protocol == Protocol::AgUi { "AG-UI" } else { protocol.name() };
        Problem::new(StatusCode::BAD_REQUEST, format!("This is not an {name} request: {}", fault.message))
    })?;
    fill_ids(&mut input);

    let cancel = Cancel::new();
    let writes = Writes {
        _cancel: cancel.clone().drop_guard(),
        encoder: Encoder::new(protocol).answering(&input),
        events: agent.run(input, cancel).fuse(),
        idle: Box::pin(sleep(HEARTBEAT_AFTER)),
    };
    let headers = [
        ("content-type", "text/event-stream"),
        ("cache-control", "no-cache, no-transform"),
        ("x-accel-buffering", "no"),
    ];
    let own_header = protocol.response_header().map(|header| [header]);
    Ok((headers, own_header, Body::from_stream(writes)).into_response())
}

/// Makes up the ids that a format lacks. A request that names no thread shares none with another.
fn fill_ids(input: &mut RunInput) {
    let messages = input.messages.iter_mut().map(|message| &mut message.id);
    for id in messages.chain([&mut input.thread_id, &mut input.run_id]).filter(|id| id.is_empty()) {
        *id = uuid::Uuid::new_v4().to_string();
    }
}

/// The response body. The connection drops it when the client hangs up, which cancels the run.
struct Writes {
    _cancel: DropGuard,
    events: Fuse<Events>,
    encoder: Encoder,
    idle: Pin<Box<Sleep>>,
}

impl Stream for Writes {
    type Item = Result<Bytes, Infallible>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let mut bytes = Vec::new();
        while bytes.len() < WRITE_BYTES
            && let Poll::Ready(Some(event)) = self.events.poll_next_unpin(context)
        {
            self.encoder.encode(&event, &mut bytes);
        }
        if bytes.is_empty() {
            if self.events.is_done() {
                return Poll::Ready(None);
            }
            std::task::ready!(self.idle.as_mut().poll(context));
            self.encoder.heartbeat(&mut bytes);
        }
        self.idle.as_mut().reset(Instant::now() + HEARTBEAT_AFTER);
        Poll::Ready(Some(Ok(bytes.into())))
    }
}
