//! The hall's list: seats that are held, open rooms, and the ways to open one.

use ratatui::layout::Rect;

use crate::game::Phase;
use crate::protocol::{Hall, HelloPurpose, ListedRoom, Name, RoomName};
use crate::ui::paint::{Canvas, TextRow, bold, choice, cut_top, row};
use crate::ui::theme::ColourRole;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HallEntry {
    Held(RoomName),
    Room(RoomName),
    NewRoom,
    Daily,
}

impl HallEntry {
    /// Never empty. Rooms in which someone is connected come before the others.
    pub fn all(hall: &Hall) -> Vec<Self> {
        let mut rooms: Vec<_> = hall.rooms.iter().filter(|listed| !hall.held.contains(&listed.room)).collect();
        rooms.sort_by_key(|listed| listed.is_waiting);
        let rooms = rooms.into_iter().map(|listed| Self::Room(listed.room.clone()));
        hall.held.iter().cloned().map(Self::Held).chain(rooms).chain([Self::NewRoom, Self::Daily]).collect()
    }
}

fn listed<'a>(room: &RoomName, hall: &'a Hall) -> Option<&'a ListedRoom> {
    hall.rooms.iter().find(|listed| listed.room == *room)
}

/// What to ask the host for, or why there is no way in.
pub fn way_in(room: &RoomName, hall: &Hall, is_watching: bool) -> Result<HelloPurpose, &'static str> {
    match listed(room, hall) {
        Some(listed) if listed.is_locked => Err("That room is locked to newcomers."),
        Some(listed) if listed.free_seats() > 0 && !is_watching => Ok(HelloPurpose::Play),
        Some(ListedRoom { watchers: Some(_), .. }) => Ok(HelloPurpose::Watch),
        _ if is_watching => Err("That crew has turned watchers off."),
        _ => Err("That room is full, and its crew has turned watchers off."),
    }
}

fn is_taken(room: &RoomName, hall: &Hall) -> bool {
    listed(room, hall).is_some() || hall.held.contains(room)
}

/// The player's own name, numbered if a room has it.
pub fn usual_name(hall: &Hall, player: &Name) -> RoomName {
    let stem: String = player.chars().filter(char::is_ascii_alphanumeric).collect();
    let stem = if stem.is_empty() { "room".to_owned() } else { stem };
    let names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
    names
        .take(hall.rooms.len() + hall.held.len() + 1)
        .filter_map(|name| name.parse().ok())
        .find(|room| !is_taken(room, hall))
        .unwrap_or_default()
}

/// Spaces become hyphens, as people type "friday night".
pub fn new_name(typed: &str, hall: &Hall, player: &Name) -> Result<RoomName, String> {
    match typed.split_whitespace().collect::<Vec<_>>().join("-").parse() {
        _ if typed.is_empty() => Ok(usual_name(hall, player)),
        Ok(room) if is_taken(&room, hall) => Err(format!("There is a room called {room} already.")),
        named => named.map_err(|error| format!("That will not do: {error}.")),
    }
}

pub fn draw(canvas: &mut Canvas, mut area: Rect, entries: &[HallEntry], cursor: usize, hall: &Hall) {
    let columns = RoomColumns::within(area.width.saturating_sub(2));
    let heads = match hall.rooms.len() {
        0 if hall.held.is_empty() => row(ColourRole::Dim, "No room is open. Be the first."),
        _ => columns.line(["Room", "Crew", "How far", "Seats", "Watching"].map(|head| row(ColourRole::Dim, head))),
    };
    let gap = u16::from(area.height > entries.len() as u16 + 1);
    cut_top(&mut area, gap);
    canvas.row(cut_top(&mut area, 1), &TextRow::default().gap(2).join(heads));
    let is_cut = entries.len() > area.height.into();
    let shown = usize::from(area.height).saturating_sub(is_cut.into());
    let first = (cursor + 1).saturating_sub(shown);
    let lines = entries.iter().enumerate().skip(first).take(shown).map(|(place, entry)| {
        let action = |does: &str, key: &str| bold(ColourRole::Text, does).gap(2).bold(ColourRole::Ember, key);
        let text = match entry {
            HallEntry::Held(room) => {
                bold(ColourRole::Gold, room).fitted(columns.name).bold(ColourRole::Gold, "Your seat is held here.")
            }
            HallEntry::Room(room) => listed(room, hall).map(|it| columns.line(cells(it))).unwrap_or_default(),
            HallEntry::NewRoom => action("Open a room", "N"),
            HallEntry::Daily => action("Play today's daily mine", "D"),
        };
        choice(place == cursor, "").join(text).cut(area.width)
    });
    let more = is_cut.then(|| {
        let words = format!("  {} rooms. ", hall.rooms.len());
        row(ColourRole::Dim, words)
            .bold(ColourRole::Ember, "N")
            .then(ColourRole::Dim, " opens one, and ")
            .bold(ColourRole::Ember, "D")
            .then(ColourRole::Dim, " the daily mine.")
    });
    canvas.rows(area, &lines.chain(more).collect::<Vec<_>>());
}

/// The widths of the list's columns.
struct RoomColumns {
    name: u16,
    crew: u16,
    progress: u16,
    watchers: u16,
}

impl RoomColumns {
    const SEATS: u16 = 8;

    fn within(width: u16) -> Self {
        let (name, progress, watchers) = if width < 70 { (11, 13, 0) } else { (width / 5, 20, 8) };
        Self { name, crew: width.saturating_sub(name + progress + Self::SEATS + watchers), progress, watchers }
    }

    fn line(&self, cells: [TextRow; 5]) -> TextRow {
        let widths = [self.name, self.crew, self.progress, Self::SEATS, self.watchers + 1];
        let cells = cells.into_iter().zip(widths).filter(|&(_, width)| width > 1);
        cells.fold(TextRow::default(), |line, (cell, width)| line.join(cell.fitted(width - 1)).gap(1)).trimmed()
    }
}

fn cells(listed: &ListedRoom) -> [TextRow; 5] {
    let crew: Vec<_> = listed.crew.iter().map(|name| &**name).collect();
    let ListedRoom { gallery, galleries, .. } = listed;
    let progress = match listed.phase {
        _ if listed.is_waiting => row(ColourRole::Dim, "Crew away"),
        Phase::Lobby => row(ColourRole::Good, "Lobby"),
        Phase::Camp => row(ColourRole::Text, format!("Camp {gallery}/{galleries}")),
        _ => row(ColourRole::Text, format!("Gallery {gallery}/{galleries}")),
    };
    let seats = match listed.free_seats() {
        _ if listed.is_locked => row(ColourRole::Dim, "locked"),
        0 => row(ColourRole::Dim, "full"),
        free => row(ColourRole::Good, format!("{free} free")),
    };
    let watchers = match listed.watchers {
        None => "off".to_owned(),
        Some(0) => String::new(),
        Some(count) => count.to_string(),
    };
    [
        bold(ColourRole::Text, &listed.room),
        row(ColourRole::Text, crew.join(", ")),
        progress.then(ColourRole::Gold, if listed.is_daily { ", daily" } else { "" }),
        seats,
        row(ColourRole::Dim, watchers),
    ]
}
