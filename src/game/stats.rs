//! The numbers of classes, abilities, enemies and difficulties.

use super::{Ability, Class, Difficulty, Effect, EnemyKind, Hero, ShotKind, Upgrade, seconds};

/// A hero's automatic attack.
#[derive(Clone, Copy)]
pub(super) struct Weapon {
    pub range: u8,
    pub damage: u32,
    pub ticks: u32,
    pub shot: ShotKind,
}

/// What is left to a hero with no ammunition.
const FISTS: Weapon = Weapon { range: 1, damage: 8, ticks: 14, shot: ShotKind::Swing };

pub(super) struct Breed {
    pub health: u32,
    pub step_ticks: u8,
    /// Damage to whatever stands next to it.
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

    fn weapon(self) -> Weapon {
        let (range, damage, ticks, shot) = match self {
            Self::Warden => (2, 15, 15, ShotKind::Swing),
            Self::Scout => (8, 26, 17, ShotKind::Bolt),
            Self::Sapper => (5, 15, 18, ShotKind::Pellet),
            Self::Tender => (5, 17, 13, ShotKind::Spark),
        };
        Weapon { range, damage, ticks, shot }
    }

    /// Health, ammunition and the radius of the lamp.
    fn build(self) -> (u16, u16, u16) {
        match self {
            Self::Warden => (150, 0, 3),
            Self::Scout => (90, 20, 4),
            Self::Sapper => (110, 16, 3),
            Self::Tender => (100, 0, 6),
        }
    }
}

impl Ability {
    /// Before [`Upgrade::Focus`].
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

    /// How often an upgrade was taken. Past four it does no more.
    pub(super) fn rank(&self, wanted: Upgrade) -> u16 {
        self.upgrades.iter().filter(|&&upgrade| upgrade == wanted).take(4).count() as u16
    }

    pub(super) fn health_percent(&self) -> u32 {
        u32::from(self.health) * 100 / u32::from(self.max_health.max(1))
    }

    pub(super) fn weapon(&self) -> Weapon {
        if self.is_out_of_ammo() { FISTS } else { self.class.weapon() }
    }

    pub(super) fn sharpened(&self, damage: u32) -> u32 {
        damage * (4 + u32::from(self.rank(Upgrade::Edge))) / 4
    }

    /// Works out everything that follows from class, upgrades and effects.
    pub(super) fn refit(&mut self) {
        let (health, ammo, light) = self.class.build();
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

    pub(super) fn breed(self) -> Breed {
        let (health, step_ticks, bite) = match self {
            Self::Crawler => (45, 4, 6),
            Self::Spitter => (50, 6, 3),
            Self::Brute => (800, 6, 10),
            Self::Snatcher => (380, 3, 4),
            Self::Snuffer => (600, 4, 0),
            Self::Boss => (9500, 7, 14),
        };
        Breed { health, step_ticks, bite }
    }
}

impl Difficulty {
    pub(super) fn numbers_percent(self) -> u32 {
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

/// The number of enemies and the health of elites, against what a crew of four meets.
pub(super) fn crew_percent(crew: usize) -> u32 {
    [13, 13, 31, 62, 100, 142, 185, 225, 270][crew.min(8)]
}
