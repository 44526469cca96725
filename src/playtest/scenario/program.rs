//! Who plays a seat: the steps, the game's bot, or a program of the scenario's own.

use std::time::Duration;

use serde::Deserialize;

use super::TimeSpan;

const DEFAULT_TIMEOUT: TimeSpan = TimeSpan(Duration::from_secs(10));

#[derive(Clone, Deserialize)]
#[serde(try_from = "toml::Value")]
pub enum PlayedBy {
    Style(PlayStyle),
    Program(ProgramSpec),
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProgramSpec {
    pub command: ProgramCommand,
    /// How long, in real time, the program may keep the playtest waiting.
    #[serde(default = "default_timeout")]
    pub timeout: TimeSpan,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct ProgramCommand {
    pub program: String,
    pub arguments: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumIter, strum::EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum PlayStyle {
    /// Plays to win.
    Bot,
    /// Gets ready when the crew is waiting, and nothing else.
    Idle,
    /// Does only what the steps say.
    #[default]
    Scripted,
}

fn default_timeout() -> TimeSpan {
    DEFAULT_TIMEOUT
}

impl Default for PlayedBy {
    fn default() -> Self {
        Self::Style(PlayStyle::default())
    }
}

impl PlayedBy {
    /// What the simulator does for the player, beside any program.
    pub fn style(&self) -> PlayStyle {
        if let Self::Style(style) = self { *style } else { PlayStyle::Scripted }
    }

    pub fn program(&self) -> Option<&ProgramSpec> {
        if let Self::Program(spec) = self { Some(spec) } else { None }
    }
}

impl TryFrom<toml::Value> for PlayedBy {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        if value.is_table() {
            return ProgramSpec::deserialize(value).map(Self::Program).map_err(|error| error.message().to_owned());
        }
        let style = value.as_str().and_then(|word| word.trim().parse().ok());
        let choices = r#"bot, idle, scripted, or a program such as { command = ["python3", "bot.py"] }"#;
        style.map(Self::Style).ok_or_else(|| format!("unknown name {value}, expected one of {choices}"))
    }
}

impl TryFrom<toml::Value> for ProgramCommand {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, &'static str> {
        let words =
            value.as_array().and_then(|words| words.iter().map(toml::Value::as_str).collect::<Option<Vec<_>>>());
        match words.as_deref() {
            Some([program, arguments @ ..]) if !program.trim().is_empty() => Ok(Self {
                program: program.trim().to_owned(),
                arguments: arguments.iter().map(|&argument| argument.to_owned()).collect(),
            }),
            _ => Err(r#"`command` is a list of the program and its arguments, such as ["python3", "bot.py"]"#),
        }
    }
}
