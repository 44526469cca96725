//! Turning inputs, from a keyboard or an AI, into what a hero does.

use super::World;
use crate::game::movement::ticks_for_step;
use crate::game::{Action, BotHabits, Control, Dir, GameTime, Input, Lesson, Pos, SeatId, seconds};

/// A player may take this many extra steps at once after a pause, so that steps which the network bunched
/// together are not refused. Their average speed does not rise.
const STEP_CREDIT: u32 = 2;
/// Ticks between an AI's decisions while its hero stands still.
const IDLE_THINK_TICKS: u32 = 3;
/// How long the bots stay where a player has sent them.
const RALLY_LASTS: u32 = seconds(12);

impl World {
    /// Sends the bots to a tile, and has them work the site there. A ping at the cart calls them back.
    pub fn ping(&mut self, pos: Pos) {
        let is_away = self.walk_grid().is_open(pos) && !pos.is_within(2, self.view.cart.pos);
        self.view.mine.rally = is_away.then_some((pos, self.now() + RALLY_LASTS));
    }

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
                (_, Some(action)) if action.is_choice() => Input { step: None, ..given },
                (Control::Bot | Control::Autopilot, _) => self.ask_ai(hero_index),
                (Control::Standing, _) => Input::default(),
            };
            // A dodge that comes with a step goes the way of the step.
            if let (Some(Action::Dodge), Some(dir)) = (input.action, input.step) {
                self.view.heroes[hero_index].facing = dir;
            }
            if let Some(action) = input.action.filter(|action| action.is_choice() || self.phase().is_under_way()) {
                self.act(hero_index, action);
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
        let hero = &self.view.heroes[hero_index];
        match action {
            Action::PickRelic(choice) => self.pick_relic(hero_index, choice),
            Action::VoteGallery(choice) => self.vote_for_gallery(hero.seat, choice),
            Action::Buy(purchase) => self.buy(hero_index, purchase),
            Action::SetThrottle(throttle) => self.set_throttle(hero_index, throttle),
            Action::Interact => self.interact(hero_index),
            Action::Ability(_) | Action::AimAbility(..) if self.view.is_wisp(hero) => self.haunt(hero_index),
            _ if !hero.can_act() => {}
            Action::Ability(slot) => self.use_ability(hero_index, slot, None),
            Action::AimAbility(slot, pos) => self.use_ability(hero_index, slot, Some(pos)),
            Action::Dodge => self.dodge(hero_index),
            Action::UseItem(slot) => self.use_item(hero_index, slot.into()),
            Action::NextTarget => self.next_target(hero_index),
            Action::Target(id) => self.hero_states[hero.seat.index()].chosen_target = Some(id),
        }
    }

    /// Changes how the bot in this seat plays, until its control changes. Studies use it.
    pub fn set_habits(&mut self, seat: SeatId, habits: BotHabits) {
        self.hero_states[seat.index()].bot.habits = habits;
    }
}
