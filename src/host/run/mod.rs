//! Everything about a run that must outlive the host's process, as one serialisable value.
//!
//! It changes only through [`Run::apply`], so replaying the same changes rebuilds it exactly.

mod absence;
mod chart;
mod crew;
mod log;
mod pace;
mod seat;
mod votes;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::chart::ChartSamples;
pub use self::log::{EpochNonce, EventLog};
use self::seat::{ControlMode, Occupant, Seat};
pub use self::seat::{NewPlayer, SeatOwner, TokenHash};
use self::votes::OpenVote;
use super::{HostConfig, RunSerial, RunSummary, SlowHash};
use crate::game::{Input, MAX_SEATS, Phase, SeatId, World, WorldSetup};
use crate::protocol::{
    AbsenceRules, CrewEventKind, EventKind, HaltReason, MapPing, Millis, NamedSeat, PlayerRequest, ProcessId,
    RecapChart, Refusal, ReleaseCause, RoomName, Roster, RosterEntry, RunId, Secret, Tick, Token,
};

const PING_LASTS: Duration = Duration::from_secs(5);

#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub id: RunId,
    pub room: RoomName,
    serial: RunSerial,
    pub tick: Tick,
    pub world: World,
    pub log: EventLog,
    pub locked: bool,
    salt: Secret<32>,
    rules: AbsenceRules,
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
    halt: Option<HaltReason>,
    barrier_ends: Option<Tick>,
    map_began: Tick,
    #[serde(rename = "ballots")]
    open_votes: Vec<OpenVote>,
    pings: Vec<MapPing>,
    #[serde(rename = "trail")]
    chart_samples: ChartSamples,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunChange {
    #[serde(rename = "t")]
    Tick(Vec<(SeatId, Input)>),
    Join(SeatId, NewPlayer),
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
    Ask(SeatId, PlayerRequest),
    Extend(SeatId, Millis),
    Lock(bool),
    Restart {
        whole: bool,
        gather: bool,
        #[serde(default)]
        mark: EpochNonce,
    },
}

impl Run {
    pub fn new(room: RoomName, serial: RunSerial, config: &HostConfig, entropy: Secret<32>) -> Self {
        let draw = |purpose| u64::from_le_bytes(Secret::derive(purpose, &[&entropy.0]).0);
        let seed = config.seed.unwrap_or_else(|| draw("seed"));
        Self {
            id: RunId(draw("run id") >> 1),
            room,
            serial,
            tick: Tick::default(),
            world: World::new(WorldSetup { seed, difficulty: config.difficulty, maps: config.maps.clone() }),
            log: EventLog::default(),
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
            open_votes: Vec::new(),
            pings: Vec::new(),
            chart_samples: ChartSamples::default(),
        }
    }

    pub fn apply(&mut self, change: &RunChange) {
        match *change {
            RunChange::Tick(ref inputs) => self.advance(inputs),
            RunChange::Join(seat, ref player) => self.join(seat, player),
            RunChange::Rekey(seat, token) => self.rekey(seat, token),
            RunChange::RecoveryHashed(seat, ref hash) => {
                self.update_owner(seat, |owner| owner.recovery = Some(hash.clone()))
            }
            RunChange::TakeOver(seat, process) => self.update_owner(seat, |owner| owner.hand_to(process)),
            RunChange::Lost { seat, since, on_purpose } => self.lose(seat, since, on_purpose),
            RunChange::Back { seat, away } => self.welcome_back(seat, away),
            RunChange::Release(seat, cause) => self.release(seat, cause),
            RunChange::Ask(seat, ref request) => self.grant(seat, request),
            RunChange::Extend(seat, by) => self.extend(seat, by),
            RunChange::Lock(locked) => self.locked = locked,
            RunChange::Restart { whole, gather, mark } => self.restart(whole, gather, mark),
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
            self.update_owner(seat, |owner| owner.control_mode = ControlMode::Own);
        }
        self.watch_absences();
        self.count_votes();
        self.keep_pace();
        self.assign_controls();
        self.choose_leader();
        if self.halt.is_none() {
            self.world.step(inputs);
        }
        self.chart_samples.record(self.tick, &self.world);
    }

    fn grant(&mut self, seat: SeatId, request: &PlayerRequest) {
        match *request {
            PlayerRequest::Ready(ready) => self.update_owner(seat, |owner| owner.ready = ready),
            PlayerRequest::Pause(on) => self.rest(on),
            PlayerRequest::Class(class) => self.change_class(seat, class),
            PlayerRequest::Vote { motion, yes } => self.vote(seat, motion, yes),
            PlayerRequest::Say(ref text) if text.is_empty() => {}
            PlayerRequest::Say(ref text) => self.announce(CrewEventKind::Said { text: text.clone() }, Some(seat), None),
            PlayerRequest::Call(call) => self.announce(CrewEventKind::Called { call }, Some(seat), None),
            PlayerRequest::Ping(pos) => {
                self.pings.retain(|ping| ping.seat != seat);
                self.pings.push(MapPing { seat, pos, until: self.tick + PING_LASTS });
            }
            PlayerRequest::Autopilot(on) => self
                .update_owner(seat, |owner| owner.control_mode = if on { ControlMode::Lent } else { ControlMode::Own }),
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
        (self.halt == Some(HaltReason::Gathering) || self.is_over()) && self.present().next().is_none()
    }

    pub fn is_halted(&self) -> bool {
        self.halt.is_some()
    }

    /// Whether ticks pass, and with them the world and the seat clocks.
    pub fn is_ticking(&self) -> bool {
        let never_waits = !self.rules.waits_when_empty() && !self.is_over() && self.halt != Some(HaltReason::Gathering);
        never_waits || self.present().next().is_some()
    }

    pub fn is_sound(&self) -> bool {
        self.world.is_sound() && self.log.is_sound() && self.seats.keys().all(|&seat| self.world.hero(seat).is_some())
    }

    pub fn roster(&self) -> Roster {
        let member = |(&number, seat): (&SeatId, &Seat)| RosterEntry {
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
            votes: self.open_votes.iter().map(|open_vote| self.tally(open_vote)).collect(),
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

    pub fn strip(&self, seat: SeatId, from: Tick) -> RecapChart {
        self.chart_samples.strip(seat, self.tick.since(from))
    }

    pub fn owner(&self, seat: SeatId) -> Option<&SeatOwner> {
        self.seats.get(&seat)?.owner()
    }

    pub fn owners(&self) -> impl Iterator<Item = (SeatId, &SeatOwner)> {
        self.seats.iter().filter_map(|(&number, seat)| Some((number, seat.owner()?)))
    }

    fn owners_mut(&mut self) -> impl Iterator<Item = &mut SeatOwner> {
        self.seats.values_mut().filter_map(Seat::owner_mut)
    }

    fn present(&self) -> impl Iterator<Item = (SeatId, &SeatOwner)> {
        self.owners().filter(|(_, owner)| owner.away.is_none())
    }

    fn update_owner(&mut self, seat: SeatId, change: impl FnOnce(&mut SeatOwner)) {
        if let Some(Seat { holder: Occupant::Player(owner), .. }) = self.seats.get_mut(&seat) {
            change(owner);
        }
    }

    fn announce(&mut self, news: CrewEventKind, who: Option<SeatId>, other: Option<SeatId>) {
        self.log_world_events();
        // The result is the last word, so that everyone's log ends alike.
        if !self.is_over() {
            self.log.push(self.tick, EventKind::Crew(news), self.person(who), self.person(other));
        }
    }

    pub fn log_world_events(&mut self) {
        for event in self.world.take_events() {
            self.log.push(self.tick, EventKind::Game(event.deed), self.person(event.who), self.person(event.other));
        }
    }

    fn person(&self, seat: Option<SeatId>) -> Option<NamedSeat> {
        let (&seat, Seat { name, .. }) = self.seats.get_key_value(&seat?)?;
        Some(NamedSeat { seat, name: name.clone() })
    }
}
