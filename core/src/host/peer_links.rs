//! Links that carry one question: this host's calls to other voters, and clients that wait to hear where their run is.

use std::time::Duration;

use super::output::{HostOutput, HostOutputQueue};
use super::run::Run;
use super::run_table::RunTable;
use super::succession::{PeerCall, PeerCallKind};
use crate::protocol::{
    CallOutput, CallSet, HostProof, LOCATE_WAITS, Lane, LinkId, LocateKind, LocateRequest, MachineAddress, Moment,
    PeerQuestion, PeerRequest, Refusal, RunId, ToClient, ToHost, VoterList, encode,
};

/// A call lasts long enough for a handshake, and for the other machine's disk.
const CALL_LIVES: Duration = Duration::from_secs(3);
const MAX_SEEKERS: usize = 64;
/// A client that has waited this long for news is not getting through to the run's host by itself.
const STRANDED_AFTER: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct PeerLinks {
    calls: CallSet<OpenPeerCall>,
    seekers: Vec<RunSeeker>,
}

pub(super) struct OpenPeerCall {
    pub run: RunId,
    pub call: PeerCall,
    pub asked: Moment,
    search_lan: bool,
}

/// A client that waits for news of a later host than the one that it knows.
struct RunSeeker {
    link: LinkId,
    request: LocateRequest,
    since: Moment,
}

pub(super) fn is_news(list: &VoterList, request: &LocateRequest) -> bool {
    list.branch == request.branch && list.version.term > request.term
}

impl RunSeeker {
    /// Whether the run's host is out of reach from here too, and this machine has begun another run in its room.
    fn is_superseded(&self, runs: &RunTable, now: Moment) -> bool {
        let lost = runs.standby(self.request.run).filter(|standby| !standby.hears_host(now));
        lost.and_then(|standby| runs.current(&standby.run.room)).is_some_and(|current| runs.room(current).is_some())
    }

    /// Only a branch's own host tells a client of that branch, and only while it plays.
    fn news(&self, runs: &RunTable) -> Option<ToClient> {
        let request = &self.request;
        let Some(room) = runs.room(request.run) else {
            let list = runs.standby(request.run)?.whereabouts().filter(|list| is_news(list, request))?;
            return (!matches!(request.kind, LocateKind::Stranger(_))).then(|| ToClient::Moved(Some(list.clone())));
        };
        let is_playing_other = |list: &VoterList| list.branch != request.branch && !room.run().is_cut_off;
        let list = room.voters().filter(|list| is_news(list, request) || is_playing_other(list))?.clone();
        Some(match request.kind {
            LocateKind::Stranger(id) => {
                ToClient::Found { proof: HostProof::new(room.run().token_key.proof_secret(id), list.host.at.key), list }
            }
            _ => ToClient::Moved(Some(list)),
        })
    }
}

impl PeerLinks {
    pub fn is_idle(&self) -> bool {
        self.seekers.is_empty() && self.calls.purposes().next().is_none()
    }

    pub fn opened(&mut self, link: LinkId, now: Moment) {
        self.calls.opened(link, now);
    }

    pub fn closed(&mut self, link: LinkId) {
        self.calls.closed(link);
        self.seekers.retain(|seeker| seeker.link != link);
    }

    pub fn call_on(&self, link: LinkId) -> Option<&OpenPeerCall> {
        self.calls.purpose_of(link)
    }

    pub fn answered(&mut self, link: LinkId) -> Option<OpenPeerCall> {
        self.calls.answered(link)
    }

    pub fn keep_link(&mut self, link: LinkId) -> Option<OpenPeerCall> {
        self.calls.keep_link(link)
    }

    pub fn expire(&mut self, now: Moment) {
        self.calls.expire(now);
    }

    /// Starts the calls that rooms and standbys want, and sends the answers that are ready.
    pub fn exchange(
        &mut self,
        runs: &mut RunTable,
        own: Option<MachineAddress>,
        now: Moment,
        out: &mut HostOutputQueue,
    ) {
        for (calls, run) in runs.rooms_mut().filter_map(|room| room.take_calls()) {
            self.start(calls, run, false, now);
        }
        for standby in runs.standbys_mut() {
            self.start(standby.take_calls(), &standby.run, !standby.has_host(now), now);
            standby.take_answers().into_iter().for_each(|(link, it)| out.send_and_close(link, &ToClient::Peer(it)));
        }
        for seeker in std::mem::take(&mut self.seekers) {
            if let Some(standby) = runs.standby_mut(seeker.request.run)
                && !seeker.request.is_live
                && now.since(seeker.since) >= STRANDED_AFTER
                && (seeker.request.kind == LocateKind::LastHost || standby.run.is_home(own))
            {
                standby.recall.note_waiting(now);
            }
            match seeker.news(runs) {
                Some(news) => out.send_and_close(seeker.link, &news),
                None if now.since(seeker.since) < LOCATE_WAITS => self.seekers.push(seeker),
                None if seeker.is_superseded(runs, now) => {
                    out.send_and_close(seeker.link, &ToClient::refused(Refusal::UnknownRun));
                }
                None => out.close(seeker.link),
            }
        }
    }

    fn start(&mut self, calls: Vec<PeerCall>, run: &Run, search_lan: bool, now: Moment) {
        for call in calls {
            // Repeated into a slow path, their handshakes would bury the player's own dials.
            let is_repeat =
                |open: &OpenPeerCall| (open.run, open.call.at, open.call.question) == (run.id, call.at, call.question);
            if matches!(call.question, PeerQuestion::PreVote(_)) && self.calls.purposes().any(is_repeat) {
                continue;
            }
            let request =
                PeerRequest { run: run.id, pass: run.token_key.pass_for(call.at.key), question: call.question };
            // No list tells one branch of another's new address, and seats there expire until it is reached.
            let search_lan = search_lan || matches!(call.question, PeerQuestion::FromBranch(_));
            let open = OpenPeerCall { run: run.id, call, asked: now, search_lan };
            let start = if call.kind == PeerCallKind::Repeated { CallSet::start_paced } else { CallSet::start };
            start(&mut self.calls, call.at, encode(&ToHost::Peer(request)), open, CALL_LIVES, now);
        }
    }

    /// False if too many are waiting.
    pub fn add_seeker(&mut self, link: LinkId, request: LocateRequest, now: Moment) -> bool {
        let has_room = self.seekers.len() < MAX_SEEKERS;
        self.seekers.extend(has_room.then_some(RunSeeker { link, request, since: now }));
        has_room
    }

    pub fn outputs(&mut self) -> impl Iterator<Item = HostOutput> {
        self.calls.outputs().into_iter().map(|output| match output {
            CallOutput::Dial(link, to, transport) => {
                let search_lan = self.call_on(link).is_some_and(|open| open.search_lan);
                HostOutput::Dial { link, to, transport, search_lan }
            }
            CallOutput::Send(link, bytes) => HostOutput::Send(link, Lane::Reliable, bytes),
            CallOutput::Close(link) => HostOutput::Close(link),
        })
    }
}
