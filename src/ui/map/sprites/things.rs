//! Loot and fixtures.

use strum::IntoEnumIterator;

use super::Sprite;
use crate::game::{FixtureKind, GateLock, Item, Loot};
use crate::ui::theme::ColourRole::{Cold, Ember, Gold, Good, Text};

/// One of each fixture that the legend explains.
pub const LISTED_FIXTURES: [FixtureKind; 11] = [
    FixtureKind::Gate { lock: GateLock::Key, open: false },
    FixtureKind::Gate { lock: GateLock::Levers, open: false },
    FixtureKind::Lever { pulled: false },
    FixtureKind::Switch { long_way: false },
    FixtureKind::Switch { long_way: true },
    FixtureKind::Rubble,
    FixtureKind::Checkpoint { passed: false },
    FixtureKind::Lift,
    FixtureKind::Turret,
    FixtureKind::Flare { light: 0 },
    FixtureKind::Fire,
];

pub fn every_loot() -> impl Iterator<Item = Loot> {
    [Loot::Coal, Loot::Ore, Loot::Key].into_iter().chain(Item::iter().map(Loot::Item))
}

#[rustfmt::skip]
pub fn loot(loot: Loot) -> Sprite {
    const BOX: &[&str] = &["liil", "d12d", "d12d"];
    match loot {
        Loot::Coal => Sprite::line(['●', '•'], Text).near(" ▗▖", "▗12▖").pictured(&[
            " mn ",
            "n12m",
            "k12n",
        ]),
        Loot::Ore => Sprite::line(['◆', '$'], Gold).near(" ▗▖", "▗12▖").pictured(&[
            " wi ",
            "i12l",
            "d12d",
        ]),
        Loot::Key => Sprite::block(['o', '¬'], Gold).near("╲  ╱", "▐12▌").pictured(&[
            "lii     ",
            "i i12iil",
            "iid12 d ",
            "      d ",
            "        ",
        ]),
        Loot::Item(Item::Bandage) => Sprite::line(['&', 'b'], Cold).pictured(BOX),
        Loot::Item(Item::Firebomb) => Sprite::line(['&', 'f'], Cold).pictured(BOX),
        Loot::Item(Item::Tonic) => Sprite::line(['&', 't'], Cold).pictured(BOX),
        Loot::Item(Item::Patch) => Sprite::line(['&', 'p'], Cold).pictured(BOX),
    }
}

#[rustfmt::skip]
pub fn fixture(kind: FixtureKind) -> Option<Sprite> {
    const BARS: &[&str] = &["mnnm", "idid", "m12m", "m12m"];
    Some(match kind {
        FixtureKind::Gate { open: true, .. } => return None,
        FixtureKind::Gate { lock: GateLock::Key, .. } => Sprite::line(['H', 'H'], Gold).near("╬12╬", "╬╬╬╬").pictured(BARS),
        FixtureKind::Gate { lock: GateLock::Levers, .. } => Sprite::line(['I', 'I'], Cold).near("╬12╬", "╬╬╬╬").pictured(BARS),
        FixtureKind::Lever { pulled: false } => Sprite::block(['o', '/'], Cold).near("   ●", "▟12▙").pictured(&[
            "    oo",
            "    m ",
            "   m  ",
            " n12n ",
            "nn12nn",
        ]),
        FixtureKind::Lever { pulled: true } => Sprite::line(['\\', 'o'], Good).near("●", "▄12▄").pictured(&[
            "ii    ",
            " mm   ",
            " n12n ",
            "nn12nn",
        ]),
        FixtureKind::Switch { long_way } => Sprite::block(['Y', if long_way { 'L' } else { 'S' }], Cold).pictured(&[
            " ll ",
            "i12i",
            "i12i",
            " mm ",
            "nnnn",
        ]),
        FixtureKind::Rubble => Sprite::line(['▲', '▄'], Text).near("▗12▖", "▟█▙█").pictured(&[
            "  mw  ",
            " mmnm ",
            "mnmmnm",
            "nm12mn",
            "mn12nm",
        ]),
        FixtureKind::Checkpoint { passed } => Sprite::line(['│', '▶'], if passed { Good } else { Text })
            .near(" 12", " │").pictured(&[
            "tttt",
            "t gg",
            "t wg",
            "t   ",
            "t12i",
            "t12i",
            "t   ",
            "tt  ",
        ]),
        FixtureKind::Lift => Sprite::block(['↑', '↑'], Good).near("▛12▜", "▙▄▄▟").pictured(&[
            "   mm   ",
            "mmmmmmmm",
            "mn    nm",
            "m  12  m",
            "m  12  m",
            "m      m",
            "m      m",
            "m      m",
            "gkgkgkgk",
        ]),
        FixtureKind::Turret => Sprite::line(['T', '¬'], Cold).near(" 12━", " ╱╲").pictured(&[
            " i12mm",
            " i12  ",
            "  nn  ",
            " m  m ",
        ]),
        FixtureKind::Flare { .. } => Sprite::line(['i', '*'], Gold).pictured(&[
            " w  ",
            "gwwg",
            "o12o",
            " 12 ",
        ]),
        FixtureKind::Fire => Sprite::line(['▲', '^'], Ember).near(" ▟▖", "▟12▙").pictured(&[
            "  o ",
            " og ",
            "ogwo",
            "o12o",
            "o12o",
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
