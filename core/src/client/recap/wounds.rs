//! What hurt the player's character, and how much.

use std::cmp::Reverse;
use std::time::Duration;

use crate::client::event_text::damage_source_name;
use crate::client::recap_content::{Gravity, RecapFact, RecapMoment};
use crate::client::{LineTone, capitalised};
use crate::game::DamageSource;
use crate::protocol::Wound;

/// A smaller loss is told only if there is room.
const GRAVE_FROM: u64 = 10;
const SOURCES_NAMED: usize = 2;
/// Wounds this close together are one moment of a replay.
const FLURRY: Duration = Duration::from_secs(1);

/// "You lost 54 health: 30 to a Brute, 24 to crawlers."
pub fn fact(wounds: &[Wound]) -> Option<RecapFact> {
    let mut sources: Vec<(DamageSource, u64)> = Vec::new();
    for wound in wounds {
        match sources.iter_mut().find(|(by, _)| *by == wound.by) {
            Some((_, sum)) => *sum += u64::from(wound.amount),
            None => sources.push((wound.by, wound.amount.into())),
        }
    }
    sources.sort_by_key(|&(_, sum)| Reverse(sum));
    let total: u64 = sources.iter().map(|(_, sum)| sum).sum();
    let text = match sources[..] {
        [] => return None,
        [(only, _)] => format!("You lost {total} health to {}.", name(only)),
        _ => {
            let (named, rest) =
                sources.split_at(if sources.len() == SOURCES_NAMED + 1 { sources.len() } else { SOURCES_NAMED });
            let rest =
                (!rest.is_empty()).then(|| format!("{} to others", rest.iter().map(|(_, sum)| sum).sum::<u64>()));
            let parts: Vec<_> = named.iter().map(|&(by, sum)| format!("{sum} to {}", name(by))).chain(rest).collect();
            format!("You lost {total} health: {}.", parts.join(", "))
        }
    };
    Some(RecapFact {
        gravity: if total < GRAVE_FROM { Gravity::YourScratches } else { Gravity::YourWounds },
        text,
        sources: Vec::new(),
        moments: worst_moment(wounds).into_iter().collect(),
    })
}

fn name(by: DamageSource) -> String {
    match by {
        DamageSource::Enemy { enemy } if enemy.is_common() => format!("{}s", enemy.title().to_lowercase()),
        _ => damage_source_name(by),
    }
}

fn worst_moment(wounds: &[Wound]) -> Option<RecapMoment> {
    let flurry = |first: usize| {
        let close = wounds[first..].iter().take_while(|wound| wound.tick.since(wounds[first].tick) < FLURRY);
        close.take(64).map(|wound| u32::from(wound.amount)).sum::<u32>()
    };
    let worst = wounds[(0..wounds.len()).rev().max_by_key(|&first| flurry(first))?];
    Some(RecapMoment {
        tick: worst.tick,
        text: format!("{} hurt you.", capitalised(name(worst.by))),
        tone: LineTone::Danger,
    })
}
