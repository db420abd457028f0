//! The bytes on their way from a run to its plain client.
//!
//! With many slow streams an event costs mostly cache misses, and a channel's state is spread over
//! several times as many lines as this.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use futures_util::Stream;
use futures_util::future::AbortHandle;

#[derive(Default)]
struct State {
    /// One write, which the reader has not taken yet.
    bytes: Vec<u8>,
    /// Whichever end is waiting: the reader if there are no bytes, and else the writer.
    waiting: Option<Waker>,
    is_closed: bool,
}

/// Either end. Dropping it closes the pipe.
pub struct End(Arc<Mutex<State>>);

/// The body of the response. Dropping it aborts the run.
pub struct Reader(End, AbortHandle);

pub fn pipe(run: AbortHandle) -> (End, Reader) {
    let state = Arc::default();
    (End(Arc::clone(&state)), Reader(End(state), run))
}

impl End {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes `bytes` once the reader has taken those before, or has gone.
    pub fn poll_write(&self, context: &Context<'_>, bytes: &mut Vec<u8>) -> Poll<()> {
        let mut state = self.state();
        if !state.bytes.is_empty() && !state.is_closed {
            state.waiting = Some(context.waker().clone());
            return Poll::Pending;
        }
        state.bytes = std::mem::take(bytes);
        wake(state);
        Poll::Ready(())
    }
}

fn wake(mut state: MutexGuard<'_, State>) {
    let waiting = state.waiting.take();
    drop(state);
    waiting.into_iter().for_each(Waker::wake);
}

impl Stream for Reader {
    type Item = Result<Vec<u8>, Infallible>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let mut state = self.0.state();
        match std::mem::take(&mut state.bytes) {
            bytes if !bytes.is_empty() => {
                wake(state);
                Poll::Ready(Some(Ok(bytes)))
            }
            _ if state.is_closed => Poll::Ready(None),
            _ => {
                state.waiting = Some(context.waker().clone());
                Poll::Pending
            }
        }
    }
}

impl Drop for End {
    fn drop(&mut self) {
        let mut state = self.state();
        state.is_closed = true;
        wake(state);
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.1.abort();
    }
}
