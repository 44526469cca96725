//! The first screen: the name, the fire, and what can be done.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use strum::IntoEnumIterator;

use super::codex;
use super::data::{GameChoices, MenuData};
use super::form::{FormKey, form_key, selector};
use super::game::added_rule;
use crate::game::{Difficulty, Peril};
use crate::protocol::Moment;
use crate::ui::input::{InputEvent, cycled};
use crate::ui::paint::{
    Canvas, TextRow, big, big_halved, bold, centred, cut_bottom, cut_left, cut_top, inset, key, row,
};
use crate::ui::scenery::{self, SceneryCartFire, SceneryLayout};
use crate::ui::theme::{ColourRole, Rgb, Theme};

/// The most seats, and the most saved runs, that are listed. Older ones appear as newer ones end.
const MOST_OFFERS: usize = 3;
const LIST_WIDTH: u16 = 44;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TitleEntry {
    Return(usize),
    Solo,
    PickUp(usize),
    SetUp,
    Daily,
    Training,
    Host,
    Join,
    Tour,
    Codex,
    Records,
    Settings,
    Quit,
}

impl TitleEntry {
    fn all(data: &MenuData) -> Vec<Self> {
        let seats = (0..data.seats.len().min(MOST_OFFERS)).map(Self::Return);
        let saved = (0..data.saved_runs.len().min(MOST_OFFERS)).map(Self::PickUp);
        let games = [Self::SetUp, Self::Daily, Self::Training, Self::Host, Self::Join, Self::Tour];
        let rest = [Self::Codex, Self::Records, Self::Settings, Self::Quit];
        seats.chain([Self::Solo]).chain(saved).chain(games).chain(rest).collect()
    }

    fn shortcut(self) -> Option<char> {
        Some(match self {
            Self::Return(0) => 'r',
            Self::PickUp(0) => 'p',
            Self::Return(_) | Self::PickUp(_) => return None,
            Self::Solo => 's',
            Self::SetUp => 'u',
            Self::Daily => 'd',
            Self::Codex => 'c',
            Self::Training => 'l',
            Self::Host => 'h',
            Self::Join => 'j',
            Self::Tour => 't',
            Self::Records => 'b',
            Self::Settings => 'o',
            Self::Quit => 'q',
        })
    }

    /// Its name, and a sentence about it.
    fn words(self, solo: GameChoices, data: &MenuData) -> Option<(&'static str, String)> {
        let (name, about) = match self {
            Self::Return(place) => {
                let offer = data.seats.get(place)?;
                let seat = offer.seat.map(|seat| format!(", seat {seat}")).unwrap_or_default();
                let whose = format!("{}{seat}, at {}.", offer.name, offer.host);
                return Some(match offer.in_use {
                    true => ("Take over your seat", format!("{whose} Another window has it, and will stop.")),
                    false => ("Return to your seat", whose),
                });
            }
            Self::PickUp(place) => {
                let run = data.saved_runs.get(place)?;
                let has_later = data.saved_runs[..place].iter().any(|later| later.solo == run.solo);
                let name = match (run.solo, has_later) {
                    (true, false) => "Pick up your solo run",
                    (true, true) => "An earlier solo run",
                    (false, false) => "Pick up the crew's run",
                    (false, true) => "An earlier crew run",
                };
                return Some((name, run.summary.clone()));
            }
            Self::Solo => return Some(("Play solo", solo.sentence())),
            Self::SetUp => ("Set up a solo run", "Choose your class, the Descent or the campaign, a peril and bots."),
            Self::Daily => ("The daily mine", "One Descent for everyone today. A new one opens at midnight UTC."),
            Self::Training if data.is_training_under_way => {
                ("Go on learning", "Your training goes on where you left it.")
            }
            Self::Training => ("Learn to play", "Learn the game in a few minutes. It cannot be lost."),
            Self::Codex => {
                let met = codex::progress(&data.codex);
                return Some(("Codex", format!("Enemies, relics, sites and fittings. You have met {met}.")));
            }
            Self::Host => ("Host a game", "Open a room on this machine for up to eight."),
            Self::Join => ("Join a game", "Find one on your network, or paste an invite."),
            Self::Tour => ("Reconnect tour", "Pull your own cable mid-fight, and watch your seat be kept."),
            Self::Records => ("Record of runs", "Every run that you saw to its end."),
            Self::Settings => ("Settings", "Name, colours and controls."),
            Self::Quit => ("Quit", "The mine will wait."),
        };
        Some((name, about.to_owned()))
    }
}

pub struct TitleScreen {
    pub cursor: Option<TitleEntry>,
    pub solo: GameChoices,
}

impl Default for TitleScreen {
    fn default() -> Self {
        Self { cursor: None, solo: GameChoices::solo() }
    }
}

impl TitleScreen {
    /// It starts on a seat to return to, but never on one that would be taken from another window.
    fn cursor(&self, data: &MenuData) -> TitleEntry {
        let free = data.seats.iter().take(MOST_OFFERS).position(|offer| !offer.in_use);
        self.cursor
            .filter(|entry| TitleEntry::all(data).contains(entry))
            .or(free.map(TitleEntry::Return))
            .unwrap_or(TitleEntry::Solo)
    }

    pub fn handle(&mut self, event: &InputEvent, data: &MenuData) -> Option<TitleEntry> {
        let (entries, cursor) = (TitleEntry::all(data), self.cursor(data));
        match form_key(event) {
            Some(FormKey::Move(dir)) => self.cursor = Some(cycled(entries, cursor, dir)),
            Some(FormKey::Change(dir)) if cursor == TitleEntry::Solo => {
                self.solo.difficulty = cycled(Difficulty::iter(), self.solo.difficulty, dir);
            }
            Some(FormKey::Change(_)) => {}
            Some(FormKey::Confirm) => return Some(cursor),
            None => {
                let key = event.pressed_alone()?.shortcut();
                let entry = entries.into_iter().find(|entry| entry.shortcut().map(KeyCode::Char) == Some(key.0))?;
                self.cursor = Some(entry);
                return Some(entry);
            }
        }
        None
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, data: &MenuData, notice: Vec<TextRow>) {
        let mut whole = area;
        let mut footer = inset(cut_bottom(&mut whole, 2), 2, 0);
        let about = self.cursor(data).words(self.solo, data).map(|(_, about)| about).unwrap_or_default();
        canvas.row(cut_top(&mut footer, 1), &row(ColourRole::Text, about).cut(footer.width).centred());
        canvas.row(footer, &TextRow::fitting([key("↑↓", "choose"), key("Enter", "go")], footer.width).centred());

        canvas.themed(backdrop_theme(canvas), |canvas| self.draw_entries(canvas, menu_area(area), data));
        if !notice.is_empty() {
            let rows = TextRow::wrap_all(notice, 72);
            let height = rows.len() as u16 + 2;
            let inner = canvas.frame(
                centred(cut_bottom(&mut whole, height), 76, height),
                ColourRole::Danger,
                TextRow::default(),
            );
            canvas.rows(inner, &rows);
        }
    }

    /// The game's name, and the list beneath it.
    fn draw_entries(&self, canvas: &mut Canvas, mut page: Rect, data: &MenuData) {
        let (entries, cursor) = (TitleEntry::all(data), self.cursor(data));
        let gap = u16::from(page.height >= 30);
        // The margin above the name gives way to a long list.
        let margin = u16::from(usize::from(page.height) > entries.len() + 7);
        cut_top(&mut page, margin);
        let is_narrow = page.width < 70;
        draw_name(canvas, cut_top(&mut page, if is_narrow { 3 } else { 5 + gap }), is_narrow);
        let lead = if is_narrow { "" } else { "Haul the fire out together. " };
        let motto = || row(ColourRole::Dim, format!("{lead}If you drop, we keep your seat."));
        let news = new_peril(data).unwrap_or_else(motto).wrapped(page.width);
        canvas.rows(cut_top(&mut page, 2 + gap), &news.into_iter().map(TextRow::centred).collect::<Vec<_>>());
        cut_left(&mut page, 3);
        let list = cut_left(&mut page, LIST_WIDTH - 3);
        let pitch = if usize::from(list.height) >= 2 * entries.len() { 2 } else { 1 };
        let place = entries.iter().position(|&entry| entry == cursor).unwrap_or(0);
        let shown = entries.iter().skip((place + 1).saturating_sub(list.height.into()));
        for (&entry, line) in shown.zip(list.rows().step_by(pitch)) {
            let name = entry.words(self.solo, data).map_or("", |(name, _)| name);
            let shortcut = entry.shortcut().unwrap_or(' ').to_ascii_uppercase();
            let mut words = match entry == cursor {
                true => row(ColourRole::Ember, format!("▶ {shortcut}  {name}")).fitted(28).on(ColourRole::Ember),
                false => bold(ColourRole::Ember, format!("  {shortcut}  ")).then(ColourRole::Text, name),
            };
            if entry == TitleEntry::Solo && entry == cursor {
                words = words.gap(1).join(selector(self.solo.difficulty, true));
            }
            canvas.row(line, &words);
        }
    }
}

/// Announces the peril that the last win opened, until a run at that peril has ended.
fn new_peril(data: &MenuData) -> Option<TextRow> {
    let open = data.codex.peril_open();
    let is_tried = data.records.iter().any(|run| run.details.peril >= open);
    (open != Peril::default() && !is_tried).then(|| {
        bold(ColourRole::Gold, format!("Peril {open} is open. "))
            .then(ColourRole::Text, added_rule(open))
            .then(ColourRole::Dim, " U sets it up.")
    })
}

/// The painted tunnel is dark on every theme.
fn backdrop_theme(canvas: &Canvas) -> Theme {
    if canvas.theme.has_pixels() { canvas.theme.dark() } else { canvas.theme }
}

fn is_large(area: Rect) -> bool {
    area.width >= 120 && area.height >= 40
}

/// The room for the name and the list, clear of the rail and the footer.
fn menu_area(mut area: Rect) -> Rect {
    let (width, ground) = if is_large(area) { (104, 6) } else { (78, 4) };
    cut_bottom(&mut area, ground);
    centred(area, width, 40)
}

pub fn draw_backdrop(canvas: &mut Canvas, mut area: Rect, with_footer: bool, now: Moment) {
    let (left, scale) = (menu_area(area).x - area.x, 1 + u16::from(is_large(area)));
    let layout =
        SceneryLayout { cart_column: left + LIST_WIDTH + 17 * scale, scale, plain_until: left + LIST_WIDTH - 6 };
    cut_bottom(&mut area, if with_footer { 2 } else { 0 });
    if with_footer || canvas.theme.has_shades() {
        scenery::draw(canvas, area, layout, SceneryCartFire::Burning, now);
    }
}

fn draw_name(canvas: &mut Canvas, area: Rect, is_narrow: bool) {
    let name = match is_narrow {
        true if canvas.theme.ascii => vec!["E M B E R L I N E".to_owned()],
        true => big_halved("EMBERLINE"),
        false => big("EMBERLINE"),
    };
    let heat = [0xfff0b8, 0xffd45e, 0xffa93a, 0xf57c22, 0xd2501a];
    for ((line, letters), heat) in area.rows().zip(name).zip(heat) {
        let left = centred(line, letters.chars().count() as u16, 1).x;
        let mut style = canvas.theme.style(ColourRole::Ember);
        if canvas.theme.has_pixels() {
            style = style.fg(canvas.theme.colour(Rgb::hex(heat)));
        }
        for (x, block) in (left..).zip(letters.chars()).filter(|&(_, block)| block != ' ') {
            canvas.put(x, line.y, block, style);
        }
    }
}
