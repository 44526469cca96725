//! The actions of a run that keys can be bound to, and the bindings.

use std::collections::BTreeMap;

use crossterm::event::KeyCode;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoEnumIterator};

use super::key::BadKeyName;
use super::{Key, KeyInput};
use crate::game::Dir;
use crate::ui::setting_value::{LooseSettingValue, named};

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
    #[strum(to_string = "upgrades")]
    Build,
    Map,
    Zoom,
    Chat,
    Calls,
    Ping,
    Autopilot,
    Recap,
    Replay,
    Votes,
    Yes,
    No,
    Code,
    Help,
    Dodge,
    Stoke,
    Bank,
    Pick,
}

impl KeyAction {
    pub const ABILITIES: [Self; 2] = [Self::Ability1, Self::Ability2];
    pub const ITEMS: [Self; 3] = [Self::Item1, Self::Item2, Self::Item3];
    /// A settings file of release 0.1 may already use the default keys of these actions, and then it keeps them.
    const ADDED: [Self; 5] = [Self::Replay, Self::Dodge, Self::Stoke, Self::Bank, Self::Pick];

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
            Self::Build => &[Char('u')],
            Self::Map => &[Char('m')],
            Self::Zoom => &[Char('z')],
            Self::Chat => &[Char('t')],
            Self::Calls => &[Char('c')],
            Self::Ping => &[Char('g')],
            Self::Autopilot => &[Char('p')],
            Self::Recap => &[Char('b')],
            Self::Replay => &[KeyCode::Backspace],
            Self::Votes => &[Char('v')],
            Self::Yes => &[Char('y')],
            Self::No => &[Char('n')],
            Self::Code => &[Char('o')],
            Self::Help => &[Char('?'), Char('/'), F(1)],
            Self::Dodge => &[Char('x'), Char(';')],
            Self::Stoke => &[Char('+'), Char('='), Char(']')],
            Self::Bank => &[Char('-'), Char('[')],
            Self::Pick => &[Char('i'), Char('`')],
        };
        codes.iter().copied().map(Key).collect()
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BindingError {
    #[error(transparent)]
    Key(#[from] BadKeyName),
    #[error("the key {key} is bound to both {first} and {second}; give one of them another key")]
    Twice { key: Key, first: KeyAction, second: KeyAction },
    #[error("{0}")]
    NoSuchCommand(String),
}

/// The keys of every command.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "BTreeMap<String, SettingsKeyList>")]
pub struct KeyBindings(BTreeMap<KeyAction, Vec<Key>>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a key's name in quotes, or a list of them")]
enum SettingsKeyList {
    One(LooseSettingValue),
    Many(Vec<LooseSettingValue>),
}

impl Default for KeyBindings {
    fn default() -> Self {
        Self(KeyAction::iter().map(|command| (command, command.default_keys())).collect())
    }
}

impl TryFrom<BTreeMap<String, SettingsKeyList>> for KeyBindings {
    type Error = BindingError;

    fn try_from(written: BTreeMap<String, SettingsKeyList>) -> Result<Self, BindingError> {
        let mut chosen = BTreeMap::new();
        for (command, words) in written {
            let words = match words {
                SettingsKeyList::One(word) => vec![word],
                SettingsKeyList::Many(words) => words,
            };
            let bound = words.into_iter().map(|word| word.text().parse()).collect::<Result<_, BadKeyName>>()?;
            chosen.insert(named(&command).map_err(BindingError::NoSuchCommand)?, bound);
        }
        let (chosen, mut keys) = (Self(chosen), Self::default());
        for (_, defaults) in keys.0.iter_mut().filter(|(command, _)| KeyAction::ADDED.contains(command)) {
            defaults.retain(|&key| chosen.command(key).is_none());
        }
        keys.0.extend(chosen.0);
        for (&second, bound) in &keys.0 {
            for &key in bound {
                if let Some(first) = keys.command(key).filter(|&first| first != second) {
                    return Err(BindingError::Twice { key, first, second });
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
    /// The key as typed if that is bound, so that a binding to `é` or `ц` works. Otherwise the key that it stands in for.
    pub(in crate::ui) fn resolve(&self, input: &KeyInput) -> Key {
        Some(input.code.into()).filter(|&typed| self.command(typed).is_some()).unwrap_or(input.shortcut())
    }

    pub(in crate::ui) fn command(&self, key: Key) -> Option<KeyAction> {
        self.0.iter().find(|(_, keys)| keys.contains(&key)).map(|(&command, _)| command)
    }

    /// The name of the command's first key.
    pub(in crate::ui) fn name(&self, command: KeyAction) -> String {
        self.0.get(&command).and_then(|keys| keys.first()).map_or_else(|| "(no key)".to_owned(), Key::to_string)
    }

    /// "WASD", or "Up/Left/Down/Right".
    pub(in crate::ui) fn move_names(&self) -> String {
        let names =
            [KeyAction::Up, KeyAction::Left, KeyAction::Down, KeyAction::Right].map(|command| self.name(command));
        names.join(if names.iter().all(|name| name.len() == 1) { "" } else { "/" })
    }

    /// The way a key moves through a list. The arrows always do, however they are bound.
    pub(in crate::ui) fn navigation(&self, key: Key) -> Option<Dir> {
        match key.0 {
            KeyCode::Up | KeyCode::BackTab => Some(Dir::N),
            KeyCode::Down | KeyCode::Tab => Some(Dir::S),
            KeyCode::Left => Some(Dir::W),
            KeyCode::Right => Some(Dir::E),
            _ => self.command(key)?.dir(),
        }
    }
}
