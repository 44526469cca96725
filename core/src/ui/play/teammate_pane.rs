//! A teammate's view of the same run, for the pane beside the tour.

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};

use super::context::ViewerState;
use super::run_screen::RunScreen;
use super::{PlayerRole, crew, feed, link};
use crate::client::ClientState;
use crate::protocol::Moment;
use crate::ui::map::{MapAppearance, MapRenderer};
use crate::ui::paint::{Canvas, cut_top, row};
use crate::ui::theme::ColourRole;
use crate::ui::{Settings, Theme};

/// The crew panel and the feed as the client with this `state` sees them, and their map if there is room.
/// It wants 26 columns or more.
pub fn draw_teammate_pane(buffer: &mut Buffer, area: Rect, theme: Theme, state: &ClientState, now: Moment) {
    Canvas::paint(buffer, area, theme, Size::ZERO, |canvas, mut area| {
        let Some(seated) = &state.seated else {
            return canvas.flow(&mut area, [row(ColourRole::Dim, "The crew is joining.")]);
        };
        let viewer = ViewerState::new(Settings::default(), PlayerRole::Guest);
        let cx = viewer.context(state, seated, now);
        canvas.flow(&mut area, link::reminder(&cx));
        crew::draw(canvas, &mut area, &cx);
        if area.height >= 18 && cx.screen() == RunScreen::Game {
            let mut map = MapRenderer::default();
            map.observe(seated, now);
            let rows = (area.height - 9).min(17);
            let appearance = if cx.is_stale() { MapAppearance::Stale } else { MapAppearance::Live };
            map.draw(canvas, cut_top(&mut area, rows), seated, appearance, now);
        }
        canvas.heading(cut_top(&mut area, 1), row(ColourRole::Dim, "Events"));
        feed::draw(canvas, area, &cx);
    });
}
