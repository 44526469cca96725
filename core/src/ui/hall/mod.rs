//! The hall of a host with several rooms: who is playing, a way into each room, and the daily mine's board.

mod board;
mod rooms;

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use self::rooms::HallEntry;
use super::KeyBindings;
use super::input::{InputEvent, KeyInput, KeyPhase, turned};
use super::menu::{CodexPage, MenuData, RecordsPage};
use super::paint::{Canvas, Dialog, TextRow, centred, chip, cut_bottom, cut_top, inset, key, row};
use super::text_field::TextField;
use super::theme::ColourRole;
use crate::client::{ClientState, HallChoice, LinkState};
use crate::game::Dir;
use crate::protocol::{Hall, HelloPurpose, RoomName};

const WIDTH: u16 = 110;

#[derive(Default)]
pub struct HallScreen {
    /// It holds the entry and not its place, so a list that changes never moves the cursor to another.
    cursor: Option<HallEntry>,
    page: Option<HallPage>,
    /// Why the last key did nothing.
    notice: Option<String>,
    /// The player's records and codex. `None` where none are kept.
    pub own: Option<MenuData>,
}

enum HallPage {
    NewRoom { name: TextField, is_daily: bool },
    Board { scroll: usize },
    Records(RecordsPage),
    Codex(CodexPage),
}

pub enum HallReply {
    Stay,
    Go(HallChoice),
    Quit,
}

impl HallScreen {
    fn cursor(&self, entries: &[HallEntry]) -> usize {
        entries.iter().position(|entry| Some(entry) == self.cursor.as_ref()).unwrap_or(0)
    }

    pub fn is_typing(&self) -> bool {
        matches!(self.page, Some(HallPage::NewRoom { .. }))
    }

    pub fn handle(&mut self, event: &InputEvent, hall: &Hall, state: &ClientState, keys: &KeyBindings) -> HallReply {
        let press = event.pressed_alone();
        let code = press.filter(|key| key.phase != KeyPhase::Repeat).map(|key| key.shortcut().0);
        self.notice.take_if(|_| press.is_some());
        match (&mut self.page, &self.own, code) {
            (None, _, Some(KeyCode::Esc)) => return HallReply::Quit,
            (None, ..) => return press.map_or(HallReply::Stay, |key| self.press(key, hall, state, keys)),
            (Some(_), _, Some(KeyCode::Esc)) => self.page = None,
            (Some(HallPage::NewRoom { name, is_daily }), _, Some(KeyCode::Enter)) => {
                match rooms::new_name(name.text(), hall, &state.name) {
                    Ok(room) => return HallReply::Go(open(room, *is_daily)),
                    Err(problem) => self.notice = Some(problem),
                }
            }
            (Some(HallPage::NewRoom { name, .. }), ..) => name.edit(event),
            (Some(HallPage::Board { scroll }), ..) => {
                let moved = match press.and_then(|key| keys.navigation(keys.resolve(key))) {
                    Some(Dir::N) => scroll.saturating_sub(1),
                    Some(Dir::S) => *scroll + 1,
                    _ => *scroll,
                };
                *scroll = moved.min(hall.board.len() + hall.yesterday.len());
            }
            (Some(HallPage::Records(page)), Some(own), _) => page.handle(event, own),
            (Some(HallPage::Codex(page)), Some(own), _) => page.handle(event, &own.codex),
            (Some(_), None, _) => {}
        }
        HallReply::Stay
    }

    fn press(&mut self, key: &KeyInput, hall: &Hall, state: &ClientState, keys: &KeyBindings) -> HallReply {
        let entries = HallEntry::all(hall);
        let place = self.cursor(&entries);
        // The letters that are shortcuts here come before the keys that move a hero.
        let (entry, is_watching) = match key.shortcut().0 {
            KeyCode::Enter => (entries[place].clone(), state.prefers_watching),
            KeyCode::Char('w') => (entries[place].clone(), true),
            KeyCode::Char('n') => (HallEntry::NewRoom, false),
            KeyCode::Char('d') => (HallEntry::Daily, false),
            code => {
                match (code, keys.navigation(keys.resolve(key))) {
                    (KeyCode::Char('b'), _) => self.page = Some(HallPage::Board { scroll: 0 }),
                    (KeyCode::Char('r' | 'c'), _) if self.own.is_none() => {
                        self.notice = Some("Records are kept only for a guest with an SSH key.".to_owned());
                    }
                    (KeyCode::Char('r'), _) => self.page = Some(HallPage::Records(RecordsPage::default())),
                    (KeyCode::Char('c'), _) => self.page = Some(HallPage::Codex(CodexPage::default())),
                    (_, Some(dir @ (Dir::N | Dir::S))) => {
                        self.cursor = Some(entries[turned(place, entries.len(), dir)].clone())
                    }
                    _ => {}
                }
                return HallReply::Stay;
            }
        };
        let is_daily = entry == HallEntry::Daily;
        match entry {
            HallEntry::Held(room) => return HallReply::Go(HallChoice::Enter(room, HelloPurpose::Reclaim)),
            HallEntry::Room(room) => match rooms::way_in(&room, hall, is_watching) {
                Ok(purpose) => return HallReply::Go(HallChoice::Enter(room, purpose)),
                Err(problem) => self.notice = Some(problem.to_owned()),
            },
            _ if key.shortcut().0 == KeyCode::Char('w') => self.notice = Some("Choose a room to watch.".to_owned()),
            _ if !hall.takes_new_rooms => return HallReply::Go(open(RoomName::default(), is_daily)),
            HallEntry::NewRoom | HallEntry::Daily => {
                self.page = Some(HallPage::NewRoom { name: TextField::new(32), is_daily })
            }
        }
        HallReply::Stay
    }

    pub fn draw(&self, canvas: &mut Canvas, screen: Rect, hall: &Hall, state: &ClientState) {
        let mut area = inset(centred(screen, WIDTH, screen.height), 1, 0);
        let players: usize = hall.rooms.iter().map(|room| room.crew.len()).sum();
        let count = format!("{players} playing. You are {}.", state.name);
        let title = chip(ColourRole::Ember, "Emberline").gap(1).then(ColourRole::Dim, count);
        let is_out = state.link != LinkState::Live;
        let title = if is_out { chip(ColourRole::Gold, "Connection interrupted. Redialling") } else { title };
        canvas.heading(cut_top(&mut area, 1), title.cut(area.width));

        let entries = HallEntry::all(hall);
        let place = self.cursor(&entries);
        let keys = TextRow::flowing(self.keys(&entries[place], hall, state), area.width);
        canvas.rows(cut_bottom(&mut area, keys.len() as u16), &keys);
        let notice = self.notice.iter().map(|notice| row(ColourRole::Danger, notice));
        if self.page.is_none() {
            notice.clone().for_each(|line| canvas.row(cut_bottom(&mut area, 1), &line.cut(area.width)));
        }
        let spare = area.height.saturating_sub(entries.len() as u16 + 3);
        let board_rows = spare.max(area.height / 3).min(hall.board.len().max(1) as u16 + 1);
        let list_rows = (entries.len() as u16 + 2).min(area.height.saturating_sub(board_rows + 1));
        rooms::draw(canvas, cut_top(&mut area, list_rows), &entries, place, hall);
        cut_top(&mut area, 1);
        board::draw(canvas, area, hall);

        let dialog = match (&self.page, &self.own) {
            (Some(HallPage::NewRoom { name, is_daily }), _) => new_room(name, *is_daily, hall, state).body(notice),
            (Some(HallPage::Board { scroll }), _) => board::dialog(hall, *scroll, screen),
            (Some(HallPage::Records(page)), Some(own)) => page.dialog(own),
            (Some(HallPage::Codex(page)), Some(own)) => page.dialog(&own.codex),
            _ => return,
        };
        dialog.draw(canvas, screen);
    }

    fn keys(&self, entry: &HallEntry, hall: &Hall, state: &ClientState) -> Vec<TextRow> {
        let first = match entry {
            HallEntry::Held(_) => vec![key("Enter", "return")],
            HallEntry::Room(room) if rooms::way_in(room, hall, state.prefers_watching) == Ok(HelloPurpose::Watch) => {
                vec![key("Enter", "watch")]
            }
            HallEntry::Room(_) => vec![key("Enter", "join"), key("W", "watch")],
            HallEntry::NewRoom | HallEntry::Daily => vec![key("Enter", "open")],
        };
        let own = self.own.iter().flat_map(|_| [key("R", "records"), key("C", "codex")]);
        [key("↑↓", "choose")]
            .into_iter()
            .chain(first)
            .chain([key("B", "board")])
            .chain(own)
            .chain([key("Esc", "quit")])
            .collect()
    }
}

fn open(room: RoomName, is_daily: bool) -> HallChoice {
    if is_daily { HallChoice::Daily(room) } else { HallChoice::Enter(room, HelloPurpose::Play) }
}

fn new_room(name: &TextField, is_daily: bool, hall: &Hall, state: &ClientState) -> Dialog {
    let usual = if name.text().is_empty() { rooms::usual_name(hall, &state.name).to_string() } else { String::new() };
    Dialog::new(ColourRole::Ember, if is_daily { "Play the daily mine" } else { "Open a room" }, 50)
        .body([
            row(ColourRole::Text, "Name your room. Anyone here can join it, unless you make it private in its lobby."),
            TextRow::default(),
            row(ColourRole::Ember, "> ").join(name.row(40, true)).then(ColourRole::Dim, usual),
        ])
        .keys([key("Enter", "open"), key("Esc", "back")])
}
