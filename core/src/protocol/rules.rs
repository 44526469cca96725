//! The host's settings for what happens when a player is away.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

use super::{Millis, spoken};

macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($body:tt)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[derive(Serialize, Deserialize, Display, EnumIter, EnumString)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case", ascii_case_insensitive)]
        pub enum $name { $($body)* }
    )*};
}

choices! {
    /// A named set of defaults for [`AbsenceRules`].
    RulesPreset { Strict, Raid, #[default] Coop }

    /// What happens to a character while its player is away.
    AbsencePolicy { Stand, Withdraw, Pause, #[default] Autopilot }

    /// What happens to a character when its seat expires: it leaves the run, or a bot keeps playing it.
    ExpiryPolicy { Retire, #[default] Keep }
}

/// How long a room holds an absent player's seat, and what happens meanwhile and afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AbsenceRules {
    pub set: RulesPreset,
    /// How long the seat is held.
    pub grace: Millis,
    pub absent: AbsencePolicy,
    pub on_expiry: ExpiryPolicy,
}

impl From<RulesPreset> for AbsenceRules {
    fn from(set: RulesPreset) -> Self {
        let (seconds, absent, on_expiry) = match set {
            RulesPreset::Coop => (180, AbsencePolicy::Autopilot, ExpiryPolicy::Keep),
            RulesPreset::Strict => (60, AbsencePolicy::Stand, ExpiryPolicy::Retire),
            RulesPreset::Raid => (600, AbsencePolicy::Withdraw, ExpiryPolicy::Retire),
        };
        Self { set, grace: Duration::from_secs(seconds).into(), absent, on_expiry }
    }
}

impl Default for AbsenceRules {
    fn default() -> Self {
        RulesPreset::default().into()
    }
}

impl AbsenceRules {
    /// Whether all of a player's absences on one map draw on a single allowance.
    pub fn grace_is_per_map(&self) -> bool {
        self.set == RulesPreset::Strict
    }

    /// Whether the world and the seat clocks stop while nobody is connected.
    pub fn waits_when_empty(&self) -> bool {
        self.set != RulesPreset::Strict
    }

    pub fn sentence(&self) -> String {
        let grace = spoken(self.grace.duration());
        let scope = if self.grace_is_per_map() { " in all on each map" } else { "" };
        let meanwhile = match self.absent {
            AbsencePolicy::Autopilot => "the autopilot plays for you",
            AbsencePolicy::Stand => "your character stands still and can be hurt",
            AbsencePolicy::Withdraw => "your character withdraws from the map",
            AbsencePolicy::Pause => "the game pauses",
        };
        let after = match self.on_expiry {
            ExpiryPolicy::Keep => "a bot takes over",
            ExpiryPolicy::Retire => "your character retires",
        };
        format!("If you drop, your seat is held for {grace}{scope} and {meanwhile}; after that {after}.")
    }
}
