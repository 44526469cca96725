//! The player at this keyboard: their files, settings and flags.

use crate::app::guest_args::GuestArgs;
use crate::app::platform::user_name;
use crate::client::JoinOptions;
use crate::protocol::Name;
use crate::store::UserFiles;
use crate::ui::{Menu, Settings, Theme};

pub(super) struct LocalUser {
    pub home: UserFiles,
    pub settings: Settings,
    pub theme: Theme,
    /// From the command line. They win over the settings.
    pub flags: GuestArgs,
    /// To print once the terminal is back as it was.
    pub exit_messages: Vec<String>,
}

impl LocalUser {
    pub fn name(&self) -> Name {
        let chosen = self.flags.name.clone().or(self.settings.name.clone());
        chosen.filter(|name| !name.is_empty()).unwrap_or_else(user_name)
    }

    pub fn options(&self) -> JoinOptions {
        JoinOptions {
            class: self.flags.class.or(self.settings.class),
            attended: true,
            ..JoinOptions::named(self.name())
        }
    }

    pub fn menu(&self) -> Menu {
        Menu::new(self.settings.clone(), self.theme)
    }
}
