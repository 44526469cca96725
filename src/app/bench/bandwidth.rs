//! Bytes to each player, with IPv4, UDP and QUIC headers.

use std::net::SocketAddr;
use std::time::Duration;

use super::crowd::StagedEnemyCrowd;
use super::enemy_count::BenchEnemyTally;
use super::players::{self, PLAYERS_A_ROOM, poor_link};
use super::report::{BenchFigure, FigureUnit};
use super::settings::BenchSettings;
use super::staged_host::BenchCrowdHost;
use crate::app::AppError;
use crate::app::rig::BotClient;
use crate::net::relay::{Relay, RelayFaults};

const SETTLE: Duration = Duration::from_secs(2);

struct TrafficSample {
    /// Down and up.
    kilobytes_a_second: [f64; 2],
    enemies: BenchEnemyTally,
}

pub async fn measure(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    let crowd = BenchCrowdHost::with_crowd(Some(StagedEnemyCrowd::new(100, 30)))?;
    let host = players::host(settings, 1, PLAYERS_A_ROOM, &["--seed", "1"])?;
    let span = settings.seconds(60, 1);
    let ([crowd, poor_crowd], [play, poor_play]) =
        tokio::try_join!(sample_room(crowd.addr, span, false), sample_room(host.addr(), span, true))?;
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
        down("play_down", "ordinary play", &play),
        down("poor_play_down", "the same at 150 ms and 5% loss", &poor_play),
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
