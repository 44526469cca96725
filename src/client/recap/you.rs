//! The recap's lines about the player's own character and seat.

use std::collections::BTreeMap;
use std::time::Duration;

use super::source::{RecapEvents, game_kind, list, names, times};
use crate::client::RecapLine;
use crate::client::event_text::{an_item, enemies};
use crate::game::{Control, GameEventKind};
use crate::protocol::{CrewEventKind, spoken};

/// The last time that the player was downed or pinned, and what followed. Earlier downs are only counted.
pub fn downs(missed: RecapEvents) -> RecapLine {
    let mut line = RecapLine::default();
    let times_down = missed.about_me(missed.game_events(|kind| matches!(kind, GameEventKind::Downed { .. })));
    let deaths = missed.about_me(missed.game_events(|kind| *kind == GameEventKind::Died));
    let life_changes = missed.about_me(missed.game_events(|kind| {
        matches!(
            kind,
            GameEventKind::Downed { .. }
                | GameEventKind::Revived
                | GameEventKind::Died
                | GameEventKind::Respawned
                | GameEventKind::Pinned
                | GameEventKind::Freed
        )
    }));
    let last_of = |wanted: fn(&GameEventKind) -> bool| {
        life_changes.iter().rposition(|entry| game_kind(entry).is_some_and(wanted))
    };
    let start =
        last_of(|kind| matches!(kind, GameEventKind::Downed { .. })).or(last_of(|kind| *kind == GameEventKind::Pinned));
    let last_down = &life_changes[start.unwrap_or(0)..];
    if times_down.len() > 1 {
        let died = if deaths.is_empty() { String::new() } else { format!(" and died{}", times(deaths.len())) };
        line.add_sentence(
            &[&times_down[..], &deaths].concat(),
            format!("You went down{}{died}. The last time:", times(times_down.len())),
        );
    }
    for (place, entry) in last_down.iter().enumerate().take(3) {
        let wait = entry.event.tick.since(last_down[place.saturating_sub(1)].event.tick);
        if place == 1 && wait >= Duration::from_secs(1) {
            line.add_sentence(&[entry], format!("{} {} later.", entry.text.trim_end_matches('.'), spoken(wait)));
        } else {
            line.quote_last(&[entry]);
        }
    }
    line.quote_last(
        &missed.about_me(missed.game_events(|kind| matches!(kind, GameEventKind::Withdrew | GameEventKind::Retired))),
    );
    line
}

/// What the player's character did without them.
pub fn character_actions(missed: RecapEvents) -> RecapLine {
    let kills = missed
        .about_me(missed.game_events(|kind| matches!(kind, GameEventKind::Slew { by, .. } if *by != Control::Player)));
    let revives = missed.involving_me(missed.game_events(|kind| *kind == GameEventKind::Revived));
    let found = missed.about_me(missed.game_events(|kind| matches!(kind, GameEventKind::ItemFound { .. })));
    let used = missed.about_me(missed.game_events(|kind| matches!(kind, GameEventKind::ItemUsed { .. })));
    let sources = [&kills[..], &revives, &found, &used].concat();

    let (mut killed, mut by_bot, mut gained, mut spent) = (BTreeMap::new(), false, Vec::new(), Vec::new());
    for kind in sources.iter().filter_map(|entry| game_kind(entry)) {
        match *kind {
            GameEventKind::Slew { enemy, count, by } => {
                killed
                    .entry(enemy)
                    .and_modify(|sum: &mut u32| *sum = sum.saturating_add(count.into()))
                    .or_insert(count.into());
                by_bot |= by != Control::Autopilot;
            }
            GameEventKind::ItemFound { item } => gained.push(an_item(item)),
            GameEventKind::ItemUsed { item } => spent.push(an_item(item)),
            _ => {}
        }
    }
    let killed: Vec<_> = killed.into_iter().rev().map(|(enemy, count)| enemies(enemy, count)).collect();
    let clauses = [("killed", &killed), ("revived", &names(&revives)), ("picked up", &gained), ("used", &spent)];
    let non_empty = clauses.into_iter().filter(|(_, things)| !things.is_empty());
    let mut clauses: Vec<_> = non_empty.map(|(verb, things)| format!("{verb} {}", list(things))).collect();
    if spent.is_empty() {
        clauses.push("spent none of your supplies".to_owned());
    }
    // The autopilot never uses items, so a used item was a bot's doing or the player's last key before the drop.
    let driver = if by_bot || !spent.is_empty() || kills.is_empty() { "Your character" } else { "The autopilot" };
    let mut line = RecapLine::default();
    line.add_sentence(&sources, format!("{driver} {}.", list(&clauses)));
    line
}

/// What the crew did about the absence.
pub fn crew_actions(missed: RecapEvents) -> RecapLine {
    let mut line = RecapLine::default();
    line.quote_last(&missed.involving_me(missed.game_events(|kind| *kind == GameEventKind::KeyTaken)));
    line.quote_last(&missed.about_me(missed.game_events(|kind| *kind == GameEventKind::KeyDropped)));
    line.quote_last(
        &missed.involving_me(missed.crew_events(|kind| matches!(kind, CrewEventKind::VoteClosed { passed: true, .. }))),
    );
    let acting_leaders = missed.involving_me(missed.crew_events(|kind| *kind == CrewEventKind::LeadLent));
    line.add_sentence(&acting_leaders, format!("{} led in your place.", list(&names(&acting_leaders))));
    line
}
