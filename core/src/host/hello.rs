//! Answering a hello. A token is checked at once and is never limited; a guess is hashed slowly and is.
//!
//! Every hello is judged before its run is loaded or changed, so a refused one leaves no trace in the save.

use super::hash_queue::{HashDone, HashInput, HashOutcome};
use super::known_player::KnownPlayer;
use super::output::HostNotice;
use super::pass::HallPass;
use super::pass::HostPass;
use super::room::AdmittedClient;
use super::run::{AdmissionRules, NewPlayer, PlayerIdentity, RunAccess, RunChange};
use super::sanctions::SanctionKind;
use super::slow_hash::SlowHash;
use super::state::Host;
use super::token::TokenHash;
use crate::game::SeatId;
use crate::protocol::{
    DecodeError, Hello, HelloPurpose, LinkId, Moment, Name, Password, Peer, PlayerKey, PlayerProof, RecoveryCode,
    Refusal, RoomName, RunId, SeatClaim, SeatRecord, Secret, ToClient, ToHost, Token, TokenHolder, VERSION, WaitReason,
};

/// What a hello that is not refused is entitled to.
enum AdmissionDecision {
    /// The seat that its token already owns.
    Return {
        run: RunId,
        seat: SeatId,
        token: Token,
    },
    /// The seat of its recovery code or its key, under a new token.
    Recover {
        run: RunId,
        seat: SeatId,
        token: Token,
    },
    /// A new seat in this run, or without one in a new run.
    Join {
        run: Option<RunId>,
        opener: bool,
    },
    /// A new seat, for a token that another copy of the run gave out.
    Reseat {
        run: RunId,
        token: Token,
    },
    Watch {
        run: RunId,
    },
    Browse(HallPass),
    /// Nothing, until this guess has been found to match.
    CheckGuess {
        guess: Vec<u8>,
        against: SlowHash,
    },
}

/// `None` if the seat has no code, or someone else used it while this guess was being checked.
fn judge_code(
    code: &RecoveryCode,
    access: &RunAccess,
    token: Token,
    proved: Option<&SlowHash>,
) -> Option<AdmissionDecision> {
    let hash = access.recovery_hash(code.seat)?;
    match proved {
        None => Some(AdmissionDecision::CheckGuess { guess: code.words.0.to_vec(), against: hash.clone() }),
        Some(proved) => {
            (proved == hash).then_some(AdmissionDecision::Recover { run: access.run, seat: code.seat, token })
        }
    }
}

impl Host {
    /// Takes the first message on a link.
    pub(super) fn handle_hello(&mut self, link: LinkId, bytes: &[u8], now: Moment) {
        let Some(peer) = self.admission.take_waiting(link) else { return };
        match ToHost::decode(bytes) {
            Ok(ToHost::Hello(hello)) => self.answer(link, peer, &hello, None, now),
            Ok(ToHost::Peer(request)) => self.answer_peer(link, peer, request, now),
            Ok(ToHost::Locate(request)) => self.locate(link, request, now),
            Err(DecodeError::OtherVersion(_)) => self.refuse(link, peer, Refusal::Version { host: VERSION }),
            _ => self.refuse(link, peer, Refusal::Garbled),
        }
    }

    /// The answer to [`HostOutput::Hash`](super::HostOutput::Hash).
    pub fn hashed(&mut self, done: HashDone, now: Moment) {
        self.hashes.finished();
        match done.0 {
            HashOutcome::RecoveryCode { run, owner, hash } => {
                self.in_room(run, |room, _| {
                    if let Ok(seat) = room.run().seat_of(owner) {
                        room.apply(RunChange::RecoveryHashed(seat, hash));
                    }
                });
            }
            HashOutcome::Guess { link, against, is_right } => {
                let Some((peer, mut hello)) = self.admission.end_guess(link, is_right) else { return };
                match &mut hello.claim {
                    _ if is_right => self.answer(link, peer, &hello, Some(&against), now),
                    SeatClaim::Join { .. } => self.refuse(link, peer, Refusal::WrongPassword),
                    SeatClaim::Recover { .. } => self.refuse(link, peer, Refusal::BadRecoveryCode),
                    SeatClaim::Return { holder, .. } => {
                        holder.recovered_by = None;
                        self.answer(link, peer, &hello, None, now);
                    }
                }
            }
        }
    }

    /// `proved` is the hash that this hello's guess has been found to match.
    fn answer(&mut self, link: LinkId, peer: Peer, hello: &Hello, proved: Option<&SlowHash>, now: Moment) {
        let resumed = self.interrupted_watch(peer, hello, now);
        let hello = resumed.as_ref().unwrap_or(hello);
        if !self.leads_to_hall(hello) && self.redirect(link, peer, hello, now) {
            return;
        }
        let decision = self.judge(peer, hello, proved).and_then(|decision| self.unless_banned(decision, peer, hello));
        if let Err(refusal) = decision.and_then(|decision| self.carry_out(decision, link, peer, hello, now)) {
            self.refuse_with_record(link, peer, refusal, self.record_for(hello));
        }
    }

    /// A redial by ssh says nothing of what the guest was doing, so it is taken as the hello of their last connection.
    fn interrupted_watch(&self, peer: Peer, hello: &Hello, now: Moment) -> Option<Hello> {
        let is_plain = hello.prefers_hall && matches!(hello.claim, SeatClaim::Join { .. }) && hello.client.is_by_ssh();
        let run = is_plain.then(|| self.visitors.interrupted_watch(&self.player_of(peer, hello), hello, now))??;
        let room = self.runs.room(run).filter(|room| !room.run().is_over())?.run().room.clone();
        Some(Hello { room, purpose: HelloPurpose::Watch, prefers_hall: false, ..hello.clone() })
    }

    fn leads_to_hall(&self, hello: &Hello) -> bool {
        let is_asked_for = hello.purpose == HelloPurpose::Browse || hello.prefers_hall && self.config.has_hall();
        is_asked_for && matches!(hello.claim, SeatClaim::Join { .. }) && !self.is_mere_guest()
    }

    /// Whoever has a seat is held only by its key, so that a housemate's ban costs nobody their game.
    fn unless_banned(
        &self,
        decision: AdmissionDecision,
        peer: Peer,
        hello: &Hello,
    ) -> Result<AdmissionDecision, Refusal> {
        let is_banned = match decision {
            _ if peer == Peer::Local || self.sanctions.list.is_empty() => false,
            AdmissionDecision::Return { run, seat, .. } | AdmissionDecision::Recover { run, seat, .. } => {
                let of_seat = self.runs.access_to_any_copy(run).ok().and_then(|access| access.key_of(seat));
                self.sanctions.bans_key(of_seat) || self.sanctions.bans_key(self.key_of(hello))
            }
            AdmissionDecision::CheckGuess { .. } if !matches!(hello.claim, SeatClaim::Join { .. }) => false,
            _ => self.sanctions.holds(SanctionKind::Ban, &self.player_of(peer, hello)),
        };
        if is_banned { Err(Refusal::Banned) } else { Ok(decision) }
    }

    fn player_of(&self, peer: Peer, hello: &Hello) -> KnownPlayer {
        let name = if let SeatClaim::Join { name, .. } = &hello.claim { name.clone() } else { Name::new("") };
        KnownPlayer::new(name, self.key_of(hello), Some(peer))
    }

    fn record_for(&self, hello: &Hello) -> Option<SeatRecord> {
        let SeatClaim::Return { run, token, .. } = &hello.claim else { return None };
        self.runs.access(*run).ok()?.record_of(token)
    }

    fn judge(&self, peer: Peer, hello: &Hello, proved: Option<&SlowHash>) -> Result<AdmissionDecision, Refusal> {
        let secret = match &hello.claim {
            &SeatClaim::Return { run, token, ref holder, .. } => {
                let access = self.runs.access(run)?;
                return match access.seat_of(&token) {
                    Err(Refusal::SeatNotSaved) if access.voters.is_some() => {
                        self.judge_unknown_token(peer, hello, &access, (holder, token), proved)
                    }
                    seat => Ok(AdmissionDecision::Return { run, seat: seat?, token }),
                };
            }
            SeatClaim::Join { secret, .. } | SeatClaim::Recover { secret, .. } => secret,
        };
        let access = self.current_run(&hello.room).map(|run| self.runs.access_to_any_copy(run)).transpose();
        // A second hello after a lost welcome finds the seat that the first was given.
        if let Ok(Some(access)) = &access
            && let Some(token) = access.known_token_for(secret).filter(|_| hello.purpose.wants_seat())
            && (access.seat_of(&token).is_ok() || !self.leads_to_hall(hello))
        {
            return Ok(AdmissionDecision::Return { run: access.run, seat: access.seat_of(&token)?, token });
        } else if self.leads_to_hall(hello) {
            return self.judge_visitor(peer, hello, proved);
        }
        let access = access?;
        match &hello.claim {
            SeatClaim::Recover { code, .. } => {
                let access = access.ok_or(Refusal::BadRecoveryCode)?;
                judge_code(code, &access, access.token_key.token_for(secret), proved).ok_or(Refusal::BadRecoveryCode)
            }
            SeatClaim::Join { name, .. } if let Some(access) = &access => {
                let (key, is_local) = (self.key_of(hello), peer == Peer::Local);
                let own_seat = match hello.purpose {
                    HelloPurpose::Play if !hello.is_new_player => access.ticketless_seat_of(key, name, is_local),
                    HelloPurpose::Reclaim => key.and_then(|key| access.held_seat_of(key, name)),
                    _ => None,
                };
                if let Some(seat) = own_seat {
                    let token = access.token_key.token_for(secret);
                    return Ok(AdmissionDecision::Recover { run: access.run, seat, token });
                } else if access.bars(key, peer) {
                    return Err(Refusal::Kicked);
                }
                match (self.judge_newcomer(peer, hello, Some(access), proved)?, access.free_seat.clone()) {
                    (AdmissionDecision::Join { .. }, _) if !hello.purpose.wants_seat() => {
                        self.judge_watcher(peer, hello, access.run)
                    }
                    // A person is offered the view until a seat comes free.
                    (AdmissionDecision::Join { .. }, Err(full @ Refusal::Full { .. })) if hello.client.attended => {
                        self.judge_watcher(peer, hello, access.run).map_err(|_| full)
                    }
                    (AdmissionDecision::Join { .. }, Err(refusal)) => Err(refusal),
                    (decision, _) => Ok(decision),
                }
            }
            _ => match self.judge_newcomer(peer, hello, None, proved)? {
                AdmissionDecision::Join { .. } if !hello.purpose.wants_seat() => Err(Refusal::NobodyPlaying),
                decision => Ok(decision),
            },
        }
    }

    /// The run made this token, in a copy that was lost or given up. Any holder of a copy could have made it too, so
    /// it opens only what the player's key or recovery code would, or what a newcomer would be given.
    fn judge_unknown_token(
        &self,
        peer: Peer,
        hello: &Hello,
        access: &RunAccess,
        (holder, token): (&TokenHolder, Token),
        proved: Option<&SlowHash>,
    ) -> Result<AdmissionDecision, Refusal> {
        let (run, key) = (access.run, self.key_of(hello));
        if let Some(seat) = key.and_then(|key| access.held_seat_of(key, &holder.name)) {
            return Ok(AdmissionDecision::Recover { run, seat, token });
        } else if access.bars(key, peer) {
            return Err(Refusal::Kicked);
        } else if let Some(decision) = holder.recovered_by.as_ref().and_then(|it| judge_code(it, access, token, proved))
        {
            return Ok(decision);
        }
        let room = &hello.room;
        let has_pass = self.pass_of(peer, None).is_some_and(|pass| self.opens(pass, room, access.needs_invite));
        let is_admitted = has_pass || holder.invite == Some(self.room_secret(room));
        // "The room is full" would not tell a seated player why they need another seat.
        match is_admitted && self.current_run(room) == Some(run) && access.free_seat.is_ok() {
            true => Ok(AdmissionDecision::Reseat { run, token }),
            false => Err(Refusal::SeatNotSaved),
        }
    }

    /// For someone whom the room would admit. No saved run is loaded for them.
    fn judge_watcher(&self, peer: Peer, hello: &Hello, run: RunId) -> Result<AdmissionDecision, Refusal> {
        let played = self.runs.room(run).ok_or(Refusal::NobodyPlaying)?.run();
        let player = self.player_of(peer, hello);
        let is_back = self.visitors.watching(run).any(|watcher| watcher.key.is_some() && watcher.key == player.key);
        match played {
            _ if played.bars_watchers => Err(Refusal::WatchersOff),
            _ if played.locked && !is_back => Err(Refusal::Locked),
            _ if !self.visitors.has_room_to_watch(run, &player, hello) => Err(Refusal::TooManyWatchers),
            _ => Ok(AdmissionDecision::Watch { run }),
        }
    }

    fn judge_visitor(
        &self,
        peer: Peer,
        hello: &Hello,
        proved: Option<&SlowHash>,
    ) -> Result<AdmissionDecision, Refusal> {
        let SeatClaim::Join { invite, password, .. } = &hello.claim else { return Err(Refusal::Garbled) };
        match self.pass_of(peer, proved) {
            Some(pass) => Ok(AdmissionDecision::Browse(HallPass::Host(pass))),
            None if *invite == Some(self.room_secret(&hello.room)) && password.is_none() => {
                Ok(AdmissionDecision::Browse(HallPass::Invite(hello.room.clone())))
            }
            None => self.ask_for_pass(password.as_ref()),
        }
    }

    /// For a newcomer who has yet to show anything that lets them in.
    fn ask_for_pass(&self, guess: Option<&Password>) -> Result<AdmissionDecision, Refusal> {
        match (&self.config.password, guess) {
            (Some(hash), Some(guess)) => {
                Ok(AdmissionDecision::CheckGuess { guess: guess.reveal().into(), against: hash.clone() })
            }
            (Some(_), None) => Err(Refusal::PasswordNeeded),
            (None, _) => Err(Refusal::InviteNeeded),
        }
    }

    /// A proof that fails counts as none.
    fn key_of(&self, hello: &Hello) -> Option<PlayerKey> {
        hello.player?.verify(self.address?.key, &self.config.invite_key)
    }

    fn judge_newcomer(
        &self,
        peer: Peer,
        hello: &Hello,
        access: Option<&RunAccess>,
        proved: Option<&SlowHash>,
    ) -> Result<AdmissionDecision, Refusal> {
        let run = access.map(|access| access.run);
        let SeatClaim::Join { invite, password, last_token, .. } = &hello.claim else { return Err(Refusal::Garbled) };
        let is_default_room = hello.room == RoomName::default();
        // The crew's invites were made by the host that the lobby has moved from.
        let is_of_crew = self.config.is_guest && access.is_some_and(|access| access.expects(last_token.as_ref()));
        let is_invited = is_of_crew || *invite == Some(self.room_secret(&hello.room));
        if !is_default_room && run.is_none() && !self.config.has_hall() && !self.has_moved_here(&hello.room) {
            return Err(Refusal::NoSuchRoom);
        }
        let pass = self.pass_of(peer, proved);
        match pass {
            _ if is_invited => {}
            Some(pass) if self.opens(pass, &hello.room, access.is_some_and(|access| access.needs_invite)) => {}
            Some(_) => return Err(Refusal::InviteNeeded),
            None => return self.ask_for_pass(password.as_ref()),
        }
        let has_password = pass == Some(HostPass::Password);
        let opener = peer == Peer::Local || run.is_none() && (has_password || !is_invited && !is_default_room);
        Ok(AdmissionDecision::Join { run, opener })
    }

    fn carry_out(
        &mut self,
        decision: AdmissionDecision,
        link: LinkId,
        peer: Peer,
        hello: &Hello,
        now: Moment,
    ) -> Result<(), Refusal> {
        // An idle host does not tick, so a run may have passed its hour unnoticed.
        self.close_idle_runs(now);
        let known_run = match decision {
            AdmissionDecision::CheckGuess { guess, against } if self.admission.begin_guess(link, peer, hello, now) => {
                self.hashes.push(HashInput::Guess { link, guess, against });
                return Ok(());
            }
            AdmissionDecision::CheckGuess { .. } => return Err(Refusal::TooManyAttempts),
            AdmissionDecision::Watch { run } => {
                self.begin_watch(link, self.player_of(peer, hello), run, hello, now);
                return Ok(());
            }
            AdmissionDecision::Browse(pass) => {
                self.enter_hall(link, self.player_of(peer, hello), pass, hello, now);
                return Ok(());
            }
            AdmissionDecision::Return { run, .. }
            | AdmissionDecision::Recover { run, .. }
            | AdmissionDecision::Reseat { run, .. } => Some(run),
            AdmissionDecision::Join { run, .. } => run,
        };
        let is_newcomer = matches!(decision, AdmissionDecision::Join { .. });
        if is_newcomer && known_run.is_none_or(|run| self.runs.dormant().get(run).is_some()) {
            self.claim_slot(KnownPlayer::new(Name::new(""), None, Some(peer)).source(), now)?;
        }
        let run = match known_run {
            Some(run) => self.wake(run, now).map(|()| run)?,
            None => self.open_room(&hello.room, now),
        };
        // The hosting player must get in to choose whether a halted run plays on. A player whom their key lets in may
        // be the very voter that it waits for, and the key would work again on the next host.
        let is_by_key =
            matches!((&decision, &hello.claim), (AdmissionDecision::Recover { .. }, SeatClaim::Join { .. }));
        let awaits_token = !matches!(hello.claim, SeatClaim::Return { .. }) && peer != Peer::Local && !is_by_key;
        if let Some(standby) = self.runs.standby_mut(run) {
            if matches!(hello.claim, SeatClaim::Return { .. }) {
                self.out.close(link);
            } else {
                standby.recall.note_waiting(now);
                self.out.send_and_close(link, &ToClient::Wait(WaitReason::RunElsewhere));
            }
            return Ok(());
        } else if awaits_token && self.runs.room(run).is_some_and(|room| room.run().is_cut_off) {
            self.out.send_and_close(link, &ToClient::Wait(WaitReason::HostCutOff));
            return Ok(());
        }
        let (seat, token) = match decision {
            AdmissionDecision::Return { seat, token, .. } => (seat, token),
            AdmissionDecision::Recover { seat, token, .. } => {
                self.in_room(run, |room, _| room.apply(RunChange::Rekey(seat, TokenHash::of(&token))));
                (seat, token)
            }
            AdmissionDecision::Reseat { token, .. } => {
                self.seat_newcomer(run, token, peer == Peer::Local, peer, hello)?
            }
            AdmissionDecision::Join { opener, .. } => {
                let SeatClaim::Join { secret, .. } = &hello.claim else { return Err(Refusal::Garbled) };
                self.seat_newcomer(run, self.runs.access(run)?.token_key.token_for(secret), opener, peer, hello)?
            }
            AdmissionDecision::CheckGuess { .. } | AdmissionDecision::Watch { .. } | AdmissionDecision::Browse(_) => {
                return Ok(());
            }
        };
        let is_new_token = !matches!(decision, AdmissionDecision::Return { .. });
        // A seat from an earlier release has no identity yet.
        let owner = self.runs.room(run).and_then(|room| room.run().owner(seat));
        if is_new_token || hello.player.is_some() && owner.is_some_and(|owner| owner.identity.key.is_none()) {
            self.identify((run, seat, token), peer, hello);
        }
        if is_new_token && awaits_token {
            self.in_room(run, |room, _| room.await_replicas(seat, now));
        }
        self.bind(link, peer, (run, seat, token), hello, now)
    }

    fn identify(&mut self, (run, seat, token): (RunId, SeatId, Token), peer: Peer, hello: &Hello) {
        let key = self.key_of(hello);
        self.in_room(run, |room, _| {
            let token_key = room.run().token_key;
            let mut identity = PlayerIdentity::new(key, peer, &token_key);
            if let (Some(PlayerProof::Ssh { login, .. }), Some(_)) = (&hello.player, key) {
                let user = match &hello.claim {
                    SeatClaim::Join { name, .. } => name.clone(),
                    _ => room.run().name_of(seat).unwrap_or_else(|| Name::new("")),
                };
                identity = identity.with_ssh(login, user, &token, &token_key);
            }
            room.apply(RunChange::Identify(seat, identity));
        });
    }

    fn bind(
        &mut self,
        link: LinkId,
        peer: Peer,
        (run, seat, token): (RunId, SeatId, Token),
        hello: &Hello,
        now: Moment,
    ) -> Result<(), Refusal> {
        let played = self.runs.room(run).ok_or(Refusal::RoomFailed)?.run();
        let (name, before, known_privacy) = (played.room.clone(), played.stored_admission(), played.privacy);
        // A finished run keeps its own, so its tickets fetch no invite to a room that turned private since.
        let privacy = if self.current_run(&name) == Some(run) { self.privacy_of(&name) } else { known_privacy };
        if privacy != known_privacy {
            self.in_room(run, |room, _| room.apply(RunChange::Privacy(privacy)));
        }
        let is_closed = self.config.password.is_some() || self.requires_invite(&name);
        let rules = AdmissionRules { needs_invite: before.needs_invite || is_closed, answers_ssh: self.answers_ssh() };
        if rules != before {
            self.in_room(run, |room, _| room.apply(RunChange::Admission(rules)));
        }
        let invite = (self.runs.latest(&name) == Some(run)).then(|| self.invites.secret(&name, privacy));
        let has_hall = self.config.has_hall();
        let client = AdmittedClient { link, seat, token, invite, peer, has_hall, hello };
        self.in_room(run, |room, out| room.bind(client, now, out)).ok_or(Refusal::RoomFailed)??;
        self.seat_link(link, run, peer);
        if let Some(player) = self.runs.room(run).and_then(|room| room.player_on(link)) {
            self.sanctions.note_entry(&name, player);
        }
        self.hash_recovery_code(run, seat, &token);
        Ok(())
    }

    fn seat_newcomer(
        &mut self,
        run: RunId,
        token: Token,
        opener: bool,
        peer: Peer,
        hello: &Hello,
    ) -> Result<(SeatId, Token), Refusal> {
        let (name, class, last_token) = match &hello.claim {
            SeatClaim::Join { name, class, last_token, .. } => (name, *class, last_token.as_ref()),
            SeatClaim::Return { holder: TokenHolder { name, class, .. }, .. } => (name, *class, None),
            _ => return Err(Refusal::Garbled),
        };
        let player = NewPlayer {
            token: TokenHash::of(&token),
            process: hello.process,
            name: name.clone(),
            class,
            opener,
            client: hello.client,
            last_token: last_token.map(TokenHash::of),
        };
        let played = self.runs.room(run).ok_or(Refusal::RoomFailed)?.run();
        let (room, seat) = (played.room.clone(), played.seat_for_newcomer(Some(&player))?);
        self.in_room(run, |room, _| room.apply(RunChange::Join(seat, player)));
        self.out.notice(HostNotice::Joined { room, seat, name: name.clone(), peer });
        Ok((seat, token))
    }

    /// The code follows from the token, which the host sees only in a hello.
    fn hash_recovery_code(&mut self, run: RunId, seat: SeatId, token: &Token) {
        let owner = self.runs.room(run).and_then(|room| room.run().owner(seat));
        if owner.is_some_and(|owner| owner.recovery.is_none()) {
            let (owner, words) = (TokenHash::of(token), RecoveryCode::of(seat, token).words);
            let (salt, cost) = (Secret::derive("salt", &[&self.entropy.draw().0]), self.config.hash_cost);
            self.hashes.push(HashInput::RecoveryCode { run, seat, owner, words, salt, cost });
        }
    }
}
