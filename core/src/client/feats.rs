//! What a player's runs add up to.

use std::cmp::Reverse;

use strum::{EnumCount, IntoEnumIterator};

use crate::game::{Deed, Deeds, Feat, HeroStats, Relic};

/// A player's total of each [`Feat`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Feats([u32; Feat::COUNT]);

impl Feats {
    pub fn with_run(mut self, tally: &HeroStats, relics: &[Relic]) -> Self {
        for (total, feat) in self.0.iter_mut().zip(Feat::iter()) {
            *total = total.saturating_add(match feat {
                Feat::Kills => tally.kills,
                Feat::Bosses => tally.bosses.into(),
                Feat::CloseCalls => tally.close_calls.into(),
                Feat::Sites => tally.sites.into(),
                Feat::Fusions => relics.iter().filter(|relic| relic.parts().is_some()).count() as u32,
                Feat::Coal => tally.coal.into(),
                Feat::Ore => tally.share.saturating_add(tally.bonus),
            });
        }
        self
    }

    /// At most its goal.
    pub fn toward(self, deed: Deed) -> u32 {
        self.0[deed.row().feat as usize].min(deed.row().goal)
    }

    pub fn deeds(self) -> Deeds {
        Deed::iter().filter(|&deed| self.toward(deed) == deed.row().goal).collect()
    }

    /// The deeds that are not done, the nearest to it first.
    pub fn unfinished(self) -> Vec<Deed> {
        let done = self.deeds();
        let mut left: Vec<_> = Deed::iter().filter(|&deed| !done.has(deed)).collect();
        left.sort_by_key(|&deed| Reverse(100 * self.toward(deed) / deed.row().goal));
        left
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_add_up_to_deeds_and_the_nearest_is_named_first() {
        let run = HeroStats { kills: 140, share: 50, bonus: 10, ..HeroStats::default() };
        let once = Feats::default().with_run(&run, &[]);
        assert_eq!((once.deeds(), &once.unfinished()[..2]), (Deeds::NONE, &[Deed::Ratcatcher, Deed::NestEgg][..]));
        let twice = once.with_run(&run, &[Relic::Edge, Relic::Blizzard]);
        assert!(twice.deeds().iter().eq([Deed::Ratcatcher, Deed::Tinker, Deed::NestEgg]));
    }
}
