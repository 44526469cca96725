//! Turns ticks into the world's time, which stands still in the lobby and during a pause.

use crate::game::GameTime;
use crate::protocol::Tick;

/// No real run has this many halts. The limit bounds what a host can make a client keep.
const STRETCHES_KEPT: usize = 1024;

/// The last tick seen of each stretch of unbroken play, with the world's time then.
#[derive(Clone, Debug, Default)]
pub struct PlayClock(Vec<(Tick, GameTime)>);

impl PlayClock {
    pub fn observe(&mut self, tick: Tick, now: GameTime) {
        // A restarted host may have undone some play.
        while self.0.pop_if(|&mut (last, then)| last > tick || then > now).is_some() {}
        if self.0.last().is_some_and(|&(_, then)| then == now) {
            return;
        }
        let is_full = self.0.len() >= STRETCHES_KEPT;
        self.0.pop_if(|&mut (last, then)| tick.0 - last.0 == then.until(now) || is_full);
        self.0.push((tick, now));
    }

    /// A halt that this client did not see is taken to have come at the start of its absence.
    pub fn at(&self, tick: Tick) -> GameTime {
        let (before, after) = self.0.split_at(self.0.partition_point(|&(last, _)| last < tick));
        let least = before.last().map_or(0, |(_, then)| then.0);
        GameTime(after.first().map_or(least, |(last, then)| then.0.saturating_sub(last.0 - tick.0).max(least)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn watching(scenes: impl IntoIterator<Item = (u32, u32)>) -> PlayClock {
        let mut clock = PlayClock::default();
        scenes.into_iter().for_each(|(tick, now)| clock.observe(Tick(tick), GameTime(now)));
        clock
    }

    #[test]
    fn the_lobby_and_a_pause_take_no_time() {
        // Play begins at tick 50, and halts from 150 to 400.
        let clock = watching((0..=500_u32).map(|tick| (tick, tick.clamp(50, 150) - 50 + tick.saturating_sub(400))));
        assert_eq!([10, 60, 150, 300, 410, 900].map(|tick| clock.at(Tick(tick)).0), [0, 10, 100, 100, 110, 200]);
        assert_eq!(clock.0.len(), 3);
    }

    #[test]
    fn play_that_was_undone_is_forgotten() {
        let clock = watching([(100, 100), (300, 200), (150, 120), (250, 220)]);
        assert_eq!([90, 200].map(|tick| clock.at(Tick(tick)).0), [90, 170]);
    }
}
