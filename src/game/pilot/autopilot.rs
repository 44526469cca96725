//! Keeps an absent player's hero alive, and decides nothing for them.
//!
//! The only action it ever takes is to revive. It cannot move the cart either: the world counts
//! only present heroes as pushing.

use serde::{Deserialize, Serialize};

use super::legs::{Legs, Perils};
use super::{Goal, enemies_within, post};
use crate::game::{Action, Activity, Dir, Hero, Input, Interaction, Pos, Terrain, View, interaction};

/// How far from the cart it will go, to revive someone or to back away.
const LEASH: u8 = 8;
/// It is no quicker than an attentive player, so that a drop is no way to dodge.
const REACTION_TICKS: u32 = 6;
const RETREAT_BELOW_PERCENT: u32 = 70;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Autopilot {
    legs: Legs,
}

impl Autopilot {
    pub fn plan(&mut self, view: &View, terrain: &Terrain, me: &Hero) -> (Input, Option<Activity>) {
        if !view.progress.phase.is_under_way() || !me.can_act() {
            return (Input::default(), None);
        }
        let perils = Perils::new(view, terrain, |warning| warning.marked.until(view.progress.now) >= REACTION_TICKS);
        let walk = |step, activity| (Input { step, action: None }, Some(activity));
        let is_crossing = self.legs.is_routed() && view.warnings.is_empty();
        if let Some(dir) = perils.escape(me.pos, view.cart.pos).filter(|_| !is_crossing) {
            return walk(Some(dir), Activity::Dodging);
        }
        let is_pressed = enemies_within(view, me.pos, 2).next().is_some();
        if is_pressed
            && me.health_percent() < RETREAT_BELOW_PERCENT
            && let Some(dir) = back_away(view, &perils, me.pos)
        {
            return walk(Some(dir), Activity::Dodging);
        }
        let is_safe = |mate: &&Hero| {
            mate.pos.is_within(LEASH, view.cart.pos) && enemies_within(view, mate.pos, 4).next().is_none()
        };
        if let Some(mate) = view.heroes.iter().filter(|mate| mate.is_down()).find(is_safe) {
            let can_start =
                me.task.is_none() && interaction(view, me.seat) == Some(Interaction::Revive { seat: mate.seat });
            let step = self.legs.step(&perils, me.pos, Goal::new(mate.pos, 1, Activity::Reviving));
            return (Input { step, action: can_start.then_some(Action::Interact) }, Some(Activity::Reviving));
        }
        let step = self.legs.step(&perils, me.pos, post(view, &perils, me, Activity::Following));
        let activity = match step {
            _ if enemies_within(view, me.pos, 4).next().is_some() => Activity::Fighting,
            None if !view.cart.rolling => Activity::Holding,
            _ => Activity::Following,
        };
        walk(step, activity)
    }
}

/// The step that most widens the gap to the nearest enemy, without leaving the cart.
pub(super) fn back_away(view: &View, perils: &Perils, from: Pos) -> Option<Dir> {
    let gap = |pos: Pos| view.enemies.iter().map(|enemy| enemy.pos.distance_squared(pos)).min();
    let is_allowed = |&dir: &Dir| {
        let to = from.toward(dir);
        to.is_within(LEASH, view.cart.pos) && perils.is_safe_step(from, dir)
    };
    let best = Dir::ALL.into_iter().filter(is_allowed).max_by_key(|&dir| gap(from.toward(dir)))?;
    (gap(from.toward(best)) > gap(from)).then_some(best)
}
