//! A run's numbered events, and where a returning client stands among them.
//!
//! A host that loses the end of its save goes on to reuse event numbers. So each start of the host begins a new
//! epoch, and a client's cursor names its epoch as well as its last event. For example, a client is told events up to
//! 14 in epoch 0, and a power cut keeps only 10. Epoch 1 then has its own events 11 to 14, and the cursor (0, 14)
//! is taken to mean 10.

use std::collections::VecDeque;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::protocol::{
    EPOCH_ENDS_KEPT, Epoch, Event, EventCursor, EventKind, EventSeq, MAX_TO_CLIENT, NamedSeat, Tick, decode, deflate,
    encode, inflate,
};

const PAGE: u32 = 64;
/// The events of about thirty full runs. Only a lobby that chats for hours has that many.
const MAX_PAGES: usize = 1024;
/// Bytes of compressed pages. The whole log must fit in a checkpoint, and in a returning client's send queue.
const MAX_PACKED: usize = 1024 * 1024;
/// An epoch's low bits count the restarts. Its high bits are the latest restart's nonce.
const RESTART_BITS: u32 = u32::BITS - u16::BITS;

/// A random number for one restart. If a restart is never saved, the next has the same count but another nonce.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct EpochNonce(pub u16);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct EventLog {
    /// The last event that is no longer kept.
    forgotten: EventSeq,
    /// Older events, compressed 64 at a time, which keeps memory and checkpoints small.
    pages: VecDeque<Bytes>,
    /// The events after the last full page.
    open: Vec<Event>,
    /// The last event of each earlier epoch.
    epoch_ends: Vec<EventSeq>,
    /// The nonce of the restart that ended each of those epochs.
    #[serde(default, rename = "marks")]
    nonces: Vec<EpochNonce>,
}

impl EventLog {
    pub fn last(&self) -> EventSeq {
        EventSeq(self.forgotten.0 + self.pages.len() as u32 * PAGE + self.open.len() as u32)
    }

    pub(super) fn is_consistent(&self) -> bool {
        self.forgotten.0 < u32::MAX / 2 && self.pages.len() <= MAX_PAGES && self.open.len() <= PAGE as usize
    }

    pub(super) fn push(&mut self, tick: Tick, what: EventKind, who: Option<NamedSeat>, other: Option<NamedSeat>) {
        if self.open.len() == PAGE as usize {
            self.pages.push_back(deflate(&encode(&self.open)).into());
            self.open.clear();
            while self.pages.len() > MAX_PAGES || self.pages.iter().map(Bytes::len).sum::<usize>() > MAX_PACKED {
                self.pages.pop_front();
                self.forgotten.0 += PAGE;
            }
        }
        self.open.push(Event { seq: self.last().next(), tick, what, who, other });
    }

    pub(super) fn begin_epoch(&mut self, nonce: EpochNonce) {
        self.nonces.resize(self.epoch_ends.len(), EpochNonce::default());
        self.nonces.push(nonce);
        self.epoch_ends.push(self.last());
    }

    pub(super) fn restarts(&self) -> u32 {
        self.epoch_ends.len() as u32
    }

    fn epoch_after(&self, restarts: usize) -> Epoch {
        let nonce = restarts.checked_sub(1).and_then(|last| self.nonces.get(last)).copied().unwrap_or_default();
        Epoch(u32::from(nonce.0) << RESTART_BITS | restarts as u32)
    }

    pub fn cursor_at(&self, seq: EventSeq) -> EventCursor {
        EventCursor { epoch: self.epoch_after(self.epoch_ends.len()), seq: seq.clamp(self.forgotten, self.last()) }
    }

    /// Of the latest epochs before the present one, oldest first.
    pub fn latest_epoch_ends(&self) -> Vec<EventCursor> {
        let ends = self.epoch_ends.iter().enumerate().skip(self.epoch_ends.len().saturating_sub(EPOCH_ENDS_KEPT));
        ends.map(|(restarts, &seq)| EventCursor { epoch: self.epoch_after(restarts), seq }).collect()
    }

    /// How many restarts came before this epoch, as far as this log reaches, and whether the log holds it.
    fn find(&self, epoch: Epoch) -> (usize, bool) {
        let restarts = self.epoch_ends.len().min(epoch.0 as usize % (1 << RESTART_BITS));
        (restarts, epoch == self.epoch_after(restarts))
    }

    /// The last event that both the client and this log have. Events past the end of the client's epoch were lost.
    ///
    /// A log from a backup may not hold that epoch at all. Then the two part where the client left the last epoch
    /// that they share, which `epoch_ends` tells.
    pub fn locate(&self, claimed: EventCursor, epoch_ends: &[EventCursor]) -> EventCursor {
        let mut newest_first = std::iter::once(&claimed).chain(epoch_ends.iter().rev());
        let (restarts, seq) = match newest_first.find(|cursor| self.find(cursor.epoch).1) {
            Some(shared) => (self.find(shared.epoch).0, shared.seq.min(claimed.seq)),
            None => (self.find(claimed.epoch).0.saturating_sub(1), claimed.seq),
        };
        self.cursor_at(self.epoch_ends.iter().skip(restarts).copied().fold(seq, EventSeq::min))
    }

    /// Where the client's epoch ends in this log. `None` if that is the present epoch and the cursor is within it.
    pub fn kept_of(&self, claimed: EventCursor, epoch_ends: &[EventCursor]) -> Option<EventCursor> {
        let end = self.locate(EventCursor { seq: self.last(), ..claimed }, epoch_ends);
        (end.epoch != claimed.epoch || end.seq < claimed.seq).then_some(EventCursor { seq: end.seq, ..claimed })
    }

    pub fn after(&self, seq: EventSeq) -> impl Iterator<Item = Event> {
        let first_page = seq.0.saturating_sub(self.forgotten.0) / PAGE;
        let unpack = |page: &Bytes| inflate(page, MAX_TO_CLIENT).and_then(|bytes| decode::<Vec<Event>>(&bytes));
        let packed = self.pages.iter().skip(first_page as usize).flat_map(unpack).flatten();
        let open = self.open.iter().filter(move |event| event.seq > seq).cloned();
        packed.filter(move |event| event.seq > seq).chain(open)
    }

    pub(super) fn last_before(&self, tick: Tick) -> EventSeq {
        self.after(self.forgotten)
            .take_while(|event| event.tick < tick)
            .last()
            .map_or(self.forgotten, |event| event.seq)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::{ChatLine, CrewEventKind, Secret};

    fn grow(log: &mut EventLog, events: u32) {
        for tick in 0..events {
            log.push(Tick(tick), EventKind::Crew(CrewEventKind::Joined), None, None);
        }
    }

    #[test]
    fn events_come_back_without_gaps_across_pages() {
        let mut log = EventLog::default();
        grow(&mut log, 200);
        for from in [0, 63, 64, 65, 192, 200] {
            assert!(log.after(EventSeq(from)).map(|event| event.seq.0).eq(from + 1..=200), "after {from}");
        }
        assert_eq!(log.last_before(Tick(70)), EventSeq(70));
    }

    #[test]
    fn chat_that_does_not_pack_cannot_swell_the_log() {
        let mut log = EventLog::default();
        for line in 0..5000u32 {
            let noise = (0..5).flat_map(|part| Secret::<32>::derive("noise", &[&line.to_le_bytes(), &[part]]).0);
            let noise: Vec<u8> = noise.collect();
            let text: String = noise.iter().zip(noise.iter().rev()).flat_map(|(&a, &b)| accented(a, b)).collect();
            log.push(Tick(line), EventKind::Crew(CrewEventKind::Said { text: ChatLine::new(&text) }), None, None);
        }
        assert!(log.forgotten > EventSeq(0) && encode(&log).len() < MAX_PACKED + 64 * 1024);
        assert!(log.after(EventSeq(0)).map(|event| event.seq.0).eq(log.forgotten.0 + 1..=5000));
    }

    fn accented(letter: u8, accent: u8) -> impl Iterator<Item = char> {
        [0x100 + u32::from(letter), 0x300 + u32::from(accent % 64)].into_iter().filter_map(char::from_u32)
    }

    #[test]
    fn a_number_reused_after_a_power_cut_is_not_taken_for_the_old_one() {
        let mut log = EventLog::default();
        grow(&mut log, 10);
        log.begin_epoch(EpochNonce::default());
        grow(&mut log, 10);
        assert_eq!(
            log.locate(EventCursor { epoch: Epoch(0), seq: EventSeq(14) }, &[]),
            EventCursor { epoch: Epoch(1), seq: EventSeq(10) }
        );
        assert_eq!(log.locate(EventCursor { epoch: Epoch(1), seq: EventSeq(14) }, &[]).seq, EventSeq(14));
        assert_eq!(log.locate(EventCursor { epoch: Epoch(1), seq: EventSeq(99) }, &[]).seq, EventSeq(20));
        // An epoch that the log never reached was never saved, so nothing after the last saved restart is trusted.
        assert_eq!(log.locate(EventCursor { epoch: Epoch(9), seq: EventSeq(99) }, &[]).seq, EventSeq(10));
    }

    #[test]
    fn nothing_stands_of_a_restart_that_was_never_saved() {
        let mut saved = EventLog::default();
        grow(&mut saved, 10);
        let mut lost = saved.clone();
        lost.begin_epoch(EpochNonce(1));
        grow(&mut lost, 4);
        for nonce in [2, 3] {
            saved.begin_epoch(EpochNonce(nonce));
            grow(&mut saved, 10);
            assert_eq!(saved.kept_of(lost.cursor_at(EventSeq(14)), &[]).map(|kept| kept.seq), Some(EventSeq(10)));
            assert_eq!(saved.kept_of(saved.cursor_at(EventSeq(14)), &[]), None);
        }
    }

    #[test]
    fn every_bit_of_a_nonce_tells_two_copies_apart() {
        let epoch = |nonce| {
            let mut log = EventLog::default();
            log.begin_epoch(EpochNonce(nonce));
            log.cursor_at(EventSeq(0)).epoch
        };
        assert!((0..u16::BITS).all(|bit| epoch(1 << bit) != epoch(0)));
    }

    #[test]
    fn a_backup_parts_from_a_client_where_the_client_left_their_last_common_epoch() {
        let mut backup = EventLog::default();
        grow(&mut backup, 10);
        let mut played = backup.clone();
        grow(&mut backup, 5);
        let left_at = backup.cursor_at(EventSeq(10));
        for (log, nonces) in [(&mut played, [1, 2]), (&mut backup, [3, 4])] {
            for nonce in nonces {
                log.begin_epoch(EpochNonce(nonce));
                grow(log, 10);
            }
        }
        assert_eq!(backup.locate(played.cursor_at(EventSeq(30)), &[left_at]).seq, EventSeq(10));
    }
}
