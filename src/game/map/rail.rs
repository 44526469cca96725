//! Following the rail from `S` to `E`.

use std::collections::BTreeSet;

use super::grid::Grid;
use super::{MapError, MapProblem};
use crate::game::{Dir, Pos};

#[derive(Debug)]
pub struct Rail(Vec<Leg>);

#[derive(Debug)]
enum Leg {
    Tile(Pos),
    /// The two tracks between a junction and the tile where they meet.
    Fork {
        junction: Pos,
        short: Vec<Pos>,
        long: Vec<Pos>,
    },
}

impl Rail {
    pub(super) fn trace(grid: &Grid) -> Result<Self, MapError> {
        let (start, end) = (grid.only(b'S')?, grid.only(b'E')?);
        let mut tracer = Tracer { grid, laid: BTreeSet::new() };
        let (mut legs, mut at) = (Vec::new(), start);
        loop {
            tracer.laid.insert(at);
            legs.push(Leg::Tile(at));
            at = match (grid.at(at), tracer.onward(at).as_slice()) {
                _ if at == end => break,
                (b'J', &[one, other]) => {
                    let (fork, meeting) = tracer.fork(at, one, other)?;
                    legs.push(fork);
                    meeting
                }
                (b'J', _) => return Err(grid.fault(at, |column| MapProblem::OpenJunction { column })),
                (_, &[next]) => next,
                (_, []) => return Err(grid.fault(at, |column| MapProblem::BrokenRail { column })),
                _ => return Err(grid.fault(at, |column| MapProblem::StraySplit { column })),
            };
        }
        match grid.cells().find(|(pos, _)| grid.is_rail(*pos) && !tracer.laid.contains(pos)) {
            Some((pos, _)) => Err(grid.fault(pos, |column| MapProblem::LooseRail { column })),
            None => Ok(Self(legs)),
        }
    }

    /// Every tile from start to end, given whether the junction on a tile is set to its long track.
    pub fn route(&self, is_long: impl Fn(Pos) -> bool) -> Vec<Pos> {
        let tiles = self.0.iter().flat_map(|leg| match leg {
            Leg::Tile(pos) => std::slice::from_ref(pos),
            Leg::Fork { junction, long, .. } if is_long(*junction) => long,
            Leg::Fork { short, .. } => short,
        });
        tiles.copied().collect()
    }

    /// The tiles that every route passes, in order.
    pub fn main_line(&self) -> impl Iterator<Item = Pos> {
        self.0.iter().filter_map(|leg| if let Leg::Tile(pos) = leg { Some(*pos) } else { None })
    }

    pub fn junctions(&self) -> impl Iterator<Item = Pos> {
        self.0.iter().filter_map(|leg| match leg {
            Leg::Fork { junction, .. } => Some(*junction),
            Leg::Tile(_) => None,
        })
    }
}

struct Tracer<'a> {
    grid: &'a Grid,
    laid: BTreeSet<Pos>,
}

impl Tracer<'_> {
    fn joined(&self, at: Pos) -> impl Iterator<Item = Pos> {
        Dir::STRAIGHT.into_iter().map(move |dir| at.toward(dir)).filter(|&pos| self.grid.is_rail(pos))
    }

    fn onward(&self, at: Pos) -> Vec<Pos> {
        self.joined(at).filter(|pos| !self.laid.contains(pos)).collect()
    }

    fn fork(&mut self, junction: Pos, one: Pos, other: Pos) -> Result<(Leg, Pos), MapError> {
        let ((one, meeting), (other, other_meeting)) = (self.track(one)?, self.track(other)?);
        if meeting != other_meeting || self.grid.at(meeting) != b'=' {
            return Err(self.grid.fault(junction, |column| MapProblem::OpenJunction { column }));
        }
        let (short, long) = if one.len() <= other.len() { (one, other) } else { (other, one) };
        Ok((Leg::Fork { junction, short, long }, meeting))
    }

    /// One track of a junction, and the tile where it meets another.
    fn track(&mut self, mut at: Pos) -> Result<(Vec<Pos>, Pos), MapError> {
        let mut tiles = Vec::new();
        while self.joined(at).count() < 3 {
            let (grid, mark) = (self.grid, self.grid.at(at));
            if !matches!(mark, b'=' | b'R') {
                return Err(grid.fault(at, |column| MapProblem::OnSideTrack { tile: mark.into(), column }));
            }
            self.laid.insert(at);
            tiles.push(at);
            at = self.onward(at).pop().ok_or_else(|| grid.fault(at, |column| MapProblem::BrokenRail { column }))?;
        }
        Ok((tiles, at))
    }
}
