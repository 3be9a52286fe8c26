//! Accepting connections, and letting go of clients that stall. `axum::serve` has no timeouts.

use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;

/// How long a client may take over a request's head, or be silent in its body or its answer.
pub const PATIENCE: Duration = Duration::from_millis(if cfg!(test) { 200 } else { 60_000 });

pub async fn serve(listener: std::net::TcpListener, routes: Router) -> std::io::Result<()> {
    listener.set_nonblocking(true)?;
    let mut listener = tokio::net::TcpListener::from_std(listener)?;
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE);
    loop {
        // Axum's `accept` waits out errors, such as too many open files.
        let (stream, _) = Listener::accept(&mut listener).await;
        let _ = stream.set_nodelay(true);
        #[cfg(target_os = "linux")]
        let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(PATIENCE));
        let service = TowerToHyperService::new(routes.clone());
        tokio::spawn(http.serve_connection(TokioIo::new(stream), service));
    }
}
