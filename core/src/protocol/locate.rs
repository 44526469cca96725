//! What a client and the machines of a run tell each other, so that the client can follow a move.

use serde::{Deserialize, Serialize};

use super::{BranchId, Fingerprint, RunId, Secret, Term, Token, VoterId};

/// Asks, in place of a hello, to be told once a later host than this one is known. It shows no token.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LocateRequest {
    pub run: RunId,
    pub branch: BranchId,
    pub term: Term,
    pub kind: LocateKind,
    /// The client has a link to a host, which is only halted.
    pub is_live: bool,
}

/// What the asked machine is to the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LocateKind {
    Voter,
    /// It is the last that seated the client, which may be able to reach no other.
    LastHost,
    /// It was found on the local network, so it must prove that it holds the run.
    Stranger(ProofId),
    /// The run is over, and the client looks for the crew's next one.
    NextRun,
}

/// Names one player's [`ProofSecret`], and tells nothing of their token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProofId(pub u64);

impl ProofId {
    pub fn of(token: &Token) -> Self {
        Self(u64::from_le_bytes(Secret::derive("proof id", &[&token.0]).0))
    }
}

/// One player is given it. Any copy of the run can work it out, even one from before they joined.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProofSecret(pub Secret<16>);

/// Shows a player that the machine with a key holds their run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostProof(Secret<16>);

impl HostProof {
    pub fn new(ProofSecret(secret): ProofSecret, host: Fingerprint) -> Self {
        Self(Secret::derive("host proof", &[&secret.0, &host.0]))
    }
}

/// The successors that a client has tried to dial, at their listed addresses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReachReport {
    pub reached: Vec<VoterId>,
    pub unreached: Vec<VoterId>,
}

/// Why a newcomer must wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WaitReason {
    /// A seat that this host gave out now could be unknown to the next.
    HostCutOff,
    /// The run is on another machine, and this one has asked for it.
    RunElsewhere,
    /// The run is on another machine, and this one has yet to hear whether anyone needs it back.
    Listening,
    /// The run's host is silent, and its successors may replace it.
    HostSilent,
}

impl WaitReason {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::HostCutOff => "The game is waiting for the computers of players who dropped.",
            Self::RunElsewhere => "The game moved to a player's computer, and this host has yet to get it back.",
            Self::Listening => "The game moved to a player's computer. Someone may need it back here.",
            Self::HostSilent => "The host is silent, and the crew's computers have yet to pick a new one.",
        }
    }
}
