//! Every enemy's looks. A new enemy needs one entry here, and nothing else in `ui`.

use super::Sprite;
use crate::game::EnemyKind;
use crate::ui::theme::ColourRole::Foe;

/// All are one colour, and the greater the danger the larger: a common enemy fills its tile and no more. In glyphs,
/// elites and bosses are blocks.
#[rustfmt::skip]
pub fn enemy(kind: EnemyKind) -> Sprite {
    match kind {
        EnemyKind::Crawler => Sprite::line(['>', '<'], Foe).near("╲12╱", "╱╱╲╲").pictured(&[
            " ii ",
            "igig",
            "iiii",
            "a  b",
        ]),
        EnemyKind::Spitter => Sprite::line(['o', 'O'], Foe).near("(12)", "╰──╯").pictured(&[
            " ll ",
            "ligi",
            "iikk",
            "aiib",
        ]),
        EnemyKind::Moth => Sprite::line(['w', 'w'], Foe).near("▚12▞", "").pictured(&[
            "l  l",
            "liil",
            " dd ",
            "    ",
        ]),
        EnemyKind::Shieldback => Sprite::line(['B', 'B'], Foe).near("▟12▙", "▘▘▝▝").pictured(&[
            " dlld ",
            "dlddld",
            "ddiidl",
            "idiigl",
            " iiii ",
            "a b a ",
        ]),
        EnemyKind::Bloater => Sprite::line(['8', '8'], Foe).near("▟12▙", "▜██▛").pictured(&[
            " llll ",
            "liiiil",
            "igiigi",
            "iikkii",
            "diiiid",
            " a  b ",
        ]),
        EnemyKind::Leaper => Sprite::line(['J', 'L'], Foe).near("╱12╲", "╲  ╱").pictured(&[
            "l    l",
            "ilggli",
            "i ii i",
            "i dd i",
            "d    d",
            "a    b",
        ]),
        EnemyKind::Pilferer => Sprite::line(['q', 'p'], Foe).near("╲12╱", " ╱╲").pictured(&[
            "l    l",
            "ikiiki",
            "ddiii ",
            "ddiiil",
            " dddd ",
            "a   b ",
        ]),
        EnemyKind::Burrower => Sprite::line(['U', 'U'], Foe).near("▚12▞", "▄██▄").pictured(&[
            " l  l ",
            "likkil",
            " iiii ",
            " diid ",
            "diiiid",
            "dddddd",
        ]),
        EnemyKind::Mender => Sprite::line(['t', 't'], Foe).near(" 12┼", "▟██▙").pictured(&[
            "  dd l",
            " dkkdl",
            "diiiid",
            "diiiid",
            "diiiid",
            "adddb ",
        ]),
        EnemyKind::Shade => Sprite::line(['"', '"'], Foe).near("░12░", "░░░░").pictured(&[
            " dddd ",
            "dlddld",
            "kdiidk",
            "dkiikd",
            "k dk d",
            " a  b ",
        ]),
        EnemyKind::Lancer => Sprite::line(['L', '='], Foe).near(" 12━", " ╱╲").pictured(&[
            "  ll  ",
            "  ig  ",
            "diilll",
            " iii  ",
            " d d  ",
            "aa bb ",
        ]),
        EnemyKind::Howler => Sprite::line(['C', '<'], Foe).near(" 12)", "▟▀▀▙").pictured(&[
            "   ll ",
            "  igkk",
            "l iik ",
            "iiiii ",
            " diid ",
            "aa  bb",
        ]),
        EnemyKind::Weaver => Sprite::line(['X', 'X'], Foe).near("╲12╱", "╱▀▀╲").pictured(&[
            "a dd b",
            " aggb ",
            "biiiia",
            " diid ",
            " a  b ",
            "b    a",
        ]),
        EnemyKind::Slinger => Sprite::line(['P', 'o'], Foe).near(" 12╯", " ╱╲").pictured(&[
            "    ll",
            " ll d ",
            " ig d ",
            "iiiid ",
            " iii  ",
            "aa bb ",
        ]),
        EnemyKind::Brute => Sprite::block(['M', 'M'], Foe).near("▟12▙", "█▀▀█").pictured(&[
            "l      l",
            "lliiiill",
            " igiigi ",
            "diiiiiid",
            "ddiiiidd",
            "lliiiill",
            "  dddd  ",
            " aa  bb ",
        ]),
        EnemyKind::Snatcher => Sprite::block(['}', '{'], Foe).near("▚12▞", "▞▀▀▚").pictured(&[
            "ll    ll",
            "i  ll  i",
            "i giig i",
            "iiiiiiii",
            " iikkii ",
            "  diid  ",
            " dd  dd ",
            "aa    bb",
        ]),
        EnemyKind::Snuffer => Sprite::block(['(', ')'], Foe).near("▟12▙", "▚▚▞▞").pictured(&[
            "   ll   ",
            "  liil  ",
            " lgiigl ",
            "liiiiiil",
            "iikkkkii",
            "iiikkiii",
            "diiiiiid",
            "a bb a b",
        ]),
        EnemyKind::Broodmother => Sprite::block(['Q', 'Q'], Foe).near("▟12▙", "╱╱╲╲").pictured(&[
            "  lllll   ",
            " llilill  ",
            "ilililiid ",
            "diiiiiigig",
            "a diiiidll",
            "b  diid  a",
            " a b  a b ",
            "a  b  a  b",
        ]),
        EnemyKind::Boss => Sprite::block(['W', 'W'], Foe).big(["  ╲▄▄╱  ", " <█  █> ", "  ╱▀▀╲  "]).pictured(&[
            "   g  gg  g   ",
            "   gg gg gg   ",
            "   ggggggggg  ",
            "l  llllllll  l",
            "ll lkkllkkl ll",
            " idlkgllgkldi ",
            " iidllkklldii ",
            "iiiddllllddiii",
            "ii ddd12ddd ii",
            "ll idd12ddi ll",
            "  iiddddddii  ",
            " aaia dd bibb ",
        ]),
        EnemyKind::RailBorer => Sprite::block(['Z', 'Z'], Foe).big([" ▟▲▲▲▲▙ ", " ██  ██ ", "▄▀████▀▄"]).pictured(&[
            "     llll     ",
            "   llkkkkll   ",
            "  lklkiiklkl  ",
            "  lkkiggikkl  ",
            "  lklkiiklkl  ",
            "   dllkklld   ",
            "   liiiiiil   ",
            "   dddddddd   ",
            "  liii12iiil  ",
            "  dddd12dddd  ",
            " dliiiiiiiild ",
            "dddddddddddddd",
        ]),
        EnemyKind::MothQueen => Sprite::block(['Y', 'Y'], Foe).big(["█▙ ╲╱ ▟█", "▓██  ██▓", " ▀▀╱╲▀▀ "]).pictured(&[
            "ll    g  g    ll",
            "liil   gg   liil",
            "iiliil ll liilii",
            "ilkliilkkliilkli",
            "diliiilllliiilid",
            " diiiiilliiiiid ",
            "   ddil12lidd   ",
            "  liidl12ldiil  ",
            " ligid ll digil ",
            " aadd  ll  ddbb ",
        ]),
    }
}

/// Any enemy while it is under the floor.
#[rustfmt::skip]
pub const MOUND: Sprite = Sprite::line(['n', 'n'], Foe).near("", "▟12▙").pictured(&[
    "  dd  ",
    " d12d ",
    "dd12dd",
]);

/// A boss while it is under the floor.
#[rustfmt::skip]
pub const GREAT_MOUND: Sprite = MOUND.big(["  ·  ·  ", "▗▟█  █▙▖", ""]).pictured(&[
    "   d    d   ",
    " d   dd    d",
    "    ddldd   ",
    "  dddddddd  ",
    " dddd12dddg ",
    "ddgdd12ddddd",
]);
