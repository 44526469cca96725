//! The lines of text that lie over the mine. They are placed before it is drawn, so that its labels can keep clear.

use ratatui::layout::Rect;

use crate::ui::paint::{Canvas, TextRow, cut_bottom, cut_top};

pub struct LinesOverMap {
    /// What no line covers yet.
    pub uncovered: Rect,
    lines: Vec<(Rect, TextRow)>,
}

impl LinesOverMap {
    pub fn new(map: Rect) -> Self {
        Self { uncovered: map, lines: Vec::new() }
    }

    pub fn add_at_top(&mut self, rows: Vec<TextRow>) {
        let place = cut_top(&mut self.uncovered, rows.len() as u16);
        self.lines.extend(place.rows().zip(rows));
    }

    pub fn add_at_bottom(&mut self, rows: Vec<TextRow>) {
        let place = cut_bottom(&mut self.uncovered, rows.len() as u16);
        self.lines.extend(place.rows().zip(rows));
    }

    pub fn draw(self, canvas: &mut Canvas) {
        self.lines.into_iter().for_each(|(place, line)| canvas.label(place, line));
    }
}
