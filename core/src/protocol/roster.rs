//! Who sits where, who is away, and what the crew is deciding.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{AbsenceRules, Briefing, LobbyStatus, Millis, Name, Tick};
use crate::game::{Pos, RunReport, SeatId, View};

/// Everything a client holds about one tick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scene {
    pub tick: Tick,
    pub view: View,
    pub roster: Roster,
    pub links: HostHealth,
}

/// The room's state outside the game world, as clients see it: its seats, rules, votes and pings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    pub rules: AbsenceRules,
    pub capacity: u8,
    /// The members are sorted by seat.
    pub members: Vec<RosterEntry>,
    pub halt: Option<HaltReason>,
    /// The crew is gathering because it voted to pause.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_paused_by_vote: bool,
    /// When the crew moves on without its absent players. Set once everyone who is connected is ready.
    pub barrier_ends: Option<Tick>,
    /// The run starts by itself once this many players have joined.
    pub autostart: Option<u8>,
    pub votes: Vec<VoteStatus>,
    pub pings: Vec<MapPing>,
    /// The lobby is there until the run starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lobby: Option<LobbyStatus>,
    /// What `--seed` takes to make this mine again. `None` for a run that version 0.1 began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// While the cart is at a fork: who has chosen, and whether it was the long way. The latest is last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fork: Vec<(SeatId, bool)>,
    /// The report is there once the run has ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub report: Option<RunReport>,
    /// `None` if hand-over is off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub succession: Option<super::SuccessionStatus>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bars_watchers: bool,
    /// `None` while nobody watches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audience: Option<Audience>,
}

impl Roster {
    pub fn member(&self, seat: SeatId) -> Option<&RosterEntry> {
        self.members.iter().find(|member| member.seat == seat)
    }
}

/// One seat, as clients see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RosterEntry {
    pub seat: SeatId,
    pub name: Name,
    pub presence: Presence,
    pub ready: bool,
    /// This player opened the room, and so may kick without a vote.
    pub opener: bool,
    /// How long the seat would be held if its player dropped now.
    pub allowance: Millis,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub briefing: Option<Briefing>,
}

/// Who holds a seat, and whether they are connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    Connected,
    Away(Absence),
    /// The host's own bot.
    Bot,
    /// Nobody owns the seat and its character has retired.
    Vacant,
}

/// Since when a player has been away, and how long their seat is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Absence {
    /// The last tick at which host and player heard each other.
    pub since: Tick,
    /// When the seat expires. `None` while the crew gathers, and for a player whom a move may have left behind.
    pub deadline: Option<Tick>,
    pub on_purpose: bool,
    /// False once the crew has voted to stop waiting, or a seat without a deadline has had its time.
    pub awaited: bool,
}

impl Absence {
    pub fn time_left(&self, now: Tick) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.since(now))
    }

    pub fn is_open_to_votes(&self, now: Tick, halt: Option<HaltReason>) -> bool {
        halt != Some(HaltReason::Gathering) && now.since(self.since) >= super::VOTES_OPEN_AFTER
    }
}

/// Why the world stands still.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(rename_all = "snake_case", tag = "kind")]
#[strum(serialize_all = "snake_case")]
pub enum HaltReason {
    /// A short countdown before play resumes.
    CountIn { until: Tick },
    /// A saved run was resumed, or the crew voted to pause. It waits for the crew to be ready.
    Gathering,
    /// The run's only player paused it.
    Resting,
    /// The host cannot hear enough voters to be sure that they have not elected another.
    CutOff,
    /// The `pause` policy is waiting for the absent.
    Paused,
}

/// What a vote would do if it passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum VoteTopic {
    StopWaiting {
        seat: SeatId,
    },
    Hold {
        seat: SeatId,
    },
    Kick {
        seat: SeatId,
    },
    GiveUp,
    /// The world and the seat clocks stop until everyone is ready again.
    Pause,
}

impl VoteTopic {
    pub fn subject(self) -> Option<SeatId> {
        match self {
            Self::StopWaiting { seat } | Self::Hold { seat } | Self::Kick { seat } => Some(seat),
            Self::GiveUp | Self::Pause => None,
        }
    }
}

/// An open vote, and how it stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VoteStatus {
    pub motion: VoteTopic,
    pub yes: Vec<SeatId>,
    pub no: Vec<SeatId>,
    pub needed: u8,
    pub closes: Tick,
}

/// A marker that a player put on the map for the crew.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MapPing {
    pub seat: SeatId,
    pub pos: Pos,
    pub until: Tick,
}

/// The health of the connections and the disk, as the host sees it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostHealth {
    pub seats: Vec<LinkStats>,
    pub not_saving: bool,
}

/// The quality of one player's connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkStats {
    pub seat: SeatId,
    pub round_trip: Millis,
    /// Time since the host heard this player, in coarse steps. Once they are away, use [`Absence::since`].
    pub quiet: Millis,
}

/// Who is watching a room.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audience {
    pub count: u16,
    /// The first few.
    pub names: Vec<Name>,
    /// Whether a newcomer would get a seat now.
    pub has_free_seat: bool,
}
