//! What each thing looks like. No two share their glyphs, so colour is never all that tells them apart.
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
}

impl Sprite {
    pub const fn line(glyphs: [char; 2], role: ColourRole) -> Self {
        Self { glyphs, role, solid: false, figure: ["", " 12"], body: None, picture: SpritePixels::NONE }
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

pub fn hero(seat: SeatId, is_mine: bool) -> Sprite {
    Sprite {
        solid: is_mine, ..Sprite::line(['@', seat_digit(seat)], ColourRole::Seat(seat)).near(" 12", "▝▛▜▘")
    }
}

pub fn downed(seat: SeatId) -> Sprite {
    Sprite {
        picture: pictures::FALLEN, ..Sprite::block(['+', seat_digit(seat)], ColourRole::Danger).near("", "▄12▄")
    }
}

pub fn dead(seat: SeatId) -> Sprite {
    Sprite { picture: pictures::FALLEN, ..Sprite::line(['×', seat_digit(seat)], ColourRole::Dim) }
}

/// A dead hero, who rides with the cart.
pub fn wisp(seat: SeatId) -> Sprite {
    let picture = &["  l ", " lw ", "l12l", "i12i", " id ", "d   "];
    Sprite::line(['~', seat_digit(seat)], ColourRole::Seat(seat)).near("(12)", " ╲╱").pictured(picture)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use strum::IntoEnumIterator;

    use super::*;
    use crate::game::{EnemyKind, Fitting, PatchKind, SiteKind};

    fn pictured() -> Vec<Sprite> {
        let seat = SeatId::all().next().unwrap();
        let others = [downed(seat), wisp(seat), MOUND, MINER];
        (EnemyKind::iter().map(enemy).chain(SiteKind::iter().map(site)).chain(Fitting::iter().map(fitting)))
            .chain(every_loot().map(loot))
            .chain(LISTED_FIXTURES.into_iter().filter_map(fixture))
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
    fn every_picture_has_room_for_its_glyphs() {
        for Sprite { glyphs, picture, .. } in pictured() {
            assert!(picture.face().is_some(), "the picture of {glyphs:?} has no `12`");
        }
    }

    #[test]
    fn bosses_and_only_bosses_are_big() {
        assert!(EnemyKind::iter().all(|kind| enemy(kind).body.is_some() == kind.is_boss()));
    }
}
