//! The mine as the crew sees it, in square tiles.

mod actors;
mod cart;
mod effects;
mod ground;
mod light;
mod markers;
mod minimap;
pub mod pictures;
mod shading;
mod shots;
pub mod sprites;
mod steps;
mod tile_painter;
mod viewport;

use ratatui::layout::{Position, Rect};

pub use self::actors::effect_colour;
use self::actors::{ActorPainter, focus, is_playing};
use self::effects::{ActorId, HitAnimations};
use self::light::Lighting;
pub use self::minimap::rows_for as minimap_rows;
use self::steps::StepAnimations;
use self::tile_painter::TilePainter;
use self::viewport::Viewport;
pub use self::viewport::Zoom;
use super::paint::Canvas;
use crate::client::SeatView;
use crate::game::Pos;
use crate::protocol::Moment;

/// What the screen keeps between frames: the ground seen so far, recent hits, and the camera.
#[derive(Default)]
pub struct MapRenderer {
    lighting: Lighting,
    effects: HitAnimations,
    steps: StepAnimations,
    viewport: Option<Viewport>,
    pub zoom: Zoom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapAppearance {
    Live,
    /// The player's character is highlighted, at the start of a run and after a reconnect.
    Spotlit,
    /// The view is old, so it is dimmed and nothing in it moves.
    Stale,
}

impl MapRenderer {
    /// Takes in the latest scene. It costs nothing when that has not changed.
    pub fn observe(&mut self, seated: &SeatView, now: Moment) {
        if self.lighting.enter(seated) {
            (self.effects, self.steps, self.viewport) = Default::default();
        }
        self.lighting.shine(seated);
        self.steps.observe(seated, now);
        self.effects.observe(seated, &self.lighting, now);
    }

    pub fn is_animating(&self, now: Moment) -> bool {
        self.effects.is_running(now) || (self.zoom == Zoom::Near && self.steps.is_running(now))
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, seated: &SeatView, appearance: MapAppearance, now: Moment) {
        let now = if appearance == MapAppearance::Stale { seated.received } else { now };
        let followed = if is_playing(seated) { ActorId::Hero(seated.seat) } else { ActorId::Cart };
        let lag = self.steps.lag(followed, self.zoom, now);
        let viewport = Viewport::following(self.viewport, area, self.zoom, (focus(seated), lag), &seated.terrain);
        self.viewport = Some(viewport);
        canvas.themed(canvas.theme.dark(), |canvas| {
            let mut painter = TilePainter::new(canvas, viewport, appearance == MapAppearance::Stale);
            ground::draw(&mut painter, seated, &self.lighting, now);
            self.effects.draw_stains(&mut painter, &self.lighting);
            let spotlit = appearance == MapAppearance::Spotlit && is_playing(seated);
            if spotlit {
                painter.lagging(lag, |painter| markers::spotlight(painter, seated, now));
            }
            actors::draw_still(&mut painter, seated, &self.lighting, now);
            ActorPainter { seated, effects: &self.effects, steps: &self.steps, now }.draw(&mut painter);
            if appearance != MapAppearance::Stale {
                self.effects.draw(&mut painter, now);
                markers::draw(&mut painter, seated, spotlit, now);
            }
        });
    }

    /// The whole map, shrunk to fit.
    pub fn draw_minimap(&self, canvas: &mut Canvas, area: Rect, seated: &SeatView) {
        canvas.themed(canvas.theme.dark(), |canvas| minimap::draw(canvas, area, seated, &self.lighting));
    }

    /// The tile that was last drawn at a cell of the screen.
    pub fn tile_at(&self, cell: Position) -> Option<Pos> {
        self.viewport?.tile_at(cell)
    }
}
