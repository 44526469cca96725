//! A cut that a bot orders for its own links.

use crate::client::ClientOutput;
use crate::protocol::{Lane, LinkId};

/// Holds back what a real connection would deliver after the cut, and drops what it would lose.
#[derive(Default)]
pub(super) struct SimulatedCut {
    held: Vec<ClientOutput>,
}

impl SimulatedCut {
    /// Gives back an output that does not touch the network.
    pub fn intercept(&mut self, output: ClientOutput) -> Option<ClientOutput> {
        match output {
            ClientOutput::Send(_, Lane::Lossy, _) => {}
            ClientOutput::Close(link) if let Some(place) = self.place_of_dial(link) => _ = self.held.remove(place),
            ClientOutput::Dial(..) | ClientOutput::Send(..) | ClientOutput::Close(_) => self.held.push(output),
            other => return Some(other),
        }
        None
    }

    pub fn release(self) -> Vec<ClientOutput> {
        self.held
    }

    fn place_of_dial(&self, link: LinkId) -> Option<usize> {
        self.held.iter().position(|held| matches!(held, ClientOutput::Dial(dialled, _) if *dialled == link))
    }
}
