//! Which events matter most, for the places that have no room for all of them.

use std::cmp::Reverse;

use super::{EventLine, LineTone};
use crate::game::{GameEventKind, Incident};
use crate::protocol::{CrewEventKind, EventKind};

const STORY_KEPT: usize = 200;

/// How much a player loses by missing a line. The least goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Importance {
    Trivia,
    Notable,
    /// A hero is in trouble, or a player has come or gone.
    Serious,
    /// A loss that lasts, or the end of a boss.
    Grave,
}

impl EventLine {
    pub fn importance(&self) -> Importance {
        use GameEventKind::*;
        match (&self.event.what, self.tone) {
            (EventKind::Game(SegmentBroke { .. } | Died | RunEnded { .. }), _) => Importance::Grave,
            (EventKind::Game(Downed { .. } | Pinned | CoalLow | CoalStolen { .. } | KeyDropped), _) => {
                Importance::Serious
            }
            (EventKind::Crew(_), LineTone::Danger | LineTone::Link | LineTone::Chat) => Importance::Serious,
            (EventKind::Game(MapBegan { .. }), _) => Importance::Notable,
            (EventKind::Game(Slew { enemy, .. }), _) if enemy.is_boss() => Importance::Grave,
            (EventKind::Game(RelicPicked { relic, .. }), _) if relic.parts().is_some() => Importance::Serious,
            (EventKind::Game(RelicPicked { .. } | Fitted { .. } | SegmentMended { .. }), LineTone::Good) => {
                Importance::Notable
            }
            (_, LineTone::Danger | LineTone::Link) => Importance::Notable,
            _ => Importance::Trivia,
        }
    }

    fn is_turning_point(&self) -> bool {
        if let EventKind::Game(GameEventKind::Slew { enemy, .. }) = self.event.what {
            return enemy.is_boss();
        }
        match self.event.what {
            EventKind::Game(GameEventKind::SiteWorked { site }) => return !site.is_passing(),
            EventKind::Game(GameEventKind::RelicPicked { relic, .. }) => return relic.parts().is_some(),
            _ => {}
        }
        matches!(
            self.event.what,
            EventKind::Game(
                GameEventKind::MapBegan { .. }
                    | GameEventKind::CampReached { .. }
                    | GameEventKind::Downed { .. }
                    | GameEventKind::Died
                    | GameEventKind::Revived
                    | GameEventKind::TrackChosen { .. }
                    | GameEventKind::SegmentBroke { .. }
                    | GameEventKind::ExtractionBegan
                    | GameEventKind::Incident { incident: Incident::CartCrashed | Incident::RoofCaughtUp }
                    | GameEventKind::RunEnded { .. }
            ) | EventKind::Crew(CrewEventKind::Returned { .. } | CrewEventKind::Released { .. })
        )
    }
}

/// Adds the line if it is a turning point. A full story loses its oldest line of least importance.
pub(super) fn add_to_story(told: &EventLine, story: &mut Vec<EventLine>) {
    if told.is_turning_point() {
        story.push(told.clone());
    }
    let least = (0..story.len()).min_by_key(|&place| story[place].importance());
    if let Some(least) = least.filter(|_| story.len() > STORY_KEPT) {
        story.remove(least);
    }
}

/// The `count` most important lines, in their order. Among equals the later stay.
pub fn abridged(story: &[EventLine], count: usize) -> Vec<&EventLine> {
    let mut places: Vec<usize> = (0..story.len()).collect();
    places.sort_by_key(|&place| Reverse((story[place].importance(), place)));
    places.truncate(count);
    places.sort_unstable();
    places.into_iter().map(|place| &story[place]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::tell;
    use crate::protocol::{Event, EventSeq, Tick};

    fn told(deed: GameEventKind) -> EventLine {
        tell(&Event { seq: EventSeq(1), tick: Tick(0), what: EventKind::Game(deed), who: None, other: None }, None)
    }

    #[test]
    fn a_full_story_keeps_its_early_losses_and_still_takes_its_end() {
        let broke = told(GameEventKind::SegmentBroke { left: 2 });
        let ended = told(GameEventKind::RunEnded { outcome: crate::game::Outcome::CartBroke });
        let mut story = Vec::new();
        add_to_story(&broke, &mut story);
        (0..2 * STORY_KEPT).for_each(|_| add_to_story(&told(GameEventKind::Revived), &mut story));
        add_to_story(&ended, &mut story);
        assert_eq!(story.len(), STORY_KEPT);
        assert_eq!(abridged(&story, 2), [&broke, &ended]);
    }
}
