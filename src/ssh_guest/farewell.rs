//! The last words to an SSH guest, and the status with which their `ssh` exits.

use std::fmt::Display;
use std::net::SocketAddr;

use crate::client::CloseReason;
use crate::host::HostStopMode;
use crate::protocol::{Refusal, RoomName, Voter};

/// `EX_TEMPFAIL` in sysexits.h.
const STATUS_TRY_AGAIN: u8 = 75;

const RECOVER: &str = "--recover";

/// Why a host stops serving its guests.
#[derive(Clone, Copy)]
pub enum SshServiceEnd {
    Stopped(HostStopMode),
    RunMoved(SocketAddr),
}

impl SshServiceEnd {
    /// `next_host` is the other machine that is known to host the run.
    pub fn of(stop: HostStopMode, next_host: Option<Voter>) -> Self {
        next_host.map_or(Self::Stopped(stop), |host| Self::RunMoved(host.at.socket))
    }
}

/// Status 0 ends a guest's redial loop, so it is for when they should not come straight back.
#[derive(Debug, PartialEq, Eq)]
pub struct SshFarewell {
    pub status: u8,
    pub text: String,
}

impl SshFarewell {
    pub fn quit(text: impl Display) -> Self {
        Self { status: 0, text: text.to_string() }
    }

    pub fn refused(text: impl Display) -> Self {
        Self { status: 1, text: text.to_string() }
    }

    pub fn bad_usage(text: impl Display) -> Self {
        Self { status: 2, text: text.to_string() }
    }

    pub fn connection_lost() -> Self {
        Self { status: STATUS_TRY_AGAIN, text: "The connection was silent for too long. Connect again.".to_owned() }
    }

    pub fn host_stopped(ending: SshServiceEnd) -> Self {
        match ending {
            SshServiceEnd::RunMoved(to) => Self::quit(format!(
                "The run has moved to a computer that does not answer ssh. To get your character back, install \
                 Emberline, run this and type your recovery code:\nemberline join {to} {RECOVER}"
            )),
            SshServiceEnd::Stopped(HostStopMode::Close) => {
                Self::quit("The host closed the game. The run is saved, and so is your seat.")
            }
            SshServiceEnd::Stopped(HostStopMode::Restart) => Self {
                status: STATUS_TRY_AGAIN,
                text: "The host is restarting. Your seat is held: connect again to return.".to_owned(),
            },
        }
    }

    /// Adds the room and the code to a farewell that asks for it. The guest will have no other chance to read it.
    pub fn with_recovery_code(self, code: Option<&str>, room: &RoomName) -> Self {
        match code.filter(|_| self.text.ends_with(RECOVER)) {
            Some(code) => Self { text: format!("{} --room {room}\nYour recovery code is {code}", self.text), ..self },
            None => self,
        }
    }

    /// For a guest whose client got no seat.
    pub fn after_failure(ending: &CloseReason) -> Self {
        match ending {
            CloseReason::Refused(Refusal::Kicked | Refusal::Moved { .. }) => Self::after(ending, ""),
            ending => Self::refused(ending.sentence()),
        }
    }

    /// For a guest who closed the screen themselves, whatever it was telling them.
    pub fn after(ending: &CloseReason, way_back: &str) -> Self {
        match ending {
            CloseReason::SteppedAway => Self::quit(format!("You stepped away. Your seat is held. {way_back}")),
            CloseReason::Refused(Refusal::Moved { to }) => Self::host_stopped(SshServiceEnd::RunMoved(*to)),
            ending => Self::quit(ending.sentence()),
        }
    }
}
