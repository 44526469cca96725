//! What keys and clicks ask of your character in the mine.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};

use super::PlayScreen;
use super::suggestion::Suggestion;
use crate::client::{Intent, MoveMode, SeatView};
use crate::game::{AbilitySlot, Action, Control, Pos, Throttle};
use crate::protocol::{Moment, PlayerRequest};
use crate::ui::input::{KeyAction, KeyInput, digit};

impl PlayScreen {
    pub(super) fn press_in_mine(&mut self, input: &KeyInput, seated: &SeatView, now: Moment) -> Option<Intent> {
        let key = self.viewer.settings.keys.resolve(input);
        if let Some(place @ 0..3) = digit(key).filter(|_| self.viewer.is_picking) {
            self.viewer.is_picking = false;
            return Some(Intent::Act(Action::PickRelic(place as u8)));
        }
        self.act(input, self.viewer.settings.keys.command(key)?, seated, now)
    }

    fn act(&mut self, key: &KeyInput, command: KeyAction, seated: &SeatView, now: Moment) -> Option<Intent> {
        let view = &seated.scene.view;
        let hero = view.hero(seated.seat)?;
        let aim = self.aim(now);
        let ability = |slot| Intent::Act(aim.map_or(Action::Ability(slot), |pos| Action::AimAbility(slot, pos)));
        let slot = KeyAction::ITEMS.iter().position(|&item| item == command);
        if hero.build.offer.is_some() && slot.is_some_and(|slot| hero.items[slot].is_none()) {
            let pick = self.viewer.settings.keys.name(Suggestion::key_for_pick(seated));
            self.advice = Some((format!("To take a relic, press {pick} and then its number."), now));
        }
        let mut steer = |course| {
            self.direction_keys.forget();
            Intent::Steer(course)
        };
        Some(match command {
            KeyAction::Stop => steer(MoveMode::Still),
            KeyAction::Follow => steer(MoveMode::FollowCart),
            KeyAction::Interact => match Suggestion::of(seated, self.viewer.is_picking) {
                Some(Suggestion::SetThrottle(throttle)) => Intent::Act(Action::SetThrottle(throttle)),
                _ if hero.task.is_some() => Intent::Act(Action::Interact),
                None if self.viewer.is_picking => return self.act(key, KeyAction::Pick, seated, now),
                None | Some(Suggestion::Interact(_)) => Intent::Act(Action::Interact),
                Some(Suggestion::UseItem(slot, _)) => Intent::Act(Action::UseItem(slot)),
                Some(Suggestion::PickRelic) => return self.act(key, KeyAction::Pick, seated, now),
            },
            KeyAction::Ability1 => ability(AbilitySlot::First),
            KeyAction::Ability2 => ability(AbilitySlot::Second),
            KeyAction::Dodge => Intent::Act(Action::Dodge),
            KeyAction::Stoke => self.work_fire(Throttle::up, seated, now)?,
            KeyAction::Bank => self.work_fire(Throttle::down, seated, now)?,
            KeyAction::Pick => {
                self.viewer.is_picking = hero.build.offer.is_some() && !self.viewer.is_picking;
                self.overlay.take_if(|_| self.viewer.is_picking);
                return None;
            }
            KeyAction::Item1 => Intent::Act(Action::UseItem(0)),
            KeyAction::Item2 => Intent::Act(Action::UseItem(1)),
            KeyAction::Item3 => Intent::Act(Action::UseItem(2)),
            KeyAction::Target => Intent::Act(Action::NextTarget),
            KeyAction::Autopilot => Intent::Ask(PlayerRequest::Autopilot(hero.control == Control::Player)),
            KeyAction::Ping => {
                let target = view.enemies.iter().find(|enemy| Some(enemy.id) == hero.target);
                Intent::Ask(PlayerRequest::Ping(target.map_or(seated.predicted, |enemy| enemy.pos)))
            }
            _ => self.direction_keys.press(key, command.dir()?, seated.course, self.viewer.settings.movement),
        })
    }

    /// The tile under a mouse that is in use.
    fn aim(&self, now: Moment) -> Option<Pos> {
        self.map.tile_at(self.mouse_aim.cell(now)?)
    }

    fn work_fire(&mut self, step: fn(Throttle) -> Throttle, seated: &SeatView, now: Moment) -> Option<Intent> {
        let shown = seated.scene.view.mine.throttle;
        if !seated.can_throttle() {
            self.advice = Some(("You must be on your feet near the cart to work its fire.".to_owned(), now));
            return None;
        }
        Some(Intent::Act(Action::SetThrottle(self.throttle.shift(step, shown, now))))
    }

    pub(super) fn click(&mut self, mouse: MouseEvent, seated: &SeatView) -> Option<Intent> {
        let pos = self.map.tile_at((mouse.column, mouse.row).into())?;
        let enemy = seated.scene.view.enemies.iter().find(|enemy| enemy.pos == pos);
        match (mouse.kind, enemy) {
            (MouseEventKind::Down(MouseButton::Left), Some(enemy)) => Some(Intent::Act(Action::Target(enemy.id))),
            (MouseEventKind::Down(MouseButton::Left) | MouseEventKind::Drag(MouseButton::Left), _) => {
                self.direction_keys.forget();
                Some(Intent::Steer(MoveMode::WalkTo(pos)))
            }
            (MouseEventKind::Down(MouseButton::Right), _) => Some(Intent::Ask(PlayerRequest::Ping(pos))),
            _ => None,
        }
    }
}
