//! A line of text in inks, which can be measured, cut and wrapped before a theme is applied.

use std::fmt::Display;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::game::is_printable;
use crate::ui::theme::Ink;

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub(super) spans: Vec<Span>,
    pub(super) centred: bool,
    /// Columns by which wrapped lines are indented.
    hang: u16,
}

#[derive(Clone, Debug)]
pub(super) struct Span {
    pub text: String,
    pub ink: Ink,
    pub weight: Weight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Weight {
    Plain,
    Bold,
    Chip,
}

pub fn row(ink: Ink, text: impl Display) -> Row {
    Row::default().then(ink, text)
}

pub fn bold(ink: Ink, text: impl Display) -> Row {
    Row::default().bold(ink, text)
}

/// A label on a block of ink.
pub fn chip(ink: Ink, text: impl Display) -> Row {
    Row::default().push(format!(" {text} "), ink, Weight::Chip)
}

/// Text on a block of ink, with no margin.
pub fn solid(ink: Ink, text: impl Display) -> Row {
    Row::default().push(text.to_string(), ink, Weight::Chip)
}

/// A dim label of `width` columns, under which the text that follows does not wrap.
pub fn labelled(label: &str, width: u16, text: Row) -> Row {
    row(Ink::Dim, label).fitted(width).join(text).hanging(width)
}

/// A key and what it does.
pub fn key(name: impl Display, does: impl Display) -> Row {
    bold(Ink::Ember, name).then(Ink::Dim, format!(" {does}"))
}

/// An entry of a list, with a pointer if the cursor is on it.
pub fn choice(is_chosen: bool, text: impl Display) -> Row {
    if is_chosen { bold(Ink::Ember, "▶ ").bold(Ink::Gold, text) } else { row(Ink::Text, "  ").then(Ink::Text, text) }
}

fn columns(text: &str) -> u16 {
    u16::try_from(text.width()).unwrap_or(u16::MAX)
}

impl Row {
    /// All text passes through here, so none that a host or a map sent can steer the terminal.
    fn push(mut self, mut text: String, ink: Ink, weight: Weight) -> Self {
        text.retain(is_printable);
        self.spans.push(Span { text, ink, weight });
        self
    }

    pub fn then(self, ink: Ink, text: impl Display) -> Self {
        self.push(text.to_string(), ink, Weight::Plain)
    }

    pub fn bold(self, ink: Ink, text: impl Display) -> Self {
        self.push(text.to_string(), ink, Weight::Bold)
    }

    pub fn join(mut self, other: Self) -> Self {
        self.spans.extend(other.spans);
        self
    }

    pub fn gap(self, columns: u16) -> Self {
        self.then(Ink::Text, " ".repeat(columns.into()))
    }

    pub fn centred(self) -> Self {
        Self { centred: true, ..self }
    }

    pub fn hanging(self, hang: u16) -> Self {
        Self { hang, ..self }
    }

    /// The same words, all in one ink.
    pub fn inked(mut self, ink: Ink) -> Self {
        self.spans.iter_mut().for_each(|span| span.ink = ink);
        self
    }

    /// The same words on a block of ink.
    pub fn on(mut self, ink: Ink) -> Self {
        self.spans.iter_mut().for_each(|span| span.weight = Weight::Chip);
        self.inked(ink)
    }

    pub fn width(&self) -> u16 {
        self.spans.iter().fold(0, |sum, span| sum.saturating_add(columns(&span.text)))
    }

    pub fn is_blank(&self) -> bool {
        self.spans.is_empty()
    }

    /// No wider than `width`, ending in an ellipsis if it had to be cut.
    pub fn cut(mut self, width: u16) -> Self {
        if self.width() <= width {
            return self;
        }
        let mut used = 0_u16;
        for span in &mut self.spans {
            let fits = |grapheme: &&str| {
                used = used.saturating_add(columns(grapheme));
                used < width
            };
            span.text = span.text.graphemes(true).take_while(fits).collect();
        }
        if width == 0 { self } else { self.then(Ink::Dim, "…") }
    }

    /// Exactly `width` wide.
    pub fn fitted(self, width: u16) -> Self {
        let cut = self.cut(width);
        let spare = width.saturating_sub(cut.width());
        cut.gap(spare)
    }

    /// This at the left of `width` columns, and `right` at their end.
    pub fn spread(self, right: Self, width: u16) -> Self {
        self.fitted(width.saturating_sub(right.width())).join(right)
    }

    /// As many of `parts` as fit side by side, preferring the earlier.
    pub fn fitting(parts: impl IntoIterator<Item = Self>, width: u16) -> Self {
        parts.into_iter().fold(Self::default(), |line, part| {
            let gap = if line.is_blank() { 0 } else { 2 };
            let fits = line.width().saturating_add(gap).saturating_add(part.width()) <= width;
            if fits { line.gap(gap).join(part) } else { line }
        })
    }

    /// All of `parts`, side by side on as many lines as they need.
    pub fn flowing(parts: impl IntoIterator<Item = Self>, width: u16) -> Vec<Self> {
        let mut lines: Vec<Self> = Vec::new();
        for part in parts {
            let line = lines.pop_if(|line| line.width().saturating_add(part.width()).saturating_add(2) <= width);
            lines.push(line.map_or_else(Self::default, |line| line.gap(2)).join(part));
        }
        lines
    }

    /// Breaks at spaces, or anywhere in a word that is longer than a line.
    pub fn wrapped(self, width: u16) -> Vec<Self> {
        if self.width() <= width {
            return vec![self];
        }
        let hang = self.hang.min(width / 2);
        let mut done = Vec::new();
        let mut line = Self { centred: self.centred, ..Self::default() };
        let mut used = 0_u16;
        for span in &self.spans {
            for word in span.text.split_inclusive(' ') {
                let too_long = columns(word.trim_end()) > width - hang;
                for piece in if too_long { word.graphemes(true).collect() } else { vec![word] } {
                    let needed = columns(piece.trim_end());
                    if needed > 0 && used > hang && used.saturating_add(needed) > width {
                        let next = Self { centred: self.centred, ..Self::default() }.gap(hang);
                        done.push(std::mem::replace(&mut line, next).trimmed());
                        used = hang;
                    }
                    used = used.saturating_add(columns(piece));
                    line.spans.push(Span { text: piece.to_owned(), ..*span });
                }
            }
        }
        done.push(line.trimmed());
        done
    }

    pub fn wrap_all(rows: impl IntoIterator<Item = Self>, width: u16) -> Vec<Self> {
        rows.into_iter().flat_map(|row| row.wrapped(width)).collect()
    }

    fn trimmed(mut self) -> Self {
        while self.spans.pop_if(|span| span.text.trim_end().is_empty()).is_some() {}
        if let Some(last) = self.spans.last_mut() {
            last.text.truncate(last.text.trim_end().len());
        }
        self
    }
}
