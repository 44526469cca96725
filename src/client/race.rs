//! The race of new connections against the old one, which exactly one of them wins.

use std::collections::BTreeMap;
use std::time::Duration;

use super::ClientOutput;
use crate::protocol::{LinkId, Moment, PacketSeq};

/// A hello or a welcome gets this long to bear fruit before another hello overtakes it.
const HELLO_PATIENCE: Duration = Duration::from_secs(1);
/// Attempts start again half-way through that, so that a link is ready when it runs out.
const DIAL_PAUSE: Duration = Duration::from_millis(500);
/// Whatever has not won by this age is closed.
const RUNNER_LIVES: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, PartialEq, Eq)]
enum AttemptState {
    Dialling,
    Open,
    Greeted(PacketSeq),
}

#[derive(Default)]
pub(super) struct DialRace {
    /// The link that holds the seat, and the hello that won it.
    bound: Option<(LinkId, PacketSeq)>,
    runners: BTreeMap<LinkId, (AttemptState, Moment)>,
    dialled: u64,
    next_dial: Moment,
    next_hello: Moment,
    /// Whether the bound link has had its head start in this outage.
    yielded: bool,
    /// Since the last time all was well.
    pub attempts: u32,
}

impl DialRace {
    pub fn bound(&self) -> Option<LinkId> {
        self.bound.map(|(link, _)| link)
    }

    pub fn knows(&self, link: LinkId) -> bool {
        self.bound() == Some(link) || self.runners.contains_key(&link)
    }

    pub fn next_dial(&self) -> Moment {
        self.next_dial
    }

    pub fn hurry(&mut self, now: Moment) {
        // Keeps a held key from becoming a flood.
        let just_dialled = self.runners.values().any(|&(_, since)| now.since(since) < DIAL_PAUSE / 5);
        if !just_dialled {
            self.next_dial = now;
        }
    }

    pub fn dial(&mut self, now: Moment, pause: Duration, out: &mut Vec<ClientOutput>) {
        self.dialled += 1;
        self.attempts = self.attempts.saturating_add(1);
        self.next_dial = now + pause;
        self.runners.insert(LinkId(self.dialled), (AttemptState::Dialling, now));
        out.push(ClientOutput::Dial(LinkId(self.dialled)));
    }

    /// Only the newest open link is worth keeping.
    pub fn open(&mut self, link: LinkId, now: Moment, out: &mut Vec<ClientOutput>) {
        if !self.runners.contains_key(&link) {
            return out.push(ClientOutput::Close(link));
        }
        self.retire(out, |stage, _| stage == AttemptState::Open);
        self.runners.insert(link, (AttemptState::Open, now));
    }

    pub fn link_to_greet(&self, now: Moment) -> Option<LinkId> {
        let open = self.runners.iter().find(|(_, (stage, _))| *stage == AttemptState::Open);
        open.filter(|_| now >= self.next_hello).map(|(&link, _)| link)
    }

    pub fn greeted(&mut self, link: LinkId, seq: PacketSeq, now: Moment) {
        self.runners.insert(link, (AttemptState::Greeted(seq), now));
        self.be_patient(now);
    }

    fn be_patient(&mut self, now: Moment) {
        (self.next_dial, self.next_hello) = (now + DIAL_PAUSE, now + HELLO_PATIENCE);
    }

    /// The bound link works both ways again, so its view is nearer than any new link's. Only once an outage:
    /// a path that carries beacons may still drop anything larger.
    pub fn yield_to_bound(&mut self, now: Moment, out: &mut Vec<ClientOutput>) {
        if !std::mem::replace(&mut self.yielded, true) {
            self.retire(out, |stage, _| !matches!(stage, AttemptState::Greeted(_)));
            self.be_patient(now);
        }
    }

    /// Takes a welcome. The host lets the later of two hellos win, so the client does too.
    pub fn bind(&mut self, link: LinkId, now: Moment, out: &mut Vec<ClientOutput>) -> bool {
        let Some(&(AttemptState::Greeted(seq), _)) = self.runners.get(&link) else { return false };
        self.runners.remove(&link);
        self.retire(out, |stage, _| !matches!(stage, AttemptState::Greeted(later) if later > seq));
        out.extend(self.bound.replace((link, seq)).map(|(old, _)| ClientOutput::Close(old)));
        self.be_patient(now);
        true
    }

    pub fn forget(&mut self, link: LinkId, now: Moment) {
        self.bound.take_if(|(bound, _)| *bound == link);
        self.runners.remove(&link);
        if self.bound.is_none() && !self.runners.values().any(|(stage, _)| matches!(stage, AttemptState::Greeted(_))) {
            self.next_hello = now;
        }
    }

    /// A greeted link stays even while all is well: the host may have moved the seat to it.
    pub fn tidy(&mut self, all_is_well: bool, now: Moment, out: &mut Vec<ClientOutput>) {
        self.retire(out, |stage, since| {
            now.since(since) >= RUNNER_LIVES || all_is_well && !matches!(stage, AttemptState::Greeted(_))
        });
        if all_is_well {
            (self.attempts, self.yielded) = (0, false);
        }
    }

    pub fn close_all(&mut self, out: &mut Vec<ClientOutput>) {
        self.retire(out, |_, _| true);
        out.extend(self.bound.take().map(|(link, _)| ClientOutput::Close(link)));
    }

    fn retire(&mut self, out: &mut Vec<ClientOutput>, is_out: impl Fn(AttemptState, Moment) -> bool) {
        let losers = self.runners.extract_if(.., |_, &mut (stage, since)| is_out(stage, since));
        out.extend(losers.map(|(link, _)| ClientOutput::Close(link)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_echo_calls_the_attempts_off_once_in_each_outage() {
        let (mut race, now) = (DialRace::default(), Moment::default());
        let survives_an_echo = |race: &mut DialRace| {
            race.dial(now, Duration::ZERO, &mut Vec::new());
            race.yield_to_bound(now, &mut Vec::new());
            race.knows(LinkId(race.dialled))
        };
        assert!(!survives_an_echo(&mut race));
        assert_eq!(race.next_dial(), now + DIAL_PAUSE);
        assert!(survives_an_echo(&mut race));
        race.tidy(true, now, &mut Vec::new());
        assert!(!survives_an_echo(&mut race));
    }
}
