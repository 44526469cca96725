//! "While you were gone": what is most urgent now, and what the missed events mean to this player.

mod crew;
mod progress;
mod situation;
mod source;
mod wounds;
mod you;

use std::collections::{BTreeSet, VecDeque};
use std::ops::RangeInclusive;
use std::time::Duration;

use self::progress::FightState;
pub(super) use self::situation::is_in_fight;
pub use self::situation::{Concern, Remedy, Situation, alarm};
use self::source::RecapEvents;
use super::{EventLine, Gravity, Recap, RecapFact, RecapLine, Replay, SeatView};
use crate::game::SeatId;
use crate::protocol::{AbsencePolicy, CrewEventKind, Event, EventKind, EventSeq, Moment, Tick, Wound, spoken};

/// More moments would leave a replay no time to slow down for each.
const MOST_MOMENTS: usize = 12;

/// What a recap is made from.
pub struct MissedPlay {
    pub away: Duration,
    pub ticks: RangeInclusive<Tick>,
    pub events: Vec<EventLine>,
    /// Those among them that came between two stalls, while the player had their character.
    pub played: BTreeSet<EventSeq>,
    /// Whether the last view before the gap showed a fight. `None` in a process that began after the gap did.
    pub was_in_fight: Option<bool>,
    pub was_following: bool,
}

impl Recap {
    pub fn compose(gap: MissedPlay, seated: &SeatView, feed: &VecDeque<EventLine>, now: Moment) -> Self {
        let MissedPlay { away, ticks, events, played, was_in_fight, was_following } = gap;
        let (scene, me) = (&seated.scene, seated.seat);
        let missed = RecapEvents { events: &events, me };
        let fight = FightState { before: was_in_fight, now: is_in_fight(&scene.view, me) };
        let my_name = scene.roster.member(me).map_or("", |member| &member.name);
        let unplayed: Vec<_> = events.iter().filter(|told| !played.contains(&told.event.seq)).cloned().collect();
        let facts = [
            you::facts(missed),
            vec![you::deeds(RecapEvents { events: &unplayed, me }, scene.roster.rules.absent)],
            crew::facts(missed, my_name),
            progress::facts(missed, fight),
        ];
        let situation = Situation::of(seated, feed);
        let heading = format!("While you were gone ({})", spoken(away));
        let texts = [heading, situation.lead.text.clone(), situation.summary()];
        let mut recap = Self {
            made: now,
            away,
            gap: ticks,
            lines: texts.map(|text| RecapLine { text, sources: Vec::new() }).into(),
            facts: facts.into_iter().flatten().flatten().collect(),
            moments: Vec::new(),
            strip: None,
            events,
            was_following,
            replay: Replay::default(),
        };
        recap.arrange();
        recap
    }

    /// Says what hurt the player. The host may send its wounds before the recap is made, or after.
    pub fn add_wounds(&mut self, all: &[Wound]) {
        // The gap ends just before the view that the recap was made from.
        let unseen = *self.gap.start()..=self.gap.end().next();
        let wounds: Vec<_> = all.iter().copied().filter(|wound| unseen.contains(&wound.tick)).collect();
        if let Some(fact) = wounds::fact(&wounds) {
            self.facts.retain(|fact| !matches!(fact.gravity, Gravity::YourWounds | Gravity::YourScratches));
            self.facts.push(fact);
            self.arrange();
        }
    }

    /// Sorts the facts, and derives the moments and the lines between the lead and the present from them.
    fn arrange(&mut self) {
        self.facts.sort_by_key(|fact| fact.gravity);
        let moments = self.facts.iter().flat_map(|fact| fact.moments.iter().rev());
        self.moments = moments.filter(|moment| self.gap.contains(&moment.tick)).take(MOST_MOMENTS).cloned().collect();
        self.moments.sort_by_key(|moment| moment.tick);
        let line = |facts: Vec<&RecapFact>| RecapLine {
            text: facts.iter().map(|fact| &*fact.text).collect::<Vec<_>>().join(" "),
            sources: facts.iter().flat_map(|fact| &fact.sources).copied().collect(),
        };
        let story: Vec<_> = by_topic(&self.facts).into_iter().map(line).collect();
        self.lines.splice(2..self.lines.len() - 1, story);
    }

    /// How long ago a tick of the gap was. For the part of the absence in which no ticks passed, the run stood still:
    /// until the host's last restart or, if there was none, until the return.
    pub fn time_since(&self, tick: Tick, now: Moment) -> Duration {
        let (first, last) = (*self.gap.start(), *self.gap.end());
        let restart = self.events.iter().rfind(|told| told.event.what.is_host_restart());
        let was_before_stop = restart.map_or(tick <= last, |told| tick <= told.event.tick);
        let stopped = if was_before_stop { self.away.saturating_sub(last.since(first)) } else { Duration::ZERO };
        now.since(self.made) + last.since(tick) + stopped
    }

    /// How long ago an event of the gap was. The restart and the return share their tick with the moment at which the
    /// run stopped, but they came after the stop.
    pub fn time_since_event(&self, event: &Event, now: Moment) -> Duration {
        let last = *self.gap.end();
        let restart = self.events.iter().rfind(|told| told.event.what.is_host_restart());
        let is_return = matches!(event.what, EventKind::Crew(CrewEventKind::Returned { .. })) && event.tick >= last;
        if is_return || restart.is_some_and(|told| told.event.seq <= event.seq) {
            return now.since(self.made) + last.since(event.tick);
        }
        self.time_since(event.tick, now)
    }
}

/// Groups facts that are sorted by gravity. The topic with the gravest fact comes first.
pub fn by_topic<'a>(facts: impl IntoIterator<Item = &'a RecapFact>) -> Vec<Vec<&'a RecapFact>> {
    let mut topics: Vec<Vec<&RecapFact>> = Vec::new();
    for fact in facts {
        match topics.iter_mut().find(|topic| topic[0].gravity.topic() == fact.gravity.topic()) {
            Some(topic) => topic.push(fact),
            None => topics.push(vec![fact]),
        }
    }
    topics
}

/// Rewords a missed event, so that the player is not said to have done what their character did without them.
pub(super) fn reword_missed(told: &mut EventLine, earlier: &[EventLine], me: SeatId, policy: Option<AbsencePolicy>) {
    you::credit_stand_in(told, RecapEvents { events: earlier, me }, policy);
}

#[cfg(test)]
mod tests;
