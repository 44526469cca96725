//! The flags that `join` and `bot` share, and the session that they ask for.

use std::path::PathBuf;

use super::AppError;
use super::args::{OnOrOff, choice, player_name, read_password};
use super::session::{SessionDestination, SessionSetup, SuccessorWish, TicketChoice};
use crate::client::{JoinMode, JoinOptions};
use crate::game::Class;
use crate::net::Address;
use crate::protocol::{HelloPurpose, Name, RecoveryCode, RoomName};
use crate::store::UserFiles;
use crate::ui::SuccessorChoice;

const RECOVERY_CODE_VARIABLE: &str = "EMBERLINE_RECOVERY_CODE";

// A doc comment here would become the commands' description in the help.
#[derive(Clone, Default, clap::Args)]
pub struct GuestArgs {
    /// Your name in the crew
    #[arg(long, value_parser = player_name)]
    pub name: Option<Name>,
    /// The class to play
    #[arg(long, value_parser = choice::<Class>(), ignore_case = true)]
    pub class: Option<Class>,
    /// The room to join or open [default: the invite's, or for join the hall, or main]
    #[arg(long, value_name = "NAME")]
    pub room: Option<RoomName>,
    /// Read the host's password from this file
    #[arg(long, value_name = "FILE")]
    pub password_file: Option<PathBuf>,
    /// Reclaim a seat with its recovery code, which is asked for or read from EMBERLINE_RECOVERY_CODE
    #[arg(long, conflicts_with = "new", requires = "address")]
    pub recover: bool,
    /// Join as a new player, even with a ticket for this room
    #[arg(long)]
    pub new: bool,
    /// Watch the room, and take no seat
    #[arg(long, conflicts_with = "recover")]
    pub watch: bool,
    /// Keep a copy of the run and open a port, to take it over if the host goes [default: for join, on within the local network; for bot, off]
    #[arg(long, value_parser = choice::<OnOrOff>(), ignore_case = true)]
    pub successor: Option<OnOrOff>,
}

impl GuestArgs {
    /// `name` and `class` stand in for flags that were not given. It may ask for a recovery code.
    pub fn session_setup(
        &self,
        address: Address,
        home: UserFiles,
        name: Name,
        class: Option<Class>,
    ) -> Result<SessionSetup, AppError> {
        if let (Some(asked), Some(invited)) = (&self.room, &address.room)
            && asked != invited
        {
            return Err(AppError::bad_input(format!(
                "the address is for room {invited}, not {asked}; leave out --room"
            )));
        }
        let options = JoinOptions {
            class: self.class.or(class),
            password: self.password_file.as_deref().map(read_password).transpose()?,
            start: self.recovery_code()?.map_or(JoinMode::Fresh, JoinMode::Recover),
            is_new_player: self.new,
            purpose: if self.watch { HelloPurpose::Watch } else { HelloPurpose::Play },
            prefers_watching: self.watch,
            ..JoinOptions::named(self.name.clone().unwrap_or(name))
        };
        Ok(SessionSetup {
            destination: SessionDestination::Remote(Address {
                room: address.room.clone().or(self.room.clone()),
                ..address
            }),
            options,
            ticket: match self.name {
                _ if self.new || self.recover || self.watch => TicketChoice::None,
                Some(_) => TicketChoice::ForName,
                None => TicketChoice::Any,
            },
            home: Some(home),
        })
    }

    /// `usual` stands in for the flag.
    pub fn successor_wish(&self, usual: SuccessorChoice, home: UserFiles, name: Name) -> SuccessorWish {
        let choice = match self.successor {
            Some(OnOrOff::On) => SuccessorChoice::On,
            Some(OnOrOff::Off) => SuccessorChoice::Off,
            None => usual,
        };
        SuccessorWish { choice, home, name, ssh: super::ssh_guests::start }
    }

    fn recovery_code(&self) -> Result<Option<RecoveryCode>, AppError> {
        if !self.recover {
            return Ok(None);
        }
        let typed = std::env::var(RECOVERY_CODE_VARIABLE).or_else(|_| rpassword::prompt_password("Recovery code: "));
        let advice = |_| format!("there is no terminal to ask for the recovery code on; set {RECOVERY_CODE_VARIABLE}");
        typed.map_err(advice).map_err(AppError::BadInput)?.parse().map(Some).map_err(AppError::bad_input)
    }
}
