//! The messages of a hand-over: between a host and its successors, among voters, and within one machine.

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{BranchId, ListVersion, MachineAddress, Refusal, RunId, Secret, Term, Tick, VoterId, VoterList};
use crate::game::SeatId;

/// A place in what one host sends its successors: a random name for the stream, and the number of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReplicaPoint(pub u32, pub u32);

/// What a host sends a successor, in order, on the link of that successor's seat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReplicaUpdate {
    /// The whole run, as it was after the entry at `point`.
    Checkpoint {
        point: ReplicaPoint,
        list: Arc<VoterList>,
        run: Bytes,
    },
    /// Entries go on from the successor's own copy.
    Resume {
        point: ReplicaPoint,
    },
    /// The low byte of an entry's number, and its changes.
    #[serde(rename = "e")]
    Entry(u8, Bytes),
    /// The hash of the run after the last entry.
    Check(u64),
    List(Arc<VoterList>),
    /// The host has stopped, and has given this successor its vote for the next term.
    TakeOver {},
}

/// What a guest that is willing to host tells its host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StandbyReport {
    /// `rules` is the save's format and the rules' version, which must both be the host's.
    Subscribe {
        rules: (u32, u32),
        have: Option<ReplicaPoint>,
        /// The voter whose copy it is. If that voter had resigned, it now takes part again.
        voter: Option<VoterId>,
    },
    Offer(SuccessorOffer),
    /// The voter has this entry, and promises to elect nobody for [`ELECT_AFTER`](super::ELECT_AFTER) from its arrival.
    #[serde(rename = "a")]
    Ack(VoterId, ReplicaPoint),
}

/// What a standby has on its disk, and whether it wants the run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuccessorOffer {
    pub id: VoterId,
    /// The host keeps only the key and the port, and adds the address that it sees.
    pub at: MachineAddress,
    pub branch: BranchId,
    pub term: Term,
    /// The latest list that is safely on its disk.
    pub stored: ListVersion,
    /// Without a working disk it still promises to elect nobody, but it cannot vote or host.
    pub is_saving: bool,
    /// A player who cannot reach the host, or a newcomer, is waiting at this machine.
    pub is_needed: bool,
}

/// The first message on a link from one voter to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PeerRequest {
    pub run: RunId,
    /// Only a holder of the run's replica can work it out.
    pub pass: Secret<16>,
    pub question: PeerQuestion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PeerQuestion {
    WhoHosts,
    /// Would you vote for me? It changes nothing, so a machine that is cut off disturbs nobody when it returns.
    PreVote(Candidacy),
    Vote(Candidacy),
    /// This voter's player has quit, and it will elect nobody until it subscribes again.
    Resign(VoterId),
    /// A first host with no player in the run asks to keep this link, and to be a successor on it.
    StandBy,
    /// As `WhoHosts`, from the host of another branch. It names the seats whose players are there, and may come back.
    FromBranch(SeatSet),
}

/// One bit for each seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatSet(u8);

impl SeatSet {
    pub fn of(seats: impl Iterator<Item = SeatId>) -> Self {
        Self(seats.fold(0, |bits, seat| bits | 1 << seat.index()))
    }

    pub fn seats(self) -> impl Iterator<Item = SeatId> {
        SeatId::all().filter(move |seat| self.0 & 1 << seat.index() != 0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Candidacy {
    pub id: VoterId,
    pub branch: BranchId,
    pub term: Term,
    pub list: ListVersion,
    pub progress: ReplicaProgress,
    /// The host has stopped for this candidate, so promises to that host are void.
    pub is_invited: bool,
}

/// How far a copy has got. Ticks can go back at a restart, so restarts count first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ReplicaProgress {
    pub restarts: u32,
    pub tick: Tick,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PeerAnswer {
    pub id: VoterId,
    pub term: Term,
    pub list: Arc<VoterList>,
    /// This machine is that list's host, and its world may move.
    pub is_playing: bool,
    pub is_over: bool,
    pub granted: bool,
}

impl PeerAnswer {
    /// Whether a player who went there would get the game, or its result.
    pub fn is_open(&self) -> bool {
        self.is_playing || self.is_over
    }
}

/// What a client tells the host in its own process.
#[derive(Clone, Debug, PartialEq)]
pub enum ToOwnHost {
    /// The client's seat. With a `list`, it has a new link to that list's host.
    Attach {
        run: RunId,
        seat: SeatId,
        list: Option<Arc<VoterList>>,
    },
    Replica(ReplicaUpdate),
    /// The client sees the host play, though it sends no replica.
    HostPlays,
    Order(OwnHostOrder),
    /// The player has been shown the run's result by this list's host.
    Ended(Arc<VoterList>),
    /// The client has stopped: on a refusal, or of its own accord. The `list` is the last that it followed.
    Detach {
        refusal: Option<Refusal>,
        list: Option<Arc<VoterList>>,
    },
}

/// What becomes of a host's runs when its program ends.
#[derive(Clone, Copy, Debug)]
pub struct HostStopPlan {
    /// It first tries to move each to a successor.
    pub hands_over: bool,
    /// If that is not done, guests are told to wait. Otherwise the game is closed, and its successors are let go.
    pub expects_restart: bool,
}

/// A player's decision about where the run is hosted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OwnHostOrder {
    /// Host it here without a majority.
    CarryOn,
    HandOver,
    /// Keep this copy aside, and go back to the other.
    Rejoin,
    /// Play on in this copy, and stop looking for the other.
    Stay,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FromOwnHost {
    /// To pass on to the run's host.
    Report(StandbyReport),
    Status(OwnHostStatus),
    /// The run is hosted here now. The client's own list may not name this machine.
    TookOver(Arc<VoterList>),
    /// The player's order to hand the run over was not carried out, for this reason.
    CannotHandOver(String),
}

/// What this machine is to the run that its player is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OwnHostStatus {
    #[default]
    NoCopy,
    Standby {
        may_carry_on: bool,
    },
    Hosting,
    /// Hosting, and so is another machine, on which this seat's player plays if it has one.
    HasRival(Option<SeatId>),
}

impl OwnHostStatus {
    pub fn is_hosting(self) -> bool {
        matches!(self, Self::Hosting | Self::HasRival(_))
    }
}
