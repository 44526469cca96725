//! The screens of a run, from the first dial to the result.

mod camp;
mod context;
mod crew;
mod end;
mod feed;
mod following;
mod footer;
mod game;
mod help;
mod hud;
mod input;
mod link;
mod lobby;
mod overlay;
mod prompts;
mod recap;
mod side;
mod steering;
mod surroundings;
mod votes;

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};

use self::context::{Screen, Viewer};
use self::overlay::Overlay;
pub use self::side::draw_crew_side;
use self::steering::Steering;
use super::map::{MapView, Zoom};
use super::paint::{Canvas, cut_bottom};
use super::{LEAST_SIZE, Settings, Theme};
use crate::client::{ClientState, Intent, LinkState};
use crate::protocol::Moment;

/// The smallest area of a [`PlayScreen::compact`] screen.
const LEAST_COMPACT_SIZE: Size = Size::new(50, 19);

/// Whose process the run lives in, which decides what quitting means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayerRole {
    Guest,
    Host,
    Solo,
    Tour,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlayCommand {
    Intent(Intent),
    /// Close the screen. Any goodbye comes before this, as an intent.
    Exit,
    /// Drop the ticket and join the same room as a newcomer.
    JoinAnew,
}

fn exit_after(goodbye: Intent) -> Vec<PlayCommand> {
    vec![PlayCommand::Intent(goodbye), PlayCommand::Exit]
}

/// What the screens keep between frames. Nothing here affects the run.
pub struct PlayScreen {
    viewer: Viewer,
    theme: Theme,
    least: Size,
    map: MapView,
    steering: Steering,
    overlay: Option<Overlay>,
    /// Whether a large terminal shows the mine from near.
    zoomed_in: bool,
    /// When the game screen was last drawn.
    last_in_mine: Option<Moment>,
}

impl PlayScreen {
    pub fn new(settings: Settings, theme: Theme, role: PlayerRole) -> Self {
        Self {
            viewer: Viewer::new(settings, role),
            theme,
            least: LEAST_SIZE,
            map: MapView::default(),
            steering: Steering::default(),
            overlay: None,
            zoomed_in: true,
            last_in_mine: None,
        }
    }

    /// Fits areas down to 50×19, beside another pane. Under 80 columns it has no crew panel.
    pub fn compact(self) -> Self {
        Self { least: LEAST_COMPACT_SIZE, ..self }
    }

    /// Whether the screen changes with time alone. Otherwise only a new situation or an event changes it.
    pub fn is_animating(&self, state: &ClientState, now: Moment) -> bool {
        match state.link {
            LinkState::Live => self.map.is_animating(now) || self.viewer.recap(state, now).is_some(),
            LinkState::Closed(_) => false,
            _ => true,
        }
    }

    /// Whether keys are going into a line of chat or a list of calls, so that none should be taken as a shortcut.
    pub fn is_typing(&self) -> bool {
        matches!(self.overlay, Some(Overlay::Chat(_) | Overlay::Calls))
    }

    /// Whether to capture the mouse. Elsewhere it is left to the terminal, so that an invite can be selected.
    pub fn wants_mouse(&self, state: &ClientState) -> bool {
        let in_mine = Screen::shown(state) == Some(Screen::Game);
        self.viewer.settings.mouse && in_mine && state.link == LinkState::Live && self.overlay.is_none()
    }

    pub fn draw(&mut self, buffer: &mut Buffer, area: Rect, state: &ClientState, now: Moment) {
        self.settle(state);
        Canvas::paint(buffer, area, self.theme, self.least, |canvas, mut area| {
            let Some(seated) = &state.seated else {
                return link::draw_unseated(canvas, area, &state.link, now);
            };
            let cx = self.viewer.context(state, seated, now);
            let last_line = cut_bottom(&mut area, 1);
            self.map.observe(seated, now);
            match cx.screen() {
                Screen::Lobby => lobby::draw(canvas, area, &cx),
                Screen::Camp => camp::draw(canvas, area, &cx),
                Screen::End(outcome) => end::draw(canvas, area, &cx, outcome),
                Screen::Game => {
                    self.last_in_mine = Some(now);
                    let is_near = self.zoomed_in && !self.theme.ascii && game::can_zoom(area);
                    self.map.zoom = if is_near { Zoom::Near } else { Zoom::Far };
                    game::draw(canvas, area, &cx, &mut self.map);
                }
            }
            link::draw(canvas, area, &cx);
            match &mut self.overlay {
                Some(overlay) => overlay.draw(canvas, area, last_line, &cx, &self.map),
                None => footer::draw(canvas, last_line, &cx),
            }
        });
    }

    /// Drops whatever the link or the screen has made meaningless.
    fn settle(&mut self, state: &ClientState) {
        self.viewer.following = self.viewer.following.after(state);
        if state.link != LinkState::Live {
            self.steering.let_go();
        }
        if link::has_dialog(state) {
            self.overlay.take_if(|overlay| !overlay.outlasts(&state.link));
        }
        self.viewer.code_shown &= self.has_place_for_code(state);
    }

    /// A request to see the recovery code lasts only while this holds, so that it never comes up unasked later.
    fn has_place_for_code(&self, state: &ClientState) -> bool {
        matches!(self.overlay, Some(Overlay::Help { .. }))
            || Screen::shown(state) == Some(Screen::Lobby)
            || link::has_dialog(state)
    }
}
