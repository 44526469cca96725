//! Keys by name, and which command each one gives.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoEnumIterator};

use super::settings::{Word, named};
use crate::game::{Dir, is_printable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumIter, EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum KeyAction {
    Up,
    Left,
    Down,
    Right,
    Stop,
    Follow,
    Interact,
    Ability1,
    Ability2,
    Item1,
    Item2,
    Item3,
    Target,
    Upgrades,
    Map,
    Zoom,
    Chat,
    Calls,
    Ping,
    Autopilot,
    Recap,
    Votes,
    Yes,
    No,
    Code,
    Help,
}

impl KeyAction {
    pub const ABILITIES: [Self; 2] = [Self::Ability1, Self::Ability2];
    pub const ITEMS: [Self; 3] = [Self::Item1, Self::Item2, Self::Item3];

    pub fn dir(self) -> Option<Dir> {
        match self {
            Self::Up => Some(Dir::N),
            Self::Left => Some(Dir::W),
            Self::Down => Some(Dir::S),
            Self::Right => Some(Dir::E),
            _ => None,
        }
    }

    fn default_keys(self) -> Vec<Key> {
        use KeyCode::{Char, Down, F, Left, Right, Tab, Up};
        let codes: &[KeyCode] = match self {
            Self::Up => &[Char('w'), Up, Char('k')],
            Self::Left => &[Char('a'), Left, Char('h')],
            Self::Down => &[Char('s'), Down, Char('j')],
            Self::Right => &[Char('d'), Right, Char('l')],
            Self::Stop => &[Char(' ')],
            Self::Follow => &[Char('f')],
            Self::Interact => &[Char('e')],
            Self::Ability1 => &[Char('q')],
            Self::Ability2 => &[Char('r')],
            Self::Item1 => &[Char('1')],
            Self::Item2 => &[Char('2')],
            Self::Item3 => &[Char('3')],
            Self::Target => &[Tab],
            Self::Upgrades => &[Char('u')],
            Self::Map => &[Char('m')],
            Self::Zoom => &[Char('z')],
            Self::Chat => &[Char('t')],
            Self::Calls => &[Char('c')],
            Self::Ping => &[Char('g')],
            Self::Autopilot => &[Char('p')],
            Self::Recap => &[Char('b')],
            Self::Votes => &[Char('v')],
            Self::Yes => &[Char('y')],
            Self::No => &[Char('n')],
            Self::Code => &[Char('o')],
            Self::Help => &[Char('?'), Char('/'), F(1)],
        };
        codes.iter().copied().map(Key).collect()
    }
}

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
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        let name = if text == " " { "space".to_owned() } else { text.trim().to_lowercase() };
        if matches!(name.as_str(), "enter" | "return" | "esc" | "escape") {
            return Err(KeyError::Fixed(name));
        }
        let by_name = NAMED_KEYS.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name)).map(|&(_, code)| code);
        let function = name.strip_prefix('f').and_then(|n| n.parse().ok()).filter(|n| (1..=12).contains(n));
        let single = name.parse().ok().filter(|&c| is_printable(c));
        let code = by_name.or(function.map(KeyCode::F)).or(single.map(KeyCode::Char));
        code.map(Self).ok_or_else(|| KeyError::Unknown(text.to_owned()))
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
pub enum KeyError {
    #[error("{0:?} is not a key: use one character, F1 to F12, or a name such as space, tab, up or pagedown")]
    Unknown(String),
    #[error("{0:?} cannot be rebound, because every screen needs Enter and Esc; choose another key")]
    Fixed(String),
    #[error("the key {key} is bound to both {first} and {second}; give one of them another key")]
    Twice { key: Key, first: KeyAction, second: KeyAction },
    #[error("{0}")]
    NoSuchCommand(String),
}

/// The keys of every command.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "BTreeMap<String, Written>")]
pub struct KeyBindings(BTreeMap<KeyAction, Vec<Key>>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a key's name in quotes, or a list of them")]
enum Written {
    One(Word),
    Many(Vec<Word>),
}

impl Default for KeyBindings {
    fn default() -> Self {
        Self(KeyAction::iter().map(|command| (command, command.default_keys())).collect())
    }
}

impl TryFrom<BTreeMap<String, Written>> for KeyBindings {
    type Error = KeyError;

    fn try_from(written: BTreeMap<String, Written>) -> Result<Self, KeyError> {
        let mut keys = Self::default();
        for (command, words) in written {
            let words = match words {
                Written::One(word) => vec![word],
                Written::Many(words) => words,
            };
            let bound = words.into_iter().map(|word| word.text().parse()).collect::<Result<_, _>>()?;
            keys.0.insert(named(&command).map_err(KeyError::NoSuchCommand)?, bound);
        }
        for (&second, bound) in &keys.0 {
            for &key in bound {
                if let Some(first) = keys.command(key).filter(|&first| first != second) {
                    return Err(KeyError::Twice { key, first, second });
                }
            }
        }
        Ok(keys)
    }
}

impl Serialize for KeyBindings {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let names = |keys: &[Key]| keys.iter().map(|key| key.to_string().to_lowercase()).collect::<Vec<_>>();
        serializer.collect_map(self.0.iter().map(|(command, keys)| (command.to_string(), names(keys))))
    }
}

impl KeyBindings {
    pub(super) fn command(&self, key: Key) -> Option<KeyAction> {
        self.0.iter().find(|(_, keys)| keys.contains(&key)).map(|(&command, _)| command)
    }

    /// The name of the command's first key.
    pub(super) fn name(&self, command: KeyAction) -> String {
        self.0.get(&command).and_then(|keys| keys.first()).map_or_else(|| "(no key)".to_owned(), Key::to_string)
    }

    /// "WASD", or "Up/Left/Down/Right".
    pub(super) fn move_names(&self) -> String {
        let names =
            [KeyAction::Up, KeyAction::Left, KeyAction::Down, KeyAction::Right].map(|command| self.name(command));
        names.join(if names.iter().all(|name| name.len() == 1) { "" } else { "/" })
    }

    /// The way a key moves through a list. The arrows always do, however they are bound.
    pub(super) fn navigation(&self, key: Key) -> Option<Dir> {
        match key.0 {
            KeyCode::Up | KeyCode::BackTab => Some(Dir::N),
            KeyCode::Down | KeyCode::Tab => Some(Dir::S),
            KeyCode::Left => Some(Dir::W),
            KeyCode::Right => Some(Dir::E),
            _ => self.command(key)?.dir(),
        }
    }
}

/// The key that this event presses or repeats.
pub fn pressed(event: &Event) -> Option<&KeyEvent> {
    match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => Some(key),
        _ => None,
    }
}

/// The same, unless Ctrl is held with it.
pub fn pressed_alone(event: &Event) -> Option<&KeyEvent> {
    pressed(event).filter(|key| !is_chord(key))
}

/// Ctrl-C, which a terminal in raw mode sends as a key.
pub fn is_interrupt(event: &Event) -> bool {
    matches!(event, Event::Key(key) if key.kind == KeyEventKind::Press && is_ctrl(key, 'c'))
}

pub fn is_ctrl(key: &KeyEvent, letter: char) -> bool {
    is_chord(key) && Key::from(key.code).0 == KeyCode::Char(letter)
}

/// Ctrl with Alt is AltGr on Windows, which types a character.
pub fn is_chord(key: &KeyEvent) -> bool {
    key.modifiers.contains(KeyModifiers::CONTROL) && !key.modifiers.contains(KeyModifiers::ALT)
}

/// The place in a numbered list that a digit picks, from 0.
pub fn digit(key: Key) -> Option<usize> {
    usize::try_from(key.0.as_char()?.to_digit(10)?.checked_sub(1)?).ok()
}

/// The next or previous of `count` places, going round at the ends.
pub fn turned(place: usize, count: usize, dir: Dir) -> usize {
    let forward = if matches!(dir, Dir::S | Dir::E) { 1 } else { count.saturating_sub(1) };
    (place + forward).checked_rem(count).unwrap_or(0)
}

/// The choice after or before `current`.
pub fn cycled<T: Copy + PartialEq>(choices: impl IntoIterator<Item = T>, current: T, dir: Dir) -> T {
    let choices: Vec<T> = choices.into_iter().collect();
    let place = choices.iter().position(|&choice| choice == current).unwrap_or(0);
    choices.get(turned(place, choices.len(), dir)).copied().unwrap_or(current)
}
