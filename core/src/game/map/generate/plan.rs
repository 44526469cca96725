//! The course of the rail: set pieces in a random order, joined by winding stretches.

use std::ops::Range;

use super::bounds::TileBounds;
use super::pictures::{GATES, HALLS};
use super::set_piece::{PiecePlacement, PieceRole, SetPiece};
use crate::game::{Dir, Ground, Pos, SeededRng};

const SHORT_ROUTE_METRES: (u32, u32) = (175, 205);
/// No part of a gate's piece comes earlier than this.
pub const FIRST_GATE_METRES: usize = 60;
const FORK_PERCENT: u32 = 85;
const SHORTEST_LEG: usize = 4;
const SHORTEST_STRETCH: usize = 8;
/// The first stretch of a run is long enough to hold its first site.
const OPENING_STRETCH: usize = 30;
/// How far the rail stays from itself when it doubles back.
const CLEARANCE: usize = 11;
/// Guests are sent the whole grid, so a gallery may not sprawl.
const MOST_TILES: usize = 10_000;
const LONGEST_SIDE: usize = 120;
const TRIES_FOR_A_PIECE: usize = 8;
const TRIES_FOR_A_PLAN: usize = 120;

pub struct GalleryPlan {
    pub ground: Ground,
    pub depth: u8,
    /// The short route, with one tile for each metre.
    pub route: Vec<Pos>,
    /// Each piece, with the metres of the route that it holds.
    pub pieces: Vec<(Range<usize>, SetPiece)>,
}

impl GalleryPlan {
    pub fn lay(rng: &mut SeededRng, ground: Ground, depth: u8) -> Option<Self> {
        let mut plan = Self { ground, depth, route: Vec::new(), pieces: Vec::new() };
        let facing = rng.pick(&Dir::STRAIGHT)?;
        plan.add(SetPiece::start().placed(PiecePlacement { origin: Pos::default(), facing, mirrored: false }));
        // Even odds make a gallery wander, and uneven ones make it curl.
        let right_percent = rng.pick(&[20, 50, 50, 80])?;
        let itinerary = plan.itinerary(rng)?;
        plan.follow(rng, &itinerary, right_percent, &mut { TRIES_FOR_A_PLAN }).then_some(plan)
    }

    pub fn is_first_of_run(&self) -> bool {
        self.depth <= 1
    }

    pub fn piece(&self, role: PieceRole) -> Option<&(Range<usize>, SetPiece)> {
        self.pieces.iter().find(|(_, piece)| piece.role == role)
    }

    /// The kind of piece that the route is in at this distance, or `None` between pieces.
    pub fn role_at(&self, metres: usize) -> Option<PieceRole> {
        self.pieces.iter().find(|(span, _)| span.contains(&metres)).map(|(_, piece)| piece.role)
    }

    /// The distances in this range at which the main line is plain rail, to which something can be added.
    pub fn plain_metres(&self, range: Range<usize>) -> Vec<usize> {
        let is_plain = |&metres: &usize| matches!(self.role_at(metres), None | Some(PieceRole::Hall));
        range.filter(|&metres| metres < self.route.len()).filter(is_plain).collect()
    }

    pub fn is_past_gate(&self, metres: usize) -> bool {
        self.piece(PieceRole::Gate).is_some_and(|(span, _)| metres >= span.end)
    }

    pub fn long_track(&self) -> &[Pos] {
        self.piece(PieceRole::Fork).map_or(&[], |(_, fork)| &fork.long_track)
    }

    pub fn all_rail(&self) -> impl Iterator<Item = Pos> {
        self.route.iter().chain(self.long_track()).copied()
    }

    pub fn extent(&self) -> TileBounds {
        let corners = self.pieces.iter().flat_map(|(_, piece)| [piece.bounds.min, piece.bounds.max]);
        TileBounds::around(self.route.iter().copied().chain(corners))
    }

    /// The pieces after the start, each with the length of the stretch that leads to it.
    fn itinerary(&self, rng: &mut SeededRng) -> Option<Vec<(usize, SetPiece)>> {
        let fork = rng.chance(FORK_PERCENT).then(|| SetPiece::fork(rng));
        let halls = SetPiece::choices(rng, HALLS, self.ground).into_iter().take(if fork.is_some() { 2 } else { 3 });
        let halls = halls.map(|picture| SetPiece::read(PieceRole::Hall, picture, self.ground));
        let mut pieces = rng.shuffled(halls.chain(fork));
        let gate = SetPiece::read(PieceRole::Gate, SetPiece::choices(rng, GATES, self.ground).pop()?, self.ground);
        let gate_index = rng.between(2, 3) as usize;
        pieces.insert(gate_index, gate);
        pieces.push(SetPiece::arena());

        let mut stretches = vec![SHORTEST_STRETCH; pieces.len()];
        stretches[0] = if self.is_first_of_run() { OPENING_STRETCH } else { 2 * SHORTEST_STRETCH };
        let tiles_before = |index: usize, stretches: &[usize]| {
            let in_pieces = pieces.iter().take(index).map(|piece| piece.rail.len());
            self.route.len() + in_pieces.chain(stretches.iter().copied().take(index + 1)).sum::<usize>()
        };
        let tiles = 1 + rng.between(SHORT_ROUTE_METRES.0, SHORT_ROUTE_METRES.1) as usize;
        let mut spare = tiles.checked_sub(tiles_before(pieces.len(), &stretches))?;
        while spare > 0 {
            let share = spare.min(6);
            stretches[rng.below(pieces.len() as u32) as usize] += share;
            spare -= share;
        }
        (tiles_before(gate_index, &stretches) >= FIRST_GATE_METRES).then(|| stretches.into_iter().zip(pieces).collect())
    }

    /// Lays each stretch and the piece after it, and goes back a piece at a dead end.
    fn follow(
        &mut self,
        rng: &mut SeededRng,
        rest: &[(usize, SetPiece)],
        right_percent: u32,
        tries: &mut usize,
    ) -> bool {
        let Some(((stretch, piece), rest)) = rest.split_first() else { return true };
        let (metres, pieces) = (self.route.len(), self.pieces.len());
        for _ in 0..TRIES_FOR_A_PIECE {
            let Some(left) = tries.checked_sub(1) else { break };
            *tries = left;
            if let Some(piece) = self.wind(rng, *stretch, right_percent).and_then(|()| self.fitted(rng, piece)) {
                self.add(piece);
                if self.is_compact() && self.follow(rng, rest, right_percent, tries) {
                    return true;
                }
            }
            self.route.truncate(metres);
            self.pieces.truncate(pieces);
        }
        false
    }

    fn is_compact(&self) -> bool {
        let extent = self.extent();
        extent.width() * extent.height() <= MOST_TILES && extent.width().max(extent.height()) <= LONGEST_SIDE
    }

    /// The last tile of the route, and the way that it is going.
    fn head(&self) -> Option<(Pos, Dir)> {
        let &[before, last] = self.route.last_chunk()?;
        Some((last, before.dir_to(last)?))
    }

    fn wind(&mut self, rng: &mut SeededRng, mut left: usize, right_percent: u32) -> Option<()> {
        let (shortest, longest) = self.ground.style().legs;
        let (mut at, mut heading) = self.head()?;
        // The piece behind was straight for a while already, so the first bend mostly comes soon.
        let latest = if rng.chance(70) { shortest + 1 } else { longest + 4 };
        let mut leg = rng.between(SHORTEST_LEG as u32, latest) as usize;
        while left > 0 {
            for _ in 0..if leg + SHORTEST_LEG > left { left } else { leg } {
                at = at.toward(heading);
                self.has_room_for_rail(at).then(|| self.route.push(at))?;
                left -= 1;
            }
            let (dx, dy) = heading.offset();
            heading = if rng.chance(right_percent) { Dir::of(-dy, dx) } else { Dir::of(dy, -dx) }?;
            leg = rng.between(shortest, longest) as usize;
        }
        Some(())
    }

    fn has_room_for_rail(&self, pos: Pos) -> bool {
        let metres = self.route.len();
        let is_clear_of = |(span, piece): &(Range<usize>, SetPiece)| {
            metres < span.end + SHORTEST_LEG || !piece.bounds.grown(3).contains(pos)
        };
        // Rail that was laid just now is bound to be near.
        let is_far = |(laid, age): (&Pos, usize)| usize::from(laid.steps_to(pos)) >= CLEARANCE.min(age * 2 / 5);
        self.pieces.iter().all(is_clear_of) && self.route.iter().rev().zip(1..).all(is_far)
    }

    /// The piece, placed at the head of the route, if there is room for it.
    fn fitted(&self, rng: &mut SeededRng, piece: &SetPiece) -> Option<SetPiece> {
        let (last, facing) = self.head()?;
        let placement = PiecePlacement { origin: last.toward(facing), facing, mirrored: rng.chance(50) };
        let room = placement.of_bounds(piece.bounds);
        let is_free = self.route.iter().rev().skip(SHORTEST_LEG).all(|&pos| !room.grown(3).contains(pos))
            && self.pieces.iter().all(|(_, other)| !other.bounds.overlaps(room));
        is_free.then(|| piece.placed(placement))
    }

    fn add(&mut self, piece: SetPiece) {
        let from = self.route.len();
        self.route.extend(&piece.rail);
        self.pieces.push((from..self.route.len(), piece));
    }
}
