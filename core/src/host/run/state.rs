//! The run's state, and the one function that changes it.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::arrival::Arrival;
use super::change::{AdmissionRules, HostingPlace, RestartLoss, RunChange};
use super::chart::{CartHealthSamples, RecapChartSamples};
use super::identity::PlayerIdentity;
use super::lobby::{KeptSeat, Lobby};
use super::log::EventLog;
use super::privacy::RoomPrivacy;
use super::seat::{ControlMode, Seat, SeatOwner};
use super::unseen::UnseenPlay;
use super::voter::VoterState;
use crate::game::{Deeds, Input, MAX_SEATS, Objective, Phase, SeatId, World};
use crate::host::config::HostConfig;
use crate::host::stored::{RunSerial, RunSummary, RunVariant};
use crate::host::token::{TokenHash, TokenKey};
use crate::protocol::{
    AbsenceRules, CrewEventKind, EventKind, HaltReason, MapPing, Millis, NamedSeat, PlayerRequest, Presence,
    RecapChart, Refusal, RoomName, Roster, RosterEntry, RunId, SeatRecord, Secret, Tick, VoteTopic,
};

const PING_LASTS: Duration = Duration::from_secs(5);

/// One game from its lobby to its end: the world, the seats and the event log.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub id: RunId,
    pub room: RoomName,
    pub(super) serial: RunSerial,
    pub tick: Tick,
    pub world: World,
    pub log: EventLog,
    pub locked: bool,
    #[serde(rename = "salt")]
    pub token_key: TokenKey,
    pub(super) rules: AbsenceRules,
    pub capacity: u8,
    /// Bots that sit down once the first player has.
    pub(super) bots_to_seat: u8,
    pub(super) autostart: Option<u8>,
    pub(super) seats: BTreeMap<SeatId, Seat>,
    /// Tokens that no longer own a seat, and what their holders are told.
    pub(super) former: VecDeque<(TokenHash, Refusal)>,
    /// What the holders of those tokens had achieved when they lost their seats.
    #[serde(default)]
    pub(super) records: VecDeque<(TokenHash, SeatRecord)>,
    /// Who leads when present. `acting_leader` is a deputy while they cannot.
    pub(super) leader: Option<SeatId>,
    pub(super) acting_leader: Option<SeatId>,
    pub(super) halt: Option<HaltReason>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_paused_by_vote: bool,
    /// Of each seat that was away when the pause began. `None` is no deadline.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) time_left_at_pause: Vec<(SeatId, Option<Millis>)>,
    /// When a ready check stops waiting for absent players.
    pub(super) barrier_ends: Option<Tick>,
    /// No absence before this is charged to an allowance.
    #[serde(rename = "map_began")]
    pub(super) refilled_at: Tick,
    #[serde(rename = "ballots")]
    pub(super) open_votes: Vec<OpenVote>,
    pub(super) pings: Vec<MapPing>,
    #[serde(rename = "trail")]
    pub(super) chart_samples: RecapChartSamples,
    #[serde(default)]
    pub(super) cart_samples: CartHealthSamples,
    #[serde(default)]
    pub(super) unseen: UnseenPlay,
    #[serde(default)]
    pub(super) seed: Option<u64>,
    /// Set while the crew is at camp.
    #[serde(default)]
    pub(super) camp_began: Option<Tick>,
    #[serde(default)]
    pub(super) lobby: Option<Lobby>,
    #[serde(default)]
    pub(super) kept_seats: Vec<KeptSeat>,
    /// The tokens of the crew of the room's last run. They stand in for an invite if this one moves.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) party_tokens: Vec<TokenHash>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_cut_off: bool,
    /// It was played with a password, so a host that has none admits newcomers only by its invite.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_invite: bool,
    /// Its host answered ssh, so its next host does too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) answers_ssh: bool,
    #[serde(default, skip_serializing_if = "RoomPrivacy::is_listed")]
    pub privacy: RoomPrivacy,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bars_watchers: bool,
    /// Its lobby chose the daily mine, so its result goes on the board.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_daily: bool,
    /// The players who were kicked, latest first.
    #[serde(default, skip_serializing_if = "VecDeque::is_empty")]
    pub(super) kicked: VecDeque<PlayerIdentity>,
    #[serde(default)]
    pub place: HostingPlace,
    /// This machine's part in the run's elections. No change touches it, and no replica has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub voter: Option<VoterState>,
}

/// A vote that is still open.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct OpenVote {
    #[serde(rename = "motion")]
    pub topic: VoteTopic,
    pub yes: Vec<SeatId>,
    pub no: Vec<SeatId>,
    pub closes: Tick,
}

impl Run {
    pub fn new(room: RoomName, serial: RunSerial, config: &HostConfig, entropy: Secret<32>) -> Self {
        let draw = |purpose| u64::from_le_bytes(Secret::derive(purpose, &[&entropy.0]).0);
        let lobby = Lobby {
            // A drawn seed is short enough to read off a screen and type.
            seed: config.seed.map_or_else(|| draw("seed") % 1_000_000_000, |seed| seed.on(config.today)),
            maps: config.maps.clone(),
            settings: config.settings(),
            fixed: config.fixed.clone(),
            today: config.today,
            bot_places: Vec::new(),
        };
        Self {
            id: RunId(draw("run id") >> 1),
            room,
            serial,
            tick: Tick::default(),
            world: lobby.make_world(),
            log: EventLog::default(),
            locked: false,
            token_key: TokenKey(Secret::derive("run salt", &[&entropy.0])),
            rules: config.rules,
            capacity: config.seats.clamp(1, MAX_SEATS),
            bots_to_seat: config.bots,
            autostart: config.autostart,
            seats: BTreeMap::new(),
            former: VecDeque::new(),
            records: VecDeque::new(),
            leader: None,
            acting_leader: None,
            halt: None,
            is_paused_by_vote: false,
            time_left_at_pause: Vec::new(),
            barrier_ends: None,
            refilled_at: Tick::default(),
            open_votes: Vec::new(),
            pings: Vec::new(),
            chart_samples: RecapChartSamples::default(),
            cart_samples: CartHealthSamples::default(),
            unseen: UnseenPlay::default(),
            seed: Some(lobby.seed),
            camp_began: None,
            lobby: Some(lobby),
            kept_seats: Vec::new(),
            party_tokens: Vec::new(),
            is_cut_off: false,
            needs_invite: false,
            answers_ssh: false,
            privacy: RoomPrivacy::Listed,
            bars_watchers: false,
            is_daily: false,
            kicked: VecDeque::new(),
            place: HostingPlace::Fixed,
            voter: None,
        }
    }

    pub fn apply(&mut self, change: &RunChange) {
        match *change {
            RunChange::Tick(ref inputs) => self.advance(inputs),
            RunChange::Join(seat, ref player) => self.join(seat, player),
            RunChange::Rekey(seat, token) => self.rekey(seat, token),
            RunChange::Identify(seat, ref identity) => {
                self.update_owner(seat, |owner| owner.identity = identity.clone())
            }
            RunChange::Admission(AdmissionRules { needs_invite, answers_ssh }) => {
                (self.needs_invite, self.answers_ssh) = (needs_invite, answers_ssh)
            }
            RunChange::RecoveryHashed(seat, ref hash) => {
                self.update_owner(seat, |owner| owner.recovery = Some(hash.clone()))
            }
            RunChange::TakeOver(seat, process) => self.update_owner(seat, |owner| owner.hand_to(process)),
            RunChange::Client(seat, traits) => self.update_owner(seat, |owner| owner.client = traits),
            RunChange::Lost { seat, since, on_purpose } => self.lose(seat, since, on_purpose),
            RunChange::Back { seat, away } => self.welcome_back(seat, away),
            RunChange::Release(seat, cause) => self.release(seat, cause),
            RunChange::Ask(seat, ref request) => self.handle_request(seat, request),
            RunChange::Extend(seat, by) => self.extend(seat, by),
            RunChange::LiftDeadline(seat) => self.lift_deadline(seat),
            RunChange::RenewMargin(seat) => self.renew_margin(seat),
            RunChange::Lock(locked) => self.locked = locked,
            RunChange::Privacy(privacy) => self.set_privacy(privacy),
            RunChange::Date(today) => self.set_date(today),
            RunChange::Announce(ref text) => self.announce(CrewEventKind::Said { text: text.clone() }, None, None),
            RunChange::Restart { loss, gather, nonce } => {
                let (whole, older_save) = (loss == RestartLoss::Nothing, loss == RestartLoss::OlderSave);
                self.log.begin_epoch(nonce);
                self.announce(CrewEventKind::HostRestarted { whole, older_save }, None, None);
                self.restart(whole, gather);
            }
            RunChange::Moved(ref host_move) => self.move_host(host_move),
            RunChange::CutOff(is_cut_off) => self.set_cut_off(is_cut_off),
            RunChange::Place(place) => self.place = place,
        }
        self.log_world_events();
    }

    fn advance(&mut self, inputs: &[(SeatId, Input)]) {
        self.tick = self.tick.next();
        if self.is_over() {
            return;
        }
        self.pings.retain(|ping| ping.until > self.tick);
        if self.is_cut_off {
            return self.hold_seat_clocks();
        }
        for &(seat, _) in inputs {
            self.update_owner(seat, |owner| owner.control_mode = ControlMode::Own);
        }
        self.fill_daily_crew();
        self.admit_arrivals();
        self.watch_absences();
        self.count_votes();
        self.update_halt();
        self.assign_controls();
        self.choose_leader();
        self.world.add_deeds(self.owners().fold(Deeds::default(), |all, (_, owner)| all.union(owner.client.deeds)));
        if self.halt.is_none() {
            let is_seated = |&(seat, _): &(SeatId, Input)| self.owner(seat).is_some();
            if inputs.iter().all(is_seated) {
                self.world.step(inputs);
            } else {
                // A vote or a deadline has just taken a seat away.
                let seated: Vec<_> = inputs.iter().copied().filter(is_seated).collect();
                self.world.step(&seated);
            }
        }
        self.chart_samples.record(self.tick, &self.world);
        self.cart_samples.record(self.tick, &self.world);
        self.update_unseen();
    }

    fn handle_request(&mut self, seat: SeatId, request: &PlayerRequest) {
        match *request {
            PlayerRequest::Ready(ready) => self.update_owner(seat, |owner| match &mut owner.arrival {
                Some(arrival) => arrival.is_ready = ready,
                None => owner.ready = ready,
            }),
            PlayerRequest::Set(setting) => self.change_setting(seat, setting),
            PlayerRequest::Pause(on) => self.set_solo_pause(on),
            PlayerRequest::Watchers(allowed) if allowed == self.bars_watchers => {
                self.bars_watchers = !allowed;
                self.announce(CrewEventKind::WatchersAllowed { allowed }, Some(seat), None);
            }
            PlayerRequest::Watchers(_) => {}
            PlayerRequest::Class(class) => self.change_class(seat, class),
            PlayerRequest::Weapon(weapon) => self.change_weapon(seat, weapon),
            PlayerRequest::Vote { motion, yes } => self.vote(seat, motion, yes),
            PlayerRequest::Say(ref text) if text.is_empty() => {}
            PlayerRequest::Say(ref text) => self.announce(CrewEventKind::Said { text: text.clone() }, Some(seat), None),
            PlayerRequest::Call(call) => self.announce(CrewEventKind::Called { call }, Some(seat), None),
            PlayerRequest::Ping(pos) => {
                self.pings.retain(|ping| ping.seat != seat);
                self.pings.push(MapPing { seat, pos, until: self.tick + PING_LASTS });
                self.world.ping(pos);
            }
            PlayerRequest::Autopilot(on) => self
                .update_owner(seat, |owner| owner.control_mode = if on { ControlMode::Lent } else { ControlMode::Own }),
        }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.world.phase(), Phase::Ended(_))
    }

    /// Whether its crew ever left the lobby.
    pub fn was_played(&self) -> bool {
        self.world.as_view().progress.now.0 > 0
    }

    /// Whether it has yet to start, and nobody is connected.
    pub fn is_empty_lobby(&self) -> bool {
        self.lobby.is_some() && self.present().next().is_none()
    }

    /// The longest that any seat would yet be held, if its clock ran.
    pub fn longest_time_left(&self) -> Duration {
        let time_left = |(_, owner): (SeatId, &SeatOwner)| {
            owner.away.and_then(|absence| absence.time_left(self.tick)).unwrap_or(owner.allowance(&self.rules))
        };
        self.owners().map(time_left).max().unwrap_or_default()
    }

    pub(super) fn is_in_play(&self) -> bool {
        matches!(self.world.phase(), Phase::Hauling | Phase::Extraction)
    }

    /// Whether a restart would change nothing.
    pub fn awaits_its_crew(&self) -> bool {
        (self.halt == Some(HaltReason::Gathering) || self.is_over()) && self.present().next().is_none()
    }

    pub fn is_halted(&self) -> bool {
        self.halt.is_some() || self.is_cut_off
    }

    /// Whether ticks pass, and with them the world and the seat clocks.
    pub fn is_ticking(&self) -> bool {
        let never_waits = !self.rules.waits_when_empty() && !self.is_over() && self.halt != Some(HaltReason::Gathering);
        never_waits || self.present().next().is_some()
    }

    pub fn is_consistent(&self) -> bool {
        self.world.is_sound()
            && self.log.is_consistent()
            && self.seats.keys().all(|&seat| self.world.hero(seat).is_some())
    }

    pub fn roster(&self) -> Roster {
        let member = |(&number, seat): (&SeatId, &Seat)| RosterEntry {
            seat: number,
            name: seat.name.clone(),
            presence: match seat.presence() {
                Presence::Away(absence) => Presence::Away(self.shown_absence(absence)),
                presence => presence,
            },
            ready: seat.owner().is_none_or(|owner| owner.ready),
            opener: seat.owner().is_some_and(|owner| owner.opener),
            allowance: seat.owner().map(|owner| owner.allowance(&self.rules).into()).unwrap_or_default(),
            briefing: seat.owner().and_then(|owner| owner.arrival).map(Arrival::briefing),
        };
        let is_at_fork = self.world.as_view().progress.objective == Objective::ChooseTrack;
        Roster {
            rules: self.rules,
            capacity: self.capacity,
            members: self.seats.iter().map(member).collect(),
            // A camp can outlast the wait, for the bots' sake. Nobody is waited for then.
            barrier_ends: self.barrier_ends.filter(|&ends| ends > self.tick),
            halt: if self.is_cut_off { Some(HaltReason::CutOff) } else { self.halt },
            is_paused_by_vote: self.is_paused_by_vote,
            autostart: self.autostart,
            votes: self.open_votes.iter().map(|open_vote| self.tally(open_vote)).collect(),
            pings: self.pings.clone(),
            lobby: self.lobby_status(),
            seed: self.seed,
            fork: if is_at_fork { self.world.fork_votes().to_vec() } else { Vec::new() },
            report: self.is_over().then(|| self.world.report()),
            succession: None,
            bars_watchers: self.bars_watchers,
            audience: None,
        }
    }

    /// After a move, a token of the last run's crew stands for the invite, so those go when the invite does.
    pub(super) fn set_privacy(&mut self, privacy: RoomPrivacy) {
        self.privacy = privacy;
        if !privacy.is_listed() {
            self.party_tokens.clear();
        }
    }

    pub fn summary(&self) -> RunSummary {
        RunSummary {
            room: self.room.clone(),
            serial: self.serial,
            finished: self.is_over(),
            crew: self.seats.values().filter(|seat| seat.owner().is_some()).map(|seat| seat.name.clone()).collect(),
            map: self.world.terrain().name.clone(),
            difficulty: self.world.as_view().progress.difficulty,
            idle: Millis::default(),
            variant: self.variant(),
            is_replica: self.voter.as_ref().is_some_and(|voter| !voter.is_host()),
        }
    }

    pub fn variant(&self) -> RunVariant {
        let view = self.world.as_view();
        RunVariant { mode: view.progress.mode, peril: view.mine.peril, seed: self.seed }
    }

    pub fn recap_chart(&self, seat: SeatId, from: Tick) -> RecapChart {
        let span = self.tick.since(from);
        RecapChart { cart_percent: self.cart_samples.chart(span), ..self.chart_samples.chart(seat, span) }
    }

    pub fn owner(&self, seat: SeatId) -> Option<&SeatOwner> {
        self.seats.get(&seat)?.owner()
    }

    pub(super) fn owner_mut(&mut self, seat: SeatId) -> Option<&mut SeatOwner> {
        self.seats.get_mut(&seat)?.owner_mut()
    }

    pub fn owners(&self) -> impl Iterator<Item = (SeatId, &SeatOwner)> {
        self.seats.iter().filter_map(|(&number, seat)| Some((number, seat.owner()?)))
    }

    pub(super) fn owners_mut(&mut self) -> impl Iterator<Item = &mut SeatOwner> {
        self.seats.values_mut().filter_map(Seat::owner_mut)
    }

    pub(super) fn present(&self) -> impl Iterator<Item = (SeatId, &SeatOwner)> {
        self.owners().filter(|(_, owner)| owner.away.is_none())
    }

    pub(super) fn update_owner(&mut self, seat: SeatId, change: impl FnOnce(&mut SeatOwner)) {
        if let Some(owner) = self.owner_mut(seat) {
            change(owner);
        }
    }

    pub(super) fn announce(&mut self, news: CrewEventKind, who: Option<SeatId>, other: Option<SeatId>) {
        self.log_world_events();
        // Nothing is logged after the result, so that every client's log ends with the same event.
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
