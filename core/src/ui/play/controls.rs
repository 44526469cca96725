//! What each key and click asks for.

use std::time::Duration;

use crossterm::event::{KeyCode, MouseEventKind};

use super::camp_choice::CampChoice;
use super::command::exit_after;
use super::following::CartFollowing;
use super::overlay::{Overlay, OverlayReply};
use super::replay::{self, Reel, ReplayReply};
use super::run_screen::RunScreen;
use super::{PlayScreen, PlayScreenOutput, PlayerRole, end, hand_over, link, lobby, open_hall, votes, watching};
use crate::client::{ClientState, CloseReason, HallChoice, Intent, LinkState, MoveMode, SeatView};
use crate::game::Action;
use crate::protocol::{HaltReason, Moment, PlayerRequest, PortState, Presence};
use crate::ui::hall::HallReply;
use crate::ui::input::{InputEvent, Key, KeyAction, KeyInput, KeyPhase, digit, layout_advice, turned};

/// A key meant for the fight must not pick a relic or skip the result.
const KEYS_IGNORED_FOR: Duration = Duration::from_millis(600);

fn commands(intent: Option<Intent>) -> Vec<PlayScreenOutput> {
    intent.map(PlayScreenOutput::Intent).into_iter().collect()
}

/// Whether a player who closes this screen is done with the room. One who steps away is done with the host.
fn goes_to_hall(commands: &[PlayScreenOutput], state: &ClientState) -> bool {
    let is_done = commands.contains(&PlayScreenOutput::Intent(Intent::Leave))
        || state.watch.is_some()
        || matches!(RunScreen::shown(state), Some(RunScreen::End(_)));
    commands.contains(&PlayScreenOutput::Exit)
        && (state.returns_to_hall() || state.has_hall && state.link == LinkState::Live && is_done)
}

impl PlayScreen {
    pub fn handle(&mut self, event: impl Into<InputEvent>, state: &ClientState, now: Moment) -> Vec<PlayScreenOutput> {
        let (event, wanted_pause) = (event.into(), self.wants_pause());
        if let InputEvent::Mouse(mouse) = event {
            self.mouse_aim.point_at((mouse.column, mouse.row).into(), now);
            if mouse.kind == MouseEventKind::Moved {
                return Vec::new();
            }
        }
        if let Some(key) = event.pressed() {
            self.advice = self.advice_after(key, state).map(|advice| (advice, now));
        }
        let mut commands = self.interpret(&event, state, now);
        if commands
            .iter()
            .any(|command| matches!(command, PlayScreenOutput::Intent(Intent::Steer(_) | Intent::Step(_))))
        {
            self.viewer.following = CartFollowing::Off;
        }
        if goes_to_hall(&commands, state) && !event.is_interrupt() {
            commands.retain(|command| *command != PlayScreenOutput::Exit);
            commands.push(PlayScreenOutput::Go(HallChoice::Hall));
            return commands;
        }
        let is_paused = state.watch.is_none()
            && state.seated.as_ref().is_some_and(|seated| seated.scene.roster.halt == Some(HaltReason::Resting));
        // Compared with the host's state too, so that any key repeats a pause request that was lost.
        if [wanted_pause, is_paused] != [self.wants_pause(); 2] && !commands.contains(&PlayScreenOutput::Exit) {
            commands.push(PlayScreenOutput::Intent(Intent::Ask(PlayerRequest::Pause(self.wants_pause()))));
        }
        commands
    }

    fn wants_pause(&self) -> bool {
        self.viewer.role == PlayerRole::Solo
            && matches!(
                self.overlay,
                Some(Overlay::Help { .. } | Overlay::Build { .. } | Overlay::Votes { .. } | Overlay::Quit)
            )
    }

    fn interpret(&mut self, event: &InputEvent, state: &ClientState, now: Moment) -> Vec<PlayScreenOutput> {
        self.forget_stale(state);
        match event {
            InputEvent::Key(key) if key.phase == KeyPhase::Release => {
                return commands(self.direction_keys.release(key));
            }
            InputEvent::FocusLost => return commands(self.direction_keys.lose_focus()),
            _ if event.is_interrupt() => return self.interrupt(state),
            _ => {}
        }
        let press = event.pressed_alone();
        let keys = &self.viewer.settings.keys;
        if let Some(hall) = open_hall(state) {
            return match self.hall.handle(event, hall, state, keys) {
                HallReply::Stay => Vec::new(),
                HallReply::Go(choice) => vec![PlayScreenOutput::Intent(Intent::StepAway), PlayScreenOutput::Go(choice)],
                HallReply::Quit => exit_after(Intent::StepAway),
            };
        }
        if let Some((watch, seated)) = state.watch.as_ref().zip(state.seated.as_ref()) {
            let Some(key) = press.filter(|key| key.phase != KeyPhase::Repeat) else { return Vec::new() };
            return match watching::press(keys.resolve(key), watch, &self.viewer.context(state, seated, now)) {
                Some(commands) => commands,
                None => self.press(key, state, seated, now),
            };
        }
        let own_order = press.filter(|key| key.phase != KeyPhase::Repeat && self.overlay.is_none());
        if let Some(order) = own_order.and_then(|key| hand_over::order_for(key, keys.command(keys.resolve(key)), state))
        {
            return commands(Some(Intent::OwnHost(order)));
        }
        let Some(seated) = &state.seated else {
            return press.map_or_else(Vec::new, |key| self.press_offline(key, state, now));
        };
        let cx = self.viewer.context(state, seated, now);
        match self.overlay.as_mut().map_or(OverlayReply::Pass, |overlay| overlay.handle(event, &cx)) {
            OverlayReply::Pass => {}
            OverlayReply::Stay => return Vec::new(),
            OverlayReply::Close(commands) => {
                (self.overlay, self.viewer.code_shown) = (None, false);
                return commands;
            }
        }
        if let Some(commands) = self.control_replay(event, state, seated, now) {
            return commands;
        }
        match (event, press) {
            (InputEvent::Mouse(mouse), _) if self.wants_mouse(state) => commands(self.click(*mouse, seated)),
            (_, Some(key)) => self.press(key, state, seated, now),
            _ => Vec::new(),
        }
    }

    /// Opens, steers and closes the replay. `None` if the event is for the screen beneath.
    fn control_replay(
        &mut self,
        event: &InputEvent,
        state: &ClientState,
        seated: &SeatView,
        now: Moment,
    ) -> Option<Vec<PlayScreenOutput>> {
        self.advance_replay(state, now);
        if let InputEvent::Mouse(mouse) = event {
            // The tile under the pointer is one of the past, so a click only ends the replay.
            let was_open = self.replay.is_some();
            self.replay.take_if(|_| matches!(mouse.kind, MouseEventKind::Down(_)));
            return was_open.then(Vec::new);
        }
        let (key, keys) = (event.pressed_alone()?, &self.viewer.settings.keys);
        let (action, cx) = (keys.command(keys.resolve(key)), self.viewer.context(state, seated, now));
        let Some(playback) = &mut self.replay else {
            let is_asked_for = action == Some(KeyAction::Replay) && key.phase != KeyPhase::Repeat;
            let reel = Reel::on_offer(&cx).filter(|_| is_asked_for && !link::has_dialog(state))?;
            let (playback, intents) = replay::open(&reel, seated, now);
            (self.replay, self.overlay) = (Some(playback), None);
            self.viewer.following = self.viewer.following.interrupted();
            self.direction_keys.forget();
            return Some(intents.into_iter().map(PlayScreenOutput::Intent).collect());
        };
        match playback.press(key, action, &Reel::of(playback.source, &cx)?, now) {
            ReplayReply::Pass => None,
            ReplayReply::Stay => Some(Vec::new()),
            ReplayReply::Close(intent) => self.replay.take().map(|_| commands(intent)),
            // Outside the mine the same key might make a choice that the player cannot see.
            ReplayReply::Yield => {
                self.replay.take().filter(|_| RunScreen::of(seated) != RunScreen::Game).map(|_| Vec::new())
            }
        }
    }

    /// Why a key does nothing, where the player could not tell.
    fn advice_after(&self, key: &KeyInput, state: &ClientState) -> Option<String> {
        let keys = &self.viewer.settings.keys;
        if key.is_ctrl('z') && self.is_hosting_guests(state) {
            Some("You are hosting: Ctrl-Z would freeze the game for everyone.".to_owned())
        } else if matches!(self.overlay, Some(Overlay::Chat(_)))
            || self.hall.is_typing()
            || keys.command(keys.resolve(key)).is_some()
        {
            None
        } else {
            layout_advice(key)
        }
    }

    /// Whether other players, connected or awaited, depend on this process.
    pub fn is_hosting_guests(&self, state: &ClientState) -> bool {
        let has_guests = |seated: &SeatView| {
            seated.scene.roster.members.iter().any(|member| {
                member.seat != seated.seat && matches!(member.presence, Presence::Connected | Presence::Away(_))
            })
        };
        self.viewer.role.given(state.own_host) == PlayerRole::Host && state.seated.as_ref().is_some_and(has_guests)
    }

    /// Whether quitting takes the room from guests, who may be reading the result or waiting for the next run.
    fn would_close_room(&self, state: &ClientState) -> bool {
        self.is_hosting_guests(state)
            && matches!(state.link, LinkState::Live | LinkState::Closed(CloseReason::RunEnded))
    }

    /// A hosting player with guests is warned once.
    fn interrupt(&mut self, state: &ClientState) -> Vec<PlayScreenOutput> {
        match state.link {
            _ if self.would_close_room(state) && self.overlay != Some(Overlay::Quit) => {
                self.overlay = Some(Overlay::Quit);
                Vec::new()
            }
            LinkState::Closed(_) => vec![PlayScreenOutput::Exit],
            _ => exit_after(Intent::StepAway),
        }
    }

    fn press(
        &mut self,
        event: &KeyInput,
        state: &ClientState,
        seated: &SeatView,
        now: Moment,
    ) -> Vec<PlayScreenOutput> {
        let (key, screen) = (self.viewer.settings.keys.resolve(event), RunScreen::of(seated));
        let command = self.viewer.settings.keys.command(key);
        if event.phase == KeyPhase::Repeat && command.and_then(KeyAction::dir).is_none() {
            return Vec::new();
        }
        let is_closed = matches!(state.link, LinkState::Closed(_));
        let shown_recap = self.viewer.recap(state, now);
        let page_turn = self.viewer.settings.keys.navigation(key).filter(|_| !link::has_dialog(state));
        if let (RunScreen::End(_), Some(dir)) = (screen, page_turn) {
            if !self.is_just_out_of_mine(now) {
                let pages = end::page_count(&self.viewer.context(state, seated, now));
                self.viewer.result_page = turned(self.viewer.result_page, pages, dir);
            }
            return Vec::new();
        }
        let opened = match (key.0, command) {
            (KeyCode::Enter, _)
                if !self.is_just_out_of_mine(now) && self.viewer.context(state, seated, now).leads_to_descent() =>
            {
                return vec![PlayScreenOutput::StartDescent];
            }
            (_, Some(KeyAction::Code)) => {
                self.viewer.code_shown = self.has_place_for_code(state) && !self.viewer.code_shown;
                None
            }
            (_, Some(KeyAction::Zoom)) if screen == RunScreen::Game => {
                self.zoomed_in = !self.zoomed_in;
                None
            }
            (_, Some(KeyAction::Help)) if !is_closed => Some(Overlay::Help { page: 0, scroll: 0 }),
            (_, Some(KeyAction::Recap)) if state.recap.is_some() => Some(Overlay::Missed { scroll: 0 }),
            (KeyCode::Esc, _) if is_closed && self.would_close_room(state) => Some(Overlay::Quit),
            _ if is_closed || link::has_dialog(state) => return self.press_offline(event, state, now),
            (KeyCode::Esc, _) if self.viewer.is_picking => {
                self.viewer.is_picking = false;
                None
            }
            (KeyCode::Esc, _) if shown_recap.is_some() => {
                self.viewer.recap_closed = shown_recap.map(|recap| recap.made);
                None
            }
            // A returner's link stays open on the result, for the replay. These keys close it first.
            (KeyCode::Enter, _) if matches!(screen, RunScreen::End(_)) && state.recap.is_some() => {
                return vec![PlayScreenOutput::Intent(Intent::StepAway), PlayScreenOutput::JoinAnew];
            }
            (KeyCode::Esc, _)
                if matches!(screen, RunScreen::End(_)) && !self.would_close_room(state) && state.recap.is_some() =>
            {
                return exit_after(Intent::StepAway);
            }
            (KeyCode::Esc, _) => Some(Overlay::Quit),
            _ if state.link != LinkState::Live => None,
            (_, Some(KeyAction::Chat)) => Some(Overlay::chat()),
            (_, Some(KeyAction::Calls)) => Some(Overlay::Calls),
            (_, Some(KeyAction::Votes)) => {
                let chosen = votes::first(&self.viewer.context(state, seated, now));
                (chosen.is_some() || self.viewer.role != PlayerRole::Solo).then_some(Overlay::Votes { chosen })
            }
            (_, Some(KeyAction::Map)) if screen == RunScreen::Game => Some(Overlay::WholeMap),
            (_, Some(KeyAction::Build)) if matches!(screen, RunScreen::Game | RunScreen::Camp) => {
                Some(Overlay::Build { page: 0, has_more: false })
            }
            (_, Some(vote @ (KeyAction::Yes | KeyAction::No))) => {
                let ballot = |motion| Intent::Ask(PlayerRequest::Vote { motion, yes: vote == KeyAction::Yes });
                return commands(votes::awaiting_me(seated).map(|vote| ballot(vote.motion)));
            }
            _ if key.0 == super::invite::OPEN_PORT_KEY
                && screen == RunScreen::Lobby
                && self.viewer.port == PortState::NotAsked =>
            {
                return vec![PlayScreenOutput::OpenPort];
            }
            _ if screen == RunScreen::Game => return commands(self.press_in_mine(event, seated, now)),
            _ if self.is_just_out_of_mine(now) => None,
            _ if screen == RunScreen::Camp => return commands(self.choose_at_camp(key, seated, now)),
            _ => return commands(self.prepare(key, seated)),
        };
        let Some(overlay) = opened else { return Vec::new() };
        // The character stops while the direction keys go to an overlay.
        let halts = overlay.takes_direction_keys() && matches!(seated.course, MoveMode::Heading(_));
        if halts {
            self.direction_keys.forget();
        }
        self.cancel.withdraw();
        (self.overlay, self.viewer.code_shown) = (Some(overlay), false);
        commands(halts.then_some(Intent::Steer(MoveMode::Still)))
    }

    fn is_just_out_of_mine(&self, now: Moment) -> bool {
        self.last_in_mine.is_some_and(|then| now.since(then) < KEYS_IGNORED_FOR)
    }

    fn choose_at_camp(&mut self, key: Key, seated: &SeatView, now: Moment) -> Option<Intent> {
        let camp = &mut self.viewer.camp;
        if let Some(dir) = self.viewer.settings.keys.navigation(key) {
            camp.step(dir, seated);
            return None;
        }
        if key.0 == KeyCode::Enter {
            return camp.take(seated).map_err(|refusal| self.advice = Some((refusal, now))).ok()?;
        }
        let place = u8::try_from(digit(key)?).ok()?;
        camp.choices(seated).contains(&CampChoice::Relic(place)).then_some(Intent::Act(Action::PickRelic(place)))
    }

    /// The keys of the lobby and the end screen.
    fn prepare(&mut self, key: Key, seated: &SeatView) -> Option<Intent> {
        let scene = &seated.scene;
        if key.0 == KeyCode::Enter {
            return Some(Intent::Ask(PlayerRequest::Ready(!scene.roster.member(seated.seat)?.ready)));
        }
        match RunScreen::of(seated) {
            RunScreen::Lobby | RunScreen::Briefing(_) => lobby::press(key, seated, &mut self.viewer).map(Intent::Ask),
            _ => None,
        }
    }

    /// The keys that work without a host.
    fn press_offline(&mut self, key: &KeyInput, state: &ClientState, now: Moment) -> Vec<PlayScreenOutput> {
        match (&state.link, key.shortcut().0) {
            _ if key.phase == KeyPhase::Repeat => Vec::new(),
            (LinkState::Closed(ending), KeyCode::Enter) if ending.can_join_anew() => vec![PlayScreenOutput::JoinAnew],
            (LinkState::Closed(_), KeyCode::Enter | KeyCode::Esc) => vec![PlayScreenOutput::Exit],
            (LinkState::Closed(_), _) => Vec::new(),
            _ if self.cancel.press(key, now) => exit_after(Intent::StepAway),
            (_, KeyCode::Char('n')) if link::offers_new_game(state, self.viewer.role) => {
                vec![PlayScreenOutput::Intent(Intent::StepAway), PlayScreenOutput::JoinAnew]
            }
            (_, KeyCode::Char('r')) => vec![PlayScreenOutput::Intent(Intent::RetryNow)],
            _ => Vec::new(),
        }
    }
}
