//! Keys by name, as the settings file and scenarios write them.

use std::fmt;
use std::str::FromStr;

use crossterm::event::KeyCode;

use crate::game::is_printable;

/// A key with its letter case removed, so that Caps Lock changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(pub KeyCode);

const NAMED_KEYS: [(&str, KeyCode); 13] = [
    ("Space", KeyCode::Char(' ')),
    ("Tab", KeyCode::Tab),
    ("Up", KeyCode::Up),
    ("Down", KeyCode::Down),
    ("Left", KeyCode::Left),
    ("Right", KeyCode::Right),
    ("Backspace", KeyCode::Backspace),
    ("Insert", KeyCode::Insert),
    ("Delete", KeyCode::Delete),
    ("Home", KeyCode::Home),
    ("End", KeyCode::End),
    ("PageUp", KeyCode::PageUp),
    ("PageDown", KeyCode::PageDown),
];

impl From<KeyCode> for Key {
    fn from(code: KeyCode) -> Self {
        match code {
            KeyCode::Char(c) => Self(KeyCode::Char(c.to_lowercase().next().unwrap_or(c))),
            other => Self(other),
        }
    }
}

impl FromStr for Key {
    type Err = BadKeyName;

    fn from_str(text: &str) -> Result<Self, BadKeyName> {
        let name = if text == " " { "space".to_owned() } else { text.trim().to_lowercase() };
        if matches!(name.as_str(), "enter" | "return" | "esc" | "escape") {
            return Err(BadKeyName::Fixed(name));
        }
        let by_name = NAMED_KEYS.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name)).map(|&(_, code)| code);
        let function = name.strip_prefix('f').and_then(|n| n.parse().ok()).filter(|n| (1..=12).contains(n));
        let single = name.parse().ok().filter(|&c| is_printable(c));
        let code = by_name.or(function.map(KeyCode::F)).or(single.map(KeyCode::Char));
        code.map(Self).ok_or_else(|| BadKeyName::Unknown(text.to_owned()))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (NAMED_KEYS.iter().find(|(_, code)| *code == self.0), self.0) {
            (Some((name, _)), _) => f.write_str(name),
            (None, KeyCode::Char(c)) => write!(f, "{}", c.to_ascii_uppercase()),
            (None, other) => other.fmt(f),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BadKeyName {
    #[error("{0:?} is not a key: use one character, F1 to F12, or a name such as space, tab, up or pagedown")]
    Unknown(String),
    #[error("{0:?} cannot be rebound, because every screen needs Enter and Esc; choose another key")]
    Fixed(String),
}
