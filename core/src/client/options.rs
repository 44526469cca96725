//! Who a client is, and on what grounds it asks for a seat.

use std::sync::Arc;

use super::{Feats, TicketBody};
use crate::game::{Class, Deeds};
use crate::protocol::{
    DialError, Fingerprint, HelloPurpose, Name, Password, PlayerProof, RecoveryCode, RoomName, RoomSecret, RunId,
    Secret, Token, VoterList,
};

#[derive(Clone, Debug)]
pub struct JoinOptions {
    /// A ticket's own room and name take precedence.
    pub room: RoomName,
    pub name: Name,
    pub class: Option<Class>,
    pub invite: Option<RoomSecret>,
    pub password: Option<Password>,
    pub start: JoinMode,
    pub host: HostLocation,
    /// Whether a person is at a screen, who can read a briefing.
    pub attended: bool,
    /// The player's token in the run that has just ended in this room.
    pub last_token: Option<Token>,
    /// What to claim a seat with. Without one, the client draws its own.
    pub secret: Option<Secret<32>>,
    /// False for a guest by ssh, whose client runs inside a host.
    pub is_installed: bool,
    pub credential: Option<PlayerCredential>,
    /// The player wants a new seat, even if the run holds one for their key.
    pub is_new_player: bool,
    /// The run that has just ended in this room, and its machines. One of them may host the crew's next.
    pub last_run: Option<(RunId, Arc<VoterList>)>,
    /// When the client starts. It only tells the player how long ago a run moved.
    pub unix_time: u64,
    /// The key at the address that the player gave, if a game there would do in place of their ticket's.
    pub named_host: Option<Fingerprint>,
    /// From the player's records. `None` where none are kept.
    pub feats: Option<Feats>,
    pub purpose: HelloPurpose,
    /// The player named no room, so a host with several shows its hall.
    pub prefers_hall: bool,
    /// The player chose this room in the hall, and goes back there.
    pub came_by_hall: bool,
    /// The player came to watch, whichever room they choose.
    pub prefers_watching: bool,
    /// Whether to choose the daily mine on entering the lobby.
    pub chooses_daily: bool,
    pub muted: Vec<Name>,
}

/// Where on the same host a player goes next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HallChoice {
    Hall,
    Enter(RoomName, HelloPurpose),
    /// A new room, with the daily mine chosen.
    Daily(RoomName),
}

/// What a client proves its player's key with.
#[derive(Clone, Copy, Debug)]
pub enum PlayerCredential {
    /// The install's private key.
    Seed(Secret<32>),
    Proof(PlayerProof),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostLocation {
    /// This same process hosts the run.
    Here,
    Elsewhere,
}

#[derive(Clone, Debug)]
pub enum JoinMode {
    Fresh,
    Ticket(Box<TicketBody>),
    Recover(RecoveryCode),
}

impl JoinOptions {
    /// A person with nowhere to keep records could never open anything, and so has it all.
    pub(super) fn deeds(&self) -> Deeds {
        self.feats.map_or(if self.attended { Deeds::all() } else { Deeds::NONE }, Feats::deeds)
    }

    /// What was shown for one room is shown at no other.
    pub fn going(self, choice: HallChoice) -> Self {
        let chooses_daily = matches!(choice, HallChoice::Daily(_));
        let (room, purpose) = match choice {
            HallChoice::Hall => (RoomName::default(), HelloPurpose::Browse),
            HallChoice::Enter(room, purpose) => (room, purpose),
            HallChoice::Daily(room) => (room, HelloPurpose::Play),
        };
        let is_same_room = room == self.room && purpose != HelloPurpose::Browse;
        let (invite, last_token) = if is_same_room { (self.invite, self.last_token) } else { (None, None) };
        Self { room, purpose, chooses_daily, invite, last_token, last_run: None, prefers_hall: false, ..self }
    }

    /// A newcomer to the default room.
    pub fn named(name: Name) -> Self {
        Self {
            room: RoomName::default(),
            name,
            class: None,
            invite: None,
            password: None,
            start: JoinMode::Fresh,
            host: HostLocation::Elsewhere,
            attended: false,
            last_token: None,
            secret: None,
            is_installed: true,
            credential: None,
            is_new_player: false,
            last_run: None,
            unix_time: 0,
            named_host: None,
            feats: None,
            purpose: HelloPurpose::Play,
            prefers_hall: false,
            came_by_hall: false,
            prefers_watching: false,
            chooses_daily: false,
            muted: Vec::new(),
        }
    }
}

/// A dial that failed.
#[derive(Clone, Debug)]
pub struct DialFailure {
    pub error: DialError,
    /// The error for the player, with the address and what to do.
    pub sentence: String,
}
