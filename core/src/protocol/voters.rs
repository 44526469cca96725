//! The machines that may host a run, and how many of them must agree.

use std::collections::BTreeSet;
use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

use super::{Fingerprint, Name};
use crate::game::{GameTime, MAX_SEATS, SeatId};

/// One machine for each seat, and a host that does not play.
pub const MAX_VOTERS: usize = MAX_SEATS as usize + 1;

/// Counts a run's elections from 1. A term has at most one host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Term(pub u32);

impl Term {
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

/// Names one stored copy of a run. A machine that has lost its copy, and with it its votes, is a new voter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct VoterId(pub u32);

/// Names one line of play. A player who carries on without a majority begins another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BranchId(pub u32);

/// Where a machine listens, and the key that it must show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MachineAddress {
    pub key: Fingerprint,
    pub socket: SocketAddr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Voter {
    pub id: VoterId,
    pub at: MachineAddress,
    /// `None` for a host that does not play.
    pub seat: Option<SeatId>,
}

/// Orders the lists of one branch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ListVersion {
    pub term: Term,
    pub serial: u32,
}

/// Who hosts a run, and who may after it. Only a host makes one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct VoterList {
    pub branch: BranchId,
    pub version: ListVersion,
    pub host: Voter,
    /// The successors are listed in the order in which they stand for election.
    #[serde(default)]
    pub successors: Vec<Voter>,
    /// While the voters are being changed: those from before. Both sets must then agree to everything.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub previous: Vec<Voter>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<BranchOrigin>,
    /// The run's first host. Every player can reach that one, and only there do seats expire.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub home: Option<MachineAddress>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_move: Option<LastMove>,
}

/// What players are told of the move that made a list's host.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LastMove {
    /// The hosting player, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<Name>,
    /// By the new host's clock.
    pub unix_time: u64,
}

/// Where a branch left another.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BranchOrigin {
    pub parent: BranchId,
    pub at: GameTime,
    /// Machines on which the other may still be played.
    #[serde(default)]
    pub left: Vec<Voter>,
    /// The other was known to have no other voter, so its players come here for their result.
    #[serde(default)]
    pub replaces_parent: bool,
}

impl VoterList {
    pub fn voters(&self) -> impl Iterator<Item = &Voter> {
        std::iter::once(&self.host).chain(&self.successors)
    }

    /// Everyone whose vote counts, once each.
    pub fn electorate(&self) -> impl Iterator<Item = &Voter> {
        self.voters().chain(self.previous.iter().filter(|old| self.voters().all(|voter| voter.id != old.id)))
    }

    pub fn has(&self, id: VoterId) -> bool {
        self.electorate().any(|voter| voter.id == id)
    }

    /// A machine has one key for all its hosts, so the port tells them apart. Its address may change.
    pub fn is_home(&self, at: MachineAddress) -> bool {
        self.home.is_some_and(|home| (home.key, home.socket.port()) == (at.key, at.socket.port()))
    }

    /// Whether the run is hosted by another machine than its first host.
    pub fn is_away_from_home(&self) -> bool {
        self.home.is_some() && !self.is_home(self.host.at)
    }

    pub fn is_offshoot_of(&self, other: &Self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.parent == other.branch)
    }

    pub fn replaces(&self, branch: BranchId) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.replaces_parent && origin.parent == branch)
    }

    pub fn left_behind(&self) -> &[Voter] {
        self.origin.as_ref().map_or(&[], |origin| &origin.left)
    }

    /// A list is a set of addresses to dial, so one from a peer or a file must be short.
    pub fn is_within_limits(&self) -> bool {
        [self.voters().count(), self.previous.len(), self.left_behind().len()].iter().all(|&count| count <= MAX_VOTERS)
    }

    /// Whether these voters can elect a host.
    pub fn is_majority(&self, ids: &BTreeSet<VoterId>) -> bool {
        self.each_set(ids, |among, all| 2 * among > all)
    }

    /// Whether the rest cannot. Half is enough, so the host of two machines never needs the other.
    pub fn is_blocking(&self, ids: &BTreeSet<VoterId>) -> bool {
        self.each_set(ids, |among, all| 2 * among >= all)
    }

    fn each_set(&self, ids: &BTreeSet<VoterId>, is_enough: fn(usize, usize) -> bool) -> bool {
        let is_among = |voter: &&Voter| ids.contains(&voter.id);
        is_enough(self.voters().filter(is_among).count(), self.voters().count())
            && (self.previous.is_empty()
                || is_enough(self.previous.iter().filter(is_among).count(), self.previous.len()))
    }
}

/// What would become of the run if its host died now, as the crew is shown it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuccessionStatus {
    pub host: Option<SeatId>,
    /// The first is the likeliest to take over.
    pub successors: Vec<SeatId>,
    /// The one that a planned move would go to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heir: Option<SeatId>,
    /// The run would move by itself.
    pub armed: bool,
    /// Willing guests whose port the host cannot reach.
    pub unreached: Vec<SeatId>,
    /// Players whose computers cannot reach the heir.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_behind: Vec<SeatId>,
    /// Players whose connection ends with this host's program.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub by_ssh: Vec<SeatId>,
    /// A host with no player has found another copy being played, which the crew may go back to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rival: Option<RivalHost>,
    /// The run has grown too large to be sent to a successor.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_too_large: bool,
}

/// The machine that plays another copy of a run, by its player's seat if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RivalHost {
    pub seat: Option<SeatId>,
}
