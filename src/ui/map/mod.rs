//! The mine as the crew sees it, in square tiles.

mod actors;
mod cart;
mod chart;
mod effects;
mod gait;
mod ground;
mod light;
mod markers;
pub mod pictures;
mod shading;
mod shots;
pub mod sprites;
mod stage;
mod viewport;

use ratatui::layout::{Position, Rect};

use self::actors::Cast;
pub use self::actors::effect_ink;
pub use self::chart::rows_for as chart_rows;
use self::effects::{Actor, Effects};
use self::gait::Gaits;
use self::light::Lighting;
use self::stage::Stage;
use self::viewport::Viewport;
pub use self::viewport::Zoom;
use super::paint::Canvas;
use crate::client::SeatView;
use crate::game::Pos;
use crate::protocol::Moment;

/// What the screen keeps between frames: the ground seen so far, recent hits, and the camera.
#[derive(Default)]
pub struct MapView {
    lighting: Lighting,
    effects: Effects,
    gaits: Gaits,
    viewport: Option<Viewport>,
    pub zoom: Zoom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mood {
    Live,
    /// The player's character is pointed out, for an eye that has been elsewhere.
    Spotlit,
    /// The view is old, so it is dimmed and nothing in it moves.
    Stale,
}

impl MapView {
    /// Takes in the latest scene. It costs nothing when that has not changed.
    pub fn observe(&mut self, seated: &SeatView, now: Moment) {
        if self.lighting.enter(seated) {
            (self.effects, self.gaits, self.viewport) = Default::default();
        }
        self.lighting.shine(seated);
        self.gaits.observe(seated, now);
        self.effects.observe(seated, &self.lighting, now);
    }

    pub fn is_animating(&self, now: Moment) -> bool {
        self.effects.is_running(now) || (self.zoom == Zoom::Near && self.gaits.is_running(now))
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, seated: &SeatView, mood: Mood, now: Moment) {
        let now = if mood == Mood::Stale { seated.received } else { now };
        let followed = if is_playing(seated) { Actor::Hero(seated.seat) } else { Actor::Cart };
        let lag = self.gaits.lag(followed, self.zoom, now);
        let viewport = Viewport::following(self.viewport, area, self.zoom, (focus(seated), lag), &seated.terrain);
        self.viewport = Some(viewport);
        canvas.themed(canvas.theme.underground(), |canvas| {
            let mut stage = Stage::new(canvas, viewport, mood == Mood::Stale);
            ground::draw(&mut stage, seated, &self.lighting, now);
            self.effects.draw_stains(&mut stage, &self.lighting);
            let spotlit = mood == Mood::Spotlit && is_playing(seated);
            if spotlit {
                stage.lagging(lag, |stage| markers::spotlight(stage, seated, now));
            }
            actors::draw_still(&mut stage, seated, &self.lighting, now);
            Cast { seated, effects: &self.effects, gaits: &self.gaits, now }.draw(&mut stage);
            if mood != Mood::Stale {
                self.effects.draw(&mut stage, now);
                markers::draw(&mut stage, seated, spotlit, now);
            }
        });
    }

    /// The whole map, shrunk to fit.
    pub fn draw_chart(&self, canvas: &mut Canvas, area: Rect, seated: &SeatView) {
        canvas.themed(canvas.theme.underground(), |canvas| chart::draw(canvas, area, seated, &self.lighting));
    }

    /// The tile that was last drawn at a cell of the screen.
    pub fn tile_at(&self, cell: Position) -> Option<Pos> {
        self.viewport?.tile_at(cell)
    }
}

fn is_playing(seated: &SeatView) -> bool {
    seated.scene.view.hero(seated.seat).is_some_and(actors::is_afoot)
}

/// The player's character, or the cart while they have none on the map.
fn focus(seated: &SeatView) -> Pos {
    if is_playing(seated) { seated.predicted } else { seated.scene.view.cart.pos }
}
