//! The recap's lines about everyone else.

use std::collections::BTreeMap;

use super::passage::{Gap, deed, list, names};
use crate::client::{RecapLine, Told, Tone};
use crate::game::Deed;
use crate::protocol::{CrewNews, Happening, ReleaseCause};

/// The last of these events for each person.
fn latest<'a>(events: &[&'a Told]) -> Vec<&'a Told> {
    let by_seat = events.iter().filter_map(|&told| Some((told.event.who.as_ref()?.seat, told)));
    by_seat.collect::<BTreeMap<_, _>>().into_values().collect()
}

/// Folds everyone with the same outcome into one sentence.
fn fold(events: &[&Told], outcome: impl Fn(&Told) -> &'static str) -> RecapLine {
    let mut groups: BTreeMap<&str, Vec<&Told>> = BTreeMap::new();
    for told in latest(events) {
        groups.entry(outcome(told)).or_default().push(told);
    }
    let mut line = RecapLine::default();
    for (outcome, group) in groups {
        line.say(&group, format!("{} {outcome}.", list(&names(&group))));
    }
    line
}

pub fn fate(gap: Gap) -> RecapLine {
    let turns = gap.deeds(|deed| matches!(deed, Deed::Downed { .. } | Deed::Revived | Deed::Died | Deed::Respawned));
    fold(&gap.about_others(turns), |told| match deed(told) {
        Some(Deed::Revived) => "fell and got back up",
        Some(Deed::Died) => "died",
        Some(Deed::Respawned) => "died and rejoined",
        _ => "went down",
    })
}

pub fn seats(gap: Gap) -> RecapLine {
    use CrewNews::{Dropped, Joined, Released, Returned};
    let moves = gap.news(|news| matches!(news, Joined | Dropped { .. } | Returned { .. } | Released { .. }));
    fold(&gap.about_others(moves), |told| match told.event.what {
        Happening::Crew(Joined) => "joined",
        Happening::Crew(Dropped { on_purpose: true, .. }) => "stepped away",
        Happening::Crew(Dropped { .. }) => "dropped too",
        Happening::Crew(Released { cause: ReleaseCause::Expired, .. }) => "did not get back in time",
        Happening::Crew(Released { cause: ReleaseCause::Kicked, .. }) => "got removed",
        Happening::Crew(Released { .. }) => "left",
        _ => "came back",
    })
}

pub fn talk(gap: Gap) -> RecapLine {
    let said = gap.about_others(gap.news(|news| matches!(news, CrewNews::Said { .. })));
    let mut line = RecapLine::default();
    if said.len() > 1 {
        line.say(&said, format!("{} lines of chat, ending with", said.len()));
    }
    line.quote_last(&said);
    line
}

/// A restart that lost something outweighs any that did not.
pub fn host_restart(gap: Gap) -> RecapLine {
    let mut restarts = gap.news(|news| matches!(news, CrewNews::HostRestarted { .. }));
    restarts.sort_by_key(|told| told.tone == Tone::Danger);
    let mut line = RecapLine::default();
    line.quote_last(&restarts);
    line
}
