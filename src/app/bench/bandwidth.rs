//! Bytes to each player, with IPv4, UDP and QUIC headers.

use std::net::SocketAddr;
use std::time::Duration;

use super::Scale;
use super::arena::Arena;
use super::crews::{self, CREW, poor_link};
use super::report::{Figure, Unit};
use crate::app::AppError;
use crate::app::rig::BotClient;
use crate::game::Enemy;
use crate::net::relay::{Relay, RelayFaults};
use crate::protocol::Tick;

const SETTLE: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Watched {
    /// Down and up.
    kilobytes_a_second: [f64; 2],
    in_view: f64,
    moving: f64,
}

pub async fn measure(scale: Scale) -> Result<Vec<Figure>, AppError> {
    let (crowd, host) = (
        Arena::open(|world| super::crowd::Crowd { in_view: 100 }.stage(world))?,
        crews::host(1, CREW, &["--seed", "1"])?,
    );
    let span = scale.seconds(60, 1);
    let ([crowd, poor_crowd], [play, poor_play]) =
        tokio::try_join!(watch_room(crowd.addr, span, false), watch_room(host.addr(), span, true))?;
    let scene = format!("{:.0} enemies in view, {:.0} moving a tick", crowd.in_view, crowd.moving);
    let down = |id, title: &str, watched: &Watched| {
        Figure::new(id, format!("Down to a player: {title}"), watched.kilobytes_a_second[0], Unit::KilobytesPerSecond)
    };
    Ok(vec![
        down("crowd_down", &scene, &crowd).at_most(4.0),
        down("poor_crowd_down", "the same at 150 ms and 5% loss", &poor_crowd),
        down("play_down", "ordinary play", &play),
        down("poor_play_down", "the same at 150 ms and 5% loss", &poor_play),
        Figure::new("play_up", "Up from a player: ordinary play", play.kilobytes_a_second[1], Unit::KilobytesPerSecond),
    ])
}

/// One player on a clean link and one on a poor one. Unless they play, the crew stands and fights by the cart.
async fn watch_room(host: SocketAddr, span: Duration, plays: bool) -> Result<[Watched; 2], AppError> {
    let (clean, poor) = (Relay::start(host)?, Relay::start(host)?);
    let mut bots = Vec::new();
    for endpoint in [clean.addr(), poor.addr(), host, host] {
        let bot = crews::join(endpoint, 0)?;
        bots.push(BotClient { player: bot.player.filter(|_| plays), ..bot });
    }
    let mut bots = crews::start(bots.into_iter().map(Ok)).await?;
    let _rest = crews::in_background(bots.split_off(2));
    let (first, second) = (bots.remove(0), bots.remove(0));
    Ok(tokio::join!(watch(first, &clean, RelayFaults::default(), span), watch(second, &poor, poor_link(), span)).into())
}

async fn watch(mut bot: BotClient, relay: &Relay, link: RelayFaults, span: Duration) -> Watched {
    relay.set(link);
    bot.play_for(SETTLE).await;
    let before = relay.traffic();
    let (mut last, mut pairs, mut in_view, mut moving) = ((Tick::default(), Vec::<Enemy>::new()), 0.0, 0, 0);
    let count = |bot: &BotClient, reports: &[_]| {
        if let Some(scene) = bot.seated().filter(|_| bot.is_fresh(reports)).map(|seated| &seated.scene) {
            let enemies = &scene.view.enemies;
            let (tick, earlier) = std::mem::replace(&mut last, (scene.tick, enemies.clone()));
            if tick.next() == scene.tick {
                let has_moved = |now: &&Enemy| earlier.iter().any(|then| then.id == now.id && then.pos != now.pos);
                (pairs, in_view) = (pairs + 1.0, in_view + enemies.len());
                moving += enemies.iter().filter(has_moved).count();
            }
        }
        false
    };
    bot.play_until(span, count).await;
    let kilobytes_a_second =
        relay.traffic().bytes_since(&before).map(|bytes| bytes as f64 / 1000.0 / span.as_secs_f64());
    Watched { kilobytes_a_second, in_view: in_view as f64 / pairs, moving: moving as f64 / pairs }
}
