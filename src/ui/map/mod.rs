//! The mine as the crew sees it, in square tiles.

mod actors;
mod cart;
mod chart;
mod effects;
mod ground;
mod light;
mod markers;
pub mod sprites;
mod stage;
mod viewport;

use ratatui::layout::{Position, Rect};

pub use self::actors::effect_ink;
pub use self::chart::rows_for as chart_rows;
use self::effects::Effects;
use self::light::Lighting;
use self::stage::Stage;
use self::viewport::Viewport;
pub use self::viewport::Zoom;
use super::paint::Canvas;
use crate::client::Seated;
use crate::game::Pos;
use crate::protocol::Moment;

/// What the screen keeps between frames: the ground seen so far, recent hits, and the camera.
#[derive(Default)]
pub struct MapView {
    lighting: Lighting,
    effects: Effects,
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
    pub fn observe(&mut self, seated: &Seated, now: Moment) {
        if self.lighting.enter(seated) {
            (self.effects, self.viewport) = (Effects::default(), None);
        }
        self.lighting.shine(seated);
        self.effects.observe(seated, &self.lighting, now);
    }

    pub fn is_animating(&self, now: Moment) -> bool {
        self.effects.is_running(now)
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, seated: &Seated, mood: Mood, now: Moment) {
        let viewport = Viewport::following(self.viewport, area, self.zoom, focus(seated), &seated.terrain);
        self.viewport = Some(viewport);
        let now = if mood == Mood::Stale { seated.received } else { now };
        let theme = canvas.theme;
        canvas.theme = theme.underground();
        let mut stage = Stage::new(canvas, viewport, mood == Mood::Stale);
        ground::draw(&mut stage, seated, &self.lighting, now);
        self.effects.draw_stains(&mut stage, &self.lighting);
        actors::draw_still(&mut stage, seated, &self.lighting, now);
        // Beneath the creatures, so that a label never hides one.
        if mood != Mood::Stale {
            markers::draw(&mut stage, seated, mood == Mood::Spotlit, now);
        }
        actors::draw_moving(&mut stage, seated, &self.effects, now);
        if mood != Mood::Stale {
            self.effects.draw(&mut stage, now);
        }
        canvas.theme = theme;
    }

    /// The whole map, shrunk to fit.
    pub fn draw_chart(&self, canvas: &mut Canvas, area: Rect, seated: &Seated) {
        let theme = canvas.theme;
        canvas.theme = theme.underground();
        chart::draw(canvas, area, seated, &self.lighting);
        canvas.theme = theme;
    }

    /// The tile that was last drawn at a cell of the screen.
    pub fn tile_at(&self, cell: Position) -> Option<Pos> {
        self.viewport?.tile_at(cell)
    }
}

/// The player's character, or the cart while they have none on the map.
fn focus(seated: &Seated) -> Pos {
    let view = &seated.scene.view;
    let playing = view.hero(seated.seat).is_some_and(actors::is_afoot);
    if playing { seated.predicted } else { view.cart.pos }
}
