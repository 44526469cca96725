//! The screens of a run, from connecting to the result.

mod bell;
mod briefing;
mod camp;
mod camp_choice;
mod cancel;
mod command;
mod context;
mod controls;
mod crew;
mod direction_keys;
mod end;
mod feed;
mod following;
mod footer;
mod game;
mod hand_over;
mod help;
mod hero_report;
mod hud;
mod invite;
mod last_seconds;
mod link;
mod lobby;
mod lobby_settings;
mod messages;
mod mine_controls;
mod mine_gauges;
mod offer;
mod overlay;
mod prompts;
mod recap;
mod recent_input;
mod relics;
mod replay;
mod rewards;
mod role;
mod run_screen;
mod ssh_hint;
mod suggestion;
mod teammate_pane;
mod tips;
mod votes;
mod watching;

use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use self::bell::Bell;
use self::camp_choice::CampList;
use self::cancel::StopReconnectingPrompt;
pub use self::command::PlayScreenOutput;
use self::context::ViewerState;
use self::direction_keys::DirectionKeys;
use self::following::CartFollowing;
use self::overlay::Overlay;
pub(super) use self::recap::replay_on_offer;
use self::recent_input::{MouseAim, ThrottleLever};
use self::replay::{Reel, ReplayPlayback};
pub use self::role::PlayerRole;
use self::run_screen::RunScreen;
pub use self::ssh_hint::SshHint;
pub use self::teammate_pane::draw_teammate_pane;
use self::tips::TipSchedule;
use super::hall::HallScreen;
use super::map::{MapRenderer, Zoom};
use super::paint::{Canvas, chip, cut_bottom, inset};
use super::theme::ColourRole;
use super::{LEAST_SIZE, MenuData, Settings, Theme};
use crate::client::{ClientState, LinkState, SeatView};
use crate::protocol::{Hall, INTERRUPTED_AFTER, Moment, PortState};

const ADVICE_SHOWS: Duration = Duration::from_secs(6);

/// What the screens keep between frames. Nothing here affects the run.
pub struct PlayScreen {
    viewer: ViewerState,
    theme: Theme,
    hall: HallScreen,
    bell: Bell,
    map: MapRenderer,
    direction_keys: DirectionKeys,
    throttle: ThrottleLever,
    mouse_aim: MouseAim,
    tips: TipSchedule,
    overlay: Option<Overlay>,
    replay: Option<ReplayPlayback>,
    /// When the last recap that was seen was made.
    last_recap: Option<Moment>,
    cancel: StopReconnectingPrompt,
    /// Why the last key did nothing, and when it was pressed.
    advice: Option<(String, Moment)>,
    /// Whether a large terminal shows the mine from near.
    zoomed_in: bool,
    /// When the game screen was last drawn.
    last_in_mine: Option<Moment>,
}

impl PlayScreen {
    /// The pace of animation: a little over a tick, so that while views arrive it is they that set it.
    pub const ANIMATION_GAP: Duration = Duration::from_millis(60);

    pub fn new(settings: Settings, theme: Theme, role: PlayerRole) -> Self {
        Self {
            viewer: ViewerState::new(settings, role),
            theme,
            hall: HallScreen::default(),
            bell: Bell::default(),
            map: MapRenderer::default(),
            direction_keys: DirectionKeys::default(),
            throttle: ThrottleLever::default(),
            mouse_aim: MouseAim::default(),
            tips: TipSchedule::default(),
            overlay: None,
            replay: None,
            last_recap: None,
            cancel: StopReconnectingPrompt::default(),
            advice: None,
            zoomed_in: true,
            last_in_mine: None,
        }
    }

    /// The terminal has answered that it has true colour.
    pub fn allow_true_colour(&mut self) {
        self.theme = self.theme.with_true_colour(&self.viewer.settings);
    }

    /// Whether to ring the terminal's bell with this frame. Call it once for each.
    pub fn rings_bell(&mut self, state: &ClientState, now: Moment) -> bool {
        self.bell.rings(state, self.viewer.role, now) && self.viewer.settings.bell
    }

    /// Has the lobby mention a run that this computer took over, and that was last played `age` ago.
    pub fn mentioning_run(mut self, age: Option<Duration>) -> Self {
        self.viewer.taken_over_run = age;
        self
    }

    /// Has the first screens show what this computer's host found wrong with its saves.
    pub fn warning_of(mut self, warning: Option<String>) -> Self {
        self.viewer.save_warning = warning;
        self
    }

    /// Gives the hall the player's records and codex.
    pub fn show_own_pages(&mut self, own: MenuData) {
        self.hall.own = Some(own);
    }

    pub fn show_port(&mut self, port: PortState) {
        self.viewer.port = port;
    }

    pub fn show_ssh_hint(&mut self, hint: SshHint) {
        self.viewer.ssh = Some(hint);
    }

    /// Whether the screen changes with time alone. Otherwise only a change in the client's state or an input event changes it.
    pub fn is_animating(&self, state: &ClientState, now: Moment) -> bool {
        match state.link {
            _ if self.advice.is_some() || self.replay.is_some() => true,
            _ if state.hall.is_some() => false,
            LinkState::Live if state.watch.as_ref().is_some_and(|it| now.since(it.moved_at) >= INTERRUPTED_AFTER) => {
                true
            }
            LinkState::Live if state.seated.as_ref().is_some_and(|it| it.age(now) >= INTERRUPTED_AFTER / 2) => true,
            LinkState::Live => self.map.is_animating(now) || self.viewer.recap(state, now).is_some(),
            LinkState::Closed(_) => false,
            _ => true,
        }
    }

    /// Whether keys are going into a line of chat or a list of calls, so that none should be taken as a shortcut.
    pub fn is_typing(&self) -> bool {
        matches!(self.overlay, Some(Overlay::Chat(_) | Overlay::Calls)) || self.hall.is_typing()
    }

    /// Whether "Stop trying?" is on the screen.
    pub fn is_asking_to_cancel(&self, now: Moment) -> bool {
        self.cancel.is_asking(now)
    }

    /// Whether to capture the mouse. Elsewhere it is left to the terminal, so that an invite can be selected.
    pub fn wants_mouse(&self, state: &ClientState) -> bool {
        let in_mine = RunScreen::shown(state) == Some(RunScreen::Game);
        self.viewer.settings.mouse
            && in_mine
            && state.watch.is_none()
            && state.link == LinkState::Live
            && self.overlay.is_none()
    }

    pub fn draw(&mut self, buffer: &mut Buffer, area: Rect, state: &ClientState, now: Moment) {
        self.forget_stale(state);
        self.advance_replay(state, now);
        self.advice.take_if(|(_, since)| now.since(*since) >= ADVICE_SHOWS);
        Canvas::paint(buffer, area, self.theme, LEAST_SIZE, |canvas, mut area| {
            match &state.seated {
                Some(seated) => self.draw_seated(canvas, area, state, seated, now),
                None if let Some(hall) = open_hall(state) => self.hall.draw(canvas, area, hall, state),
                None => link::draw_unseated(canvas, area, state, self.viewer.role, self.cancel.is_asking(now), now),
            }
            if let Some((advice, _)) = &self.advice {
                let last_line = cut_bottom(&mut area, 1);
                canvas.clear(last_line);
                canvas.row(last_line, &chip(ColourRole::Gold, advice).cut(last_line.width).centred());
            }
        });
    }

    fn draw_seated(
        &mut self,
        canvas: &mut Canvas,
        mut area: Rect,
        state: &ClientState,
        seated: &SeatView,
        now: Moment,
    ) {
        self.viewer.last_seconds.observe(state, seated);
        let cx = self.viewer.context(state, seated, now);
        let last_line = cut_bottom(&mut area, 1);
        self.map.observe_run(seated, &state.feed, now);
        let is_near = self.zoomed_in && !self.theme.ascii && !self.theme.console_font && game::can_zoom(area);
        self.map.zoom = if is_near { Zoom::Near } else { Zoom::Far };
        self.map.pointer = (cx.recap.is_some() || self.replay.is_some()).then(|| recap::pointer(&cx)).flatten();
        match cx.screen() {
            _ if let Some(playback) = &mut self.replay => replay::draw(canvas, area, &cx, playback, &mut self.map),
            RunScreen::Lobby | RunScreen::Briefing(_) | RunScreen::Camp if cx.is_watching() => {
                lobby::draw_for_watcher(canvas, area, &cx)
            }
            RunScreen::Lobby => lobby::draw(canvas, area, &cx),
            RunScreen::Briefing(briefing) => briefing::draw(canvas, area, &cx, briefing),
            RunScreen::Camp => camp::draw(canvas, area, &cx),
            RunScreen::End(outcome) => end::draw(canvas, area, &cx, outcome),
            RunScreen::Game => {
                self.last_in_mine = Some(now);
                let can_teach = self.overlay.is_none() && !cx.is_watching() && messages::has_place_for_tip(&cx);
                let tip = if can_teach { self.tips.advance(seated) } else { None };
                game::draw(canvas, area, &cx, &mut self.map, tip);
            }
        }
        link::draw(canvas, area, &cx, self.cancel.is_asking(now));
        match &mut self.overlay {
            Some(overlay) => overlay.draw(canvas, area, last_line, &cx, &self.map),
            None if let Some(playback) = &self.replay => {
                let line = inset(last_line, 1, 0);
                canvas.row(line, &replay::keys(playback, line.width));
            }
            None if let Some(watch) = &state.watch => watching::draw_footer(canvas, last_line, watch, &cx),
            None if let Some(code) = cx.ssh.and_then(|hint| hint.code_reminder(state, now)) => {
                canvas.row(last_line, &code.centred());
            }
            None => footer::draw(canvas, last_line, &cx),
        }
    }

    /// A replay gives way to the dialog of a lost link.
    fn advance_replay(&mut self, state: &ClientState, now: Moment) {
        let seated = state.seated.as_ref().filter(|_| !link::has_dialog(state));
        self.replay.take_if(|playback| {
            let reel = seated.and_then(|seated| Reel::of(playback.source, &self.viewer.context(state, seated, now)));
            !reel.is_some_and(|reel| playback.advance(&reel, now))
        });
    }

    /// Forgets held keys, overlays and questions that no longer apply to the connection's state or the screen.
    fn forget_stale(&mut self, state: &ClientState) {
        // A new process learns from its recap that the player was following the cart.
        let recap = state.recap.as_ref().filter(|recap| self.last_recap.replace(recap.made) != Some(recap.made));
        if recap.is_some_and(|recap| recap.was_following) {
            self.viewer.following = CartFollowing::EndedByOutage;
        }
        self.viewer.following = self.viewer.following.after(state);
        if state.link != LinkState::Live {
            self.direction_keys.forget();
        }
        // The story of the last outage must not come back as that of this one.
        if matches!(state.link, LinkState::Reserved(_)) {
            self.viewer.recap_closed = state.recap.as_ref().map(|recap| recap.made);
        }
        if link::has_dialog(state) {
            self.overlay.take_if(|overlay| !overlay.outlasts(&state.link));
        } else if state.seated.is_some() {
            self.cancel.withdraw();
        }
        self.viewer.code_shown &= self.has_place_for_code(state);
        let screen = RunScreen::shown(state);
        let hero = state.seated.as_ref().and_then(|seated| seated.scene.view.hero(seated.seat));
        let has_offer = hero.is_some_and(|hero| hero.build.offer.is_some());
        self.viewer.is_picking &= has_offer && screen == Some(RunScreen::Game) && state.link == LinkState::Live;
        match &state.seated {
            Some(seated) if screen == Some(RunScreen::Camp) => self.viewer.camp.note_goods(seated),
            _ => self.viewer.camp = CampList::default(),
        }
        if !matches!(screen, Some(RunScreen::End(_))) {
            self.viewer.result_page = 0;
        }
    }

    /// A request to see the recovery code lasts only while this holds, so that it never comes up unasked later.
    fn has_place_for_code(&self, state: &ClientState) -> bool {
        matches!(self.overlay, Some(Overlay::Help { .. }))
            || RunScreen::shown(state) == Some(RunScreen::Lobby)
            || link::has_dialog(state)
    }
}

fn open_hall(state: &ClientState) -> Option<&Hall> {
    state.hall.as_ref().filter(|_| !matches!(state.link, LinkState::Closed(_)))
}
