//! Turns a course into numbered orders at walking pace, and predicts where they lead.

use std::collections::VecDeque;

use super::{Course, Seated};
use crate::game::{Action, Dir, Hero, Input, Life, Phase, Whereabouts, route_step, step_cost, walk};
use crate::protocol::{Moment, Order, OrderNumber, TICK};

/// Orders that may be under way at once. They all travel in every pulse.
const MAX_PENDING: usize = 12;

#[derive(Default)]
pub(super) struct Steering {
    pending: VecDeque<Order>,
    numbered: OrderNumber,
    next_step: Moment,
    /// A single step, pressed before the last one had finished.
    tapped: Option<Dir>,
}

/// The player's character, while it is able to walk.
fn walker(seated: &Seated) -> Option<&Hero> {
    let scene = &seated.scene;
    let in_play = matches!(scene.view.progress.phase, Phase::Hauling | Phase::Extraction);
    let hero = scene.view.hero(seated.seat)?;
    (in_play && hero.life == Life::Standing && hero.whereabouts == Whereabouts::OnMap).then_some(hero)
}

impl Steering {
    pub fn pending(&self) -> Vec<Order> {
        self.pending.iter().copied().collect()
    }

    pub fn is_waiting(&self) -> bool {
        !self.pending.is_empty()
    }

    pub fn wake_at(&self, seated: &Seated) -> Option<Moment> {
        (self.tapped.is_some() || seated.course != Course::Still).then_some(self.next_step)
    }

    pub fn steer(&mut self, course: Course, seated: &mut Seated) {
        self.tapped = None;
        seated.course = if walker(seated).is_some() { course } else { Course::Still };
    }

    pub fn tap(&mut self, dir: Dir, seated: &mut Seated) {
        seated.course = Course::Still;
        self.tapped = walker(seated).map(|_| dir);
    }

    pub fn act(&mut self, action: Action, seated: &Seated) {
        self.order(Input { step: None, action: Some(action) }, seated);
    }

    fn order(&mut self, input: Input, seated: &Seated) {
        if self.pending.len() < MAX_PENDING {
            self.numbered = OrderNumber(self.numbered.0.saturating_add(1));
            self.pending.push_back(Order { number: self.numbered, tick: seated.scene.tick, input });
        }
    }

    /// Takes the next step if it is due, and says whether it did.
    pub fn stride(&mut self, seated: &mut Seated, now: Moment) -> bool {
        if now < self.next_step || self.pending.len() >= MAX_PENDING || seated.scene.roster.halt.is_some() {
            return false;
        }
        let (terrain, view, from) = (&seated.terrain, &seated.scene.view, seated.predicted);
        let tapped = self.tapped.take();
        let dir = tapped.or_else(|| match seated.course {
            Course::Still => None,
            Course::Heading(dir) => Some(dir).filter(|&dir| walk(terrain, view, from, dir) != from),
            Course::FollowCart if from.steps_to(view.cart.pos) <= 1 => None,
            Course::FollowCart => route_step(terrain, view, from, view.cart.pos),
            Course::WalkTo(goal) => route_step(terrain, view, from, goal),
        });
        let Some((dir, hero)) = dir.zip(walker(seated)) else {
            if matches!(seated.course, Course::WalkTo(_)) {
                seated.course = Course::Still;
            }
            return false;
        };
        // A timer that fires late does not slow the walk.
        let began = if now.since(self.next_step) < TICK { self.next_step } else { now };
        self.next_step = began + TICK * step_cost(hero, terrain, from, dir).into();
        seated.predicted = walk(terrain, view, from, dir);
        self.order(Input { step: Some(dir), action: None }, seated);
        true
    }

    /// Replays, from the host's position, the steps that its view does not account for.
    pub fn reconcile(&mut self, played: OrderNumber, seated: &mut Seated) {
        self.pending.retain(|order| order.number > played);
        let (terrain, view) = (&seated.terrain, &seated.scene.view);
        let start = view.hero(seated.seat).map_or(view.cart.pos, |hero| hero.pos);
        if walker(seated).is_some() {
            let steps = self.pending.iter().filter_map(|order| order.input.step);
            seated.predicted = steps.fold(start, |at, dir| walk(terrain, view, at, dir));
        } else {
            seated.predicted = start;
            self.steer(Course::Still, seated);
        }
    }

    /// Forgets every key pressed so far.
    pub fn let_go(&mut self, seated: &mut Seated) {
        self.steer(Course::Still, seated);
        self.reconcile(self.numbered, seated);
    }
}
