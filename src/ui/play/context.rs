//! What every part of a screen reads, and the questions that several of them ask of it.

use std::time::Duration;

use super::following::Following;
use super::{PlayerRole, recap};
use crate::client::{ClientState, LinkState, Outage, Recap, SeatView};
use crate::game::{GameTime, Hero, Outcome, Phase, SeatId, View};
use crate::protocol::{Absence, HaltReason, Moment, Presence, Roster, RosterEntry, Tick};
use crate::ui::keys::KeyAction;
use crate::ui::paint::{Row, bold, key};
use crate::ui::theme::Ink;
use crate::ui::{KeyBindings, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    Lobby,
    Game,
    Camp,
    End(Outcome),
}

impl Screen {
    pub fn of(seated: &SeatView) -> Self {
        match seated.scene.view.progress.phase {
            Phase::Ended(outcome) => Self::End(outcome),
            _ if seated.scene.roster.halt == Some(HaltReason::Gathering) => Self::Lobby,
            Phase::Lobby => Self::Lobby,
            Phase::Camp => Self::Camp,
            Phase::Hauling | Phase::Extraction => Self::Game,
        }
    }

    /// `None` until the player has a seat.
    pub fn shown(state: &ClientState) -> Option<Self> {
        state.seated.as_ref().map(Self::of)
    }
}

/// Who is looking, and what they have asked to see. With a situation, it makes a [`Context`].
pub struct Viewer {
    pub settings: Settings,
    pub role: PlayerRole,
    pub code_shown: bool,
    pub following: Following,
    /// When the last recap that the player closed was made.
    pub recap_closed: Option<Moment>,
}

impl Viewer {
    pub fn new(settings: Settings, role: PlayerRole) -> Self {
        Self { settings, role, code_shown: false, following: Following::Off, recap_closed: None }
    }

    pub fn recap<'a>(&self, state: &'a ClientState, now: Moment) -> Option<&'a Recap> {
        recap::on_show(state, self.recap_closed, now)
    }

    pub fn context<'a>(&'a self, state: &'a ClientState, seated: &'a SeatView, now: Moment) -> Context<'a> {
        Context {
            state,
            seated,
            keys: &self.settings.keys,
            role: self.role,
            code_shown: self.code_shown,
            following: self.following,
            recap: self.recap(state, now),
            now,
        }
    }
}

pub struct Context<'a> {
    pub state: &'a ClientState,
    pub seated: &'a SeatView,
    pub keys: &'a KeyBindings,
    pub role: PlayerRole,
    pub code_shown: bool,
    pub following: Following,
    /// The recap, while it is on show.
    pub recap: Option<&'a Recap>,
    pub now: Moment,
}

impl<'a> Context<'a> {
    pub fn screen(&self) -> Screen {
        Screen::of(self.seated)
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

    pub fn key(&self, command: KeyAction, does: impl std::fmt::Display) -> Row {
        key(self.keys.name(command), does)
    }

    /// The recovery code if the player asked for it, or else how to ask.
    pub fn recovery_code(&self) -> Row {
        if self.code_shown {
            bold(Ink::Gold, &self.seated.recovery_code).gap(2).join(self.key(KeyAction::Code, "hides it"))
        } else {
            self.key(KeyAction::Code, "shows the code that gets your seat back from another machine")
        }
    }
}
