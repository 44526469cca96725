//! The mine as the crew sees it, in square tiles.

mod actors;
mod cart;
mod effects;
mod enemy_marks;
mod flashes;
mod floor;
mod ground;
mod ground_cache;
pub mod legend;
mod light;
mod markers;
mod minimap;
pub mod pictures;
mod placement;
mod route;
mod shading;
mod shots;
mod sounds;
pub mod sprites;
mod steps;
mod tile_painter;
mod viewport;
mod wayfinder;

use std::collections::VecDeque;
use std::time::Duration;

use ratatui::layout::{Position, Rect};

use self::actors::{ActorPainter, focus, is_playing};
use self::effects::HitAnimations;
use self::floor::FloorPainter;
use self::ground_cache::GroundCache;
use self::light::Lighting;
pub use self::markers::MapPointer;
use self::markers::MarkerPainter;
pub use self::minimap::MinimapExtent;
use self::placement::ActorId;
use self::route::CartRoute;
use self::sounds::HeardEnemies;
use self::steps::StepAnimations;
use self::tile_painter::TilePainter;
use self::viewport::Viewport;
pub use self::viewport::Zoom;
pub use self::wayfinder::Wayfinder;
use super::paint::Canvas;
use crate::client::{EventLine, SeatView};
use crate::game::{Pos, View};
use crate::protocol::{EventSeq, Moment, Tick};

/// Views further apart than this are not compared: after a reconnect, old hits must not be shown as new.
const LONGEST_GAP: Duration = Duration::from_millis(500);

/// What the screen keeps between frames: the ground seen so far, recent hits, and the camera.
#[derive(Default)]
pub struct MapRenderer {
    lighting: Lighting,
    ground: GroundCache,
    effects: HitAnimations,
    heard: HeardEnemies,
    route: CartRoute,
    /// Tiles at the near end of the route whose surroundings have yet to be marked as seen.
    unrecalled: usize,
    steps: StepAnimations,
    last_view: Option<(Tick, View)>,
    /// Every view since this tick has been watched. What happened before it is old news.
    watched_since: Tick,
    last_event: Option<EventSeq>,
    viewport: Option<Viewport>,
    pub zoom: Zoom,
    pub wayfinder: Wayfinder,
    /// Marked on the map, or pointed to from its edge, until it is cleared.
    pub pointer: Option<MapPointer>,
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
            (self.effects, self.steps, self.last_view, self.viewport) = Default::default();
            (self.ground, self.heard, self.route, self.unrecalled, self.wayfinder) = Default::default();
        }
        self.lighting.shine(seated);
        self.unrecalled += self.route.follow(&seated.terrain, &seated.scene.view.cart);
        self.steps.observe(seated, now);
        let tick = seated.scene.tick;
        if self.last_view.as_ref().is_some_and(|last| last.0 == tick) {
            return;
        }
        match self.last_view.replace((tick, seated.scene.view.clone())) {
            Some((before, old)) if tick > before && tick.since(before) <= LONGEST_GAP => {
                self.effects.compare(&old, seated, &self.lighting, now);
            }
            _ => self.watched_since = tick,
        }
    }

    /// The same for the player's own screen, which also shows new events and has a minimap to fill in.
    pub fn observe_run(&mut self, seated: &SeatView, feed: &VecDeque<EventLine>, now: Moment) {
        self.observe(seated, now);
        self.lighting.recall(&seated.terrain, self.route.tiles().take(std::mem::take(&mut self.unrecalled)));
        let last = std::mem::replace(&mut self.last_event, feed.back().map(|line| line.event.seq));
        let fresh = feed.iter().rev().map(|line| &line.event).take_while(|event| Some(event.seq) != last);
        for event in fresh.filter(|event| event.tick > self.watched_since) {
            self.heard.hear(event, now);
        }
    }

    pub fn is_animating(&self, now: Moment) -> bool {
        self.effects.is_running(now) || (self.zoom == Zoom::Near && self.steps.is_running(now))
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, seated: &SeatView, appearance: MapAppearance, now: Moment) {
        let now = if appearance == MapAppearance::Stale { seated.sent } else { now };
        let followed = if is_playing(seated) { ActorId::Hero(seated.seat) } else { ActorId::Cart };
        let lag = self.steps.lag(followed, self.zoom, now);
        let viewport = Viewport::following(self.viewport, area, self.zoom, (focus(seated), lag), &seated.terrain);
        self.viewport = Some(viewport);
        canvas.themed(canvas.theme.dark(), |canvas| {
            let mut painter = TilePainter::new(canvas, viewport, appearance == MapAppearance::Stale);
            ground::draw(&mut painter, &mut self.ground, seated, &self.lighting, now);
            let spotlit = appearance == MapAppearance::Spotlit && is_playing(seated);
            if spotlit {
                painter.lagging(lag, |painter| markers::spotlight(painter, seated, now));
            }
            let floor = FloorPainter { seated, lighting: &self.lighting, now };
            floor.draw_patches(&mut painter);
            let cart_lag = self.steps.lag(ActorId::Cart, self.zoom, now);
            painter.lagging(cart_lag, |painter| cart::draw_wagons(painter, &seated.scene.view, &self.route));
            floor.draw_things(&mut painter);
            ActorPainter { seated, effects: &self.effects, steps: &self.steps, now }.draw(&mut painter);
            flashes::draw(&mut painter, seated);
            if appearance != MapAppearance::Stale {
                self.effects.draw(&mut painter, now);
                let markers = MarkerPainter { seated, steps: &self.steps, heard: &self.heard, now };
                markers.draw(&mut painter, self.pointer.as_ref(), spotlit);
            }
        });
    }

    /// The ground seen so far, in small.
    pub fn draw_minimap(&self, canvas: &mut Canvas, area: Rect, extent: MinimapExtent, seated: &SeatView) {
        canvas.themed(canvas.theme.dark(), |canvas| minimap::draw(canvas, area, extent, seated, &self.lighting));
    }

    /// The tile that was last drawn at a cell of the screen.
    pub fn tile_at(&self, cell: Position) -> Option<Pos> {
        self.viewport?.tile_at(cell)
    }
}
