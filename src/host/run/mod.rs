//! Everything about a run that must outlive the host's process, as one serialisable value.
//!
//! It changes only through [`Run::apply`], so replaying the same changes rebuilds it exactly.

mod absence;
mod crew;
mod log;
mod pace;
mod seat;
mod trail;
mod votes;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::log::{Log, RestartMark};
pub use self::seat::{Applicant, Owner, TokenHash};
use self::seat::{Hands, Holder, Seat};
use self::trail::Trail;
use self::votes::Ballot;
use super::{Config, RunSummary, Serial, SlowHash};
use crate::game::{Input, MAX_SEATS, Phase, SeatId, Setup, World};
use crate::protocol::{
    CrewNews, Halt, Happening, Member, Millis, Person, Ping, ProcessId, Refusal, ReleaseCause, Request, RoomName,
    Roster, Rules, RunId, Secret, Strip, Tick, Token,
};

const PING_LASTS: Duration = Duration::from_secs(5);

#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub id: RunId,
    pub room: RoomName,
    serial: Serial,
    pub tick: Tick,
    pub world: World,
    pub log: Log,
    pub locked: bool,
    salt: Secret<32>,
    rules: Rules,
    capacity: u8,
    /// Bots that sit down once the first player has.
    bots_to_seat: u8,
    autostart: Option<u8>,
    seats: BTreeMap<SeatId, Seat>,
    /// Tokens that no longer own a seat, and what their holders are told.
    former: VecDeque<(TokenHash, Refusal)>,
    /// The leader by right. The world knows who acts as one.
    leader: Option<SeatId>,
    acting_leader: Option<SeatId>,
    halt: Option<Halt>,
    barrier_ends: Option<Tick>,
    map_began: Tick,
    ballots: Vec<Ballot>,
    pings: Vec<Ping>,
    trail: Trail,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    #[serde(rename = "t")]
    Tick(Vec<(SeatId, Input)>),
    Join(SeatId, Applicant),
    /// A recovery code was used: the seat has a new token.
    Rekey(SeatId, TokenHash),
    RecoveryHashed(SeatId, SlowHash),
    TakeOver(SeatId, ProcessId),
    Lost {
        seat: SeatId,
        since: Tick,
        on_purpose: bool,
    },
    Back {
        seat: SeatId,
        away: Millis,
    },
    Release(SeatId, ReleaseCause),
    Ask(SeatId, Request),
    Extend(SeatId, Millis),
    Lock(bool),
    Restart {
        whole: bool,
        gather: bool,
        #[serde(default)]
        mark: RestartMark,
    },
}

impl Run {
    pub fn new(room: RoomName, serial: Serial, config: &Config, entropy: Secret<32>) -> Self {
        let draw = |purpose| u64::from_le_bytes(Secret::derive(purpose, &[&entropy.0]).0);
        let seed = config.seed.unwrap_or_else(|| draw("seed"));
        Self {
            id: RunId(draw("run id") >> 1),
            room,
            serial,
            tick: Tick::default(),
            world: World::new(Setup { seed, difficulty: config.difficulty, maps: config.maps.clone() }),
            log: Log::default(),
            locked: false,
            salt: Secret::derive("run salt", &[&entropy.0]),
            rules: config.rules,
            capacity: config.seats.clamp(1, MAX_SEATS),
            bots_to_seat: config.bots,
            autostart: config.autostart,
            seats: BTreeMap::new(),
            former: VecDeque::new(),
            leader: None,
            acting_leader: None,
            halt: None,
            barrier_ends: None,
            map_began: Tick::default(),
            ballots: Vec::new(),
            pings: Vec::new(),
            trail: Trail::default(),
        }
    }

    pub fn apply(&mut self, change: &Change) {
        match *change {
            Change::Tick(ref inputs) => self.advance(inputs),
            Change::Join(seat, ref applicant) => self.join(seat, applicant),
            Change::Rekey(seat, token) => self.rekey(seat, token),
            Change::RecoveryHashed(seat, ref hash) => self.revise(seat, |owner| owner.recovery = Some(hash.clone())),
            Change::TakeOver(seat, process) => self.revise(seat, |owner| owner.hand_to(process)),
            Change::Lost { seat, since, on_purpose } => self.lose(seat, since, on_purpose),
            Change::Back { seat, away } => self.welcome_back(seat, away),
            Change::Release(seat, cause) => self.release(seat, cause),
            Change::Ask(seat, ref request) => self.grant(seat, request),
            Change::Extend(seat, by) => self.extend(seat, by),
            Change::Lock(locked) => self.locked = locked,
            Change::Restart { whole, gather, mark } => self.restart(whole, gather, mark),
        }
        self.log_world_events();
    }

    fn advance(&mut self, inputs: &[(SeatId, Input)]) {
        self.tick = self.tick.next();
        if self.is_over() {
            return;
        }
        self.pings.retain(|ping| ping.until > self.tick);
        for &(seat, _) in inputs {
            self.revise(seat, |owner| owner.hands = Hands::Own);
        }
        self.watch_absences();
        self.count_votes();
        self.keep_pace();
        self.assign_controls();
        self.choose_leader();
        if self.halt.is_none() {
            self.world.step(inputs);
        }
        self.trail.record(self.tick, &self.world);
    }

    fn grant(&mut self, seat: SeatId, request: &Request) {
        match *request {
            Request::Ready(ready) => self.revise(seat, |owner| owner.ready = ready),
            Request::Pause(on) => self.rest(on),
            Request::Class(class) => self.change_class(seat, class),
            Request::Vote { motion, yes } => self.vote(seat, motion, yes),
            Request::Say(ref text) if text.is_empty() => {}
            Request::Say(ref text) => self.announce(CrewNews::Said { text: text.clone() }, Some(seat), None),
            Request::Call(call) => self.announce(CrewNews::Called { call }, Some(seat), None),
            Request::Ping(pos) => {
                self.pings.retain(|ping| ping.seat != seat);
                self.pings.push(Ping { seat, pos, until: self.tick + PING_LASTS });
            }
            Request::Autopilot(on) => {
                self.revise(seat, |owner| owner.hands = if on { Hands::Lent } else { Hands::Own })
            }
        }
    }

    /// The token that a client's secret leads to. The host never stores it.
    pub fn token_for(&self, secret: &Secret<32>) -> Token {
        Secret::derive("seat token", &[&self.salt.0, &secret.0])
    }

    pub fn is_over(&self) -> bool {
        matches!(self.world.phase(), Phase::Ended(_))
    }

    fn is_in_play(&self) -> bool {
        matches!(self.world.phase(), Phase::Hauling | Phase::Extraction)
    }

    /// Whether a restart would change nothing.
    pub fn awaits_its_crew(&self) -> bool {
        (self.halt == Some(Halt::Gathering) || self.is_over()) && self.present().next().is_none()
    }

    pub fn is_halted(&self) -> bool {
        self.halt.is_some()
    }

    /// Whether ticks pass, and with them the world and the seat clocks.
    pub fn is_ticking(&self) -> bool {
        let never_waits = !self.rules.waits_when_empty() && !self.is_over() && self.halt != Some(Halt::Gathering);
        never_waits || self.present().next().is_some()
    }

    pub fn is_sound(&self) -> bool {
        self.world.is_sound() && self.log.is_sound() && self.seats.keys().all(|&seat| self.world.hero(seat).is_some())
    }

    pub fn roster(&self) -> Roster {
        let member = |(&number, seat): (&SeatId, &Seat)| Member {
            seat: number,
            name: seat.name.clone(),
            presence: seat.presence(),
            ready: seat.owner().is_none_or(|owner| owner.ready),
            opener: seat.owner().is_some_and(|owner| owner.opener),
            allowance: seat.owner().map(|owner| owner.allowance(&self.rules).into()).unwrap_or_default(),
        };
        Roster {
            rules: self.rules,
            capacity: self.capacity,
            members: self.seats.iter().map(member).collect(),
            halt: self.halt,
            barrier_ends: self.barrier_ends,
            autostart: self.autostart,
            votes: self.ballots.iter().map(|ballot| self.tally(ballot)).collect(),
            pings: self.pings.clone(),
        }
    }

    pub fn summary(&self) -> RunSummary {
        RunSummary {
            room: self.room.clone(),
            serial: self.serial,
            finished: self.is_over(),
            crew: self.seats.values().filter(|seat| seat.owner().is_some()).map(|seat| seat.name.clone()).collect(),
            map: self.world.terrain().name.clone(),
            difficulty: self.world.view().progress.difficulty,
        }
    }

    pub fn strip(&self, seat: SeatId, from: Tick) -> Strip {
        self.trail.strip(seat, self.tick.since(from))
    }

    pub fn owner(&self, seat: SeatId) -> Option<&Owner> {
        self.seats.get(&seat)?.owner()
    }

    pub fn owners(&self) -> impl Iterator<Item = (SeatId, &Owner)> {
        self.seats.iter().filter_map(|(&number, seat)| Some((number, seat.owner()?)))
    }

    fn owners_mut(&mut self) -> impl Iterator<Item = &mut Owner> {
        self.seats.values_mut().filter_map(Seat::owner_mut)
    }

    fn present(&self) -> impl Iterator<Item = (SeatId, &Owner)> {
        self.owners().filter(|(_, owner)| owner.away.is_none())
    }

    fn revise(&mut self, seat: SeatId, change: impl FnOnce(&mut Owner)) {
        if let Some(Seat { holder: Holder::Player(owner), .. }) = self.seats.get_mut(&seat) {
            change(owner);
        }
    }

    fn announce(&mut self, news: CrewNews, who: Option<SeatId>, other: Option<SeatId>) {
        self.log_world_events();
        // The result is the last word, so that everyone's log ends alike.
        if !self.is_over() {
            self.log.push(self.tick, Happening::Crew(news), self.person(who), self.person(other));
        }
    }

    pub fn log_world_events(&mut self) {
        for event in self.world.take_events() {
            self.log.push(self.tick, Happening::Game(event.deed), self.person(event.who), self.person(event.other));
        }
    }

    fn person(&self, seat: Option<SeatId>) -> Option<Person> {
        let (&seat, Seat { name, .. }) = self.seats.get_key_value(&seat?)?;
        Some(Person { seat, name: name.clone() })
    }
}
