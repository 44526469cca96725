//! The last words to an SSH guest, and the status with which their `ssh` exits.

use std::fmt::Display;
use std::net::SocketAddr;

use super::{GuestShell, SshCommand};
use crate::client::CloseReason;
use crate::host::HostStopMode;
use crate::protocol::{Refusal, RoomName, Voter};

/// `EX_TEMPFAIL` in sysexits.h.
const STATUS_TRY_AGAIN: u8 = 75;

/// Why a host stops serving its guests.
#[derive(Clone, Copy)]
pub struct SshServiceEnd {
    pub mode: HostStopMode,
    /// The other machine that is known to host the default room's run.
    pub next_host: Option<SocketAddr>,
}

impl SshServiceEnd {
    pub fn of(mode: HostStopMode, next_host: Option<Voter>) -> Self {
        Self { mode, next_host: next_host.map(|host| host.at.socket) }
    }
}

/// What a guest needs to get back to their seat. A farewell is their last chance to read it.
#[derive(Clone)]
pub struct SshWayBack {
    pub command: SshCommand,
    pub shell: GuestShell,
    /// False for a watcher, and in the hall.
    pub has_seat: bool,
    /// The room and the recovery code of a seated guest who has no key.
    pub code: Option<(RoomName, String)>,
    /// Where the guest's client last found the run, if not on this host.
    pub moved_to: Option<SocketAddr>,
}

impl SshWayBack {
    fn code_advice(&self) -> String {
        match &self.code {
            None => String::new(),
            Some((room, code)) if *room == RoomName::default() => format!("\nYour recovery code is {code}"),
            Some((room, code)) => format!(
                "\nConnect again, choose the room {room} or give its invite, and type your recovery code: {code}"
            ),
        }
    }

    /// A loop would only ask a guest with no key for their code again and again.
    fn command_for(&self, command: &SshCommand) -> String {
        if self.code.is_some() { command.plain() } else { command.redial_loop(self.shell) }
    }

    fn at(&self, host: SocketAddr) -> String {
        let command = self.command_for(&self.command.moved_to(host));
        format!("The game goes on at another computer, where any seat of yours is held. To follow it, run:\n{command}")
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

    pub fn host_stopped(SshServiceEnd { mode, next_host }: SshServiceEnd, way_back: &SshWayBack) -> Self {
        let text = match (way_back.moved_to.or(next_host), mode) {
            (Some(host), _) => way_back.at(host),
            (None, HostStopMode::Close) if !way_back.has_seat => "The host closed the game.".to_owned(),
            (None, HostStopMode::Restart) if !way_back.has_seat => "The host is restarting. Connect again.".to_owned(),
            (None, HostStopMode::Close) => {
                "The host closed the game. The run is saved, and so is your seat.".to_owned()
            }
            (None, HostStopMode::Restart) => {
                "The host is restarting. Your seat is held: connect again to return.".to_owned()
            }
        };
        let status = if mode == HostStopMode::Restart { STATUS_TRY_AGAIN } else { 0 };
        Self { status, text: text + &way_back.code_advice() }
    }

    /// For a guest who wants another run with a crew that now plays on `host`.
    pub fn crew_is_at(host: SocketAddr, way_back: &SshWayBack) -> Self {
        let command = way_back.command_for(&way_back.command.moved_to(host));
        Self::quit(format!("The crew's next run is on another computer. To join it, run:\n{command}"))
    }

    /// For a guest whose client got no seat.
    pub fn after_failure(ending: &CloseReason, way_back: &SshWayBack) -> Self {
        match ending {
            CloseReason::Refused(Refusal::Kicked | Refusal::Moved { .. }) => Self::after(ending, way_back),
            ending => Self::refused(ending.sentence()),
        }
    }

    /// For a guest who closed the screen themselves, whatever it was telling them.
    pub fn after(ending: &CloseReason, way_back: &SshWayBack) -> Self {
        Self::quit(match ending {
            CloseReason::SteppedAway if way_back.code.is_some() => {
                format!("You stepped away. Your seat is held.{}", way_back.code_advice())
            }
            CloseReason::SteppedAway => format!(
                "You stepped away. Your seat is held. The same command returns to it, and this one redials by itself:\n{}",
                way_back.command_for(&way_back.command)
            ),
            CloseReason::Refused(Refusal::Moved { to }) => way_back.at(*to),
            CloseReason::Refused(Refusal::HostClosed) => {
                return Self::host_stopped(
                    SshServiceEnd::of(HostStopMode::Close, None),
                    &SshWayBack { moved_to: None, ..way_back.clone() },
                );
            }
            ending => ending.sentence(),
        })
    }
}
