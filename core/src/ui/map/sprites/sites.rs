//! The sites off the rail. Each wears a star, so that one is known for a site before it is known which.

use super::Sprite;
use crate::game::SiteKind;
use crate::ui::theme::ColourRole::{self, Dim, Ember, Gold, Good, Violet};

pub const SITE_MARK: char = '★';

const fn starred(letter: char, role: ColourRole) -> Sprite {
    Sprite::block([SITE_MARK, letter], role).near("▟▀▀▙", "█12█")
}

/// Those that have a price or bite back are violet.
#[rustfmt::skip]
pub fn site(kind: SiteKind) -> Sprite {
    match kind {
        SiteKind::Cache => starred('c', Gold).pictured(&[
            " tttt ",
            "tggggt",
            "ttiitt",
            "tgiigt",
        ]),
        SiteKind::Seam => starred('$', Gold).pictured(&[
            "  ngm ",
            " nmngn",
            "ngnwnm",
            "mnngnn",
            "ngiign",
            "nniinn",
        ]),
        SiteKind::Shrine => starred('s', Violet).pictured(&[
            "  ll  ",
            " liil ",
            " lkkl ",
            "  ii  ",
            "r mm r",
            "w nn w",
            "nmiimn",
            "nniinn",
        ]),
        SiteKind::TrappedMiner => starred('m', Good).pictured(&[
            "  gg s",
            "  ss i",
            "mniiim",
            "nmnmnn",
            "mniinm",
            "nmiimn",
        ]),
        SiteKind::Nest => starred('n', Violet).pictured(&[
            "  dd  ",
            " dlsd ",
            "dsiild",
            "ilddsi",
            "diiiid",
            "dsiisd",
        ]),
        SiteKind::Vault => starred('v', Gold).pictured(&[
            " mmmmmm ",
            "mnnnnnnm",
            "mn gg nm",
            "mngkkgnm",
            "mn gg nm",
            "mnnnnnnm",
            "mgniingm",
            "mmmiimmm",
        ]),
        SiteKind::Lair => starred('l', Violet).pictured(&[
            "  nnnn  ",
            " nkkkkn ",
            "nkrkkrkn",
            "nkkkkkkn",
            "nkkiikkn",
            "wnwiiwnw",
        ]),
        SiteKind::Bunker => starred('b', Ember).pictured(&[
            " knkn ",
            "tnkmkt",
            "tttttt",
            " tkkt ",
            "ttiitt",
            "t ii t",
        ]),
        SiteKind::Spring => starred('+', Good).pictured(&[
            "  we  ",
            " e  e ",
            "e ew e",
            "meeeem",
            "neiien",
            "nniinn",
        ]),
        SiteKind::Forge => starred('f', Ember).pictured(&[
            "  og  ",
            "mmwmmm",
            " nmmn ",
            "  nn  ",
            "noiion",
            "nniinn",
        ]),
        SiteKind::HushStone => starred('h', Good).pictured(&[
            "  mm  ",
            " mnnm ",
            " nlin ",
            " ninn ",
            " nlin ",
            " nnin ",
            " niin ",
            "nniinn",
        ]),
        SiteKind::Geode => starred('g', Gold).pictured(&[
            "  ww  ",
            " wlll ",
            "nlwiin",
            "niilin",
            " nnnn ",
        ]),
        SiteKind::Points => starred('p', Good).pictured(&[
            "iii   ",
            "iiii  ",
            "iii   ",
            "m     ",
            "m   m ",
            "nnnnnn",
        ]),
        SiteKind::Breach => starred('x', Violet).pictured(&[
            " n  n ",
            "nikkin",
            "ikkkki",
            "ikkkki",
            "nikkin",
        ]),
        SiteKind::Beacon => starred('i', Good).pictured(&[
            " i  i ",
            " iwwi ",
            " iiii ",
            "  mm  ",
            "  mm  ",
            " nnnn ",
        ]),
        SiteKind::Prop => starred('t', Good).pictured(&[
            "iiiiii",
            " itti ",
            "  tt  ",
            "  tt  ",
            "  tt  ",
            " nnnn ",
        ]),
        SiteKind::Egg => starred('e', Violet).pictured(&[
            "  ll  ",
            " lwll ",
            " llil ",
            " liii ",
            "  dd  ",
        ]),
    }
}

pub fn used_site(kind: SiteKind) -> Sprite {
    let fresh = site(kind);
    Sprite { glyphs: ['_', fresh.glyphs[1]], role: Dim, solid: false, ..fresh }.near("", "▗12▖")
}
