//! The socket.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::serve::ListenerExt;
use tokio::net::{TcpListener, TcpSocket};
#[cfg(unix)]
use tokio::signal::unix;
use tokio_util::sync::CancellationToken;

/// The usual 128 drops connections when many clients arrive together.
const BACKLOG: u32 = 4096;

const LAST_WRITES: Duration = Duration::from_secs(2);

/// Listens on `address`. Call it inside a Tokio runtime.
pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // Lets a restart take the port at once. On Windows it would let two servers share it.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Serves `router` for good, with `TCP_NODELAY` so that small events are not held back.
pub async fn serve(listener: TcpListener, router: Router) -> io::Result<()> {
    serve_until(listener, router, std::future::pending()).await
}

/// As [`serve`], until `stop` is ready and the open responses have had a moment to end.
pub(crate) async fn serve_until(
    listener: TcpListener,
    router: Router,
    stop: impl Future<Output = ()>,
) -> io::Result<()> {
    let listener = listener.tap_io(|connection| {
        // It fails only on a connection that has already closed.
        let _ = connection.set_nodelay(true);
    });
    let closing = CancellationToken::new();
    // Given as it is, the router would be rebuilt for every connection.
    let serving = axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>())
        .with_graceful_shutdown(closing.clone().cancelled_owned());
    let stopped = async {
        stop.await;
        closing.cancel();
        tokio::time::sleep(LAST_WRITES).await;
    };
    tokio::select! {
        served = serving => served,
        () = stopped => Ok(()),
    }
}

/// The signals that ask a process to stop.
pub(crate) struct Signals {
    #[cfg(unix)]
    kinds: [unix::Signal; 2],
}

impl Signals {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            #[cfg(unix)]
            kinds: [
                unix::signal(unix::SignalKind::terminate())?,
                unix::signal(unix::SignalKind::interrupt())?,
            ],
        })
    }

    pub async fn next(&mut self) {
        #[cfg(unix)]
        futures_util::future::select_all(self.kinds.iter_mut().map(|kind| Box::pin(kind.recv()))).await;
        #[cfg(not(unix))]
        let _ = tokio::signal::ctrl_c().await;
    }
}
