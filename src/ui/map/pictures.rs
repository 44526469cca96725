//! Pixel art for the mine from near, four pixels to a tile's side.
//!
//! A picture stands on the bottom of its tile and faces east. `12` keeps one cell each for the sprite's two
//! glyphs, so that one legend serves every zoom and colour mode.

use crate::game::{Class, EnemyKind, FixtureKind, Loot};
use crate::ui::theme::{DARKNESS, Rgb};

#[derive(Clone, Copy, Debug, Default)]
pub struct SpritePixels(&'static [&'static str]);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpritePose {
    pub faces_west: bool,
    /// The foot that is off the ground.
    pub lifted: Option<SpriteLiftedFoot>,
    pub is_unlit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpriteLiftedFoot {
    Back,
    Front,
}

impl SpritePixels {
    pub const NONE: Self = Self(&[]);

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

    /// `None` where the ground shows through.
    pub fn pixel(self, x: i32, y: i32, role: Rgb, pose: SpritePose) -> Option<Rgb> {
        let x = if pose.faces_west { self.width() - 1 - x } else { x };
        let paint = self.0.get(usize::try_from(y).ok()?)?.as_bytes().get(usize::try_from(x).ok()?)?;
        let colour = match (paint, pose.lifted) {
            (b'a', Some(SpriteLiftedFoot::Back)) | (b'b', Some(SpriteLiftedFoot::Front)) => return None,
            (b'i' | b'1' | b'2', _) => role,
            (b'l', _) => role.toward(Rgb::hex(0xffffff), 50),
            (b'd' | b'a' | b'b', _) => role.toward(DARKNESS, 32),
            (b'k', _) => Rgb::hex(0x17131a),
            (b'n', _) => Rgb::hex(0x565664),
            (b'm', _) => Rgb::hex(0xb4bac8),
            (b'w', _) => Rgb::hex(0xfff8ec),
            (b's', _) => Rgb::hex(0xf2b88c),
            (b't', _) => Rgb::hex(0xb87a40),
            (b'g', _) => Rgb::hex(0xffd75f),
            (b'o', _) => Rgb::hex(0xf0641c),
            _ => return None,
        };
        Some(if pose.is_unlit { colour.toward(DARKNESS, 55) } else { colour })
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
    "si12d ",
    "si12dd",
]);

#[rustfmt::skip]
pub fn enemy(kind: EnemyKind) -> SpritePixels {
    SpritePixels(match kind {
        EnemyKind::Crawler => &[
            "a 12 b",
            " i12i ",
            "b ii a",
            " a  b ",
        ],
        EnemyKind::Spitter => &[
            " i12i ",
            "ii12ii",
            "ilkkli",
            "aa  bb",
        ],
        EnemyKind::Brute => &[
            "w      w",
            "wwiiiiww",
            " igiigi ",
            "diiiiiid",
            "ddi12idd",
            "lli12ill",
            "  dddd  ",
            " aa  bb ",
        ],
        EnemyKind::Snatcher => &[
            "ww    ww",
            "i  ll  i",
            "i giig i",
            " iiiiii ",
            "   12   ",
            "  d12d  ",
            " d    d ",
            "aa    bb",
        ],
        EnemyKind::Snuffer => &[
            "  ll  ",
            " liil ",
            "lkiikl",
            "iiiiii",
            "ii12ii",
            "di12id",
            "dddddd",
            "a bb a",
        ],
        _ => &[
            "   g  gg  g   ",
            "   gg gg gg   ",
            "   gggoogggg  ",
            "w  wwwwwwww  w",
            "ww wkkwwkkw ww",
            " idwkowwokwdi ",
            " iidwwkkwwdii ",
            "iiiddwwwwddiii",
            "ii ddd12ddd ii",
            "ww idd12ddi ww",
            "  iiddddddii  ",
            " aaia dd bibb ",
        ],
    })
}

#[rustfmt::skip]
pub fn loot(loot: Loot) -> SpritePixels {
    SpritePixels(match loot {
        Loot::Coal => &[
            " mn ",
            "n12m",
            "k12n",
        ],
        Loot::Ore => &[
            " wi ",
            "i12l",
            "d12d",
        ],
        Loot::Key => &[
            "lii     ",
            "i i12iil",
            "iid12 d ",
            "      d ",
            "        ",
        ],
        Loot::Item(_) => &[
            "liil",
            "d12d",
            "d12d",
        ],
    })
}

#[rustfmt::skip]
pub fn fixture(kind: FixtureKind) -> SpritePixels {
    SpritePixels(match kind {
        FixtureKind::Gate { .. } => &[
            "mnnm",
            "idid",
            "m12m",
            "m12m",
        ],
        FixtureKind::Lever { pulled: false } => &[
            "    oo",
            "    m ",
            "   m  ",
            " n12n ",
            "nn12nn",
        ],
        FixtureKind::Lever { pulled: true } => &[
            "ii    ",
            " mm   ",
            " n12n ",
            "nn12nn",
        ],
        FixtureKind::Switch { .. } => &[
            " ll ",
            "i12i",
            "i12i",
            " mm ",
            "nnnn",
        ],
        FixtureKind::Rubble => &[
            "  mw  ",
            " mmnm ",
            "mnmmnm",
            "nm12mn",
            "mn12nm",
        ],
        FixtureKind::Checkpoint { .. } => &[
            "tttt",
            "t gg",
            "t wg",
            "t   ",
            "t12i",
            "t12i",
            "t   ",
            "tt  ",
        ],
        FixtureKind::Lift => &[
            "   mm   ",
            "mmmmmmmm",
            "mn    nm",
            "m  12  m",
            "m  12  m",
            "m      m",
            "m      m",
            "m      m",
            "gkgkgkgk",
        ],
        FixtureKind::Turret => &[
            " i12mm",
            " i12  ",
            "  nn  ",
            " m  m ",
        ],
        FixtureKind::Flare { .. } => &[
            " w  ",
            "gwwg",
            "o12o",
            " 12 ",
        ],
        FixtureKind::Fire => &[
            "  o ",
            " og ",
            "ogwo",
            "o12o",
            "o12o",
        ],
    })
}
