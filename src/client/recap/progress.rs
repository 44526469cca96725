//! The recap's lines about the run's progress.

use super::source::{RecapEvents, game_kind, list};
use crate::client::RecapLine;
use crate::game::{EnemyKind, GameEventKind};

/// The last two of: reaching camp, a new map, the extraction, the boss's death and the end.
pub fn milestones(missed: RecapEvents) -> RecapLine {
    let steps = missed.game_events(|kind| {
        matches!(
            kind,
            GameEventKind::CampReached { .. }
                | GameEventKind::MapBegan { .. }
                | GameEventKind::ExtractionBegan
                | GameEventKind::Slew { enemy: EnemyKind::Boss, .. }
                | GameEventKind::RunEnded { .. }
        )
    });
    let mut line = RecapLine::default();
    for entry in &steps[steps.len().saturating_sub(2)..] {
        match game_kind(entry) {
            Some(GameEventKind::ExtractionBegan) => line.add_sentence(&[entry], "The extraction began."),
            _ => line.quote_last(&[entry]),
        }
    }
    line
}

pub fn cart(missed: RecapEvents) -> RecapLine {
    let events = missed.game_events(|kind| {
        matches!(
            kind,
            GameEventKind::CartRolled { .. }
                | GameEventKind::CheckpointPassed { .. }
                | GameEventKind::SegmentBroke { .. }
        )
    });
    let (mut rolled, mut passed, mut broken) = (0_u64, None, 0);
    for kind in events.iter().filter_map(|entry| game_kind(entry)) {
        match kind {
            GameEventKind::CartRolled { metres } => rolled += u64::from(*metres),
            GameEventKind::CheckpointPassed { name } => passed = Some(name),
            _ => broken += 1,
        }
    }
    let printable = |name: &String| name.replace(|c| !crate::game::is_printable(c), "");
    let clauses = [
        (rolled > 0).then(|| format!("rolled {rolled} m")),
        passed.map(|name| format!("passed {}", printable(name))),
        (broken == 1).then(|| "lost a segment".to_owned()),
        (broken > 1).then(|| format!("lost {broken} segments")),
    ];
    let clauses: Vec<_> = clauses.into_iter().flatten().collect();
    let mut line = RecapLine::default();
    if !clauses.is_empty() {
        line.add_sentence(&events, format!("The cart {}.", list(&clauses)));
    }
    line
}

/// The last key found or gate opened, and the last track chosen or rubble cleared.
pub fn obstacles(missed: RecapEvents) -> RecapLine {
    let mut line = RecapLine::default();
    line.quote_last(
        &missed.game_events(|kind| matches!(kind, GameEventKind::KeyFound | GameEventKind::GateOpened { .. })),
    );
    line.quote_last(
        &missed.game_events(|kind| matches!(kind, GameEventKind::TrackChosen { .. } | GameEventKind::RailCleared)),
    );
    line
}
