//! What a host says to machines that have no seat on it: other voters, and clients in search of their run.

use std::sync::Arc;
use std::time::Duration;

use super::output::HostOutput;
use super::room::Room;
use super::run::RunAccess;
use super::state::{Host, RunSeeker};
use super::succession::PeerCall;
use crate::protocol::{
    CallOutput, Hello, LOCATE_WAITS, Lane, LinkId, Moment, Peer, PeerAnswer, PeerQuestion, PeerRequest, Refusal, RunId,
    SeatClaim, ToClient, ToHost, VoterList, encode,
};

/// Time for a handshake, and for the other's disk.
const CALL_LIVES: Duration = Duration::from_secs(3);
const MAX_SEEKERS: usize = 64;

impl Host {
    /// Starts the calls that rooms and standbys want, and sends the answers that are ready.
    pub(super) fn exchange_with_peers(&mut self, now: Moment) {
        let hosted = self.rooms.values_mut().filter_map(|room| room.take_calls());
        let copied = self.standbys.values_mut().map(|standby| (std::mem::take(&mut standby.calls), &standby.run));
        for (calls, run) in hosted.chain(copied) {
            for call in calls {
                let request = PeerRequest { run: run.id, pass: run.pass_for(call.at.key), question: call.question };
                self.calls.start(call.at, encode(&ToHost::Peer(request)), (run.id, call, now), CALL_LIVES, now);
            }
        }
        for (link, answer) in self.standbys.values_mut().flat_map(|standby| standby.take_answers()) {
            self.out.send_and_close(link, &ToClient::Peer(answer));
        }
        for seeker in std::mem::take(&mut self.seekers) {
            match self.news_for(&seeker) {
                Some(list) => self.out.send_and_close(seeker.link, &ToClient::Moved(Some(list))),
                None if now.since(seeker.since) >= LOCATE_WAITS => self.out.close(seeker.link),
                None => self.seekers.push(seeker),
            }
        }
    }

    pub(super) fn carry_out_calls(&mut self) {
        self.out.0.extend(self.calls.outputs().into_iter().map(|output| match output {
            CallOutput::Dial(link, to, transport) => HostOutput::Dial(link, to, transport),
            CallOutput::Send(link, bytes) => HostOutput::Send(link, Lane::Reliable, bytes),
            CallOutput::Close(link) => HostOutput::Close(link),
        }));
    }

    pub(super) fn take_answer(&mut self, link: LinkId, bytes: &[u8], now: Moment) {
        let Some((run, call, asked)): Option<(RunId, PeerCall, Moment)> = self.calls.answered(link) else { return };
        let Ok(ToClient::Peer(answer)) = ToClient::decode(bytes) else { return };
        if !answer.list.is_within_limits() {
            return;
        } else if let Some(standby) = self.standbys.get_mut(&run) {
            standby.answered(call, asked, &answer, now);
        }
        self.in_room(run, |room, _| {
            room.as_leader(|leader, run, journal| leader.answered(call, &answer, run, journal, now))
        });
        self.settle_succession(now);
    }

    pub(super) fn answer_peer(&mut self, link: LinkId, PeerRequest { run, pass, question }: PeerRequest, now: Moment) {
        let finished = self.finished_copy(run).map(|access| (access.token_key, access.voters.clone()));
        let live = self.rooms.get(&run).map(|room| room.run()).or(self.standbys.get(&run).map(|standby| &standby.run));
        let pass_for =
            |key| live.map(|run| run.pass_for(key)).or(finished.as_ref().map(|(token_key, _)| token_key.pass_for(key)));
        let expected = self.address.and_then(|own| pass_for(own.key));
        if expected != Some(pass) {
            return self.out.close(link);
        }
        if let PeerQuestion::Vote(candidate) = question
            && self.rooms.get(&run).and_then(Room::voters).is_some_and(|list| list.has(candidate.id))
        {
            self.in_room(run, |room, _| room.observe(candidate.branch, candidate.term));
            self.settle_succession(now);
        }
        let hosted = self.rooms.get(&run).and_then(|room| Some((room.voters()?.clone(), room.may_play(now))));
        if let Some((list, is_playing)) = hosted.or_else(|| finished.and_then(|(_, voters)| voters).zip(Some(false))) {
            let answer = PeerAnswer { id: list.host.id, term: list.version.term, list, is_playing, granted: false };
            self.out.send_and_close(link, &ToClient::Peer(answer));
        } else if !self.standbys.get_mut(&run).is_some_and(|standby| standby.ask(link, question, now)) {
            self.out.close(link);
        }
        self.exchange_with_peers(now);
    }

    /// An old host may sleep through the end of its run, and must still learn that it was replaced.
    fn finished_copy(&self, run: RunId) -> Option<&RunAccess> {
        self.dormant.get(run).filter(|dormant| dormant.stored.summary.finished)?.access.as_ref().ok()
    }

    pub(super) fn locate(&mut self, seeker: RunSeeker, now: Moment) {
        let has_copy = self.rooms.contains_key(&seeker.run) || self.standbys.contains_key(&seeker.run);
        if !has_copy {
            let last = self.finished_copy(seeker.run).and_then(|access| access.voters.clone());
            let news = last.filter(|list| seeker.is_behind(list)).map(|list| ToClient::Moved(Some(list)));
            self.out.send_and_close(seeker.link, &news.unwrap_or_else(|| ToClient::refused(Refusal::UnknownRun)));
        } else if self.seekers.len() < MAX_SEEKERS {
            self.seekers.push(seeker);
            self.exchange_with_peers(now);
        } else {
            self.out.close(seeker.link);
        }
    }

    /// Only its own host speaks for another branch, and only while it plays.
    fn news_for(&self, seeker: &RunSeeker) -> Option<Arc<VoterList>> {
        let news = match self.rooms.get(&seeker.run) {
            Some(room) => room
                .voters()
                .filter(|list| seeker.is_behind(list) || list.branch != seeker.branch && !room.run().is_cut_off),
            None => self.standbys.get(&seeker.run)?.whereabouts().filter(|list| seeker.is_behind(list)),
        };
        news.cloned()
    }

    /// Turns away a hello for a run of which this machine has only a copy. False if it is for any other.
    pub(super) fn redirect(&mut self, link: LinkId, peer: Peer, hello: &Hello) -> bool {
        let (run, token) = match &hello.claim {
            SeatClaim::Return { run, token, .. } => (Some(*run), Some(token)),
            SeatClaim::Join { .. } | SeatClaim::Recover { .. } => (self.current_run(&hello.room), None),
        };
        let Some(standby) = run.and_then(|run| self.standbys.get(&run)) else {
            let is_closed = self.is_mere_guest() && run.is_none_or(|run| self.access(run).is_err());
            return is_closed.then(|| self.out.close(link)).is_some();
        };
        let has_seat = token.is_some_and(|token| standby.run.access().seat_of(token).is_ok());
        match standby.whereabouts().cloned().filter(|_| has_seat || self.local_network.contains(peer)) {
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
