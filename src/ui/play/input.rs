//! What each key and click asks for.

use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use strum::IntoEnumIterator;

use super::context::Screen;
use super::following::Following;
use super::overlay::{Overlay, Reply};
use super::{PlayCommand, PlayScreen, PlayerRole, camp, exit_after, link, votes};
use crate::client::{ClientState, Intent, LinkState, MoveMode, SeatView};
use crate::game::{AbilitySlot, Action, Class, Control, Phase};
use crate::protocol::{HaltReason, Moment, PlayerRequest, Presence};
use crate::ui::keys::{Key, KeyAction, cycled, digit, is_interrupt, pressed_alone};

/// A key meant for the fight must not pick an upgrade or skip the result.
const SETTLING: Duration = Duration::from_millis(600);

fn commands(intent: Option<Intent>) -> Vec<PlayCommand> {
    intent.map(PlayCommand::Intent).into_iter().collect()
}

impl PlayScreen {
    pub fn handle(&mut self, event: &Event, state: &ClientState, now: Moment) -> Vec<PlayCommand> {
        let wanted_pause = self.wants_pause();
        let mut commands = self.interpret(event, state, now);
        if commands.iter().any(|command| matches!(command, PlayCommand::Intent(Intent::Steer(_) | Intent::Step(_)))) {
            self.viewer.following = Following::Off;
        }
        let is_paused =
            state.seated.as_ref().is_some_and(|seated| seated.scene.roster.halt == Some(HaltReason::Resting));
        // Compared with the host's word too, so that any key mends a request that was dropped.
        if [wanted_pause, is_paused] != [self.wants_pause(); 2] && !commands.contains(&PlayCommand::Exit) {
            commands.push(PlayCommand::Intent(Intent::Ask(PlayerRequest::Pause(self.wants_pause()))));
        }
        commands
    }

    fn wants_pause(&self) -> bool {
        self.viewer.role == PlayerRole::Solo && matches!(self.overlay, Some(Overlay::Help { .. } | Overlay::Quit))
    }

    fn interpret(&mut self, event: &Event, state: &ClientState, now: Moment) -> Vec<PlayCommand> {
        self.settle(state);
        match event {
            Event::Key(key) if key.kind == KeyEventKind::Release => {
                return commands(self.steering.release(key.code.into()));
            }
            Event::FocusLost => return commands(self.steering.lose_focus()),
            _ if is_interrupt(event) => return self.interrupt(state),
            _ => {}
        }
        let press = pressed_alone(event);
        let Some(seated) = &state.seated else {
            return press.map_or_else(Vec::new, |key| unlinked(key.code.into(), &state.link));
        };
        let cx = self.viewer.context(state, seated, now);
        match self.overlay.as_mut().map_or(Reply::Pass, |overlay| overlay.handle(event, &cx)) {
            Reply::Pass => {}
            Reply::Stay => return Vec::new(),
            Reply::Close(commands) => {
                (self.overlay, self.viewer.code_shown) = (None, false);
                return commands;
            }
        }
        match (event, press) {
            (Event::Mouse(mouse), _) if self.wants_mouse(state) => commands(self.click(*mouse, seated)),
            (_, Some(key)) => self.press(key, state, seated, now),
            _ => Vec::new(),
        }
    }

    /// A hosting player with guests, connected or awaited, is warned once.
    fn interrupt(&mut self, state: &ClientState) -> Vec<PlayCommand> {
        let has_guests = state.seated.as_ref().is_some_and(|seated| {
            let mut members = seated.scene.roster.members.iter();
            members.any(|member| {
                member.seat != seated.seat && matches!(member.presence, Presence::Connected | Presence::Away(_))
            })
        });
        match state.link {
            LinkState::Closed(_) => vec![PlayCommand::Exit],
            LinkState::Live
                if self.viewer.role == PlayerRole::Host && has_guests && self.overlay != Some(Overlay::Quit) =>
            {
                self.overlay = Some(Overlay::Quit);
                Vec::new()
            }
            _ => exit_after(Intent::StepAway),
        }
    }

    fn press(&mut self, event: &KeyEvent, state: &ClientState, seated: &SeatView, now: Moment) -> Vec<PlayCommand> {
        let (key, screen) = (Key::from(event.code), Screen::of(seated));
        let command = self.viewer.settings.keys.command(key);
        if event.kind == KeyEventKind::Repeat && command.and_then(KeyAction::dir).is_none() {
            return Vec::new();
        }
        let is_closed = matches!(state.link, LinkState::Closed(_));
        let shown_recap = self.viewer.recap(state, now);
        let opened = match (key.0, command) {
            (_, Some(KeyAction::Code)) => {
                self.viewer.code_shown = self.has_place_for_code(state) && !self.viewer.code_shown;
                None
            }
            (_, Some(KeyAction::Zoom)) if screen == Screen::Game => {
                self.zoomed_in = !self.zoomed_in;
                None
            }
            (_, Some(KeyAction::Help)) if !is_closed => Some(Overlay::Help { page: 0 }),
            (_, Some(KeyAction::Recap)) if state.recap.is_some() => Some(Overlay::Missed { scroll: 0 }),
            _ if is_closed || link::has_dialog(state) => return unlinked(key, &state.link),
            (KeyCode::Esc, _) if shown_recap.is_some() => {
                self.viewer.recap_closed = shown_recap.map(|recap| recap.made);
                None
            }
            (KeyCode::Esc, _) => Some(Overlay::Quit),
            _ if state.link != LinkState::Live => None,
            (KeyCode::Enter, _) if screen == Screen::Game => Some(Overlay::chat()),
            (_, Some(KeyAction::Chat)) => Some(Overlay::chat()),
            (_, Some(KeyAction::Calls)) => Some(Overlay::Calls),
            (_, Some(KeyAction::Votes)) => Some(Overlay::Votes { chosen: None }),
            (_, Some(KeyAction::Map)) if screen == Screen::Game => Some(Overlay::Chart),
            (_, Some(KeyAction::Upgrades)) if screen == Screen::Game => Some(Overlay::Upgrades),
            (_, Some(vote @ (KeyAction::Yes | KeyAction::No))) => {
                let ballot = |motion| Intent::Ask(PlayerRequest::Vote { motion, yes: vote == KeyAction::Yes });
                return commands(votes::awaiting_me(seated).map(|vote| ballot(vote.motion)));
            }
            _ if screen == Screen::Game => return commands(command.and_then(|command| self.act(key, command, seated))),
            _ if self.last_in_mine.is_some_and(|then| now.since(then) < SETTLING) => None,
            _ => return commands(self.prepare(key, seated)),
        };
        let Some(overlay) = opened else { return Vec::new() };
        // Nobody should walk on into the dark while their keys go elsewhere.
        let halts = overlay.takes_direction_keys() && matches!(seated.course, MoveMode::Heading(_));
        if halts {
            self.steering.let_go();
        }
        (self.overlay, self.viewer.code_shown) = (Some(overlay), false);
        commands(halts.then_some(Intent::Steer(MoveMode::Still)))
    }

    fn act(&mut self, key: Key, command: KeyAction, seated: &SeatView) -> Option<Intent> {
        let view = &seated.scene.view;
        let hero = view.hero(seated.seat)?;
        let mut steer = |course| {
            self.steering.let_go();
            Intent::Steer(course)
        };
        Some(match command {
            KeyAction::Stop => steer(MoveMode::Still),
            KeyAction::Follow => steer(MoveMode::FollowCart),
            KeyAction::Interact => Intent::Act(Action::Interact),
            KeyAction::Ability1 => Intent::Act(Action::Ability(AbilitySlot::First)),
            KeyAction::Ability2 => Intent::Act(Action::Ability(AbilitySlot::Second)),
            KeyAction::Item1 => Intent::Act(Action::UseItem(0)),
            KeyAction::Item2 => Intent::Act(Action::UseItem(1)),
            KeyAction::Item3 => Intent::Act(Action::UseItem(2)),
            KeyAction::Target => Intent::Act(Action::NextTarget),
            KeyAction::Autopilot => Intent::Ask(PlayerRequest::Autopilot(hero.control == Control::Player)),
            KeyAction::Ping => {
                let target = view.enemies.iter().find(|enemy| Some(enemy.id) == hero.target);
                Intent::Ask(PlayerRequest::Ping(target.map_or(seated.predicted, |enemy| enemy.pos)))
            }
            _ => self.steering.press(key, command.dir()?, seated.course, self.viewer.settings.movement),
        })
    }

    /// The keys of the lobby, the camp and the end screen.
    fn prepare(&self, key: Key, seated: &SeatView) -> Option<Intent> {
        let scene = &seated.scene;
        if key.0 == KeyCode::Enter {
            return Some(Intent::Ask(PlayerRequest::Ready(!scene.roster.member(seated.seat)?.ready)));
        }
        let hero = scene.view.hero(seated.seat)?;
        match (scene.view.progress.phase, digit(key)) {
            (Phase::Lobby, Some(place)) => Some(Intent::Ask(PlayerRequest::Class(Class::iter().nth(place)?))),
            (Phase::Lobby, None) => Some(Intent::Ask(PlayerRequest::Class(cycled(
                Class::iter(),
                hero.class,
                self.viewer.settings.keys.navigation(key)?,
            )))),
            _ if Screen::of(seated) == Screen::Camp => camp::pick(key, hero),
            _ => None,
        }
    }

    fn click(&mut self, mouse: MouseEvent, seated: &SeatView) -> Option<Intent> {
        let pos = self.map.tile_at((mouse.column, mouse.row).into())?;
        let enemy = seated.scene.view.enemies.iter().find(|enemy| enemy.pos == pos);
        match (mouse.kind, enemy) {
            (MouseEventKind::Down(MouseButton::Left), Some(enemy)) => Some(Intent::Act(Action::Target(enemy.id))),
            (MouseEventKind::Down(MouseButton::Left) | MouseEventKind::Drag(MouseButton::Left), _) => {
                self.steering.let_go();
                Some(Intent::Steer(MoveMode::WalkTo(pos)))
            }
            (MouseEventKind::Down(MouseButton::Right), _) => Some(Intent::Ask(PlayerRequest::Ping(pos))),
            _ => None,
        }
    }
}

/// The keys that work without a host.
fn unlinked(key: Key, link: &LinkState) -> Vec<PlayCommand> {
    match (link, key.0) {
        (LinkState::Closed(ending), KeyCode::Enter) if ending.can_join_anew() => vec![PlayCommand::JoinAnew],
        (LinkState::Closed(_), KeyCode::Enter | KeyCode::Esc) => vec![PlayCommand::Exit],
        (LinkState::Closed(_), _) => Vec::new(),
        (_, KeyCode::Esc) => exit_after(Intent::StepAway),
        (_, KeyCode::Char('r')) => vec![PlayCommand::Intent(Intent::RetryNow)],
        _ => Vec::new(),
    }
}
