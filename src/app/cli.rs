//! The command line. Scripts depend on these names.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches};

use super::admin::AdminArgs;
use super::args::{AddressParser, player_name, with_home_in_paths};
use super::bench::BenchArgs;
use super::bot::BotArgs;
use super::guest_args::GuestArgs;
use super::host_args::{GameArgs, HostArgs};
use super::map_generate::GenerateArgs;
use super::output::print_error;
use super::playtest::PlaytestArgs;
use super::rooms::RoomsArgs;
use crate::net::Address;
use crate::protocol::{Name, escape_controls};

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

impl Cli {
    /// Reads this process's arguments, or prints the help or the error and exits.
    pub fn from_process() -> Self {
        let args: Vec<OsString> = std::env::args_os().collect();
        Self::from_args(&args).unwrap_or_else(|error| {
            // clap quotes arguments as they are, among its own colour codes. So it is asked again with escaped ones.
            let escaped: Vec<_> = args.iter().map(|arg| escape_controls(&arg.to_string_lossy()).into()).collect();
            if let Err(error) = Self::from_args(&escaped) {
                error.exit();
            }
            print_error(error.to_string().trim_end());
            std::process::exit(error.exit_code())
        })
    }

    fn from_args(args: &[OsString]) -> Result<Self, clap::Error> {
        Self::from_arg_matches(&with_home_in_paths(Self::command()).try_get_matches_from(args)?)
    }
}

#[derive(clap::Subcommand)]
pub enum CliCommand {
    /// Start a run with bots. No port is opened
    #[command(after_help = "\
Examples:
  emberline solo --map training --bots 0
  emberline solo --seed daily --peril 2
  emberline solo --mode campaign --difficulty hard --seed 7")]
    Solo {
        #[command(flatten)]
        game: GameArgs,
        /// Your name in the crew [default: from the settings, or your user name]
        #[arg(long, value_parser = player_name)]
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
        #[arg(long, value_parser = player_name)]
        name: Option<Name>,
        #[command(flatten)]
        options: HostArgs,
    },
    /// Join a game, or return to the seat on your ticket
    #[command(after_help = "\
Examples:
  emberline join                 List the games on the local network
  emberline join mine.example.org --room friday
  emberline join mine.example.org --watch
  emberline join 'emberline://mine.example.org:7717/main#KEY'
  emberline join mine.example.org --recover")]
    Join {
        /// A name, name:port, IP address or invite. Without one, games on the local network are listed
        #[arg(value_parser = AddressParser)]
        address: Option<Address>,
        #[command(flatten)]
        guest: GuestArgs,
    },
    /// List a host's open rooms
    #[command(after_help = "\
Examples:
  emberline rooms mine.example.org
  emberline rooms mine.example.org --password-file password.txt --json")]
    Rooms(RoomsArgs),
    /// Join as a client with no screen, which prints JSON lines
    #[command(after_help = "\
Examples:
  emberline bot 127.0.0.1 --name Bo --seconds 60
  echo '{\"type\":\"say\",\"text\":\"Hello\"}' | emberline bot 127.0.0.1 --stdin --seconds 2")]
    Bot(BotArgs),
    /// Play scripted or generated faults against the real host and clients, in virtual time
    #[command(after_help = "\
Examples:
  emberline playtest tests/playtests --junit report.xml
  emberline playtest --allow-commands --timeline examples/bot/descent.toml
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
  emberline admin ban Bo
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
    /// Print a gallery of the Descent as a map file
    #[command(after_help = "\
Examples:
  emberline map generate --seed 7 > gallery.toml
  emberline map generate --seed 7 --depth 3 --ground chasms")]
    Generate(GenerateArgs),
}

#[cfg(test)]
mod tests {
    use clap::Parser;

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
