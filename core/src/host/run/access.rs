//! Who may enter a run. It is small, so a dormant run keeps it unpacked and hellos are judged by it alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::change::AdmissionRules;
use super::crew::FORMER_KEPT;
use super::identity::PlayerIdentity;
use super::privacy::RoomPrivacy;
use super::state::Run;
use crate::game::{GameEventKind, SeatId};
use crate::host::slow_hash::SlowHash;
use crate::host::token::{TokenHash, TokenKey};
use crate::protocol::{
    Absence, EventCursor, EventKind, EventSeq, Name, Peer, PlayerKey, Refusal, RunId, SeatRecord, Secret, SshKeyLogin,
    Token, VoterList,
};

/// Only goodbyes and returns follow a run's end, so it is among this many latest events.
const EVENTS_AFTER_END: u32 = 128;

#[derive(Clone)]
struct SeatedPlayer {
    seat: SeatId,
    name: Name,
    identity: PlayerIdentity,
    has_no_ticket: bool,
    is_unseen: bool,
    is_away: bool,
}

#[derive(Clone)]
pub struct RunAccess {
    pub run: RunId,
    pub token_key: TokenKey,
    pub needs_invite: bool,
    pub privacy: RoomPrivacy,
    /// A seat that a newcomer could get.
    pub free_seat: Result<SeatId, Refusal>,
    /// Each token that the run knows, with its seat or why it no longer has one.
    tokens: Vec<(TokenHash, Result<SeatId, Refusal>)>,
    /// Whether some former tokens may have been forgotten.
    pub has_forgotten_tokens: bool,
    /// The seats whose players have been away since before the run ended.
    pub missed_end: Vec<SeatId>,
    /// `None` if hand-over is off.
    pub voters: Option<Arc<VoterList>>,
    records: Vec<(TokenHash, SeatRecord)>,
    recovery_hashes: BTreeMap<SeatId, SlowHash>,
    players: Vec<SeatedPlayer>,
    kicked: Vec<PlayerIdentity>,
    /// The tokens of the crew of the room's last run.
    party: Vec<TokenHash>,
}

impl Run {
    pub fn stored_admission(&self) -> AdmissionRules {
        AdmissionRules { needs_invite: self.needs_invite, answers_ssh: self.answers_ssh }
    }

    /// An earlier release did not note whether it answered ssh, so its guests' seats have to show that.
    pub fn admission(&self) -> AdmissionRules {
        AdmissionRules { answers_ssh: self.answers_ssh || self.ssh_seats().next().is_some(), ..self.stored_admission() }
    }

    pub fn access(&self) -> RunAccess {
        let owned = self.owners().map(|(seat, owner)| (owner.token, Ok(seat)));
        let players = self.seats.iter().filter_map(|(&seat, held)| {
            let (name, owner) = (held.name.clone(), held.owner()?);
            let (identity, has_no_ticket, is_unseen) = (owner.identity.clone(), owner.has_no_ticket, owner.is_unseen);
            Some(SeatedPlayer { seat, name, identity, has_no_ticket, is_unseen, is_away: owner.away.is_some() })
        });
        RunAccess {
            players: players.collect(),
            kicked: self.kicked.iter().cloned().collect(),
            party: self.party_tokens.clone(),
            run: self.id,
            token_key: self.token_key,
            needs_invite: self.needs_invite,
            privacy: self.privacy,
            free_seat: self.seat_for_newcomer(None),
            tokens: owned.chain(self.former.iter().map(|(token, refusal)| (*token, Err(refusal.clone())))).collect(),
            has_forgotten_tokens: self.former.len() >= FORMER_KEPT,
            missed_end: self.missed_end(),
            voters: self.voter.as_ref().map(|voter| voter.list().clone()),
            records: self.records.iter().cloned().collect(),
            recovery_hashes: self.owners().filter_map(|(seat, owner)| Some((seat, owner.recovery.clone()?))).collect(),
        }
    }

    fn missed_end(&self) -> Vec<SeatId> {
        if !self.is_over() {
            return Vec::new();
        }
        let mut latest = self.log.after(EventSeq(self.log.last().0.saturating_sub(EVENTS_AFTER_END)));
        let end = latest.find(|event| matches!(event.what, EventKind::Game(GameEventKind::RunEnded { .. })));
        let missed = |absence: Absence| end.as_ref().is_some_and(|end| absence.since < end.tick);
        self.owners().filter(|(_, owner)| owner.away.is_some_and(missed)).map(|(seat, _)| seat).collect()
    }

    /// Where a player who brings no cursor goes on from.
    pub fn cursor_before_absence(&self, seat: SeatId) -> EventCursor {
        let absence = self.owner(seat).and_then(|owner| owner.away);
        self.log.cursor_at(absence.map_or(self.log.last(), |absence| self.log.last_before(absence.since)))
    }

    /// No seat's clock runs in a dormant run, so none is about to open.
    pub fn dormant_access(&self) -> RunAccess {
        let mut access = self.access();
        access.players.iter_mut().for_each(|player| player.is_away = true);
        if let Err(Refusal::Full { opens_in }) = &mut access.free_seat {
            *opens_in = None;
        }
        access
    }
}

impl RunAccess {
    fn find(&self, token: &Token) -> Option<&Result<SeatId, Refusal>> {
        let hash = TokenHash::of(token);
        self.tokens.iter().find(|(known, _)| *known == hash).map(|(_, seat)| seat)
    }

    pub fn seat_of(&self, token: &Token) -> Result<SeatId, Refusal> {
        match self.find(token) {
            Some(seat) => seat.clone(),
            None if self.token_key.issued(token) && !self.has_forgotten_tokens => Err(Refusal::SeatNotSaved),
            None => Err(Refusal::BadToken),
        }
    }

    /// The token that this join secret has been given before, if any.
    pub fn known_token_for(&self, secret: &Secret<32>) -> Option<Token> {
        let forms = [self.token_key.token_for(secret), self.token_key.unchecked_token_for(secret)];
        forms.into_iter().find(|token| self.find(token).is_some())
    }

    /// The seat of a player whose ticket may not lead here. A key and a name are one player.
    ///
    /// The owner of the machine gets their seat in a kept copy under any name, since the menu asks for none. An
    /// earlier release noted no keys, and such a seat opens only to them.
    pub fn ticketless_seat_of(&self, key: Option<PlayerKey>, name: &Name, owns_machine: bool) -> Option<SeatId> {
        let is_owners =
            |it: &&SeatedPlayer| owns_machine && it.has_no_ticket && key.is_some() && it.identity.key == key;
        self.seat_named(name, |player| match player.identity.key {
            Some(_) => player.identity.key == key && (player.has_no_ticket || player.is_unseen),
            None => owns_machine && player.has_no_ticket && player.identity == PlayerIdentity::default(),
        })
        .or_else(|| Some(self.players.iter().find(is_owners)?.seat))
    }

    /// The seat that is held for this player while they are away.
    pub fn held_seat_of(&self, key: PlayerKey, name: &Name) -> Option<SeatId> {
        self.seat_named(name, |player| player.identity.key == Some(key) && player.is_away)
    }

    pub fn key_of(&self, seat: SeatId) -> Option<PlayerKey> {
        self.players.iter().find(|player| player.seat == seat)?.identity.key
    }

    fn seat_named(&self, name: &Name, is_theirs: impl Fn(&SeatedPlayer) -> bool) -> Option<SeatId> {
        let is_named = |held: &str| held.to_lowercase() == name.to_lowercase();
        // The second Ana of a run is seated as "Ana 2".
        let is_numbered =
            |held: &str| held.rsplit_once(' ').is_some_and(|(stem, n)| is_named(stem) && n.parse::<u8>().is_ok());
        let theirs = || self.players.iter().filter(|player| is_theirs(player));
        let numbered = || theirs().find(|player| player.identity.key.is_some() && is_numbered(&player.name));
        theirs().find(|player| is_named(&player.name)).or_else(numbered).map(|player| player.seat)
    }

    pub fn ssh_seat_of(&self, login: &SshKeyLogin) -> Option<(SeatId, Token)> {
        let mut tokens = self.players.iter().filter_map(|player| player.identity.unseal(login, &self.token_key));
        tokens.find_map(|token| Some((self.seat_of(&token).ok()?, token)))
    }

    pub fn has_ssh_user(&self, user: &Name) -> bool {
        self.players.iter().any(|player| player.identity.is_ssh_user(user))
    }

    /// Whether this newcomer was kicked. A hosting player still gets in, or the run could not be opened for the others.
    pub fn bars(&self, key: Option<PlayerKey>, peer: Peer) -> bool {
        let newcomer = PlayerIdentity::new(key, peer, &self.token_key);
        peer != Peer::Local && self.kicked.iter().any(|kicked| kicked.matches(&newcomer))
    }

    pub fn expects(&self, last_token: Option<&Token>) -> bool {
        last_token.is_some_and(|token| self.party.contains(&TokenHash::of(token)))
    }

    pub fn recovery_hash(&self, seat: SeatId) -> Option<&SlowHash> {
        self.recovery_hashes.get(&seat)
    }

    pub fn record_of(&self, token: &Token) -> Option<SeatRecord> {
        let hash = TokenHash::of(token);
        self.records.iter().find(|(former, _)| *former == hash).map(|(_, record)| record.clone())
    }
}
