//! A framed box in the middle of the screen, with its keys along the bottom.

use ratatui::layout::Rect;

use super::{Canvas, TextRow, bold, centred, cut_bottom};
use crate::ui::theme::ColourRole;

pub struct Dialog {
    title: String,
    role: ColourRole,
    width: u16,
    body: Vec<TextRow>,
    keys: Vec<TextRow>,
}

impl Dialog {
    pub fn new(role: ColourRole, title: impl Into<String>, width: u16) -> Self {
        Self { title: title.into(), role, width, body: Vec::new(), keys: Vec::new() }
    }

    pub fn body(mut self, rows: impl IntoIterator<Item = TextRow>) -> Self {
        self.body.extend(rows);
        self
    }

    pub fn keys(mut self, keys: impl IntoIterator<Item = TextRow>) -> Self {
        self.keys.extend(keys);
        self
    }

    pub fn without_keys(self) -> Self {
        Self { keys: Vec::new(), ..self }
    }

    fn text_width(&self, area: Rect) -> u16 {
        self.width.min(area.width).saturating_sub(4)
    }

    fn wrapped_body(&self, area: Rect) -> Vec<TextRow> {
        TextRow::wrap_all(self.body.iter().cloned(), self.text_width(area))
    }

    fn key_rows(&self, area: Rect) -> Vec<TextRow> {
        TextRow::flowing(self.keys.iter().cloned(), self.text_width(area))
    }

    /// Whether every word shows, even if blank lines have to go.
    pub fn fits(&self, area: Rect) -> bool {
        let words = self.wrapped_body(area).iter().filter(|row| !row.is_blank()).count();
        words + self.key_rows(area).len() + 2 <= area.height.into()
    }

    pub fn draw(self, canvas: &mut Canvas, area: Rect) {
        let (mut body, keys) = (self.wrapped_body(area), self.key_rows(area));
        body.push(TextRow::default());
        let trim = keys.len() as u16 + 2;
        let room = usize::from(area.height.saturating_sub(trim));
        while let Some(blank) = body.iter().position(TextRow::is_blank).filter(|_| body.len() > room) {
            body.remove(blank);
        }
        let outer = centred(area, self.width, body.len().min(room) as u16 + trim);
        let mut inner = canvas.frame(outer, self.role, bold(self.role, self.title));
        canvas.rows(cut_bottom(&mut inner, keys.len() as u16), &keys);
        canvas.rows(inner, &body);
    }
}
