//! The recap's lines about everyone else.

use std::collections::BTreeMap;

use super::passage::{RecapSource, deed, list, names};
use crate::client::{EventLine, LineTone, RecapLine};
use crate::game::GameEventKind;
use crate::protocol::{CrewEventKind, EventKind, ReleaseCause};

/// The last of these events for each person.
fn latest<'a>(events: &[&'a EventLine]) -> Vec<&'a EventLine> {
    let by_seat = events.iter().filter_map(|&told| Some((told.event.who.as_ref()?.seat, told)));
    by_seat.collect::<BTreeMap<_, _>>().into_values().collect()
}

/// Folds everyone with the same outcome into one sentence.
fn fold(events: &[&EventLine], outcome: impl Fn(&EventLine) -> &'static str) -> RecapLine {
    let mut groups: BTreeMap<&str, Vec<&EventLine>> = BTreeMap::new();
    for told in latest(events) {
        groups.entry(outcome(told)).or_default().push(told);
    }
    let mut line = RecapLine::default();
    for (outcome, group) in groups {
        line.say(&group, format!("{} {outcome}.", list(&names(&group))));
    }
    line
}

pub fn fate(gap: RecapSource) -> RecapLine {
    let turns = gap.deeds(|deed| {
        matches!(
            deed,
            GameEventKind::Downed { .. } | GameEventKind::Revived | GameEventKind::Died | GameEventKind::Respawned
        )
    });
    fold(&gap.about_others(turns), |told| match deed(told) {
        Some(GameEventKind::Revived) => "fell and got back up",
        Some(GameEventKind::Died) => "died",
        Some(GameEventKind::Respawned) => "died and rejoined",
        _ => "went down",
    })
}

pub fn seats(gap: RecapSource) -> RecapLine {
    use CrewEventKind::{Dropped, Joined, Released, Returned};
    let moves = gap.news(|news| matches!(news, Joined | Dropped { .. } | Returned { .. } | Released { .. }));
    fold(&gap.about_others(moves), |told| match told.event.what {
        EventKind::Crew(Joined) => "joined",
        EventKind::Crew(Dropped { on_purpose: true, .. }) => "stepped away",
        EventKind::Crew(Dropped { .. }) => "dropped too",
        EventKind::Crew(Released { cause: ReleaseCause::Expired, .. }) => "did not get back in time",
        EventKind::Crew(Released { cause: ReleaseCause::Kicked, .. }) => "got removed",
        EventKind::Crew(Released { .. }) => "left",
        _ => "came back",
    })
}

pub fn talk(gap: RecapSource) -> RecapLine {
    let said = gap.about_others(gap.news(|news| matches!(news, CrewEventKind::Said { .. })));
    let mut line = RecapLine::default();
    if said.len() > 1 {
        line.say(&said, format!("{} lines of chat, ending with", said.len()));
    }
    line.quote_last(&said);
    line
}

/// A restart that lost something outweighs any that did not.
pub fn host_restart(gap: RecapSource) -> RecapLine {
    let mut restarts = gap.news(|news| matches!(news, CrewEventKind::HostRestarted { .. }));
    restarts.sort_by_key(|told| told.tone == LineTone::Danger);
    let mut line = RecapLine::default();
    line.quote_last(&restarts);
    line
}
