//! Hundreds of players are cut off, and their links are restored in the same instant.

use std::mem::ManuallyDrop;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::players::{self, PLAYERS_A_ROOM};
use super::report::{BenchFigure, FigureUnit, seconds_at};
use super::settings::BenchSettings;
use crate::app::AppError;
use crate::app::rig::BotClient;
use crate::client::ClientReport;
use crate::net::relay::{Relay, RelayFaults};
use crate::protocol::TICK;

struct StormReconnectSample {
    /// From restoring the link until a current view.
    took: Duration,
    /// How far the world moved on meanwhile. `None` if the player did not get their seat back.
    world_ran: Option<Duration>,
}

/// Hundreds of clients that all redial need every core. The other parts leave one to the host.
pub async fn measure(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    // A runtime cannot be dropped inside another.
    let pool = ManuallyDrop::new(tokio::runtime::Runtime::new()?);
    let mut running = JoinSet::new();
    let settings = settings.clone();
    running.spawn_on(async move { cut_and_restore(&settings).await }, pool.handle());
    running.join_all().await.remove(0)
}

async fn cut_and_restore(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    let (rooms, span) = (settings.pick(100, 2), settings.seconds(12, 4));
    let host = players::host(settings, rooms, PLAYERS_A_ROOM + 1, &[])?;
    let relays = (0..rooms).map(|_| Relay::start(host.addr())).collect::<Result<Vec<_>, _>>()?;
    let bots =
        (0..rooms * PLAYERS_A_ROOM).map(|n| players::join(relays[n / PLAYERS_A_ROOM].addr(), n / PLAYERS_A_ROOM));
    // A world stops while nobody is connected, so each room has a fifth player who is never cut off.
    let teammates = (0..rooms).map(|room| players::join(host.addr(), room));
    let mut bots = players::start(bots.chain(teammates)).await?;
    let _teammates = players::in_background(bots.split_off(rooms * PLAYERS_A_ROOM));

    let cut_at = Instant::now() + settings.seconds(5, 0);
    let restore_at = cut_at + span;
    let (returned, mut returns) = tokio::sync::mpsc::channel(rooms * PLAYERS_A_ROOM);
    let play = |mut bot: BotClient| {
        let returned = returned.clone();
        async move {
            _ = returned.send(come_back(&mut bot, cut_at, restore_at).await).await;
            // Those who are back keep the host busy while the rest arrive.
            bot.play_on().await;
        }
    };
    let _playing: JoinSet<_> = bots.into_iter().map(play).collect();
    for (due, faults) in [(cut_at, RelayFaults::cut()), (restore_at, RelayFaults::default())] {
        sleep_until(due).await;
        relays.iter().for_each(|relay| relay.set(faults));
    }
    let mut samples = Vec::new();
    while samples.len() < rooms * PLAYERS_A_ROOM
        && let Some(sample) = returns.recv().await
    {
        samples.push(sample);
    }
    let times: Vec<_> = samples.iter().map(|sample| sample.took).collect();
    let played: Vec<_> = samples.iter().filter_map(|sample| sample.world_ran).collect();
    let lost = (samples.len() - played.len()) as f64;
    let title = format!("{} players cut for {} s, then restored at once", times.len(), span.as_secs());
    Ok(vec![
        BenchFigure::new("storm_median", format!("{title}: half back"), seconds_at(&times, 50), FigureUnit::Seconds),
        BenchFigure::new("storm_worst", format!("{title}: all back"), seconds_at(&times, 100), FigureUnit::Seconds)
            .at_most(2.0),
        BenchFigure::new("storm_lost", format!("{title}: seats lost"), lost, FigureUnit::Count).at_most(0.0),
        BenchFigure::new(
            "storm_played",
            format!("{title}: least play missed"),
            seconds_at(&played, 0),
            FigureUnit::Seconds,
        ),
    ])
}

async fn come_back(bot: &mut BotClient, cut_at: Instant, restore_at: Instant) -> StormReconnectSample {
    bot.play_for(cut_at - Instant::now()).await;
    let place = |bot: &BotClient| bot.seated().map(|seated| (seated.seat, seated.scene.view.progress.now));
    let (before, mut is_newcomer) = (place(bot), false);
    let is_back = |bot: &BotClient, reports: &[ClientReport]| {
        is_newcomer |= reports.iter().any(|report| matches!(report, ClientReport::Joined { resumed: false, .. }));
        Instant::now() >= restore_at && bot.is_fresh(reports)
    };
    let is_back = bot.play_until(restore_at - Instant::now() + players::RETURN_WITHIN, is_back).await;
    let kept = before.zip(place(bot)).filter(|(before, after)| is_back && !is_newcomer && before.0 == after.0);
    StormReconnectSample {
        took: restore_at.elapsed(),
        world_ran: kept.map(|(before, after)| TICK * before.1.until(after.1)),
    }
}
