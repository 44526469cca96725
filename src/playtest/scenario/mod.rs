//! A scenario: who plays what, what goes wrong, and what must hold. `docs/playtests.md` has the format.

mod action;
mod check;
mod command;
mod files;
mod network;
mod program;
mod read;
mod values;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use toml::Spanned;

pub use self::action::{StepAction, VoteSpec};
pub use self::check::{ComparedField, EventName, LinkWord, MessageWord, PresenceWord, StepCheck, TransportWord};
pub use self::command::StartCommand;
pub use self::network::{PathLimit, PathQuality, TraceSpec};
pub use self::program::{PlayStyle, PlayedBy, ProgramSpec};
pub use self::read::{ScenarioError, VERSION};
pub use self::values::{ExpectedPhrase, NumberRange, ScenarioPlayerName, TimeSpan};
use crate::game::{CaseInsensitiveEnum, Class, Difficulty, Map, Mode, Peril};
use crate::protocol::{AbsenceRules, Name};
use crate::trace::NetworkTrace;

#[derive(Clone)]
pub struct Scenario {
    pub about: String,
    pub seed: u64,
    pub mode: Mode,
    pub peril: Peril,
    /// Without any, the mode's own.
    pub maps: Vec<Map>,
    pub difficulty: Difficulty,
    pub rules: AbsenceRules,
    pub seats: u8,
    pub bots: u8,
    /// With more than 1 the host has a hall. The checks look at the room `main`.
    pub rooms: u8,
    pub password: Option<String>,
    pub begins: ScenarioStart,
    /// The run can move to the guests' machines.
    pub hand_over: bool,
    /// The first host has a machine of its own. Otherwise it is the first player's.
    pub is_headless: bool,
    /// Whether any check looks at a screen. Drawing one is slow.
    pub reads_screens: bool,
    pub players: Vec<PlayerSpec>,
    pub steps: Vec<ScenarioStep>,
    /// By the names that steps give them. See [`Scenario::load_traces`].
    pub traces: BTreeMap<String, NetworkTrace>,
    /// Where players' programs run. Until it is set, none is started.
    pub program_folder: Option<PathBuf>,
}

/// Where the first step finds the crew.
#[derive(Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::EnumIter, strum::EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum ScenarioStart {
    Lobby,
    /// Under way, with no enemies or hazards but those that a step stages.
    Calm,
    #[default]
    Run,
}

/// One person at one machine.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlayerSpec {
    name: Spanned<Name>,
    #[serde(default)]
    pub plays: PlayedBy,
    pub class: Option<CaseInsensitiveEnum<Class>>,
    /// With `tcp` the player's path blocks UDP, so that their client falls back.
    #[serde(default, deserialize_with = "crate::game::keyword")]
    pub transport: TransportWord,
    /// Stays out until a step starts their client.
    #[serde(default)]
    pub late: bool,
    /// Counts as the one who opened the room, and so may kick without a vote.
    #[serde(default)]
    pub opener: bool,
    /// Counts as a person at a screen, and so is briefed on a late join and waited for between runs.
    #[serde(default)]
    pub attended: bool,
    pub password: Option<String>,
    #[serde(default, deserialize_with = "crate::game::keyword")]
    pub machine: MachineKind,
    /// If set, the only players whose machines this one has a route to. A headless host is always within reach.
    reaches: Option<Spanned<Vec<ScenarioPlayerName>>>,
}

/// What a guest's machine runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumIter, strum::EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum MachineKind {
    #[default]
    Successor,
    /// Follows the run, and never hosts it.
    #[strum(to_string = "guest", serialize = "old_guest")]
    Guest,
    /// Only `ssh`. The host runs their client.
    Ssh,
}

impl PlayerSpec {
    pub fn name(&self) -> &Name {
        self.name.get_ref()
    }
}

/// Waits, then acts, then expects.
#[derive(Clone)]
pub struct ScenarioStep {
    pub line: usize,
    /// As it was written.
    pub text: String,
    pub who: Vec<ScenarioPlayerName>,
    pub wait: StepWait,
    pub throughout: Vec<StepCheck>,
    pub actions: Vec<StepAction>,
    pub expect: Vec<StepCheck>,
    /// A `when` that never comes, or an action that is impossible, is passed over.
    pub optional: bool,
}

#[derive(Clone)]
pub enum StepWait {
    At(TimeSpan),
    After(TimeSpan),
    When { checks: Vec<StepCheck>, within: TimeSpan },
}

impl ScenarioStep {
    /// What it waits for, watches and expects.
    pub fn checks(&self) -> impl Iterator<Item = &StepCheck> {
        let awaited = if let StepWait::When { checks, .. } = &self.wait { checks.as_slice() } else { &[] };
        awaited.iter().chain(&self.throughout).chain(&self.expect)
    }
}

impl Scenario {
    pub fn machine_count(&self) -> usize {
        self.players.len() + usize::from(self.is_headless)
    }

    pub fn first_host(&self) -> usize {
        if self.is_headless { self.players.len() } else { 0 }
    }

    pub fn has_ssh_guest(&self) -> bool {
        self.players.iter().any(|player| player.machine == MachineKind::Ssh)
    }

    pub fn has_route(&self, one: usize, other: usize) -> bool {
        let Some((one, other)) = self.players.get(one).zip(self.players.get(other)) else { return true };
        let reaches = |from: &PlayerSpec, to: &PlayerSpec| {
            from.reaches.as_ref().is_none_or(|names| names.get_ref().iter().any(|name| name.is(to.name())))
        };
        reaches(one, other) && reaches(other, one)
    }

    /// Letter case and stray spaces do not matter.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.players.iter().position(|part| ScenarioPlayerName::from(name.to_owned()).is(part.name()))
    }
}
