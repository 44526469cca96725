//! Half an hour of constant drops, to see whether anything grows.

use std::path::Path;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::{Instant, sleep_until};

use super::players::{self, PLAYERS_A_ROOM};
use super::process_usage::{MIB, ProcessUsage};
use super::random_durations::RandomDurations;
use super::report::{BenchFigure, FigureUnit};
use super::settings::BenchSettings;
use crate::app::AppError;
use crate::app::rig::{BotClient, HostProcess};
use crate::net::relay::{Relay, RelayFaults};

const READINGS: u32 = 6;

pub async fn measure(settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
    let (rooms, span, longest_cut) = (settings.pick(5, 1), settings.seconds(30 * 60, 6), settings.seconds(20, 2));
    let host = players::host(rooms, PLAYERS_A_ROOM, &[])?;
    let relays = (0..rooms * PLAYERS_A_ROOM).map(|_| Relay::start(host.addr())).collect::<Result<Vec<_>, _>>()?;
    let bots = relays.iter().enumerate().map(|(n, relay)| players::join(relay.addr(), n / PLAYERS_A_ROOM));
    let bots = players::start(bots).await?;
    let (began, cuts) = (Instant::now(), Duration::from_secs(1)..longest_cut);
    let drop_often = |(n, mut bot): (usize, BotClient)| {
        let (relay, cuts, mut durations) = (&relays[n], &cuts, RandomDurations::new(n));
        async move {
            let mut came_back = Vec::new();
            while began.elapsed() < span {
                bot.play_for(durations.within(cuts)).await;
                players::cut(&mut bot, relay, durations.within(cuts), RelayFaults::default()).await;
                came_back.push(players::until_fresh(&mut bot).await);
            }
            came_back
        }
    };
    let (drops, figures) =
        tokio::join!(join_all(bots.into_iter().enumerate().map(drop_often)), sample_growth(&host, began, span));
    let drops = drops.concat();
    let failed = drops.iter().filter(|&&came_back| !came_back).count();
    let title = format!("Soak, {rooms} × {PLAYERS_A_ROOM} players");
    let totals = [
        BenchFigure::new("soak_drops", format!("{title}: drops"), drops.len() as f64, FigureUnit::Count),
        BenchFigure::new("soak_failed", format!("{title}: failed returns"), failed as f64, FigureUnit::Count)
            .at_most(0.0),
    ];
    Ok(totals.into_iter().chain(figures?).collect())
}

async fn sample_growth(host: &HostProcess, began: Instant, span: Duration) -> Result<Vec<BenchFigure>, AppError> {
    let (mut memory, mut saves) = (Vec::new(), Vec::new());
    for nth in 1..=READINGS {
        let after = span * nth / READINGS;
        sleep_until(began + after).await;
        let figure = |what, mib| {
            let title = format!("Soak: host {what} after {} s", after.as_secs());
            BenchFigure::new(format!("soak_{what}_{nth}"), title, mib, FigureUnit::Mebibytes)
        };
        memory.push(figure("memory", ProcessUsage::of(host.id())?.resident_mib));
        saves.push(figure("save", bytes_in(&host.home().join("saves"))? as f64 / MIB));
    }
    Ok([memory, saves].concat())
}

fn bytes_in(folder: &Path) -> std::io::Result<u64> {
    std::fs::read_dir(folder)?.map(|entry| Ok(entry?.metadata()?.len())).sum()
}
