//! Lets a client finish sending a body that was refused unread.
//!
//! Closing on it would show a broken connection, or a proxy's 502, in place of the refusal.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::header;
use futures_util::StreamExt;
use http_body::{Frame, SizeHint};
use tokio::runtime::Handle;
use tokio::time::timeout;

const LINGER: Duration = Duration::from_secs(5);

/// Gives `request` a body whose rest is read and thrown away, for a while, once it is dropped.
pub(crate) fn linger(request: Request) -> Request {
    if request.body().is_end_stream() {
        return request;
    }
    // Such a client sends nothing until its body is first read.
    let is_arriving = !request.headers().contains_key(header::EXPECT);
    request.map(|body| Body::new(Lingering { body, is_arriving }))
}

struct Lingering {
    body: Body,
    is_arriving: bool,
}

impl HttpBody for Lingering {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = Pin::new(&mut self.body).poll_frame(context);
        self.is_arriving = !matches!(frame, Poll::Ready(None | Some(Err(_))));
        frame
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        if self.is_arriving
            && let Ok(runtime) = Handle::try_current()
        {
            let mut rest = std::mem::take(&mut self.body).into_data_stream();
            runtime.spawn(timeout(LINGER, async move { while let Some(Ok(_)) = rest.next().await {} }));
        }
    }
}
