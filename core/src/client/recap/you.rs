//! What happened to the player's own character and seat.

use std::collections::BTreeMap;
use std::time::Duration;

use super::source::{RecapEvents, game_kind, is_kind, list, names, times};
use crate::client::EventLine;
use crate::client::event_text::{an_item, enemies};
use crate::client::recap_content::{Gravity, RecapFact};
use crate::game::GameEventKind::{self, Died, Downed, Freed, Pinned, Respawned, Revived};
use crate::game::{Control, EnemyKind};
use crate::protocol::{AbsencePolicy, CrewEventKind, EventKind, VoteTopic, spoken};

pub fn facts(missed: RecapEvents) -> Vec<Option<RecapFact>> {
    let mine = |wanted: fn(&GameEventKind) -> bool| missed.about_me(missed.game_events(wanted));
    let passed_votes = missed.crew_events(|kind| matches!(kind, CrewEventKind::VoteClosed { passed: true, .. }));
    let of_seat = |events: Vec<&EventLine>| RecapFact::quoting_last(Gravity::YourSeat, &events);
    vec![
        falls(&mine(|kind| matches!(kind, Downed { .. } | Revived | Died | Respawned))),
        pins(&missed.about_me(missed.pins())),
        of_seat(mine(|kind| matches!(kind, GameEventKind::Withdrew | GameEventKind::Retired))),
        of_seat(missed.involving_me(missed.game_events(|kind| *kind == GameEventKind::KeyTaken))),
        of_seat(mine(|kind| matches!(kind, GameEventKind::KeyDropped | GameEventKind::KeyFound))),
        of_seat(missed.involving_me(passed_votes)),
        deputy(missed),
    ]
}

/// "A Brute knocked you down. Ana got you back up 6 s later."
fn episode(events: &[&EventLine]) -> String {
    let sentence = |(place, told): (usize, &&EventLine)| match told.event.tick.since(events[0].event.tick) {
        wait if place == 1 && wait >= Duration::from_secs(1) => {
            format!("{} {} later.", told.text.trim_end_matches('.'), spoken(wait))
        }
        _ => told.text.clone(),
    };
    events.iter().enumerate().take(3).map(sentence).collect::<Vec<_>>().join(" ")
}

/// The last time that the player was downed, and what followed. Earlier falls are only counted.
fn falls(events: &[&EventLine]) -> Option<RecapFact> {
    let is_down = |told: &&EventLine| is_kind(told, |kind| matches!(kind, Downed { .. }));
    let (earlier, last) = events.split_at(events.iter().rposition(is_down).unwrap_or(0));
    let deaths = |events: &[&EventLine]| events.iter().filter(|told| is_kind(told, |kind| *kind == Died)).count();
    let before = match (events.iter().copied().filter(is_down).count(), deaths(earlier)) {
        (..2, 0) => String::new(),
        (..2, _) => "You bled out, and came back. ".to_owned(),
        (downs, 0) => format!("You went down{}. The last time: ", times(downs)),
        (downs, _) => format!("You went down{} and died{}. The last time: ", times(downs), times(deaths(events))),
    };
    RecapFact::of(Gravity::YourFall, events, before + &episode(last))
}

fn pins(events: &[&EventLine]) -> Option<RecapFact> {
    let last = events.iter().rposition(|told| is_kind(told, |kind| *kind == Pinned)).unwrap_or(0);
    RecapFact::of(Gravity::YourFall, &events[last..], episode(&events[last..]))
}

/// A deputy is news only for what a leader alone may do.
fn deputy(missed: RecapEvents) -> Option<RecapFact> {
    let lent = missed.involving_me(missed.crew_events(|kind| *kind == CrewEventKind::LeadLent));
    let call = *missed.game_events(|kind| *kind == GameEventKind::ExtractionBegan).first()?;
    let deputy = lent.into_iter().rfind(|told| told.event.seq < call.event.seq && told.event.who == call.event.who)?;
    RecapFact::of(Gravity::YourSeat, &[deputy], format!("{} led in your place.", list(&names(&[deputy]))))
}

/// What the player's character did without them.
pub fn deeds(missed: RecapEvents, policy: AbsencePolicy) -> Option<RecapFact> {
    let kills = missed
        .about_me(missed.game_events(|kind| matches!(kind, GameEventKind::Slew { by, .. } if *by != Control::Player)));
    let revives = missed.involving_me(missed.game_events(|kind| *kind == Revived));
    let frees = missed.involving_me(missed.game_events(|kind| *kind == Freed));
    let items = missed.about_me(
        missed.game_events(|kind| matches!(kind, GameEventKind::ItemFound { .. } | GameEventKind::ItemUsed { .. })),
    );
    let sources = [&kills[..], &revives, &frees, &items].concat();

    let (mut killed, mut gained, mut spent) = (BTreeMap::<EnemyKind, u32>::new(), Vec::new(), Vec::new());
    for kind in sources.iter().filter_map(|entry| game_kind(entry)) {
        match *kind {
            GameEventKind::Slew { enemy, count, .. } => *killed.entry(enemy).or_default() += u32::from(count),
            GameEventKind::ItemFound { item } => gained.push(an_item(item)),
            GameEventKind::ItemUsed { item } => spent.push(an_item(item)),
            _ => {}
        }
    }
    let killed = match killed.len() {
        ..=1 => killed.into_iter().map(|(enemy, count)| enemies(enemy, count)).collect(),
        _ => vec![format!("{} enemies", killed.values().map(|&count| u64::from(count)).sum::<u64>())],
    };
    let (revived, freed) = (names(&revives), names(&frees));
    let clauses =
        [("killed", &killed), ("revived", &revived), ("freed", &freed), ("picked up", &gained), ("used", &spent)];
    let non_empty = clauses.into_iter().filter(|(_, things)| !things.is_empty());
    let mut clauses: Vec<_> = non_empty.map(|(verb, things)| format!("{verb} {}", list(things))).collect();
    if spent.is_empty() {
        clauses.push("spent none of your supplies".to_owned());
    }
    // The autopilot never uses items, so a used item was a bot's doing or the player's last key before the drop.
    let is_autopilot = spent.is_empty() && had_autopilot(missed, policy);
    let driver = if is_autopilot { "The autopilot" } else { "Your character" };
    let gravity = if revives.is_empty() && frees.is_empty() { Gravity::YourDeeds } else { Gravity::YourSeat };
    RecapFact::of(gravity, &sources, format!("{driver} {}.", list(&clauses)))
}

/// Whether it was the autopilot that had the character throughout, and not a bot or nobody.
fn had_autopilot(missed: RecapEvents, policy: AbsencePolicy) -> bool {
    let ends_wait =
        EventKind::Crew(CrewEventKind::VoteClosed { motion: VoteTopic::StopWaiting { seat: missed.me }, passed: true });
    matches!(policy, AbsencePolicy::Autopilot | AbsencePolicy::Withdraw)
        && !missed.events.iter().any(|told| told.event.what == ends_wait)
}

/// Rewords a missed event that says "You" of something that the player's character did by itself.
pub fn credit_stand_in(told: &mut EventLine, earlier: RecapEvents, policy: Option<AbsencePolicy>) {
    use GameEventKind::{CoalDelivered, GateOpened, ItemFound, KeyFound, RailCleared, SiteWorked};
    let doer = match game_kind(told) {
        Some(Revived | Freed) => &told.event.other,
        Some(
            CoalDelivered { .. } | GateOpened { .. } | ItemFound { .. } | KeyFound | RailCleared | SiteWorked { .. },
        ) => &told.event.who,
        _ => return,
    };
    if let Some(deed) = told.text.strip_prefix("You ").filter(|_| earlier.is_me(doer)) {
        let is_autopilot = policy.is_some_and(|policy| had_autopilot(earlier, policy));
        told.text = format!("Your {} {deed}", if is_autopilot { "autopilot" } else { "character" });
    }
}
