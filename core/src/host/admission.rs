//! Links that have no seat yet, and the limit on guessing passwords and recovery codes.

use std::collections::BTreeMap;
use std::time::Duration;

use super::output::HostOutputQueue;
use crate::protocol::{Hello, LinkId, Moment, Peer, Rate, RateLimiter, source_of};

/// Links that have not said hello. Past this the oldest is closed, so a flood cannot keep a returning player out.
const MAX_WAITING: usize = 1024;
const HELLO_WITHIN: Duration = Duration::from_secs(5);
const MAX_PENDING_GUESSES: usize = 64;
/// Wrong passwords and recovery codes from one source. A right one is refunded.
const GUESS_RATE: Rate = Rate { burst: 10, one_every: Duration::from_secs(6) };
const MAX_SOURCES: usize = 4096;

#[derive(Default)]
pub(super) struct Admission {
    /// Each link that has yet to say hello, and when it opened.
    waiting: BTreeMap<LinkId, (Peer, Moment)>,
    /// These stay when their link closes, because the hash is still computed.
    guessing: BTreeMap<LinkId, PendingPasswordCheck>,
    guess_limits: BTreeMap<Peer, RateLimiter>,
}

/// A hello whose password or recovery code is being hashed.
struct PendingPasswordCheck {
    peer: Peer,
    /// `None` once the link has closed.
    hello: Option<Box<Hello>>,
}

impl Admission {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn links(&self) -> impl Iterator<Item = LinkId> {
        self.waiting.keys().chain(self.guessing.keys()).copied()
    }

    pub fn open(&mut self, link: LinkId, peer: Peer, now: Moment, out: &mut HostOutputQueue) {
        if self.waiting.len() >= MAX_WAITING
            && let Some((&oldest, _)) = self.waiting.iter().min_by_key(|(_, (_, opened))| *opened)
        {
            self.waiting.remove(&oldest);
            out.close(oldest);
        }
        self.waiting.insert(link, (peer, now));
    }

    /// The peer of a link that was still waiting to say hello.
    pub fn take_waiting(&mut self, link: LinkId) -> Option<Peer> {
        self.waiting.remove(&link).map(|(peer, _)| peer)
    }

    pub fn forget(&mut self, link: LinkId) {
        self.waiting.remove(&link);
        self.guessing.entry(link).and_modify(|guess| guess.hello = None);
    }

    pub fn expire(&mut self, now: Moment, out: &mut HostOutputQueue) {
        let late = self.waiting.extract_if(.., |_, (_, opened)| now.since(*opened) >= HELLO_WITHIN);
        late.for_each(|(link, _)| out.close(link));
    }

    /// False if this peer, or the host as a whole, has had too many guesses.
    pub fn begin_guess(&mut self, link: LinkId, peer: Peer, hello: &Hello, now: Moment) -> bool {
        self.guess_limits.retain(|_, limiter| !limiter.is_rested(now));
        let is_allowed = self.guessing.len() < MAX_PENDING_GUESSES
            && self.guess_limits.len() < MAX_SOURCES
            && self.guess_limits.entry(source(peer)).or_default().allows(GUESS_RATE, now);
        if is_allowed {
            self.guessing.insert(link, PendingPasswordCheck { peer, hello: Some(hello.clone().into()) });
        }
        is_allowed
    }

    /// The hello that made the guess, unless its link has closed.
    pub fn end_guess(&mut self, link: LinkId, was_right: bool) -> Option<(Peer, Box<Hello>)> {
        let PendingPasswordCheck { peer, hello } = self.guessing.remove(&link)?;
        if was_right {
            self.guess_limits.entry(source(peer)).and_modify(|limiter| limiter.refund(GUESS_RATE));
        }
        Some((peer, hello?))
    }
}

fn source(peer: Peer) -> Peer {
    let Peer::Remote(ip) = peer else { return peer };
    Peer::Remote(source_of(ip))
}
