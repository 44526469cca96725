//! Following the rail from `S` to `E`.

use std::collections::BTreeSet;

use super::grid::MapGrid;
use super::{MapError, MapProblem};
use crate::game::{Dir, Pos};

/// A map's rail from start to end, with both tracks of each junction.
#[derive(Debug)]
pub struct Rail(Box<[RailSection]>);

/// One tile of the main line, or a whole fork.
#[derive(Debug)]
enum RailSection {
    Tile(Pos),
    Fork(Box<RailFork>),
}

/// The two tracks between a junction and the tile where they meet.
#[derive(Debug)]
struct RailFork {
    junction: Pos,
    short: Vec<Pos>,
    long: Vec<Pos>,
}

impl Rail {
    pub(super) fn trace(grid: &MapGrid) -> Result<Self, MapError> {
        let (start, end) = (grid.only(b'S')?, grid.only(b'E')?);
        let mut tracer = RailTracer { grid, visited: BTreeSet::new() };
        let (mut sections, mut at) = (Vec::new(), start);
        loop {
            tracer.visited.insert(at);
            sections.push(RailSection::Tile(at));
            at = match (grid.at(at), tracer.unvisited_neighbours(at).as_slice()) {
                _ if at == end => break,
                (b'J', &[one, other]) => {
                    let (fork, meeting) = tracer.fork(at, one, other)?;
                    sections.push(fork);
                    meeting
                }
                (b'J', _) => return Err(grid.error_at(at, |column| MapProblem::OpenJunction { column })),
                (_, &[next]) => next,
                (_, []) => return Err(grid.error_at(at, |column| MapProblem::BrokenRail { column })),
                _ => return Err(grid.error_at(at, |column| MapProblem::StraySplit { column })),
            };
        }
        match grid.cells().find(|(pos, _)| grid.is_rail(*pos) && !tracer.visited.contains(pos)) {
            Some((pos, _)) => Err(grid.error_at(pos, |column| MapProblem::LooseRail { column })),
            None => Ok(Self(sections.into())),
        }
    }

    /// Every tile from start to end, given whether the junction on a tile is set to its long track.
    pub fn route(&self, is_long: impl Fn(Pos) -> bool) -> Vec<Pos> {
        let tiles = self.0.iter().flat_map(|section| match section {
            RailSection::Tile(pos) => std::slice::from_ref(pos),
            RailSection::Fork(fork) if is_long(fork.junction) => &fork.long,
            RailSection::Fork(fork) => &fork.short,
        });
        tiles.copied().collect()
    }

    /// The tiles that every route passes, in order.
    pub fn main_line(&self) -> impl Iterator<Item = Pos> {
        self.0.iter().filter_map(|section| if let RailSection::Tile(pos) = section { Some(*pos) } else { None })
    }

    pub fn junctions(&self) -> impl Iterator<Item = Pos> {
        self.0.iter().filter_map(|section| match section {
            RailSection::Fork(fork) => Some(fork.junction),
            RailSection::Tile(_) => None,
        })
    }
}

/// Follows the rail through a grid, remembering the tiles that it has visited.
struct RailTracer<'a> {
    grid: &'a MapGrid,
    visited: BTreeSet<Pos>,
}

impl RailTracer<'_> {
    fn rail_neighbours(&self, at: Pos) -> impl Iterator<Item = Pos> {
        Dir::STRAIGHT.into_iter().map(move |dir| at.toward(dir)).filter(|&pos| self.grid.is_rail(pos))
    }

    fn unvisited_neighbours(&self, at: Pos) -> Vec<Pos> {
        self.rail_neighbours(at).filter(|pos| !self.visited.contains(pos)).collect()
    }

    fn fork(&mut self, junction: Pos, one: Pos, other: Pos) -> Result<(RailSection, Pos), MapError> {
        let ((one, meeting), (other, other_meeting)) = (self.track(one)?, self.track(other)?);
        if meeting != other_meeting || self.grid.at(meeting) != b'=' {
            return Err(self.grid.error_at(junction, |column| MapProblem::OpenJunction { column }));
        }
        let (short, long) = if one.len() <= other.len() { (one, other) } else { (other, one) };
        Ok((RailSection::Fork(Box::new(RailFork { junction, short, long })), meeting))
    }

    /// One track of a junction, and the tile where it meets another.
    fn track(&mut self, mut at: Pos) -> Result<(Vec<Pos>, Pos), MapError> {
        let mut tiles = Vec::new();
        while self.rail_neighbours(at).count() < 3 {
            let (grid, mark) = (self.grid, self.grid.at(at));
            if !matches!(mark, b'=' | b'R') {
                return Err(grid.error_at(at, |column| MapProblem::OnSideTrack { tile: mark.into(), column }));
            }
            self.visited.insert(at);
            tiles.push(at);
            at = self
                .unvisited_neighbours(at)
                .pop()
                .ok_or_else(|| grid.error_at(at, |column| MapProblem::BrokenRail { column }))?;
        }
        Ok((tiles, at))
    }
}
