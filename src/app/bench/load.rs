//! The host's CPU, memory and punctuality as its rooms and its map grow.

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::sleep;

use super::Scale;
use super::arena::gallery;
use super::crews::{self, CREW};
use super::gauge::Reading;
use super::report::{Figure, Unit};
use crate::app::AppError;

struct HostCost {
    core_percent: f64,
    resident_mib: f64,
    late_percent: f64,
}

pub async fn measure(scale: Scale) -> Result<Vec<Figure>, AppError> {
    // The first enemies come after about 15 s.
    let spans = [scale.seconds(15, 0), scale.seconds(30, 1)];
    let empty = cost(0, None, [Duration::from_secs(1), spans[1]]).await?;
    let mut figures = vec![Figure::new("empty_cpu", "Host CPU, empty", empty.core_percent, Unit::Percent).at_most(0.1)];
    for &rooms in scale.pick(&[1, 10, 25, 100][..], &[2]) {
        let cost = cost(rooms, None, spans).await?;
        let [cpu, memory] = cost.figures(&format!("rooms_{rooms}"), &format!("{rooms} × {CREW} players"), rooms);
        let most_mib = [(1, 25.0), (25, 45.0)].into_iter().find_map(|(at, mib)| (at == rooms).then_some(mib));
        figures.extend([cpu.at_most((rooms == 25).then_some(0.4)), memory.at_most(most_mib)]);
        if rooms == scale.pick(100, 2) {
            let title = format!("Ticks finished over 10 ms behind schedule, {rooms} × {CREW} players");
            figures.push(Figure::new("late_ticks", title, cost.late_percent, Unit::Percent).at_most(1.0));
        }
    }
    let rooms = scale.pick(10, 1);
    for times in [1, 10] {
        let cost = cost(rooms, Some(gallery(times, 100)), spans).await?;
        let title = format!("{rooms} × {CREW} players, a map of {times} × the usual size");
        figures.extend(cost.figures(&format!("map_{times}"), &title, rooms));
    }
    Ok(figures)
}

impl HostCost {
    fn figures(&self, id: &str, title: &str, rooms: usize) -> [Figure; 2] {
        let each = self.core_percent / rooms as f64;
        [
            Figure::new(format!("{id}_cpu"), format!("Host CPU a room, {title}"), each, Unit::Percent),
            Figure::new(format!("{id}_memory"), format!("Host memory, {title}"), self.resident_mib, Unit::Mebibytes),
        ]
    }
}

async fn cost(rooms: usize, map: Option<String>, [settle, span]: [Duration; 2]) -> Result<HostCost, AppError> {
    let metrics = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
    let mut file = tempfile::NamedTempFile::new()?;
    let (metrics_flag, map_flag) = (format!("--metrics={metrics}"), format!("--map={}", file.path().display()));
    let mut flags = vec![metrics_flag.as_str()];
    if let Some(map) = map {
        file.write_all(map.as_bytes())?;
        flags.push(&map_flag);
    }
    let host = crews::host(rooms, CREW, &flags)?;
    let bots = (0..rooms * CREW).map(|n| crews::join(host.addr(), n / CREW));
    let _playing = crews::in_background(crews::start(bots).await?);
    sleep(settle).await;
    let (page_before, before) = (MetricsPage::fetch(metrics).await?, Reading::of(host.id())?);
    sleep(span).await;
    let (after, page) = (Reading::of(host.id())?, MetricsPage::fetch(metrics).await?);
    let rise = |sample| Ok::<_, AppError>(page.value(sample)? - page_before.value(sample)?);
    if page.value("seats{state=\"connected\"}")? < (rooms * CREW) as f64 * 0.95 {
        return Err(AppError::failed(format!("this machine could not keep {} clients connected", rooms * CREW)));
    }
    let on_time = rise("tick_finish_seconds_bucket{le=\"0.01\"}")? / rise("tick_finish_seconds_count")?;
    let core_percent = after.core_percent_since(&before);
    Ok(HostCost { core_percent, resident_mib: after.resident_mib, late_percent: 100.0 * (1.0 - on_time) })
}

/// The host's own metrics.
struct MetricsPage(String);

impl MetricsPage {
    async fn fetch(addr: SocketAddr) -> Result<Self, AppError> {
        let (mut stream, mut page) = (TcpStream::connect(addr).await?, String::new());
        stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await?;
        stream.read_to_string(&mut page).await?;
        Ok(Self(page))
    }

    fn value(&self, sample: &str) -> Result<f64, AppError> {
        let found = self.0.lines().find_map(|line| line.strip_prefix("emberline_")?.strip_prefix(sample));
        found
            .and_then(|value| value.trim().parse().ok())
            .ok_or_else(|| AppError::failed(format!("the host reports no {sample}")))
    }
}
