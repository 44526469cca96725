//! A run in progress, with the clients that are connected to it.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;

use super::outlet::{Edition, Editions, Outlet};
use super::output::Outbox;
use super::run::{Change, RestartMark, Run, TokenHash};
use super::save::{self, Loaded};
use super::session::{Heard, Session};
use super::{Notice, SaveOp, Stop};
use crate::game::{Deed, Input, SeatId, TICKS_PER_SECOND};
use crate::protocol::{
    Beat, CrewNews, Cursor, Farewell, Frame, Happening, INTERRUPTED_AFTER, Lane, LinkId, Links, Moment, Notation,
    ProcessId, Pulse, Refusal, ReleaseCause, RoomSecret, Seq, Sheet, TICK, ToClient, ToHost, Token, Welcome,
};

const CHECKPOINT_EVERY_TICKS: u64 = 5 * TICKS_PER_SECOND as u64;

pub(super) struct Room {
    run: Run,
    sessions: BTreeMap<SeatId, Session>,
    editions: Editions,
    /// The newest tick, waiting for its save.
    unpublished: Option<Edition>,
    unsaved: Unsaved,
    entry: u64,
    noticed: Seq,
    last_active: Moment,
    idle_before: Duration,
}

enum Unsaved {
    Changes(Vec<Change>),
    /// The journal on disk cannot be continued, or should not be relied on.
    Everything,
}

/// A client that has shown its right to a seat.
pub(super) struct Arrival {
    pub link: LinkId,
    pub seat: SeatId,
    pub token: Token,
    pub invite: RoomSecret,
    pub process: ProcessId,
    pub beat: Beat,
    pub cursor: Option<Cursor>,
    pub map: Option<u8>,
    pub notation: Notation,
    pub is_new: bool,
}

impl Room {
    pub fn new(run: Run, now: Moment) -> Self {
        Self {
            noticed: run.log.last(),
            run,
            sessions: BTreeMap::new(),
            editions: Editions::default(),
            unpublished: None,
            unsaved: Unsaved::Everything,
            entry: 0,
            last_active: now,
            idle_before: Duration::ZERO,
        }
    }

    pub fn resume(loaded: Loaded, idle: Duration, gather: bool, mark: RestartMark, now: Moment) -> Self {
        let mut room = Self { entry: loaded.entry, idle_before: idle, ..Self::new(loaded.run, now) };
        for (seat, owner) in room.run.owners() {
            let before = owner.away.map(|absence| room.run.tick.since(absence.since)).unwrap_or_default();
            room.sessions.insert(seat, Session::new(owner.token, now, before + idle));
        }
        // A run that was shelved while it waited for its crew has had its restart already.
        if !(gather && loaded.whole && room.run.awaits_its_crew()) {
            room.apply(Change::Restart { whole: loaded.whole, gather, mark });
        }
        room
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn links(&self) -> impl Iterator<Item = LinkId> {
        self.sessions.values().filter_map(|session| Some(session.outlet.as_ref()?.link))
    }

    pub fn is_idle(&self) -> bool {
        let is_saved = matches!(&self.unsaved, Unsaved::Changes(changes) if changes.is_empty());
        is_saved && !self.run.is_ticking() && self.links().next().is_none()
    }

    pub fn idle_for(&self, now: Moment) -> Duration {
        now.since(self.last_active) + self.idle_before
    }

    pub fn apply(&mut self, change: Change) {
        self.run.apply(&change);
        match &mut self.unsaved {
            // A token must survive even a journal that a later release cannot replay.
            _ if matches!(change, Change::Join(..) | Change::Rekey(..)) => self.unsaved = Unsaved::Everything,
            Unsaved::Changes(changes) => changes.push(change),
            Unsaved::Everything => {}
        }
    }

    /// Changes the run outside the journal.
    pub fn alter(&mut self, change: impl FnOnce(&mut Run)) {
        change(&mut self.run);
        self.unsaved = Unsaved::Everything;
    }

    pub fn bind(&mut self, arrival: Arrival, now: Moment, out: &mut Outbox) -> Result<(), Refusal> {
        let Arrival { link, seat, token, invite, process, beat, notation, .. } = arrival;
        let owner = self.run.owner(seat).filter(|owner| !owner.ousted.contains(&process)).ok_or(Refusal::TakenOver)?;
        let (keyed_at, is_same_process) = (owner.keyed_at, owner.process == process);
        let log = &self.run.log;
        let cursor = arrival.cursor.map_or(log.cursor_at(owner.log_from), |claimed| log.locate(claimed));
        let kept = arrival.cursor.and_then(|claimed| log.kept_of(claimed));
        let hash = TokenHash::of(&token);
        let mut session = self.sessions.remove(&seat).unwrap_or_else(|| Session::new(hash, now, Duration::ZERO));
        if is_same_process && session.token == hash {
            if beat <= session.hello {
                self.sessions.insert(seat, session);
                out.close(link);
                return Ok(());
            }
            session.outlet.iter().for_each(|replaced| out.close(replaced.link));
        } else {
            let refusal = self.run.seat_of(session.token).err().unwrap_or(Refusal::TakenOver);
            session.outlet.iter().for_each(|ousted| out.refuse(ousted.link, refusal.clone()));
            session = Session::new(hash, now, session.silence(now));
        }
        if !is_same_process {
            self.apply(Change::TakeOver(seat, process));
        }
        let away = (!arrival.is_new).then(|| session.silence(now).into());
        let welcome = Welcome { run: self.run.id, seat, token, invite, cursor, kept, away, notation };
        session.outlet = Some(Outlet::new(link, welcome, keyed_at, arrival.map));
        (session.hello, session.heard) = (beat, Heard { beat, at: now });
        self.sessions.insert(seat, session);
        self.make_contact(seat, now, now, out);
        self.update(seat, now, out);
        Ok(())
    }

    fn is_away(&self, seat: SeatId) -> bool {
        self.run.owner(seat).is_some_and(|owner| owner.away.is_some())
    }

    fn make_contact(&mut self, seat: SeatId, contact: Moment, now: Moment, out: &mut Outbox) {
        let was_away = self.is_away(seat);
        let Some(session) = self.sessions.get_mut(&seat) else { return };
        let away = session.silence(now);
        session.touch(contact);
        if was_away {
            session.live_from = self.editions.newest().map_or(self.run.tick, |newest| newest.tick);
            self.apply(Change::Back { seat, away: away.into() });
            out.notice(Notice::Returned { room: self.run.room.clone(), seat, away });
        }
    }

    fn lose_contact(&mut self, seat: SeatId, on_purpose: bool, now: Moment, out: &mut Outbox) {
        let is_present = self.run.owner(seat).is_some_and(|owner| owner.away.is_none());
        let Some(session) = self.sessions.get_mut(&seat).filter(|_| is_present) else { return };
        session.discard_orders();
        // Rounded in the player's favour: their countdown must not outlast this one.
        let since = self.run.tick - session.silence(now).saturating_sub(2 * TICK);
        self.apply(Change::Lost { seat, since, on_purpose });
        if !self.run.is_over() {
            out.notice(Notice::Dropped { room: self.run.room.clone(), seat, on_purpose });
        }
    }

    pub fn unlink(&mut self, link: LinkId) {
        for session in self.sessions.values_mut() {
            session.outlet.take_if(|outlet| outlet.link == link);
        }
    }

    pub fn receive(&mut self, link: LinkId, message: ToHost, now: Moment, out: &mut Outbox) {
        let bound =
            |(_, session): &(_, &mut Session)| session.outlet.as_ref().is_some_and(|outlet| outlet.link == link);
        let Some((&seat, session)) = self.sessions.iter_mut().find(bound) else { return };
        let Some(owner) = self.run.owner(seat).filter(|owner| owner.token == session.token) else { return };
        match message {
            ToHost::Pulse(pulse) => self.hear(seat, &pulse, now, out),
            ToHost::Ask { request, tick } => {
                if owner.away.is_none() && tick >= session.live_from && session.may_ask(Some(&request), now) {
                    self.apply(Change::Ask(seat, request));
                }
            }
            ToHost::AskStrip { from } if session.may_ask(None, now) => {
                out.send(link, Lane::Reliable, &ToClient::Strip(self.run.strip(seat, from)));
            }
            ToHost::Bye(farewell) => {
                session.outlet = None;
                session.touch(now);
                out.close(link);
                match farewell {
                    Farewell::Leave => self.apply(Change::Release(seat, ReleaseCause::Left)),
                    Farewell::StepAway => self.lose_contact(seat, true, now, out),
                }
            }
            ToHost::Hello(_) | ToHost::AskStrip { .. } => {}
        }
    }

    fn hear(&mut self, seat: SeatId, pulse: &Pulse, now: Moment, out: &mut Outbox) {
        let was_away = self.is_away(seat);
        let Some(session) = self.sessions.get_mut(&seat).filter(|session| pulse.beat > session.heard.beat) else {
            return;
        };
        let was_unheard = now.since(session.heard.at) >= INTERRUPTED_AFTER;
        session.heard = Heard { beat: pulse.beat, at: now };
        session.outlet.iter_mut().for_each(|outlet| outlet.acknowledge(pulse.ack));
        let hears_us = pulse.deaf.duration() < INTERRUPTED_AFTER;
        if hears_us {
            self.make_contact(seat, now - pulse.deaf.duration(), now, out);
            self.sessions.entry(seat).and_modify(|session| session.take_orders(pulse, now, self.run.tick));
        }
        // A returner is answered now, not at the next tick.
        if was_away && (hears_us || was_unheard) {
            self.update(seat, now, out);
        }
    }

    /// The host itself stood still, which is nobody's silence.
    pub fn excuse(&mut self, stall: Duration, now: Moment) {
        for (seat, _) in self.run.owners().filter(|(_, owner)| owner.away.is_none()) {
            self.sessions.entry(seat).and_modify(|session| session.contact = now.min(session.contact + stall));
        }
    }

    pub fn tick(&mut self, now: Moment, not_saving: bool, out: &mut Outbox) {
        for seat in SeatId::all() {
            if self.sessions.get(&seat).is_some_and(|session| session.silence(now) >= INTERRUPTED_AFTER) {
                self.lose_contact(seat, false, now, out);
            }
        }
        if self.run.is_ticking() {
            (self.last_active, self.idle_before) = (now, Duration::ZERO);
            let inputs = self.inputs(now);
            self.apply(Change::Tick(inputs));
            self.unpublished = Some(self.edition(now, not_saving));
        }
        self.notice_events(out);
    }

    fn inputs(&mut self, now: Moment) -> Vec<(SeatId, Input)> {
        let run = &self.run;
        let input = |(&seat, session): (&SeatId, &mut Session)| {
            if run.is_halted() || run.owner(seat).is_none_or(|owner| owner.token != session.token) {
                session.discard_orders();
            }
            let input = session.next_input(now, run.world.can_step(seat));
            (input != Input::default()).then_some((seat, input))
        };
        self.sessions.iter_mut().filter_map(input).collect()
    }

    fn edition(&self, now: Moment, not_saving: bool) -> Edition {
        let (world, last_event) = (&self.run.world, self.run.log.last());
        let seats = self.sessions.iter().map(|(&seat, session)| session.report(seat, now)).collect();
        let mut played = [Default::default(); _];
        self.sessions.iter().for_each(|(seat, session)| played[seat.index()] = session.played);
        Edition {
            tick: self.run.tick,
            sheet: Sheet::new(&world.view(), &self.run.roster(), &Links { seats, not_saving }, last_event),
            last_event,
            map: world.map_index(),
            terrain: world.terrain().clone(),
            played,
        }
    }

    fn notice_events(&mut self, out: &mut Outbox) {
        if self.noticed == self.run.log.last() {
            return;
        }
        for event in self.run.log.after(std::mem::replace(&mut self.noticed, self.run.log.last())) {
            let room = self.run.room.clone();
            match (event.what, event.who) {
                (Happening::Crew(CrewNews::Released { cause, .. }), Some(who)) => {
                    out.notice(Notice::Released { room, seat: who.seat, cause });
                }
                (Happening::Game(Deed::RunEnded { outcome }), _) => {
                    self.unsaved = Unsaved::Everything;
                    out.notice(Notice::RunEnded { room, outcome });
                }
                _ => {}
            }
        }
    }

    /// Shows the newest tick to everyone in contact, and a beacon to the rest.
    pub fn publish(&mut self, now: Moment, out: &mut Outbox) {
        if let Some(edition) = self.unpublished.take() {
            let oldest_base = self.sessions.values().filter_map(|session| session.outlet.as_ref()?.base()).min();
            self.editions.push(edition, oldest_base);
        }
        self.sessions.retain(|_, session| {
            let Err(refusal) = self.run.seat_of(session.token) else { return true };
            session.outlet.iter().for_each(|outlet| out.refuse(outlet.link, refusal.clone()));
            false
        });
        for seat in SeatId::all() {
            self.update(seat, now, out);
        }
    }

    fn update(&mut self, seat: SeatId, now: Moment, out: &mut Outbox) {
        let is_away = self.is_away(seat);
        let Some(Session { outlet: Some(outlet), heard, played, .. }) = self.sessions.get_mut(&seat) else { return };
        // The edition may date from the seat's previous client, whose orders had other numbers.
        let played = self.editions.newest().map(|newest| newest.played[seat.index()].min(*played)).unwrap_or_default();
        let held = now.since(heard.at).into();
        let header = Frame { echo: heard.beat, held, played, tick: None, base_age: None, edits: Bytes::new() };
        if is_away {
            outlet.beacon(header, out);
        } else {
            outlet.update(header, &mut self.editions, &self.run.log, out);
        }
    }

    pub fn forget_journal(&mut self) {
        self.unsaved = Unsaved::Everything;
    }

    /// What the disk lacks.
    pub fn take_save(&mut self) -> Option<SaveOp> {
        let Unsaved::Changes(changes) = &mut self.unsaved else { return Some(self.checkpoint(None)) };
        if changes.is_empty() {
            return None;
        }
        self.entry = self.entry.wrapping_add(1);
        // Offset by the run's id, so that rooms do not all checkpoint in the same tick.
        if self.entry.wrapping_add(self.run.id.0).is_multiple_of(CHECKPOINT_EVERY_TICKS) {
            return Some(self.checkpoint(None));
        }
        let bytes = save::journal_entry(self.entry, changes);
        changes.clear();
        Some(SaveOp::Journal { run: self.run.id, bytes })
    }

    pub fn checkpoint(&mut self, stop: Option<Stop>) -> SaveOp {
        self.unsaved = Unsaved::Changes(Vec::new());
        // Skipping a number keeps what follows from fitting the old journal, should this write fail.
        self.entry = self.entry.wrapping_add(1);
        SaveOp::Checkpoint { run: self.run.id, summary: self.run.summary(), bytes: self.packed(stop) }
    }

    pub fn packed(&self, stop: Option<Stop>) -> Bytes {
        save::checkpoint(&self.run, self.entry, stop)
    }
}
