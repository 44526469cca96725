//! What the menu is told about the world outside, and what it can ask for.

use crate::client::{Codex, RunRecord};
use crate::game::{Difficulty, Peril, SeatId};
use crate::protocol::{Name, RecoveryCode, RulesPreset};
use crate::ui::Settings;

#[derive(Clone, Debug, Default)]
pub struct MenuData {
    /// Newest first.
    pub seats: Vec<MenuSeatEntry>,
    /// Newest first.
    pub saved_runs: Vec<MenuSavedRunEntry>,
    /// Whether a training run was left unfinished. It is not among the saved runs.
    pub is_training_under_way: bool,
    pub lan_games: Vec<LanGame>,
    /// Why the local network cannot be searched, if it cannot.
    pub lan_trouble: Option<String>,
    /// In any order.
    pub records: Vec<RunRecord>,
    pub codex: Codex,
    pub now_unix: u64,
    /// The name that is used when the settings have none.
    pub default_name: String,
    /// Where keys can be rebound.
    pub settings_path: String,
}

/// A ticket on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MenuSeatEntry {
    pub name: Name,
    /// `None` if the welcome never arrived.
    pub seat: Option<SeatId>,
    /// Where the run is, without any secret.
    pub host: String,
    /// Another window is playing it, so returning takes it over.
    pub in_use: bool,
}

/// An unfinished run that this machine hosts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MenuSavedRunEntry {
    pub solo: bool,
    /// A few words on where it stands, such as "Map 2 of 3, with Ana and Bo".
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LanGame {
    pub name: Name,
    /// What to join, as it would be typed.
    pub address: String,
    pub players: u8,
    pub seats: u8,
    pub rules: RulesPreset,
    /// Whether it speaks this release's protocol.
    pub compatible: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MenuChoice {
    /// To the seat at this place in [`MenuData::seats`], taking it over if it is in use.
    Return(usize),
    Solo(GameChoices),
    /// The unfinished training run if there is one, or else a new one.
    Training,
    Host(HostChoices),
    /// The run at this place in [`MenuData::saved_runs`].
    PickUp(usize),
    Join(JoinRequest),
    Tour,
    /// Save these. The menu stays open and already follows them.
    Settings(Settings),
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter)]
pub enum MenuGame {
    Descent,
    /// The Descent with the day's seed.
    Daily,
    Campaign,
}

/// What a solo run and a hosted one both need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GameChoices {
    pub game: MenuGame,
    pub difficulty: Difficulty,
    pub peril: Peril,
    pub bots: u8,
}

impl GameChoices {
    /// What "Play solo" starts until the player changes it.
    pub fn solo() -> Self {
        Self { game: MenuGame::Descent, difficulty: Difficulty::Normal, peril: Peril::default(), bots: 3 }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct HostChoices {
    pub game: GameChoices,
    pub rules: RulesPreset,
    pub seats: u8,
    pub password: Option<String>,
    pub ssh: bool,
    pub open_port: bool,
}

#[derive(Clone, PartialEq)]
pub struct JoinRequest {
    /// Not parsed yet. Report a bad one with [`Menu::notify`](super::Menu::notify).
    pub address: String,
    pub password: Option<String>,
    pub recovery: Option<RecoveryCode>,
}

// An invite and a password are secrets, so neither of these can reach a log.
impl std::fmt::Debug for HostChoices {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { game, rules, seats, .. } = self;
        write!(f, "<{game:?}, {rules} rules, {seats} seats>")
    }
}

impl std::fmt::Debug for JoinRequest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("<join request>")
    }
}
