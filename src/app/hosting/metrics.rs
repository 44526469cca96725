//! The host's figures in Prometheus's text format, and the port that serves them.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, mpsc, oneshot};

use super::server::ServerRequest;
use crate::app::AppError;
use crate::host::{HostNotice, RoomStatus};
use crate::protocol::{Presence, ReleaseCause};
use crate::store::SaveReport;

const MAX_SCRAPERS: usize = 8;
const MAX_REQUEST_BYTES: u64 = 8 << 10;
const SCRAPE_WITHIN: Duration = Duration::from_secs(3);
const TICK_BOUNDS: &[f64] = &[0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05];
const AWAY_BOUNDS: &[f64] = &[1.0, 3.0, 10.0, 30.0, 60.0, 180.0, 600.0];

pub(super) struct Metrics {
    joins: u64,
    drops: u64,
    expiries: u64,
    room_faults: u64,
    save_failures: u64,
    refusals: BTreeMap<&'static str, u64>,
    away: Histogram,
    tick_time: Histogram,
    tick_delay: Histogram,
    tick_finish: Histogram,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            joins: 0,
            drops: 0,
            expiries: 0,
            room_faults: 0,
            save_failures: 0,
            refusals: BTreeMap::new(),
            away: Histogram::new(AWAY_BOUNDS),
            tick_time: Histogram::new(TICK_BOUNDS),
            tick_delay: Histogram::new(TICK_BOUNDS),
            tick_finish: Histogram::new(TICK_BOUNDS),
        }
    }
}

impl Metrics {
    pub fn count(&mut self, notice: &HostNotice) {
        match notice {
            HostNotice::Joined { .. } => self.joins += 1,
            HostNotice::Dropped { .. } => self.drops += 1,
            HostNotice::Returned { away, .. } => self.away.observe(*away),
            HostNotice::Released { cause: ReleaseCause::Expired, .. } => self.expiries += 1,
            HostNotice::Refused { refusal, .. } => *self.refusals.entry(refusal.into()).or_default() += 1,
            HostNotice::RoomFailed { .. } | HostNotice::UnreadableSave { .. } => self.room_faults += 1,
            HostNotice::RoomOpened { .. } | HostNotice::RunEnded { .. } | HostNotice::Released { .. } => {}
        }
    }

    pub fn ticked(&mut self, delay: Duration, took: Duration) {
        self.tick_delay.observe(delay);
        self.tick_time.observe(took);
        self.tick_finish.observe(delay + took);
    }

    pub fn saved(&mut self, report: &SaveReport) {
        self.save_failures += u64::from(report.failure.is_some());
    }

    pub fn page(&self, rooms: &[RoomStatus]) -> String {
        let seats = |state: &str, is: fn(Presence) -> bool| {
            let count = rooms.iter().flat_map(|room| &room.seats).filter(|seat| is(seat.presence)).count();
            format!("{{state=\"{state}\"}} {count}")
        };
        let seats = vec![
            seats("connected", |presence| presence == Presence::Connected),
            seats("reserved", |presence| matches!(presence, Presence::Away(_))),
            seats("bot", |presence| presence == Presence::Bot),
        ];
        let refusals = self.refusals.iter().map(|(reason, count)| format!("{{reason=\"{reason}\"}} {count}")).collect();
        let one = |value: u64| vec![format!(" {value}")];
        let families = [
            ("rooms", "gauge", "Rooms with a run in memory.", one(rooms.len() as u64)),
            ("seats", "gauge", "Seats by who sits in them.", seats),
            ("joins_total", "counter", "Players given a new seat.", one(self.joins)),
            ("drops_total", "counter", "Players who dropped or stepped away.", one(self.drops)),
            ("returns_total", "counter", "Players who came back to their seat.", one(self.away.count)),
            ("expiries_total", "counter", "Seats released at their deadline.", one(self.expiries)),
            ("refusals_total", "counter", "Clients turned away.", refusals),
            ("room_faults_total", "counter", "Rooms stopped by a bug or a bad save.", one(self.room_faults)),
            ("save_failures_total", "counter", "Writes that the disk refused.", one(self.save_failures)),
            ("recovery_seconds", "histogram", "Time from a drop to the return.", self.away.samples()),
            ("tick_seconds", "histogram", "Time that one tick of all rooms takes.", self.tick_time.samples()),
            ("tick_delay_seconds", "histogram", "How late a tick begins.", self.tick_delay.samples()),
            ("tick_finish_seconds", "histogram", "How long after it was due a tick ends.", self.tick_finish.samples()),
        ];
        let mut page = String::new();
        for (name, kind, help, samples) in families {
            _ = writeln!(page, "# HELP emberline_{name} {help}\n# TYPE emberline_{name} {kind}");
            samples.iter().for_each(|sample| _ = writeln!(page, "emberline_{name}{sample}"));
        }
        page
    }
}

struct Histogram {
    /// Each upper bound in seconds, and how many observations were within it.
    buckets: Vec<(f64, u64)>,
    sum: Duration,
    count: u64,
}

impl Histogram {
    fn new(bounds: &[f64]) -> Self {
        Self { buckets: bounds.iter().map(|&bound| (bound, 0)).collect(), sum: Duration::ZERO, count: 0 }
    }

    fn observe(&mut self, span: Duration) {
        self.buckets.iter_mut().filter(|(bound, _)| span.as_secs_f64() <= *bound).for_each(|(_, within)| *within += 1);
        self.sum = self.sum.saturating_add(span);
        self.count += 1;
    }

    fn samples(&self) -> Vec<String> {
        let Self { buckets, sum, count } = self;
        let buckets = buckets.iter().map(|(bound, within)| format!("_bucket{{le=\"{bound}\"}} {within}"));
        let totals = [
            format!("_bucket{{le=\"+Inf\"}} {count}"),
            format!("_sum {}", sum.as_secs_f64()),
            format!("_count {count}"),
        ];
        buckets.chain(totals).collect()
    }
}

/// Answers `GET /metrics` until the runtime ends.
pub(super) fn serve(addr: SocketAddr, commands: mpsc::Sender<ServerRequest>) -> Result<(), AppError> {
    let listener = std::net::TcpListener::bind(addr)
        .and_then(|listener| listener.set_nonblocking(true).and_then(|()| TcpListener::from_std(listener)))
        .map_err(|error| AppError::failed(format!("cannot serve metrics on {addr}: {error}; change --metrics")))?;
    tracing::info!(address = %listener.local_addr()?, "serving metrics");
    let scrapers = Arc::new(Semaphore::new(MAX_SCRAPERS));
    tokio::spawn(async move {
        while let Ok(place) = scrapers.clone().acquire_owned().await {
            let (stream, _) = crate::net::accept(&listener).await;
            let scrape = tokio::time::timeout(SCRAPE_WITHIN, answer(stream, commands.clone()));
            tokio::spawn(async move { (scrape.await, place) });
        }
    });
    Ok(())
}

async fn answer(mut stream: TcpStream, commands: mpsc::Sender<ServerRequest>) -> io::Result<()> {
    let mut lines = BufReader::new((&mut stream).take(MAX_REQUEST_BYTES)).lines();
    let request = lines.next_line().await?.unwrap_or_default();
    while lines.next_line().await?.is_some_and(|header| !header.is_empty()) {}
    let (status, body) = if request.split([' ', '?']).take(2).eq(["GET", "/metrics"]) {
        let (reply, page) = oneshot::channel();
        commands.send(ServerRequest::Scrape(reply)).await.map_err(|_| io::ErrorKind::BrokenPipe)?;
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

    #[test]
    fn a_return_is_counted_in_every_bucket_that_holds_it() {
        let mut metrics = Metrics::default();
        let (room, seat) = (Default::default(), 1.try_into().unwrap());
        metrics.count(&HostNotice::Returned { room, seat, away: Duration::from_secs(12) });
        let page = metrics.page(&[]);
        for line in [
            "emberline_returns_total 1",
            "emberline_recovery_seconds_bucket{le=\"10\"} 0",
            "emberline_recovery_seconds_bucket{le=\"30\"} 1",
            "emberline_recovery_seconds_bucket{le=\"600\"} 1",
            "emberline_recovery_seconds_sum 12",
        ] {
            assert!(page.lines().any(|written| written == line), "{line} is not in\n{page}");
        }
    }
}
