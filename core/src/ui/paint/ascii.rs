//! Stand-ins for the symbols that a terminal lacks.

const STAND_INS: &[(&str, char)] = &[
    ("¬─▃", '-'),
    ("━═╪▄▅", '='),
    ("│▌▐▏▕├┤", '|'),
    ("╭╮╰╯╬╔╦╗╚╩╝", '+'),
    ("█▓■▇", '#'),
    ("▒", '%'),
    ("░·▂▖▗▘▝", '.'),
    ("▁", '_'),
    ("▀▔", '"'),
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

/// For the Linux console, whose font is code page 437. `None` if the symbol is there, or is not one of the game's.
pub fn console_stand_in(symbol: &str) -> Option<char> {
    const PRESENT: &str = "¬─═╪▄│▌▐├┤╬╔╦╗╚╩╝█▓■▒░·▀•→←▲↑▼↓≈";
    const ALIKE: [(&str, char); 7] =
        [("╭", '┌'), ("╮", '┐'), ("╰", '└'), ("╯", '┘'), ("━", '═'), ("◆", '♦'), ("▶", '►')];
    let alike = ALIKE.iter().find(|(missing, _)| *missing == symbol).map(|&(_, alike)| alike);
    alike.or_else(|| Some(stand_in(symbol)).filter(|&plain| plain != '?' && !PRESENT.contains(symbol)))
}
