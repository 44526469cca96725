//! A buffer with a theme, on which nothing can be drawn out of bounds.

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect, Size};
use ratatui::style::{Modifier, Style};
use unicode_width::UnicodeWidthStr;

use super::row::Emphasis;
use super::{TextRow, ascii, bold, centred, cut_top, inset, row};
use crate::ui::theme::{ColourRole, Theme};

pub struct Canvas<'a> {
    buffer: &'a mut Buffer,
    bounds: Rect,
    pub theme: Theme,
}

impl Canvas<'_> {
    /// Clears `area` and lets `draw` fill it, or asks for more room if it is under `least`.
    pub fn paint(buffer: &mut Buffer, area: Rect, theme: Theme, least: Size, draw: impl FnOnce(&mut Canvas, Rect)) {
        let area = area.intersection(buffer.area);
        let mut canvas = Canvas { buffer, bounds: area, theme };
        canvas.clear(area);
        if area.width >= least.width && area.height >= least.height {
            draw(&mut canvas, area);
        } else {
            canvas.ask_for_room(least);
        }
        if theme.ascii || theme.console_font {
            for position in area.positions() {
                let cell = &mut canvas.buffer[position];
                let stand_in = match cell.symbol() {
                    symbol if symbol.is_ascii() => None,
                    symbol if theme.ascii => Some(ascii::stand_in(symbol)),
                    symbol => ascii::console_stand_in(symbol),
                };
                if let Some(stand_in) = stand_in {
                    cell.set_char(stand_in);
                }
            }
        }
    }

    fn ask_for_room(&mut self, least: Size) {
        let Rect { width, height, .. } = self.bounds;
        let words = [
            bold(ColourRole::Ember, "A little more room, please."),
            row(
                ColourRole::Text,
                format!("Emberline needs {}×{}. This window is {width}×{height}.", least.width, least.height),
            ),
        ];
        let rows = TextRow::wrap_all(words.map(TextRow::centred), width);
        self.rows(centred(self.bounds, width, rows.len() as u16), &rows);
    }

    /// Lets `draw` paint under another theme.
    pub fn themed(&mut self, theme: Theme, draw: impl FnOnce(&mut Self)) {
        let before = std::mem::replace(&mut self.theme, theme);
        draw(self);
        self.theme = before;
    }

    pub fn clear(&mut self, area: Rect) {
        let mut blank = Cell::EMPTY;
        blank.set_style(self.theme.style(ColourRole::Text).bg(self.theme.background()));
        let area = area.intersection(self.bounds);
        for y in area.top()..area.bottom() {
            // A wide character just outside would cover the first column.
            if let Some(before) = self.cell(area.x.wrapping_sub(1), y).filter(|cell| cell.symbol().width() > 1) {
                before.set_char(' ');
            }
            self.cells(Position::new(area.x, y), area.width).unwrap_or_default().fill(blank.clone());
        }
    }

    pub fn cell(&mut self, x: u16, y: u16) -> Option<&mut Cell> {
        self.bounds.contains((x, y).into()).then(|| &mut self.buffer[(x, y)])
    }

    /// Part of a line, if all of it is in bounds.
    pub fn cells(&mut self, first: Position, count: u16) -> Option<&mut [Cell]> {
        let fits = self.bounds.contains(first) && count <= self.bounds.right() - first.x;
        let index = fits.then(|| self.buffer.index_of(first.x, first.y))?;
        Some(&mut self.buffer.content[index..][..count.into()])
    }

    /// Keeps the cell's background unless `style` has one.
    pub fn put(&mut self, x: u16, y: u16, glyph: char, style: Style) {
        if let Some(cell) = self.cell(x, y) {
            cell.modifier = Modifier::empty();
            cell.set_char(glyph).set_style(style);
        }
    }

    /// Draws on the first line of `area`.
    pub fn row(&mut self, area: Rect, row: &TextRow) {
        let area = area.intersection(self.bounds);
        if area.is_empty() {
            return;
        }
        let mut x = area.x + if row.centred { area.width.saturating_sub(row.width()) / 2 } else { 0 };
        for span in &row.spans {
            let style = match span.emphasis {
                Emphasis::Plain => self.theme.style(span.role),
                Emphasis::Bold => self.theme.style(span.role).add_modifier(Modifier::BOLD),
                Emphasis::Chip => self.theme.chip(span.role),
            };
            let style = style.remove_modifier(Modifier::all() - style.add_modifier);
            x = self.buffer.set_stringn(x, area.y, &span.text, area.right().saturating_sub(x).into(), style).0;
        }
    }

    pub fn rows(&mut self, area: Rect, rows: &[TextRow]) {
        for (line, row) in area.rows().zip(rows) {
            self.row(line, row);
        }
    }

    /// Draws `rows`, wrapped, at the top of `area`, and shrinks it by the lines used.
    pub fn flow(&mut self, area: &mut Rect, rows: impl IntoIterator<Item = TextRow>) {
        let rows = TextRow::wrap_all(rows, area.width);
        self.rows(cut_top(area, rows.len() as u16), &rows);
    }

    /// A row on a cleared background, centred on the first line of `area`.
    pub fn label(&mut self, area: Rect, row: TextRow) {
        let row = row.cut(area.width.saturating_sub(2));
        let patch = centred(Rect { height: area.height.min(1), ..area }, row.width() + 2, 1);
        self.clear(patch);
        self.row(inset(patch, 1, 0), &row);
    }

    /// A title with a line running on from it.
    pub fn heading(&mut self, area: Rect, title: TextRow) {
        let rest = area.width.saturating_sub(title.width().saturating_add(1));
        self.row(area, &title.gap(1).then(ColourRole::Faint, "─".repeat(rest.into())));
    }

    /// Clears `area`, draws a titled border round it and returns the room inside.
    pub fn frame(&mut self, area: Rect, role: ColourRole, title: TextRow) -> Rect {
        let area = area.intersection(self.bounds);
        self.clear(area);
        let style = self.theme.style(role);
        for y in area.top()..area.bottom() {
            let [left, between, right] = match y {
                _ if y == area.top() => ['╭', '─', '╮'],
                _ if y + 1 == area.bottom() => ['╰', '─', '╯'],
                _ => ['│', ' ', '│'],
            };
            for x in area.left()..area.right() {
                let glyph = if x == area.left() {
                    left
                } else if x + 1 == area.right() {
                    right
                } else {
                    between
                };
                if glyph != ' ' {
                    self.buffer[(x, y)].set_char(glyph).set_style(style);
                }
            }
        }
        if !title.is_blank() {
            self.row(
                inset(area, 1, 0),
                &TextRow::default().gap(1).join(title.cut(area.width.saturating_sub(4))).gap(1),
            );
        }
        inset(area, 2, 1)
    }
}
