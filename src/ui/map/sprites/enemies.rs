//! Every enemy's looks. A new enemy needs one entry here, and nothing else in `ui`.

use super::Sprite;
use crate::game::EnemyKind;
use crate::ui::theme::ColourRole::{Cold, Danger, Dim, Ember, Gold, Good, Text, Violet};

/// Elites and bosses are blocks, and the rest are lines.
#[rustfmt::skip]
pub fn enemy(kind: EnemyKind) -> Sprite {
    match kind {
        EnemyKind::Crawler => Sprite::line(['>', '<'], Danger).near("╲12╱", "╱╱╲╲").pictured(&[
            "a 12 b",
            " i12i ",
            "b ii a",
            " a  b ",
        ]),
        EnemyKind::Spitter => Sprite::line(['o', 'O'], Good).near("(12)", "╰──╯").pictured(&[
            " i12i ",
            "ii12ii",
            "ilkkli",
            "aa  bb",
        ]),
        EnemyKind::Moth => Sprite::line(['w', 'w'], Text).near("▚12▞", "").pictured(&[
            "la  bl",
            "li12il",
            " d12d ",
            "  kk  ",
            "      ",
        ]),
        EnemyKind::Shieldback => Sprite::line(['B', 'B'], Danger).near("▟12▙", "▘▘▝▝").pictured(&[
            " nmmn ",
            "nmnnmn",
            "nd12dm",
            "id12gm",
            " iiii ",
            "a b a ",
        ]),
        EnemyKind::Bloater => Sprite::line(['8', '8'], Good).near("▟12▙", "▜██▛").pictured(&[
            "  llll  ",
            " liigil ",
            "lig12iil",
            "iii12gii",
            "digiiiid",
            " diikkd ",
            "  dddd  ",
            "  a  b  ",
        ]),
        EnemyKind::Leaper => Sprite::line(['J', 'L'], Danger).near("╱12╲", "╲  ╱").pictured(&[
            "l      l",
            "il gg li",
            "i i12i i",
            "i d12d i",
            "d  ww  d",
            "aa    bb",
        ]),
        EnemyKind::Pilferer => Sprite::line(['q', 'p'], Gold).near("╲12╱", " ╱╲").pictured(&[
            "l    l",
            "ikiiki",
            "tt12i ",
            "tt12is",
            " dddd ",
            "a   b ",
        ]),
        EnemyKind::Burrower => Sprite::line(['U', 'U'], Ember).near("▚12▞", "▄██▄").pictured(&[
            " w  w ",
            "wikkiw",
            " i12i ",
            " d12d ",
            "tiiiit",
            "tnttnt",
        ]),
        EnemyKind::Mender => Sprite::line(['t', 't'], Good).near(" 12┼", "▟██▙").pictured(&[
            "  dd e",
            " dkkde",
            "di12it",
            "di12it",
            "diiiit",
            "adddb ",
        ]),
        EnemyKind::Shade => Sprite::line(['"', '"'], Violet).near("░12░", "░░░░").pictured(&[
            " dddd ",
            "dwddwd",
            "kd12dk",
            "dk12kd",
            "k dk d",
            " a  b ",
        ]),
        EnemyKind::Lancer => Sprite::line(['L', '='], Danger).near(" 12━", " ╱╲").pictured(&[
            "   ll   ",
            "   ig   ",
            "tti12mmw",
            "  i12i  ",
            "  d  d  ",
            " aa  bb ",
        ]),
        EnemyKind::Howler => Sprite::line(['C', '<'], Violet).near(" 12)", "▟▀▀▙").pictured(&[
            "    lw  ",
            "   igkk ",
            "  iiikw ",
            "l iiii  ",
            "iii12i  ",
            " di12d  ",
            " d   d  ",
            "aa   bb ",
        ]),
        EnemyKind::Weaver => Sprite::line(['X', 'X'], Text).near("╲12╱", "╱▀▀╲").pictured(&[
            "a  dd  b",
            " a rr b ",
            "bii12iia",
            "  d12d  ",
            " a    b ",
            "b      a",
        ]),
        EnemyKind::Brute => Sprite::block(['M', 'M'], Danger).near("▟12▙", "█▀▀█").pictured(&[
            "w      w",
            "wwiiiiww",
            " igiigi ",
            "diiiiiid",
            "ddi12idd",
            "lli12ill",
            "  dddd  ",
            " aa  bb ",
        ]),
        EnemyKind::Snatcher => Sprite::block(['}', '{'], Violet).near("▚12▞", "▞▀▀▚").pictured(&[
            "ww    ww",
            "i  ll  i",
            "i giig i",
            " iiiiii ",
            "   12   ",
            "  d12d  ",
            " d    d ",
            "aa    bb",
        ]),
        EnemyKind::Snuffer => Sprite::block(['(', ')'], Cold).near("▟12▙", "▚▚▞▞").pictured(&[
            "  ll  ",
            " liil ",
            "lkiikl",
            "iiiiii",
            "ii12ii",
            "di12id",
            "dddddd",
            "a bb a",
        ]),
        EnemyKind::Broodmother => Sprite::block(['Q', 'Q'], Danger).near("▟12▙", "╱╱╲╲").pictured(&[
            "  slsls   ",
            " lsisisl  ",
            "isisisiid ",
            "diiiiiigig",
            "a di12idww",
            "b  d12d  a",
            " a b  a b ",
            "a  b  a  b",
        ]),
        EnemyKind::Boss => Sprite::block(['W', 'W'], Danger).big(["  ╲▄▄╱  ", " <█  █> ", "  ╱▀▀╲  "]).pictured(&[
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
        ]),
        EnemyKind::RailBorer => Sprite::block(['Z', 'Z'], Ember).big([" ▟▲▲▲▲▙ ", " ██  ██ ", "▄▀████▀▄"]).pictured(&[
            "     mwwm     ",
            "   wmkkkkmw   ",
            "  mkwkrrkwkm  ",
            "  wkkroorkkw  ",
            "  mkwkrrkwkm  ",
            "   dmwkkwmd   ",
            "   liiiiiil   ",
            "   nddddddn   ",
            "  liii12iiil  ",
            "  nddd12dddn  ",
            " tliiiiiiiilt ",
            "tntnttnnttntnt",
        ]),
        EnemyKind::MothQueen => Sprite::block(['Y', 'Y'], Violet).big(["█▙ ╲╱ ▟█", "▓██  ██▓", " ▀▀╱╲▀▀ "]).pictured(&[
            "ll    g  g    ll",
            "liil   gg   liil",
            "iiwiil ww liiwii",
            "iwkwiiwkkwiiwkwi",
            "diwiiiwwwwiiiwid",
            " diiiiissiiiiid ",
            "   ddiw12widd   ",
            "  liids12sdiil  ",
            " ligid ss digil ",
            " aadd  ww  ddbb ",
        ]),
    }
}

/// Any enemy while it is under the floor.
#[rustfmt::skip]
pub const MOUND: Sprite = Sprite::line(['n', 'n'], Dim).near("", "▟12▙").pictured(&[
    "  nt  ",
    " t12n ",
    "tn12tt",
]);

/// A boss while it is under the floor.
#[rustfmt::skip]
pub const GREAT_MOUND: Sprite = Sprite { role: Ember, ..MOUND }.big(["  ·  ·  ", "▗▟█  █▙▖", ""]).pictured(&[
    "   n    t   ",
    " t   nt    n",
    "    ntmtn   ",
    "  ntttnttt  ",
    " ttnt12tnto ",
    "ntott12tntnt",
]);
