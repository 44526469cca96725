//! When to ring the terminal's bell, for a player who may be looking elsewhere.

use std::time::Duration;

use super::PlayerRole;
use super::run_screen::RunScreen;
use crate::client::{ClientState, SeatView};
use crate::game::Hero;
use crate::protocol::{Moment, Presence, RESERVED_AFTER};

/// A crew that joins together rings once.
const QUIET_AFTER_RING: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Bell {
    last: Option<BellFacts>,
    rang: Option<Moment>,
    had_free_seat: bool,
}

#[derive(Clone, Copy)]
struct BellFacts {
    players: usize,
    is_in_mine: bool,
    is_down: bool,
    /// When the link last came back from more than a hiccup.
    returned: Option<Moment>,
}

impl BellFacts {
    fn of(state: &ClientState, seated: &SeatView) -> Self {
        let presences = seated.scene.roster.members.iter().map(|member| member.presence);
        Self {
            players: presences.filter(|presence| matches!(presence, Presence::Connected | Presence::Away(_))).count(),
            is_in_mine: RunScreen::of(seated) == RunScreen::Game,
            is_down: seated.scene.view.hero(seated.seat).is_some_and(Hero::is_down),
            returned: state.recap.as_ref().filter(|recap| recap.away >= RESERVED_AFTER).map(|recap| recap.made),
        }
    }
}

impl Bell {
    /// It rings when a friend joins, when play starts or goes on, when the link is back, and when the player is down.
    /// For a watcher it rings only when the seat that they came for is free.
    pub fn rings(&mut self, state: &ClientState, role: PlayerRole, now: Moment) -> bool {
        if let Some(watch) = &state.watch {
            let audience = state.seated.as_ref().and_then(|seated| seated.scene.roster.audience.as_ref());
            let has_seat = watch.awaits_seat && audience.is_some_and(|audience| audience.has_free_seat);
            return !std::mem::replace(&mut self.had_free_seat, has_seat) && has_seat;
        }
        let Some(is) = state.seated.as_ref().map(|seated| BellFacts::of(state, seated)) else { return false };
        let Some(was) = self.last.replace(is) else { return false };
        // A solo run starts only by the player's own key.
        let has_started = is.is_in_mine && !was.is_in_mine && role != PlayerRole::Solo;
        let is_news =
            is.players > was.players || has_started || is.is_down && !was.is_down || is.returned > was.returned;
        let rings = is_news && self.rang.is_none_or(|rang| now.since(rang) >= QUIET_AFTER_RING);
        self.rang = rings.then_some(now).or(self.rang);
        rings
    }
}
