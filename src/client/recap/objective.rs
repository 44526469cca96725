//! The recap's lines about the haul.

use super::passage::{RecapSource, deed, list};
use crate::client::RecapLine;
use crate::game::{EnemyKind, GameEventKind};

/// Camps, new maps, the lift and the end.
pub fn journey(gap: RecapSource) -> RecapLine {
    let steps = gap.deeds(|deed| {
        matches!(
            deed,
            GameEventKind::CampReached { .. }
                | GameEventKind::MapBegan { .. }
                | GameEventKind::ExtractionBegan
                | GameEventKind::Slew { enemy: EnemyKind::Boss, .. }
                | GameEventKind::RunEnded { .. }
        )
    });
    let mut line = RecapLine::default();
    for told in &steps[steps.len().saturating_sub(2)..] {
        match deed(told) {
            Some(GameEventKind::ExtractionBegan) => line.say(&[told], "The extraction began."),
            _ => line.quote_last(&[told]),
        }
    }
    line
}

pub fn cart(gap: RecapSource) -> RecapLine {
    let events = gap.deeds(|deed| {
        matches!(
            deed,
            GameEventKind::CartRolled { .. }
                | GameEventKind::CheckpointPassed { .. }
                | GameEventKind::SegmentBroke { .. }
        )
    });
    let (mut rolled, mut passed, mut broken) = (0_u64, None, 0);
    for deed in events.iter().filter_map(|told| deed(told)) {
        match deed {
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
        line.say(&events, format!("The cart {}.", list(&clauses)));
    }
    line
}

/// The last gate, or the key that will open the next, and the track taken.
pub fn obstacles(gap: RecapSource) -> RecapLine {
    let mut line = RecapLine::default();
    line.quote_last(&gap.deeds(|deed| matches!(deed, GameEventKind::KeyFound | GameEventKind::GateOpened { .. })));
    line.quote_last(&gap.deeds(|deed| matches!(deed, GameEventKind::TrackChosen { .. } | GameEventKind::RailCleared)));
    line
}
