//! What the host asks of whatever drives it.

use std::time::Duration;

use bytes::Bytes;

use super::{HashJob, SaveBatchId, SaveOp};
use crate::game::{Outcome, SeatId};
use crate::protocol::{Lane, LinkId, Name, Peer, Refusal, RoomName, ToClient};

#[derive(Debug)]
pub enum HostOutput {
    Send(LinkId, Lane, Bytes),
    /// Close it once what was sent has gone. The host has already forgotten the link.
    Close(LinkId),
    /// Write all or nothing, in order, then call [`Host::saved`](super::Host::saved).
    Save(SaveBatchId, Vec<SaveOp>),
    /// Run it off the tick thread, then call [`Host::hashed`](super::Host::hashed).
    Hash(HashJob),
    Notice(HostNotice),
}

/// For logs and metrics. None holds a secret or a line of chat.
#[derive(Clone, Debug, PartialEq)]
pub enum HostNotice {
    RoomOpened {
        room: RoomName,
    },
    /// The room's code panicked. Its save is kept, and the other rooms go on.
    RoomFailed {
        room: RoomName,
    },
    RunEnded {
        room: RoomName,
        outcome: Outcome,
    },
    Joined {
        room: RoomName,
        seat: SeatId,
        name: Name,
        peer: Peer,
    },
    Dropped {
        room: RoomName,
        seat: SeatId,
        on_purpose: bool,
    },
    Returned {
        room: RoomName,
        seat: SeatId,
        away: Duration,
    },
    Released {
        room: RoomName,
        seat: SeatId,
        cause: crate::protocol::ReleaseCause,
    },
    Refused {
        peer: Peer,
        refusal: Refusal,
    },
    /// A run's save could not be read when it was needed. It is left as it is.
    UnreadableSave {
        room: RoomName,
        cause: String,
    },
}

#[derive(Default)]
pub(super) struct OutputQueue(pub Vec<HostOutput>);

impl OutputQueue {
    pub fn send(&mut self, link: LinkId, lane: Lane, message: &ToClient) {
        self.0.push(HostOutput::Send(link, lane, message.encode()));
    }

    pub fn close(&mut self, link: LinkId) {
        self.0.push(HostOutput::Close(link));
    }

    pub fn refuse(&mut self, link: LinkId, refusal: Refusal) {
        self.send(link, Lane::Reliable, &ToClient::refused(refusal));
        self.close(link);
    }

    pub fn notice(&mut self, notice: HostNotice) {
        self.0.push(HostOutput::Notice(notice));
    }
}
