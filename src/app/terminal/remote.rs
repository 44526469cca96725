//! A terminal at the far end of a connection, for which frames become bytes.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::codes::EscapeCodeWriter;
use super::painter::{PaintedScreen, PendingPaint, render_frame};
use super::window::area_of;
use crate::ui::TerminalKind;

pub struct RemoteScreen {
    painted: PaintedScreen<Vec<u8>>,
    area: Rect,
    repaint: bool,
    bell: bool,
}

impl RemoteScreen {
    pub fn new(kind: TerminalKind, columns: u32, rows: u32) -> Self {
        let mut codes = EscapeCodeWriter::remote(Vec::new(), kind);
        // A connection that dropped in the mine has left the mouse on.
        _ = codes.set_mouse(false);
        let mut screen = Self { painted: PaintedScreen::new(codes), area: Rect::ZERO, repaint: false, bell: false };
        screen.resize(columns, rows);
        screen
    }

    pub fn resize(&mut self, columns: u32, rows: u32) {
        (self.area, self.repaint) = (area_of(columns, rows), true);
    }

    /// Takes effect with the next frame.
    pub fn ring_bell(&mut self) {
        self.bell = true;
    }

    /// The codes that turn the last frame into this one, of which only `most` is used. The first frame also takes the screen.
    /// `render` must paint every cell.
    pub fn draw(&mut self, most: Rect, mouse: bool, render: impl FnOnce(&mut Buffer)) -> Vec<u8> {
        let frame = render_frame(self.painted.spare.take(), self.area.intersection(most), render);
        let (repaint, bell) = (std::mem::take(&mut self.repaint), std::mem::take(&mut self.bell));
        self.update(PendingPaint {
            frame: Some(frame),
            repaint,
            bell,
            mouse,
            wants_screen: true,
            ..PendingPaint::default()
        })
    }

    /// The codes that put the terminal back as it was.
    ///
    /// An earlier connection may have dropped with the screen taken, so it is taken and left even if nothing was drawn.
    pub fn release(&mut self) -> Vec<u8> {
        let taken = self.update(PendingPaint { wants_screen: true, ..PendingPaint::default() });
        [taken, self.update(PendingPaint::default())].concat()
    }

    fn update(&mut self, job: PendingPaint) -> Vec<u8> {
        // Writing to a vector cannot fail.
        _ = self.painted.update(job);
        std::mem::take(&mut self.painted.codes.out)
    }
}
