//! Whole runs, played by bots in virtual time, so that a benchmark can begin at any point of one.

use super::players::PLAYERS_A_ROOM;
use crate::app::AppError;
use crate::game::{Control, Difficulty, Map, Mode, Outcome, Phase, SeatId, TICKS_PER_SECOND, View, World, WorldSetup};

const COPY_EVERY_TICKS: u32 = 5 * TICKS_PER_SECOND;
const MAX_TICKS: u32 = 90 * 60 * TICKS_PER_SECOND;
const MAX_SEEDS: u64 = 30;

/// Copies of the world at even intervals, from the start of a run until it was won.
/// Each holds all the events so far, so a host that is given one also gets an event log of the right length.
pub struct BenchWorldSamples(Vec<World>);

pub fn has_boss(view: &View) -> bool {
    view.enemies.iter().any(|enemy| enemy.kind.is_boss())
}

impl BenchWorldSamples {
    /// The first `count` seeds that four bots win. A lost run would leave out the later maps and the boss.
    pub fn first_wins(mode: Mode, maps: &[Map], count: usize) -> Result<Vec<Self>, AppError> {
        let wins: Vec<_> = (1..=MAX_SEEDS).filter_map(|seed| Self::play(mode, maps, seed)).take(count).collect();
        let too_few = || AppError::failed(format!("bots won only {} of {MAX_SEEDS} runs", wins.len()));
        if wins.len() == count { Ok(wins) } else { Err(too_few()) }
    }

    fn play(mode: Mode, maps: &[Map], seed: u64) -> Option<Self> {
        let mut world = World::new(WorldSetup { mode, ..WorldSetup::on_maps(maps.to_vec(), seed, Difficulty::Normal) });
        for seat in SeatId::all().take(PLAYERS_A_ROOM) {
            world.add_hero(seat, None);
            world.set_control(seat, Control::Bot);
        }
        world.start();
        let mut copies = Vec::new();
        for tick in 0..MAX_TICKS {
            if tick.is_multiple_of(COPY_EVERY_TICKS) {
                copies.push(world.clone());
            }
            world.step(&[]);
            match world.phase() {
                Phase::Ended(outcome) => return (outcome == Outcome::Won).then_some(Self(copies)),
                Phase::Camp => {
                    // A bot makes one choice a step.
                    (0..TICKS_PER_SECOND).for_each(|_| world.step(&[]));
                    world.leave_camp();
                }
                _ => {}
            }
        }
        None
    }

    /// Point number `nth` of `count` that are evenly spaced over the run. The first is in the middle of the boss
    /// fight, so even a few points include it. The rest follow, and wrap round to the run's start.
    pub fn point(&self, nth: usize, count: usize) -> &World {
        let boss_fight: Vec<_> = (0..self.0.len()).filter(|&copy| has_boss(&self.0[copy].view())).collect();
        let first = boss_fight.get(boss_fight.len() / 2).unwrap_or(&0);
        &self.0[(first + nth * self.0.len() / count) % self.0.len()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_are_evenly_spread_over_every_map_and_include_the_boss() {
        let run = BenchWorldSamples::first_wins(Mode::Campaign, &[], 1).unwrap().remove(0);
        let mut views: Vec<_> = (0..10).map(|nth| run.point(nth, 10).view()).collect();
        assert!(has_boss(&views[0]));
        views.sort_by_key(|view| view.progress.now);
        let tenth = run.0.len() as u32 * COPY_EVERY_TICKS / 10;
        assert!(views[0].progress.now.0 <= tenth);
        for pair in views.windows(2) {
            assert!(pair[0].progress.now.until(pair[1].progress.now).abs_diff(tenth) <= COPY_EVERY_TICKS);
        }
        assert!((0..views[0].progress.maps).all(|map| views.iter().any(|view| view.progress.map == map)));
    }
}
