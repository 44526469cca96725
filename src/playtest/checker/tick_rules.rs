//! What a tick or a staging may and may not do to the characters.

use super::invariant::{Invariant, Verdict};
use super::sample::CheckedRunSample;
use crate::game::{GameEventKind, Hero, Life, Whereabouts};
use crate::protocol::{Event, EventKind};

pub(super) fn check_autopilots(before: &CheckedRunSample, after: &CheckedRunSample, news: &[Event]) -> Verdict {
    for hero in after.view.heroes.iter().filter(|hero| !hero.control.is_present()) {
        let Some(earlier) = before.view.hero(hero.seat) else { continue };
        let decision = news.iter().find(|event| {
            let is_choice = matches!(
                event.what,
                EventKind::Game(
                    GameEventKind::ItemUsed { .. }
                        | GameEventKind::ExtractionBegan
                        | GameEventKind::RelicPicked { .. }
                        | GameEventKind::SiteWorked { .. }
                        | GameEventKind::ThrottleSet { .. }
                        | GameEventKind::Fitted { .. }
                        | GameEventKind::SegmentMended { .. }
                )
            );
            is_choice && event.who.as_ref().is_some_and(|who| who.seat == hero.seat)
        });
        let vote = after.gallery_vote(hero.seat);
        Invariant::AutopilotSpendsNothing.demand(vote.is_none() || vote == before.gallery_vote(hero.seat), || {
            format!("with nobody at seat {}: a vote for a gallery", hero.seat)
        })?;
        let has_pockets = hero.life != Life::Dead && hero.whereabouts != Whereabouts::Retired;
        let lost_item = earlier.items.iter().zip(hero.items).any(|(&was, is)| was.is_some() && was != is);
        let just_died = || news.iter().any(|event| event.what == EventKind::Game(GameEventKind::Died));
        Invariant::AutopilotSpendsNothing.demand(
            decision.is_none() && !(has_pockets && lost_item && !just_died()),
            || {
                let deed = decision.map(|event| &event.what);
                format!("with nobody at seat {}: {deed:?}, items {:?} to {:?}", hero.seat, earlier.items, hero.items)
            },
        )?;
    }
    Ok(())
}

/// Each offer adds one to what every character has or is owed, whether or not anyone is at their seat.
pub(super) fn check_picks(before: &CheckedRunSample, after: &CheckedRunSample, news: &[Event]) -> Verdict {
    let is_offer = |event: &&Event| event.what == EventKind::Game(GameEventKind::RelicsOffered);
    let offers = news.iter().filter(is_offer).count();
    let picks = |hero: &Hero| hero.build.relics.len() + usize::from(hero.build.owed);
    for hero in &after.view.heroes {
        let Some(had) = before.view.hero(hero.seat).map(picks) else { continue };
        Invariant::PicksOwed.demand(picks(hero) >= had + offers, || {
            format!("seat {} went from {had} picks to {} over {offers} offers", hero.seat, picks(hero))
        })?;
    }
    Ok(())
}
