//! Pixel art for the mine from near, four pixels to a tile's side.
//!
//! A picture stands on the bottom of its tile and faces east. `12` marks two cells for a seat's number, or for
//! a boss's glyphs where there are no colours to paint with.

use crate::game::Class;
use crate::ui::theme::{DARKNESS, Rgb};

/// One letter a pixel. `i` is the sprite's own colour, `l` lighter and `d` darker; `a` and `b` are its two feet.
/// The rest are blac`k`, iro`n`, `m`etal, `w`hite, `s`kin, `t`imber, `g`old, `o`range, `r`ed and gr`e`en.
#[derive(Clone, Copy, Debug, Default)]
pub struct SpritePixels(&'static [&'static str]);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpritePose {
    pub faces_west: bool,
    /// The foot that is off the ground.
    pub lifted: Option<SpriteLiftedFoot>,
    pub is_unlit: bool,
    /// It dims for a moment, and keeps its hue.
    pub is_hit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpriteLiftedFoot {
    Back,
    Front,
}

impl SpritePose {
    pub fn shade(self, colour: Rgb) -> Rgb {
        match self {
            Self { is_unlit: true, .. } => colour.toward(DARKNESS, 50),
            Self { is_hit: true, .. } => colour.toward(DARKNESS, 22),
            _ => colour,
        }
    }
}

impl SpritePixels {
    pub const NONE: Self = Self(&[]);

    pub const fn new(rows: &'static [&'static str]) -> Self {
        Self(rows)
    }

    pub fn width(self) -> i32 {
        self.0.first().map_or(0, |line| line.len() as i32)
    }

    pub fn height(self) -> i32 {
        self.0.len() as i32
    }

    /// The top left pixel of the glyphs.
    pub fn face(self) -> Option<(i32, i32)> {
        (0..).zip(self.0).find_map(|(y, line)| Some((line.find('1')? as i32, y)))
    }

    /// Whether a pixel is part of the outline, in which black is a hole.
    pub fn is_solid(self, x: i32, y: i32) -> bool {
        self.letter(x, y).is_some_and(|letter| !b" k".contains(&letter))
    }

    fn letter(self, x: i32, y: i32) -> Option<u8> {
        self.0.get(usize::try_from(y).ok()?)?.as_bytes().get(usize::try_from(x).ok()?).copied()
    }

    /// `None` where the ground shows through.
    pub fn pixel(self, x: i32, y: i32, role: Rgb, pose: SpritePose) -> Option<Rgb> {
        let x = if pose.faces_west { self.width() - 1 - x } else { x };
        let colour = match (self.letter(x, y)?, pose.lifted) {
            (b'a', Some(SpriteLiftedFoot::Back)) | (b'b', Some(SpriteLiftedFoot::Front)) => return None,
            (b'i' | b'1' | b'2', _) => role,
            (b'l', _) => role.toward(Rgb::hex(0xffffff), 35),
            (b'd' | b'a' | b'b', _) => role.toward(DARKNESS, 32),
            (b'k', _) => Rgb::hex(0x17131a),
            (b'n', _) => Rgb::hex(0x565664),
            (b'm', _) => Rgb::hex(0xb4bac8),
            (b'w', _) => Rgb::hex(0xfff8ec),
            (b's', _) => Rgb::hex(0xf2b88c),
            (b't', _) => Rgb::hex(0xb87a40),
            (b'g', _) => Rgb::hex(0xffd75f),
            (b'o', _) => Rgb::hex(0xf0641c),
            (b'r', _) => Rgb::hex(0xe0303c),
            (b'e', _) => Rgb::hex(0x7cf09a),
            _ => return None,
        };
        Some(pose.shade(colour))
    }
}

#[rustfmt::skip]
pub fn hero(class: Class) -> SpritePixels {
    SpritePixels(match class {
        Class::Warden => &[
            "w ii  ",
            "m ssmm",
            "ti12mg",
            " i12mm",
            " dddd ",
            " a  b ",
        ],
        Class::Scout => &[
            " lii  ",
            " iss t",
            " i12tw",
            "di12 t",
            " dddd ",
            " a  b ",
        ],
        Class::Sapper => &[
            " iiig ",
            "t ss  ",
            "ti12mm",
            "ti12i ",
            " dddd ",
            " a  b ",
        ],
        Class::Tender => &[
            "  ii g",
            " issiw",
            " i12it",
            " i12it",
            " iiiit",
            " addb ",
        ],
    })
}

#[rustfmt::skip]
pub const FALLEN: SpritePixels = SpritePixels(&[
    "si12id",
    "si12id",
]);
