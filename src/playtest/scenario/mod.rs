//! A scenario: who plays what, what goes wrong, and what must hold. `docs/playtests.md` has the format.

mod action;
mod check;
mod read;
mod values;

use serde::Deserialize;
use toml::Spanned;

pub use self::action::{Action, Link, Proposal};
pub use self::check::{Check, EventKind, Facet, LinkWord, Message, PresenceWord};
pub use self::read::{ScenarioError, VERSION};
pub use self::values::{Phrase, Player, Range, Span};
use crate::game::{Class, Difficulty, Map, Spelt};
use crate::protocol::{Name, Rules};

pub struct Scenario {
    pub about: String,
    pub seed: u64,
    pub maps: Vec<Map>,
    pub difficulty: Difficulty,
    pub rules: Rules,
    pub seats: u8,
    pub bots: u8,
    pub password: Option<String>,
    pub begins: Beginning,
    pub players: Vec<Part>,
    pub steps: Vec<Step>,
}

/// Where the first step finds the crew.
#[derive(Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::EnumIter, strum::EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Beginning {
    Lobby,
    /// Under way, with no enemies or hazards but those that a step stages.
    Calm,
    #[default]
    Run,
}

/// One person at one machine.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    name: Spanned<Name>,
    #[serde(default, deserialize_with = "crate::game::spelt")]
    pub plays: Style,
    pub class: Option<Spelt<Class>>,
    #[serde(default, deserialize_with = "crate::game::spelt")]
    pub transport: Transport,
    /// Stays out until a step starts their client.
    #[serde(default)]
    pub late: bool,
    /// Counts as the one who opened the room, and so may kick without a vote.
    #[serde(default)]
    pub opener: bool,
    pub password: Option<String>,
}

impl Part {
    pub fn name(&self) -> &Name {
        self.name.get_ref()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumIter, strum::EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Style {
    /// Plays to win.
    Bot,
    /// Gets ready when the crew is waiting, and nothing else.
    Idle,
    /// Does only what the steps say.
    #[default]
    Scripted,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::EnumIter, strum::EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Transport {
    #[default]
    Quic,
    /// Both lanes share one stream, so a cut holds stale views too.
    Tcp,
}

/// Waits, then acts, then expects.
#[derive(Clone)]
pub struct Step {
    pub line: usize,
    /// As it was written.
    pub text: String,
    pub who: Vec<Player>,
    pub wait: Wait,
    pub throughout: Vec<Check>,
    pub actions: Vec<Action>,
    pub expect: Vec<Check>,
    /// A `when` that never comes, or an action that is impossible, is passed over.
    pub optional: bool,
}

#[derive(Clone)]
pub enum Wait {
    At(Span),
    After(Span),
    When { checks: Vec<Check>, within: Span },
}

impl Step {
    /// What it waits for, watches and expects.
    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        let awaited = if let Wait::When { checks, .. } = &self.wait { checks.as_slice() } else { &[] };
        awaited.iter().chain(&self.throughout).chain(&self.expect)
    }
}

impl Scenario {
    /// Letter case and stray spaces do not matter.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.players.iter().position(|part| Player::from(name.to_owned()).is(part.name()))
    }
}
