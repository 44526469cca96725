//! What the menu's pages are built from. Letters are for typing there, so only arrows and Tab move.

use std::fmt::Display;

use crossterm::event::{Event, KeyCode, KeyEventKind};

use crate::game::Dir;
use crate::ui::keys::pressed;
use crate::ui::paint::{Row, bold, choice, row};
use crate::ui::theme::Ink;

pub const WIDTH: u16 = 74;
const LABEL_WIDTH: u16 = 18;
pub const VALUE_WIDTH: u16 = WIDTH - LABEL_WIDTH - 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nudge {
    /// To another line.
    Move(Dir),
    /// To another value on this line.
    Change(Dir),
    Confirm,
}

pub fn nudge(event: &Event) -> Option<Nudge> {
    let key = pressed(event)?;
    Some(match key.code {
        KeyCode::Up | KeyCode::BackTab => Nudge::Move(Dir::N),
        KeyCode::Down | KeyCode::Tab => Nudge::Move(Dir::S),
        KeyCode::Left => Nudge::Change(Dir::W),
        KeyCode::Right => Nudge::Change(Dir::E),
        KeyCode::Enter if key.kind == KeyEventKind::Press => Nudge::Confirm,
        _ => return None,
    })
}

pub fn line(label: &str, is_focused: bool, value: Row) -> Row {
    choice(is_focused, label).fitted(LABEL_WIDTH).join(value)
}

/// A value that the left and right arrows turn.
pub fn dial(value: impl Display, is_focused: bool) -> Row {
    if is_focused {
        bold(Ink::Ember, "‹ ").bold(Ink::Text, value).bold(Ink::Ember, " ›")
    } else {
        row(Ink::Text, format!("  {value}"))
    }
}

/// A typed value, or what leaving it empty means.
pub fn typed(text: Row, is_empty: bool, if_empty: &str) -> Row {
    Row::default().gap(2).join(text).then(Ink::Dim, if is_empty { if_empty } else { "" })
}

/// Two lines whatever its length, so that the page does not jump as the cursor moves.
pub fn about(text: impl Display) -> Vec<Row> {
    let mut rows = row(Ink::Dim, text).wrapped(WIDTH - 4);
    rows.resize(rows.len().max(2), Row::default());
    rows.insert(0, Row::default());
    rows
}
