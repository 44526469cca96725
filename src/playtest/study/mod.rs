//! Studies of the rules alone: many seeded runs with no host or network, summed up in a table.

mod absence;
mod balance;
mod balance_run;
mod cost;
mod pace;
mod scripted_player;
#[cfg(test)]
mod tests;

use serde::Serialize;

pub use self::absence::{AbsenceStudy, absence_study};
pub use self::balance::{BalanceTable, balance_table};
pub use self::cost::{TickCostStudy, cost_study};
use self::scripted_player::ScriptedPlayer;
pub use super::parallel::OnProgress;
use super::parallel::in_parallel;
use crate::game::{Class, Control, Phase, SeatId, World, WorldSetup};

/// The version of the JSON that a study is printed as.
const FORMAT_VERSION: u32 = 1;
/// One choice is made in each step, and no camp has more.
const CAMP_STEPS: u32 = 14;

/// A claim that a study checks, and whether it held.
#[derive(Clone, Debug, Serialize)]
pub struct StudyTarget {
    pub claim: String,
    pub met: bool,
}

impl StudyTarget {
    fn new(claim: impl Into<String>, met: bool) -> Self {
        Self { claim: claim.into(), met }
    }
}

impl std::fmt::Display for StudyTarget {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:<7}{}", if self.met { "ok" } else { "MISSED" }, self.claim)
    }
}

/// A world that has just left the lobby. A `None` in `crew` gets the class that the crew has fewest of.
fn started_world(setup: WorldSetup, crew: &[Option<Class>], control: Control) -> World {
    let mut world = World::new(setup);
    for (seat, &class) in SeatId::all().zip(crew) {
        world.add_hero(seat, class);
        world.set_control(seat, control);
    }
    world.start();
    world
}

/// One step with no player's input.
fn advance(world: &mut World) {
    advance_with(world, None);
}

/// One step, with a stay at camp just long enough to pick, vote and buy.
fn advance_with(world: &mut World, player: Option<(SeatId, ScriptedPlayer)>) {
    let step = |world: &mut World| {
        let input = player.map(|(seat, player)| (seat, player.decide(world, seat)));
        world.step(input.as_slice());
    };
    step(world);
    if world.phase() == Phase::Camp {
        (0..CAMP_STEPS).for_each(|_| step(world));
        world.leave_camp();
    }
}
