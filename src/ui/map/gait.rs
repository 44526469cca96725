//! A step between two tiles, spread over the cells between them.

use std::time::Duration;

use super::effects::Actor;
use super::pictures::{Foot, Pose};
use super::stage::Spot;
use super::viewport::Zoom;
use crate::client::SeatView;
use crate::game::Pos;
use crate::protocol::Moment;

/// A step at walking pace, so that one runs into the next.
const STEP: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
struct Step {
    from: Pos,
    to: Pos,
    began: Moment,
    faces_west: bool,
}

impl Step {
    fn time_left(&self, now: Moment) -> Duration {
        if self.from.steps_to(self.to) == 1 { STEP.saturating_sub(now.since(self.began)) } else { Duration::ZERO }
    }
}

/// The latest step of everything that moves.
#[derive(Default)]
pub struct Gaits(std::collections::BTreeMap<Actor, Step>);

impl Gaits {
    pub fn observe(&mut self, seated: &SeatView, now: Moment) {
        let view = &seated.scene.view;
        let heroes = view
            .heroes
            .iter()
            .map(|hero| (Actor::Hero(hero.seat), if hero.seat == seated.seat { seated.predicted } else { hero.pos }));
        let enemies = view.enemies.iter().map(|enemy| (Actor::Enemy(enemy.id), enemy.pos));
        let step = |(actor, to): (Actor, Pos)| {
            let last = self.0.get(&actor).copied().unwrap_or(Step { from: to, to, began: now, faces_west: false });
            let faces_west = if to.x == last.to.x { last.faces_west } else { to.x < last.to.x };
            (actor, if to == last.to { last } else { Step { from: last.to, to, began: now, faces_west } })
        };
        self.0 = heroes.chain(enemies).chain([(Actor::Cart, view.cart.pos)]).map(step).collect();
    }

    pub fn is_running(&self, now: Moment) -> bool {
        self.0.values().any(|step| !step.time_left(now).is_zero())
    }

    /// How far an actor is drawn short of its tile. A step covers its first cell at once, so no key seems late.
    pub fn lag(&self, actor: Actor, zoom: Zoom, now: Moment) -> Spot {
        let Some(step) = self.0.get(&actor).filter(|_| zoom == Zoom::Near) else { return (0, 0) };
        let along = |from: i16, to: i16, cells: u16| {
            let left = (u128::from(cells) * step.time_left(now).as_millis()).saturating_sub(1) / STEP.as_millis();
            from.cmp(&to) as i32 * left as i32
        };
        let (columns, rows) = zoom.tile_size();
        (along(step.from.x, step.to.x, columns), along(step.from.y, step.to.y, rows))
    }

    pub fn pose(&self, actor: Actor, now: Moment) -> Pose {
        self.0.get(&actor).map_or_else(Pose::default, |step| {
            let left = step.time_left(now);
            let lifted = (!left.is_zero()).then_some(if left > STEP / 2 { Foot::Back } else { Foot::Front });
            Pose { faces_west: step.faces_west, lifted, is_unlit: false }
        })
    }
}
