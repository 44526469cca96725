//! Animates a step across the terminal cells between two tiles.

use std::time::Duration;

use super::pictures::{SpriteLiftedFoot, SpritePose};
use super::placement::{ActorId, leans, place_actors};
use super::viewport::{CellOffset, Zoom};
use crate::client::SeatView;
use crate::game::Pos;
use crate::protocol::Moment;

/// A step at walking pace, so that one runs into the next.
const STEP: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
struct StepAnimation {
    from: Pos,
    to: Pos,
    began: Moment,
    faces_west: bool,
    /// In half tiles.
    lean: (i8, i8),
}

impl StepAnimation {
    fn time_left(&self, now: Moment) -> Duration {
        if self.from.steps_to(self.to) == 1 { STEP.saturating_sub(now.since(self.began)) } else { Duration::ZERO }
    }
}

/// The latest step of everything that moves.
#[derive(Default)]
pub struct StepAnimations(std::collections::BTreeMap<ActorId, StepAnimation>);

impl StepAnimations {
    pub fn observe(&mut self, seated: &SeatView, now: Moment) {
        let placed = place_actors(seated);
        let lean_of = leans(seated, &placed);
        let step = |(&actor, &to): (&ActorId, &Pos)| {
            let lean = lean_of(actor, to);
            let first = StepAnimation { from: to, to, began: now, faces_west: false, lean };
            let last = self.0.get(&actor).map_or(first, |&last| StepAnimation { lean, ..last });
            let faces_west = if to.x == last.to.x { last.faces_west } else { to.x < last.to.x };
            (
                actor,
                if to == last.to { last } else { StepAnimation { from: last.to, to, began: now, faces_west, lean } },
            )
        };
        self.0 = placed.iter().map(step).collect();
    }

    /// The tile on which an actor is drawn, if it is on the map.
    pub fn pos(&self, actor: ActorId) -> Option<Pos> {
        self.0.get(&actor).map(|step| step.to)
    }

    pub fn is_running(&self, now: Moment) -> bool {
        self.0.values().any(|step| !step.time_left(now).is_zero())
    }

    /// How far an actor is drawn short of its tile. A step covers its first cell at once, so no key seems late.
    pub fn lag(&self, actor: ActorId, zoom: Zoom, now: Moment) -> CellOffset {
        let Some(step) = self.0.get(&actor).filter(|_| zoom == Zoom::Near) else { return (0, 0) };
        let along = |from: i16, to: i16, cells: u16| {
            let left = (u128::from(cells) * step.time_left(now).as_millis()).saturating_sub(1) / STEP.as_millis();
            from.cmp(&to) as i32 * left as i32
        };
        let (columns, rows) = zoom.tile_size();
        (along(step.from.x, step.to.x, columns), along(step.from.y, step.to.y, rows))
    }

    /// The same, with the half tile by which it stands aside for a neighbour.
    pub fn shift(&self, actor: ActorId, zoom: Zoom, now: Moment) -> CellOffset {
        let ((x, y), (columns, rows)) = (self.lag(actor, zoom, now), zoom.tile_size());
        let (across, down) = self.0.get(&actor).filter(|_| zoom == Zoom::Near).map_or((0, 0), |step| step.lean);
        (x + i32::from(across) * i32::from(columns / 2), y + i32::from(down) * i32::from(rows / 2))
    }

    pub fn pose(&self, actor: ActorId, now: Moment) -> SpritePose {
        self.0.get(&actor).map_or_else(SpritePose::default, |step| {
            let left = step.time_left(now);
            let lifted = (!left.is_zero()).then_some(if left > STEP / 2 {
                SpriteLiftedFoot::Back
            } else {
                SpriteLiftedFoot::Front
            });
            SpritePose { faces_west: step.faces_west, lifted, ..SpritePose::default() }
        })
    }
}
