//! Finding a run that has moved. The client asks other machines where it is, and shows them no token.

use std::sync::Arc;
use std::time::Duration;

use super::{ClientOutput, TicketSeat};
use crate::protocol::{
    CallSet, DIAL_LIVES, Fingerprint, HostProof, LOCATE_WAITS, LONG_OUTAGE, LinkId, LocateKind, LocateRequest,
    MachineAddress, Moment, ProofId, Refusal, RunId, ToClient, ToHost, VoterList, WaitReason, encode,
};

const ASK_EVERY: Duration = Duration::from_millis(500);
const SLOW_ASK_EVERY: Duration = Duration::from_secs(5);
/// A voter that has not answered by then may have another address, or the run a host that the list does not name.
const SEARCH_LAN_AFTER: Duration = Duration::from_secs(3);
const MAX_STRANGERS_ASKED: usize = 8;
/// Until a search has lasted this long, a player is not taken from their own game into another, or into a copy of it.
const OWN_HOST_AWAITED: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct HostFinder {
    calls: CallSet<LocateCall>,
    began: Option<Moment>,
    next_round: Moment,
    next_lan_round: Moment,
    /// Whether the client has a working link meanwhile.
    pub is_live: bool,
}

struct LocateCall {
    key: Fingerprint,
    /// What a machine that no list names must show.
    proof: Option<HostProof>,
}

pub(super) enum SearchAnswer {
    Moved {
        list: Arc<VoterList>,
        accepts_other_branch: bool,
    },
    /// The run went to a machine that is not there, and the host that the player asked for has a new game.
    SetAside,
    Wait(WaitReason),
}

impl HostFinder {
    /// `named` is the key of a host to ask as well, at the address that the player gave.
    pub fn search(&mut self, seat: &TicketSeat, list: &VoterList, named: Option<Fingerprint>, now: Moment) {
        let named = named.map(|key| MachineAddress { key, ..list.host.at });
        let others = list.home.into_iter().chain(list.electorate().map(|voter| voter.at)).chain(named);
        let last_host = seat.last_host.map(|at| (at, LocateKind::LastHost));
        self.ask_round(seat.run, list, last_host.into_iter().chain(others.map(|at| (at, LocateKind::Voter))), now);
    }

    /// Looks for the run that followed this finished one.
    pub fn search_next(&mut self, run: RunId, list: &VoterList, now: Moment) {
        self.ask_round(run, list, list.electorate().map(|voter| (voter.at, LocateKind::NextRun)), now);
    }

    fn ask_round(
        &mut self,
        run: RunId,
        list: &VoterList,
        machines: impl Iterator<Item = (MachineAddress, LocateKind)>,
        now: Moment,
    ) {
        let began = *self.began.get_or_insert(now);
        self.calls.expire(now);
        if now >= self.next_round && list.is_within_limits() {
            self.next_round = now + if now.since(began) < LONG_OUTAGE { ASK_EVERY } else { SLOW_ASK_EVERY };
            machines.for_each(|(at, kind)| self.ask(at, run, list, (kind, None), now));
        }
    }

    fn ask(
        &mut self,
        at: MachineAddress,
        run: RunId,
        list: &VoterList,
        (kind, proof): (LocateKind, Option<HostProof>),
        now: Moment,
    ) {
        if at.key != list.host.at.key && self.calls.purposes().all(|call| call.key != at.key) {
            let request =
                LocateRequest { run, branch: list.branch, term: list.version.term, kind, is_live: self.is_live };
            let call = LocateCall { key: at.key, proof };
            let is_repeated = matches!(kind, LocateKind::Voter | LocateKind::LastHost);
            let start = if is_repeated { CallSet::start_paced } else { CallSet::start };
            start(&mut self.calls, at, encode(&ToHost::Locate(request)), call, DIAL_LIVES + LOCATE_WAITS, now);
        }
    }

    pub fn is_calling(&self) -> bool {
        self.calls.purposes().next().is_some()
    }

    pub fn wants_games_nearby(&self, now: Moment) -> bool {
        self.began.is_some_and(|began| now.since(began) >= SEARCH_LAN_AFTER) && now >= self.next_lan_round
    }

    /// Asks the hosts that the local network announces. A player who was away when a successor came knows of no other.
    pub fn ask_strangers(&mut self, games: Vec<MachineAddress>, seat: &TicketSeat, list: &VoterList, now: Moment) {
        self.next_lan_round = now + if games.is_empty() { ASK_EVERY } else { SEARCH_LAN_AFTER };
        let (kind, Some(secret)) = (LocateKind::Stranger(ProofId::of(&seat.token)), seat.proof_secret) else { return };
        let is_listed = |at: &MachineAddress| list.electorate().any(|voter| voter.at.key == at.key);
        for at in games.into_iter().filter(|at| !is_listed(at)).take(MAX_STRANGERS_ASKED) {
            self.ask(at, seat.run, list, (kind, Some(HostProof::new(secret, at.key))), now);
        }
    }

    pub fn stop(&mut self) {
        self.calls.close_all();
        (self.began, self.next_round) = (None, Moment::default());
    }

    pub fn opened(&mut self, link: LinkId, now: Moment) {
        self.calls.opened(link, now);
    }

    pub fn closed(&mut self, link: LinkId) {
        self.calls.closed(link);
    }

    /// `named` is the same as for `search`.
    pub fn answered(
        &mut self,
        link: LinkId,
        bytes: &[u8],
        named: Option<Fingerprint>,
        now: Moment,
    ) -> Option<SearchAnswer> {
        let LocateCall { key, proof: expected } = self.calls.answered(link)?;
        let has_waited = self.began.is_some_and(|began| now.since(began) >= OWN_HOST_AWAITED);
        let moved = |list| Some(SearchAnswer::Moved { list, accepts_other_branch: has_waited });
        match (ToClient::decode(bytes).ok()?, expected) {
            (ToClient::Found { list, proof }, Some(expected)) if proof == expected => moved(list),
            (_, Some(_)) => None,
            (ToClient::Moved(Some(list)), _) => moved(list),
            (ToClient::Wait(reason), _) => Some(SearchAnswer::Wait(reason)),
            (ToClient::Refused { refusal: Refusal::UnknownRun, .. }, _) if has_waited && Some(key) == named => {
                Some(SearchAnswer::SetAside)
            }
            _ => None,
        }
    }

    pub fn outputs(&mut self) -> impl Iterator<Item = ClientOutput> {
        let search_lan = self.began.is_some_and(|began| self.next_round.since(began) >= SEARCH_LAN_AFTER);
        self.calls.outputs().into_iter().map(move |output| ClientOutput::for_call(output, search_lan))
    }
}
