//! Turning inputs, from a keyboard or an AI, into what a hero does.

use super::World;
use crate::game::movement::ticks_for_step;
use crate::game::{Action, Control, Dir, GameTime, Input, Lesson, SeatId};

/// A player may take this many extra steps at once after a pause, so that steps which the network bunched
/// together are not refused. Their average speed does not rise.
const STEP_CREDIT: u32 = 2;
/// Ticks between an AI's decisions while its hero stands still.
const IDLE_THINK_TICKS: u32 = 3;

impl World {
    /// Whether this hero's last step is over by the next [`World::step`]. It is also true of a hero who cannot
    /// walk at all, so that the host drops their steps and does not queue them.
    pub fn can_step(&self, seat: SeatId) -> bool {
        !self.phase().is_under_way() || self.hero_states[seat.index()].step_at <= self.now() + 1
    }

    pub(super) fn apply_inputs(&mut self, inputs: &[(SeatId, Input)]) {
        for hero_index in 0..self.view.heroes.len() {
            let (seat, control) = (self.view.heroes[hero_index].seat, self.view.heroes[hero_index].control);
            let given = inputs.iter().find(|(from, _)| *from == seat).map(|&(_, input)| input).unwrap_or_default();
            let input = match (control, given.action) {
                (Control::Player, _) => given,
                // A player may pick an upgrade while an AI controls their hero.
                (_, Some(Action::PickUpgrade(_))) => Input { step: None, ..given },
                (Control::Bot | Control::Autopilot, _) => self.ask_ai(hero_index),
                (Control::Standing, _) => Input::default(),
            };
            match input.action {
                Some(Action::PickUpgrade(choice)) => self.pick_upgrade(hero_index, choice),
                Some(action) if self.phase().is_under_way() => self.act(hero_index, action),
                _ => {}
            }
            if let Some(dir) = input.step.filter(|_| self.phase().is_under_way()) {
                self.take_step(hero_index, dir);
            }
        }
    }

    fn ask_ai(&mut self, hero_index: usize) -> Input {
        let (now, hero) = (self.now(), &self.view.heroes[hero_index]);
        let state = &mut self.hero_states[hero.seat.index()];
        if self.view.progress.phase.is_under_way() && now < state.think_at.max(state.step_at) {
            return Input::default();
        }
        let terrain = self.maps[usize::from(self.view.progress.map)].terrain();
        let (input, activity) = match hero.control {
            Control::Bot => state.bot.plan(&self.view, terrain, hero),
            _ => state.autopilot.plan(&self.view, terrain, hero),
        };
        state.think_at = now + if input.step.is_some() { 1 } else { IDLE_THINK_TICKS };
        self.view.heroes[hero_index].activity = activity;
        input
    }

    fn take_step(&mut self, hero_index: usize, dir: Dir) {
        let (now, hero) = (self.now(), &self.view.heroes[hero_index]);
        let (seat, from) = (hero.seat.index(), hero.pos);
        if !hero.can_act() || now < self.hero_states[seat].step_at {
            return;
        }
        let to = self.walk_grid().walk(from, dir);
        if to != from {
            let credit = if hero.control == Control::Player { STEP_CREDIT * u32::from(hero.step_ticks) } else { 0 };
            let began = self.hero_states[seat].step_at.max(GameTime(now.0.saturating_sub(credit)));
            self.hero_states[seat].step_at = began + ticks_for_step(hero.step_ticks, self.terrain(), from, dir).into();
            self.complete_lesson(hero_index, Lesson::Walk);
        }
        (self.view.heroes[hero_index].pos, self.view.heroes[hero_index].facing) = (to, dir);
    }

    fn act(&mut self, hero_index: usize, action: Action) {
        match action {
            Action::Interact => self.interact(hero_index),
            _ if !self.view.heroes[hero_index].can_act() => {}
            Action::Ability(slot) => self.use_ability(hero_index, slot),
            Action::UseItem(slot) => self.use_item(hero_index, slot.into()),
            Action::NextTarget => self.next_target(hero_index),
            Action::Target(id) => self.hero_states[self.view.heroes[hero_index].seat.index()].chosen_target = Some(id),
            Action::PickUpgrade(_) => {}
        }
    }
}
