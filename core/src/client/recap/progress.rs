//! How the run moved on: its fights, its milestones, the crew's choices and the cart.

use std::collections::BTreeMap;

use super::source::{RecapEvents, game_kind, is_kind, list};
use crate::client::event_text::enemies;
use crate::client::recap_content::{Gravity, RecapFact};
use crate::client::{EventLine, LineTone, capitalised};
use crate::game::GameEventKind::{self, *};
use crate::game::{EnemyKind, Outcome, Throttle, is_printable};

/// The world reports distance 10 m at a time, and nearly all of one report may date from before the gap.
const WORTH_TELLING_METRES: u64 = 11;

/// Whether enemies were close when the gap began, if that is known, and whether they are now.
#[derive(Clone, Copy)]
pub struct FightState {
    pub before: Option<bool>,
    pub now: bool,
}

pub fn facts(missed: RecapEvents, fight_state: FightState) -> Vec<Option<RecapFact>> {
    let last =
        |gravity, wanted: fn(&GameEventKind) -> bool| RecapFact::quoting_last(gravity, &missed.game_events(wanted));
    let mut restarts: Vec<_> = missed.events.iter().filter(|told| told.event.what.is_host_restart()).collect();
    // The last that lost play or, if none did, the last.
    restarts.sort_by_key(|told| told.tone == LineTone::Danger);
    let lost_play = restarts.last().is_some_and(|told| told.tone == LineTone::Danger);
    let others = vec![
        RecapFact::quoting_last(if lost_play { Gravity::PlayUndone } else { Gravity::HostRestart }, &restarts),
        broken_segments(missed),
        fight(missed, fight_state),
        fittings(missed),
        last(
            Gravity::Milestone,
            |kind| matches!(kind, Incident { incident } if *incident != crate::game::Incident::RubbleFell),
        ),
        last(Gravity::Obstacle, |kind| matches!(kind, BossStaggered { .. })),
        last(Gravity::CrewChoice, |kind| matches!(kind, GalleryChosen { .. })),
        last(Gravity::CrewChoice, |kind| matches!(kind, TrackChosen { .. })),
        last(Gravity::CrewChoice, |kind| matches!(kind, SegmentMended { .. })),
        last(Gravity::Obstacle, |kind| matches!(kind, GateOpened { .. } | RailCleared)),
        RecapFact::quoting_last(Gravity::Obstacle, &missed.about_others(missed.game_events(|kind| *kind == KeyFound))),
        last(Gravity::Mine, |kind| matches!(kind, MineWoke { .. })),
        last(Gravity::Mine, |kind| matches!(kind, CoalStolen { .. })),
        throttle(missed),
        distance(missed),
    ];
    [bosses(missed), milestones(missed), sites(missed), others].concat()
}

fn bosses(missed: RecapEvents) -> Vec<Option<RecapFact>> {
    let mut each: BTreeMap<EnemyKind, Vec<&EventLine>> = BTreeMap::new();
    for told in missed.events {
        if let Some(&(EliteAppeared { enemy } | Slew { enemy, .. })) = game_kind(told)
            && enemy.is_boss()
        {
            each.entry(enemy).or_default().push(told);
        }
    }
    let fact = |(boss, events): (EnemyKind, Vec<&EventLine>)| {
        let came = events.iter().any(|told| is_kind(told, |kind| matches!(kind, EliteAppeared { .. })));
        let fell = events.iter().any(|told| is_kind(told, |kind| matches!(kind, Slew { .. })));
        let did = match (came, fell) {
            (true, true) => "came, and was killed",
            (true, false) => "came",
            (false, _) => "was killed",
        };
        RecapFact::of(Gravity::Boss, &events, format!("The {} {did}.", boss.title()))
    };
    each.into_iter().map(fact).collect()
}

fn broken_segments(missed: RecapEvents) -> Option<RecapFact> {
    match &missed.game_events(|kind| matches!(kind, SegmentBroke { .. }))[..] {
        one @ [_] => RecapFact::quoting_last(Gravity::CartBroke, one),
        all => RecapFact::of(Gravity::CartBroke, all, format!("{} segments of the cart broke.", all.len())),
    }
}

/// The last two of: reaching camp, a new map and the extraction.
fn milestones(missed: RecapEvents) -> Vec<Option<RecapFact>> {
    let steps = missed.game_events(|kind| matches!(kind, CampReached { .. } | MapBegan { .. } | ExtractionBegan));
    let fact = |told: &&EventLine| match game_kind(told) {
        Some(ExtractionBegan) => RecapFact::of(Gravity::Milestone, &[told], "The extraction began."),
        _ => RecapFact::quoting_last(Gravity::Milestone, &[told]),
    };
    steps[steps.len().saturating_sub(2)..].iter().map(fact).collect()
}

/// What came, and whether the fight is over.
fn fight(missed: RecapEvents, state: FightState) -> Option<RecapFact> {
    let waves = missed.game_events(|kind| matches!(kind, WaveComing { .. }));
    let elites = missed.game_events(|kind| matches!(kind, EliteAppeared { enemy } if !enemy.is_boss()));
    let kills = missed.game_events(|kind| matches!(kind, Slew { .. }));
    let mut came = match waves.iter().filter_map(|told| game_kind(told)).collect::<Vec<_>>()[..] {
        [] => Vec::new(),
        [WaveComing { from_behind: true }] => vec!["a wave from behind".to_owned()],
        [_] => vec!["a wave from ahead".to_owned()],
        _ => vec![format!("{} waves", waves.len())],
    };
    match elites.iter().filter_map(|told| game_kind(told)).collect::<Vec<_>>()[..] {
        [] => {}
        [&EliteAppeared { enemy }] => came.push(enemies(enemy, 1)),
        _ => came.push(format!("{} elites", elites.len())),
    }
    let arrivals = [&waves[..], &elites].concat();
    // Enemies that were announced after the last kill are still on their way.
    let last_arrival = arrivals.iter().map(|told| told.event.seq).max();
    let last_kill = &kills[kills.len().saturating_sub(1)..];
    let is_lost =
        !missed.game_events(|kind| matches!(kind, RunEnded { outcome } if *outcome != Outcome::Won)).is_empty();
    let is_over = !state.now && !is_lost && last_kill.iter().any(|kill| Some(kill.event.seq) > last_arrival);
    let text = match (came.is_empty(), is_over, state.before) {
        (true, true, Some(true)) => {
            return RecapFact::of(Gravity::Fight, last_kill, "The fight that you left is over.");
        }
        (true, false, Some(false)) if state.now => return RecapFact::of(Gravity::Fight, last_kill, "A fight began."),
        (true, ..) => return None,
        (false, true, _) => format!("The crew beat off {}.", list(&came)),
        (false, false, Some(false)) if state.now => format!("A fight began: {}.", list(&came)),
        (false, false, _)
            if let [wave] = &came[..]
                && let Some(side) = wave.strip_prefix("a wave ") =>
        {
            format!("A wave attacked {side}.")
        }
        (false, false, _) => format!("{} attacked.", capitalised(list(&came))),
    };
    RecapFact::of(Gravity::Fight, &arrivals, text)
}

/// The last two sites that were worked.
fn sites(missed: RecapEvents) -> Vec<Option<RecapFact>> {
    let worked = missed.game_events(|kind| matches!(kind, SiteWorked { .. }));
    let fact = |told: &&EventLine| RecapFact::quoting_last(Gravity::Gain, &[told]);
    worked[worked.len().saturating_sub(2)..].iter().map(fact).collect()
}

/// A fire that was left steady is no news.
fn throttle(missed: RecapEvents) -> Option<RecapFact> {
    let last = *missed.game_events(|kind| matches!(kind, ThrottleSet { .. } | BossScalded)).last()?;
    let is_news = is_kind(last, |kind| matches!(kind, ThrottleSet { throttle } if *throttle != Throttle::Steady));
    RecapFact::quoting_last(Gravity::Mine, &[last]).filter(|_| is_news)
}

fn fittings(missed: RecapEvents) -> Option<RecapFact> {
    let fitted = missed.game_events(|kind| matches!(kind, Fitted { .. }));
    let title = |told: &&EventLine| match game_kind(told)? {
        Fitted { fitting } => Some(format!("the {}", fitting.title())),
        _ => None,
    };
    let titles: Vec<_> = fitted.iter().filter_map(title).collect();
    RecapFact::of(Gravity::CrewChoice, &fitted, format!("The cart got {}.", list(&titles)))
}

fn distance(missed: RecapEvents) -> Option<RecapFact> {
    let events = missed.game_events(|kind| matches!(kind, CartRolled { .. } | CheckpointPassed { .. }));
    let (mut rolled, mut passed) = (0_u64, None);
    for kind in events.iter().filter_map(|told| game_kind(told)) {
        match kind {
            CartRolled { metres } => rolled += u64::from(*metres),
            CheckpointPassed { name } => passed = Some(name.replace(|c| !is_printable(c), "")),
            _ => {}
        }
    }
    let distance = (rolled >= WORTH_TELLING_METRES).then(|| format!("rolled {rolled} m"));
    let clauses = [distance, passed.map(|name| format!("passed {name}"))];
    let clauses: Vec<_> = clauses.into_iter().flatten().collect();
    RecapFact::of(Gravity::Cart, &events, format!("The cart {}.", list(&clauses))).filter(|_| !clauses.is_empty())
}
