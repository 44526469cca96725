//! The recap's lines about the player's own character and seat.

use std::collections::BTreeMap;
use std::time::Duration;

use super::passage::{RecapSource, deed, list, names, times};
use crate::client::RecapLine;
use crate::client::event_text::{an_item, enemies};
use crate::game::{Control, GameEventKind};
use crate::protocol::{CrewEventKind, spoken};

/// The last fall and what came of it. Earlier ones are counted.
pub fn fate(gap: RecapSource) -> RecapLine {
    let mut line = RecapLine::default();
    let falls = gap.about_me(gap.deeds(|deed| matches!(deed, GameEventKind::Downed { .. })));
    let deaths = gap.about_me(gap.deeds(|deed| *deed == GameEventKind::Died));
    let turns = gap.about_me(gap.deeds(|deed| {
        matches!(
            deed,
            GameEventKind::Downed { .. }
                | GameEventKind::Revived
                | GameEventKind::Died
                | GameEventKind::Respawned
                | GameEventKind::Pinned
                | GameEventKind::Freed
        )
    }));
    let last_of = |wanted: fn(&GameEventKind) -> bool| turns.iter().rposition(|told| deed(told).is_some_and(wanted));
    let start =
        last_of(|deed| matches!(deed, GameEventKind::Downed { .. })).or(last_of(|deed| *deed == GameEventKind::Pinned));
    let spell = &turns[start.unwrap_or(0)..];
    if falls.len() > 1 {
        let died = if deaths.is_empty() { String::new() } else { format!(" and died{}", times(deaths.len())) };
        line.say(&[&falls[..], &deaths].concat(), format!("You went down{}{died}. The last time:", times(falls.len())));
    }
    for (place, told) in spell.iter().enumerate().take(3) {
        let wait = told.event.tick.since(spell[place.saturating_sub(1)].event.tick);
        if place == 1 && wait >= Duration::from_secs(1) {
            line.say(&[told], format!("{} {} later.", told.text.trim_end_matches('.'), spoken(wait)));
        } else {
            line.quote_last(&[told]);
        }
    }
    line.quote_last(&gap.about_me(gap.deeds(|deed| matches!(deed, GameEventKind::Withdrew | GameEventKind::Retired))));
    line
}

/// What was done in the player's name.
pub fn stand_in(gap: RecapSource) -> RecapLine {
    let kills =
        gap.about_me(gap.deeds(|deed| matches!(deed, GameEventKind::Slew { by, .. } if *by != Control::Player)));
    let revives = gap.involving_me(gap.deeds(|deed| *deed == GameEventKind::Revived));
    let found = gap.about_me(gap.deeds(|deed| matches!(deed, GameEventKind::ItemFound { .. })));
    let used = gap.about_me(gap.deeds(|deed| matches!(deed, GameEventKind::ItemUsed { .. })));
    let sources = [&kills[..], &revives, &found, &used].concat();

    let (mut slain, mut by_bot, mut gained, mut spent) = (BTreeMap::new(), false, Vec::new(), Vec::new());
    for deed in sources.iter().filter_map(|told| deed(told)) {
        match *deed {
            GameEventKind::Slew { enemy, count, by } => {
                slain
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
    let slain: Vec<_> = slain.into_iter().rev().map(|(enemy, count)| enemies(enemy, count)).collect();
    let clauses = [("killed", &slain), ("revived", &names(&revives)), ("picked up", &gained), ("used", &spent)];
    let told = clauses.into_iter().filter(|(_, things)| !things.is_empty());
    let mut clauses: Vec<_> = told.map(|(verb, things)| format!("{verb} {}", list(things))).collect();
    if spent.is_empty() {
        clauses.push("spent none of your supplies".to_owned());
    }
    // The autopilot uses no item: that was a bot, or the player's last key before the drop.
    let driver = if by_bot || !spent.is_empty() || kills.is_empty() { "Your character" } else { "The autopilot" };
    let mut line = RecapLine::default();
    line.say(&sources, format!("{driver} {}.", list(&clauses)));
    line
}

/// What the crew did about the absence.
pub fn standing(gap: RecapSource) -> RecapLine {
    let mut line = RecapLine::default();
    line.quote_last(&gap.involving_me(gap.deeds(|deed| *deed == GameEventKind::KeyTaken)));
    line.quote_last(&gap.about_me(gap.deeds(|deed| *deed == GameEventKind::KeyDropped)));
    line.quote_last(&gap.involving_me(gap.news(|news| matches!(news, CrewEventKind::VoteClosed { passed: true, .. }))));
    let deputies = gap.involving_me(gap.news(|news| *news == CrewEventKind::LeadLent));
    line.say(&deputies, format!("{} led in your place.", list(&names(&deputies))));
    line
}
