//! The next thing to do, in a sentence.

use crate::game::{BossWeakness, CartHold, Life, Objective, Outcome, Phase, SeatId, View};
use crate::protocol::{Presence, Scene};

/// `me` is `None` for a watcher.
pub fn objective_sentence(scene: &Scene, me: impl Into<Option<SeatId>>) -> String {
    let me = me.into();
    let View { progress, cart, mine, .. } = &scene.view;
    let name = |seat| scene.roster.member(seat).map_or("someone", |member| &*member.name);
    let is_away = |seat| scene.roster.member(seat).is_some_and(|member| matches!(member.presence, Presence::Away(_)));
    match progress.objective {
        Objective::GetReady => "Pick a class and get ready.".to_owned(),
        Objective::Learn { lesson } => lesson.blurb().to_owned(),
        Objective::Haul => {
            let left = cart.route_metres.saturating_sub(cart.metres);
            let goal = if progress.map.saturating_add(1) >= progress.maps { "the lift" } else { "camp" };
            match (mine.hold, mine.collapse) {
                (Some(CartHold::Drilling { percent }), _) => format!("Defend the cart while it drills: {percent}%."),
                (Some(CartHold::Derailed { until }), _) => {
                    format!("The cart crashed. Defend it for {} s.", progress.now.seconds_until(until))
                }
                (_, Some(behind)) => format!("Push! The roof is falling {behind} m behind the cart."),
                _ if mine.is_running_away() => format!("The cart runs by itself. Keep up: {left} m to {goal}."),
                _ => format!("Stay by the cart to roll it: {left} m to {goal}."),
            }
        }
        Objective::FetchCoal if mine.boss_weakness() == Some(BossWeakness::Coal) => {
            "Carry the spilt coal to the cart: the flare burns the boss.".to_owned()
        }
        Objective::FetchCoal => "The fire is low. Bring coal to the cart.".to_owned(),
        Objective::FindKey => "The gate is locked. Find its key.".to_owned(),
        Objective::BringKey { carrier } if Some(carrier) == me => {
            match scene.view.hero(carrier).map(|hero| hero.life) {
                Some(Life::Down { .. }) => "You are down. The gate must wait for you and the key.".to_owned(),
                Some(Life::Pinned { .. }) => "You are pinned. The gate must wait for you and the key.".to_owned(),
                _ => "You have the key. Take it to the gate.".to_owned(),
            }
        }
        Objective::BringKey { carrier } if is_away(carrier) => {
            format!("The gate needs the key. {} is away: take it from them.", name(carrier))
        }
        Objective::BringKey { carrier } => format!("The gate needs the key, and {} has it.", name(carrier)),
        Objective::PullLevers { of: 1, .. } => "Pull the lever to open the gate.".to_owned(),
        Objective::PullLevers { pulled, of } => format!("Pull the levers to open the gate: {pulled} of {of}."),
        Objective::ChooseTrack => {
            let way = if scene.view.takes_long_way() { "long, rich" } else { "short, hard" };
            let wait = cart.leaves_at.map_or(0, |leaves| progress.now.seconds_until(leaves));
            format!("A fork: the {way} way in {wait} s.")
        }
        Objective::ClearRail => "Rubble blocks the rail. Go to it and clear it.".to_owned(),
        Objective::Rest => "Vote for the next gallery, shop, then get ready.".to_owned(),
        Objective::StartExtraction => match progress.leader {
            _ if cart.stalled => "The lift is waiting. Anyone can start the extraction.".to_owned(),
            Some(leader) if Some(leader) != me => {
                format!("Gather at the lift. {} starts the extraction.", name(leader))
            }
            _ => "You lead: start the extraction at the lift.".to_owned(),
        },
        Objective::HoldOut { until } => {
            format!("Defend the cart: the lift comes in {} s.", progress.now.seconds_until(until))
        }
        Objective::SlayBoss => match scene.view.mine.guardian {
            Some((_, ox)) if mine.boss_weakness() == Some(BossWeakness::Ram) && cart.metres < cart.route_metres => {
                format!("Push the cart into the {}.", ox.title())
            }
            Some((_, guardian)) => format!("The {} bars the way. Kill it.", guardian.title()),
            None => "Kill the boss so that the lift can leave.".to_owned(),
        },
        Objective::Visit { site } | Objective::Work { site, left: 0 | 1 } => match site.row().call {
            Some(call) => call.to_owned(),
            None => format!("Detour? {}: {}", site.title(), site.blurb()),
        },
        Objective::Work { site, left } => format!("{} {left} left.", site.row().call.unwrap_or_default()),
        Objective::Done => match progress.phase {
            Phase::Ended(outcome) => outcome_sentence(outcome).to_owned(),
            _ => "The way is clear.".to_owned(),
        },
    }
}

pub fn outcome_sentence(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Won => "The ember reached the surface. The run is won.",
        Outcome::CrewFell => "Nobody was left standing. The run is lost.",
        Outcome::CartBroke => "The cart broke apart. The run is lost.",
        Outcome::GaveUp => "The crew gave up the run.",
    }
}
