//! What each thing looks like. No two share their glyphs, so colour is never all that tells them apart.

use super::pictures::{self, SpritePixels};
use crate::game::{EnemyKind, FixtureKind, GateLock, Item, Loot, SeatId};
use crate::ui::paint::{TextRow, bold, solid};
use crate::ui::theme::ColourRole;

#[derive(Clone, Copy, Debug)]
pub struct Sprite {
    pub glyphs: [char; 2],
    pub role: ColourRole,
    /// Dark on a coloured block, for what must catch the eye.
    pub solid: bool,
    /// Its whole tile from near in 16 colours or none, where `12` stands for the two glyphs.
    pub figure: [&'static str; 2],
    pub picture: SpritePixels,
}

impl Sprite {
    pub const fn line(glyphs: [char; 2], role: ColourRole) -> Self {
        Self { glyphs, role, solid: false, figure: ["", " 12"], picture: SpritePixels::NONE }
    }

    pub const fn block(glyphs: [char; 2], role: ColourRole) -> Self {
        Self { solid: true, ..Self::line(glyphs, role) }
    }

    const fn near(self, upper: &'static str, lower: &'static str) -> Self {
        Self { figure: [upper, lower], ..self }
    }

    pub const fn pictured(self, picture: SpritePixels) -> Self {
        Self { picture, ..self }
    }

    /// The sprite within a line of text.
    pub fn row(self) -> TextRow {
        let glyphs = String::from_iter(self.glyphs);
        if self.solid { solid(self.role, glyphs) } else { bold(self.role, glyphs) }
    }
}

pub const CART: Sprite = Sprite::line(['▙', '▟'], ColourRole::Ember).near("▙12▟", "▜██▛");
pub const DANGER: Sprite = Sprite::line(['╱', '╱'], ColourRole::Danger);

/// What surrounds the boss's own tile.
pub const BOSS_FAR: &[&str] = &[" ╲▄▄╱ ", "<█  █>", " ╱▀▀╲ "];
pub const BOSS_NEAR: &[&str] =
    &["  ▙ ▟▙▟▙ ▟  ", "▖ ▜██████▛ ▗", "▜▄██    ██▄▛", " ▀██    ██▀ ", "  ▟▛▜██▛▜▙  ", " ▟▛      ▜▙ "];

fn seat_digit(seat: SeatId) -> char {
    char::from(b'0' + seat.number())
}

pub fn hero(seat: SeatId, is_mine: bool) -> Sprite {
    Sprite {
        solid: is_mine, ..Sprite::line(['@', seat_digit(seat)], ColourRole::Seat(seat)).near(" 12", "▝▛▜▘")
    }
}

pub fn downed(seat: SeatId) -> Sprite {
    Sprite::block(['+', seat_digit(seat)], ColourRole::Danger).near("", "▄12▄").pictured(pictures::FALLEN)
}

pub fn dead(seat: SeatId) -> Sprite {
    Sprite::line(['×', seat_digit(seat)], ColourRole::Dim).pictured(pictures::FALLEN)
}

pub fn enemy(kind: EnemyKind) -> Sprite {
    match kind {
        EnemyKind::Crawler => Sprite::line(['>', '<'], ColourRole::Danger).near("╲12╱", "╱╱╲╲"),
        EnemyKind::Spitter => Sprite::line(['o', 'O'], ColourRole::Good).near("(12)", "╰──╯"),
        EnemyKind::Brute => Sprite::block(['M', 'M'], ColourRole::Danger).near("▟12▙", "█▀▀█"),
        EnemyKind::Snatcher => Sprite::block(['}', '{'], ColourRole::Violet).near("▚12▞", "▞▀▀▚"),
        EnemyKind::Snuffer => Sprite::block(['(', ')'], ColourRole::Cold).near("▟12▙", "▚▚▞▞"),
        EnemyKind::Boss => Sprite::block(['W', 'W'], ColourRole::Danger).near("█12█", "▙▚▞▟"),
        _ => enemy(kind.stand_in()),
    }
    .pictured(pictures::enemy(kind))
}

pub fn loot(loot: Loot) -> Sprite {
    match loot {
        Loot::Coal => Sprite::line(['●', '•'], ColourRole::Text).near(" ▗▖", "▗12▖"),
        Loot::Ore => Sprite::line(['◆', '$'], ColourRole::Gold).near(" ▗▖", "▗12▖"),
        Loot::Key => Sprite::block(['o', '¬'], ColourRole::Gold).near("╲  ╱", "▐12▌"),
        Loot::Item(Item::Bandage) => Sprite::line(['&', 'b'], ColourRole::Cold),
        Loot::Item(Item::Firebomb) => Sprite::line(['&', 'f'], ColourRole::Cold),
        Loot::Item(Item::Tonic) => Sprite::line(['&', 't'], ColourRole::Cold),
        Loot::Item(Item::Patch) => Sprite::line(['&', 'p'], ColourRole::Cold),
    }
    .pictured(pictures::loot(loot))
}

pub fn fixture(kind: FixtureKind) -> Option<Sprite> {
    let sprite = match kind {
        FixtureKind::Gate { open: true, .. } => return None,
        FixtureKind::Gate { lock: GateLock::Key, .. } => {
            Sprite::line(['H', 'H'], ColourRole::Gold).near("╬12╬", "╬╬╬╬")
        }
        FixtureKind::Gate { lock: GateLock::Levers, .. } => {
            Sprite::line(['I', 'I'], ColourRole::Cold).near("╬12╬", "╬╬╬╬")
        }
        FixtureKind::Lever { pulled: false } => Sprite::block(['o', '/'], ColourRole::Cold).near("   ●", "▟12▙"),
        FixtureKind::Lever { pulled: true } => Sprite::line(['\\', 'o'], ColourRole::Good).near("●", "▄12▄"),
        FixtureKind::Switch { long_way } => Sprite::block(['Y', if long_way { 'L' } else { 'S' }], ColourRole::Cold),
        FixtureKind::Rubble => Sprite::line(['▲', '▄'], ColourRole::Text).near("▗12▖", "▟█▙█"),
        FixtureKind::Checkpoint { passed } => {
            Sprite::line(['│', '▶'], if passed { ColourRole::Good } else { ColourRole::Text }).near(" 12", " │")
        }
        FixtureKind::Lift => Sprite::block(['↑', '↑'], ColourRole::Good).near("▛12▜", "▙▄▄▟"),
        FixtureKind::Turret => Sprite::line(['T', '¬'], ColourRole::Cold).near(" 12━", " ╱╲"),
        FixtureKind::Flare { .. } => Sprite::line(['i', '*'], ColourRole::Gold),
        FixtureKind::Fire => Sprite::line(['▲', '^'], ColourRole::Ember).near(" ▟▖", "▟12▙"),
    };
    Some(sprite.pictured(pictures::fixture(kind)))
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
