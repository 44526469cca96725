//! A framed box in the middle of the screen, with its keys along the bottom.

use ratatui::layout::Rect;

use super::{Canvas, Row, bold, centred, cut_bottom};
use crate::ui::theme::Ink;

pub struct Dialog {
    title: String,
    ink: Ink,
    width: u16,
    body: Vec<Row>,
    keys: Vec<Row>,
}

impl Dialog {
    pub fn new(ink: Ink, title: impl Into<String>, width: u16) -> Self {
        Self { title: title.into(), ink, width, body: Vec::new(), keys: Vec::new() }
    }

    pub fn body(mut self, rows: impl IntoIterator<Item = Row>) -> Self {
        self.body.extend(rows);
        self
    }

    pub fn keys(mut self, keys: impl IntoIterator<Item = Row>) -> Self {
        self.keys.extend(keys);
        self
    }

    fn text_width(&self, area: Rect) -> u16 {
        self.width.min(area.width).saturating_sub(4)
    }

    fn wrapped_body(&self, area: Rect) -> Vec<Row> {
        Row::wrap_all(self.body.iter().cloned(), self.text_width(area))
    }

    fn key_rows(&self, area: Rect) -> Vec<Row> {
        Row::flowing(self.keys.iter().cloned(), self.text_width(area))
    }

    /// Whether every word shows, even if blank lines have to go.
    pub fn fits(&self, area: Rect) -> bool {
        let words = self.wrapped_body(area).iter().filter(|row| !row.is_blank()).count();
        words + self.key_rows(area).len() + 2 <= area.height.into()
    }

    pub fn draw(self, canvas: &mut Canvas, area: Rect) {
        let (mut body, keys) = (self.wrapped_body(area), self.key_rows(area));
        body.push(Row::default());
        let trim = keys.len() as u16 + 2;
        let room = usize::from(area.height.saturating_sub(trim));
        while let Some(blank) = body.iter().position(Row::is_blank).filter(|_| body.len() > room) {
            body.remove(blank);
        }
        let outer = centred(area, self.width, body.len().min(room) as u16 + trim);
        let mut inner = canvas.frame(outer, self.ink, bold(self.ink, self.title));
        canvas.rows(cut_bottom(&mut inner, keys.len() as u16), &keys);
        canvas.rows(inner, &body);
    }
}
