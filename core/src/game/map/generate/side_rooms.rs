//! Rooms off the rail: the chambers of the sites and the key, and side caves.
//!
//! Each lies at the end of a straight passage from the nearest rail, so it can be glimpsed from there, and the walk to
//! it is as long as it looks.

use super::bounds::{TileBounds, polyline};
use super::pictures::{CHAMBERS, VAULTS};
use super::plan::{FIRST_GATE_METRES, GalleryPlan};
use super::set_piece::{PiecePlacement, PieceRole, SetPiece};
use crate::game::{Dir, Pos, SeededRng};

const SITES: usize = 5;
/// No site is this near to either end of the route, in metres.
const END_MARGIN: usize = 22;
const SITE_SPACING: usize = 12;
const SIDE_CAVES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SideRoomKind {
    /// The first site of a run, right beside the rail.
    Alcove,
    Site,
    /// The farthest site, which the rules make the richest.
    Vault,
    Key,
    Cave,
}

impl SideRoomKind {
    /// The least and the greatest distance from the rail.
    fn reach(self) -> (u32, u32) {
        match self {
            Self::Alcove => (3, 3),
            Self::Site | Self::Key => (8, 11),
            Self::Vault => (13, 14),
            Self::Cave => (8, 12),
        }
    }
}

pub struct SideRoom {
    pub kind: SideRoomKind,
    /// Where its passage leaves the route.
    pub metres: usize,
    pub centre: Pos,
    /// A room with no picture is dug like any other cave.
    pub chamber: Option<SetPiece>,
    bounds: TileBounds,
}

pub fn place(rng: &mut SeededRng, plan: &GalleryPlan) -> Option<Vec<SideRoom>> {
    let mut placer = SideRoomPlacer { rng, plan, rooms: Vec::new() };
    placer.sites()?;
    let (gate_span, gate) = plan.piece(PieceRole::Gate)?;
    if gate.find(b'K').is_some() {
        let before_gate = FIRST_GATE_METRES.max(gate_span.start.saturating_sub(24))..gate_span.start;
        placer.add(SideRoomKind::Key, &plan.plain_metres(before_gate))?;
    }
    let anywhere = plan.plain_metres(0..plan.route.len());
    for part in anywhere.chunks(anywhere.len().div_ceil(SIDE_CAVES)) {
        // A crowded part of the gallery goes without.
        placer.add(SideRoomKind::Cave, part);
    }
    Some(placer.rooms)
}

struct SideRoomPlacer<'a> {
    rng: &'a mut SeededRng,
    plan: &'a GalleryPlan,
    rooms: Vec<SideRoom>,
}

impl SideRoomPlacer<'_> {
    /// Places one site in each equal part of the main line.
    fn sites(&mut self) -> Option<()> {
        let mut earliest = END_MARGIN;
        if self.plan.is_first_of_run() {
            earliest = self.add(SideRoomKind::Alcove, &self.plan.plain_metres(26..35))? + 2 * SITE_SPACING;
        }
        let count = SITES - self.rooms.len();
        let line = self.plan.plain_metres(earliest..self.plan.route.len() - END_MARGIN);
        let vault = self.rng.between(1, count as u32 - 1) as usize;
        for nth in 0..count {
            let part = &line[nth * line.len() / count..(nth + 1) * line.len() / count];
            let part = &part[part.partition_point(|&metres| metres < earliest)..];
            earliest =
                self.add(if nth == vault { SideRoomKind::Vault } else { SideRoomKind::Site }, part)? + SITE_SPACING;
        }
        Some(())
    }

    /// Adds a room beside one of these metres of the route, and says which.
    fn add(&mut self, kind: SideRoomKind, choices: &[usize]) -> Option<usize> {
        let drawings = match kind {
            SideRoomKind::Site | SideRoomKind::Key => CHAMBERS,
            SideRoomKind::Vault => VAULTS,
            SideRoomKind::Alcove | SideRoomKind::Cave => &[],
        };
        let picture = SetPiece::choices(self.rng, drawings, self.plan.ground).pop();
        let chamber = picture.map(|picture| SetPiece::read(PieceRole::Chamber, picture, self.plan.ground));
        let own_bounds = chamber.as_ref().map_or(TileBounds::square(Pos::default(), 3), |chamber| chamber.bounds);
        let (nearest, farthest) = kind.reach();
        for (metres, facing) in self.rng.shuffled(choices.iter().flat_map(|&at| Dir::STRAIGHT.map(|dir| (at, dir)))) {
            let (mouth, reach) = (self.plan.route[metres], self.rng.between(nearest, farthest) as i16);
            let centre = mouth.shifted(facing.offset().0 * reach, facing.offset().1 * reach);
            let placement = PiecePlacement { origin: centre, facing, mirrored: self.rng.chance(50) };
            let bounds = placement.of_bounds(own_bounds);
            if self.has_room(mouth, centre, bounds) {
                let chamber = chamber.map(|chamber| chamber.placed(placement));
                self.rooms.push(SideRoom { kind, metres, centre, chamber, bounds });
                return Some(metres);
            }
        }
        None
    }

    fn has_room(&self, mouth: Pos, centre: Pos, bounds: TileBounds) -> bool {
        let (reach, passage) = (mouth.steps_to(centre), TileBounds::around([mouth, centre]).grown(1));
        let is_farther =
            |pos: Pos| pos.steps_to(centre) >= reach && pos.distance_squared(centre) > mouth.distance_squared(centre);
        // A passage may cut through a hall, but through nothing else.
        let is_clear_of = |piece: &SetPiece| {
            !piece.bounds.overlaps(bounds) && (piece.role == PieceRole::Hall || !piece.bounds.overlaps(passage))
        };
        self.plan.pieces.iter().all(|(_, piece)| is_clear_of(piece))
            && self.rooms.iter().all(|room| !room.bounds.grown(2).overlaps(bounds) && !room.bounds.overlaps(passage))
            && self.rooms.iter().all(|room| !room.passage(self.plan).iter().any(|&pos| bounds.grown(1).contains(pos)))
            && self.plan.all_rail().all(|pos| pos == mouth || is_farther(pos))
    }
}

impl SideRoom {
    /// The middle of the passage, from the rail to the room's centre.
    pub fn passage(&self, plan: &GalleryPlan) -> Vec<Pos> {
        polyline(&[plan.route[self.metres], self.centre])
    }
}
