//! The benchmark's players and their networks.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::enemy_count::BenchEnemyTally;
use crate::app::AppError;
use crate::app::rig::{BotClient, HostProcess};
use crate::client::JoinOptions;
use crate::game::Phase;
use crate::net::relay::{Relay, RelayFaults};
use crate::protocol::{Name, RoomName};

pub const PLAYERS_A_ROOM: usize = 4;
const START_WITHIN: Duration = Duration::from_secs(90);
/// One process drives every client, and could not make hundreds of handshakes at once.
const ARRIVE_EVERY: Duration = Duration::from_millis(20);
/// A return that takes longer is recorded as having taken this long.
pub const RETURN_WITHIN: Duration = Duration::from_secs(20);

/// A round trip of 150 ms, and 5% loss each way.
pub fn poor_link() -> RelayFaults {
    RelayFaults { delay: Duration::from_millis(75), loss_percent: 5, ..RelayFaults::default() }
}

/// A host whose rooms each start once `players` have joined.
pub fn host(rooms: usize, players: usize, more: &[&str]) -> Result<HostProcess, AppError> {
    let flags = host_flags(rooms, players).into_iter().chain(more.iter().map(ToString::to_string));
    HostProcess::start(flags)
}

pub fn host_flags(rooms: usize, players: usize) -> Vec<String> {
    // The spare room is for players whose run has ended, and who start another.
    vec![format!("--rooms={}", rooms + 1), format!("--autostart={players}")]
}

/// Room 0 is the default one.
pub fn room_name(room: usize) -> Result<RoomName, AppError> {
    if room == 0 { Ok(RoomName::default()) } else { format!("room-{room}").parse().map_err(AppError::failed) }
}

pub fn join(host: SocketAddr, room: usize) -> Result<BotClient, AppError> {
    BotClient::join(host, JoinOptions { room: room_name(room)?, ..JoinOptions::named(Name::new("Bot")) })
}

/// A player who does nothing. The character still attacks what comes near.
pub fn join_idle(host: SocketAddr, room: usize) -> Result<BotClient, AppError> {
    Ok(BotClient { player: None, ..join(host, room)? })
}

/// Has the bots join and play until all their runs are under way. They are returned in the same order.
pub async fn start(bots: impl IntoIterator<Item = Result<BotClient, AppError>>) -> Result<Vec<BotClient>, AppError> {
    let has_begun = |bot: &BotClient| bot.seated().is_some_and(|it| it.scene.view.progress.phase != Phase::Lobby);
    // `waiting` starts at 1 for the bots yet to join, so that none stops playing before the last has begun.
    let (waiting, all_in) = tokio::sync::watch::channel(1);
    let mut begun = JoinSet::new();
    for (place, bot) in bots.into_iter().enumerate() {
        let (mut bot, waiting, all_in) = (bot?, waiting.clone(), all_in.clone());
        waiting.send_modify(|waiting| *waiting += 1);
        begun.spawn(async move {
            bot.play_until(START_WITHIN, |bot, _| has_begun(bot) || bot.session.ending().is_some()).await;
            waiting.send_modify(|waiting| *waiting -= 1);
            match bot.session.ending() {
                Some(ending) => return Err(AppError::Failed(ending.sentence())),
                None if !has_begun(&bot) => return Err(AppError::failed("a run did not start")),
                None => bot.play_until(START_WITHIN, |_, _| *all_in.borrow() == 0).await,
            };
            Ok((place, bot))
        });
        sleep(ARRIVE_EVERY).await;
    }
    waiting.send_modify(|waiting| *waiting -= 1);
    let mut bots = BTreeMap::new();
    while let Some(done) = begun.join_next().await {
        bots.extend([done.map_err(AppError::failed)??]);
    }
    Ok(bots.into_values().collect())
}

/// They play until the set is dropped.
pub fn in_background(bots: impl IntoIterator<Item = BotClient>) -> JoinSet<()> {
    bots.into_iter().map(BotClient::play_on).collect()
}

/// Cuts the link for `span`, restores it with `faults`, and returns the moment of restoring.
pub async fn cut(bot: &mut BotClient, relay: &Relay, span: Duration, faults: RelayFaults) -> Instant {
    relay.set(RelayFaults::cut());
    bot.play_for(span).await;
    relay.set(faults);
    Instant::now()
}

/// Plays until the client shows a current view. False if none came in time.
pub async fn until_fresh(bot: &mut BotClient) -> bool {
    bot.play_until(RETURN_WITHIN, BotClient::is_fresh).await
}

/// Plays for `span`, and counts the enemies in each view.
pub async fn count_enemies(bot: &mut BotClient, span: Duration) -> BenchEnemyTally {
    let mut count = BenchEnemyTally::default();
    let observe = |bot: &BotClient, reports: &[_]| {
        if let Some(seated) = bot.seated().filter(|_| bot.is_fresh(reports)) {
            count.add(seated.scene.tick, &seated.scene.view.enemies);
        }
        false
    };
    bot.play_until(span, observe).await;
    count
}
