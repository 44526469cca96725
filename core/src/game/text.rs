//! Which characters of a player's or a map's text are safe to show.

/// False for control characters, line separators and marks that reorder the text around them.
pub fn is_printable(c: char) -> bool {
    !c.is_control()
        && !matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
