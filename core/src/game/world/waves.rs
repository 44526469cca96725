//! The special enemies that join a wave, elites' traits, and the guardian at the end of each gallery.

use strum::IntoEnumIterator;

use super::World;
use super::state::EnemyState;
use crate::game::{
    EliteTrait, EnemyKind, EnemyRank, EnemyStatus, FixtureKind, GameEventKind, PerilRule, Phase, Pos, SeededRng,
    seconds,
};

/// Special enemies in a wave, for a crew of four in a sleeping mine.
const SPECIALS: u32 = 3;
const ELITE_PERCENT: u32 = 45;

impl World {
    /// Each wave brings one or two kinds of special enemy, so that it has a character. The first brings one.
    pub(super) fn send_specials(&mut self, origin: Pos) {
        let is_first = self.map_index() == 0 && self.director.waves == 0;
        let count = if is_first { 1 } else { self.spawn_count(SPECIALS).max(1) };
        for group in [count - count / 2, count / 2].into_iter().filter(|&group| group > 0) {
            if let Some(kind) = self.random_kind(EnemyRank::Special) {
                self.emit(GameEventKind::EnemyHeard { enemy: kind, pos: origin });
                (0..group).for_each(|_| _ = self.spawn_near(kind, origin));
            }
        }
        let peril = if self.has_peril(PerilRule::MoreElites) { 150 } else { 100 };
        let has_elite = self.enemies.iter().any(|enemy| enemy.kind.rank() >= EnemyRank::Elite);
        let elites = if is_first || has_elite {
            0
        } else {
            self.rng.share(1, ELITE_PERCENT * self.twist().elites / 100 * peril / 100)
        };
        (0..elites).for_each(|_| self.send_one(EnemyRank::Elite, origin));
    }

    fn random_kind(&mut self, rank: EnemyRank) -> Option<EnemyKind> {
        let is_met = |kind: &EnemyKind| kind.row().from_gallery.is_some_and(|gallery| gallery <= self.map_index());
        let listed = self.map().layout().elites.clone().filter(|_| rank == EnemyRank::Elite);
        let kinds =
            listed.unwrap_or_else(|| EnemyKind::iter().filter(|kind| kind.rank() == rank).filter(is_met).collect());
        self.rng.pick(&kinds)
    }

    pub(super) fn send_one(&mut self, rank: EnemyRank, origin: Pos) {
        if let Some(kind) = self.random_kind(rank) {
            self.send_announced(kind, origin);
        }
    }

    fn send_announced(&mut self, kind: EnemyKind, origin: Pos) -> Option<usize> {
        self.emit(GameEventKind::EnemyHeard { enemy: kind, pos: origin });
        let enemy_index = self.spawn(kind, origin)?;
        if !kind.is_boss() || self.has_peril(PerilRule::BossTraits) {
            let elite_trait = self.rng.draw(&mut EliteTrait::iter().collect());
            self.enemies[enemy_index].elite_trait = elite_trait;
            if elite_trait == Some(EliteTrait::Stony) {
                self.enemies[enemy_index].scale_health(150);
            }
        }
        Some(enemy_index)
    }

    /// Runs meet no boss twice while others are left. One that guards only the lift does so in half of them.
    pub(super) fn guardian_kind(&self) -> EnemyKind {
        let mut rng = SeededRng::derived(self.seed, "bosses", [0; 2]);
        let bosses = rng.shuffled(EnemyKind::iter().filter(|kind| kind.is_boss()));
        let (anywhere, of_the_lift): (Vec<_>, Vec<_>) =
            bosses.iter().partition(|kind| kind.row().from_gallery.is_some());
        let last = of_the_lift.first().filter(|_| self.is_last_map() && rng.chance(50));
        *last.unwrap_or(&anywhere[usize::from(self.map_index()) % anywhere.len()])
    }

    /// The cart has come to the end of a map that is not the last.
    pub(super) fn end_gallery(&mut self) {
        if !self.director.is_off() && !self.is_training() {
            self.heal_at_checkpoint();
            self.send_guardian(self.guardian_kind());
        }
        if self.guardian().is_none() {
            self.make_camp();
        }
    }

    pub(super) fn send_guardian(&mut self, kind: EnemyKind) {
        let origin = self.spawn_point(None).unwrap_or(self.view.cart.pos);
        let Some(enemy_index) = self.send_announced(kind, origin) else { return };
        self.view.mine.guardian = Some((self.enemies[enemy_index].id, kind));
        self.view.mine.route.last_mut().into_iter().for_each(|visit| visit.boss = Some(kind));
        self.guardian_came = self.now();
        self.director.begin_extraction(self.now());
    }

    pub(super) fn guardian(&self) -> Option<&EnemyState> {
        let (id, _) = self.view.mine.guardian?;
        self.enemies.iter().find(|enemy| enemy.id == id && enemy.is_alive())
    }

    pub(super) fn update_guardian(&mut self) {
        let is_dead = self.guardian().is_none();
        let has_fallen = self.view.mine.guardian.take_if(|_| is_dead).is_some();
        if has_fallen && self.phase() == Phase::Hauling && !self.is_last_map() {
            self.make_camp();
        }
    }

    pub(super) fn update_traits(&mut self) {
        let now = self.now();
        for enemy_index in 0..self.enemies.len() {
            let enemy = &mut self.enemies[enemy_index];
            let statuses = enemy.statuses(now);
            let is_checked = statuses.has(EnemyStatus::Burning) || statuses.has(EnemyStatus::Marked);
            match enemy.elite_trait.filter(|_| enemy.is_alive()) {
                Some(EliteTrait::Mending) if !is_checked => {
                    enemy.health = enemy.health.saturating_add(enemy.max_health.div_ceil(250)).min(enemy.max_health);
                }
                Some(EliteTrait::Molten) if now.0.is_multiple_of(seconds(1)) => {
                    let pos = enemy.pos;
                    self.add_timed_fixture(FixtureKind::Fire, pos, seconds(4), None);
                }
                _ => {}
            }
        }
    }
}
