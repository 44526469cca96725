//! The numbers of classes, abilities, enemies and difficulties.

use super::{Ability, Class, Difficulty, Effect, EnemyKind, Hero, ShotKind, Upgrade, seconds};

/// A crew that brings this much ore to a camp is offered a second upgrade each.
pub const ORE_FOR_SECOND_UPGRADE: u32 = 80;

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

/// The base numbers of one kind of enemy.
pub(super) struct EnemyBaseStats {
    pub health: u32,
    /// Ticks that one straight step takes.
    pub step_ticks: u8,
    /// Damage of its melee attack.
    pub bite: u32,
}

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
    /// The cooldown without [`Upgrade::Focus`].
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
    /// How many lumps of coal this hero can carry.
    pub fn max_coal(&self) -> u8 {
        3 + 2 * self.rank(Upgrade::Pockets) as u8
    }

    /// How many times an upgrade was taken, counting at most four.
    pub(super) fn rank(&self, wanted: Upgrade) -> u16 {
        self.upgrades.iter().filter(|&&upgrade| upgrade == wanted).take(4).count() as u16
    }

    pub(super) fn health_percent(&self) -> u32 {
        u32::from(self.health) * 100 / u32::from(self.max_health.max(1))
    }

    pub(super) fn weapon(&self) -> WeaponStats {
        if self.is_out_of_ammo() { UNARMED } else { self.class.weapon() }
    }

    /// `damage` with the bonus of [`Upgrade::Edge`].
    pub(super) fn upgraded_damage(&self, damage: u32) -> u32 {
        damage * (4 + u32::from(self.rank(Upgrade::Edge))) / 4
    }

    /// Recomputes maximum health, ammunition, light and speed. Call it when class, upgrades or effects change.
    pub(super) fn recompute_stats(&mut self) {
        let (health, ammo, light) = self.class.base_stats();
        self.max_health = health + 30 * self.rank(Upgrade::Vigour);
        self.max_ammo = ammo + ammo / 2 * self.rank(Upgrade::Pockets);
        self.light = (light + 2 * self.rank(Upgrade::Lamp)) as u8;
        let quicker = u8::from(self.rank(Upgrade::Quickness) > 0) + u8::from(self.has_effect(Effect::Hasted));
        self.step_ticks = 4 - quicker + 2 * u8::from(self.has_effect(Effect::Slowed));
    }

    pub(super) fn heal(&mut self, amount: u16) {
        self.health = self.health.saturating_add(amount).min(self.max_health);
    }
}

impl EnemyKind {
    pub const ELITES: [Self; 3] = [Self::Brute, Self::Snatcher, Self::Snuffer];

    pub fn is_common(self) -> bool {
        matches!(self, Self::Crawler | Self::Spitter)
    }

    pub(super) fn stats(self) -> EnemyBaseStats {
        let (health, step_ticks, bite) = match self {
            Self::Crawler => (45, 4, 6),
            Self::Spitter => (50, 6, 3),
            Self::Brute => (800, 6, 10),
            Self::Snatcher => (380, 3, 4),
            Self::Snuffer => (600, 4, 0),
            Self::Boss => (9500, 7, 14),
        };
        EnemyBaseStats { health, step_ticks, bite }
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
