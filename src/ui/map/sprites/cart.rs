//! The cart, and the wagons in which it pulls its fittings and its rescued miners.

use super::Sprite;
use crate::game::Fitting;
use crate::ui::theme::ColourRole::{Dim, Ember, Good};

pub const CART: Sprite = Sprite::line(['▙', '▟'], Ember).near("▙12▟", "▜██▛");

const fn wagon(letter: char) -> Sprite {
    Sprite::line(['=', letter], Dim).near("▖12▗", "▜▀▀▛")
}

#[rustfmt::skip]
pub const MINER: Sprite = Sprite { role: Good, ..wagon('m') }.pictured(&[
    " gg ",
    " ssm",
    " iit",
    " ii ",
    "t12t",
    "m12m",
]);

#[rustfmt::skip]
pub fn fitting(fitting: Fitting) -> Sprite {
    match fitting {
        Fitting::Plough => wagon('P').pictured(&[
            "m   ",
            "mm  ",
            "mmm ",
            "nnnm",
            "t12t",
            "m12m",
        ]),
        Fitting::Bell => wagon('B').pictured(&[
            " tt ",
            " gg ",
            "gggg",
            "  o ",
            "t12t",
            "m12m",
        ]),
        Fitting::BoilerGun => wagon('G').pictured(&[
            "  mw",
            " mm ",
            "nn  ",
            "nnn ",
            "t12t",
            "m12m",
        ]),
        Fitting::Plating => wagon('A').pictured(&[
            "mnnm",
            "nmmn",
            "mnnm",
            "t12t",
            "m12m",
        ]),
        Fitting::Mirror => wagon('M').pictured(&[
            " ww ",
            "wcww",
            " ww ",
            " nn ",
            "t12t",
            "m12m",
        ]),
        Fitting::Kettle => wagon('K').pictured(&[
            " w  ",
            "  w ",
            "mmmn",
            " mm ",
            "t12t",
            "m12m",
        ]),
        Fitting::Hopper => wagon('H').pictured(&[
            "knkn",
            "tkkt",
            "tttt",
            " tt ",
            "t12t",
            "m12m",
        ]),
        Fitting::Brazier => wagon('F').pictured(&[
            " o  ",
            " go ",
            "ogwo",
            "nnnn",
            "t12t",
            "m12m",
        ]),
    }
}
