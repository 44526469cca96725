//! Turns the way that a player steers into numbered commands at walking pace, and predicts where they lead.

use std::collections::VecDeque;

use super::{MoveMode, SeatView};
use crate::game::{Action, Dir, Hero, Input, Life, Phase, Whereabouts, follow_step, route_step, step_cost, walk};
use crate::protocol::{Command, CommandSeq, Moment, TICK};

/// Commands that may be unplayed at once. Every input packet carries them all.
const MAX_PENDING: usize = 12;
/// On a full path, only so many are sent, and walking waits. Otherwise a longer queue would mean larger packets.
const MAX_PENDING_ON_FULL_PATH: usize = 4;

#[derive(Default)]
pub(super) struct MovePredictor {
    pending: VecDeque<Command>,
    last_number: CommandSeq,
    next_step: Moment,
    /// A single step, pressed before the last one had finished.
    tapped: Option<Dir>,
    /// Following waits for work that the player began meanwhile.
    is_at_work: bool,
}

/// The player's character, while it is able to walk.
fn walking_hero(seated: &SeatView) -> Option<&Hero> {
    let scene = &seated.scene;
    let in_play = matches!(scene.view.progress.phase, Phase::Hauling | Phase::Extraction);
    let hero = scene.view.hero(seated.seat)?;
    (in_play && hero.life == Life::Standing && hero.whereabouts == Whereabouts::OnMap).then_some(hero)
}

fn max_pending(path_is_full: bool) -> usize {
    if path_is_full { MAX_PENDING_ON_FULL_PATH } else { MAX_PENDING }
}

impl MovePredictor {
    pub fn commands_to_send(&self, path_is_full: bool) -> Vec<Command> {
        self.pending.iter().copied().take(max_pending(path_is_full)).collect()
    }

    pub fn is_waiting(&self) -> bool {
        !self.pending.is_empty()
    }

    pub fn wake_at(&self, seated: &SeatView) -> Option<Moment> {
        (self.tapped.is_some() || seated.course != MoveMode::Still).then_some(self.next_step)
    }

    pub fn steer(&mut self, course: MoveMode, seated: &mut SeatView) {
        (self.tapped, self.is_at_work) = (None, false);
        // Following waits for one who is down to be back up.
        let waits = course == MoveMode::FollowCart && seated.scene.view.progress.phase.is_under_way();
        seated.course = if waits || walking_hero(seated).is_some() { course } else { MoveMode::Still };
    }

    pub fn tap(&mut self, dir: Dir, seated: &mut SeatView) {
        seated.course = MoveMode::Still;
        self.tapped = walking_hero(seated).map(|_| dir);
    }

    /// Walking on would break off the work that the interact key starts. Following goes on after it.
    pub fn stop_for_work(&mut self, seated: &mut SeatView) {
        if seated.course == MoveMode::FollowCart {
            self.is_at_work = true;
        } else {
            self.steer(MoveMode::Still, seated);
        }
    }

    pub fn act(&mut self, action: Action, seated: &SeatView) {
        self.push_command(Input { step: None, action: Some(action) }, seated);
    }

    fn push_command(&mut self, input: Input, seated: &SeatView) {
        if self.pending.len() < MAX_PENDING {
            self.last_number = CommandSeq(self.last_number.0.saturating_add(1));
            self.pending.push_back(Command { number: self.last_number, tick: seated.scene.tick, input });
        }
    }

    /// Takes the next step if it is due, and says whether it did.
    pub fn step_if_due(&mut self, seated: &mut SeatView, path_is_full: bool, now: Moment) -> bool {
        if now < self.next_step || self.pending.len() >= max_pending(path_is_full) || seated.scene.roster.halt.is_some()
        {
            return false;
        }
        let (terrain, view, from) = (&seated.terrain, &seated.scene.view, seated.predicted);
        let tapped = self.tapped.take();
        let dir = tapped.or_else(|| match seated.course {
            MoveMode::Still => None,
            MoveMode::Heading(dir) => Some(dir).filter(|&dir| walk(terrain, view, from, dir) != from),
            MoveMode::FollowCart if self.is_at_work => None,
            MoveMode::FollowCart => follow_step(terrain, view, seated.seat, from),
            MoveMode::WalkTo(goal) => route_step(terrain, view, from, goal),
        });
        let Some((dir, hero)) = dir.zip(walking_hero(seated)) else {
            if matches!(seated.course, MoveMode::WalkTo(_)) {
                seated.course = MoveMode::Still;
            }
            return false;
        };
        // A timer that fires late does not slow the walk.
        let began = if now.since(self.next_step) < TICK { self.next_step } else { now };
        self.next_step = began + TICK * step_cost(hero, terrain, from, dir).into();
        seated.predicted = walk(terrain, view, from, dir);
        self.push_command(Input { step: Some(dir), action: None }, seated);
        true
    }

    /// Replays, from the host's position, the steps that its view does not account for.
    pub fn reconcile(&mut self, played: CommandSeq, seated: &mut SeatView) {
        self.pending.retain(|command| command.number > played);
        let (terrain, view) = (&seated.terrain, &seated.scene.view);
        let start = view.hero(seated.seat).map_or(view.cart.pos, |hero| hero.pos);
        self.is_at_work &= self.is_waiting() || view.hero(seated.seat).is_some_and(|hero| hero.task.is_some());
        if walking_hero(seated).is_some() {
            let steps = self.pending.iter().filter_map(|command| command.input.step);
            seated.predicted = steps.fold(start, |at, dir| walk(terrain, view, at, dir));
        } else {
            seated.predicted = start;
            self.steer(seated.course, seated);
        }
    }

    /// Forgets every key pressed so far.
    pub fn release_keys(&mut self, seated: &mut SeatView) {
        self.steer(MoveMode::Still, seated);
        self.reconcile(self.last_number, seated);
    }

    /// The same when the link goes out, except for a course that is safe to take up again: to the cart or to a place.
    pub fn suspend(&mut self, seated: &mut SeatView) {
        let (course, is_at_work) = (seated.course, self.is_at_work);
        self.release_keys(seated);
        if matches!(course, MoveMode::FollowCart | MoveMode::WalkTo(_)) {
            self.steer(course, seated);
            self.is_at_work = is_at_work;
        }
    }
}
