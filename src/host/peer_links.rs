//! Links that carry one question: this host's calls to other voters, and clients that wait to hear where their run is.

use std::sync::Arc;
use std::time::Duration;

use super::output::{HostOutput, HostOutputQueue};
use super::run::Run;
use super::run_table::RunTable;
use super::succession::PeerCall;
use crate::protocol::{
    BranchId, CallOutput, CallSet, LOCATE_WAITS, Lane, LinkId, Moment, PeerRequest, Refusal, RunId, Term, ToClient,
    ToHost, VoterList, encode,
};

/// A call lasts long enough for a handshake, and for the other machine's disk.
const CALL_LIVES: Duration = Duration::from_secs(3);
const MAX_SEEKERS: usize = 64;

#[derive(Default)]
pub(super) struct PeerLinks {
    calls: CallSet<OpenPeerCall>,
    seekers: Vec<RunSeeker>,
}

pub(super) struct OpenPeerCall {
    pub run: RunId,
    pub call: PeerCall,
    pub asked: Moment,
}

/// A client that waits for news of a later host than the one that it knows.
pub(super) struct RunSeeker {
    pub link: LinkId,
    pub run: RunId,
    pub branch: BranchId,
    pub term: Term,
    pub since: Moment,
}

impl RunSeeker {
    fn is_behind(&self, list: &VoterList) -> bool {
        list.branch == self.branch && list.version.term > self.term
    }

    /// Only a branch's own host tells a client of that branch, and only while it plays.
    fn news(&self, runs: &RunTable) -> Option<Arc<VoterList>> {
        let news = match runs.room(self.run) {
            Some(room) => room
                .voters()
                .filter(|list| self.is_behind(list) || list.branch != self.branch && !room.run().is_cut_off),
            None => runs.standby(self.run)?.whereabouts().filter(|list| self.is_behind(list)),
        };
        news.cloned()
    }
}

impl PeerLinks {
    pub fn is_idle(&self) -> bool {
        self.seekers.is_empty() && self.calls.purposes().next().is_none()
    }

    pub fn opened(&mut self, link: LinkId) {
        self.calls.opened(link);
    }

    pub fn closed(&mut self, link: LinkId) {
        self.calls.closed(link);
    }

    pub fn call_on(&self, link: LinkId) -> Option<&OpenPeerCall> {
        self.calls.purpose_of(link)
    }

    pub fn answered(&mut self, link: LinkId) -> Option<OpenPeerCall> {
        self.calls.answered(link)
    }

    pub fn expire(&mut self, now: Moment) {
        self.calls.expire(now);
    }

    /// Starts the calls that rooms and standbys want, and sends the answers that are ready.
    pub fn exchange(&mut self, runs: &mut RunTable, now: Moment, out: &mut HostOutputQueue) {
        for (calls, run) in runs.rooms_mut().filter_map(|room| room.take_calls()) {
            self.start(calls, run, now);
        }
        for standby in runs.standbys_mut() {
            self.start(std::mem::take(&mut standby.calls), &standby.run, now);
            standby.take_answers().into_iter().for_each(|(link, it)| out.send_and_close(link, &ToClient::Peer(it)));
        }
        for seeker in std::mem::take(&mut self.seekers) {
            match seeker.news(runs) {
                Some(list) => out.send_and_close(seeker.link, &ToClient::Moved(Some(list))),
                None if now.since(seeker.since) >= LOCATE_WAITS => out.close(seeker.link),
                None => self.seekers.push(seeker),
            }
        }
    }

    fn start(&mut self, calls: Vec<PeerCall>, run: &Run, now: Moment) {
        for call in calls {
            let request =
                PeerRequest { run: run.id, pass: run.token_key.pass_for(call.at.key), question: call.question };
            let open = OpenPeerCall { run: run.id, call, asked: now };
            self.calls.start(call.at, encode(&ToHost::Peer(request)), open, CALL_LIVES, now);
        }
    }

    pub fn locate(&mut self, seeker: RunSeeker, runs: &mut RunTable, now: Moment, out: &mut HostOutputQueue) {
        if runs.room(seeker.run).is_none() && runs.standby(seeker.run).is_none() {
            let last = runs.finished(seeker.run).and_then(|access| access.voters.clone());
            let news = last.filter(|list| seeker.is_behind(list)).map(|list| ToClient::Moved(Some(list)));
            out.send_and_close(seeker.link, &news.unwrap_or_else(|| ToClient::refused(Refusal::UnknownRun)));
        } else if self.seekers.len() < MAX_SEEKERS {
            self.seekers.push(seeker);
            self.exchange(runs, now, out);
        } else {
            out.close(seeker.link);
        }
    }

    pub fn outputs(&mut self) -> impl Iterator<Item = HostOutput> {
        self.calls.outputs().into_iter().map(|output| match output {
            CallOutput::Dial(link, to, transport) => HostOutput::Dial(link, to, transport),
            CallOutput::Send(link, bytes) => HostOutput::Send(link, Lane::Reliable, bytes),
            CallOutput::Close(link) => HostOutput::Close(link),
        })
    }
}
