//! The socket.

use std::io;
use std::net::SocketAddr;

use axum::Router;
use axum::serve::ListenerExt;
use tokio::net::{TcpListener, TcpSocket};

/// The usual 128 drops connections when many clients arrive together.
const BACKLOG: u32 = 4096;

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
    let listener = listener.tap_io(|connection| {
        // It fails only on a connection that has already closed.
        let _ = connection.set_nodelay(true);
    });
    // Given as it is, the router would be rebuilt for every connection.
    axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>()).await
}
