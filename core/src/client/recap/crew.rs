//! What happened to everyone else, and what they said.

use std::collections::BTreeMap;

use super::source::{RecapEvents, game_kind, is_kind, list, names};
use crate::client::EventLine;
use crate::client::recap_content::{Gravity, RecapFact};
use crate::game::GameEventKind::{self, Died, Downed, Pinned, Respawned, Revived};
use crate::game::SeatId;
use crate::protocol::{CrewEventKind, EventKind, ReleaseCause};

/// `my_name` picks out the chat that was meant for this player.
pub fn facts(missed: RecapEvents, my_name: &str) -> Vec<Option<RecapFact>> {
    let mut pins = missed.about_others(missed.pins());
    pins.retain(|told| game_kind(told) == Some(&Pinned));
    let grabbed = RecapFact::of(Gravity::CrewFall, &pins, format!("A Snatcher grabbed {}.", list(&names(&pins))));
    [falls(missed), vec![grabbed], seat_changes(missed), picks(missed), chat(missed, my_name)].concat()
}

/// One sentence for each outcome, naming everyone whose events came to it: "Ana and Cy went down."
fn by_outcome(
    events: &[&EventLine],
    outcome: impl Fn(&[&EventLine]) -> Option<(Gravity, &'static str)>,
) -> Vec<Option<RecapFact>> {
    let mut people: BTreeMap<SeatId, Vec<&EventLine>> = BTreeMap::new();
    for &told in events {
        told.event.who.iter().for_each(|who| people.entry(who.seat).or_default().push(told));
    }
    let mut groups: BTreeMap<_, Vec<&EventLine>> = BTreeMap::new();
    for history in people.into_values() {
        outcome(&history).into_iter().for_each(|outcome| groups.entry(outcome).or_default().extend(&history));
    }
    let fact = |((gravity, outcome), group): ((Gravity, &str), Vec<&EventLine>)| {
        RecapFact::of(gravity, &group, format!("{} {outcome}.", list(&names(&group))))
    };
    groups.into_iter().map(fact).collect()
}

fn falls(missed: RecapEvents) -> Vec<Option<RecapFact>> {
    let life_changes = missed.game_events(|kind| matches!(kind, Downed { .. } | Revived | Died | Respawned));
    by_outcome(&missed.about_others(life_changes), |history| {
        let had = |wanted: fn(&GameEventKind) -> bool| history.iter().any(|told| is_kind(told, wanted));
        let (fell, died) = (had(|kind| matches!(kind, Downed { .. })), had(|kind| *kind == Died));
        Some(match (fell, died, game_kind(history.last()?)?) {
            (true, true, Died) => (Gravity::CrewDeath, "went down and died"),
            (false, true, Died) => (Gravity::CrewDeath, "died"),
            (_, true, Downed { .. }) => (Gravity::CrewDeath, "died, came back and went down"),
            (true, true, _) => (Gravity::CrewDeath, "went down, died and came back"),
            (false, true, _) => (Gravity::CrewDeath, "died and came back"),
            (true, false, Downed { .. }) => (Gravity::CrewFall, "went down"),
            (true, false, _) => (Gravity::CrewFall, "went down and got back up"),
            (false, false, _) => (Gravity::SeatChange, "got back up"),
        })
    })
}

fn seat_changes(missed: RecapEvents) -> Vec<Option<RecapFact>> {
    use CrewEventKind::{Dropped, Joined, Released, Returned};
    let moves = missed.crew_events(|kind| matches!(kind, Joined | Dropped { .. } | Returned { .. } | Released { .. }));
    by_outcome(&missed.about_others(moves), |history| {
        let outcome = match history.last()?.event.what {
            EventKind::Crew(Joined) => "joined",
            EventKind::Crew(Dropped { on_purpose: true, .. }) => "stepped away",
            EventKind::Crew(Dropped { .. }) => "dropped too",
            EventKind::Crew(Released { cause: ReleaseCause::Expired, .. }) => "did not get back in time",
            EventKind::Crew(Released { cause: ReleaseCause::Kicked, .. }) => "got removed",
            EventKind::Crew(Released { .. }) => "left",
            _ => "reconnected",
        };
        Some((Gravity::SeatChange, outcome))
    })
}

/// The relics that others took. One pick is named, and more are counted.
fn picks(missed: RecapEvents) -> Vec<Option<RecapFact>> {
    let picked = missed.game_events(|kind| matches!(kind, GameEventKind::RelicPicked { .. }));
    let (mine, theirs) = (missed.about_me(picked.clone()), missed.about_others(picked));
    let titles = |picks: &[&EventLine]| {
        let title = |told: &&EventLine| match game_kind(told)? {
            GameEventKind::RelicPicked { relic, rank } => Some(relic.ranked_title(*rank)),
            _ => None,
        };
        picks.iter().filter_map(title).collect::<Vec<_>>()
    };
    let taken = match &titles(&theirs)[..] {
        [only] => only.clone(),
        all => format!("{} relics", all.len()),
    };
    vec![
        RecapFact::of(Gravity::YourSeat, &mine, format!("Your character took {}.", list(&titles(&mine)))),
        RecapFact::of(Gravity::CrewPick, &theirs, format!("{} took {taken}.", list(&names(&theirs)))),
    ]
}

/// The last line that names the player, and the last line of all.
fn chat(missed: RecapEvents, my_name: &str) -> Vec<Option<RecapFact>> {
    let said = missed.about_others(missed.crew_events(|kind| matches!(kind, CrewEventKind::Said { .. })));
    let calls = missed.about_others(missed.crew_events(|kind| matches!(kind, CrewEventKind::Called { .. })));
    let Some((last, earlier)) = said.split_last() else { return vec![RecapFact::quoting_last(Gravity::Said, &calls)] };
    let names_me = |told: &&EventLine| match &told.event.what {
        EventKind::Crew(CrewEventKind::Said { text }) => mentions(text, my_name),
        _ => false,
    };
    let to_me: Vec<_> = earlier.iter().copied().filter(|told| names_me(told) && !names_me(last)).collect();
    let count = if earlier.is_empty() { String::new() } else { format!("{} lines of chat, ending with ", said.len()) };
    let quoted = to_me.last().and_then(|told| RecapFact::of(Gravity::Said, &[told], format!("{} ·", told.text)));
    vec![quoted, RecapFact::of(Gravity::Said, &said, count + &last.text)]
}

/// A name counts only as a word of its own, so that "bomb" does not name Bo.
fn mentions(text: &str, name: &str) -> bool {
    let (text, name) = (text.to_lowercase(), name.to_lowercase());
    text.match_indices(&name).any(|(start, _)| {
        let (before, after) = (text[..start].chars().next_back(), text[start + name.len()..].chars().next());
        !before.into_iter().chain(after).any(char::is_alphanumeric)
    })
}
