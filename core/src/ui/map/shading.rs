//! Light within a tile, blended from its corners so that it falls in rounded bands and not in squares.

use super::light::{LightLevel, Lighting, Visibility};
use crate::game::{Dir, Pos, Terrain, Tile};

/// Light falls in this many steps, so a lamp that moves or a view that scrolls changes few cells.
const BANDS: f32 = 10.0;

/// Firelight, lamplight, and the shares of ground that are lit, remembered and never seen.
type LightMix = [f32; 5];

fn mix_of(seen: Visibility) -> LightMix {
    match seen {
        Visibility::Now(LightLevel { fire, lamp }) => [fire, lamp * (1.0 - fire), 1.0, 0.0, 0.0],
        Visibility::Before => [0.0, 0.0, 0.0, 1.0, 0.0],
        Visibility::Never => [0.0, 0.0, 0.0, 0.0, 1.0],
    }
}

/// Firelight reddens as it fails, and what is only remembered is cold.
fn strengths([fire, lamp, lit, remembered, unseen]: LightMix) -> [f32; 3] {
    [
        0.19 * lit + 0.2 * remembered + 0.08 * unseen + 0.86 * fire + 0.42 * lamp,
        0.18 * lit + 0.28 * remembered + 0.09 * unseen + fire * (0.34 + 0.22 * fire) + 0.4 * lamp,
        0.26 * lit + 0.48 * remembered + 0.16 * unseen + 0.1 * fire * fire + 0.3 * lamp,
    ]
}

/// Rounds to one of `steps`, upward once the fraction is within `bias` of it.
fn banded(value: f32, steps: f32, bias: f32) -> f32 {
    (value * steps + bias) as i32 as f32 / steps
}

/// The north-west, north-east, south-west and south-east corners of a tile.
pub struct TileShading([LightMix; 4]);

impl TileShading {
    /// A corner has the mean of the open ground that meets there, and none if it is all rock.
    pub fn of(terrain: &Terrain, lighting: &Lighting, pos: Pos) -> Self {
        let open = |pos| (terrain.tile(pos) != Tile::Wall).then(|| mix_of(lighting.at(pos)));
        let [n, e, s, w] = [Dir::N, Dir::E, Dir::S, Dir::W].map(|dir| open(pos.toward(dir)));
        let here = open(pos);
        Self([(n, w, Dir::NW), (n, e, Dir::NE), (s, w, Dir::SW), (s, e, Dir::SE)].map(|(one, other, between)| {
            let (mut sum, mut count) = (LightMix::default(), 0.0_f32);
            for mix in [here, one, other, open(pos.toward(between))].iter().flatten() {
                (sum, count) = (std::array::from_fn(|part| sum[part] + mix[part]), count + 1.0);
            }
            sum.map(|part| part / count.max(1.0))
        }))
    }

    /// `across` and `down` run from 0 to 1. `grain` roughens the edges of the bands.
    fn at(&self, across: f32, down: f32, grain: f32) -> LightMix {
        let [nw, ne, sw, se] = &self.0;
        let part = |part: usize, steps| {
            let (north, south) = (nw[part] + (ne[part] - nw[part]) * across, sw[part] + (se[part] - sw[part]) * across);
            banded(north + (south - north) * down, steps, grain)
        };
        [part(0, BANDS), part(1, BANDS), part(2, 4.0), part(3, 4.0), part(4, 4.0)]
    }

    pub fn on_floor(&self, across: f32, down: f32, grain: f32) -> [f32; 3] {
        strengths(self.at(across, down, grain))
    }

    /// How much firelight there is, from 0 to 1.
    pub fn fire(&self) -> f32 {
        self.at(0.5, 0.5, 0.5)[0]
    }

    /// One light for a whole wall. It is never warm, and always brighter than the floor, so that neither is taken for
    /// the other.
    pub fn on_rock(seen: Visibility) -> [f32; 3] {
        match seen {
            Visibility::Now(LightLevel { fire, lamp }) => [0.52 + 0.2 * banded(fire.max(lamp), 2.0, 0.5); 3],
            Visibility::Before => [0.3, 0.32, 0.4],
            Visibility::Never => [0.13, 0.14, 0.18],
        }
    }
}
