//! The numbers of classes, abilities and difficulties.

use super::tables::total_bonus;
use super::{Ability, Class, Difficulty, Effect, Hero, ShotKind, Stat, seconds};

pub const DODGE_COOLDOWN_TICKS: u32 = seconds(4);
/// Relics past this many add nothing to a stat, which keeps every stat in range.
const MAX_RELICS: usize = 32;

/// A hero's automatic attack.
#[derive(Clone, Copy)]
pub(super) struct WeaponStats {
    pub range: u8,
    pub damage: u32,
    /// Ticks between attacks.
    pub ticks: u32,
    pub shot: ShotKind,
}

/// The weapon of a hero who is out of ammunition.
const UNARMED: WeaponStats = WeaponStats { range: 1, damage: 8, ticks: 14, shot: ShotKind::Swing };

impl Class {
    pub fn abilities(self) -> [Ability; 2] {
        match self {
            Self::Warden => [Ability::Shield, Ability::Taunt],
            Self::Scout => [Ability::Dash, Ability::Flare],
            Self::Sapper => [Ability::Charge, Ability::Turret],
            Self::Tender => [Ability::Heal, Ability::Haste],
        }
    }

    fn weapon(self) -> WeaponStats {
        let (range, damage, ticks, shot) = match self {
            Self::Warden => (2, 12, 15, ShotKind::Swing),
            Self::Scout => (8, 27, 17, ShotKind::Bolt),
            Self::Sapper => (5, 17, 18, ShotKind::Pellet),
            Self::Tender => (5, 12, 13, ShotKind::Spark),
        };
        WeaponStats { range, damage, ticks, shot }
    }

    /// Health, ammunition and the radius of the lamp.
    fn base_stats(self) -> (u16, u16, u16) {
        match self {
            Self::Warden => (150, 0, 3),
            Self::Scout => (90, 20, 4),
            Self::Sapper => (110, 16, 3),
            Self::Tender => (100, 0, 6),
        }
    }
}

impl Ability {
    /// The cooldown before any bonus.
    fn cooldown_ticks(self) -> u32 {
        match self {
            Self::Dash => 70,
            Self::Charge => 140,
            Self::Taunt => 168,
            Self::Shield | Self::Flare => 196,
            Self::Heal => 224,
            Self::Haste => 280,
            Self::Turret => 392,
        }
    }
}

impl Hero {
    /// What this hero's relics add to a stat.
    pub fn bonus(&self, stat: Stat) -> i32 {
        total_bonus(self.build.relics.iter().take(MAX_RELICS).map(|relic| relic.row().bonuses), stat)
    }

    /// The same for a stat that only ever rises.
    pub(super) fn points(&self, stat: Stat) -> u16 {
        self.bonus(stat).clamp(0, 1000) as u16
    }

    /// How many lumps of coal this hero can carry.
    pub fn max_coal(&self) -> u8 {
        3 + self.points(Stat::CoalCarried) as u8
    }

    pub fn health_percent(&self) -> u32 {
        u32::from(self.health) * 100 / u32::from(self.max_health.max(1))
    }

    pub(super) fn weapon(&self) -> WeaponStats {
        if self.is_out_of_ammo() { UNARMED } else { self.class.weapon() }
    }

    pub(super) fn boosted_damage(&self, damage: u32) -> u32 {
        damage * (100 + u32::from(self.points(Stat::DamagePercent))) / 100
    }

    /// Ticks that an ability takes to come back.
    pub fn cooldown_ticks(&self, ability: Ability) -> u32 {
        (0..self.points(Stat::Focus)).fold(ability.cooldown_ticks(), |ticks, _| ticks * 3 / 4)
    }

    /// Recomputes maximum health, ammunition, light and speed. Call it when class, relics or effects change.
    pub(super) fn recompute_stats(&mut self) {
        let (health, ammo, light) = self.class.base_stats();
        self.max_health = (health + self.points(Stat::MaxHealth)).saturating_add(self.build.vigour);
        self.max_ammo = ammo + ammo / 2 * self.points(Stat::Ammo);
        self.light = (light + self.points(Stat::Light)) as u8;
        let quicker = self.bonus(Stat::Speed).signum() + i32::from(self.has_effect(Effect::Hasted));
        self.step_ticks = (4 - quicker) as u8 + 2 * u8::from(self.has_effect(Effect::Slowed));
    }

    /// A barrier holds at most half the hero's health.
    pub(super) fn add_barrier(&mut self, amount: u16) {
        self.build.barrier = self.build.barrier.saturating_add(amount).min(self.max_health / 2);
    }

    pub(super) fn heal(&mut self, amount: u16) {
        self.health = self.health.saturating_add(amount).min(self.max_health);
    }
}

impl Difficulty {
    pub(super) fn enemy_count_percent(self) -> u32 {
        match self {
            Self::Easy => 75,
            Self::Normal => 100,
            Self::Hard => 122,
        }
    }

    pub(super) fn enemy_health_percent(self) -> u32 {
        if self == Self::Hard { 116 } else { 100 }
    }

    pub(super) fn damage_percent(self) -> u32 {
        match self {
            Self::Easy => 55,
            Self::Normal => 100,
            Self::Hard => 140,
        }
    }

    /// Ore paid to each seat for a win.
    pub(super) fn bonus(self) -> u32 {
        match self {
            Self::Easy => 50,
            Self::Normal => 100,
            Self::Hard => 200,
        }
    }
}
