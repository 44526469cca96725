//! The commands that take over the terminal: the menu, and a run on screen.

mod menu;
mod offers;
mod outing;
mod play;
mod tour;

use std::io;

use self::outing::Outing;
use self::play::Exit;
use super::Failure;
use super::cli::GuestOptions;
use super::hosting::{GameOptions, HostOptions};
use super::platform::{raise_file_limit, user_name};
use super::spool::Spool;
use super::terminal::Terminal;
use crate::client::{Ending, Options};
use crate::net::Address;
use crate::protocol::{Name, Refusal};
use crate::store::Home;
use crate::ui::{Menu, Settings, Theme};

pub enum Opening {
    Menu,
    Tour,
    Solo(GameOptions, Option<Name>),
    Host(Box<HostOptions>, Option<Name>),
    Join(Option<Address>, GuestOptions),
}

/// The person at the keyboard.
struct User {
    home: Home,
    settings: Settings,
    theme: Theme,
    /// From the command line. They win over the settings.
    flags: GuestOptions,
    /// To print once the terminal is back as it was.
    last_words: Vec<String>,
}

impl User {
    fn name(&self) -> Name {
        let chosen = self.flags.name.clone().or(self.settings.name.clone());
        chosen.filter(|name| !name.is_empty()).unwrap_or_else(user_name)
    }

    fn options(&self) -> Options {
        Options { class: self.flags.class.or(self.settings.class), ..Options::named(self.name()) }
    }

    fn menu(&self) -> Menu {
        Menu::new(self.settings.clone(), self.theme)
    }
}

pub async fn run(opening: Opening) -> Result<(), Failure> {
    let home = Home::find()?;
    let settings: Settings = home.settings()?;
    let theme = Theme::choose(&settings, |variable| std::env::var(variable).ok());
    let mut user = User { home, settings, theme, flags: GuestOptions::default(), last_words: Vec::new() };
    raise_file_limit();
    let outcome = open(opening, &mut user).await;
    let out = Spool::start(io::stdout());
    user.last_words.iter().for_each(|line| _ = out.send(format!("{line}\n").into_bytes()));
    _ = out.drain();
    outcome
}

/// Whatever can be found wrong beforehand is, so that it is reported without a flash of the screen.
async fn open(opening: Opening, user: &mut User) -> Result<(), Failure> {
    let mut menu = user.menu();
    let mut dialled = None;
    let outing = match opening {
        Opening::Menu => None,
        Opening::Tour => return tour::run(&mut Terminal::enter(false)?, user).await.map(drop),
        Opening::Solo(game, name) => {
            user.flags.name = name;
            let plan = game.solo_plan(&user.home)?;
            Terminal::require()?;
            Some(Outing::host(plan, user)?)
        }
        Opening::Host(options, name) => {
            user.flags.name = name;
            let plan = options.plan(&user.home, user.name())?;
            Terminal::require()?;
            Some(Outing::host(plan, user)?)
        }
        Opening::Join(None, flags) => {
            user.flags = flags;
            menu.open_join();
            None
        }
        Opening::Join(Some(address), flags) => {
            user.flags = flags;
            dialled = Some(address.to_string());
            let visit = user.flags.visit(address, user.home.clone(), user.name(), user.settings.class)?;
            Terminal::require()?;
            Some(Outing::join(visit)?)
        }
    };
    let mut terminal = Terminal::enter(false)?;
    if let Some(outing) = outing {
        let left = outing.play(&mut terminal, user).await?;
        match (&left.ending, dialled) {
            (Ending::Refused(Refusal::PasswordNeeded), Some(address)) if left.exit == Exit::Screen => {
                menu.ask_password(&address);
                menu.notify(left.ending.sentence());
            }
            _ => return left.conclude(user),
        }
    }
    menu::run(menu, &mut terminal, user).await
}
