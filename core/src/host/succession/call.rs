//! A question that one voter wants put to another.

use crate::protocol::{MachineAddress, PeerQuestion, Voter, VoterId};

#[derive(Clone, Copy)]
pub struct PeerCall {
    pub id: VoterId,
    pub at: MachineAddress,
    pub question: PeerQuestion,
    pub kind: PeerCallKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PeerCallKind {
    /// Someone waits for this answer.
    Urgent,
    /// Asked again for as long as an outage lasts.
    Repeated,
    /// To a guest that is not yet a voter, whose answer shows only that it can be reached.
    Probe,
}

impl PeerCall {
    pub fn each<'a>(voters: impl IntoIterator<Item = &'a Voter>, question: PeerQuestion) -> impl Iterator<Item = Self> {
        voters.into_iter().map(move |&Voter { id, at, .. }| Self { id, at, question, kind: PeerCallKind::Urgent })
    }

    pub fn repeated(self) -> Self {
        Self { kind: PeerCallKind::Repeated, ..self }
    }
}
