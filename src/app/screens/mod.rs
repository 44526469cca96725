//! The commands that take over the terminal: the menu, and a run on screen.

mod local_user;
mod menu;
mod menu_sources;
mod play;
mod play_session;
mod tour;

use std::io;

use self::local_user::LocalUser;
use self::play::PlayExitTarget;
use self::play_session::PlaySession;
use super::AppError;
use super::background_writer::BackgroundWriter;
use super::guest_args::GuestArgs;
use super::host_args::{GameArgs, HostArgs};
use super::platform::raise_file_limit;
use super::terminal::Terminal;
use crate::client::CloseReason;
use crate::net::Address;
use crate::protocol::{Name, Refusal};
use crate::store::UserFiles;
use crate::ui::Settings;

pub enum FirstScreen {
    Menu,
    Tour,
    Solo(GameArgs, Option<Name>),
    Host(Box<HostArgs>, Option<Name>),
    Join(Option<Address>, GuestArgs),
}

pub async fn run(first: FirstScreen) -> Result<(), AppError> {
    let home = UserFiles::find()?;
    let settings: Settings = home.settings()?;
    let theme = Terminal::theme(&settings);
    let mut user = LocalUser { home, settings, theme, flags: GuestArgs::default(), exit_messages: Vec::new() };
    raise_file_limit();
    let outcome = open(first, &mut user).await;
    let out = BackgroundWriter::start(io::stdout());
    user.exit_messages.iter().for_each(|line| _ = out.send(format!("{line}\n").into_bytes()));
    _ = out.drain();
    outcome
}

/// Checks what it can before taking over the terminal, so that an error comes without a flash of the screen.
async fn open(first: FirstScreen, user: &mut LocalUser) -> Result<(), AppError> {
    let mut menu = user.menu();
    let mut dialled = None;
    let play_session = match first {
        FirstScreen::Menu => None,
        FirstScreen::Tour => return tour::run(&mut Terminal::enter(false)?, user).await.map(drop),
        FirstScreen::Solo(game, name) => {
            user.flags.name = name;
            let setup = game.solo_setup(&user.home)?;
            Terminal::require()?;
            Some(PlaySession::host(setup, user)?)
        }
        FirstScreen::Host(flags, name) => {
            user.flags.name = name;
            let options = flags.clone().with_config()?;
            let mut setup = options.setup(&user.home, user.name())?;
            setup.reloader = Some(flags.reloader(options, user.home.clone()));
            Terminal::require()?;
            Some(PlaySession::host(setup, user)?)
        }
        FirstScreen::Join(None, flags) => {
            user.flags = flags;
            menu.open_join();
            None
        }
        FirstScreen::Join(Some(address), flags) => {
            user.flags = flags;
            dialled = Some(address.to_string());
            let session_setup =
                user.flags.session_setup(address, user.home.clone(), user.name(), user.settings.class)?;
            Terminal::require()?;
            Some(PlaySession::join(session_setup, user)?)
        }
    };
    let mut terminal = Terminal::enter(false)?;
    if let Some(play_session) = play_session {
        let left = play_session.play(&mut terminal, user).await?;
        match (&left.ending, dialled) {
            (CloseReason::Refused(Refusal::PasswordNeeded), Some(address)) if left.exit == PlayExitTarget::Screen => {
                menu.ask_password(&address);
                menu.notify(left.ending.sentence());
            }
            _ => return left.conclude(user),
        }
    }
    menu::run(menu, &mut terminal, user).await
}
