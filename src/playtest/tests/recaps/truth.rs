//! What happened over a gap, found by comparing each tick's world with the one before.

use std::collections::{BTreeMap, BTreeSet};

use crate::game::{DamageSource, EnemyKind, Life, Outcome, Phase, SeatId, View, World};

pub struct WorldSample {
    pub view: View,
    /// Those in the dark too.
    bosses: Vec<EnemyKind>,
    damage_taken: BTreeMap<SeatId, Vec<(DamageSource, u32)>>,
}

impl WorldSample {
    pub fn of(world: &World) -> Self {
        let view = world.view();
        let damage_taken = view.heroes.iter().map(|hero| (hero.seat, world.damage_taken(hero.seat).to_vec())).collect();
        Self { view, bosses: world.living_enemies().filter(|kind| kind.is_boss()).collect(), damage_taken }
    }

    pub fn has_fight(&self) -> bool {
        let close = self.view.enemies.iter().filter(|enemy| enemy.pos.steps_to(self.view.cart.pos) <= 8);
        self.view.progress.phase.is_under_way() && (close.count() >= 3 || !self.bosses.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mishap {
    Downed,
    Pinned,
    Died,
}

#[derive(Default)]
pub struct GapTruth {
    /// By how much the player's health was seen to fall. Healing in the same tick can hide a blow.
    pub health_fell: u32,
    /// The world's own account of the same, by source.
    pub damage: Vec<(DamageSource, u32)>,
    pub mishaps: BTreeMap<(SeatId, Mishap), u32>,
    pub segments_broken: u32,
    pub bosses_came: BTreeSet<EnemyKind>,
    pub bosses_fell: BTreeSet<EnemyKind>,
}

impl GapTruth {
    pub fn of<'a>(samples: impl Iterator<Item = &'a WorldSample>, me: SeatId) -> Self {
        let (samples, mut truth): (Vec<_>, _) = (samples.collect(), Self::default());
        for pair in samples.windows(2) {
            truth.compare(pair[0], pair[1], me);
        }
        if let [first, .., last] = samples[..] {
            let before = |by| first.damage_taken[&me].iter().find(|(it, _)| *it == by).map_or(0, |&(_, total)| total);
            truth.damage = last.damage_taken[&me].iter().map(|&(by, total)| (by, total - before(by))).collect();
        }
        truth
    }

    fn compare(&mut self, old: &WorldSample, new: &WorldSample, me: SeatId) {
        for (was, is) in old.view.heroes.iter().zip(&new.view.heroes) {
            let is_pinned = |life| matches!(life, Life::Pinned { .. });
            let happened = [
                (Mishap::Downed, is.tally.downs > was.tally.downs),
                (Mishap::Pinned, is_pinned(is.life) && is.life != was.life),
                (Mishap::Died, is.life == Life::Dead && was.life != Life::Dead),
            ];
            for (mishap, _) in happened.into_iter().filter(|&(_, happened)| happened) {
                *self.mishaps.entry((is.seat, mishap)).or_default() += 1;
            }
            if is.seat == me && is.max_health == was.max_health {
                self.health_fell += u32::from(was.health.saturating_sub(is.health));
            }
        }
        self.segments_broken += u32::from(old.view.cart.segments.saturating_sub(new.view.cart.segments));
        self.bosses_came.extend(new.bosses.iter().filter(|boss| !old.bosses.contains(boss)));
        if !matches!(new.view.progress.phase, Phase::Ended(outcome) if outcome != Outcome::Won) {
            self.bosses_fell.extend(old.bosses.iter().filter(|boss| !new.bosses.contains(boss)));
        }
    }
}
