//! One line of typed or pasted text.

use crossterm::event::{Event, KeyCode};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::keys::{is_chord, is_ctrl, pressed};
use super::paint::{Row, row};
use super::theme::Ink;
use crate::game::is_printable;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    text: String,
    most_chars: usize,
}

impl Field {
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

    pub fn edit(&mut self, event: &Event) {
        if let Event::Paste(text) = event {
            self.insert(text.trim());
        }
        let Some(key) = pressed(event) else { return };
        match key.code {
            _ if is_ctrl(key, 'u') => self.text.clear(),
            code if code == KeyCode::Backspace || is_ctrl(key, 'h') => {
                self.text.truncate(self.text.grapheme_indices(true).next_back().map_or(0, |(start, _)| start));
            }
            KeyCode::Char(c) if !is_chord(key) => self.insert(c.encode_utf8(&mut [0; 4])),
            _ => {}
        }
    }

    /// As much of the end of the text as fits, with a caret while it has the keyboard.
    pub fn row(&self, width: u16, focused: bool) -> Row {
        tail(&self.text, width, focused)
    }

    pub fn masked_row(&self, width: u16, focused: bool) -> Row {
        tail(&"•".repeat(self.text.chars().count()), width, focused)
    }
}

fn tail(text: &str, width: u16, focused: bool) -> Row {
    let mut columns = 0;
    let fitting = text.grapheme_indices(true).rev().take_while(|(_, grapheme)| {
        columns += grapheme.width();
        columns < width.into()
    });
    let start = fitting.last().map_or(text.len(), |(start, _)| start);
    row(Ink::Text, &text[start..]).bold(Ink::Ember, if focused { "▏" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separate_accents_do_not_count_against_the_limit() {
        let mut field = Field::new(4);
        field.insert("Zoe\u{308}ys");
        assert_eq!(field.text(), "Zoe\u{308}y");
    }
}
