//! Values in the settings file, as people write them.

use std::fmt::Display;
use std::str::FromStr;

use serde::Deserialize;
use strum::IntoEnumIterator;

/// A value that people write with or without quotes: `256` or `"256"`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a word in quotes")]
pub(super) enum LooseSettingValue {
    Text(String),
    Number(u32),
}

impl LooseSettingValue {
    pub(super) fn text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Number(number) => number.to_string(),
        }
    }
}

/// Reads one of `T`'s names in any letter case, and lists them all when it is none of them.
pub(super) fn named<T: FromStr + IntoEnumIterator + Display>(text: &str) -> Result<T, String> {
    text.trim().parse().map_err(|_| {
        let choices: Vec<_> = T::iter().map(|choice| choice.to_string()).collect();
        format!("{text:?} is not one of: {}", choices.join(", "))
    })
}
