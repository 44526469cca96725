//! One line of typed or pasted text.

use crossterm::event::KeyCode;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::input::InputEvent;
use super::paint::{TextRow, row};
use super::theme::ColourRole;
use crate::game::is_printable;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextField {
    text: String,
    most_chars: usize,
}

impl TextField {
    pub fn new(most_chars: usize) -> Self {
        Self { text: String::new(), most_chars }
    }

    pub fn text(&self) -> &str {
        self.text.trim()
    }

    pub fn filled(&self) -> Option<String> {
        Some(self.text().to_owned()).filter(|text| !text.is_empty())
    }

    pub fn insert(&mut self, text: &str) {
        // An accent saved apart from its letter takes no place of its own, up to a point.
        let room = (4 * self.most_chars).saturating_sub(self.text.chars().count());
        let spaced = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
        self.text.extend(spaced.filter(|&c| is_printable(c) && c != '\u{feff}').take(room));
        let end = self.text.grapheme_indices(true).nth(self.most_chars).map_or(self.text.len(), |(start, _)| start);
        self.text.truncate(end);
    }

    pub fn edit(&mut self, event: &InputEvent) {
        if let InputEvent::Paste(text) = event {
            self.insert(text.trim());
        }
        let Some(key) = event.pressed() else { return };
        if key.is_ctrl('u') {
            self.text.clear();
        } else if key.code == KeyCode::Backspace || key.is_ctrl('h') {
            self.text.truncate(self.text.grapheme_indices(true).next_back().map_or(0, |(start, _)| start));
        } else if let Some(c) = key.text {
            self.insert(c.encode_utf8(&mut [0; 4]));
        }
    }

    /// As much of the end of the text as fits, with a caret while it has the keyboard.
    pub fn row(&self, width: u16, focused: bool) -> TextRow {
        tail(&self.text, width, focused)
    }

    pub fn masked_row(&self, width: u16, focused: bool) -> TextRow {
        tail(&"•".repeat(self.text.chars().count()), width, focused)
    }
}

fn tail(text: &str, width: u16, focused: bool) -> TextRow {
    let mut columns = 0;
    let fitting = text.grapheme_indices(true).rev().take_while(|(_, grapheme)| {
        columns += grapheme.width();
        columns < width.into()
    });
    let start = fitting.last().map_or(text.len(), |(start, _)| start);
    row(ColourRole::Text, &text[start..]).bold(ColourRole::Ember, if focused { "▏" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separate_accents_do_not_count_against_the_limit() {
        let mut field = TextField::new(4);
        field.insert("Zoe\u{308}ys");
        assert_eq!(field.text(), "Zoe\u{308}y");
    }
}
