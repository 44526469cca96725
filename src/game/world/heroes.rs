//! Turning inputs, from a keyboard or a pilot, into what a hero does.

use serde::{Deserialize, Serialize};

use super::World;
use crate::game::movement::stride;
use crate::game::pilot::{Autopilot, Bot};
use crate::game::{Action, Control, Dir, EnemyKind, EntityId, GameTime, Input, Lesson, SeatId};

/// A player may be this many strides behind and catch up at once, so that steps which the network
/// bunched together are not refused. It never raises their speed over any longer stretch.
const STRIDE_CREDIT: u32 = 2;
/// Ticks between the thoughts of a pilot that is standing still.
const PONDER: u32 = 3;

/// The part of a hero that nobody sees.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Body {
    step_at: GameTime,
    think_at: GameTime,
    pub attack_at: GameTime,
    /// The target that the player asked for, which outranks the automatic choice.
    pub chosen: Option<EntityId>,
    pub unreported_kills: Vec<(EnemyKind, u16)>,
    bot: Bot,
    autopilot: Autopilot,
}

impl Body {
    pub fn change_hands(&mut self) {
        (self.bot, self.autopilot, self.chosen) = Default::default();
    }
}

impl World {
    /// Whether this hero's last stride is over by the next [`World::step`]. It is also true of one who
    /// cannot walk at all, so that their steps are dropped and not kept for later.
    pub fn can_step(&self, seat: SeatId) -> bool {
        !self.phase().is_under_way() || self.bodies[seat.index()].step_at <= self.now() + 1
    }

    pub(super) fn drive_heroes(&mut self, inputs: &[(SeatId, Input)]) {
        for h in 0..self.scene.heroes.len() {
            let (seat, control) = (self.scene.heroes[h].seat, self.scene.heroes[h].control);
            let given = inputs.iter().find(|(from, _)| *from == seat).map(|&(_, input)| input).unwrap_or_default();
            let input = match (control, given.action) {
                (Control::Player, _) => given,
                // Choosing an upgrade is not driving, so it need not wait for the controls.
                (_, Some(Action::PickUpgrade(_))) => Input { step: None, ..given },
                (Control::Bot | Control::Autopilot, _) => self.consult_pilot(h),
                (Control::Standing, _) => Input::default(),
            };
            match input.action {
                Some(Action::PickUpgrade(choice)) => self.pick_upgrade(h, choice),
                Some(action) if self.phase().is_under_way() => self.act(h, action),
                _ => {}
            }
            if let Some(dir) = input.step.filter(|_| self.phase().is_under_way()) {
                self.take_step(h, dir);
            }
        }
    }

    fn consult_pilot(&mut self, h: usize) -> Input {
        let (now, hero) = (self.now(), &self.scene.heroes[h]);
        let body = &mut self.bodies[hero.seat.index()];
        if self.scene.progress.phase.is_under_way() && now < body.think_at.max(body.step_at) {
            return Input::default();
        }
        let terrain = self.maps[usize::from(self.scene.progress.map)].terrain();
        let (input, activity) = match hero.control {
            Control::Bot => body.bot.plan(&self.scene, terrain, hero),
            _ => body.autopilot.plan(&self.scene, terrain, hero),
        };
        body.think_at = now + if input.step.is_some() { 1 } else { PONDER };
        self.scene.heroes[h].activity = activity;
        input
    }

    fn take_step(&mut self, h: usize, dir: Dir) {
        let (now, hero) = (self.now(), &self.scene.heroes[h]);
        let (seat, from) = (hero.seat.index(), hero.pos);
        if !hero.can_act() || now < self.bodies[seat].step_at {
            return;
        }
        let to = self.ground().walk(from, dir);
        if to != from {
            let credit = if hero.control == Control::Player { STRIDE_CREDIT * u32::from(hero.step_ticks) } else { 0 };
            let began = self.bodies[seat].step_at.max(GameTime(now.0.saturating_sub(credit)));
            self.bodies[seat].step_at = began + stride(hero.step_ticks, self.terrain(), from, dir).into();
            self.practise(h, Lesson::Walk);
        }
        (self.scene.heroes[h].pos, self.scene.heroes[h].facing) = (to, dir);
    }

    fn act(&mut self, h: usize, action: Action) {
        match action {
            Action::Interact => self.interact(h),
            _ if !self.scene.heroes[h].can_act() => {}
            Action::Ability(slot) => self.use_ability(h, slot),
            Action::UseItem(slot) => self.use_item(h, slot.into()),
            Action::NextTarget => self.next_target(h),
            Action::Target(id) => self.bodies[self.scene.heroes[h].seat.index()].chosen = Some(id),
            Action::PickUpgrade(_) => {}
        }
    }
}
