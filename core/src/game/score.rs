//! A run's score. It is the crew's, and the same for a crew of any size.

use serde::{Deserialize, Serialize};

use super::{Difficulty, Hero, Outcome, Phase, TICKS_PER_SECOND, View};

/// A win is worth 2 more for each second under this.
const PAR_SECONDS: u32 = 25 * 60;
const PERCENT_PER_PERIL: u32 = 15;

/// What points are given for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScorePart {
    Distance,
    Bosses,
    Sites,
    Kills,
    CloseCalls,
    Ore,
    Win,
    Speed,
    WholeCart,
    Danger,
}

impl ScorePart {
    pub fn title(self) -> &'static str {
        match self {
            Self::Distance => "Distance",
            Self::Bosses => "Bosses",
            Self::Sites => "Sites",
            Self::Kills => "Kills",
            Self::CloseCalls => "Close calls",
            Self::Ore => "Ore",
            Self::Win => "The win",
            Self::Speed => "Speed",
            Self::WholeCart => "Cart",
            Self::Danger => "Difficulty",
        }
    }
}

impl View {
    /// The parts of the score so far that are not zero.
    pub fn score_parts(&self) -> Vec<(ScorePart, u32)> {
        let (progress, cart) = (&self.progress, &self.cart);
        let each = |of: fn(&Hero) -> u32| self.heroes.iter().map(move |hero| u64::from(of(hero)));
        let most = |of| each(of).max().unwrap_or(0);
        let mean = |points: u64, of| points * each(of).sum::<u64>() / self.heroes.len().max(1) as u64;
        let won = u64::from(progress.phase == Phase::Ended(Outcome::Won));
        let mut parts = vec![
            (
                ScorePart::Distance,
                400 * u64::from(progress.map) + 400 * u64::from(cart.metres) / u64::from(cart.route_metres.max(1)),
            ),
            (ScorePart::Bosses, 400 * most(|hero| hero.tally.bosses.into())),
            (ScorePart::Sites, 30 * most(|hero| hero.tally.sites.into())),
            (ScorePart::Kills, mean(3, |hero| hero.tally.kills)),
            (ScorePart::CloseCalls, 10 * most(|hero| hero.tally.close_calls.into())),
            (ScorePart::Ore, progress.ore_banked.into()),
            (ScorePart::Win, won * 1500),
            (ScorePart::Speed, won * 2 * u64::from(PAR_SECONDS.saturating_sub(progress.now.0 / TICKS_PER_SECOND))),
            (ScorePart::WholeCart, won * 200 * u64::from(cart.segments)),
        ];
        let by_difficulty = match progress.difficulty {
            Difficulty::Easy => 0,
            Difficulty::Normal => 50,
            Difficulty::Hard => 100,
        };
        let percent = by_difficulty + PERCENT_PER_PERIL * u32::from(self.mine.peril.level());
        parts.push((ScorePart::Danger, parts.iter().map(|(_, points)| points).sum::<u64>() * u64::from(percent) / 100));
        let earned = parts.into_iter().filter(|&(_, points)| points > 0);
        earned.map(|(part, points)| (part, u32::try_from(points).unwrap_or(u32::MAX))).collect()
    }

    pub fn score(&self) -> u32 {
        self.score_parts().into_iter().fold(0, |sum, (_, points)| sum.saturating_add(points))
    }
}
