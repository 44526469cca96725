//! Hundreds of players are cut off, and their links are restored in the same instant.

use std::mem::ManuallyDrop;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use super::players::{self, PLAYERS_A_ROOM};
use super::report::{BenchFigure, FigureUnit, seconds_at};
use super::settings::BenchSettings;
use crate::app::AppError;
use crate::app::rig::BotClient;
use crate::client::ClientReport;
use crate::game::MAX_SEATS;
use crate::net::relay::{Relay, RelayFaults};
use crate::protocol::TICK;

/// Longer than any cut here, and than seating its players.
const RESTORED_WITHIN: Duration = Duration::from_secs(600);

struct StormReconnectSample {
    /// From restoring the link until a current view.
    took: Duration,
    /// How far the world moved on meanwhile. `None` if the player did not get their seat back.
    world_ran: Option<Duration>,
}

/// The players whose links are to be restored.
struct StormPlayers {
    playing: JoinSet<()>,
    restored: watch::Sender<Option<Instant>>,
    returned: mpsc::UnboundedSender<StormReconnectSample>,
    returns: mpsc::UnboundedReceiver<StormReconnectSample>,
}

pub async fn measure(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    on_every_core(cut_amid_play(settings.clone())).await
}

pub async fn measure_host_outage(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    on_every_core(cut_everyone(settings.clone())).await
}

/// Hundreds of clients that all redial need every core. The other parts leave one to the host.
async fn on_every_core(
    part: impl Future<Output = Result<Vec<BenchFigure>, AppError>> + Send + 'static,
) -> Result<Vec<BenchFigure>, AppError> {
    // A runtime cannot be dropped inside another.
    let pool = ManuallyDrop::new(tokio::runtime::Runtime::new()?);
    let mut running = JoinSet::new();
    running.spawn_on(part, pool.handle());
    running.join_all().await.remove(0)
}

async fn cut_amid_play(settings: BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    let (rooms, span) = (settings.pick(100, 2), settings.seconds(12, 4));
    let host = players::host(rooms, PLAYERS_A_ROOM + 1, &[])?;
    let relays = (0..rooms).map(|_| Relay::start(host.addr())).collect::<Result<Vec<_>, _>>()?;
    let bots =
        (0..rooms * PLAYERS_A_ROOM).map(|n| players::join(relays[n / PLAYERS_A_ROOM].addr(), n / PLAYERS_A_ROOM));
    // A world stops while nobody is connected, so each room has a fifth player who is never cut off.
    let teammates = (0..rooms).map(|room| players::join(host.addr(), room));
    let mut bots = players::start(bots.chain(teammates)).await?;
    let _teammates = players::in_background(bots.split_off(rooms * PLAYERS_A_ROOM));

    let (cut_at, mut storm) = (Instant::now() + settings.seconds(5, 0), StormPlayers::new());
    storm.add(bots, cut_at);
    sleep_until(cut_at).await;
    relays.iter().for_each(|relay| relay.set(RelayFaults::cut()));
    sleep(span).await;
    let samples = storm.restore(&relays).await;
    let title = format!("{} players cut for {} s, then restored at once", samples.len(), span.as_secs());
    let played: Vec<_> = samples.iter().filter_map(|sample| sample.world_ran).collect();
    let least = seconds_at(&played, 0);
    let least = BenchFigure::new("storm_played", format!("{title}: least play missed"), least, FigureUnit::Seconds);
    Ok(figures("storm", &title, &samples, 2.0).into_iter().chain([least]).collect())
}

/// As when the host's own link fails. Each room is cut off once it has begun, because a small machine cannot seat
/// more players while it also plays for a thousand. An empty room halts, so these players have missed no play, and
/// return to a count-in.
async fn cut_everyone(settings: BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    let (rooms, seats, least) = (settings.pick(125, 2), usize::from(MAX_SEATS), settings.seconds(12, 4));
    let host = players::host(rooms, seats, &[])?;
    let (mut storm, mut relays, mut first_cut) = (StormPlayers::new(), Vec::new(), None);
    for room in 0..rooms {
        let relay = Relay::start(host.addr())?;
        storm.add(players::start((0..seats).map(|_| players::join(relay.addr(), room))).await?, Instant::now());
        relay.set(RelayFaults::cut());
        relays.push(relay);
        first_cut.get_or_insert_with(Instant::now);
    }
    sleep(least).await;
    let longest = first_cut.map_or(least, |first| first.elapsed());
    let samples = storm.restore(&relays).await;
    let title = format!(
        "All {} players cut for {} to {} s, their worlds halted",
        samples.len(),
        least.as_secs(),
        longest.as_secs()
    );
    Ok(figures("host_outage", &title, &samples, 3.0).into())
}

fn figures(id: &str, title: &str, samples: &[StormReconnectSample], most_seconds: f64) -> [BenchFigure; 3] {
    let times: Vec<_> = samples.iter().map(|sample| sample.took).collect();
    let lost = samples.iter().filter(|sample| sample.world_ran.is_none()).count() as f64;
    let figure =
        |name, words, value, unit| BenchFigure::new(format!("{id}_{name}"), format!("{title}: {words}"), value, unit);
    [
        figure("median", "half back", seconds_at(&times, 50), FigureUnit::Seconds),
        figure("worst", "all back", seconds_at(&times, 100), FigureUnit::Seconds).at_most(most_seconds),
        figure("lost", "seats lost", lost, FigureUnit::Count).at_most(0.0),
    ]
}

impl StormPlayers {
    fn new() -> Self {
        let (returned, returns) = mpsc::unbounded_channel();
        Self { playing: JoinSet::new(), restored: watch::Sender::new(None), returned, returns }
    }

    fn add(&mut self, bots: Vec<BotClient>, cut_at: Instant) {
        for mut bot in bots {
            let (returned, restored) = (self.returned.clone(), self.restored.subscribe());
            self.playing.spawn(async move {
                _ = returned.send(come_back(&mut bot, cut_at, restored).await);
                // Those who are back go on getting views while the rest arrive.
                bot.play_on().await;
            });
        }
    }

    /// Waits until each player is back, or has had their time.
    async fn restore(mut self, relays: &[Relay]) -> Vec<StormReconnectSample> {
        self.restored.send_replace(Some(Instant::now()));
        relays.iter().for_each(|relay| relay.set(RelayFaults::default()));
        let mut samples = Vec::new();
        while samples.len() < self.playing.len()
            && let Some(sample) = self.returns.recv().await
        {
            samples.push(sample);
        }
        samples
    }
}

async fn come_back(
    bot: &mut BotClient,
    cut_at: Instant,
    mut restored: watch::Receiver<Option<Instant>>,
) -> StormReconnectSample {
    bot.play_for(cut_at - Instant::now()).await;
    let place = |bot: &BotClient| bot.seated().map(|seated| (seated.seat, seated.scene.view.progress.now));
    let (before, mut is_newcomer) = (place(bot), false);
    let mut watch_for_join = |reports: &[ClientReport]| {
        is_newcomer |= reports.iter().any(|report| matches!(report, ClientReport::Joined { resumed: false, .. }));
    };
    let during_cut = |_: &BotClient, reports: &[ClientReport]| {
        watch_for_join(reports);
        false
    };
    tokio::select! {
        biased;
        _ = restored.wait_for(Option::is_some) => {}
        _ = bot.play_until(RESTORED_WITHIN, during_cut) => {}
    }
    let restored_at = restored.borrow().unwrap_or(cut_at);
    let is_back = |bot: &BotClient, reports: &[ClientReport]| {
        watch_for_join(reports);
        bot.is_fresh(reports)
    };
    let is_back = bot.play_until(players::RETURN_WITHIN, is_back).await;
    let kept = before.zip(place(bot)).filter(|(before, after)| is_back && !is_newcomer && before.0 == after.0);
    StormReconnectSample {
        took: restored_at.elapsed(),
        world_ran: kept.map(|(before, after)| TICK * before.1.until(after.1)),
    }
}
