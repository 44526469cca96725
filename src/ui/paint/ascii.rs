//! The ASCII stand-in for each symbol that the screens use.

const STAND_INS: &[(&str, char)] = &[
    ("¬─▃", '-'),
    ("━═╪▄▅", '='),
    ("│▌▏├┤", '|'),
    ("╭╮╰╯╬╔╦╗╚╩╝", '+'),
    ("█▓■▇", '#'),
    ("▒", '%'),
    ("░·▂", '.'),
    ("▁", '_'),
    ("▀", '"'),
    ("◆★•▆✓", '*'),
    ("●", 'o'),
    ("▶→›", '>'),
    ("←‹", '<'),
    ("▲↑", '^'),
    ("▼↓", 'v'),
    ("↗↙▟╱", '/'),
    ("↖↘▙╲", '\\'),
    ("×", 'x'),
    ("…≈", '~'),
];

/// A question mark stands for anything else, such as a name in another script.
pub fn stand_in(symbol: &str) -> char {
    let first = symbol.chars().next().unwrap_or(' ');
    let listed = STAND_INS.iter().find(|(symbols, _)| symbols.contains(first));
    listed.map_or(if first.is_ascii() { first } else { '?' }, |&(_, plain)| plain)
}
