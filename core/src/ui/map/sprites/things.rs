//! Loot and fixtures.

use super::Sprite;
use crate::game::{FixtureKind, GateLock, Item, Loot};
use crate::ui::theme::ColourRole::{Crew, Dim, Ember, Gold, Good, Violet};

#[rustfmt::skip]
pub fn loot(loot: Loot) -> Sprite {
    const BOX: &[&str] = &["iwwi", "wwww", "iwwi"];
    match loot {
        Loot::Coal => Sprite::line(['●', '•'], Dim).near(" ▗▖", "▗12▖").pictured(&[
            " mk ",
            "kkkm",
            "knkk",
        ]),
        Loot::Ore => Sprite::line(['◆', '$'], Gold).near(" ▗▖", "▗12▖").pictured(&[
            " wi ",
            "iiil",
            "diid",
        ]),
        Loot::Key => Sprite::block(['o', '¬'], Gold).near("╲  ╱", "▐12▌").pictured(&[
            "lii     ",
            "i iiiiil",
            "iidii d ",
            "      d ",
            "        ",
        ]),
        Loot::Item(Item::Bandage) => Sprite::line(['&', 'b'], Good).pictured(BOX),
        Loot::Item(Item::Firebomb) => Sprite::line(['&', 'f'], Good).pictured(BOX),
        Loot::Item(Item::Tonic) => Sprite::line(['&', 't'], Good).pictured(BOX),
        Loot::Item(Item::Patch) => Sprite::line(['&', 'p'], Good).pictured(BOX),
    }
}

#[rustfmt::skip]
pub fn fixture(kind: FixtureKind) -> Option<Sprite> {
    const BARS: &[&str] = &["mnnm", "idid", "miim", "miim"];
    Some(match kind {
        FixtureKind::Gate { open: true, .. } => return None,
        FixtureKind::Gate { lock: GateLock::Key, .. } => Sprite::line(['H', 'H'], Gold).near("╬12╬", "╬╬╬╬").pictured(BARS),
        FixtureKind::Gate { lock: GateLock::Levers, .. } => Sprite::line(['I', 'I'], Violet).near("╬12╬", "╬╬╬╬").pictured(BARS),
        FixtureKind::Lever { pulled: false } => Sprite::block(['o', '/'], Violet).near("   ●", "▟12▙").pictured(&[
            "    oo",
            "    m ",
            "   m  ",
            " niin ",
            "nniinn",
        ]),
        FixtureKind::Lever { pulled: true } => Sprite::line(['\\', 'o'], Good).near("●", "▄12▄").pictured(&[
            "ii    ",
            " mm   ",
            " niin ",
            "nniinn",
        ]),
        FixtureKind::Switch { long_way } => Sprite::block(['╪', if long_way { 'L' } else { 'S' }], Violet).pictured(&[
            " ll ",
            "iiii",
            "iiii",
            " mm ",
            "nnnn",
        ]),
        FixtureKind::Rubble => Sprite::line(['▲', '▄'], Dim).near("▗12▖", "▟█▙█").pictured(&[
            "  mw  ",
            " mmnm ",
            "mnmmnm",
            "nmiimn",
            "mniinm",
        ]),
        FixtureKind::Checkpoint { passed } => Sprite::line(['│', '▶'], if passed { Good } else { Dim })
            .near(" 12", " │").pictured(&[
            "tttt",
            "t gg",
            "t wg",
            "t   ",
            "tiii",
            "tiii",
            "t   ",
            "tt  ",
        ]),
        FixtureKind::Lift => Sprite::block(['↑', '↑'], Good).near("▛12▜", "▙▄▄▟").pictured(&[
            "   mm   ",
            "mmmmmmmm",
            "mn    nm",
            "m  ii  m",
            "m  ii  m",
            "m      m",
            "m      m",
            "m      m",
            "gkgkgkgk",
        ]),
        FixtureKind::Turret => Sprite::line(['T', '¬'], Crew).near(" 12━", " ╱╲").pictured(&[
            " iiimm",
            " iii  ",
            "  nn  ",
            " m  m ",
        ]),
        FixtureKind::Flare { .. } => Sprite::line(['i', '*'], Gold).pictured(&[
            " g  ",
            " o  ",
        ]),
        FixtureKind::Fire => Sprite::line(['▲', '^'], Ember).near(" ▟▖", "▟12▙").pictured(&[
            "  o ",
            " og ",
            "ogwo",
            "oiio",
            "oiio",
        ]),
    })
}

pub fn fixture_name(kind: FixtureKind) -> &'static str {
    match kind {
        FixtureKind::Gate { lock: GateLock::Key, .. } => "locked gate",
        FixtureKind::Gate { lock: GateLock::Levers, .. } => "lever gate",
        FixtureKind::Lever { .. } => "lever",
        FixtureKind::Switch { long_way: true } => "fork: long",
        FixtureKind::Switch { long_way: false } => "fork: short",
        FixtureKind::Rubble => "rubble",
        FixtureKind::Checkpoint { .. } => "checkpoint",
        FixtureKind::Lift => "lift",
        FixtureKind::Turret => "turret",
        FixtureKind::Flare { .. } => "flare",
        FixtureKind::Fire => "fire",
    }
}

pub fn loot_name(loot: Loot) -> String {
    match loot {
        Loot::Coal => "coal".to_owned(),
        Loot::Ore => "ore".to_owned(),
        Loot::Key => "key".to_owned(),
        Loot::Item(item) => item.to_string(),
    }
}
