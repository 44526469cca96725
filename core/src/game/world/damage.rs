//! Damage to enemies: what their guards let through, and what their deaths leave.

use super::World;
use super::state::{AttackKind, EnemyState, add_to};
use crate::game::{
    AttackArea, Control, DamageOrigin, EliteTrait, EnemyStatus, FlashLook, GameEventKind, Guard, Loot, Pos, Remains,
    SeatId, Stat,
};

const MARKED_PERCENT: u32 = 133;

/// Damage on its way to an enemy.
#[derive(Clone, Copy)]
pub struct Blow {
    pub amount: u32,
    pub by: Option<SeatId>,
    pub origin: DamageOrigin,
    pub form: BlowForm,
}

/// How a [`Blow`] arrives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlowForm {
    /// A shield can stop it.
    ShotFrom(Pos),
    /// It shatters the chilled.
    Blast,
    Other,
}

impl Blow {
    /// From an ability or an item, or with no hero from the mine itself.
    pub fn by(by: impl Into<Option<SeatId>>, amount: u32) -> Self {
        Self { amount, by: by.into(), origin: DamageOrigin::Ability, form: BlowForm::Other }
    }

    pub fn weapon(by: SeatId, amount: u32, from: Pos) -> Self {
        Self { origin: DamageOrigin::Weapon, form: BlowForm::ShotFrom(from), ..Self::by(by, amount) }
    }

    pub fn blast(self) -> Self {
        Self { form: BlowForm::Blast, ..self }
    }
}

impl World {
    /// Whether anything can hit it at present.
    pub(super) fn is_exposed(&self, enemy: &EnemyState) -> bool {
        !enemy.is_burrowed && (enemy.kind.row().guard != Guard::Shade || !self.view.is_dark(enemy.pos))
    }

    pub(super) fn hurt_enemies_within(&mut self, centre: Pos, radius: u8, blow: Blow) {
        self.enemies_within(centre, radius).into_iter().for_each(|enemy_index| self.hurt_enemy(enemy_index, blow));
        if blow.form == BlowForm::Blast {
            self.light_patches(centre, radius, blow.by);
        }
    }

    pub(super) fn hurt_enemy(&mut self, enemy_index: usize, blow: Blow) {
        if !self.enemies[enemy_index].is_alive() || !self.is_exposed(&self.enemies[enemy_index]) {
            return;
        }
        let damage = self.through_guard(enemy_index, blow);
        let now = self.now();
        let enemy = &mut self.enemies[enemy_index];
        let before = enemy.health;
        let grip_broke = enemy.take_damage(damage, now);
        if let Some(seat) = blow.by {
            add_to(&mut self.tally.heroes[seat.index()].dealt, blow.origin, before - enemy.health);
        }
        let (kind, is_dead) = (enemy.kind, !enemy.is_alive());
        if let Some(victim) = enemy.victim().filter(|_| grip_broke || is_dead)
            && let Some(hero_index) = self.find_hero(victim)
        {
            self.unpin(hero_index, blow.by.filter(|&by| by != victim));
        }
        if is_dead {
            self.leave_remains(enemy_index);
            if kind.is_boss() {
                self.view.heroes.iter_mut().for_each(|hero| hero.tally.bosses = hero.tally.bosses.saturating_add(1));
            }
            self.fire_death(enemy_index, blow.by);
            if let Some(hero_index) = blow.by.and_then(|seat| self.find_hero(seat)) {
                self.count_kill(hero_index, kind);
            } else if kind.is_boss() {
                self.emit(GameEventKind::Slew { enemy: kind, count: 1, by: Control::Bot });
            }
        }
    }

    /// What is left of a blow after the enemy's guard and statuses.
    fn through_guard(&mut self, enemy_index: usize, blow: Blow) -> u32 {
        let enemy = &self.enemies[enemy_index];
        let statuses = enemy.statuses(self.now());
        let is_open = || {
            let pierces = blow.by.and_then(|seat| self.hero(seat)).is_some_and(|hero| hero.bonus(Stat::Piercing) > 0);
            pierces || statuses.has(EnemyStatus::Dazed)
        };
        let mut percent = match (enemy.kind.row().guard, blow.form) {
            (Guard::Shield, BlowForm::ShotFrom(from)) if enemy.shields_against(from) && !is_open() => {
                self.flash(FlashLook::Block, enemy.pos, 0, None);
                return 0;
            }
            (Guard::Hide, BlowForm::ShotFrom(_)) if !statuses.has(EnemyStatus::Marked) && !is_open() => 50,
            (Guard::Gloom, _) if self.view.is_dark(enemy.pos) => 25,
            (Guard::ArmourUnless(status), _) if !statuses.has(status) => 33,
            _ => 100,
        };
        if statuses.has(EnemyStatus::Marked) {
            percent = percent * MARKED_PERCENT / 100;
        }
        if statuses.has(EnemyStatus::Chilled) && blow.form == BlowForm::Blast {
            percent *= 2;
        }
        if self.view.is_guardian(enemy.id) {
            percent = percent.saturating_mul(self.tiredness_percent()) / 100;
        }
        blow.amount.saturating_mul(percent) / 100
    }

    fn leave_remains(&mut self, enemy_index: usize) {
        let EnemyState { kind, pos, stolen, elite_trait, .. } = self.enemies[enemy_index];
        if elite_trait == Some(EliteTrait::Volatile) {
            self.telegraph(AttackArea::Disc { centre: pos, radius: 3 }, 30, AttackKind::Burst { kind });
        }
        if stolen > 0 {
            (0..2).for_each(|_| self.drop_loot(Loot::Coal, pos));
        }
        let is_hurting = self.view.heroes.iter().any(|hero| hero.can_act() && hero.health_percent() < 40);
        let loot = match kind.row().remains {
            Remains::Loot(loot) => loot,
            Remains::MaybeItem if self.rng.chance(50) => Loot::Item(self.random_item()),
            Remains::Mercy(item) if is_hurting && self.rng.chance(15) => Loot::Item(item),
            Remains::Brood(young, usual) => {
                let count = self.spawn_count(usual.into());
                return (0..count).for_each(|_| _ = self.spawn_near(young, pos));
            }
            _ => return,
        };
        self.ledger.issue(loot);
        self.drop_loot(loot, pos);
    }
}
