//! Who gets in. A token is checked at once and is never limited; guesses are slow and rationed.

use std::collections::BTreeMap;
use std::time::Duration;

use super::hub::SeatedLink;
use super::locality::LocalNetwork;
use super::output::OutputQueue;
use super::room::{AdmittedClient, Room};
use super::run::{NewPlayer, Run, RunChange, TokenHash};
use super::slow_hash::{HashInput, HashOutcome};
use super::{HashDone, HashJob, Host, HostNotice, HostOutput, SlowHash};
use crate::game::SeatId;
use crate::protocol::{
    DecodeError, Hello, LinkId, Moment, Peer, Rate, RateLimiter, RecoveryCode, Refusal, RoomName, RunId, SeatClaim,
    Secret, ToHost, Token, VERSION, source_of,
};

/// Links that have not said hello. Past this the oldest goes, so a flood cannot keep a returner out.
const MAX_WAITING: usize = 1024;
const HELLO_WITHIN: Duration = Duration::from_secs(5);
const MAX_CHECKS: usize = 64;
/// Wrong passwords and recovery codes from one source. A right one is refunded.
const GUESS_RATE: Rate = Rate { burst: 10, one_every: Duration::from_secs(6) };
const MAX_SOURCES: usize = 4096;

#[derive(Default)]
pub(super) struct Admission {
    waiting: BTreeMap<LinkId, (Peer, Moment)>,
    /// Hellos whose guess is being hashed. They stay when their link closes, since the work does.
    checking: BTreeMap<LinkId, PendingGuess>,
    guesses: BTreeMap<Peer, RateLimiter>,
    local_network: LocalNetwork,
}

struct PendingGuess {
    peer: Peer,
    hello: Option<Box<Hello>>,
}

enum AdmissionDecision {
    Seat { run: RunId, seat: SeatId, token: Token, is_new: bool },
    Check { guess: Vec<u8>, against: SlowHash },
}

impl Admission {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn links(&self) -> impl Iterator<Item = LinkId> {
        self.waiting.keys().chain(self.checking.keys()).copied()
    }

    pub fn open(&mut self, link: LinkId, peer: Peer, now: Moment, out: &mut OutputQueue) {
        if self.waiting.len() >= MAX_WAITING
            && let Some((&oldest, _)) = self.waiting.iter().min_by_key(|(_, (_, opened))| *opened)
        {
            self.waiting.remove(&oldest);
            out.close(oldest);
        }
        self.waiting.insert(link, (peer, now));
    }

    pub fn forget(&mut self, link: LinkId) {
        self.waiting.remove(&link);
        self.checking.entry(link).and_modify(|check| check.hello = None);
    }

    pub fn expire(&mut self, now: Moment, out: &mut OutputQueue) {
        let late = self.waiting.extract_if(.., |_, (_, opened)| now.since(*opened) >= HELLO_WITHIN);
        late.for_each(|(link, _)| out.close(link));
    }

    fn may_guess(&mut self, peer: Peer, now: Moment) -> bool {
        self.guesses.retain(|_, limiter| !limiter.is_rested(now));
        self.checking.len() < MAX_CHECKS
            && self.guesses.len() < MAX_SOURCES
            && self.guesses.entry(source(peer)).or_default().allows(GUESS_RATE, now)
    }
}

fn source(peer: Peer) -> Peer {
    let Peer::Remote(ip) = peer else { return peer };
    Peer::Remote(source_of(ip))
}

impl Host {
    /// Call it at the start and whenever the machine's addresses change. Returns whether it differs from the last.
    pub fn set_local_network(&mut self, network: LocalNetwork) -> bool {
        std::mem::replace(&mut self.admission.local_network, network) != self.admission.local_network
    }

    /// The first message on a link.
    pub(super) fn handle_hello(&mut self, link: LinkId, bytes: &[u8], now: Moment) {
        let Some((peer, _)) = self.admission.waiting.remove(&link) else { return };
        match ToHost::decode(bytes) {
            Ok(ToHost::Hello(hello)) => self.answer(link, peer, hello, None, now),
            Err(DecodeError::OtherVersion(_)) => self.refuse(link, peer, Refusal::Version { host: VERSION }),
            _ => self.refuse(link, peer, Refusal::Garbled),
        }
    }

    pub fn hashed(&mut self, done: HashDone, now: Moment) {
        match done.0 {
            HashOutcome::RecoveryCode { run, owner, hash } => {
                self.in_room(run, |room, _| {
                    if let Ok(seat) = room.run().seat_of(owner) {
                        room.apply(RunChange::RecoveryHashed(seat, hash));
                    }
                });
            }
            HashOutcome::Checked { link, against, right } => {
                let Some(PendingGuess { peer, hello }) = self.admission.checking.remove(&link) else { return };
                if right {
                    self.admission.guesses.entry(source(peer)).and_modify(|limiter| limiter.refund(GUESS_RATE));
                }
                match hello {
                    Some(hello) if right => self.answer(link, peer, hello, Some(&against), now),
                    Some(hello) if matches!(hello.claim, SeatClaim::Join { .. }) => {
                        self.refuse(link, peer, Refusal::WrongPassword);
                    }
                    Some(_) => self.refuse(link, peer, Refusal::BadRecoveryCode),
                    None => {}
                }
            }
        }
    }

    /// `proved` is the hash that this hello's guess has been found to match.
    fn answer(&mut self, link: LinkId, peer: Peer, hello: Box<Hello>, proved: Option<&SlowHash>, now: Moment) {
        let admitted = self.judge(peer, &hello, proved, now).and_then(|verdict| match verdict {
            AdmissionDecision::Seat { run, seat, token, is_new } => {
                let (cursor, map) = match hello.claim {
                    SeatClaim::Return { cursor, terrain, .. } => (Some(cursor), terrain),
                    SeatClaim::Join { .. } | SeatClaim::Recover { .. } => (None, None),
                };
                let invite = self.config.room_secret(&self.run(run)?.room);
                let Hello { process, seq, encoding, .. } = *hello;
                let client = AdmittedClient { link, seat, token, invite, process, seq, cursor, map, encoding, is_new };
                self.admit(run, peer, client, now)
            }
            AdmissionDecision::Check { guess, against } if self.admission.may_guess(peer, now) => {
                self.admission.checking.insert(link, PendingGuess { peer, hello: Some(hello) });
                self.out.0.push(HostOutput::Hash(HashJob(HashInput::Check { link, guess, against })));
                Ok(())
            }
            AdmissionDecision::Check { .. } => Err(Refusal::TooManyAttempts),
        });
        if let Err(refusal) = admitted {
            self.refuse(link, peer, refusal);
        }
    }

    fn admit(&mut self, run: RunId, peer: Peer, client: AdmittedClient, now: Moment) -> Result<(), Refusal> {
        let AdmittedClient { link, seat, token, .. } = client;
        self.keep_awake(run);
        self.in_room(run, |room, out| room.bind(client, now, out)).ok_or(Refusal::RoomFailed)??;
        self.seated.insert(link, SeatedLink { run, peer, messages: RateLimiter::default() });
        if self.run(run)?.owner(seat).is_some_and(|owner| owner.recovery.is_none()) {
            let (owner, words) = (TokenHash::of(&token), RecoveryCode::of(seat, &token).words);
            let (salt, cost) = (Secret::derive("salt", &[&self.draw_entropy().0]), self.config.hash_cost);
            self.out.0.push(HostOutput::Hash(HashJob(HashInput::RecoveryCode { run, seat, owner, words, salt, cost })));
        }
        Ok(())
    }

    fn run(&self, run: RunId) -> Result<&Run, Refusal> {
        let missing = || self.withheld.get(&run).cloned().unwrap_or(Refusal::UnknownRun);
        self.rooms.get(&run).map(Room::run).ok_or_else(missing)
    }

    /// The unfinished run of a room, if it has one, woken if need be.
    pub(super) fn run_in(&mut self, room: &RoomName, now: Moment) -> Result<Option<&Run>, Refusal> {
        let Some(&run) = self.current.get(room) else { return Ok(None) };
        if self.rooms.contains_key(&run) || self.dormant.is_unfinished(run) {
            self.wake(run, now)?;
        }
        Ok(self.run(run).ok().filter(|run| !run.is_over()))
    }

    fn judge(
        &mut self,
        peer: Peer,
        hello: &Hello,
        proved: Option<&SlowHash>,
        now: Moment,
    ) -> Result<AdmissionDecision, Refusal> {
        let secret = match &hello.claim {
            &SeatClaim::Return { run, token, .. } => {
                self.wake(run, now)?;
                let seat = self.run(run)?.seat_of(TokenHash::of(&token))?;
                return Ok(AdmissionDecision::Seat { run, seat, token, is_new: false });
            }
            SeatClaim::Join { secret, .. } | SeatClaim::Recover { secret, .. } => secret,
        };
        // A second hello after a lost welcome finds the seat that the first was given.
        if let Some(run) = self.run_in(&hello.room, now)? {
            let token = run.token_for(secret);
            match run.seat_of(TokenHash::of(&token)) {
                Err(Refusal::BadToken) => {}
                seat => {
                    let is_new = matches!(hello.claim, SeatClaim::Join { .. });
                    return Ok(AdmissionDecision::Seat { run: run.id, seat: seat?, token, is_new });
                }
            }
        }
        match &hello.claim {
            SeatClaim::Recover { code, .. } => self.judge_recovery(&hello.room, secret, code, proved, now),
            _ => self.judge_newcomer(peer, hello, proved.is_some(), now),
        }
    }

    fn judge_recovery(
        &mut self,
        room: &RoomName,
        secret: &Secret<32>,
        code: &RecoveryCode,
        proved: Option<&SlowHash>,
        now: Moment,
    ) -> Result<AdmissionDecision, Refusal> {
        let run = self.run_in(room, now)?.ok_or(Refusal::BadRecoveryCode)?;
        let hash = run.owner(code.seat).and_then(|owner| owner.recovery.clone()).ok_or(Refusal::BadRecoveryCode)?;
        match proved {
            None => Ok(AdmissionDecision::Check { guess: code.words.0.to_vec(), against: hash }),
            // The code was used by someone else while this guess was being checked.
            Some(proved) if *proved != hash => Err(Refusal::BadRecoveryCode),
            Some(_) => {
                let (run, seat, token) = (run.id, code.seat, run.token_for(secret));
                self.in_room(run, |room, _| room.apply(RunChange::Rekey(seat, TokenHash::of(&token))));
                Ok(AdmissionDecision::Seat { run, seat, token, is_new: false })
            }
        }
    }

    fn judge_newcomer(
        &mut self,
        peer: Peer,
        hello: &Hello,
        has_password: bool,
        now: Moment,
    ) -> Result<AdmissionDecision, Refusal> {
        let SeatClaim::Join { secret, name, class, invite, password } = &hello.claim else {
            return Err(Refusal::Garbled);
        };
        let is_default_room = hello.room == RoomName::default();
        let is_invited = *invite == Some(self.config.room_secret(&hello.room));
        let has_run = self.run_in(&hello.room, now)?.is_some();
        if !is_default_room && !has_run && self.config.rooms <= 1 {
            return Err(Refusal::NoSuchRoom);
        }
        if peer != Peer::Local && !is_invited && !has_password {
            match (&self.config.password, password) {
                (Some(hash), Some(guess)) => {
                    return Ok(AdmissionDecision::Check { guess: guess.reveal().into(), against: hash.clone() });
                }
                (Some(_), None) => return Err(Refusal::PasswordNeeded),
                (None, _) if self.admission.local_network.contains(peer) => {}
                (None, _) => return Err(Refusal::InviteNeeded),
            }
        }
        let id = match self.current.get(&hello.room).filter(|_| has_run) {
            Some(&id) => id,
            None => self.open_room(&hello.room, now)?,
        };
        let run = self.run(id)?;
        let (seat, token) = (run.seat_for_newcomer()?, run.token_for(secret));
        let opener = peer == Peer::Local || !has_run && (has_password || !is_invited && !is_default_room);
        let player = NewPlayer {
            token: TokenHash::of(&token),
            process: hello.process,
            name: name.clone(),
            class: *class,
            opener,
        };
        self.in_room(id, |room, _| room.apply(RunChange::Join(seat, player)));
        self.out.notice(HostNotice::Joined { room: hello.room.clone(), seat, name: name.clone(), peer });
        Ok(AdmissionDecision::Seat { run: id, seat, token, is_new: true })
    }

    fn open_room(&mut self, room: &RoomName, now: Moment) -> Result<RunId, Refusal> {
        self.put_idle_to_sleep(now);
        let is_in_use = |run: &&RunId| self.run(**run).is_ok_and(|run| !run.is_over());
        if self.current.values().filter(is_in_use).count() >= self.config.rooms.max(1) {
            return Err(Refusal::TooManyRooms);
        }
        let entropy = self.draw_entropy();
        self.last_serial.0 = self.last_serial.0.saturating_add(1);
        let run = Run::new(room.clone(), self.last_serial, &self.config, entropy);
        let id = run.id;
        self.rooms.insert(id, Room::new(run, now));
        self.current.insert(room.clone(), id);
        self.out.notice(HostNotice::RoomOpened { room: room.clone() });
        Ok(id)
    }
}
