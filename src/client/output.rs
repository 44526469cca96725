//! What the client asks of whatever drives it.

use bytes::Bytes;

use super::{EventLine, LinkState, Recap, TicketBody};
use crate::game::SeatId;
use crate::protocol::{Lane, LinkId, Tick};

#[derive(Debug)]
pub enum ClientOutput {
    /// Start an attempt to connect, and answer with `opened` or `dial_failed`.
    Dial(LinkId),
    Send(LinkId, Lane, Bytes),
    /// Cancel the attempt, or close the link once what was sent has gone.
    Close(LinkId),
    /// Store the ticket. The first must be on disk before what follows it is sent.
    Keep(TicketBody),
    /// The ticket will never open a seat again.
    Discard,
    Report(ClientReport),
}

/// For scripts and checks. A screen needs only the [`Situation`](super::Situation).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClientReport {
    Joined {
        seat: SeatId,
        resumed: bool,
    },
    /// On each change of state, and each second of a countdown.
    Link(LinkState),
    /// In the third person, so that it reads the same for every player.
    Event(EventLine),
    Recap(Recap),
    /// The situation now holds this tick's view.
    Frame(Tick),
}
