//! The program's shell: the command line, the event loops, the terminal and signals.
//!
//! [`hosting`] runs a host and [`session`] runs a client. Every command is made of those two.

mod admin;
mod args;
mod background_writer;
mod bench;
pub mod bot;
mod cli;
mod dialers;
mod error;
mod guest_args;
mod headless;
mod host_args;
pub mod hosting;
mod log;
mod map_check;
mod map_generate;
mod output;
pub mod platform;
mod playtest;
mod redraw;
mod rig;
mod rooms;
mod runtime;
mod screens;
pub mod session;
mod ssh_guests;
pub mod terminal;
#[cfg(test)]
mod tests;
mod trace_file;

use std::process::ExitCode;

use clap::CommandFactory;

use self::cli::{Cli, CliCommand, MapCommand};
pub use self::error::AppError;
use self::output::{print, print_error};
use self::runtime::runtime;
use self::screens::FirstScreen;

pub fn main() -> ExitCode {
    let command = Cli::from_process().command;
    match runtime().map_err(AppError::from).and_then(|runtime| runtime.block_on(run(command))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            print_error(format!("error: {failure}"));
            failure.status().into()
        }
    }
}

async fn run(command: Option<CliCommand>) -> Result<(), AppError> {
    let Some(command) = command else { return screens::run(FirstScreen::Menu).await };
    match command {
        CliCommand::Solo { game, name } => screens::run(FirstScreen::Solo(game, name)).await,
        CliCommand::Host { headless: true, options, name } => headless::run(options, name).await,
        CliCommand::Host { options, name, .. } => screens::run(FirstScreen::Host(options.into(), name)).await,
        CliCommand::Join { address, guest } => screens::run(FirstScreen::Join(address, guest)).await,
        CliCommand::Rooms(args) => rooms::run(args).await,
        CliCommand::Tour => screens::run(FirstScreen::Tour).await,
        CliCommand::Bench(args) => bench::run(args).await,
        CliCommand::Bot(args) => bot::run(args).await,
        CliCommand::Playtest(args) => playtest::run(args).await,
        CliCommand::Map(MapCommand::Check { maps }) => map_check::run(&maps),
        CliCommand::Map(MapCommand::Generate(args)) => map_generate::run(&args),
        CliCommand::Admin(args) => admin::run(args).await,
        CliCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "emberline", &mut script);
            print(script)
        }
        CliCommand::Man { folder } if folder.is_file() => {
            Err(AppError::bad_file(&folder, "is a file; give a folder, since there is a page for each command"))
        }
        CliCommand::Man { folder } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .map_err(|error| crate::store::FileProblem::Write(error).at(&folder).into()),
    }
}
