//! Bytes to each player, with IPv4, UDP and QUIC headers.

use std::net::SocketAddr;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::task::spawn_blocking;

use super::crowd::StagedEnemyCrowd;
use super::enemy_count::BenchEnemyTally;
use super::players::{self, PLAYERS_A_ROOM, poor_link};
use super::recorded_run::BenchWorldSamples;
use super::report::{BenchFigure, FigureUnit, percentile};
use super::settings::BenchSettings;
use super::staged_host::BenchCrowdHost;
use crate::app::AppError;
use crate::app::rig::BotClient;
use crate::game::Mode;
use crate::net::relay::{Relay, RelayFaults};

const SETTLE: Duration = Duration::from_secs(2);

struct TrafficSample {
    /// Down and up.
    kilobytes_a_second: [f64; 2],
    enemies: BenchEnemyTally,
}

pub async fn measure(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    let crowd = BenchCrowdHost::with_crowd(Some(StagedEnemyCrowd::new(100, 30)))?;
    let host = players::host(1, PLAYERS_A_ROOM, &["--seed", "1"])?;
    let span = settings.seconds(60, 1);
    let ([crowd, poor_crowd], [play, poor_play]) =
        tokio::try_join!(sample_room(crowd.addr, span, false), sample_room(host.addr(), span, true))?;
    let descent = sample_descent(settings.pick(10, 2), span).await?;
    let whole = |id, title: &str, value| {
        let title = format!("Down to a player: {title} of {} points in a whole Descent", descent.len());
        BenchFigure::new(id, title, value, FigureUnit::KilobytesPerSecond)
    };
    let down = |id, title: &str, sample: &TrafficSample| {
        BenchFigure::new(
            id,
            format!("Down to a player: {title}"),
            sample.kilobytes_a_second[0],
            FigureUnit::KilobytesPerSecond,
        )
    };
    Ok(vec![
        down("crowd_down", &crowd.enemies.to_string(), &crowd).at_most(4.0),
        down("poor_crowd_down", "the same at 150 ms and 5% loss", &poor_crowd),
        down("play_down", "ordinary play, at the start of a run", &play).at_most(3.0),
        down("poor_play_down", "the same at 150 ms and 5% loss", &poor_play),
        whole("descent_down", "the mean", descent.iter().sum::<f64>() / descent.len() as f64).at_most(3.0),
        whole("descent_down_busiest", "the busiest", percentile(descent.iter().copied(), 100)),
        BenchFigure::new(
            "play_up",
            "Up from a player: ordinary play",
            play.kilobytes_a_second[1],
            FigureUnit::KilobytesPerSecond,
        ),
        BenchFigure::new("crowd_in_view", "The crowd: enemies in view", crowd.enemies.in_view(), FigureUnit::Count),
        BenchFigure::new("crowd_moving", "The crowd: enemies moving a tick", crowd.enemies.moving(), FigureUnit::Count),
    ])
}

/// Kilobytes a second down to one player in each of `points` rooms, which are spread over a Descent that was won.
async fn sample_descent(points: usize, span: Duration) -> Result<Vec<f64>, AppError> {
    let record = || BenchWorldSamples::first_wins(Mode::Descent, &[], 1);
    let run = spawn_blocking(record).await.map_err(AppError::failed)??.remove(0);
    let host = BenchCrowdHost::with_rooms(points, Vec::new())?;
    let relays = (0..points).map(|_| Relay::start(host.addr)).collect::<Result<Vec<_>, _>>()?;
    let others = (0..points).flat_map(|room| [(room, host.addr); PLAYERS_A_ROOM - 1]);
    let endpoints = relays.iter().map(Relay::addr).enumerate().chain(others);
    let mut bots = players::start(endpoints.map(|(room, endpoint)| players::join(endpoint, room))).await?;
    let _rest = players::in_background(bots.split_off(points));
    let placed = |room| Ok::<_, AppError>((players::room_name(room)?, run.point(room, points).clone()));
    host.swap_worlds((0..points).map(placed).collect::<Result<_, _>>()?).await?;
    let samples =
        bots.into_iter().zip(&relays).map(|(bot, relay)| sample_player(bot, relay, RelayFaults::default(), span));
    Ok(join_all(samples).await.iter().map(|sample| sample.kilobytes_a_second[0]).collect())
}

/// Measures one player on a clean link and one on a poor one. Unless `plays` is set, all four are idle.
async fn sample_room(host: SocketAddr, span: Duration, plays: bool) -> Result<[TrafficSample; 2], AppError> {
    let (clean, poor) = (Relay::start(host)?, Relay::start(host)?);
    let mut bots = Vec::new();
    for endpoint in [clean.addr(), poor.addr(), host, host] {
        bots.push(if plays { players::join(endpoint, 0) } else { players::join_idle(endpoint, 0) });
    }
    let mut bots = players::start(bots).await?;
    let _rest = players::in_background(bots.split_off(2));
    let (first, second) = (bots.remove(0), bots.remove(0));
    Ok(tokio::join!(
        sample_player(first, &clean, RelayFaults::default(), span),
        sample_player(second, &poor, poor_link(), span)
    )
    .into())
}

async fn sample_player(mut bot: BotClient, relay: &Relay, faults: RelayFaults, span: Duration) -> TrafficSample {
    relay.set(faults);
    bot.play_for(SETTLE).await;
    let before = relay.traffic();
    let enemies = players::count_enemies(&mut bot, span).await;
    let kilobytes_a_second =
        relay.traffic().bytes_since(&before).map(|bytes| bytes as f64 / 1000.0 / span.as_secs_f64());
    TrafficSample { kilobytes_a_second, enemies }
}
