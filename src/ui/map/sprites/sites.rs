//! The sites off the rail. Each wears a star, so that one is known for a site before it is known which.

use super::Sprite;
use crate::game::SiteKind;
use crate::ui::theme::ColourRole::{self, Cold, Dim, Ember, Gold, Good, Violet};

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
            "tt12tt",
            "tg12gt",
        ]),
        SiteKind::Seam => starred('$', Gold).pictured(&[
            "  ngm ",
            " nmngn",
            "ngnwnm",
            "mnngnn",
            "ng12gn",
            "nn12nn",
        ]),
        SiteKind::Shrine => starred('s', Violet).pictured(&[
            "  ll  ",
            " liil ",
            " lkkl ",
            "  ii  ",
            "r mm r",
            "w nn w",
            "nm12mn",
            "nn12nn",
        ]),
        SiteKind::TrappedMiner => starred('m', Good).pictured(&[
            "  gg s",
            "  ss i",
            "mniiim",
            "nmnmnn",
            "mn12nm",
            "nm12mn",
        ]),
        SiteKind::Nest => starred('n', Violet).pictured(&[
            "  dd  ",
            " dlsd ",
            "dsiild",
            "ilddsi",
            "di12id",
            "ds12sd",
        ]),
        SiteKind::Vault => starred('v', Gold).pictured(&[
            " mmmmmm ",
            "mnnnnnnm",
            "mn gg nm",
            "mngkkgnm",
            "mn gg nm",
            "mnnnnnnm",
            "mgn12ngm",
            "mmm12mmm",
        ]),
        SiteKind::Lair => starred('l', Violet).pictured(&[
            "  nnnn  ",
            " nkkkkn ",
            "nkrkkrkn",
            "nkkkkkkn",
            "nkk12kkn",
            "wnw12wnw",
        ]),
        SiteKind::Bunker => starred('b', Ember).pictured(&[
            " knkn ",
            "tnkmkt",
            "tttttt",
            " tkkt ",
            "tt12tt",
            "t 12 t",
        ]),
        SiteKind::Spring => starred('+', Good).pictured(&[
            "  wc  ",
            " c  c ",
            "c cw c",
            "mccccm",
            "nc12cn",
            "nn12nn",
        ]),
        SiteKind::Forge => starred('f', Ember).pictured(&[
            "  og  ",
            "mmwmmm",
            " nmmn ",
            "  nn  ",
            "no12on",
            "nn12nn",
        ]),
        SiteKind::HushStone => starred('h', Cold).pictured(&[
            "  mm  ",
            " mnnm ",
            " nlin ",
            " ninn ",
            " nlin ",
            " nnin ",
            " n12n ",
            "nn12nn",
        ]),
    }
}

pub fn used_site(kind: SiteKind) -> Sprite {
    let fresh = site(kind);
    Sprite { glyphs: ['_', fresh.glyphs[1]], role: Dim, solid: false, ..fresh }.near("", "▗12▖")
}
