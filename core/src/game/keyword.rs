//! Reading an enum's variant, such as an enemy's kind, from a map or scenario file.

use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, de};
use strum::IntoEnumIterator;

/// An enum's variant, read in any letter case. Any other word is an error that lists the choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct CaseInsensitiveEnum<T>(pub T);

impl<'de, T: FromStr + Display + IntoEnumIterator> Deserialize<'de> for CaseInsensitiveEnum<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        keyword(deserializer).map(Self)
    }
}

pub fn keyword<'de, D: Deserializer<'de>, T: FromStr + Display + IntoEnumIterator>(
    deserializer: D,
) -> Result<T, D::Error> {
    parse_keyword(&String::deserialize(deserializer)?).map_err(de::Error::custom)
}

fn parse_keyword<T: FromStr + Display + IntoEnumIterator>(word: &str) -> Result<T, String> {
    word.trim().parse().map_err(|_| unknown_name(word, &mut T::iter().map(|choice| choice.to_string())))
}

fn unknown_name(word: &str, choices: &mut dyn Iterator<Item = String>) -> String {
    format!("unknown name {word:?}, expected one of {}", choices.collect::<Vec<_>>().join(", "))
}
