//! What a player can change, in the shape of the settings file.

use std::fmt::Display;
use std::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use strum::{Display, EnumIter, EnumString, IntoEnumIterator};

use super::KeyBindings;
use super::setting_value::{LooseSettingValue, named};
use crate::game::Class;
use crate::protocol::Name;

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(deserialize_with = "known_version")]
    pub version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Name>,
    /// `None` leaves the choice to the host.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "some_word")]
    pub class: Option<Class>,
    #[serde(alias = "color", deserialize_with = "word")]
    pub colour: ColourMode,
    pub ascii: bool,
    pub light: bool,
    #[serde(deserialize_with = "word")]
    pub movement: MovementStyle,
    pub mouse: bool,
    pub bell: bool,
    #[serde(deserialize_with = "word")]
    pub successor: SuccessorChoice,
    pub keys: KeyBindings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            name: None,
            class: None,
            colour: ColourMode::Auto,
            ascii: false,
            light: false,
            movement: MovementStyle::Heading,
            mouse: true,
            bell: true,
            successor: SuccessorChoice::Local,
            keys: KeyBindings::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumIter, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum ColourMode {
    Auto,
    #[strum(to_string = "truecolor", serialize = "truecolour")]
    TrueColor,
    #[serde(rename = "256")]
    #[strum(serialize = "256")]
    Indexed,
    #[serde(rename = "16")]
    #[strum(serialize = "16")]
    Basic,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumIter, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum MovementStyle {
    /// A key sets a heading that persists, or lasts while it is held where releases are reported.
    Heading,
    /// One tile a press.
    Step,
}

/// When a guest keeps a copy of the run and opens a port, so that the run can move to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumIter, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum SuccessorChoice {
    /// Only for a host on the local network.
    Local,
    #[strum(to_string = "on", serialize = "true")]
    On,
    #[strum(to_string = "off", serialize = "false")]
    Off,
}

fn word<'de, D: Deserializer<'de>, T: FromStr + IntoEnumIterator + Display>(from: D) -> Result<T, D::Error> {
    named(&LooseSettingValue::deserialize(from)?.text()).map_err(Error::custom)
}

fn some_word<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Class>, D::Error> {
    word(from).map(Some)
}

fn known_version<'de, D: Deserializer<'de>>(from: D) -> Result<u32, D::Error> {
    match u32::deserialize(from)? {
        VERSION => Ok(VERSION),
        other => Err(Error::custom(format!(
            "these settings are version {other} and this release reads version {VERSION}; update Emberline"
        ))),
    }
}
