//! The time and the bytes that a player needs to return, once their link is restored.

use std::ops::Range;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::Instant;

use super::players::{self, RETURN_WITHIN, poor_link};
use super::random_durations::RandomDurations;
use super::report::{BenchFigure, FigureUnit, percentile, seconds_at};
use super::settings::BenchSettings;
use crate::app::AppError;
use crate::app::rig::BotClient;
use crate::client::Intent;
use crate::game::Action;
use crate::net::relay::{Relay, RelayFaults};

/// Repeated cuts of one kind, for some players who have a room each. All series run at once.
struct BenchOutageSeries {
    id: &'static str,
    link: RelayFaults,
    cuts: Range<Duration>,
    players: usize,
    /// Percentiles of the time to fresh state, and their targets.
    targets: &'static [(usize, Option<f64>)],
}

struct ReconnectSample {
    /// From restoring the link until a current view is shown.
    fresh: Duration,
    /// From restoring the link until the host has played a key pressed after that view.
    first_input: Duration,
    /// Down and up, from the link's return until the recap is whole. `None` if the map changed.
    bytes: Option<[u64; 2]>,
}

pub async fn measure(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    let (short, minute, longest) = (Duration::from_secs(1), settings.seconds(60, 2), settings.seconds(170, 3));
    let (away, players, clean) = (settings.seconds(180, 4), settings.pick(12, 1), RelayFaults::default());
    let series = [
        BenchOutageSeries {
            id: "return",
            link: clean,
            cuts: short..minute,
            players,
            targets: &[(50, Some(0.05)), (100, Some(0.3))],
        },
        BenchOutageSeries {
            id: "long_return",
            link: clean,
            cuts: minute..longest,
            players,
            targets: &[(50, None), (100, Some(1.5))],
        },
        BenchOutageSeries {
            id: "poor_return",
            link: poor_link(),
            cuts: short..minute,
            players,
            targets: &[(50, Some(0.6)), (95, Some(1.5))],
        },
        BenchOutageSeries { id: "rejoin", link: clean, cuts: away..away, players: settings.pick(8, 1), targets: &[] },
    ];
    let subjects: Vec<_> = series.iter().flat_map(|series| std::iter::repeat_n(series, series.players)).collect();
    // A second player keeps each world running, and two of the host's bots make up the crew.
    let host = players::host(subjects.len(), 2, &["--bots", "2", "--grace", "600"])?;
    let relays = subjects.iter().map(|_| Relay::start(host.addr())).collect::<Result<Vec<_>, _>>()?;
    let endpoints =
        relays.iter().map(Relay::addr).enumerate().chain((0..subjects.len()).map(|room| (room, host.addr())));
    let mut bots = players::start(endpoints.map(|(room, endpoint)| players::join(endpoint, room))).await?;
    let _teammates = players::in_background(bots.split_off(subjects.len()));

    let trials =
        bots.into_iter().enumerate().map(|(n, bot)| cut_again_and_again(bot, &relays[n], subjects[n], n, away));
    let mut returns = join_all(trials).await.into_iter();
    let figures =
        series.iter().flat_map(|series| series.figures(returns.by_ref().take(series.players).flatten().collect()));
    Ok(figures.collect())
}

async fn cut_again_and_again(
    mut bot: BotClient,
    relay: &Relay,
    series: &BenchOutageSeries,
    seed: usize,
    within: Duration,
) -> Vec<ReconnectSample> {
    let (mut durations, mut returns, began) = (RandomDurations::new(seed), Vec::new(), Instant::now());
    relay.set(series.link);
    loop {
        let span = durations.within(&series.cuts);
        if !returns.is_empty() && began.elapsed() + span > within {
            return returns;
        }
        bot.play_for(durations.within(&(Duration::from_secs(1)..Duration::from_secs(3)))).await;
        returns.push(come_back(&mut bot, relay, span, series.link).await);
    }
}

async fn come_back(bot: &mut BotClient, relay: &Relay, span: Duration, link: RelayFaults) -> ReconnectSample {
    let map = |bot: &BotClient| bot.seated().map(|seated| seated.scene.view.progress.map);
    let (map_before, cut_at, player) = (map(bot), bot.session.clock().now(), bot.player.take());
    let restored = players::cut(bot, relay, span, link).await;
    let before = relay.traffic();
    players::until_fresh(bot).await;
    let fresh = restored.elapsed();

    bot.session.intend(Intent::Act(Action::NextTarget));
    bot.play_until(RETURN_WITHIN, |bot, reports| bot.is_fresh(reports) && !bot.session.has_unplayed_commands()).await;
    let first_input = restored.elapsed();

    let has_recap = |bot: &BotClient| {
        bot.session.state().recap.as_ref().is_some_and(|recap| recap.made > cut_at && recap.strip.is_some())
    };
    let has_whole_recap = has_recap(bot) || bot.play_until(Duration::from_secs(2), |bot, _| has_recap(bot)).await;
    let bytes = relay.traffic().bytes_since(&before);
    bot.player = player;
    ReconnectSample { fresh, first_input, bytes: (has_whole_recap && map(bot) == map_before).then_some(bytes) }
}

impl BenchOutageSeries {
    fn figures(&self, returns: Vec<ReconnectSample>) -> Vec<BenchFigure> {
        let (id, shortest, longest) = (self.id, self.cuts.start.as_secs(), self.cuts.end.as_secs());
        if self.targets.is_empty() {
            let counted: Vec<_> = returns.iter().filter_map(|back| back.bytes).collect();
            let most = |way: usize| percentile(counted.iter().map(|bytes| bytes[way] as f64 / 1024.0), 100);
            let title = format!("Rejoin data after {longest} s away, most of {}", counted.len());
            return vec![
                BenchFigure::new("rejoin_down", format!("{title}: down"), most(0), FigureUnit::Kibibytes).at_most(8.0),
                BenchFigure::new("rejoin_up", format!("{title}: up"), most(1), FigureUnit::Kibibytes),
            ];
        }
        let link = if self.link == RelayFaults::default() { "" } else { " at 150 ms and 5% loss" };
        let title = format!("{} cuts of {shortest} to {longest} s{link}", returns.len());
        let (fresh, first_input): (Vec<_>, Vec<_>) = returns.iter().map(|back| (back.fresh, back.first_input)).unzip();
        let figure = |what: &str, samples: &[Duration], percent: usize| {
            let rank = match percent {
                50 => "median".to_owned(),
                100 => "worst".to_owned(),
                _ => format!("p{percent}"),
            };
            let id = format!("{id}_{}_{rank}", what.replace(' ', "_"));
            BenchFigure::new(id, format!("{title}: {what}, {rank}"), seconds_at(samples, percent), FigureUnit::Seconds)
        };
        let to_fresh = self.targets.iter().map(|&(percent, most)| figure("fresh state", &fresh, percent).at_most(most));
        to_fresh.chain([figure("first input played", &first_input, 50)]).collect()
    }
}
