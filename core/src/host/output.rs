//! What the host asks its driver to do.

use std::time::Duration;

use bytes::Bytes;

use super::hash_queue::HashJob;
use super::known_player::KnownPlayer;
use super::results::RunResult;
use super::stored::{RunSummary, SaveBatchId, SaveOp};
use crate::game::SeatId;
use crate::protocol::{
    FromOwnHost, Lane, LinkId, MachineAddress, Name, Peer, Refusal, ReleaseCause, RoomName, RunId, SeatRecord, Term,
    ToClient, Transport,
};

#[derive(Debug)]
pub enum HostOutput {
    Send(LinkId, Lane, Bytes),
    /// Close the link once what was sent has gone. The host has already forgotten it.
    Close(LinkId),
    /// Write all of it or none, after the earlier batches, then call [`Host::saved`](super::Host::saved).
    Save(SaveBatchId, Vec<SaveOp>),
    /// Make every batch up to this one survive a power cut, then call [`Host::synced`](super::Host::synced).
    Sync(SaveBatchId),
    /// Run it off the tick thread, then call [`Host::hashed`](super::Host::hashed).
    Hash(HashJob),
    Notice(HostNotice),
    /// Start one handshake with a voter, and answer with `opened` or `closed`. `Close` cancels it.
    Dial {
        link: LinkId,
        to: MachineAddress,
        transport: Transport,
        /// Whether to try wherever the local network announces that key, too.
        search_lan: bool,
    },
    ToOwnClient(FromOwnHost),
}

/// Something for the host's log and metrics. None holds a secret or a line of chat.
#[derive(Clone, Debug, PartialEq)]
pub enum HostNotice {
    RoomOpened {
        room: RoomName,
    },
    /// The room's code panicked. Its save is kept, and the other rooms go on.
    RoomFailed {
        room: RoomName,
    },
    RunEnded(Box<RunResult>),
    /// A finished run is in the save. Its result may have missed being kept.
    ResultFound(Box<RunResult>),
    Watching {
        room: RoomName,
        player: KnownPlayer,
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
        cause: ReleaseCause,
    },
    Refused {
        peer: Peer,
        refusal: Refusal,
    },
    /// An unfinished run was found in the save, and can be played.
    RunRestored(RunSummary),
    /// A run resumes from an earlier point than it may have reached.
    PlayMayBeLost {
        room: RoomName,
        run: RunId,
        is_older_save: bool,
    },
    /// A run could not be loaded. It stays in the save as it is.
    UnreadableSave {
        room: RoomName,
        run: RunId,
        cause: String,
    },
    /// The save's unfinished runs were played under another host key, which their tickets expect.
    OtherHostKey {
        runs: usize,
    },
    /// An unfinished run left its room's slot. It stays in the save.
    RunClosed {
        room: RoomName,
        run: RunId,
        cause: RunClosingCause,
    },
    RunDeleted {
        room: RoomName,
        run: RunId,
        cause: RunDeletionCause,
    },
    NotSaving(SaveTrouble),
    SavingAgain,
    /// This machine hosts a run that another did.
    TookOver {
        room: RoomName,
        term: Term,
    },
    SteppedDown {
        room: RoomName,
    },
    /// The room's world has stopped for want of its voters' promises, or moves again.
    CutOff {
        room: RoomName,
        is_cut_off: bool,
    },
    /// This machine's copy is not what its host has. It asks for a new one.
    ReplicaDiverged {
        room: RoomName,
    },
    /// A copy with play that the run's host lacks is now a run of its own.
    CopyKept {
        room: RoomName,
        run: RunId,
    },
}

/// Why a live run became dormant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum RunClosingCause {
    Idle,
    /// Another room needed its slot.
    MadeWay,
    Admin,
}

/// Why a run was removed from the save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum RunDeletionCause {
    TooOld,
    TooMany,
    Admin,
}

/// Why the host is not saving.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SaveTrouble {
    #[error("{0}")]
    Failed(String),
    #[error("the disk has stalled")]
    Stalled,
}

/// Outputs that the driver has yet to take.
#[derive(Default)]
pub(super) struct HostOutputQueue(pub Vec<HostOutput>);

impl HostOutputQueue {
    pub fn push(&mut self, output: HostOutput) {
        self.0.push(output);
    }

    pub fn send(&mut self, link: LinkId, lane: Lane, message: &ToClient) {
        self.push(HostOutput::Send(link, lane, message.encode()));
    }

    pub fn close(&mut self, link: LinkId) {
        self.push(HostOutput::Close(link));
    }

    pub fn send_and_close(&mut self, link: LinkId, message: &ToClient) {
        self.send(link, Lane::Reliable, message);
        self.close(link);
    }

    /// `record` is what the player had achieved in a seat that is no longer theirs.
    pub fn refuse(&mut self, link: LinkId, refusal: Refusal, record: Option<SeatRecord>) {
        self.send(link, Lane::Last, &ToClient::Refused { refusal, record: record.map(Box::new) });
        self.close(link);
    }

    pub fn notice(&mut self, notice: HostNotice) {
        self.push(HostOutput::Notice(notice));
    }
}
