//! What stands on a map: gates with their keys and levers, and the places that a seed may fill.

use std::collections::BTreeSet;

use super::grid::MapGrid;
use super::limits::{MAX_GATES, MAX_LEVERS};
use super::{MapError, MapProblem, Rail};
use crate::game::{Dir, GateLock, Pos, Terrain};

/// How far a gate's bars reach to each side of the rail, looking for a wall.
const GATE_REACH: usize = 4;

/// What may appear on a marked tile. The run's seed decides whether it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpawnSiteKind {
    Coal,
    Ore,
    Item,
    Nest,
    Rubble,
}

/// Where a map puts one gate, and what opens it.
#[derive(Debug)]
pub struct GateLayout {
    pub lock: GateLock,
    /// The tile on the rail.
    pub pos: Pos,
    /// Every tile that it blocks while shut.
    pub bars: Vec<Pos>,
    /// Its levers, or the places where its key may lie.
    pub openers: Vec<Pos>,
}

pub fn find_sites(grid: &MapGrid) -> Vec<(Pos, SpawnSiteKind)> {
    let site = |cell| match cell {
        b'c' => Some(SpawnSiteKind::Coal),
        b'o' => Some(SpawnSiteKind::Ore),
        b'i' => Some(SpawnSiteKind::Item),
        b'n' => Some(SpawnSiteKind::Nest),
        b'R' | b'%' => Some(SpawnSiteKind::Rubble),
        _ => None,
    };
    grid.cells().filter_map(|(pos, cell)| Some((pos, site(cell)?))).collect()
}

pub fn gates(grid: &MapGrid, terrain: &Terrain, rail: &Rail) -> Result<Vec<GateLayout>, MapError> {
    let mut gates: Vec<_> = rail.main_line().filter_map(|pos| gate_at(grid, terrain, pos)).collect();
    if let Some(extra) = gates.get(MAX_GATES) {
        return Err(grid.error_at(extra.pos, |_| MapProblem::TooManyMarks));
    }
    for (mark, lock) in [(b'k', GateLock::Key), (b'l', GateLock::Levers)] {
        for pos in grid.find(mark) {
            let nearest = gates.iter_mut().filter(|gate| gate.lock == lock).min_by_key(|g| g.pos.distance_squared(pos));
            let no_gate = || grid.error_at(pos, |column| MapProblem::NoGate { tile: mark.into(), column });
            nearest.ok_or_else(no_gate)?.openers.push(pos);
        }
    }
    check_openers(grid, terrain, &gates)?;
    Ok(gates)
}

fn gate_at(grid: &MapGrid, terrain: &Terrain, pos: Pos) -> Option<GateLayout> {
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
    Some(GateLayout { lock, pos, bars, openers: Vec::new() })
}

/// Checks that each gate's key or levers can be reached once the earlier gates are open. Rubble off the rail
/// counts as wall, so no seed can bury a key.
fn check_openers(grid: &MapGrid, terrain: &Terrain, gates: &[GateLayout]) -> Result<(), MapError> {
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
            (GateLock::Key, 0) => return Err(grid.error_at(gate.pos, |column| MapProblem::NoKey { column })),
            (GateLock::Key, _) => "key",
            (GateLock::Levers, 1..=MAX_LEVERS) => "lever",
            (GateLock::Levers, _) => return Err(grid.error_at(gate.pos, |column| MapProblem::LeverCount { column })),
        };
        if let Some(&lost) = gate.openers.iter().find(|&&pos| terrain.index(pos).is_none_or(|index| !reached[index])) {
            return Err(grid.error_at(lost, |column| MapProblem::Unreachable { what, column }));
        }
        shut.retain(|bar| !gate.bars.contains(bar));
        frontier.push(gate.pos);
    }
    Ok(())
}
