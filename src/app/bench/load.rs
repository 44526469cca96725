//! The host's CPU, memory and punctuality as its rooms and its map grow, over whole runs.
//!
//! A run takes twenty minutes, so each room begins at another point of a [`BenchWorldSamples`]. Players join a
//! [`BenchCrowdHost`], which is given those worlds and stopped. The measured host is then started on its save and its
//! port, and the players return to it as they would after any restart.

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::time::Duration;

use tempfile::NamedTempFile;
use tokio::sync::watch;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{Instant, sleep, timeout};

use super::coverage::LoadSampleCoverage;
use super::metrics_page::MetricsPage;
use super::players::{self, PLAYERS_A_ROOM, RETURN_WITHIN};
use super::process_usage::ProcessUsage;
use super::recorded_run::BenchWorldSamples;
use super::report::{BenchFigure, FigureUnit};
use super::settings::BenchSettings;
use super::staged_host::BenchCrowdHost;
use super::straight_map::straight_map;
use crate::app::AppError;
use crate::app::rig::{BotClient, HostProcess};
use crate::game::{Map, Mode, World};

/// Hundreds of returns at once are for the storm to measure.
const RETURN_EVERY: Duration = Duration::from_millis(10);
const POLL_EVERY: Duration = Duration::from_millis(100);

/// What the rooms play.
struct BenchWorkload {
    mode: Mode,
    maps: Vec<Map>,
    /// `None` for the mode's own maps.
    map_file: Option<NamedTempFile>,
    runs: Vec<BenchWorldSamples>,
}

/// One measurement of one host process.
struct HostLoadSample {
    core_percent: f64,
    resident_mib: f64,
    late_percent: f64,
}

pub async fn measure(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    let empty = empty_host_cpu(settings).await?;
    let mut figures = vec![BenchFigure::new("empty_cpu", "Host CPU, empty", empty, FigureUnit::Percent).at_most(0.1)];
    let campaign = BenchWorkload::record(Mode::Campaign, None, settings.pick(4, 1)).await?;
    for &rooms in settings.pick(&[1, 10, 25, 100][..], &[1, 2]) {
        let (cost, coverage) = campaign.sample(settings, rooms).await?;
        let title = format!("{rooms} × {PLAYERS_A_ROOM} players");
        let [cpu, memory, boss] = cost.figures(&format!("rooms_{rooms}"), &title, rooms, &coverage);
        let most_mib = [(1, 25.0), (25, 45.0)].into_iter().find_map(|(at, mib)| (at == rooms).then_some(mib));
        figures.extend([cpu.at_most((rooms == 25).then_some(0.4)), memory.at_most(most_mib), boss]);
        if rooms == settings.pick(100, 2) {
            figures.push(cost.late_ticks("late_ticks", &title));
        }
    }
    let rooms = settings.pick(10, 2);
    for times in [1, 10] {
        let workload = BenchWorkload::record(Mode::Campaign, Some(straight_map(times, 100)), 1).await?;
        let (cost, coverage) = workload.sample(settings, rooms).await?;
        let title = format!("{rooms} × {PLAYERS_A_ROOM} players, a map of {times} × the usual size");
        figures.extend(cost.figures(&format!("map_{times}"), &title, rooms, &coverage));
    }
    Ok(figures)
}

pub async fn measure_descent(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    let (descent, mut figures) = (BenchWorkload::record(Mode::Descent, None, settings.pick(4, 1)).await?, Vec::new());
    for &rooms in settings.pick(&[25, 100][..], &[2]) {
        let (cost, coverage) = descent.sample(settings, rooms).await?;
        let title = format!("{rooms} × {PLAYERS_A_ROOM} players in the Descent");
        let [cpu, memory, boss] = cost.figures(&format!("descent_{rooms}"), &title, rooms, &coverage);
        figures.extend([cpu, memory.at_most((rooms == 25).then_some(25.0)), boss]);
        figures.extend((rooms != 25).then(|| cost.late_ticks("descent_late_ticks", &title)));
    }
    Ok(figures)
}

/// Measures new runs of the default game.
pub async fn measure_opening(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    let (rooms, metrics) = (settings.pick(25, 2), free_port()?);
    let host = players::host(rooms, PLAYERS_A_ROOM, &[&format!("--metrics={metrics}")])?;
    let count = rooms * PLAYERS_A_ROOM;
    let bots = players::start((0..count).map(|n| players::join(host.addr(), n / PLAYERS_A_ROOM))).await?;
    let seen = watch::Sender::new(LoadSampleCoverage::default());
    let _playing: JoinSet<_> = bots.into_iter().map(|bot| play_and_report(bot, seen.clone())).collect();
    // Each newcomer's recovery code is hashed first.
    sleep(settings.seconds(10, 1)).await;
    let mut coverage = LoadSampleCoverage::default();
    let cost = HostLoadSample::take(&host, metrics, settings.seconds(30, 1), &seen, &mut coverage).await?;
    await_connected(metrics, count, Duration::from_secs(1)).await?;
    let title = format!("{rooms} × {PLAYERS_A_ROOM} players as their runs begin");
    Ok(cost.figures(&format!("opening_{rooms}"), &title, rooms, &coverage).into())
}

async fn empty_host_cpu(settings: &BenchSettings) -> Result<f64, AppError> {
    let host = players::host(0, PLAYERS_A_ROOM, &[&format!("--metrics={}", free_port()?)])?;
    sleep(Duration::from_secs(1)).await;
    let before = ProcessUsage::of(host.id())?;
    sleep(settings.seconds(20, 1)).await;
    Ok(ProcessUsage::of(host.id())?.core_percent_since(&before))
}

fn free_port() -> std::io::Result<SocketAddr> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()
}

impl BenchWorkload {
    async fn record(mode: Mode, map: Option<String>, runs: usize) -> Result<Self, AppError> {
        let (mut maps, mut map_file) = (Vec::new(), None);
        if let Some(map) = map {
            maps = vec![Map::parse(&map).map_err(AppError::failed)?];
            map_file.insert(NamedTempFile::new()?).write_all(map.as_bytes())?;
        }
        let record = move || Ok(Self { runs: BenchWorldSamples::first_wins(mode, &maps, runs)?, mode, maps, map_file });
        spawn_blocking(record).await.map_err(AppError::failed)?
    }

    /// Many rooms are at all points of a run at once. A single room visits them in turn, with a new host for each.
    async fn sample(
        &self,
        settings: &BenchSettings,
        rooms: usize,
    ) -> Result<(HostLoadSample, LoadSampleCoverage), AppError> {
        // Each span is a multiple of the 5 s between a room's checkpoints.
        let (points, span) =
            if rooms == 1 { (settings.pick(12, 2), settings.seconds(5, 1)) } else { (rooms, settings.seconds(30, 1)) };
        let worlds: Vec<_> = (0..points).map(|nth| self.runs[nth % self.runs.len()].point(nth, points)).collect();
        let (mut costs, mut coverage) = (Vec::new(), LoadSampleCoverage::default());
        for worlds in worlds.chunks(rooms) {
            costs.push(self.measure_from(worlds, span, &mut coverage).await?);
        }
        if let Some(flaw) = coverage.flaw(self.map_file.is_none()) {
            return Err(AppError::failed(flaw));
        }
        let mean = |part: fn(&HostLoadSample) -> f64| costs.iter().map(part).sum::<f64>() / costs.len() as f64;
        let cost = HostLoadSample {
            core_percent: mean(|cost| cost.core_percent),
            resident_mib: costs.iter().map(|cost| cost.resident_mib).fold(0.0, f64::max),
            late_percent: mean(|cost| cost.late_percent),
        };
        Ok((cost, coverage))
    }

    /// Measures a host that has one room for each of `worlds`, and adds what its players saw to `coverage`.
    async fn measure_from(
        &self,
        worlds: &[&World],
        span: Duration,
        coverage: &mut LoadSampleCoverage,
    ) -> Result<HostLoadSample, AppError> {
        let (rooms, metrics) = (worlds.len(), free_port()?);
        let staged = BenchCrowdHost::with_rooms(rooms, self.maps.clone())?;
        let (addr, count) = (staged.addr, rooms * PLAYERS_A_ROOM);
        let bots = players::start((0..count).map(|n| players::join(addr, n / PLAYERS_A_ROOM))).await?;
        let placed = |(room, &world): (_, &&World)| Ok::<_, AppError>((players::room_name(room)?, world.clone()));
        let home = staged.stop_with_worlds(worlds.iter().enumerate().map(placed).collect::<Result<_, _>>()?).await?;

        let mut flags = players::host_flags(rooms, PLAYERS_A_ROOM);
        flags.push(format!("--metrics={metrics}"));
        flags.extend(self.map_file.iter().map(|file| format!("--map={}", file.path().display())));
        // The runs that follow these must be of the same mode.
        flags.push(format!("--mode={}", self.mode));
        let host = HostProcess::start_in(home, addr, flags)?;
        let (seen, mut playing) = (watch::Sender::new(LoadSampleCoverage::default()), JoinSet::new());
        for bot in bots {
            playing.spawn(play_and_report(bot, seen.clone()));
            sleep(RETURN_EVERY).await;
        }
        await_connected(metrics, count, RETURN_WITHIN).await?;
        await_count_in(&seen).await?;

        let cost = HostLoadSample::take(&host, metrics, span, &seen, coverage).await?;
        // The players of a run that has just ended take a moment to join the next.
        await_connected(metrics, count, Duration::from_secs(1)).await?;
        Ok(cost)
    }
}

/// Waits until all `count` players are connected. After `limit`, 95% will do.
async fn await_connected(metrics: SocketAddr, count: usize, limit: Duration) -> Result<(), AppError> {
    let deadline = Instant::now() + limit;
    loop {
        let share = MetricsPage::fetch(metrics).await?.value("seats{state=\"connected\"}")? / count as f64;
        if share >= 1.0 || Instant::now() >= deadline {
            let too_few = || AppError::failed(format!("this machine could not keep {count} clients connected"));
            return (share >= 0.95).then_some(()).ok_or_else(too_few);
        }
        sleep(POLL_EVERY).await;
    }
}

/// Waits until every world runs again after the restart.
async fn await_count_in(seen: &watch::Sender<LoadSampleCoverage>) -> Result<(), AppError> {
    let waiting = async {
        while !seen.send_replace(LoadSampleCoverage::default()).is_all_in_play() {
            sleep(POLL_EVERY).await;
        }
    };
    timeout(RETURN_WITHIN, waiting).await.map_err(|_| AppError::failed("a run did not resume"))
}

async fn play_and_report(mut bot: BotClient, coverage: watch::Sender<LoadSampleCoverage>) {
    loop {
        let reports = bot.advance().await;
        if let Some(seated) = bot.seated().filter(|_| bot.is_fresh(&reports)) {
            coverage.send_modify(|coverage| coverage.add(&seated.scene));
        }
    }
}

impl HostLoadSample {
    /// Adds to `coverage` what the players report to `seen` meanwhile.
    async fn take(
        host: &HostProcess,
        metrics: SocketAddr,
        span: Duration,
        seen: &watch::Sender<LoadSampleCoverage>,
        coverage: &mut LoadSampleCoverage,
    ) -> Result<Self, AppError> {
        seen.send_replace(std::mem::take(coverage));
        let (page_before, before) = (MetricsPage::fetch(metrics).await?, ProcessUsage::of(host.id())?);
        sleep(span).await;
        let (after, page) = (ProcessUsage::of(host.id())?, MetricsPage::fetch(metrics).await?);
        *coverage = seen.send_replace(LoadSampleCoverage::default());
        let rise = |sample| Ok::<_, AppError>(page.value(sample)? - page_before.value(sample)?);
        let on_time = rise("tick_finish_seconds_bucket{le=\"0.01\"}")? / rise("tick_finish_seconds_count")?;
        let core_percent = after.core_percent_since(&before);
        Ok(Self { core_percent, resident_mib: after.resident_mib, late_percent: 100.0 * (1.0 - on_time) })
    }

    fn late_ticks(&self, id: &str, title: &str) -> BenchFigure {
        let title = format!("Ticks finished over 10 ms behind schedule, {title}");
        BenchFigure::new(id, title, self.late_percent, FigureUnit::Percent).at_most(1.0)
    }

    fn figures(&self, id: &str, title: &str, rooms: usize, coverage: &LoadSampleCoverage) -> [BenchFigure; 3] {
        let (each, boss) = (self.core_percent / rooms as f64, coverage.boss_percent());
        [
            BenchFigure::new(format!("{id}_cpu"), format!("Host CPU a room, {title}"), each, FigureUnit::Percent),
            BenchFigure::new(
                format!("{id}_memory"),
                format!("Host memory, {title}"),
                self.resident_mib,
                FigureUnit::Mebibytes,
            ),
            BenchFigure::new(
                format!("{id}_boss"),
                format!("  Sampled {coverage}; with a boss"),
                boss,
                FigureUnit::Percent,
            ),
        ]
    }
}
