//! The numbers of classes, abilities and difficulties.

use super::tables::total_bonus;
use super::{Ability, Class, Difficulty, Effect, Hero, Mode, ShotKind, Stat, seconds};

/// A crew that brings this much ore to a camp is offered a second upgrade each.
pub const ORE_FOR_SECOND_UPGRADE: u32 = 80;
pub const DODGE_COOLDOWN_TICKS: u32 = seconds(4);
const DESCENT_COOLDOWN_PERCENT: u32 = 70;
/// No more count, which keeps every stat in range.
const MAX_UPGRADES: usize = 32;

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
            Self::Warden => (2, 15, 15, ShotKind::Swing),
            Self::Scout => (8, 26, 17, ShotKind::Bolt),
            Self::Sapper => (5, 15, 18, ShotKind::Pellet),
            Self::Tender => (5, 17, 13, ShotKind::Spark),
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
    /// The cooldown in the campaign, before any bonus.
    pub fn cooldown_ticks(self) -> u32 {
        seconds(match self {
            Self::Dash => 5,
            Self::Charge => 10,
            Self::Taunt => 12,
            Self::Shield | Self::Flare => 14,
            Self::Heal => 16,
            Self::Haste => 20,
            Self::Turret => 28,
        })
    }
}

impl Hero {
    /// What this hero's upgrades and relics add to a stat.
    pub fn bonus(&self, stat: Stat) -> i32 {
        let upgrades = self.upgrades.iter().take(MAX_UPGRADES).map(|upgrade| upgrade.row().bonuses);
        let relics = self.build.relics.iter().take(MAX_UPGRADES).map(|relic| relic.row().bonuses);
        total_bonus(upgrades.chain(relics), stat)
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

    pub(super) fn upgraded_damage(&self, damage: u32) -> u32 {
        damage * (100 + u32::from(self.points(Stat::DamagePercent))) / 100
    }

    /// Ticks that an ability takes to come back.
    pub fn cooldown_ticks(&self, ability: Ability, mode: Mode) -> u32 {
        let base = ability.cooldown_ticks() * if mode == Mode::Descent { DESCENT_COOLDOWN_PERCENT } else { 100 } / 100;
        (0..self.points(Stat::Focus)).fold(base, |ticks, _| ticks * 3 / 4)
    }

    /// Recomputes maximum health, ammunition, light and speed. Call it when class, upgrades or effects change.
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

    pub(super) fn damage_percent(self) -> u32 {
        match self {
            Self::Easy => 60,
            Self::Normal => 100,
            Self::Hard => 125,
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

/// Scales the number of enemies and the health of elites by the crew's size. A crew of four is 100.
pub(super) fn crew_percent(crew: usize) -> u32 {
    [13, 13, 31, 62, 100, 142, 185, 225, 270][crew.min(8)]
}
