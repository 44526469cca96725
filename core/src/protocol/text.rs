//! Text that players supply. These types cannot hold a control character, however they are made.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::game::is_printable;

/// Text that is safe to print: control and direction characters, but for newline and tab, become `\u001b` and the like.
///
/// JSON spells them the same way, so JSON stays valid and keeps its meaning.
pub fn escape_controls(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_printable(c) || matches!(c, '\n' | '\t') {
            safe.push(c);
        } else {
            safe += &format!("\\u{:04x}", u32::from(c));
        }
    }
    safe
}

/// Printable text of at most `COLUMNS` terminal columns, and four bytes for each.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct PlainText<const COLUMNS: usize>(Arc<str>);

pub type Name = PlainText<14>;
pub type ChatLine = PlainText<160>;

impl<const COLUMNS: usize> PlainText<COLUMNS> {
    pub const COLUMNS: usize = COLUMNS;
    /// This limit allows a family emoji. More is a stack of accents that spills over other rows.
    const MAX_GRAPHEME_BYTES: usize = 28;

    pub fn new(text: &str) -> Self {
        let printable: String = text.chars().filter(|&c| is_printable(c)).collect();
        let (mut columns, mut bytes) = (0, 0);
        let kept: String = printable
            .trim()
            .graphemes(true)
            .filter(|grapheme| grapheme.width() > 0 && grapheme.len() <= Self::MAX_GRAPHEME_BYTES)
            .take_while(|grapheme| {
                columns += grapheme.width();
                bytes += grapheme.len();
                columns <= COLUMNS && bytes <= COLUMNS * 4
            })
            .collect();
        Self(kept.trim().into())
    }
}

impl<const COLUMNS: usize> From<String> for PlainText<COLUMNS> {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl<const COLUMNS: usize> Deref for PlainText<COLUMNS> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<const COLUMNS: usize> fmt::Display for PlainText<COLUMNS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A room's name, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RoomName(String);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a room's name is 1 to 32 letters, digits, - or _")]
pub struct BadRoomName;

impl Default for RoomName {
    fn default() -> Self {
        Self("main".to_owned())
    }
}

impl FromStr for RoomName {
    type Err = BadRoomName;

    fn from_str(text: &str) -> Result<Self, BadRoomName> {
        let text = text.trim();
        let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        let valid = (1..=32).contains(&text.len()) && text.chars().all(allowed);
        valid.then(|| Self(text.to_ascii_lowercase())).ok_or(BadRoomName)
    }
}

impl TryFrom<String> for RoomName {
    type Error = BadRoomName;

    fn try_from(text: String) -> Result<Self, BadRoomName> {
        text.parse()
    }
}

impl fmt::Display for RoomName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaped_text_shows_its_controls_and_escaped_json_means_the_same() {
        let text = "ц\u{1b}[2J\u{9b}\u{202e}\r\\\u{7f}\n";
        assert_eq!(escape_controls(text), "ц\\u001b[2J\\u009b\\u202e\\u000d\\\\u007f\n");
        let json = escape_controls(&serde_json::to_string(text).unwrap());
        assert!(json.chars().all(is_printable));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }

    #[test]
    fn escape_codes_and_direction_overrides_are_dropped() {
        assert_eq!(&*Name::new(" \u{1b}[2JBo\u{202e}\u{9b}\r\n"), "[2JBo");
    }

    #[test]
    fn wide_names_are_cut_between_characters() {
        assert_eq!(&*Name::new("一二三四五六七八九"), "一二三四五六七");
        assert_eq!(&*Name::new("Zoe\u{308}"), "Zoe\u{308}");
    }

    #[test]
    fn accents_cannot_swell_a_line() {
        let heavy = format!("e{}", "\u{301}".repeat(13));
        assert_eq!(*ChatLine::new(&heavy.repeat(160)), heavy.repeat(23));
    }

    #[test]
    fn text_from_the_wire_is_cleaned_too() {
        let bytes = rmp_serde::to_vec("a\u{7}b").unwrap();
        assert_eq!(&*rmp_serde::from_slice::<Name>(&bytes).unwrap(), "ab");
    }

    #[test]
    fn room_names_ignore_case_and_stray_spaces() {
        assert_eq!(" Friday ".parse::<RoomName>(), "friday".parse());
        assert_eq!("a/b".parse::<RoomName>(), Err(BadRoomName));
    }
}
