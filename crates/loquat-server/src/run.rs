//! `POST /agent`: a run that lasts as long as its connection.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::extract::rejection::BytesRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use futures_util::stream::{Fuse, Stream, StreamExt};
use loquat_wire::{Encoder, HEARTBEAT, Protocol};
use tokio::time::{Instant, Sleep, sleep};
use tokio_util::sync::DropGuard;

use crate::{Agent, Cancel, Events, MAX_BODY_BYTES, Problem};

const HEARTBEAT_AFTER: Duration = Duration::from_secs(15);

/// Events that are ready go out in one write, up to about this size.
const WRITE_BYTES: usize = 16 << 10;

pub async fn start(
    State(agent): State<Arc<dyn Agent>>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response, Problem> {
    let body = body.map_err(|rejection| match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            let limit = MAX_BODY_BYTES >> 20;
            Problem::new(status, format!("The conversation is larger than the limit of {limit} MiB."))
        }
        status => Problem::new(status, "The request did not arrive whole."),
    })?;
    let protocol = Protocol::AgUi;
    let input = protocol.parse_request(&body).map_err(|fault| {
        Problem::new(StatusCode::BAD_REQUEST, format!("This is not an AG-UI request: {}", fault.message))
    })?;

    let cancel = Cancel::new();
    let writes = Writes {
        _cancel: cancel.clone().drop_guard(),
        events: agent.run(input, cancel).fuse(),
        encoder: Encoder::new(protocol),
        idle: Box::pin(sleep(HEARTBEAT_AFTER)),
    };
    let headers = [
        ("content-type", "text/event-stream"),
        ("cache-control", "no-cache, no-transform"),
        ("x-accel-buffering", "no"),
    ];
    Ok((headers, Body::from_stream(writes)).into_response())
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
            bytes.extend(HEARTBEAT);
        }
        self.idle.as_mut().reset(Instant::now() + HEARTBEAT_AFTER);
        Poll::Ready(Some(Ok(bytes.into())))
    }
}
