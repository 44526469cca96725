//! The automatic attacks, three to a class.

use strum::IntoEnumIterator;

use super::RuleAim::{self, *};
use super::RuleEffect::{self, *};
use crate::game::Class::{self, *};
use crate::game::{EnemyStatus, ShotKind};

/// What a [`Weapon`] is called, and how it strikes.
#[derive(Clone, Copy)]
pub struct WeaponRow {
    pub title: &'static str,
    pub blurb: &'static str,
    pub class: Class,
    pub range: u8,
    pub damage: u32,
    /// Ticks between attacks.
    pub ticks: u32,
    pub shot: ShotKind,
    /// Whom the damage reaches.
    pub strikes: &'static [RuleAim],
    pub also: &'static [RuleEffect],
}

/// `numbers` are the range, the damage and the ticks.
const fn row(
    class: Class,
    title: &'static str,
    blurb: &'static str,
    numbers: (u8, u32, u32),
    shot: ShotKind,
) -> WeaponRow {
    let (range, damage, ticks) = numbers;
    WeaponRow { title, blurb, class, range, damage, ticks, shot, strikes: &[Target], also: &[] }
}

/// What a hero who is out of ammunition strikes with.
pub const UNARMED: WeaponRow = row(Warden, "Fists", "", (1, 8, 14), ShotKind::Swing);

table! {
    /// A hero's automatic attack. A class starts with the first of its three.
    Weapon: WeaponRow {
        Cleaver => WeaponRow { strikes: &[AroundOwner(3)],
            ..row(Warden, "Cleaver", "Cuts everything within 3 tiles of you.", (3, 16, 14), ShotKind::Swing) },
        Pike => WeaponRow { strikes: &[Line],
            ..row(Warden, "Pike", "Runs through a line of enemies, 5 tiles long.", (5, 23, 16), ShotKind::Bolt) },
        Maul => WeaponRow { strikes: &[AroundTarget(2)], also: &[Afflict(Target, EnemyStatus::Dazed)],
            ..row(Warden, "Maul", "Slow, crushing blows that daze, from 2 tiles.", (2, 46, 20), ShotKind::Swing) },

        Crossbow => row(Scout, "Crossbow", "One hard bolt, at up to 8 tiles.", (8, 35, 17), ShotKind::Bolt),
        Knives => WeaponRow { strikes: &[Target, Others(2)],
            ..row(Scout, "Knives", "Quick throws at three enemies, from 4 tiles.", (4, 15, 14), ShotKind::Pellet) },
        Harpoon => WeaponRow { strikes: &[Line], also: &[Pull(Target)],
            ..row(Scout, "Harpoon", "Slow. Spears a line, and reels in shooters.", (9, 33, 24), ShotKind::Bolt) },

        Scattergun => WeaponRow { strikes: &[AroundTarget(1)],
            ..row(Sapper, "Scattergun", "Shreds a huddle, from 5 tiles.", (5, 21, 17), ShotKind::Pellet) },
        Mortar => WeaponRow { strikes: &[AroundTarget(2)],
            ..row(Sapper, "Mortar", "Slow shells with a wide burst, from 8 tiles.", (8, 17, 25), ShotKind::Pellet) },
        Blowtorch => WeaponRow { strikes: &[Line], also: &[Afflict(Target, EnemyStatus::Burning)],
            ..row(Sapper, "Blowtorch", "A jet 3 tiles long that sets its target alight.", (3, 8, 13), ShotKind::Spark) },

        Lantern => row(Tender, "Lantern", "Quick sparks at one enemy, from 5 tiles.", (5, 25, 13), ShotKind::Spark),
        Censer => WeaponRow { strikes: &[AroundOwner(3)], also: &[Heal(3, 1)],
            ..row(Tender, "Censer", "Hurts foes and heals friends within 3 tiles.", (3, 14, 16), ShotKind::Swing) },
        ArcRod => WeaponRow { strikes: &[Target, Others(3)],
            ..row(Tender, "Arc Rod", "A weak spark that leaps to three more enemies.", (6, 11, 17), ShotKind::Spark) },
    }
}

impl Class {
    pub fn weapons(self) -> impl Iterator<Item = Weapon> + Clone {
        Weapon::iter().filter(move |weapon| weapon.row().class == self)
    }

    pub fn first_weapon(self) -> Weapon {
        self.weapons().next().unwrap_or(Weapon::Cleaver)
    }
}
