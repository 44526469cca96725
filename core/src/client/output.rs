//! What the client asks of whatever drives it.

use std::time::Duration;

use bytes::Bytes;

use super::{EventLine, LinkState, Recap, TicketBody, TicketWriteUrgency};
use crate::game::SeatId;
use crate::protocol::{
    CallOutput, Lane, LinkId, MachineAddress, OwnHostStatus, RoomName, Term, Tick, ToOwnHost, Transport,
};

#[derive(Debug)]
pub enum ClientOutput {
    /// Start one handshake, and answer with `opened` or `dial_failed`.
    Dial(LinkId, DialRequest),
    Send(LinkId, Lane, Bytes),
    /// Cancel the attempt, or close the link once what was sent has gone.
    Close(LinkId),
    StoreTicket(TicketBody, TicketWriteUrgency),
    /// The ticket will never open a seat again.
    DiscardTicket,
    Report(ClientReport),
    /// A message for the host in this process, if there is or should be one.
    ToOwnHost(ToOwnHost),
}

impl ClientOutput {
    pub(super) fn for_call(output: CallOutput, search_lan: bool) -> Self {
        match output {
            CallOutput::Dial(link, to, transport) => {
                Self::Dial(link, DialRequest { transport, search_lan, to: Some(to) })
            }
            CallOutput::Send(link, bytes) => Self::Send(link, Lane::Reliable, bytes),
            CallOutput::Close(link) => Self::Close(link),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DialRequest {
    pub transport: Transport,
    /// Also look for the host's key on the local network, in case its address has changed.
    pub search_lan: bool,
    /// A machine from the list of voters. Without one, the host that the client was started for.
    pub to: Option<MachineAddress>,
}

/// News for scripts and checks. A screen needs only the [`ClientState`](super::ClientState).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClientReport {
    Joined {
        seat: SeatId,
        resumed: bool,
    },
    Watching(RoomName),
    /// The state holds another hall than before.
    Hall,
    /// The room has a new invite.
    InviteChanged,
    /// On each change of state, and each second of a countdown.
    Link(LinkState),
    /// The line is in the third person, so that it reads the same for every player.
    Event(EventLine),
    Recap(Recap),
    /// The state now holds this tick's view. It may be old, and the link may still be out.
    Frame(Tick),
    /// A tick of a replay that was asked for, and the hash of its view.
    ReplayFrame(Tick, u64),
    /// No more frames will come. It holds a sentence about each part that is missing.
    ReplayEnd(Vec<String>),
    /// On each change in who could take the run over, or in whether they would by themselves.
    Successors {
        seats: Vec<SeatId>,
        armed: bool,
    },
    /// `undone` is of the play that this player saw.
    HostMoved {
        seat: Option<SeatId>,
        term: Term,
        undone: Duration,
    },
    OwnHost(OwnHostStatus),
}
