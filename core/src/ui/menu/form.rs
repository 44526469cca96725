//! What the menu's pages are built from. Letters are for typing there, so only arrows and Tab move.

use std::fmt::Display;

use crossterm::event::KeyCode;

use crate::game::Dir;
use crate::ui::input::{InputEvent, KeyPhase};
use crate::ui::paint::{TextRow, bold, choice, row};
use crate::ui::theme::ColourRole;

pub const WIDTH: u16 = 74;
const LABEL_WIDTH: u16 = 18;
pub const VALUE_WIDTH: u16 = WIDTH - LABEL_WIDTH - 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormKey {
    /// To another line.
    Move(Dir),
    /// To another value on this line.
    Change(Dir),
    Confirm,
}

pub fn form_key(event: &InputEvent) -> Option<FormKey> {
    let key = event.pressed()?;
    Some(match key.code {
        KeyCode::Up | KeyCode::BackTab => FormKey::Move(Dir::N),
        KeyCode::Down | KeyCode::Tab => FormKey::Move(Dir::S),
        KeyCode::Left => FormKey::Change(Dir::W),
        KeyCode::Right => FormKey::Change(Dir::E),
        KeyCode::Enter if key.phase != KeyPhase::Repeat => FormKey::Confirm,
        _ => return None,
    })
}

pub fn line(label: &str, is_focused: bool, value: TextRow) -> TextRow {
    choice(is_focused, label).fitted(LABEL_WIDTH).join(value)
}

/// A value that the left and right arrows turn.
pub fn selector(value: impl Display, is_focused: bool) -> TextRow {
    if is_focused {
        bold(ColourRole::Ember, "‹ ").bold(ColourRole::Text, value).bold(ColourRole::Ember, " ›")
    } else {
        row(ColourRole::Text, format!("  {value}"))
    }
}

/// A typed value, or what leaving it empty means.
pub fn typed(text: TextRow, is_empty: bool, if_empty: &str) -> TextRow {
    TextRow::default().gap(2).join(text).then(ColourRole::Dim, if is_empty { if_empty } else { "" })
}

/// Two lines whatever its length, so that the page does not jump as the cursor moves.
pub fn about(text: impl Display) -> Vec<TextRow> {
    let words = row(ColourRole::Dim, text);
    let filler = (words.width() <= WIDTH - 4).then(TextRow::default);
    [TextRow::default(), words].into_iter().chain(filler).collect()
}
