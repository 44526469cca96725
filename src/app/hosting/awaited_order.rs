//! Orders that are answered once they have taken effect: a hand-over, and a change to who may enter.

use std::time::Duration;

use tokio::sync::oneshot;

use super::admin_message::AdminResponse;
use crate::host::Host;
use crate::protocol::{Moment, RoomName};

/// Long enough for the other successors to hold an election, if the chosen one fails, and for a slow disk.
const DONE_WITHIN: Duration = Duration::from_secs(6);

pub(super) enum OrderEffect {
    RunMoved(RoomName),
    StateStored,
}

pub(super) struct AwaitedOrder {
    pub effect: OrderEffect,
    pub began: Moment,
    /// The answer, if all goes well.
    pub response: AdminResponse,
    pub reply: oneshot::Sender<AdminResponse>,
}

impl AwaitedOrder {
    /// Gives itself back if there is no answer yet.
    pub fn answer(self, host: &Host, now: Moment) -> Option<Self> {
        let (is_done, failure) = match &self.effect {
            OrderEffect::RunMoved(room) => (
                host.host_of(room).is_some(),
                "no successor is known to have taken the run; if it stays halted, see `emberline admin carry-on`",
            ),
            OrderEffect::StateStored => (
                host.is_state_stored(),
                "the order holds for now, but the disk is failing, so a restart may undo it; \
                 mend the disk, and give it again",
            ),
        };
        if !is_done && now.since(self.began) < DONE_WITHIN {
            return Some(self);
        }
        _ = self.reply.send(if is_done { self.response } else { AdminResponse::Refused(failure.to_owned()) });
        None
    }
}
