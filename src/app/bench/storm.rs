//! Every player of a full host is cut off, and all come back in the same instant.

use std::mem::ManuallyDrop;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::Scale;
use super::crews::{self, CREW};
use super::report::{Figure, Unit, seconds_at};
use crate::app::AppError;
use crate::app::rig::BotClient;
use crate::client::ClientReport;
use crate::net::relay::{Relay, RelayFaults};

/// Hundreds of clients that all redial need every core. The other parts leave one to the host.
pub async fn measure(scale: Scale) -> Result<Vec<Figure>, AppError> {
    // A runtime cannot be dropped inside another.
    let pool = ManuallyDrop::new(tokio::runtime::Runtime::new()?);
    let mut running = JoinSet::new();
    running.spawn_on(cut_and_restore(scale), pool.handle());
    running.join_all().await.remove(0)
}

async fn cut_and_restore(scale: Scale) -> Result<Vec<Figure>, AppError> {
    let (rooms, span) = (scale.pick(100, 2), scale.seconds(12, 2));
    let host = crews::host(rooms, CREW, &[])?;
    let relays = (0..rooms).map(|_| Relay::start(host.addr())).collect::<Result<Vec<_>, _>>()?;
    let bots = (0..rooms * CREW).map(|n| crews::join(relays[n / CREW].addr(), n / CREW));
    let bots = crews::start(bots).await?;

    let cut_at = Instant::now() + scale.seconds(5, 0);
    let restore_at = cut_at + span;
    let (returned, mut returns) = tokio::sync::mpsc::channel(rooms * CREW);
    let weather = |mut bot: BotClient| {
        let returned = returned.clone();
        async move {
            _ = returned.send(come_back(&mut bot, restore_at).await).await;
            // Those who are back keep the host busy while the rest arrive.
            bot.play_on().await;
        }
    };
    let _playing: JoinSet<_> = bots.into_iter().map(weather).collect();
    for (due, link) in [(cut_at, RelayFaults::cut()), (restore_at, RelayFaults::default())] {
        sleep_until(due).await;
        relays.iter().for_each(|relay| relay.set(link));
    }
    let (mut times, mut lost) = (Vec::new(), 0);
    while times.len() < rooms * CREW
        && let Some((took, has_seat)) = returns.recv().await
    {
        times.push(took);
        lost += u32::from(!has_seat);
    }
    let title = format!("{} players cut for {} s, then restored at once", times.len(), span.as_secs());
    Ok(vec![
        Figure::new("storm_median", format!("{title}: half back"), seconds_at(&times, 50), Unit::Seconds),
        Figure::new("storm_worst", format!("{title}: all back"), seconds_at(&times, 100), Unit::Seconds).at_most(2.0),
        Figure::new("storm_lost", format!("{title}: seats lost"), lost.into(), Unit::Count).at_most(0.0),
    ])
}

/// The time from `restore_at` to fresh state, and whether that came in the same seat.
async fn come_back(bot: &mut BotClient, restore_at: Instant) -> (Duration, bool) {
    let (seat, mut is_newcomer) = (bot.seated().map(|seated| seated.seat), false);
    let is_back = |bot: &BotClient, reports: &[ClientReport]| {
        is_newcomer |= reports.iter().any(|report| matches!(report, ClientReport::Joined { resumed: false, .. }));
        Instant::now() >= restore_at && bot.is_fresh(reports)
    };
    let is_back = bot.play_until(restore_at - Instant::now() + crews::RETURN_WITHIN, is_back).await;
    (restore_at.elapsed(), is_back && !is_newcomer && bot.seated().map(|seated| seated.seat) == seat)
}
