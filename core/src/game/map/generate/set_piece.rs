//! A set piece: tiles that are placed as one, read from a picture or built to measure.

use pathfinding::directed::bfs::bfs;

use super::bounds::{RoomOutline, TileBounds, polyline};
use super::pictures::PieceDrawing;
use crate::game::{Dir, Ground, Pos, SeededRng};

/// The floor round the end of the rail that is kept clear for a boss.
pub const ARENA_RADIUS: u8 = 7;
const START_RADIUS: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceRole {
    Start,
    Hall,
    Fork,
    Gate,
    Arena,
    Chamber,
}

/// Until it is placed, a piece faces east and has its origin where its rail begins, or at its `i`.
#[derive(Clone, Debug)]
pub struct SetPiece {
    pub role: PieceRole,
    pub tiles: Vec<(Pos, u8)>,
    /// Its rail in order, by the short track if it forks.
    pub rail: Vec<Pos>,
    /// A fork's long track, from the junction to where the tracks meet.
    pub long_track: Vec<Pos>,
    /// The room that it needs to itself.
    pub bounds: TileBounds,
}

impl SetPiece {
    /// Those of these drawings that suit the ground, in a random order.
    pub fn choices(rng: &mut SeededRng, drawings: &[PieceDrawing], ground: Ground) -> Vec<&'static str> {
        rng.shuffled(drawings.iter().filter(|(grounds, _)| grounds.contains(&ground)).map(|&(_, picture)| picture))
    }

    pub fn read(role: PieceRole, picture: &str, ground: Ground) -> Self {
        let drawn = || {
            let rows = picture.lines().zip(0..);
            rows.flat_map(|(row, y)| row.bytes().zip(0..).map(move |(tile, x)| (Pos::new(x, y), tile)))
        };
        let origin = drawn().find(|(_, tile)| b">i".contains(tile)).unwrap_or_default().0;
        let drawn: Vec<_> = drawn()
            .filter(|&(_, tile)| tile != b' ')
            .map(|(pos, tile)| (pos.shifted(-origin.x, -origin.y), tile))
            .collect();
        let track: Vec<_> = drawn.iter().filter(|(_, tile)| b"=KLX".contains(tile)).map(|&(pos, _)| pos).collect();
        let onward = |&pos: &Pos| Dir::STRAIGHT.map(|dir| pos.toward(dir)).into_iter().filter(|to| track.contains(to));
        let rail = bfs(&Pos::default(), onward, |&pos| drawn.contains(&(pos, b'X'))).unwrap_or_default();
        let as_map_tile = |tile| match tile {
            b'>' | b'X' => b'=',
            b'*' => ground.style().hazard,
            _ => tile,
        };
        Self {
            role,
            rail,
            long_track: Vec::new(),
            bounds: TileBounds::around(drawn.iter().map(|&(pos, _)| pos)),
            tiles: drawn.into_iter().map(|(pos, tile)| (pos, as_map_tile(tile))).collect(),
        }
    }

    pub fn start() -> Self {
        let centre = Pos::default();
        Self::clearing(PieceRole::Start, [centre, Pos::new(6, 0)], (centre, b'S'), START_RADIUS)
    }

    pub fn arena() -> Self {
        let centre = Pos::new(10, 0);
        Self::clearing(PieceRole::Arena, [Pos::default(), centre], (centre, b'E'), ARENA_RADIUS)
    }

    /// Clear floor round one end of a straight rail.
    fn clearing(role: PieceRole, ends: [Pos; 2], (centre, mark): (Pos, u8), radius: u8) -> Self {
        let rail = polyline(&ends);
        let floor = RoomOutline::Round.tiles(centre, radius).map(|pos| (pos, b'.'));
        let tiles = floor.chain(rail.iter().map(|&pos| (pos, b'='))).chain([(centre, mark)]).collect();
        let bounds = TileBounds::square(centre, ends[1].x);
        Self { role, tiles, rail, long_track: Vec::new(), bounds }
    }

    /// Two tracks, of which the long one is 16 to 30 m longer. It is only rail: caves are dug along it later.
    pub fn fork(rng: &mut SeededRng) -> Self {
        const LEAD: i16 = 3;
        let (along, out) = (rng.between(16, 23) as i16, rng.between(8, 15) as i16);
        // A step in the long track changes its shape and not its length.
        let (step_along, step_out) = (rng.between(5, 9) as i16, if out >= 12 { rng.between(4, 5) as i16 } else { 0 });
        let detour = [(0, 0), (0, out), (along - step_along, out), (along - step_along, out - step_out)];
        let detour = detour.into_iter().chain([(along, out - step_out), (along, 0)]);
        // Either the short track or the long one goes straight on at the junction.
        let turns_off = rng.chance(50);
        let at = |(along, out)| if turns_off { Pos::new(LEAD + out, along) } else { Pos::new(LEAD + along, out) };
        let rail = polyline(&[Pos::default(), at((0, 0)), at((along + LEAD, 0))]);
        let long_track = polyline(&detour.map(at).collect::<Vec<_>>());
        let tiles = rail.iter().chain(&long_track).map(|&pos| (pos, b'=')).chain([(at((0, 0)), b'J')]).collect();
        let bounds = TileBounds::around(long_track.iter().copied()).grown(LEAD);
        Self { role: PieceRole::Fork, tiles, rail, long_track, bounds }
    }

    pub fn placed(&self, placement: PiecePlacement) -> Self {
        let moved = |tiles: &[Pos]| tiles.iter().map(|&pos| placement.of(pos)).collect();
        Self {
            role: self.role,
            tiles: self.tiles.iter().map(|&(pos, tile)| (placement.of(pos), tile)).collect(),
            rail: moved(&self.rail),
            long_track: moved(&self.long_track),
            bounds: placement.of_bounds(self.bounds),
        }
    }

    pub fn find(&self, mark: u8) -> Option<Pos> {
        self.tiles.iter().find(|&&(_, tile)| tile == mark).map(|&(pos, _)| pos)
    }
}

/// Where a piece's origin goes, and which way its east then points.
#[derive(Clone, Copy, Debug)]
pub struct PiecePlacement {
    pub origin: Pos,
    pub facing: Dir,
    pub mirrored: bool,
}

impl PiecePlacement {
    pub fn of(self, pos: Pos) -> Pos {
        let ((dx, dy), aside) = (self.facing.offset(), if self.mirrored { -pos.y } else { pos.y });
        self.origin.shifted(pos.x * dx - aside * dy, pos.x * dy + aside * dx)
    }

    pub fn of_bounds(self, bounds: TileBounds) -> TileBounds {
        TileBounds::around([self.of(bounds.min), self.of(bounds.max)])
    }
}
