//! The program's shell: the command line, the event loops, the terminal and signals.
//!
//! [`hosting`] runs a host and [`session`] runs a client. Every command is made of those two.

mod bench;
pub mod bot;
mod cli;
mod failure;
mod headless;
pub mod hosting;
mod log;
mod map_check;
pub mod platform;
mod playtest;
mod playtest_watch;
mod rig;
mod screens;
pub mod session;
mod spool;
pub mod terminal;
#[cfg(test)]
mod tests;
mod words;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::cli::{Cli, Command, MapCommand};
pub use self::failure::Failure;
use self::screens::Opening;

pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    match runtime().map_err(Failure::from).and_then(|runtime| runtime.block_on(run(command))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            _ = writeln!(io::stderr(), "error: {failure}");
            failure.status().into()
        }
    }
}

async fn run(command: Option<Command>) -> Result<(), Failure> {
    let Some(command) = command else { return screens::run(Opening::Menu).await };
    match command {
        Command::Solo { game, name } => screens::run(Opening::Solo(game, name)).await,
        Command::Host { headless: true, options, name } => headless::run(options.with_config()?, name).await,
        Command::Host { options, name, .. } => screens::run(Opening::Host(options.with_config()?.into(), name)).await,
        Command::Join { address, guest } => screens::run(Opening::Join(address, guest)).await,
        Command::Tour => screens::run(Opening::Tour).await,
        Command::Bench(args) => bench::run(args).await,
        Command::Bot(args) => bot::run(args).await,
        Command::Playtest(args) => playtest::run(args).await,
        Command::Map(MapCommand::Check { maps }) => map_check::run(&maps),
        Command::Admin(args) => hosting::administer(args).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "emberline", &mut script);
            print(script)
        }
        Command::Man { folder } if folder.is_file() => {
            Err(Failure::bad_file(&folder, "is a file; give a folder, since there is a page for each command"))
        }
        Command::Man { folder } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .map_err(|error| crate::store::Problem::Write(error).at(&folder).into()),
    }
}

/// One thread is enough for a client, and a host has a thread and a runtime to itself.
fn runtime() -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}

/// To standard output. A reader that has seen enough, such as `head`, is no error.
fn print(text: impl AsRef<[u8]>) -> Result<(), Failure> {
    match io::stdout().write_all(text.as_ref()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::failed(format!("cannot print: {error}"))),
        _ => Ok(()),
    }
}
