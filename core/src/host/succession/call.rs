//! A question that one voter wants put to another.

use crate::protocol::{MachineAddress, PeerQuestion, Voter, VoterId};

#[derive(Clone, Copy)]
pub struct PeerCall {
    pub id: VoterId,
    pub at: MachineAddress,
    pub question: PeerQuestion,
    /// To a guest that is not yet a voter, whose answer shows only that it can be reached.
    pub is_probe: bool,
}

impl PeerCall {
    pub fn each<'a>(voters: impl IntoIterator<Item = &'a Voter>, question: PeerQuestion) -> impl Iterator<Item = Self> {
        voters.into_iter().map(move |&Voter { id, at, .. }| Self { id, at, question, is_probe: false })
    }
}
