//! Finding out, while all is well, which successors this machine could follow a run to.
//!
//! A listed address is the one that the host sees, and may mean nothing here. A handshake with the right key settles it.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;

use super::ClientOutput;
use crate::protocol::{CallOutput, CallSet, DIAL_LIVES, LinkId, MachineAddress, Moment, ReachReport, VoterList};

/// The pause after a failure doubles from the first of these to the second.
const RETRY_AFTER: [Duration; 2] = [Duration::from_secs(3), Duration::from_secs(60)];

pub(super) struct ReachSurvey {
    calls: CallSet<MachineAddress>,
    known: BTreeMap<MachineAddress, Reach>,
    /// What the host has been told, and on which link.
    told: Option<(LinkId, ReachReport)>,
}

#[derive(Clone, Copy)]
enum Reach {
    Dialling { failures: u32 },
    Reached,
    Unreached { failures: u32, retry_at: Moment },
}

impl ReachSurvey {
    pub fn new() -> Self {
        Self { calls: CallSet::second(), known: BTreeMap::new(), told: None }
    }

    /// Dials the successors that are due. Returns a report if the host on `link` lacks the latest.
    pub fn advance(&mut self, list: &VoterList, link: LinkId, now: Moment) -> Option<ReachReport> {
        self.calls.expire(now);
        self.known.retain(|at, _| list.voters().any(|voter| voter.at == *at));
        let mut report = ReachReport::default();
        for voter in &list.successors {
            let reach = self.known.entry(voter.at).or_insert(Reach::Unreached { failures: 0, retry_at: now });
            match *reach {
                Reach::Unreached { failures, retry_at } if now >= retry_at => {
                    self.calls.start(voter.at, Bytes::new(), voter.at, DIAL_LIVES, now);
                    *reach = Reach::Dialling { failures };
                }
                Reach::Dialling { failures } if self.calls.purposes().all(|&at| at != voter.at) => {
                    let pause = (RETRY_AFTER[0] * (1 << failures.min(8))).min(RETRY_AFTER[1]);
                    *reach = Reach::Unreached { failures: failures.saturating_add(1), retry_at: now + pause };
                }
                _ => {}
            }
            match *reach {
                Reach::Reached => report.reached.push(voter.id),
                Reach::Dialling { failures: 0 } => {}
                Reach::Dialling { .. } | Reach::Unreached { .. } => report.unreached.push(voter.id),
            }
        }
        let told = self.told.take().filter(|(told_on, _)| *told_on == link).map(|(_, told)| told).unwrap_or_default();
        self.told = Some((link, report.clone()));
        (told != report).then_some(report)
    }

    /// False if the link is not one of its own.
    pub fn opened(&mut self, link: LinkId, now: Moment) -> bool {
        if self.calls.purpose_of(link).is_some() {
            self.calls.opened(link, now);
        }
        self.calls.answered(link).map(|at| self.known.insert(at, Reach::Reached)).is_some()
    }

    pub fn closed(&mut self, link: LinkId) {
        self.calls.closed(link);
    }

    pub fn stop(&mut self) {
        self.calls.close_all();
    }

    pub fn outputs(&mut self) -> impl Iterator<Item = ClientOutput> {
        let outputs = self.calls.outputs().into_iter().filter(|output| !matches!(output, CallOutput::Send(..)));
        outputs.map(|output| ClientOutput::for_call(output, false))
    }
}
