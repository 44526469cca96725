//! The numbers of classes, abilities and difficulties.

use super::tables::{UNARMED, total_bonus};
use super::{Ability, Class, Difficulty, Effect, Hero, RelicOrigin, ShotKind, Stat, Weapon, WeaponRow, seconds};

pub const DODGE_COOLDOWN_TICKS: u32 = seconds(4);
/// How long a dodge protects. That leaves a quarter of a second to react, over 150 ms of lag, and some to spare.
pub const DODGE_TICKS: u32 = 12;
const WEAPON_PERCENT_PER_PICK: u32 = 6;
/// Relics past this many add nothing to a stat, which keeps every stat in range.
const MAX_RELICS: usize = 64;

impl Class {
    pub fn abilities(self) -> [Ability; 2] {
        match self {
            Self::Warden => [Ability::Shield, Ability::Taunt],
            Self::Scout => [Ability::Dash, Ability::Flare],
            Self::Sapper => [Ability::Charge, Ability::Turret],
            Self::Tender => [Ability::Heal, Ability::Haste],
        }
    }

    /// Scales all that a hero deals. It makes those who cannot shield or heal the crew worth as much to it.
    pub fn damage_percent(self) -> u32 {
        match self {
            Self::Warden | Self::Tender => 100,
            Self::Scout | Self::Sapper => 160,
        }
    }

    /// Health, ammunition and the radius of the lamp.
    fn base_stats(self) -> (u16, u16, u16) {
        match self {
            Self::Warden => (170, 0, 3),
            Self::Scout => (90, 28, 4),
            Self::Sapper => (110, 24, 3),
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
            Self::Taunt => 240,
            Self::Flare => 196,
            Self::Heal => 224,

            Self::Shield | Self::Haste | Self::Turret => 392,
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

    pub fn weapon(&self) -> Weapon {
        self.build.weapon.unwrap_or_else(|| self.class.first_weapon())
    }

    /// It grows with each pick, so that the weapon keeps up with the relics.
    pub fn weapon_damage(&self) -> u32 {
        let picks = self.build.relics.len().min(MAX_RELICS) as u32;
        self.boosted_damage(self.attack().damage * (100 + WEAPON_PERCENT_PER_PICK * picks) / 100)
    }

    /// What the hero strikes with now.
    pub(super) fn attack(&self) -> &'static WeaponRow {
        if self.is_out_of_ammo() { &UNARMED } else { self.weapon().row() }
    }

    /// The look of the hero's fusion, or else the weapon's own.
    pub(super) fn shot(&self) -> ShotKind {
        match self.build.fusion().map(|fusion| fusion.row().origin) {
            Some(RelicOrigin::Fusion(_, shot)) => shot,
            _ => self.attack().shot,
        }
    }

    pub(super) fn boosted_damage(&self, damage: u32) -> u32 {
        let keen = if self.has_effect(Effect::Keen) { 2 } else { 1 };
        keen * (damage * self.class.damage_percent() / 100) * (100 + u32::from(self.points(Stat::DamagePercent))) / 100
    }

    /// Ticks that an ability takes to come back.
    pub fn cooldown_ticks(&self, ability: Ability) -> u32 {
        ability.cooldown_ticks() * 100 / (100 + u32::from(self.points(Stat::RechargePercent)))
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
        if self == Self::Hard { 145 } else { 100 }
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
