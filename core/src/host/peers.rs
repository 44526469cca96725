//! How a host answers other voters, and takes their answers.

use std::sync::Arc;

use super::peer_links::OpenPeerCall;
use super::room::Room;
use super::run::{Run, VoterState};
use super::state::Host;
use super::succession::MAX_CHECKPOINT_SENT;
use crate::protocol::{
    DialError, Lane, LinkId, Moment, Peer, PeerAnswer, PeerQuestion, PeerRequest, ReplicaPoint, ReplicaUpdate, RunId,
    ToClient, VoterList, encode,
};

impl Host {
    /// Takes a message on a link that this host dialled.
    pub(super) fn take_answer(&mut self, link: LinkId, bytes: &[u8], now: Moment) {
        let message = ToClient::decode(bytes).ok();
        let subscriber = self.runs.standbys().find(|standby| standby.own_link() == Some(link)).map(|it| it.run.id);
        let answer = match (message, subscriber) {
            (Some(ToClient::Replica(update)), Some(run)) => return self.take_update(run, update, now),
            (Some(ToClient::Replica(update)), None) => return self.take_ending(link, update, now),
            (Some(ToClient::Peer(answer)), None) => answer,
            _ => {
                self.peers.answered(link);
                return;
            }
        };
        let is_kept = |open: &&OpenPeerCall| open.call.question == PeerQuestion::StandBy && answer.granted;
        let kept_by = self.peers.call_on(link).filter(is_kept).and_then(|open| self.runs.standby_mut(open.run));
        let open = match kept_by.filter(|standby| !standby.awaits_end()) {
            Some(standby) => {
                standby.subscribe_on(link, now, &mut self.out);
                self.peers.keep_link(link)
            }
            None => self.peers.answered(link),
        };
        let Some(OpenPeerCall { run, call, asked, .. }) = open else { return };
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

    /// This machine asked to stand by, and is sent the end of the run instead.
    fn take_ending(&mut self, link: LinkId, update: ReplicaUpdate, now: Moment) {
        let Some(OpenPeerCall { run, call, .. }) = self.peers.answered(link) else { return };
        let (Some(standby), ReplicaUpdate::Checkpoint { list, .. }) = (self.runs.standby(run), &update) else { return };
        let is_expected =
            standby.awaits_end() || standby.whereabouts().is_some_and(|known| known.branch == list.branch);
        if call.question == PeerQuestion::StandBy && is_expected {
            self.take_update(run, update, now);
        }
    }

    /// The last state of a finished run, from which its first host can serve the result to those who reach no other.
    fn ending_of(&self, run: RunId, list: Arc<VoterList>) -> Option<ReplicaUpdate> {
        let stored = || Some(self.runs.dormant().get(run)?.stored.load(self.config.boot.as_ref()).ok()?.run.replica());
        let run = encode(&self.runs.unpacked(run).map(Run::replica).or_else(stored)?);
        (run.len() <= MAX_CHECKPOINT_SENT).then_some(ReplicaUpdate::Checkpoint { point: ReplicaPoint(0, 0), list, run })
    }

    pub fn dial_failed(&mut self, link: LinkId, error: &DialError) {
        if let Some(open) = self.peers.call_on(link).filter(|_| *error == DialError::Refused)
            && let Some(standby) = self.runs.standby_mut(open.run)
        {
            standby.refused_by(open.call.id);
        }
        self.closed(link);
    }

    pub(super) fn answer_peer(&mut self, link: LinkId, peer: Peer, request: PeerRequest, now: Moment) {
        let PeerRequest { run, pass, question } = request;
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
        match self.answer_as_host(run, question, now) {
            Some(answer) if answer.granted && question == PeerQuestion::StandBy => {
                self.out.send(link, Lane::Reliable, &ToClient::Peer(answer));
                self.in_room(run, |room, out| room.link_home(link, out));
                self.seat_link(link, run, peer);
            }
            Some(answer)
                if answer.is_over
                    && question == PeerQuestion::StandBy
                    && let Some(ending) = self.ending_of(run, answer.list.clone()) =>
            {
                self.out.send_and_close(link, &ToClient::Replica(ending));
            }
            Some(answer) => self.out.send_and_close(link, &ToClient::Peer(answer)),
            None if self.runs.standby_mut(run).is_some_and(|standby| standby.ask(link, peer, question, now)) => {}
            None => self.out.close(link),
        }
        self.peers.exchange(&mut self.runs, self.address, now, &mut self.out);
    }

    /// `None` unless this machine hosts the run, or has its result.
    fn answer_as_host(&mut self, run: RunId, question: PeerQuestion, now: Moment) -> Option<PeerAnswer> {
        let hosted = self.runs.room(run).and_then(|room| {
            // A finished run that was woken for its result is not led.
            let last_list = room.run().voter.as_ref().filter(|_| room.run().is_over()).map(VoterState::list);
            Some((room.voters().or(last_list)?.clone(), room.may_play(now), room.run().is_over()))
        });
        let (list, is_playing, is_over) =
            hosted.or_else(|| Some((self.runs.finished(run)?.voters.clone()?, false, true)))?;
        let granted = match question {
            PeerQuestion::Resign(id) => self.in_room(run, |room, _| room.take_resignation(id)).unwrap_or(true),
            PeerQuestion::FromBranch(seats) => {
                self.in_room(run, |room, _| seats.seats().for_each(|seat| room.lift_deadline(seat)));
                false
            }
            PeerQuestion::StandBy => !is_over && list.is_away_from_home(),
            PeerQuestion::WhoHosts | PeerQuestion::PreVote(_) | PeerQuestion::Vote(_) => false,
        };
        Some(PeerAnswer { id: list.host.id, term: list.version.term, list, is_playing, is_over, granted })
    }
}
