//! The benchmark's players and their networks.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::ops::Range;
use std::time::Duration;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::app::AppError;
use crate::app::rig::{BotClient, HostProcess};
use crate::client::JoinOptions;
use crate::game::Phase;
use crate::net::relay::{Relay, RelayFaults};
use crate::protocol::{Name, RoomName};

pub const CREW: usize = 4;
const START_WITHIN: Duration = Duration::from_secs(90);
/// One process drives every client, and could not shake hundreds of hands at once.
const ARRIVE_EVERY: Duration = Duration::from_millis(20);
/// A return that takes longer is recorded as having taken this long.
pub const RETURN_WITHIN: Duration = Duration::from_secs(20);

/// A round trip of 150 ms, and 5% loss each way.
pub fn poor_link() -> RelayFaults {
    RelayFaults { delay: Duration::from_millis(75), loss_percent: 5, ..RelayFaults::default() }
}

/// A host whose rooms each start once `players` have joined.
pub fn host(rooms: usize, players: usize, flags: &[&str]) -> Result<HostProcess, AppError> {
    // A room is kept spare for a crew that goes again.
    let (rooms, players) = ((rooms + 1).to_string(), players.to_string());
    HostProcess::start(["--rooms", &rooms, "--autostart", &players].iter().chain(flags))
}

/// Joins room number `room`. Room 0 is the default one.
pub fn join(host: SocketAddr, room: usize) -> Result<BotClient, AppError> {
    let room =
        if room == 0 { RoomName::default() } else { format!("room-{room}").parse().map_err(AppError::failed)? };
    BotClient::join(host, JoinOptions { room, ..JoinOptions::named(Name::new("Bot")) })
}

/// Has every mate play until all their runs are under way.
pub async fn start(bots: impl IntoIterator<Item = Result<BotClient, AppError>>) -> Result<Vec<BotClient>, AppError> {
    let is_hauling = |bot: &BotClient| bot.seated().is_some_and(|it| it.scene.view.progress.phase != Phase::Lobby);
    // The arrivals count as one, so that nobody stops playing while more are to come.
    let (waiting, all_in) = tokio::sync::watch::channel(1);
    let mut begun = JoinSet::new();
    for (place, bot) in bots.into_iter().enumerate() {
        let (mut bot, waiting, all_in) = (bot?, waiting.clone(), all_in.clone());
        waiting.send_modify(|waiting| *waiting += 1);
        begun.spawn(async move {
            bot.play_until(START_WITHIN, |bot, _| is_hauling(bot) || bot.session.ending().is_some()).await;
            waiting.send_modify(|waiting| *waiting -= 1);
            match bot.session.ending() {
                Some(ending) => return Err(AppError::Failed(ending.sentence())),
                None if !is_hauling(&bot) => return Err(AppError::failed("a run did not start")),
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

/// Cuts the link for `span`, puts it back as `link`, and returns the moment at which it did.
pub async fn cut(bot: &mut BotClient, relay: &Relay, span: Duration, link: RelayFaults) -> Instant {
    relay.set(RelayFaults::cut());
    bot.play_for(span).await;
    relay.set(link);
    Instant::now()
}

/// Plays until the present is in view. True if it came.
pub async fn until_fresh(bot: &mut BotClient) -> bool {
    bot.play_until(RETURN_WITHIN, BotClient::is_fresh).await
}

/// Spans that look random, and are the same in every run.
pub struct Spans(Pcg32);

impl Spans {
    pub fn new(seed: usize) -> Self {
        Self(Pcg32::seed_from_u64(seed as u64))
    }

    pub fn within(&mut self, range: &Range<Duration>) -> Duration {
        range.start + (range.end - range.start).mul_f64(f64::from(self.0.next_u32()) / f64::from(u32::MAX))
    }
}
