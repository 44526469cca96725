//! The messages. Those sent every tick have one-letter names on the wire.

use std::hash::Hasher;
use std::ops::Not;
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{
    Epoch, Event, EventSeq, Millis, Name, Password, PlayerRequest, RecapChart, RecoveryCode, Refusal, ReplayId,
    ReplayRequest, RoomName, RoomSecret, RunId, Secret, Tick, Token,
};
use crate::game::{Class, Deeds, Input, SeatId, Terrain};

/// Identifies one launch of a client, so that its own late connection attempts are not mistaken for a takeover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProcessId(pub u64);

/// The sequence number of a hello or an input packet. A client numbers both from one counter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PacketSeq(pub u32);

/// The sequence number of a [`Command`], from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CommandSeq(pub u32);

/// Any message from a client to the host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToHost {
    Hello(Box<Hello>),
    #[serde(rename = "p")]
    Input(InputPacket),
    /// `tick` is the view that the player was looking at.
    Ask {
        request: PlayerRequest,
        tick: Tick,
    },
    /// Asks for the recap's chart of the time since `from`.
    AskChart {
        from: Tick,
    },
    AskReplay(ReplayRequest),
    /// A chunk of a replay has arrived, so the next may be sent.
    GotReplay {},
    /// Asks for the hall again.
    AskHall {},
    Bye(ByeReason),
    #[serde(rename = "s")]
    Standby(super::StandbyReport),
    Reach(super::ReachReport),
    /// A choice that cannot wait for the hosting player: to play on when cut off, and which of two copies to keep.
    Order(super::OwnHostOrder),
    Locate(super::LocateRequest),
    /// Another voter's question, sent in place of a hello.
    Peer(super::PeerRequest),
}

/// Why a client closes its link: to give up its seat, or to keep it and come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ByeReason {
    Leave,
    StepAway,
}

/// The first message on a link. `version` keeps its name and type in every version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub version: u16,
    pub room: RoomName,
    pub process: ProcessId,
    /// Of two hellos from one process, the later wins.
    pub seq: PacketSeq,
    pub claim: SeatClaim,
    pub client: ClientTraits,
    /// It comes until the client has had a welcome.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub player: Option<super::PlayerProof>,
    /// The player asked for a new seat, even if the run holds one for their key.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_new_player: bool,
    #[serde(default)]
    pub purpose: super::HelloPurpose,
    /// The player named no room, so a host with several answers with its hall.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub prefers_hall: bool,
    /// The seat's holder, as the host named it. A process that died before that one arrived cannot know it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ousts: Option<ProcessId>,
    /// This process has had a welcome before, so no player has just asked for the seat.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_redial: bool,
}

/// The ways in which clients differ that a host must allow for. Saves hold it for each seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClientTraits {
    /// A person is at the client's screen. They are briefed when they join late, and waited for between runs.
    pub attended: bool,
    /// The client runs on the player's own machine, and not inside a host.
    #[serde(rename = "follows_moves")]
    pub is_installed: bool,
    /// What the player's earlier runs have opened.
    #[serde(default)]
    pub deeds: Deeds,
}

impl ClientTraits {
    /// A seat from version 0.1 has neither trait.
    pub fn is_by_ssh(self) -> bool {
        self.attended && !self.is_installed
    }
}

/// How a hello asks for a seat: as a new player, with a token, or with a recovery code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SeatClaim {
    /// The same `secret` always gets the same seat, so joining again after a lost welcome does not take a second one.
    Join {
        secret: Secret<32>,
        name: Name,
        class: Option<Class>,
        invite: Option<RoomSecret>,
        password: Option<Password>,
        /// The player's token in the room's last run, which gets them their place in its party.
        last_token: Option<Token>,
    },
    Return {
        run: RunId,
        token: Token,
        cursor: EventCursor,
        /// The map that the client already holds.
        terrain: Option<TerrainId>,
        /// Where the client left its earlier epochs, oldest first, for a host that does not know the cursor's.
        epoch_ends: Vec<EventCursor>,
        holder: TokenHolder,
    },
    Recover {
        secret: Secret<32>,
        code: RecoveryCode,
    },
}

/// What a host needs to seat a returning player whom its copy of the run does not have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TokenHolder {
    pub name: Name,
    pub class: Option<Class>,
    pub invite: Option<RoomSecret>,
    /// The code that the token was given for.
    pub recovered_by: Option<RecoveryCode>,
}

/// Names a map of a run. Its number is not enough: the lobby and a camp's vote can change which map has that number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TerrainId {
    map: u8,
    hash: u64,
}

impl TerrainId {
    pub fn of(map: u8, terrain: &Terrain) -> Self {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(&super::encode(terrain));
        Self { map, hash: hasher.finish() }
    }
}

/// A position in the event log. A power cut can make the host reuse event numbers, and the epoch tells them apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EventCursor {
    pub epoch: Epoch,
    pub seq: EventSeq,
}

/// A client's commands and acknowledgement. It is also the heartbeat, and the probe during an outage.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InputPacket {
    #[serde(rename = "b")]
    pub seq: PacketSeq,
    /// The tick of the newest snapshot that the client holds.
    #[serde(rename = "a")]
    pub ack: Option<Tick>,
    /// The stamp of the newest frame received.
    #[serde(rename = "s")]
    pub echo: Option<Millis>,
    /// Time since the client heard the host.
    #[serde(rename = "d")]
    pub since_heard: Millis,
    #[serde(rename = "r")]
    pub round_trip: Millis,
    /// A frame was lost lately, so the next ones should build on `ack`.
    #[serde(rename = "l", default, skip_serializing_if = "Not::not")]
    pub loses_frames: bool,
    /// The player is just back from more than a hiccup, so the autopilot may drive on until they move.
    #[serde(rename = "u", default, skip_serializing_if = "Not::not")]
    pub is_catching_up: bool,
    /// Every command that the host has not yet reported as played.
    #[serde(rename = "o", default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<Command>,
}

/// One numbered input from a player.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    #[serde(rename = "n")]
    pub number: CommandSeq,
    /// The view that the player was looking at.
    #[serde(rename = "t")]
    pub tick: Tick,
    #[serde(rename = "i")]
    pub input: Input,
}

/// Any message from the host to a client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToClient {
    Welcome(Welcome),
    Watching(super::WatchWelcome),
    Hall(Box<super::Hall>),
    /// The player's line was dropped, because whoever runs the host has muted them.
    Muted {},
    Terrain {
        map: u8,
        terrain: Arc<Terrain>,
    },
    #[serde(rename = "f")]
    Frame(Frame),
    Events(Vec<Event>),
    Chart(RecapChart),
    /// What has hurt the player since a little before their gap, oldest first.
    Wounds(Vec<super::Wound>),
    /// The next bytes of a stream of [`ReplayPart`](super::ReplayPart)s.
    Replay {
        id: ReplayId,
        bytes: Bytes,
    },
    /// The host is going down and expects to be back.
    Restarting {},
    /// In place of a welcome: dial again at once, and name this process in [`Hello::ousts`].
    AskAgain {
        holder: ProcessId,
    },
    /// The run's host names the keys that this client may show its token to.
    Voters(Arc<super::VoterList>),
    /// The run is not hosted here. Without a list, its next host is still to be elected.
    Moved(Option<Arc<super::VoterList>>),
    /// The run is hosted here, on a machine that the client's list does not name.
    Found {
        list: Arc<super::VoterList>,
        proof: super::HostProof,
    },
    /// A newcomer cannot be seated just now, and should ask again.
    Wait(super::WaitReason),
    #[serde(rename = "r")]
    Replica(super::ReplicaUpdate),
    Peer(super::PeerAnswer),
    /// The room's invite was revoked, and this is its new secret.
    Invite(RoomSecret),
    /// The link's last message: do not dial again.
    Refused {
        refusal: Refusal,
        /// What the player had achieved, if their seat was released.
        record: Option<Box<super::SeatRecord>>,
    },
    /// Another message, deflated.
    #[serde(rename = "z")]
    Packed(Bytes),
}

impl ToClient {
    pub fn refused(refusal: Refusal) -> Self {
        Self::Refused { refusal, record: None }
    }
}

/// A backup from more restarts ago than this can make a client skip events. Each costs a few bytes of a hello.
pub const EPOCH_ENDS_KEPT: usize = 8;

/// The host's answer to a hello that it accepts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Welcome {
    pub run: RunId,
    pub seat: SeatId,
    pub token: Token,
    /// `None` from a run that its room has left behind, whose players may have been shut out since.
    pub invite: Option<RoomSecret>,
    /// The host will send the events after this position.
    pub cursor: EventCursor,
    /// Set if the hello's cursor was from another epoch or past the end of the log: the last event of that epoch
    /// that the host still has.
    pub kept: Option<EventCursor>,
    /// How long the seat was without its player. `None` on a first join.
    pub away: Option<Millis>,
    /// The tick at which the seat lost its player. `None` on a first join.
    pub gone_since: Option<Tick>,
    /// On a first join, so that no ticket is ever stored without it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub voters: Option<Arc<super::VoterList>>,
    /// On a first join, and on any return to a run that can move.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof_secret: Option<super::ProofSecret>,
    /// Where the latest earlier epochs ended, unless the ticket knows. By them another copy finds where it parted from this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub epoch_ends: Vec<EventCursor>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub has_hall: bool,
}

/// The host's update for one tick: a delta, and what it has received. Without a `tick` it is only a beacon.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "FrameFields", into = "FrameFields")]
pub struct Frame {
    /// When it was sent, counted from the link's hello.
    pub stamp: Millis,
    /// How many frames have gone on the lossy lane, modulo 128, so that a client sees a loss.
    pub count: u8,
    /// The newest packet that the host has received from this client.
    pub echo: PacketSeq,
    /// Time since that packet arrived.
    pub held: Millis,
    /// The last command whose result is in this snapshot.
    pub played: CommandSeq,
    pub tick: Option<Tick>,
    /// How many ticks older the base of `edits` is. Without it, `edits` hold a whole snapshot.
    pub base_age: Option<u32>,
    pub edits: Bytes,
}

impl Frame {
    pub fn count_after(count: u8) -> u8 {
        count.wrapping_add(1) % 128
    }
}

/// A frame travels as an array, since names would be a quarter of a usual one.
type FrameFields = (Millis, u8, PacketSeq, Millis, CommandSeq, Option<Tick>, Option<u32>, Bytes);

impl From<FrameFields> for Frame {
    fn from((stamp, count, echo, held, played, tick, base_age, edits): FrameFields) -> Self {
        Self { stamp, count, echo, held, played, tick, base_age, edits }
    }
}

impl From<Frame> for FrameFields {
    fn from(Frame { stamp, count, echo, held, played, tick, base_age, edits }: Frame) -> Self {
        (stamp, count, echo, held, played, tick, base_age, edits)
    }
}
