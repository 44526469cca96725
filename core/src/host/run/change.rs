//! Everything that can happen to a run. A journal is a list of these.

use serde::{Deserialize, Serialize};

use super::identity::PlayerIdentity;
use super::log::EpochNonce;
use super::privacy::RoomPrivacy;
use super::seat::NewPlayer;
use crate::game::{Input, SeatId};
use crate::host::slow_hash::SlowHash;
use crate::host::token::TokenHash;
use crate::protocol::{ChatLine, ClientTraits, Millis, PlayerRequest, ProcessId, ReleaseCause, Term, Tick, UtcDate};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunChange {
    #[serde(rename = "t")]
    Tick(Vec<(SeatId, Input)>),
    Join(SeatId, NewPlayer),
    /// A recovery code was used: the seat has a new token.
    Rekey(SeatId, TokenHash),
    Identify(SeatId, PlayerIdentity),
    Admission(AdmissionRules),
    RecoveryHashed(SeatId, SlowHash),
    /// Another client process now holds the seat.
    TakeOver(SeatId, ProcessId),
    /// The seat's client differs from its last.
    Client(SeatId, ClientTraits),
    /// The host lost contact with the seat's player.
    Lost {
        seat: SeatId,
        since: Tick,
        on_purpose: bool,
    },
    Back {
        seat: SeatId,
        away: Millis,
    },
    Release(SeatId, ReleaseCause),
    Ask(SeatId, PlayerRequest),
    Extend(SeatId, Millis),
    LiftDeadline(SeatId),
    RenewMargin(SeatId),
    Lock(bool),
    /// By whoever runs the host.
    Privacy(RoomPrivacy),
    /// The date has changed during the lobby, and with it the daily mine.
    Date(UtcDate),
    /// A line from whoever runs the host.
    Announce(ChatLine),
    Restart {
        loss: RestartLoss,
        /// Whether the crew gathers in a lobby before play goes on.
        gather: bool,
        nonce: EpochNonce,
    },
    Moved(HostMove),
    /// The host has lost, or got back, the promises that let its world move.
    CutOff(bool),
    Place(HostingPlace),
}

/// The ways in which a run's host let players in. Its later hosts keep to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AdmissionRules {
    pub needs_invite: bool,
    pub answers_ssh: bool,
}

/// Where a run is hosted, which decides when its seats expire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HostingPlace {
    /// Hand-over is off, and seats expire at their deadlines.
    #[default]
    Fixed,
    /// On its first host. Seats outlast their deadlines a little, since hand-over can make a return slower.
    Home,
    /// Some players may be unable to reach its host, so no absence gets a deadline.
    Away,
}

/// Another machine hosts the run from here on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct HostMove {
    pub seat: Option<SeatId>,
    pub term: Term,
    /// Whether it is sure to have all that the last host played.
    pub whole: bool,
    pub gather: bool,
    pub nonce: EpochNonce,
}

/// How much that players saw may be missing from a resumed run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RestartLoss {
    Nothing,
    /// At most what a power cut costs.
    LastSeconds,
    /// Any amount: the save is an earlier copy.
    OlderSave,
}
