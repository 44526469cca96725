//! A teammate that plays to win, with about a person's reflexes.

use serde::{Deserialize, Serialize};

use super::autopilot::back_away;
use super::errands::Errands;
use super::legs::{Legs, Perils};
use super::rescue::Rescuer;
use super::{Goal, enemies_within, post, tactics};
use crate::game::{
    Action, Activity, Class, EnemyKind, Hero, Input, Interaction, Phase, Pos, SeatId, Telegraph, Terrain, View,
    interaction,
};

const MISSES_PERCENT: u32 = 20;

/// It remembers its route and its errand, so keep one for each seat. It may be asked as seldom as
/// once a step of its hero.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bot {
    legs: Legs,
    errands: Errands,
    rescuer: Rescuer,
}

impl Bot {
    pub fn decide(&mut self, view: &View, terrain: &Terrain, seat: SeatId) -> Input {
        view.hero(seat).map(|me| self.plan(view, terrain, me).0).unwrap_or_default()
    }

    pub(in crate::game) fn plan(&mut self, view: &View, terrain: &Terrain, me: &Hero) -> (Input, Option<Activity>) {
        let only = |action| (Input { step: None, action }, None);
        if let Some(offer) = me.offers.first().filter(|_| !matches!(view.progress.phase, Phase::Ended(_))) {
            return only(Some(Action::PickUpgrade(tactics::favourite(offer))));
        }
        let offered = interaction(view, me.seat).filter(|_| me.task.is_none());
        if !view.progress.phase.is_under_way() || !me.can_act() {
            return only((offered == Some(Interaction::SelfRevive)).then_some(Action::Interact));
        }
        let accepts = |&offered: &Interaction| match offered {
            Interaction::TakeKey { .. } => self.errands.idle_carrier(view).is_some(),
            _ => tactics::accepts(view, me, offered),
        };
        let action = tactics::ability(view, me)
            .or_else(|| tactics::item(view, me))
            .or_else(|| offered.filter(accepts).map(|_| Action::Interact));
        let perils = Perils::new(view, terrain, |warning| has_noticed(view, me, warning));
        let goal = self
            .rescuer
            .goal(view, me)
            .or_else(|| self.errands.duty(view, me))
            .or_else(|| quarry(view, me))
            .or_else(|| self.errands.forage(view, terrain, me))
            .unwrap_or_else(|| post(view, &perils, me, Activity::Pushing));
        let is_crossing = self.legs.is_routed() && view.warnings.is_empty();
        let dodge = perils.escape(me.pos, goal.pos).filter(|_| !is_crossing).or_else(|| {
            let is_cornered = me.health_percent() < 50 && enemies_within(view, me.pos, 1).next().is_some();
            (is_cornered && me.task.is_none()).then(|| back_away(view, &perils, me.pos)).flatten()
        });
        let (step, activity) = match dodge {
            Some(_) => (dodge, Activity::Dodging),
            None => (self.legs.step(&perils, me.pos, goal), goal.activity),
        };
        (Input { step, action }, Some(activity))
    }
}

/// Reaction times run from 0.15 to 0.75 s, and differ for each warning and seat. Some warnings it misses.
fn has_noticed(view: &View, me: &Hero, warning: &Telegraph) -> bool {
    let scrambled = warning.id.0.wrapping_add(u32::from(me.seat.number()) << 16).wrapping_mul(0x9e37_79b9) >> 16;
    scrambled / 13 % 100 >= MISSES_PERCENT && warning.marked.until(view.progress.now) >= 3 + scrambled % 13
}

/// An enemy worth a few steps: one at the cart, one that keeps its distance, or the boss.
fn quarry(view: &View, me: &Hero) -> Option<Goal> {
    let weapon = me.weapon();
    if me.is_out_of_ammo() {
        return None;
    }
    let is_fit = me.health_percent() >= 35;
    let is_worth_it = |kind, pos: Pos| match kind {
        EnemyKind::Boss => true,
        EnemyKind::Spitter => is_fit && pos.is_within(10, view.cart.pos),
        _ => pos.is_within(if me.class == Class::Warden && is_fit { 5 } else { 2 }, view.cart.pos),
    };
    let worthy = view.enemies.iter().filter(|enemy| is_worth_it(enemy.kind, enemy.pos));
    let nearest =
        worthy.min_by_key(|enemy| (enemy.pos.steps_to(view.cart.pos) > 1, enemy.pos.distance_squared(me.pos)))?;
    Some(Goal::new(nearest.pos, weapon.range, Activity::Fighting))
}
