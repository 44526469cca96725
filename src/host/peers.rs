//! How a host answers other voters and takes their answers, and where it sends the clients of a run that it copies.

use super::peer_links::OpenPeerCall;
use super::room::Room;
use super::state::Host;
use crate::protocol::{
    DialError, Hello, LinkId, Moment, Peer, PeerAnswer, PeerQuestion, PeerRequest, Refusal, SeatClaim, ToClient,
};

impl Host {
    pub(super) fn take_answer(&mut self, link: LinkId, bytes: &[u8], now: Moment) {
        let Some(OpenPeerCall { run, call, asked }) = self.peers.answered(link) else { return };
        let Ok(ToClient::Peer(answer)) = ToClient::decode(bytes) else { return };
        if !answer.list.is_within_limits() {
            return;
        } else if let Some(standby) = self.runs.standby_mut(run) {
            standby.answered(call, asked, &answer, now);
        }
        self.in_room(run, |room, _| {
            room.as_leader(|leader, run, journal| leader.answered(call, &answer, run, journal, now))
        });
        self.settle_succession(now);
    }

    pub fn dial_failed(&mut self, link: LinkId, error: &DialError) {
        if let Some(open) = self.peers.call_on(link).filter(|_| *error == DialError::Refused)
            && let Some(standby) = self.runs.standby_mut(open.run)
        {
            standby.refused_by(open.call.id);
        }
        self.closed(link);
    }

    pub(super) fn answer_peer(&mut self, link: LinkId, PeerRequest { run, pass, question }: PeerRequest, now: Moment) {
        let expected = self.runs.token_key(run).zip(self.address).map(|(key, own)| key.pass_for(own.key));
        if expected != Some(pass) {
            return self.out.close(link);
        }
        if let PeerQuestion::Vote(candidate) = question
            && self.runs.room(run).and_then(Room::voters).is_some_and(|list| list.has(candidate.id))
        {
            self.in_room(run, |room, _| room.observe(candidate.branch, candidate.term));
            self.settle_succession(now);
        }
        let hosted = self.runs.room(run).and_then(|room| Some((room.voters()?.clone(), room.may_play(now))));
        if let Some((list, is_playing)) = hosted.or_else(|| Some((self.runs.finished(run)?.voters.clone()?, false))) {
            let answer = PeerAnswer { id: list.host.id, term: list.version.term, list, is_playing, granted: false };
            self.out.send_and_close(link, &ToClient::Peer(answer));
        } else if !self.runs.standby_mut(run).is_some_and(|standby| standby.ask(link, question, now)) {
            self.out.close(link);
        }
        self.peers.exchange(&mut self.runs, now, &mut self.out);
    }

    /// Turns away a hello for a run of which this machine has only a copy. False if it is for any other.
    pub(super) fn redirect(&mut self, link: LinkId, peer: Peer, hello: &Hello) -> bool {
        let (run, token) = match &hello.claim {
            SeatClaim::Return { run, token, .. } => (Some(*run), Some(token)),
            SeatClaim::Join { .. } | SeatClaim::Recover { .. } => (self.current_run(&hello.room), None),
        };
        let Some(standby) = run.and_then(|run| self.runs.standby(run)) else {
            let is_closed = self.is_mere_guest() && run.is_none_or(|run| self.runs.access(run).is_err());
            return is_closed.then(|| self.out.close(link)).is_some();
        };
        let has_seat = token.is_some_and(|token| standby.run.access().seat_of(token).is_ok());
        match standby.whereabouts().cloned().filter(|_| has_seat || self.invites.is_local(peer)) {
            Some(list) if token.is_some() && hello.client.follows_moves => {
                self.out.send_and_close(link, &ToClient::Moved(Some(list)));
            }
            Some(list) => self.refuse(link, peer, Refusal::Moved { to: list.host.at.socket }),
            // The client dials again, by when this machine may be the host or know who is.
            None => self.out.close(link),
        }
        true
    }
}
