//! The run's numbered log.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

use super::{AbsencePolicy, ChatLine, ExpiryPolicy, Millis, NamedSeat, Tick, VoteTopic};
use crate::game::{DamageSource, GameEventKind};

/// Counts a run's events from 1 without gaps. As a cursor it is the last event held, or 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EventSeq(pub u32);

impl EventSeq {
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

/// Names one start of the host in the life of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Epoch(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub seq: EventSeq,
    pub tick: Tick,
    pub what: EventKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub who: Option<NamedSeat>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other: Option<NamedSeat>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Game(GameEventKind),
    Crew(CrewEventKind),
}

impl EventKind {
    /// Whether the host started again, on the same machine or another.
    pub fn is_host_restart(&self) -> bool {
        matches!(self, Self::Crew(CrewEventKind::HostRestarted { .. } | CrewEventKind::HostMoved { .. }))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(rename_all = "snake_case", tag = "kind")]
#[strum(serialize_all = "snake_case")]
pub enum CrewEventKind {
    Joined,
    Dropped {
        on_purpose: bool,
        meanwhile: AbsencePolicy,
        time_left: Option<Millis>,
    },
    Returned {
        away: Millis,
    },
    Released {
        cause: ReleaseCause,
        /// `None` if the run had not begun.
        character: Option<ExpiryPolicy>,
    },
    /// `who` leads in place of `other`.
    LeadLent,
    Leads,
    /// `other` is whom the motion is about.
    VoteOpened {
        motion: VoteTopic,
    },
    VoteClosed {
        motion: VoteTopic,
        passed: bool,
    },
    SeatExtended {
        by: Millis,
    },
    /// With no `who`, it is from whoever runs the host.
    Said {
        text: ChatLine,
    },
    Called {
        call: QuickChat,
    },
    WatchersAllowed {
        allowed: bool,
    },
    /// `whole` is false when some play may be undone: a few seconds, or with `older_save` any amount.
    HostRestarted {
        whole: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        older_save: bool,
    },
    /// `who` hosts now.
    HostMoved {
        term: super::Term,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReleaseCause {
    Expired,
    Kicked,
    Left,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumIter, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum QuickChat {
    Help,
    ToTheCart,
    Wait,
    Go,
    NeedCoal,
    Thanks,
}

impl QuickChat {
    pub fn words(self) -> &'static str {
        match self {
            Self::Help => "Help!",
            Self::ToTheCart => "To the cart!",
            Self::Wait => "Wait.",
            Self::Go => "Let's go.",
            Self::NeedCoal => "We need coal.",
            Self::Thanks => "Thanks!",
        }
    }
}

/// One player's health and the cart's state over a gap, evenly sampled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecapChart {
    pub health_percent: Vec<u8>,
    /// Metres since the run began.
    pub cart_metres: Vec<u16>,
    /// The cart's health.
    pub cart_percent: Vec<u8>,
}

/// Health that a player's character lost to one source in one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wound {
    #[serde(rename = "t")]
    pub tick: Tick,
    #[serde(rename = "b")]
    pub by: DamageSource,
    #[serde(rename = "a")]
    pub amount: u16,
}
