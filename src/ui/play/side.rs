//! A teammate's view of the same run, for the pane beside the tour.

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};

use super::context::{Screen, Viewer};
use super::{PlayerRole, crew, feed, link};
use crate::client::ClientState;
use crate::protocol::Moment;
use crate::ui::map::{MapView, Mood};
use crate::ui::paint::{Canvas, cut_top, row};
use crate::ui::theme::Ink;
use crate::ui::{Settings, Theme};

/// The crew panel and the feed as the owner of `situation` sees them, and their map if there is room.
/// It wants 26 columns or more.
pub fn draw_crew_side(buffer: &mut Buffer, area: Rect, theme: Theme, state: &ClientState, now: Moment) {
    Canvas::paint(buffer, area, theme, Size::ZERO, |canvas, mut area| {
        let Some(seated) = &state.seated else {
            return canvas.flow(&mut area, [row(Ink::Dim, "The crew is joining.")]);
        };
        let viewer = Viewer::new(Settings::default(), PlayerRole::Guest);
        let cx = viewer.context(state, seated, now);
        canvas.flow(&mut area, link::reminder(&cx));
        crew::draw(canvas, &mut area, &cx);
        if area.height >= 18 && cx.screen() == Screen::Game {
            let mut map = MapView::default();
            map.observe(seated, now);
            let rows = (area.height - 9).min(17);
            let mood = if cx.is_live() { Mood::Live } else { Mood::Stale };
            map.draw(canvas, cut_top(&mut area, rows), seated, mood, now);
        }
        canvas.heading(cut_top(&mut area, 1), row(Ink::Dim, "Events"));
        feed::draw(canvas, area, &cx);
    });
}
