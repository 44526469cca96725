//! `admin hand-over` is answered once the run has a new host, not when the old one stops.

use std::time::Duration;

use tokio::sync::oneshot;

use super::admin_message::AdminResponse;
use crate::host::Host;
use crate::protocol::{Moment, RoomName};

/// Long enough for the other successors to hold an election, if the chosen one fails.
const MOVES_WITHIN: Duration = Duration::from_secs(6);

pub(super) struct AwaitedMove {
    pub room: RoomName,
    pub began: Moment,
    pub reply: oneshot::Sender<AdminResponse>,
}

impl AwaitedMove {
    /// Gives itself back if there is no answer yet.
    pub fn answer(self, host: &Host, now: Moment) -> Option<Self> {
        let answer = match host.host_of(&self.room) {
            Some(_) => AdminResponse::Done,
            None if now.since(self.began) < MOVES_WITHIN => return Some(self),
            None => AdminResponse::Refused(
                "no successor is known to have taken the run; if it stays halted, see `emberline admin carry-on`"
                    .into(),
            ),
        };
        _ = self.reply.send(answer);
        None
    }
}
