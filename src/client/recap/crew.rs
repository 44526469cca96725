//! The recap's lines about everyone else.

use std::collections::BTreeMap;

use super::source::{RecapEvents, game_kind, list, names};
use crate::client::{EventLine, LineTone, RecapLine};
use crate::game::GameEventKind;
use crate::protocol::{CrewEventKind, EventKind, ReleaseCause};

/// The last of these events for each person.
fn latest<'a>(events: &[&'a EventLine]) -> Vec<&'a EventLine> {
    let by_seat = events.iter().filter_map(|&entry| Some((entry.event.who.as_ref()?.seat, entry)));
    by_seat.collect::<BTreeMap<_, _>>().into_values().collect()
}

/// One sentence for each outcome, naming everyone whose last event had it: "Ana and Cy went down."
fn group_by_outcome(events: &[&EventLine], outcome: impl Fn(&EventLine) -> &'static str) -> RecapLine {
    let mut groups: BTreeMap<&str, Vec<&EventLine>> = BTreeMap::new();
    for entry in latest(events) {
        groups.entry(outcome(entry)).or_default().push(entry);
    }
    let mut line = RecapLine::default();
    for (outcome, group) in groups {
        line.add_sentence(&group, format!("{} {outcome}.", list(&names(&group))));
    }
    line
}

pub fn downs(missed: RecapEvents) -> RecapLine {
    let life_changes = missed.game_events(|kind| {
        matches!(
            kind,
            GameEventKind::Downed { .. } | GameEventKind::Revived | GameEventKind::Died | GameEventKind::Respawned
        )
    });
    group_by_outcome(&missed.about_others(life_changes), |entry| match game_kind(entry) {
        Some(GameEventKind::Revived) => "fell and got back up",
        Some(GameEventKind::Died) => "died",
        Some(GameEventKind::Respawned) => "died and rejoined",
        _ => "went down",
    })
}

pub fn seat_changes(missed: RecapEvents) -> RecapLine {
    use CrewEventKind::{Dropped, Joined, Released, Returned};
    let moves = missed.crew_events(|kind| matches!(kind, Joined | Dropped { .. } | Returned { .. } | Released { .. }));
    group_by_outcome(&missed.about_others(moves), |entry| match entry.event.what {
        EventKind::Crew(Joined) => "joined",
        EventKind::Crew(Dropped { on_purpose: true, .. }) => "stepped away",
        EventKind::Crew(Dropped { .. }) => "dropped too",
        EventKind::Crew(Released { cause: ReleaseCause::Expired, .. }) => "did not get back in time",
        EventKind::Crew(Released { cause: ReleaseCause::Kicked, .. }) => "got removed",
        EventKind::Crew(Released { .. }) => "left",
        _ => "came back",
    })
}

pub fn chat(missed: RecapEvents) -> RecapLine {
    let said = missed.about_others(missed.crew_events(|kind| matches!(kind, CrewEventKind::Said { .. })));
    let mut line = RecapLine::default();
    if said.len() > 1 {
        line.add_sentence(&said, format!("{} lines of chat, ending with", said.len()));
    }
    line.quote_last(&said);
    line
}

/// The last restart that lost progress or, if none did, the last restart.
pub fn host_restart(missed: RecapEvents) -> RecapLine {
    let mut restarts = missed.crew_events(|kind| matches!(kind, CrewEventKind::HostRestarted { .. }));
    restarts.sort_by_key(|entry| entry.tone == LineTone::Danger);
    let mut line = RecapLine::default();
    line.quote_last(&restarts);
    line
}
