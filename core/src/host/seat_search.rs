//! Finding the seat of a player who keeps no ticket, and is known by a lasting identity such as an SSH key.
//!
//! The identity gives a series of join secrets. A run refuses a secret whose seat was released, so the player's next
//! seat in that run is taken with the next secret. Each host gives the player another identity, so the run also keeps
//! the token, sealed with their public key and name, for its later hosts.

use super::run::{FORMER_KEPT, RunAccess, RunChange};
use super::state::Host;
use crate::game::SeatId;
use crate::protocol::{
    EventCursor, Moment, Name, PlayerProof, Presence, Refusal, RoomName, RoomSecret, RunId, Secret, SshKeyLogin, Token,
};

#[derive(Clone, Debug)]
pub struct SeatSearch {
    /// Only the player's own client may be able to work it out.
    pub identity: Secret<32>,
    pub login: Option<SshKeyLogin>,
    pub name: Name,
    /// Without one, a seat in any room is found, and a newcomer goes to the default room.
    pub room: Option<RoomName>,
    pub invite: Option<RoomSecret>,
    /// Without this, no seat is looked for.
    pub wants_seat: bool,
    /// The player has seen how their last seat ended, and wants another.
    pub joins_anew: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SeatSearchResult {
    /// What a ticket would hold. `seen` is the last event from before the player's absence.
    Held { room: RoomName, run: RunId, seat: SeatId, token: Token, seen: EventCursor, epoch_ends: Vec<EventCursor> },
    /// What to say hello with, and whether the room has a player of that name.
    NotHeld { secret: Secret<32>, proof: Option<PlayerProof>, namesake: Option<Namesake> },
}

/// A seated player with the searcher's name, who may be the searcher under another identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namesake {
    Connected,
    Away,
}

impl SeatSearch {
    /// The series is one longer than a run can know: the secret of a seat, and those that it remembers releasing.
    fn secrets(&self) -> impl Iterator<Item = Secret<32>> {
        (0..FORMER_KEPT as u32 + 2).map(|number| Secret::derive("nth seat", &[&self.identity.0, &number.to_le_bytes()]))
    }

    fn seat_in(&self, access: &RunAccess) -> Option<(SeatId, Token)> {
        let tokens = self.secrets().map(|secret| access.known_token_for(&secret));
        let mut known = tokens.take_while(|token| token.is_some() || access.has_forgotten_tokens).flatten();
        let own = known.find_map(|token| Some((access.seat_of(&token).ok()?, token)));
        own.or_else(|| access.ssh_seat_of(self.login.as_ref()?))
    }

    /// The first unused secret. But a seat that expired is tried once more, so that the host says what became of it.
    fn secret_for(&self, access: Option<&RunAccess>) -> Secret<32> {
        let mut expired = None;
        for secret in self.secrets() {
            let Some(seat) = access.and_then(|it| Some(it.seat_of(&it.known_token_for(&secret)?))) else {
                return expired.unwrap_or(secret);
            };
            expired = (matches!(seat, Err(Refusal::Expired { .. })) && !self.joins_anew).then_some(secret);
        }
        self.identity
    }
}

impl Host {
    /// Wakes the run of a seat that it finds, as the hello that follows would.
    pub fn search_seat(&mut self, search: &SeatSearch, now: Moment) -> SeatSearchResult {
        search.wants_seat.then(|| self.held_seat(search, now)).flatten().unwrap_or_else(|| {
            let run = self.current_run(&search.room.clone().unwrap_or_default());
            let secret = search.secret_for(run.and_then(|run| self.runs.access_to_any_copy(run).ok()).as_ref());
            let proof = search.login.map(|login| PlayerProof::for_ssh(login, &self.config.invite_key));
            // A guest who names no room goes to the hall, and who sits in a private room is no stranger's business.
            let room = search.room.clone().or((!self.config.has_hall()).then(RoomName::default));
            let may_know =
                room.is_some_and(|room| !self.is_private(&room) || search.invite == Some(self.room_secret(&room)));
            let namesake =
                run.filter(|_| may_know && search.wants_seat).and_then(|run| self.namesake(run, &search.name));
            SeatSearchResult::NotHeld { secret, proof, namesake }
        })
    }

    /// Whether this name has a seat under another SSH key, which the guest's client may be about to offer.
    pub fn expects_other_key(&self, search: &SeatSearch) -> bool {
        let unfinished = self.runs.ids().filter(|&run| self.runs.summary(run).is_some_and(|it| !it.finished));
        let runs: Vec<_> = unfinished.filter_map(|run| self.runs.access_to_any_copy(run).ok()).collect();
        runs.iter().any(|run| run.has_ssh_user(&search.name)) && runs.iter().all(|run| search.seat_in(run).is_none())
    }

    /// Looks in the latest unfinished run, or else in one whose result the player has yet to see.
    fn held_seat(&mut self, search: &SeatSearch, now: Moment) -> Option<SeatSearchResult> {
        let seats = self.runs.ids().filter_map(|run| {
            let access = self.runs.access_to_any_copy(run).ok()?;
            let (seat, token) = search.seat_in(&access)?;
            let summary = self.runs.summary(run)?;
            let is_wanted = search.room.as_ref().is_none_or(|room| *room == summary.room)
                && (!summary.finished || !search.joins_anew && access.missed_end.contains(&seat));
            is_wanted.then_some((summary, run, seat, token))
        });
        let (summary, run, seat, token) = seats.max_by_key(|(summary, ..)| (!summary.finished, summary.serial))?;
        self.wake(run, now).ok()?;
        let copy = self.runs.unpacked(run)?;
        let (seen, epoch_ends) = (copy.cursor_before_absence(seat), copy.log.latest_epoch_ends());
        // A seat from an earlier release has no sealed token yet.
        self.in_room(run, |room, _| {
            let owner = room.run().owner(seat).filter(|owner| owner.identity.key.is_none())?;
            let identity = owner.identity.clone();
            let sealed = identity.with_ssh(search.login.as_ref()?, search.name.clone(), &token, &room.run().token_key);
            room.apply(RunChange::Identify(seat, sealed));
            Some(())
        });
        Some(SeatSearchResult::Held { room: summary.room, run, seat, token, seen, epoch_ends })
    }

    fn namesake(&self, run: RunId, name: &Name) -> Option<Namesake> {
        let is_same = |other: &Name| other.to_lowercase() == name.to_lowercase();
        let Some(unpacked) = self.runs.unpacked(run) else {
            return self.runs.dormant().get(run)?.stored.summary.crew.iter().any(is_same).then_some(Namesake::Away);
        };
        match unpacked.roster().members.iter().find(|member| is_same(&member.name))?.presence {
            Presence::Connected => Some(Namesake::Connected),
            Presence::Away(_) => Some(Namesake::Away),
            Presence::Bot | Presence::Vacant => None,
        }
    }
}
