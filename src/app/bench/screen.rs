//! The client's CPU and memory, and the time from a key to its drawn effect.

use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::Instant;

use super::crowd::StagedEnemyCrowd;
use super::players::{self, PLAYERS_A_ROOM, RETURN_WITHIN};
use super::process_usage::ProcessUsage;
use super::random_durations::RandomDurations;
use super::report::{BenchFigure, FigureUnit, seconds_at};
use super::settings::BenchSettings;
use super::staged_host::BenchCrowdHost;
use super::terminal_client::{BenchTerminalClient, COLUMNS, ROWS};
use crate::app::AppError;
use crate::app::rig::BotClient;

/// Longer than a step takes, so that no key has to wait for the step before it.
const BETWEEN_STEPS: std::ops::Range<Duration> = Duration::from_millis(350)..Duration::from_millis(450);
const TURN_AFTER: Duration = Duration::from_secs(1);

pub async fn measure(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    Ok([cost_in_a_fight(settings).await?, key_delay(settings).await?].concat())
}

/// Seats idle teammates, who play until the set is dropped. They come first, since the first seat is the crowd's lure.
async fn seat_teammates(host: &BenchCrowdHost, count: usize) -> Result<JoinSet<()>, AppError> {
    let mut playing = JoinSet::new();
    for _ in 0..count {
        let mut bot = players::join_idle(host.addr, 0)?;
        if !bot.play_until(RETURN_WITHIN, BotClient::is_fresh).await {
            return Err(AppError::failed("a teammate could not join"));
        }
        playing.spawn(bot.play_on());
    }
    Ok(playing)
}

async fn cost_in_a_fight(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    let host = BenchCrowdHost::with_crowd(Some(StagedEnemyCrowd::new(30, 8)))?;
    let _teammates = seat_teammates(&host, PLAYERS_A_ROOM - 2).await?;
    let mut observer = players::join_idle(host.addr, 0)?;
    let mut client = tokio::select! {
        client = BenchTerminalClient::join(host.addr, "heading") => client?,
        () = observer.play_for(Duration::MAX) => return Err(AppError::failed("a teammate stopped")),
    };
    let (process, turns) = (client.id().ok_or(AppError::failed("the client has ended"))?, settings.pick(32, 1));
    let before = ProcessUsage::of(process)?;
    let walk = async {
        for key in b"daad".iter().cycle().take(turns) {
            client.press(*key)?;
            // The opposite key only stops, so it takes two presses to turn round.
            client.watch_for(Duration::from_millis(30)).await;
            client.press(*key)?;
            client.watch_for(TURN_AFTER).await;
        }
        ProcessUsage::of(process)
    };
    let (after, enemies) = tokio::join!(walk, players::count_enemies(&mut observer, TURN_AFTER * turns as u32));
    let (after, title) = (after?, format!("Client at {COLUMNS}×{ROWS}, {enemies}"));
    Ok(vec![
        BenchFigure::new("client_cpu", format!("{title}: CPU"), after.core_percent_since(&before), FigureUnit::Percent)
            .at_most(5.0),
        BenchFigure::new("client_memory", format!("{title}: memory"), after.resident_mib, FigureUnit::Mebibytes),
    ])
}

async fn key_delay(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    let host = BenchCrowdHost::with_crowd(None)?;
    let _teammates = seat_teammates(&host, PLAYERS_A_ROOM - 1).await?;
    let mut client = BenchTerminalClient::join(host.addr, "step").await?;
    let (mut durations, mut delays) = (RandomDurations::new(0), Vec::new());
    // Away from the crew, then to and fro.
    for key in b"www".iter().chain(b"da".iter().cycle().take(settings.pick(60, 2))) {
        client.watch_for(durations.within(&BETWEEN_STEPS)).await;
        let (before, pressed) = (client.characters(), Instant::now());
        client.press(*key)?;
        delays.push(client.until(|client| client.characters() != before).await? - pressed);
    }
    let figure = |id, rank, percent| {
        let title = format!("Key press to drawn movement, {} presses: {rank}", delays.len());
        BenchFigure::new(id, title, seconds_at(&delays, percent) * 1000.0, FigureUnit::Milliseconds).at_most(20.0)
    };
    Ok(vec![figure("key_median", "median", 50), figure("key_p95", "p95", 95)])
}
