//! A line of coloured text, which can be measured, cut and wrapped before a theme is applied.

use std::fmt::Display;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::game::is_printable;
use crate::ui::theme::ColourRole;

#[derive(Clone, Debug, Default)]
pub struct TextRow {
    pub(super) spans: Vec<TextSpan>,
    pub(super) centred: bool,
    /// Columns by which wrapped lines are indented.
    hang: u16,
}

#[derive(Clone, Debug)]
pub(super) struct TextSpan {
    pub text: String,
    pub role: ColourRole,
    pub emphasis: Emphasis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Emphasis {
    Plain,
    Bold,
    Chip,
}

pub fn row(role: ColourRole, text: impl Display) -> TextRow {
    TextRow::default().then(role, text)
}

pub fn bold(role: ColourRole, text: impl Display) -> TextRow {
    TextRow::default().bold(role, text)
}

/// A label on a coloured block.
pub fn chip(role: ColourRole, text: impl Display) -> TextRow {
    TextRow::default().push(format!(" {text} "), role, Emphasis::Chip)
}

/// Text on a coloured block, with no margin.
pub fn solid(role: ColourRole, text: impl Display) -> TextRow {
    TextRow::default().push(text.to_string(), role, Emphasis::Chip)
}

/// A dim label of `width` columns, under which the text that follows does not wrap.
pub fn labelled(label: &str, width: u16, text: TextRow) -> TextRow {
    row(ColourRole::Dim, label).fitted(width).join(text).hanging(width)
}

/// A key and what it does.
pub fn key(name: impl Display, does: impl Display) -> TextRow {
    bold(ColourRole::Ember, name).then(ColourRole::Dim, format!(" {does}"))
}

/// An entry of a list, with a pointer if the cursor is on it.
pub fn choice(is_chosen: bool, text: impl Display) -> TextRow {
    if is_chosen {
        bold(ColourRole::Ember, "▶ ").bold(ColourRole::Gold, text)
    } else {
        row(ColourRole::Text, "  ").then(ColourRole::Text, text)
    }
}

fn columns(text: &str) -> u16 {
    u16::try_from(text.width()).unwrap_or(u16::MAX)
}

impl TextRow {
    /// All text passes through here, so none that a host or a map sent can steer the terminal.
    fn push(mut self, mut text: String, role: ColourRole, emphasis: Emphasis) -> Self {
        text.retain(is_printable);
        self.spans.push(TextSpan { text, role, emphasis });
        self
    }

    pub fn then(self, role: ColourRole, text: impl Display) -> Self {
        self.push(text.to_string(), role, Emphasis::Plain)
    }

    pub fn bold(self, role: ColourRole, text: impl Display) -> Self {
        self.push(text.to_string(), role, Emphasis::Bold)
    }

    pub fn join(mut self, other: Self) -> Self {
        self.spans.extend(other.spans);
        self
    }

    pub fn gap(self, columns: u16) -> Self {
        self.then(ColourRole::Text, " ".repeat(columns.into()))
    }

    pub fn centred(self) -> Self {
        Self { centred: true, ..self }
    }

    pub fn hanging(self, hang: u16) -> Self {
        Self { hang, ..self }
    }

    /// The same words, all in one colour.
    pub fn recoloured(mut self, role: ColourRole) -> Self {
        self.spans.iter_mut().for_each(|span| span.role = role);
        self
    }

    /// The same words on a coloured block.
    pub fn on(mut self, role: ColourRole) -> Self {
        self.spans.iter_mut().for_each(|span| span.emphasis = Emphasis::Chip);
        self.recoloured(role)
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
        if width == 0 { self } else { self.then(ColourRole::Dim, "…") }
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
                        done.push(std::mem::replace(&mut line, next).trimmed_end());
                        used = hang;
                    }
                    used = used.saturating_add(columns(piece));
                    line.spans.push(TextSpan { text: piece.to_owned(), ..*span });
                }
            }
        }
        done.push(line.trimmed_end());
        done
    }

    pub fn wrap_all(rows: impl IntoIterator<Item = Self>, width: u16) -> Vec<Self> {
        rows.into_iter().flat_map(|row| row.wrapped(width)).collect()
    }

    /// Without spaces at either end.
    pub fn trimmed(mut self) -> Self {
        if let Some(first) = self.spans.first_mut() {
            first.text = first.text.trim_start().to_owned();
        }
        self.trimmed_end()
    }

    fn trimmed_end(mut self) -> Self {
        while self.spans.pop_if(|span| span.text.trim_end().is_empty()).is_some() {}
        if let Some(last) = self.spans.last_mut() {
            last.text.truncate(last.text.trim_end().len());
        }
        self
    }
}
