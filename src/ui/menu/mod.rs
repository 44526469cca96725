//! The title screen and the pages behind it.

mod facts;
mod form;
mod host;
mod join;
mod options;
mod records;
mod title;

use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

pub use self::facts::{HostChoices, JoinRequest, LanGame, MenuChoice, MenuData, SavedRunOffer, SeatOffer};
use self::host::HostForm;
use self::join::JoinForm;
use self::options::SettingsForm;
use self::records::Records;
use self::title::{Entry, Title};
use super::keys::{is_interrupt, pressed};
use super::paint::{Canvas, row};
use super::theme::Ink;
use super::{LEAST_SIZE, Settings, Theme};
use crate::protocol::Moment;

pub struct Menu {
    settings: Settings,
    theme: Theme,
    title: Title,
    page: Option<Page>,
    notice: Option<String>,
}

enum Page {
    Host(HostForm),
    Join(JoinForm),
    Settings(SettingsForm),
    Records(Records),
}

impl Menu {
    pub fn new(settings: Settings, theme: Theme) -> Self {
        Self { settings, theme, title: Title::default(), page: None, notice: None }
    }

    /// Shows why the last choice came to nothing, until the next key. What was typed is still there.
    pub fn notify(&mut self, message: impl Into<String>) {
        self.notice = Some(message.into());
    }

    pub fn open_title(&mut self) {
        (self.title, self.page) = (Title::default(), None);
    }

    pub fn open_join(&mut self) {
        self.page = Some(Page::Join(JoinForm::default()));
    }

    /// Opens the join page on this address, with the cursor in the password.
    pub fn ask_password(&mut self, address: &str) {
        self.page = Some(Page::Join(JoinForm::asking_password(address)));
    }

    /// Whether [`MenuData::lan_games`] is on screen. The network need not be searched before then.
    pub fn wants_lan_games(&self) -> bool {
        matches!(self.page, Some(Page::Join(_)))
    }

    /// Whether the fire is flickering, which it does eight times a second.
    pub fn is_animating(&self) -> bool {
        self.theme.has_pixels()
    }

    pub fn handle(&mut self, event: &Event, facts: &MenuData) -> Option<MenuChoice> {
        if is_interrupt(event) {
            return Some(MenuChoice::Quit);
        }
        let code = pressed(event).map(|key| key.code);
        if code.is_some() || matches!(event, Event::Paste(_)) {
            self.notice = None;
        }
        match &mut self.page {
            None => self.title.handle(event, facts).and_then(|entry| self.enter(entry)),
            Some(Page::Settings(_)) if matches!(code, Some(KeyCode::Esc | KeyCode::Enter)) => {
                self.page = None;
                Some(MenuChoice::Settings(self.settings.clone()))
            }
            Some(_) if code == Some(KeyCode::Esc) => {
                self.page = None;
                None
            }
            Some(Page::Host(form)) => form.handle(event).map(MenuChoice::Host),
            Some(Page::Join(form)) => match form.handle(event, facts)? {
                Ok(request) => Some(MenuChoice::Join(request)),
                Err(message) => {
                    self.notice = Some(message);
                    None
                }
            },
            Some(Page::Settings(form)) => {
                form.handle(event, &mut self.settings);
                self.theme = self.theme.following(&self.settings);
                None
            }
            Some(Page::Records(records)) => {
                records.handle(event, facts);
                None
            }
        }
    }

    fn enter(&mut self, entry: Entry) -> Option<MenuChoice> {
        self.page = Some(match entry {
            Entry::Return(place) => return Some(MenuChoice::Return(place)),
            Entry::Solo => return Some(MenuChoice::Solo(self.title.difficulty)),
            Entry::Training => return Some(MenuChoice::Training),
            Entry::PickUp(place) => return Some(MenuChoice::PickUp(place)),
            Entry::Tour => return Some(MenuChoice::Tour),
            Entry::Quit => return Some(MenuChoice::Quit),
            Entry::Host => Page::Host(HostForm::default()),
            Entry::Join => Page::Join(JoinForm::default()),
            Entry::Settings => Page::Settings(SettingsForm::new(&self.settings)),
            Entry::Records => Page::Records(Records::default()),
        });
        None
    }

    pub fn draw(&self, buffer: &mut Buffer, area: Rect, facts: &MenuData, now: Moment) {
        Canvas::paint(buffer, area, self.theme, LEAST_SIZE, |canvas, area| {
            title::draw_backdrop(canvas, area, self.page.is_none(), now);
            let notice = self.notice.iter().flat_map(|text| text.lines()).map(|line| row(Ink::Danger, line));
            let dialog = match &self.page {
                None => return self.title.draw(canvas, area, facts, notice.collect()),
                Some(Page::Host(form)) => form.dialog(),
                Some(Page::Join(form)) => form.dialog(facts),
                Some(Page::Settings(form)) => form.dialog(&self.settings, facts),
                Some(Page::Records(records)) => records.dialog(facts),
            };
            dialog.body(notice).draw(canvas, area);
        });
    }
}
