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
    "tiit",
    "miim",
]);

#[rustfmt::skip]
pub fn fitting(fitting: Fitting) -> Sprite {
    match fitting {
        Fitting::Plough => wagon('P').pictured(&[
            "m   ",
            "mm  ",
            "mmm ",
            "nnnm",
            "tiit",
            "miim",
        ]),
        Fitting::Bell => wagon('B').pictured(&[
            " tt ",
            " gg ",
            "gggg",
            "  o ",
            "tiit",
            "miim",
        ]),
        Fitting::BoilerGun => wagon('G').pictured(&[
            "  mw",
            " mm ",
            "nn  ",
            "nnn ",
            "tiit",
            "miim",
        ]),
        Fitting::Plating => wagon('A').pictured(&[
            "mnnm",
            "nmmn",
            "mnnm",
            "tiit",
            "miim",
        ]),
        Fitting::Mirror => wagon('M').pictured(&[
            " ww ",
            "wmww",
            " ww ",
            " nn ",
            "tiit",
            "miim",
        ]),
        Fitting::Kettle => wagon('K').pictured(&[
            " w  ",
            "  w ",
            "mmmn",
            " mm ",
            "tiit",
            "miim",
        ]),
        Fitting::Hopper => wagon('H').pictured(&[
            "knkn",
            "tkkt",
            "tttt",
            " tt ",
            "tiit",
            "miim",
        ]),
        Fitting::Brazier => wagon('F').pictured(&[
            " o  ",
            " go ",
            "ogwo",
            "nnnn",
            "tiit",
            "miim",
        ]),
    }
}
