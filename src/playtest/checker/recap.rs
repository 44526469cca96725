//! Holding a recap's words against the events that they claim to stand on.

use strum::IntoEnumIterator;

use super::invariant::{Invariant, Verdict};
use crate::client::{Recap, RecapLine, SeatView};
use crate::game::{GameEventKind, Relic};
use crate::protocol::{CrewEventKind, Event, EventKind, Roster};

const MOST_LINES: usize = 7;

pub(super) fn check_lines(recap: &Recap, seated: Option<&SeatView>, roster: &Roster) -> Verdict {
    let demand =
        |holds, line: &RecapLine, fault| Invariant::RecapBacked.demand(holds, || format!("{:?} {fault}", line.text));
    let [heading, _lead, body @ .., present] = &recap.lines[..] else {
        return Err(Invariant::RecapBacked.broken("the recap lacks its heading, its lead or its last line"));
    };
    demand(recap.lines.len() <= MOST_LINES, heading, "has too many lines")?;
    for line in body {
        let find = |seq| recap.events.iter().map(|told| &told.event).find(|event| event.seq == seq);
        let sources: Vec<&Event> = line.sources.iter().copied().map(find).collect::<Option<_>>().unwrap_or_default();
        // Wounds are not events. `playtest::tests::recaps` holds them against the world.
        let is_only_wounds = line.text.starts_with("You lost ") && line.text.matches('.').count() == 1;
        demand(!sources.is_empty() || is_only_wounds, line, "stands on no event of the gap")?;
        demand(names_are_backed(line, &sources, roster), line, "names someone who is in none of its events")?;
        let rolled = sources.iter().map(|event| match event.what {
            EventKind::Game(GameEventKind::CartRolled { metres }) => u32::from(metres),
            _ => 0,
        });
        let claimed = number_after("The cart rolled ", &line.text).filter(|_| !quotes_chat(&sources));
        demand(claimed.is_none_or(|metres| metres == rolled.sum::<u32>()), line, "has the wrong distance")?;
    }
    let health = seated.and_then(|seated| seated.scene.view.hero(seated.seat)).map(|hero| hero.health.into());
    let claimed = number_after("Now: you have ", &present.text);
    demand(claimed.is_none() || claimed == health, present, "has the wrong health")
}

fn number_after(lead: &str, text: &str) -> Option<u32> {
    text.split_once(lead)?.1.split(' ').next()?.parse().ok()
}

fn quotes_chat(sources: &[&Event]) -> bool {
    sources.iter().any(|event| matches!(event.what, EventKind::Crew(CrewEventKind::Said { .. })))
}

fn names_are_backed(line: &RecapLine, sources: &[&Event], roster: &Roster) -> bool {
    let people = || sources.iter().flat_map(|event| [&event.who, &event.other]).flatten();
    // A bot is called Cinder, and a relic Cinder Boots.
    let text = Relic::iter().fold(line.text.clone(), |text, relic| text.replace(relic.title(), ""));
    let mut words = text.split(|c: char| !c.is_alphanumeric());
    let is_name = |word: &str| roster.members.iter().any(|member| &*member.name == word);
    quotes_chat(sources) || words.all(|word| !is_name(word) || people().any(|person| person.name.contains(word)))
}
