//! Finding a run that has moved. The client asks the machines on its host's list, and shows them no token.

use std::sync::Arc;
use std::time::Duration;

use super::{ClientOutput, DialRequest};
use crate::protocol::{
    CallOutput, CallSet, DIAL_LIVES, Fingerprint, LOCATE_WAITS, LONG_OUTAGE, Lane, LinkId, MachineAddress, Moment,
    Refusal, RunId, ToClient, ToHost, VoterList, encode,
};

const ASK_EVERY: Duration = Duration::from_millis(500);
const SLOW_ASK_EVERY: Duration = Duration::from_secs(5);
/// A voter that has not answered by then may have another address.
const SEARCH_LAN_AFTER: Duration = Duration::from_secs(3);
/// Until a search has lasted this long, a player is not taken from their own game into another, or into a copy of it.
const OWN_HOST_AWAITED: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct HostFinder {
    calls: CallSet<Fingerprint>,
    began: Option<Moment>,
    next_round: Moment,
}

pub(super) enum SearchAnswer {
    Moved {
        list: Arc<VoterList>,
        accepts_other_branch: bool,
    },
    /// The run went to a machine that is not there, and the host that the player asked for has a new game.
    SetAside,
}

impl HostFinder {
    /// `named` is the key of a host to ask as well, at the address that the player gave.
    pub fn search(&mut self, run: RunId, list: &VoterList, named: Option<Fingerprint>, now: Moment) {
        let began = *self.began.get_or_insert(now);
        self.calls.expire(now);
        if now < self.next_round || !list.is_within_limits() {
            return;
        }
        self.next_round = now + if now.since(began) < LONG_OUTAGE { ASK_EVERY } else { SLOW_ASK_EVERY };
        let named = named.map(|key| MachineAddress { key, ..list.host.at });
        for at in list.electorate().map(|voter| voter.at).chain(named).filter(|at| at.key != list.host.at.key) {
            if self.calls.purposes().all(|&called| called != at.key) {
                let question = encode(&ToHost::Locate { run, branch: list.branch, term: list.version.term });
                self.calls.start(at, question, at.key, DIAL_LIVES + LOCATE_WAITS, now);
            }
        }
    }

    pub fn stop(&mut self) {
        self.calls.close_all();
        (self.began, self.next_round) = (None, Moment::default());
    }

    pub fn opened(&mut self, link: LinkId) {
        self.calls.opened(link);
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
        let called = self.calls.answered(link)?;
        let has_waited = self.began.is_some_and(|began| now.since(began) >= OWN_HOST_AWAITED);
        match ToClient::decode(bytes).ok()? {
            ToClient::Moved(Some(list)) => Some(SearchAnswer::Moved { list, accepts_other_branch: has_waited }),
            ToClient::Refused { refusal: Refusal::UnknownRun, .. } if has_waited && Some(called) == named => {
                Some(SearchAnswer::SetAside)
            }
            _ => None,
        }
    }

    pub fn outputs(&mut self) -> impl Iterator<Item = ClientOutput> {
        let search_lan = self.began.is_some_and(|began| self.next_round.since(began) >= SEARCH_LAN_AFTER);
        self.calls.outputs().into_iter().map(move |output| match output {
            CallOutput::Dial(link, to, transport) => {
                ClientOutput::Dial(link, DialRequest { transport, search_lan, to: Some(to) })
            }
            CallOutput::Send(link, bytes) => ClientOutput::Send(link, Lane::Reliable, bytes),
            CallOutput::Close(link) => ClientOutput::Close(link),
        })
    }
}
