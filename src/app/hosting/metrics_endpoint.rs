//! The HTTP port that serves `/metrics` and `/healthz`.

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
const TICKS_WITHIN: Duration = Duration::from_secs(1);
const PROMETHEUS_TEXT: &str = "text/plain; version=0.0.4";

/// Answers until the host ends. It has its own thread, so that it can report a host that is stuck.
pub(super) fn serve(addr: SocketAddr, requests: mpsc::Sender<HostServerRequest>) -> Result<MetricsEndpoint, AppError> {
    let listener = std::net::TcpListener::bind(addr)
        .and_then(|listener| listener.set_nonblocking(true).map(|()| listener))
        .map_err(|error| AppError::failed(format!("cannot serve metrics on {addr}: {error}; change --metrics")))?;
    tracing::info!(address = %listener.local_addr()?, "serving metrics");
    let (open, closed) = oneshot::channel();
    let serve = async move {
        tokio::select! {
            () = accept_scrapers(TcpListener::from_std(listener)?, requests, SCRAPE_WITHIN) => {}
            _ = closed => {}
        }
        Ok(())
    };
    let thread = std::thread::Builder::new().name("metrics".into());
    Ok(MetricsEndpoint(Some((open, thread.spawn(|| crate::app::runtime()?.block_on(serve))?))))
}

/// Dropping it frees the port.
pub(super) struct MetricsEndpoint(Option<(oneshot::Sender<()>, std::thread::JoinHandle<io::Result<()>>)>);

impl Drop for MetricsEndpoint {
    fn drop(&mut self) {
        if let Some((open, thread)) = self.0.take() {
            drop(open);
            _ = thread.join();
        }
    }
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
    let (status, kind, body) = match request.split([' ', '?']).take(2).collect::<Vec<_>>()[..] {
        ["GET", "/metrics"] => ("200 OK", PROMETHEUS_TEXT, ask(&requests, HostServerRequest::Scrape).await?),
        ["GET", "/healthz"] => {
            let answer = timeout(TICKS_WITHIN, ask(&requests, HostServerRequest::IsSaving)).await;
            let saving = answer.ok().and_then(Result::ok);
            let status = if saving == Some(true) { "200 OK" } else { "503 Service Unavailable" };
            let health = serde_json::json!({ "ticking": saving.is_some(), "saving": saving == Some(true) });
            (status, "application/json", format!("{health}\n"))
        }
        _ => (
            "404 Not Found",
            "text/plain",
            "The metrics are at /metrics, and the host's health at /healthz.\n".to_owned(),
        ),
    };
    let headers = format!("Content-Type: {kind}\r\nContent-Length: {}", body.len());
    stream.write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\nConnection: close\r\n\r\n{body}").as_bytes()).await
}

async fn ask<T>(
    requests: &mpsc::Sender<HostServerRequest>,
    request: fn(oneshot::Sender<T>) -> HostServerRequest,
) -> io::Result<T> {
    let (reply, answer) = oneshot::channel();
    requests.send(request(reply)).await.map_err(|_| io::ErrorKind::BrokenPipe)?;
    answer.await.map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_host_is_healthy_only_while_it_answers_and_saves() {
        for (saving, status, body) in [
            (Some(true), "200", r#"{"saving":true,"ticking":true}"#),
            (Some(false), "503", r#"{"saving":false,"ticking":true}"#),
            (None, "503", r#"{"saving":false,"ticking":false}"#),
        ] {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let mut prober = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
            let (requests, mut inbox) = mpsc::channel(1);
            tokio::spawn(accept_scrapers(listener, requests, Duration::from_secs(3_600)));
            prober.write_all(b"GET /healthz HTTP/1.1\r\n\r\n").await.unwrap();
            if let Some(saving) = saving {
                let Some(HostServerRequest::IsSaving(reply)) = inbox.recv().await else { panic!() };
                reply.send(saving).unwrap();
            }
            let mut response = String::new();
            prober.read_to_string(&mut response).await.unwrap();
            let said: serde_json::Value = response.lines().last().unwrap().parse().unwrap();
            assert_eq!((&response[9..12], said), (status, body.parse().unwrap()));
        }
    }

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
