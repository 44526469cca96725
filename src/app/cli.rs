//! The command line. Scripts depend on these names.

use std::ffi::OsStr;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use strum::IntoEnumIterator;

use super::AppError;
use super::bench::BenchArgs;
use super::bot::BotArgs;
use super::hosting::{AdminArgs, GameArgs, HostArgs};
use super::playtest::PlaytestArgs;
use super::session::{Destination, SessionSetup, TicketChoice};
use crate::client::{JoinMode, JoinOptions};
use crate::game::Class;
use crate::net::Address;
use crate::protocol::{Name, Password, RecoveryCode, RoomName};
use crate::store::UserFiles;

const RECOVERY_CODE_VARIABLE: &str = "EMBERLINE_RECOVERY_CODE";
/// It must fit in a hello.
const MAX_PASSWORD_BYTES: usize = 1_024;

/// A real-time co-op game for the terminal in which a dropped connection never costs you your game.
///
/// With no command, it opens the menu.
#[derive(clap::Parser)]
#[command(
    name = "emberline",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  emberline                      Open the menu
  emberline solo                 Play with bots
  emberline tour                 See what a dropped connection costs
  emberline host                 Host a game and play in it
  emberline join 192.168.1.20    Join a friend, or return to your seat

EMBERLINE_HOME puts settings, tickets, known hosts, the host's key and saves in one folder.
Exit status: 0 done; 1 failed or refused; 2 wrong usage or a bad file."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
}

#[derive(clap::Subcommand)]
pub enum CliCommand {
    /// Start a run with bots. No port is opened
    #[command(after_help = "\
Examples:
  emberline solo --map training --bots 0
  emberline solo --difficulty hard --seed 7")]
    Solo {
        #[command(flatten)]
        game: GameArgs,
        /// Your name in the crew [default: from the settings, or your user name]
        #[arg(long, value_parser = name)]
        name: Option<Name>,
    },
    /// Take the reconnect tour: break a real game on this machine, and watch it recover
    Tour,
    /// Host a game and play in it. An unfinished save is resumed
    #[command(after_help = "\
Examples:
  emberline host --bots 2 --rules raid
  emberline host --headless --rooms 20 --password-file password.txt
  emberline host --headless --config /etc/emberline/host.toml

SIGTERM and a closed terminal save the runs and tell players to wait for a restart.
Ctrl-C on a headless host, and `emberline admin stop`, save them and close the game.")]
    Host {
        /// Only host: print the invite, and log to standard error
        #[arg(long)]
        headless: bool,
        /// Your name in the crew and in the local network's list [default: from the settings, or your user name]
        #[arg(long, value_parser = name)]
        name: Option<Name>,
        #[command(flatten)]
        options: HostArgs,
    },
    /// Join a game, or return to the seat on your ticket
    #[command(after_help = "\
Examples:
  emberline join                 List the games on the local network
  emberline join mine.example.org --room friday
  emberline join 'emberline://mine.example.org:7717/main#KEY'
  emberline join mine.example.org --recover")]
    Join {
        /// A name, name:port, IP address or invite. Without one, games on the local network are listed
        #[arg(value_parser = AddressParser)]
        address: Option<Address>,
        #[command(flatten)]
        guest: GuestArgs,
    },
    /// Join as a client with no screen, which prints JSON lines
    #[command(after_help = "\
Examples:
  emberline bot 127.0.0.1 --name Bo --seconds 60
  echo '{\"type\":\"say\",\"text\":\"Hello\"}' | emberline bot 127.0.0.1 --stdin --seconds 2")]
    Bot(BotArgs),
    /// Play scripted or generated faults against the real host and clients, in virtual time
    #[command(after_help = "\
Examples:
  emberline playtest tests/playtests/*.toml
  emberline playtest --watch --as Bo tests/playtests/a-drop-step-by-step.toml
  emberline playtest --swarm 1000 --seed 7
  emberline playtest --balance --seeds 20")]
    Playtest(PlaytestArgs),
    /// Work with map files
    #[command(subcommand)]
    Map(MapCommand),
    /// Look at or command a host that runs on this machine
    #[command(after_help = "\
Examples:
  emberline admin status
  emberline admin extend 2 300 --room friday
  emberline admin stop --restart")]
    Admin(AdminArgs),
    /// Measure this machine with real hosts and clients on loopback
    #[command(after_help = "\
Examples:
  emberline bench
  emberline bench load storm --json > figures.json
  emberline bench soak")]
    Bench(BenchArgs),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  emberline completions bash > ~/.local/share/bash-completion/completions/emberline"
    )]
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages to a folder
    #[command(after_help = "Example:\n  emberline man ~/.local/share/man/man1")]
    Man { folder: PathBuf },
}

#[derive(clap::Subcommand)]
pub enum MapCommand {
    /// Check that maps can be played to the end, and preview them
    #[command(after_help = "Example:\n  emberline map check my-mine.toml")]
    Check {
        /// Map files, or the names of built-in maps
        #[arg(required = true, value_name = "FILE")]
        maps: Vec<PathBuf>,
    },
}

// What `join` and `bot` share. A doc comment here would become their description in the help.
#[derive(Clone, Default, clap::Args)]
pub struct GuestArgs {
    /// Your name in the crew
    #[arg(long, value_parser = name)]
    pub name: Option<Name>,
    /// The class to play
    #[arg(long, value_parser = choice::<Class>(), ignore_case = true)]
    pub class: Option<Class>,
    /// The room to join or open [default: the invite's, or main]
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
            ..JoinOptions::named(self.name.clone().unwrap_or(name))
        };
        Ok(SessionSetup {
            destination: Destination::Remote(Address { room: address.room.clone().or(self.room.clone()), ..address }),
            options,
            ticket: if self.new || self.recover { TicketChoice::None } else { TicketChoice::Any },
            home: Some(home),
        })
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

pub fn read_password(path: &Path) -> Result<Password, AppError> {
    let password = Password::new(&crate::store::read_text(path)?);
    match password.reveal() {
        text if (1..=MAX_PASSWORD_BYTES).contains(&text.len()) && !text.contains(['\r', '\n']) => Ok(password),
        _ => Err(AppError::bad_file(
            path,
            format!(
                "a password file holds one line of 1 to {MAX_PASSWORD_BYTES} bytes; check that it is the right file"
            ),
        )),
    }
}

fn name(text: &str) -> Result<Name, &'static str> {
    Some(Name::new(text)).filter(|name| !name.is_empty()).ok_or("a name needs at least one visible character")
}

/// One of an enum's names, which the help and the completions then list.
pub fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = strum::ParseError> + Display + IntoEnumIterator + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::iter().map(|choice| &*choice.to_string().leak())).try_map(|word| word.parse::<T>())
}

/// Unlike clap's own parsers it does not repeat a bad value, which may be most of an invite.
#[derive(Clone)]
pub struct AddressParser;

impl TypedValueParser for AddressParser {
    type Value = Address;

    fn parse_ref(&self, command: &clap::Command, _: Option<&clap::Arg>, text: &OsStr) -> Result<Address, clap::Error> {
        text.to_string_lossy().parse().map_err(|error| command.clone().error(ErrorKind::ValueValidation, error))
    }
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;

    #[test]
    fn the_definition_is_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn a_bad_invite_is_not_repeated() {
        let error = Cli::try_parse_from(["emberline", "join", "emberline://box/main#hush"]).err().unwrap();
        assert_eq!(error.exit_code(), 2);
        assert!(error.to_string().contains("copy the whole invite") && !error.to_string().contains("hush"));
    }
}
