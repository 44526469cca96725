//! Which ticks of a gap a replay shows: all of those around a moment, and few of the calm ones between.

use std::ops::RangeInclusive;

use crate::game::TICKS_PER_SECOND;
use crate::protocol::Tick;

/// The ticks before and after a moment that are shown slowly.
const LEAD_IN: u32 = 20;
const LEAD_OUT: u32 = 10;
/// With more ticks than this around its moments, a replay shows every second or third of them.
const MOST_SLOW_SCENES: u32 = 9 * TICKS_PER_SECOND;
const LONGEST: u32 = 30 * TICKS_PER_SECOND;

/// A replay lasts 5 s, plus 1 s for every 18 s that the player missed. So three minutes take 15 s.
fn scenes_for(ticks: u32) -> u32 {
    (5 * TICKS_PER_SECOND + ticks / 18).min(LONGEST)
}

/// The ticks come in order, from the gap's first tick to its last.
pub fn ticks_to_show(gap: &RangeInclusive<Tick>, moments: &[Tick]) -> Vec<Tick> {
    let (first, last) = (gap.start().0, gap.end().0);
    if first > last {
        return Vec::new();
    }
    let around = |moment: &Tick| moment.0.saturating_sub(LEAD_IN)..moment.0.saturating_add(LEAD_OUT);
    let slow: std::collections::BTreeSet<u32> =
        moments.iter().flat_map(around).filter(|tick| (first..last).contains(tick)).collect();
    let (slow_ticks, scenes) = (slow.len() as u32, scenes_for(last - first));
    let slow_stride = slow_ticks.div_ceil(MOST_SLOW_SCENES).max(1);
    let calm_scenes = scenes.saturating_sub(slow_ticks / slow_stride).max(scenes / 3);
    let calm_stride = (last - first - slow_ticks).div_ceil(calm_scenes).max(slow_stride);
    let next = |&tick: &u32| {
        let stop = if slow.contains(&tick) {
            tick.saturating_add(slow_stride)
        } else {
            slow.range(tick..).next().map_or(last, |&slow| slow).min(tick.saturating_add(calm_stride))
        };
        (tick < last).then_some(stop.min(last))
    };
    std::iter::successors(Some(first), next).map(Tick).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::MAX_REPLAY_SCENES;

    #[test]
    fn three_minutes_take_about_fifteen_seconds_however_much_happened() {
        for count in 0..=12 {
            let moments: Vec<_> = (1..=count).map(|place| Tick(1_000 + place * 270)).collect();
            let ticks = ticks_to_show(&(Tick(1_000)..=Tick(4_600)), &moments);
            assert!((13 * 20..=16 * 20).contains(&ticks.len()), "{count} moments give {} scenes", ticks.len());
            assert_eq!((ticks[0], ticks[ticks.len() - 1]), (Tick(1_000), Tick(4_600)));
            for moment in moments {
                let near = ticks.iter().filter(|tick| tick.0.abs_diff(moment.0) < 10).count();
                assert!(near >= if count <= 6 { 19 } else { 9 }, "{near} scenes near one of {count} moments");
            }
        }
    }

    #[test]
    fn a_gap_of_any_length_gives_a_bounded_plan() {
        assert_eq!(ticks_to_show(&(Tick(5)..=Tick(4)), &[]), []);
        assert_eq!(ticks_to_show(&(Tick(5)..=Tick(7)), &[Tick(900)]), [5, 6, 7].map(Tick));
        assert!(ticks_to_show(&(Tick(0)..=Tick(u32::MAX)), &[Tick(0), Tick(u32::MAX)]).len() <= MAX_REPLAY_SCENES);
    }
}
