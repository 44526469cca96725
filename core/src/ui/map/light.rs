//! How brightly each tile is lit now, and which have ever been.

use std::sync::Arc;

use crate::client::SeatView;
use crate::game::{Pos, Terrain, Throttle, Tile, line_of_sight};
use crate::protocol::Tick;

/// Strengths from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LightLevel {
    /// From the cart, flares and fires.
    pub fire: f32,
    /// From the crew's lamps.
    pub lamp: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Visibility {
    #[default]
    Never,
    Before,
    Now(LightLevel),
}

#[derive(Default)]
pub struct Lighting {
    map: Option<(u8, Arc<Terrain>)>,
    shone_at: Option<Tick>,
    tiles: Vec<Visibility>,
    lit: Vec<usize>,
}

/// Bounds the work that a host can ask for.
const LONGEST_REACH: u8 = 24;
/// How far the cart is taken to have shone on a stretch that this client missed.
const RECALLED_REACH: u8 = 6;
/// That light overlaps itself over this many metres, so casting it more often would add little.
const STRIDE: usize = 3;

impl Lighting {
    /// Forgets everything if this is another map, and says whether it was.
    pub fn enter(&mut self, seated: &SeatView) -> bool {
        let (number, terrain) = (seated.scene.view.progress.map, &seated.terrain);
        let is_new = !self.map.as_ref().is_some_and(|known| known.0 == number && known.1 == *terrain);
        if is_new {
            let tiles = usize::from(terrain.width()) * usize::from(terrain.height());
            *self = Self { tiles: vec![Visibility::Never; tiles], ..Self::default() };
        }
        self.map = Some((number, Arc::clone(terrain)));
        is_new
    }

    pub fn shine(&mut self, seated: &SeatView) {
        if self.shone_at.replace(seated.scene.tick) == Some(seated.scene.tick) {
            return;
        }
        for index in self.lit.drain(..) {
            self.tiles[index] = Visibility::Before;
        }
        let view = &seated.scene.view;
        for (source, reach) in view.lights() {
            let is_out = source == view.cart.pos && view.cart.coal_percent == 0;
            let is_lamp = is_out || view.heroes.iter().any(|hero| (hero.pos, hero.light) == (source, reach));
            let brightness = match (source == view.cart.pos && !is_lamp).then_some(view.mine.throttle) {
                Some(Throttle::Banked) => 0.6,
                Some(Throttle::Stoked) => 1.2,
                Some(Throttle::Steady) | None => 1.0,
            };
            self.cast(seated, source, reach.min(LONGEST_REACH), brightness, is_lamp);
        }
    }

    /// Marks as seen the ground along a stretch that the cart passed during an outage, or before this process started.
    pub fn recall(&mut self, terrain: &Terrain, stretch: impl Iterator<Item = Pos>) {
        for (index, _) in stretch.step_by(STRIDE).flat_map(|source| lit_by(terrain, source, RECALLED_REACH)) {
            if let Some(tile @ Visibility::Never) = self.tiles.get_mut(index) {
                *tile = Visibility::Before;
            }
        }
    }

    fn cast(&mut self, seated: &SeatView, source: Pos, reach: u8, brightness: f32, is_lamp: bool) {
        let tiles = self.tiles.len();
        for (index, distance) in lit_by(&seated.terrain, source, reach).filter(|&(index, _)| index < tiles) {
            let strength = (brightness * (0.14 + 0.86 * (1.0 - distance))).min(1.0);
            let mut glow = match self.tiles[index] {
                Visibility::Now(glow) => glow,
                Visibility::Never | Visibility::Before => {
                    self.lit.push(index);
                    LightLevel::default()
                }
            };
            let channel = if is_lamp { &mut glow.lamp } else { &mut glow.fire };
            *channel = channel.max(strength);
            self.tiles[index] = Visibility::Now(glow);
        }
    }

    /// The north-west and south-east corners of all that has been seen. It looks at every tile.
    pub fn seen_bounds(&self) -> Option<(Pos, Pos)> {
        let width = usize::from(self.map.as_ref()?.1.width()).max(1);
        let seen = self.tiles.iter().enumerate().filter(|(_, seen)| **seen != Visibility::Never);
        let tiles = seen.filter_map(|(index, _)| {
            Some(Pos::new((index % width).try_into().ok()?, (index / width).try_into().ok()?))
        });
        tiles.map(|pos| (pos, pos)).reduce(|(least, most), (pos, _)| {
            (Pos::new(least.x.min(pos.x), least.y.min(pos.y)), Pos::new(most.x.max(pos.x), most.y.max(pos.y)))
        })
    }

    pub fn at(&self, pos: Pos) -> Visibility {
        let index = self.map.as_ref().and_then(|(_, terrain)| terrain.index(pos));
        index.and_then(|index| self.tiles.get(index)).copied().unwrap_or_default()
    }

    pub fn is_lit(&self, pos: Pos) -> bool {
        matches!(self.at(pos), Visibility::Now(_))
    }
}

/// The index of each tile that a light falls on, and its distance as a share of the light's reach.
fn lit_by(terrain: &Terrain, source: Pos, reach: u8) -> impl Iterator<Item = (usize, f32)> {
    let span = move |middle: i16| middle.saturating_sub(reach.into())..=middle.saturating_add(reach.into());
    span(source.y).flat_map(move |y| span(source.x).map(move |x| Pos::new(x, y))).filter_map(move |pos| {
        let distance = (source.distance_squared(pos) as f32).sqrt() / (f32::from(reach) + 0.5);
        (distance <= 1.0 && reaches(terrain, source, pos)).then_some((terrain.index(pos)?, distance))
    })
}

/// A wall is lit by the floor in front of it: a ray to its own middle would graze its neighbours.
fn reaches(terrain: &Terrain, source: Pos, pos: Pos) -> bool {
    if terrain.tile(pos) != Tile::Wall {
        return line_of_sight(terrain, source, pos);
    }
    let nearer = |at: i16, source: i16| at.saturating_add(source.cmp(&at) as i16);
    let (x, y) = (nearer(pos.x, source.x), nearer(pos.y, source.y));
    [Pos::new(x, pos.y), Pos::new(pos.x, y), Pos::new(x, y)]
        .into_iter()
        .any(|front| terrain.tile(front) != Tile::Wall && line_of_sight(terrain, source, front))
}
