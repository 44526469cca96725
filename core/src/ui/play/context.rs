//! What every part of a screen reads, and the questions that several of them ask of it.

use std::time::Duration;

use super::PlayerRole;
use super::camp_choice::CampList;
use super::following::CartFollowing;
use super::last_seconds::LastSeconds;
use super::run_screen::RunScreen;
use super::ssh_hint::SshHint;
use super::suggestion::Suggestion;
use crate::client::{ClientState, CloseReason, EventLine, LineTone, LinkState, Outage, Recap, SeatView};
use crate::game::{GameTime, Hero, Map, SeatId, View};
use crate::protocol::{
    Absence, CrewEventKind, EventKind, INTERRUPTED_AFTER, Moment, PortState, Presence, Roster, RosterEntry,
    RunSettingKind, Tick,
};
use crate::ui::input::KeyAction;
use crate::ui::paint::{TextRow, bold, key};
use crate::ui::theme::ColourRole;
use crate::ui::{KeyBindings, Settings};

/// Time to read a recap while fighting.
const RECAP_SHOWS_FOR: Duration = Duration::from_secs(15);
/// From the start of the session. It is printed again when the program ends.
const SAVE_WARNING_SHOWS_FOR: Duration = Duration::from_secs(20);

/// The player's settings and what they have asked to see. With the client's state, it makes a [`ScreenContext`].
pub struct ViewerState {
    pub settings: Settings,
    pub role: PlayerRole,
    pub ssh: Option<SshHint>,
    pub port: PortState,
    /// The age of a run that this computer took over, if the player has opened a new game instead.
    pub taken_over_run: Option<Duration>,
    /// What this computer's host found wrong with its saves as it started.
    pub save_warning: Option<String>,
    pub code_shown: bool,
    pub following: CartFollowing,
    /// The lobby's setting that the left and right keys change. Without one they change the class.
    pub lobby_focus: Option<RunSettingKind>,
    /// Whether the digits take the waiting relic, instead of using items.
    pub is_picking: bool,
    pub camp: CampList,
    pub result_page: usize,
    /// When the last recap that the player closed was made.
    pub recap_closed: Option<Moment>,
    pub last_seconds: LastSeconds,
}

impl ViewerState {
    pub fn new(settings: Settings, role: PlayerRole) -> Self {
        Self {
            settings,
            role,
            ssh: None,
            port: PortState::Unavailable,
            taken_over_run: None,
            save_warning: None,
            code_shown: false,
            following: CartFollowing::Off,
            lobby_focus: None,
            is_picking: false,
            camp: CampList::default(),
            result_page: 0,
            recap_closed: None,
            last_seconds: LastSeconds::default(),
        }
    }

    /// The recap, unless the player closed it, it has had its time, or the link is out again.
    pub fn recap<'a>(&self, state: &'a ClientState, now: Moment) -> Option<&'a Recap> {
        let recap = state.recap.as_ref().filter(|recap| Some(recap.made) != self.recap_closed)?;
        match state.link {
            LinkState::Live if matches!(RunScreen::shown(state), Some(RunScreen::End(_))) => {
                (self.result_page == 0).then_some(recap)
            }
            LinkState::Live | LinkState::Interrupted(_) => (now.since(recap.made) < RECAP_SHOWS_FOR).then_some(recap),
            // It stays on the result's first page, unless it had had its time before the run ended.
            LinkState::Closed(CloseReason::RunEnded) => {
                let was_on_show = state.seated.as_ref()?.sent.since(recap.made) < RECAP_SHOWS_FOR;
                (was_on_show && self.result_page == 0).then_some(recap)
            }
            _ => None,
        }
    }

    pub fn context<'a>(&'a self, state: &'a ClientState, seated: &'a SeatView, now: Moment) -> ScreenContext<'a> {
        ScreenContext {
            state,
            seated,
            keys: &self.settings.keys,
            role: self.role.given(state.own_host),
            ssh: self.ssh.as_ref(),
            port: self.port,
            taken_over_run: self.taken_over_run,
            save_warning: self.save_warning.as_deref().filter(|_| now.0 < SAVE_WARNING_SHOWS_FOR),
            code_shown: self.code_shown,
            following: self.following,
            lobby_focus: self.lobby_focus,
            is_picking: self.is_picking,
            camp: &self.camp,
            result_page: self.result_page,
            recap: self.recap(state, now),
            last_seconds: &self.last_seconds,
            now,
        }
    }
}

pub struct ScreenContext<'a> {
    pub state: &'a ClientState,
    pub seated: &'a SeatView,
    pub keys: &'a KeyBindings,
    pub role: PlayerRole,
    pub ssh: Option<&'a SshHint>,
    pub port: PortState,
    pub taken_over_run: Option<Duration>,
    pub save_warning: Option<&'a str>,
    pub code_shown: bool,
    pub following: CartFollowing,
    pub lobby_focus: Option<RunSettingKind>,
    pub is_picking: bool,
    pub camp: &'a CampList,
    pub result_page: usize,
    /// The recap, while it is on show.
    pub recap: Option<&'a Recap>,
    pub last_seconds: &'a LastSeconds,
    pub now: Moment,
}

impl<'a> ScreenContext<'a> {
    pub fn screen(&self) -> RunScreen {
        RunScreen::of(self.seated)
    }

    pub fn is_watching(&self) -> bool {
        self.state.watch.is_some()
    }

    /// "you", or the seat's name.
    pub fn you_or_name(&self, seat: SeatId) -> &'a str {
        if seat == self.seated.seat && !self.is_watching() { "you" } else { self.name(seat) }
    }

    pub fn is_solo(&self) -> bool {
        self.role == PlayerRole::Solo
    }

    /// A solo player knows that they came, and has no connection to hear of.
    pub fn is_news(&self, told: &EventLine) -> bool {
        let is_arrival =
            matches!(told.event.what, EventKind::Crew(CrewEventKind::Joined | CrewEventKind::Returned { .. }));
        !(matches!(told.tone, LineTone::Minor | LineTone::Hint) || is_arrival && self.is_solo())
    }

    /// Whether this is the result of solo training, from which one key starts a real Descent.
    pub fn leads_to_descent(&self) -> bool {
        let is_over = matches!(self.screen(), RunScreen::End(_));
        is_over && self.is_solo() && Map::is_training(&self.seated.terrain.name)
    }

    pub fn view(&self) -> &'a View {
        &self.seated.scene.view
    }

    pub fn roster(&self) -> &'a Roster {
        &self.seated.scene.roster
    }

    pub fn hero(&self) -> Option<&'a Hero> {
        self.view().hero(self.seated.seat)
    }

    pub fn me(&self) -> Option<&'a RosterEntry> {
        self.roster().member(self.seated.seat)
    }

    pub fn is_ready(&self) -> bool {
        self.me().is_some_and(|member| member.ready)
    }

    pub fn is_live(&self) -> bool {
        self.state.link == LinkState::Live
    }

    /// Whether the picture is too old to pass for the present.
    pub fn is_stale(&self) -> bool {
        self.seated.age(self.now) >= INTERRUPTED_AFTER || matches!(self.state.link, LinkState::Closed(_))
    }

    pub fn outage(&self) -> Option<Outage> {
        match self.state.link {
            LinkState::Interrupted(outage) | LinkState::Reserved(outage) | LinkState::Overdue(outage) => Some(outage),
            _ => None,
        }
    }

    pub fn name(&self, seat: SeatId) -> &'a str {
        self.roster().member(seat).map_or("someone", |member| &member.name)
    }

    pub fn crew(&self) -> impl Iterator<Item = &'a RosterEntry> + use<'a> {
        self.roster().members.iter().filter(|member| member.presence != Presence::Vacant)
    }

    pub fn has_bots(&self) -> bool {
        self.crew().any(|member| member.presence == Presence::Bot)
    }

    pub fn absent(&self) -> impl Iterator<Item = (&'a RosterEntry, Absence)> + use<'a> {
        self.crew().filter_map(|member| match member.presence {
            Presence::Away(absence) => Some((member, absence)),
            _ => None,
        })
    }

    /// Whole seconds of the world's time, rounded up so that zero means now.
    pub fn seconds_until(&self, time: GameTime) -> u32 {
        self.view().progress.now.seconds_until(time)
    }

    pub fn time_until(&self, tick: Tick) -> Duration {
        tick.since(self.seated.scene.tick)
    }

    pub fn key(&self, command: KeyAction, does: impl std::fmt::Display) -> TextRow {
        key(self.keys.name(command), does)
    }

    pub fn suggestion(&self) -> Option<Suggestion> {
        Suggestion::of(self.seated, self.is_picking)
    }

    /// The recovery code if the player asked for it, or else how to ask.
    pub fn recovery_code(&self) -> TextRow {
        if self.code_shown {
            bold(ColourRole::Gold, &self.seated.recovery_code).gap(2).join(self.key(KeyAction::Code, "hides it"))
        } else {
            self.key(KeyAction::Code, "shows the code that gets your seat back from another machine")
        }
    }
}
