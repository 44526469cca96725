//! A player on a mobile link: how old their picture is, how long a key takes, and what the stalls cost them.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::Instant;

use super::players;
use super::report::{BenchFigure, FigureUnit, seconds_at};
use super::settings::BenchSettings;
use crate::app::AppError;
use crate::app::rig::BotClient;
use crate::client::{ClientReport, Intent, LinkState};
use crate::game::{Action, Control};
use crate::net::relay::{Relay, RelayFaults};
use crate::protocol::{INTERRUPTED_AFTER, TICK, Tick};
use crate::trace::NetworkTrace;

/// Each way, before the queue.
const DELAY: Duration = Duration::from_millis(20);
const SAMPLE_EVERY: Duration = Duration::from_millis(10);
/// It is no multiple of a tick, so that keys come at every part of one.
const KEY_EVERY: Duration = Duration::from_millis(490);

/// What one client saw. Times count from the start of the ride.
#[derive(Default)]
struct RideLog {
    views: Vec<(Duration, Tick)>,
    /// From each wish to press a key until a view showed that it was played.
    keys: Vec<Duration>,
    links: usize,
    recaps: usize,
}

pub async fn measure(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    let (ride, span) = (settings.ride.clone(), settings.seconds(120, 8));
    let host = players::host(1, 2, &["--bots", "2", "--difficulty", "easy"])?;
    let relay = Relay::start(host.addr())?;
    relay.set(RelayFaults { delay: DELAY, ..RelayFaults::default() });
    let bots = players::start([players::join_idle(relay.addr(), 0), players::join(host.addr(), 0)]).await?;
    let Ok([mut rider, mut teammate]) = <[_; 2]>::try_from(bots) else { return Err(AppError::failed("no crew")) };
    relay.set_ride(Some(ride.clone()));
    let began = Instant::now();
    let (seen, made) = tokio::join!(play(&mut rider, began, span), play(&mut teammate, began, span));

    // The teammate, beside the host, dates each tick.
    let made: BTreeMap<_, _> = made.views.into_iter().map(|(at, tick)| (tick, at)).collect();
    let views = seen.views.iter().filter_map(|(at, tick)| Some((*at, *made.get(tick)?)));
    let arrives = |trace: &NetworkTrace, sent| trace.next_after(sent + DELAY + ride.from) - ride.from;
    let best_views = every(TICK, span).map(|made| (arrives(&ride.down, made), made));
    let best_keys = every(KEY_EVERY, span).map(|key| arrives(&ride.down, arrives(&ride.up, key)) - key);
    let count = |id, what, count: usize| BenchFigure::new(id, what, count as f64, FigureUnit::Count);
    let mut figures = Vec::new();
    for (id, what, samples) in [
        ("age", "the picture's age", ages(views.collect(), span)),
        ("age_limit", "the least age that the link allows", ages(best_views.collect(), span)),
        ("key", "from a key until it is seen played, at most", seen.keys),
        ("key_limit", "the least time for a key that the link allows", best_keys.collect()),
    ] {
        let mean = samples.iter().sum::<Duration>().as_secs_f64() / samples.len() as f64;
        figures.extend([("mean", mean), ("p95", seconds_at(&samples, 95))].map(|(rank, value)| {
            BenchFigure::new(
                format!("mobile_{id}_{rank}"),
                format!("Mobile: {what}, {rank}"),
                value,
                FigureUnit::Seconds,
            )
        }));
    }
    figures.push(count("mobile_new_links", "Mobile: new connections", seen.links).at_most(2.0));
    figures.push(count("mobile_recaps", "Mobile: recaps", seen.recaps));
    Ok(figures)
}

fn every(step: Duration, span: Duration) -> impl Iterator<Item = Duration> {
    (0..).map(move |count| step * count).take_while(move |&at| at < span)
}

/// The age of the newest view at each moment, from when each view came and when it was made.
fn ages(views: Vec<(Duration, Duration)>, span: Duration) -> Vec<Duration> {
    let newest = |at| views[..views.partition_point(|&(came, _)| came <= at)].last().map(|&(_, made)| made);
    every(SAMPLE_EVERY, span).map(|at| at.saturating_sub(newest(at).unwrap_or_default())).collect()
}

/// A key may be thrown away in an outage, or by the host for being late. The player then presses it again.
async fn play(bot: &mut BotClient, began: Instant, span: Duration) -> RideLog {
    let (mut log, mut wishes) = (RideLog::default(), every(KEY_EVERY, span).peekable());
    let (mut wanted, mut pressed, mut pressed_at) = (Vec::new(), Vec::new(), Duration::ZERO);
    while began.elapsed() < span {
        let due = began + wishes.peek().copied().unwrap_or(span);
        let reports = tokio::time::timeout_at(due, bot.advance()).await.unwrap_or_default();
        let now = began.elapsed();
        for report in &reports {
            match report {
                ClientReport::Frame(tick) => log.views.push((now, *tick)),
                ClientReport::Joined { .. } => log.links += 1,
                ClientReport::Recap(_) => log.recaps += 1,
                _ => {}
            }
        }
        wanted.extend(wishes.next_if(|&wish| wish <= now));
        if bot.session.state().link != LinkState::Live {
            wanted.append(&mut pressed);
        } else if !bot.session.has_unplayed_commands() {
            let hero = bot.seated().and_then(|seated| seated.scene.view.hero(seated.seat));
            if now - pressed_at >= INTERRUPTED_AFTER || hero.is_some_and(|hero| hero.control != Control::Player) {
                wanted.append(&mut pressed);
            }
            log.keys.extend(pressed.drain(..).map(|wish| now - wish));
            if !wanted.is_empty() {
                bot.session.intend(Intent::Act(Action::NextTarget));
                pressed.append(&mut wanted);
                pressed_at = now;
            }
        }
    }
    log.keys.extend(wanted.into_iter().chain(pressed).map(|wish| span - wish));
    log
}
