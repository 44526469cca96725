//! What the crew decides before a run, and what a late joiner decides before entering one.

use serde::{Deserialize, Serialize};

use super::NamedSeat;
use crate::game::{CartKind, Class, Difficulty, Mode, Peril, SeatId, Weapon};

/// The settings of a run that its lobby can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunSettings {
    pub mode: Mode,
    pub difficulty: Difficulty,
    pub bots: u8,
    pub peril: Peril,
    #[serde(default)]
    pub cart: CartKind,
    /// Today's mine, in which the settings above are the same for every crew on the host.
    #[serde(default)]
    pub daily: bool,
    /// The room is unlisted, and only its invite opens it.
    #[serde(default)]
    pub private: bool,
}

/// A new value for one of the [`RunSettings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumDiscriminants)]
#[serde(rename_all = "snake_case")]
#[strum_discriminants(name(RunSettingKind), derive(Serialize, Deserialize, strum::EnumIter))]
#[strum_discriminants(serde(rename_all = "snake_case"))]
pub enum RunSetting {
    Mode(Mode),
    Difficulty(Difficulty),
    Bots(u8),
    Peril(Peril),
    Cart(CartKind),
    Daily(bool),
    Private(bool),
}

impl RunSettings {
    pub fn with(self, setting: RunSetting) -> Self {
        match setting {
            RunSetting::Mode(mode) => Self { mode, ..self },
            RunSetting::Difficulty(difficulty) => Self { difficulty, ..self },
            RunSetting::Bots(bots) => Self { bots, ..self },
            RunSetting::Peril(peril) => Self { peril, ..self },
            RunSetting::Cart(cart) => Self { cart, ..self },
            RunSetting::Daily(daily) => Self { daily, ..self },
            RunSetting::Private(private) => Self { private, ..self },
        }
    }

    pub fn get(self, kind: RunSettingKind) -> RunSetting {
        match kind {
            RunSettingKind::Mode => RunSetting::Mode(self.mode),
            RunSettingKind::Difficulty => RunSetting::Difficulty(self.difficulty),
            RunSettingKind::Bots => RunSetting::Bots(self.bots),
            RunSettingKind::Peril => RunSetting::Peril(self.peril),
            RunSettingKind::Cart => RunSetting::Cart(self.cart),
            RunSettingKind::Daily => RunSetting::Daily(self.daily),
            RunSettingKind::Private => RunSetting::Private(self.private),
        }
    }
}

/// A lobby, as clients see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LobbyStatus {
    pub settings: RunSettings,
    /// The settings that whoever runs the host, or the daily mine, has fixed.
    pub fixed: Vec<RunSettingKind>,
    /// False for the room `main`, and where whoever runs the host has made the room private.
    pub chooses_privacy: bool,
    /// Who may change the others: the player who opened the room, or else the leader.
    pub chooser: Option<SeatId>,
    /// How many bots there are seats for.
    pub max_bots: u8,
    /// Players of the last run who have yet to leave its result.
    pub expected: Vec<NamedSeat>,
}

impl LobbyStatus {
    pub fn is_open(&self, kind: RunSettingKind) -> bool {
        !self.fixed.contains(&kind) && (kind != RunSettingKind::Private || self.chooses_privacy)
    }
}

/// A late joiner who has a seat, and is reading the briefing before they enter the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Briefing {
    /// The class that they will enter as, and its weapon.
    pub class: Class,
    pub weapon: Weapon,
    /// False for a character that a player left, so that leaving and joining anew changes nothing about it.
    pub may_choose_class: bool,
}
