//! The HTTP port that serves `/metrics`.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::request::HostServerRequest;
use crate::app::AppError;

/// Past this the oldest connection is closed, so that idle ones never make a scraper wait.
const MAX_CONNECTIONS: usize = 64;
const MAX_REQUEST_BYTES: u64 = 8 << 10;
const SCRAPE_WITHIN: Duration = Duration::from_secs(3);

/// Answers `GET /metrics` until the runtime ends.
pub(super) fn serve(addr: SocketAddr, requests: mpsc::Sender<HostServerRequest>) -> Result<(), AppError> {
    let listener = std::net::TcpListener::bind(addr)
        .and_then(|listener| listener.set_nonblocking(true).and_then(|()| TcpListener::from_std(listener)))
        .map_err(|error| AppError::failed(format!("cannot serve metrics on {addr}: {error}; change --metrics")))?;
    tracing::info!(address = %listener.local_addr()?, "serving metrics");
    tokio::spawn(accept_scrapers(listener, requests, SCRAPE_WITHIN));
    Ok(())
}

async fn accept_scrapers(listener: TcpListener, requests: mpsc::Sender<HostServerRequest>, time_limit: Duration) {
    let mut connections = VecDeque::<JoinHandle<_>>::new();
    loop {
        let (stream, _) = crate::net::accept(&listener).await;
        connections.retain(|connection| !connection.is_finished());
        if connections.len() >= MAX_CONNECTIONS
            && let Some(oldest) = connections.pop_front()
        {
            oldest.abort();
        }
        connections.push_back(tokio::spawn(timeout(time_limit, answer(stream, requests.clone()))));
        // Lets a scraper be answered before a burst of connections behind it can push it out.
        tokio::task::yield_now().await;
    }
}

async fn answer(mut stream: TcpStream, requests: mpsc::Sender<HostServerRequest>) -> io::Result<()> {
    let mut lines = BufReader::new((&mut stream).take(MAX_REQUEST_BYTES)).lines();
    let request = lines.next_line().await?.unwrap_or_default();
    while lines.next_line().await?.is_some_and(|header| !header.is_empty()) {}
    let (status, body) = if request.split([' ', '?']).take(2).eq(["GET", "/metrics"]) {
        let (reply, page) = oneshot::channel();
        requests.send(HostServerRequest::Scrape(reply)).await.map_err(|_| io::ErrorKind::BrokenPipe)?;
        ("200 OK", page.await.map_err(io::Error::other)?)
    } else {
        ("404 Not Found", "The metrics are at /metrics.\n".to_owned())
    };
    let headers = format!("Content-Type: text/plain; version=0.0.4\r\nContent-Length: {}", body.len());
    stream.write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\nConnection: close\r\n\r\n{body}").as_bytes()).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn idle_connections_make_way_for_a_scraper() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let addr = listener.local_addr().unwrap();
        let (requests, mut inbox) = mpsc::channel(1);
        // No idle connection runs out of time during this test.
        tokio::spawn(accept_scrapers(listener, requests, Duration::from_secs(3_600)));
        tokio::spawn(async move {
            while let Some(HostServerRequest::Scrape(page)) = inbox.recv().await {
                _ = page.send("the page".into());
            }
        });
        let scrape = async {
            let mut idle = Vec::new();
            for _ in 0..MAX_CONNECTIONS + 8 {
                idle.push(TcpStream::connect(addr).await?);
            }
            let (mut scraper, mut response) = (TcpStream::connect(addr).await?, String::new());
            scraper.write_all(b"GET /metrics HTTP/1.1\r\n\r\n").await?;
            scraper.read_to_string(&mut response).await?;
            io::Result::Ok((response, idle[0].read(&mut [0]).await?))
        };
        let (response, read_by_oldest) = timeout(Duration::from_secs(60), scrape).await.unwrap().unwrap();
        assert!(response.starts_with("HTTP/1.1 200 OK\r\nContent-Type: text/plain; version=0.0.4\r\n"), "{response}");
        assert!(response.ends_with("the page"));
        assert_eq!(read_by_oldest, 0, "the oldest idle connection is closed");
    }
}
