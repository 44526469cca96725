//! The title screen and the pages behind it.

mod codex;
mod data;
mod form;
mod game;
mod host;
mod join;
mod name;
mod records;
mod settings;
mod title;

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

pub(super) use self::codex::CodexPage;
pub use self::data::{
    GameChoices, HostChoices, JoinRequest, LanGame, MenuChoice, MenuData, MenuGame, MenuSavedRunEntry, MenuSeatEntry,
};
use self::game::SoloForm;
use self::host::HostForm;
use self::join::JoinForm;
use self::name::NameForm;
pub(super) use self::records::RecordsPage;
use self::settings::SettingsForm;
use self::title::{TitleEntry, TitleScreen};
use super::input::{InputEvent, layout_advice};
use super::paint::{Canvas, row};
use super::theme::ColourRole;
use super::{LEAST_SIZE, Settings, Theme};
use crate::protocol::Moment;

pub struct Menu {
    settings: Settings,
    theme: Theme,
    title: TitleScreen,
    page: Option<MenuPage>,
    notice: Option<String>,
}

enum MenuPage {
    /// It leads on to that entry.
    Name(NameForm, TitleEntry),
    Solo(SoloForm),
    Host(HostForm),
    Join(JoinForm),
    Settings(SettingsForm),
    Records(RecordsPage),
    Codex(CodexPage),
}

impl Menu {
    pub fn new(settings: Settings, theme: Theme) -> Self {
        Self { settings, theme, title: TitleScreen::default(), page: None, notice: None }
    }

    /// The terminal has answered that it has true colour.
    pub fn allow_true_colour(&mut self) {
        self.theme = self.theme.with_true_colour(&self.settings);
    }

    /// Shows why the last choice came to nothing, until the next key. What was typed is still there.
    pub fn notify(&mut self, message: impl Into<String>) {
        self.notice = Some(message.into());
    }

    /// The choices for a solo run stay, so that one key plays the same again.
    pub fn open_title(&mut self) {
        (self.title.cursor, self.page) = (None, None);
    }

    /// `place` is in [`MenuData::saved_runs`]. After "save and quit", Enter should not start a new run.
    pub fn point_at_saved_run(&mut self, place: usize) {
        self.title.cursor = Some(TitleEntry::PickUp(place));
    }

    pub fn point_at_training(&mut self) {
        self.title.cursor = Some(TitleEntry::Training);
    }

    pub fn open_join(&mut self) {
        self.page = Some(MenuPage::Join(JoinForm::default()));
    }

    /// Opens the join page on this address, with the cursor in the password.
    pub fn ask_password(&mut self, address: &str) {
        self.page = Some(MenuPage::Join(JoinForm::asking_password(address)));
    }

    /// Whether [`MenuData::lan_games`] is on screen. The network need not be searched before then.
    pub fn wants_lan_games(&self) -> bool {
        matches!(self.page, Some(MenuPage::Join(_)))
    }

    /// Whether the fire is flickering, which it does eight times a second.
    pub fn is_animating(&self) -> bool {
        self.theme.has_pixels()
    }

    pub fn handle(&mut self, event: &InputEvent, data: &MenuData) -> Option<MenuChoice> {
        if event.is_interrupt() {
            return Some(MenuChoice::Quit);
        }
        let code = event.pressed().map(|key| key.code);
        if code.is_some() || matches!(event, InputEvent::Paste(_)) {
            self.notice = None;
        }
        match &mut self.page {
            None => {
                self.notice = event.pressed_alone().and_then(layout_advice).or(self.notice.take());
                self.title.handle(event, data).and_then(|entry| self.enter(entry))
            }
            Some(MenuPage::Settings(_)) if matches!(code, Some(KeyCode::Esc | KeyCode::Enter)) => {
                self.page = None;
                Some(MenuChoice::Settings(self.settings.clone()))
            }
            Some(_) if code == Some(KeyCode::Esc) => {
                self.page = None;
                None
            }
            Some(MenuPage::Name(form, next)) => {
                let next = *next;
                self.settings.name = Some(form.handle(event, &data.default_name)?);
                self.enter(next);
                Some(MenuChoice::Settings(self.settings.clone()))
            }
            Some(MenuPage::Solo(form)) => form.handle(event, &mut self.title.solo, &mut self.settings, data),
            Some(MenuPage::Host(form)) => form.handle(event, data).map(MenuChoice::Host),
            Some(MenuPage::Join(form)) => match form.handle(event, data)? {
                Ok(request) => Some(MenuChoice::Join(request)),
                Err(message) => {
                    self.notice = Some(message);
                    None
                }
            },
            Some(MenuPage::Settings(form)) => {
                form.handle(event, &mut self.settings);
                self.theme = self.theme.following(&self.settings);
                None
            }
            Some(MenuPage::Records(records)) => {
                records.handle(event, data);
                None
            }
            Some(MenuPage::Codex(codex)) => {
                codex.handle(event, &data.codex);
                None
            }
        }
    }

    fn enter(&mut self, entry: TitleEntry) -> Option<MenuChoice> {
        self.page = Some(match entry {
            TitleEntry::Return(place) => return Some(MenuChoice::Return(place)),
            TitleEntry::Solo => return Some(MenuChoice::Solo(self.title.solo)),
            TitleEntry::Daily => {
                return Some(MenuChoice::Solo(GameChoices { game: MenuGame::Daily, ..GameChoices::solo() }));
            }
            TitleEntry::Training => return Some(MenuChoice::Training),
            TitleEntry::PickUp(place) => return Some(MenuChoice::PickUp(place)),
            TitleEntry::Tour => return Some(MenuChoice::Tour),
            TitleEntry::Quit => return Some(MenuChoice::Quit),
            TitleEntry::SetUp => MenuPage::Solo(SoloForm::default()),
            TitleEntry::Codex => MenuPage::Codex(CodexPage::default()),
            TitleEntry::Host | TitleEntry::Join if self.settings.name.is_none() => {
                MenuPage::Name(NameForm::default(), entry)
            }
            TitleEntry::Host => MenuPage::Host(HostForm::default()),
            TitleEntry::Join => MenuPage::Join(JoinForm::default()),
            TitleEntry::Settings => MenuPage::Settings(SettingsForm::new(&self.settings)),
            TitleEntry::Records => MenuPage::Records(RecordsPage::default()),
        });
        None
    }

    pub fn draw(&self, buffer: &mut Buffer, area: Rect, data: &MenuData, now: Moment) {
        Canvas::paint(buffer, area, self.theme, LEAST_SIZE, |canvas, area| {
            title::draw_backdrop(canvas, area, self.page.is_none(), now);
            let notice = self.notice.iter().flat_map(|text| text.lines()).map(|line| row(ColourRole::Danger, line));
            let dialog = match &self.page {
                None => return self.title.draw(canvas, area, data, notice.collect()),
                Some(MenuPage::Name(form, _)) => form.dialog(&data.default_name),
                Some(MenuPage::Solo(form)) => form.dialog(self.title.solo, &self.settings, data),
                Some(MenuPage::Host(form)) => form.dialog(data),
                Some(MenuPage::Join(form)) => form.dialog(data),
                Some(MenuPage::Settings(form)) => form.dialog(&self.settings, data),
                Some(MenuPage::Records(records)) => records.dialog(data),
                Some(MenuPage::Codex(codex)) => codex.dialog(&data.codex),
            };
            dialog.body(notice).draw(canvas, area);
        });
    }
}
