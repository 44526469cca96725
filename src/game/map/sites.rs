//! What stands on a map: gates with their keys and levers, and the places that a seed may fill.

use std::collections::BTreeSet;

use super::grid::Grid;
use super::{MapError, MapProblem, Rail};
use crate::game::{Dir, GateLock, Pos, Terrain};

pub const MAX_MARKS: usize = 4000;
pub const MAX_GATES: usize = 32;
pub const MAX_LEVERS: usize = 4;
/// How far a gate's bars reach to each side of the rail, looking for a wall.
const GATE_REACH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    Coal,
    Ore,
    Item,
    Nest,
    Rubble,
}

#[derive(Debug)]
pub struct Gate {
    pub lock: GateLock,
    /// The tile on the rail.
    pub pos: Pos,
    pub bars: Vec<Pos>,
    /// Its levers, or the places where its key may lie.
    pub openers: Vec<Pos>,
}

pub fn scattered(grid: &Grid) -> Vec<(Pos, Site)> {
    let site = |cell| match cell {
        b'c' => Some(Site::Coal),
        b'o' => Some(Site::Ore),
        b'i' => Some(Site::Item),
        b'n' => Some(Site::Nest),
        b'R' | b'%' => Some(Site::Rubble),
        _ => None,
    };
    grid.cells().filter_map(|(pos, cell)| Some((pos, site(cell)?))).collect()
}

pub fn gates(grid: &Grid, terrain: &Terrain, rail: &Rail) -> Result<Vec<Gate>, MapError> {
    let mut gates: Vec<_> = rail.main_line().filter_map(|pos| gate_at(grid, terrain, pos)).collect();
    if let Some(extra) = gates.get(MAX_GATES) {
        return Err(grid.fault(extra.pos, |_| MapProblem::TooManyMarks));
    }
    for (mark, lock) in [(b'k', GateLock::Key), (b'l', GateLock::Levers)] {
        for pos in grid.find(mark) {
            let nearest = gates.iter_mut().filter(|gate| gate.lock == lock).min_by_key(|g| g.pos.distance_squared(pos));
            let no_gate = || grid.fault(pos, |column| MapProblem::NoGate { tile: mark.into(), column });
            nearest.ok_or_else(no_gate)?.openers.push(pos);
        }
    }
    check_openers(grid, terrain, &gates)?;
    Ok(gates)
}

fn gate_at(grid: &Grid, terrain: &Terrain, pos: Pos) -> Option<Gate> {
    let lock = match grid.at(pos) {
        b'K' => GateLock::Key,
        b'L' => GateLock::Levers,
        _ => return None,
    };
    let mut bars = vec![pos];
    for dir in Dir::STRAIGHT {
        let outward = std::iter::successors(Some(pos.toward(dir)), |bar| Some(bar.toward(dir)));
        bars.extend(outward.take(GATE_REACH).take_while(|&bar| terrain.tile(bar).is_walkable() && !grid.is_rail(bar)));
    }
    Some(Gate { lock, pos, bars, openers: Vec::new() })
}

/// Walks out from the start, opening the gates in turn. Rubble off the rail counts as wall, so no
/// seed can bury a key.
fn check_openers(grid: &Grid, terrain: &Terrain, gates: &[Gate]) -> Result<(), MapError> {
    let mut shut: BTreeSet<Pos> = gates.iter().flat_map(|gate| gate.bars.iter().copied()).collect();
    let mut reached = vec![false; usize::from(terrain.width()) * usize::from(terrain.height())];
    let mut frontier = vec![grid.only(b'S')?];
    for gate in gates {
        while let Some(pos) = frontier.pop() {
            let is_open = terrain.tile(pos).is_walkable() && grid.at(pos) != b'%' && !shut.contains(&pos);
            if let Some(index) = terrain.index(pos).filter(|&index| is_open && !reached[index]) {
                reached[index] = true;
                frontier.extend(Dir::STRAIGHT.map(|dir| pos.toward(dir)));
            }
        }
        let what = match (gate.lock, gate.openers.len()) {
            (GateLock::Key, 0) => return Err(grid.fault(gate.pos, |column| MapProblem::NoKey { column })),
            (GateLock::Key, _) => "key",
            (GateLock::Levers, 1..=MAX_LEVERS) => "lever",
            (GateLock::Levers, _) => return Err(grid.fault(gate.pos, |column| MapProblem::LeverCount { column })),
        };
        if let Some(&lost) = gate.openers.iter().find(|&&pos| terrain.index(pos).is_none_or(|index| !reached[index])) {
            return Err(grid.fault(lost, |column| MapProblem::Unreachable { what, column }));
        }
        shut.retain(|bar| !gate.bars.contains(bar));
        frontier.push(gate.pos);
    }
    Ok(())
}
