//! What a host sends its successors: a checkpoint, then each tick's changes. No tick waits for any of it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;

use crate::game::TICKS_PER_SECOND;
use crate::host::output::HostOutputQueue;
use crate::host::run::{Run, RunChange};
use crate::protocol::{
    Lane, LinkId, ListVersion, MAX_TO_CLIENT, Moment, ReplicaPoint, ReplicaUpdate, ToClient, VoterList, encode,
};

/// A successor that is further behind gets a checkpoint, which is then about as small.
const ENTRIES_KEPT: usize = 15 * TICKS_PER_SECOND as usize;
/// Entries that may be sent ahead of the last one acknowledged.
const WINDOW: u32 = 5 * TICKS_PER_SECOND;
const CHECK_EVERY: u32 = 5 * TICKS_PER_SECOND;
/// A checkpoint waits this long after a return, so that the player's view and recap go first.
const RETURN_GOES_FIRST: Duration = Duration::from_millis(200);
/// A guest can ask for checkpoints, and each costs the host a copy of the run.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(1);
/// The pause in feeding a choked link doubles from the first of these to the second.
const CHOKED_PAUSES: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(120)];
const CATCH_UP_CHOKES_WITHIN: Duration = Duration::from_secs(10);
/// Leaves room for the list in the same message.
pub const MAX_CHECKPOINT_SENT: usize = MAX_TO_CLIENT - 8 * 1024;
/// A run of this size gets no successors. It is far enough below the limit that one which moves can still be sent on.
const TOO_LARGE: usize = MAX_CHECKPOINT_SENT - 64 * 1024;

/// Whether a link can take its replica now.
#[derive(Clone, Copy)]
pub enum FeedLinkState {
    /// The lease needs it, whatever that costs its player.
    OpenToVoter,
    Open,
    /// Whatever is sent would only queue up ahead of the player's return.
    Silent,
    /// Its queue keeps the player from playing, and the lease does not need them.
    Choked,
}

pub struct ReplicaFeed {
    /// The place of the last entry.
    point: ReplicaPoint,
    unsealed: Vec<RunChange>,
    /// Oldest first.
    recent: VecDeque<SealedEntry>,
    subscribers: BTreeMap<LinkId, ReplicaSubscriber>,
    /// The size of the run as a checkpoint, when that was last measured.
    size: usize,
}

struct SealedEntry {
    made: Moment,
    changes: Bytes,
    hash: Option<u64>,
}

struct ReplicaSubscriber {
    /// The last entry that it has or has been sent, if it has a copy at all.
    sent: Option<ReplicaPoint>,
    is_told_where: bool,
    /// `None` until it has acknowledged the last checkpoint or resumption.
    acked: Option<u32>,
    list_sent: Option<ListVersion>,
    no_checkpoint_before: Moment,
    /// When its link was last choked, and for how long nothing is sent after that.
    choked: Option<(Moment, Duration)>,
}

impl ReplicaFeed {
    pub fn new(stream: u32) -> Self {
        let (unsealed, recent, subscribers) = Default::default();
        Self { point: ReplicaPoint(stream, 0), unsealed, recent, subscribers, size: 0 }
    }

    pub fn is_too_large(&self) -> bool {
        self.size > TOO_LARGE
    }

    pub fn record(&mut self, change: &RunChange) {
        self.unsealed.push(change.clone());
    }

    /// The run changed in a way that no entry describes, so everyone needs a checkpoint.
    pub fn interrupt(&mut self) {
        self.point.0 = self.point.0.wrapping_add(1);
        self.unsealed.clear();
        self.recent.clear();
    }

    pub fn subscribe(&mut self, link: LinkId, have: Option<ReplicaPoint>, now: Moment) {
        let earlier = self.subscribers.get(&link).map(|it| (it.no_checkpoint_before, it.choked));
        let (no_checkpoint_before, choked) = earlier.unwrap_or((now + RETURN_GOES_FIRST, None));
        let subscriber = ReplicaSubscriber {
            sent: have,
            is_told_where: false,
            acked: None,
            list_sent: None,
            no_checkpoint_before,
            choked,
        };
        self.subscribers.insert(link, subscriber);
    }

    pub fn has_subscriber(&self, link: LinkId) -> bool {
        self.subscribers.contains_key(&link)
    }

    pub fn keep_only(&mut self, links: &[(LinkId, FeedLinkState)]) {
        self.subscribers.retain(|link, _| links.iter().any(|(open, _)| open == link));
    }

    /// How many entries came after `point`, if they are all still kept.
    fn entries_after(&self, ReplicaPoint(stream, entry): ReplicaPoint) -> Option<usize> {
        let behind = self.point.1.checked_sub(entry)? as usize;
        (stream == self.point.0 && behind <= self.recent.len()).then_some(behind)
    }

    /// When the acknowledged entry was made, which is before it can have arrived.
    pub fn acknowledge(&mut self, link: LinkId, point: ReplicaPoint) -> Option<Moment> {
        let behind = self.entries_after(point)?;
        let subscriber = self.subscribers.get_mut(&link).filter(|subscriber| subscriber.is_told_where)?;
        subscriber.acked = subscriber.acked.max(Some(point.1));
        self.recent.iter().nth_back(behind).map(|entry| entry.made)
    }

    pub fn is_up_to_date(&self, link: LinkId) -> bool {
        self.subscribers.get(&link).is_some_and(|it| it.is_told_where && it.sent == Some(self.point))
    }

    pub fn seal(&mut self, run: &Run, now: Moment) {
        if self.unsealed.is_empty() {
            return;
        }
        self.point.1 = self.point.1.saturating_add(1);
        let is_checked = self.point.1.is_multiple_of(CHECK_EVERY) && !self.subscribers.is_empty();
        let (changes, hash) = (encode(&self.unsealed), is_checked.then(|| run.replica_hash()));
        if is_checked {
            self.size = encode(run).len();
        }
        self.unsealed.clear();
        if self.recent.len() == ENTRIES_KEPT {
            self.recent.pop_front();
        }
        self.recent.push_back(SealedEntry { made: now, changes, hash });
    }

    /// Notes the state of a link, and says whether it is to be fed now.
    pub fn is_due(&mut self, link: LinkId, state: FeedLinkState, now: Moment) -> bool {
        let Some(subscriber) = self.subscribers.get_mut(&link) else { return false };
        let [shortest, longest] = CHOKED_PAUSES;
        let running_pause = subscriber.choked.filter(|&(at, pause)| now < at + pause).map(|(_, pause)| pause);
        match state {
            FeedLinkState::OpenToVoter => return true,
            FeedLinkState::Open => return running_pause.is_none(),
            FeedLinkState::Silent => {
                subscriber.no_checkpoint_before = subscriber.no_checkpoint_before.max(now + RETURN_GOES_FIRST);
            }
            FeedLinkState::Choked => {
                // Catching up is a burst, which may be what choked it. Earlier trouble says nothing of that.
                let recent = subscriber.choked.filter(|&(at, pause)| now < at + pause + CATCH_UP_CHOKES_WITHIN);
                let doubled = recent.map_or(shortest, |(_, pause)| (2 * pause).min(longest));
                subscriber.choked = Some((now, running_pause.unwrap_or(doubled)));
            }
        }
        false
    }

    /// Call it just after `seal`.
    pub fn send(&mut self, link: LinkId, run: &Run, list: &Arc<VoterList>, now: Moment, out: &mut HostOutputQueue) {
        let behind = self.subscribers.get(&link).and_then(|subscriber| self.entries_after(subscriber.sent?));
        let Some(subscriber) = self.subscribers.get_mut(&link) else { return };
        let mut send = |update| out.send(link, Lane::Reliable, &ToClient::Replica(update));
        let (Some(behind), Some(sent)) = (behind, &mut subscriber.sent) else {
            if now >= subscriber.no_checkpoint_before {
                subscriber.no_checkpoint_before = now + CHECKPOINT_EVERY;
                let run = encode(&run.replica());
                self.size = run.len();
                if run.len() <= MAX_CHECKPOINT_SENT {
                    send(ReplicaUpdate::Checkpoint { point: self.point, list: list.clone(), run });
                    (subscriber.sent, subscriber.list_sent) = (Some(self.point), Some(list.version));
                    (subscriber.is_told_where, subscriber.acked) = (true, None);
                }
            }
            return;
        };
        if !std::mem::replace(&mut subscriber.is_told_where, true) {
            send(ReplicaUpdate::Resume { point: *sent });
            subscriber.acked = Some(sent.1);
        }
        let room = subscriber.acked.map_or(0, |acked| acked.saturating_add(WINDOW).saturating_sub(sent.1));
        for entry in self.recent.iter().skip(self.recent.len() - behind).take(room as usize) {
            sent.1 += 1;
            send(ReplicaUpdate::Entry(sent.1 as u8, entry.changes.clone()));
            entry.hash.map(ReplicaUpdate::Check).into_iter().for_each(&mut send);
        }
        // A later list wins an election, so it must not go to a copy that is behind.
        if *sent == self.point && subscriber.list_sent.replace(list.version) != Some(list.version) {
            send(ReplicaUpdate::List(list.clone()));
        }
    }
}
