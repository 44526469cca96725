//! What each thing looks like. No two share their glyphs, so colour is never all that tells them apart.
//!
//! The player is white, the rest of the crew and its turrets are blue, and enemies are red. Nothing else is, and no
//! status or hit changes that.
//!
//! One entry holds all of a thing's looks: its two glyphs, its colour, its figure and its picture.

mod cart;
mod enemies;
mod signs;
mod sites;
mod things;

pub use self::cart::*;
pub use self::enemies::*;
pub use self::signs::*;
pub use self::sites::*;
pub use self::things::*;
use super::pictures::{self, SpritePixels};
use crate::game::SeatId;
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
    /// A boss from afar: three lines of eight columns, centred on its glyphs.
    pub body: Option<[&'static str; 3]>,
    pub picture: SpritePixels,
    /// Whether its glyphs, which are a seat's number, go on its picture too.
    pub is_numbered: bool,
}

impl Sprite {
    pub const fn line(glyphs: [char; 2], role: ColourRole) -> Self {
        Self {
            glyphs,
            role,
            solid: false,
            figure: ["", " 12"],
            body: None,
            picture: SpritePixels::NONE,
            is_numbered: false,
        }
    }

    pub const fn block(glyphs: [char; 2], role: ColourRole) -> Self {
        Self { solid: true, ..Self::line(glyphs, role) }
    }

    const fn near(self, upper: &'static str, lower: &'static str) -> Self {
        Self { figure: [upper, lower], ..self }
    }

    const fn big(self, body: [&'static str; 3]) -> Self {
        Self { body: Some(body), ..self }
    }

    /// The letters are explained at [`SpritePixels`].
    const fn pictured(self, rows: &'static [&'static str]) -> Self {
        Self { picture: SpritePixels::new(rows), ..self }
    }

    /// The sprite within a line of text.
    pub fn row(self) -> TextRow {
        let glyphs = String::from_iter(self.glyphs);
        if self.solid { solid(self.role, glyphs) } else { bold(self.role, glyphs) }
    }
}

fn seat_digit(seat: SeatId) -> char {
    char::from(b'0' + seat.number())
}

fn numbered(sign: char, seat: SeatId, is_mine: bool) -> Sprite {
    let role = if is_mine { ColourRole::You } else { ColourRole::Crew };
    Sprite { solid: is_mine, is_numbered: true, ..Sprite::line([sign, seat_digit(seat)], role) }
}

pub fn hero(seat: SeatId, is_mine: bool) -> Sprite {
    numbered('@', seat, is_mine).near(" 12", "▝▛▜▘")
}

pub fn downed(seat: SeatId, is_mine: bool) -> Sprite {
    Sprite { picture: pictures::FALLEN, solid: true, ..numbered('+', seat, is_mine).near("", "▄12▄") }
}

/// A dead hero, who rides with the cart.
pub fn wisp(seat: SeatId, is_mine: bool) -> Sprite {
    numbered('~', seat, is_mine).near("(12)", " ╲╱").pictured(&["  l ", " lw ", "l12l", "i12i", " id ", "d   "])
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use strum::IntoEnumIterator;

    use super::*;
    use crate::game::{EnemyKind, Fitting, FixtureKind, GateLock, Item, Loot, PatchKind, SiteKind};

    const FIXTURES: [FixtureKind; 11] = [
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

    fn pictured() -> Vec<Sprite> {
        let seat = SeatId::all().next().unwrap();
        let others = [downed(seat, false), wisp(seat, false), MOUND, MINER];
        (EnemyKind::iter().map(enemy).chain(SiteKind::iter().map(site)).chain(Fitting::iter().map(fitting)))
            .chain([Loot::Coal, Loot::Ore, Loot::Key].into_iter().chain(Item::iter().map(Loot::Item)).map(loot))
            .chain(FIXTURES.into_iter().filter_map(fixture))
            .chain(others)
            .collect()
    }

    #[test]
    fn no_two_things_share_their_glyphs() {
        let mut seen = BTreeSet::new();
        for sprite in pictured().into_iter().chain(PatchKind::iter().map(patch)).chain([CART, DANGER]) {
            assert!(seen.insert(sprite.glyphs), "{:?} is used twice", sprite.glyphs);
        }
    }

    #[test]
    fn a_picture_has_room_for_the_glyphs_that_go_on_it() {
        for sprite in pictured().into_iter().filter(|sprite| sprite.is_numbered || sprite.body.is_some()) {
            assert!(sprite.picture.face().is_some(), "the picture of {:?} has no `12`", sprite.glyphs);
        }
    }

    #[test]
    fn only_enemies_have_their_colour() {
        let red: Vec<_> = pictured().into_iter().filter(|it| it.role == ColourRole::Foe).map(|it| it.glyphs).collect();
        let enemies: Vec<_> = EnemyKind::iter().map(enemy).chain([MOUND]).map(|sprite| sprite.glyphs).collect();
        assert_eq!(red, enemies);
    }

    #[test]
    fn a_more_dangerous_enemy_is_always_larger() {
        let size = |kind| enemy(kind).picture.width() * enemy(kind).picture.height();
        for (one, other) in EnemyKind::iter().flat_map(|one| EnemyKind::iter().map(move |other| (one, other))) {
            assert!(one.rank() <= other.rank() || size(one) > size(other), "{one} is no larger than {other}");
        }
    }

    #[test]
    fn bosses_and_only_bosses_are_big() {
        assert!(EnemyKind::iter().all(|kind| enemy(kind).body.is_some() == kind.is_boss()));
    }
}
