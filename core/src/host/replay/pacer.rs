//! Fits a replay into the time between live frames.
//!
//! One chunk is in flight at a time, sent just behind a live frame. Its round trip, less the path's own, is at least
//! the time for which it filled the path. Chunks are sized so that this is under half a tick.

use std::collections::VecDeque;
use std::time::Duration;

use crate::protocol::{Moment, SendPacer};

const CHUNK_TAKES: Duration = Duration::from_millis(17);
const SMALLEST_CHUNK: usize = 48;
pub const LARGEST_CHUNK: usize = 2_048;
const GROWTH: usize = 4;
/// Loss and jitter only ever make a path look narrower than it is, so the best of this many chunks counts.
const SAMPLES_KEPT: usize = 6;
/// No chunk is sent while live frames are this late.
const QUEUE_ALLOWED: Duration = Duration::from_millis(15);
/// Frames that are late by the same amount for this long are on a path that has become longer, and not in a queue.
const STEADY_FOR: Duration = Duration::from_millis(400);
/// With jitter they are never steady, and it takes this long to conclude the same.
const UNSTEADY_FOR: Duration = Duration::from_secs(10);
/// Neither counts while the last chunk may still be in a queue, or soon after the game alone has filled the path.
const CHUNK_DRAINS_WITHIN: Duration = Duration::from_secs(2);
const FULL_PATH_COUNTS_FOR: Duration = Duration::from_secs(10);
/// A longer round trip is taken for a standing queue, until it has held steady.
const LONGEST_TRUSTED_PATH: Duration = Duration::from_millis(200);
const LONGEST_REST: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct ReplayPacer {
    /// The chunk in flight: when it was sent, and its size.
    in_flight: Option<(Moment, usize)>,
    /// The size that each of the latest chunks showed to be safe.
    safe_sizes: VecDeque<usize>,
    rests_until: Moment,
    /// Until then, late frames are taken for a queue.
    suspects_queue_until: Moment,
    /// The round trip with no queue.
    path: Option<Duration>,
    /// All the time for which live frames have been late, and the latest part of it in which they were steady.
    late: Option<[RoundTripRange; 2]>,
}

/// The shortest and longest round trip since some moment.
#[derive(Clone, Copy)]
struct RoundTripRange {
    since: Moment,
    least: Duration,
    most: Duration,
}

impl ReplayPacer {
    /// How many bytes may follow the live frame that was just sent.
    pub fn allowance(&mut self, live: &SendPacer, now: Moment) -> Option<usize> {
        let (shortest, latest) = live.round_trips();
        if live.path_is_full() {
            self.suspects_queue_until = now + FULL_PATH_COUNTS_FOR;
        }
        if self.in_flight.is_some() || now < self.rests_until || live.path_is_full() || latest.is_zero() {
            return None;
        }
        let believed = self.path.unwrap_or(shortest.min(LONGEST_TRUSTED_PATH));
        let path = *self.path.insert(believed.min(latest));
        // Sizes that were measured against too long a path made it look wider than it is.
        if latest + QUEUE_ALLOWED < believed {
            self.safe_sizes.clear();
        }
        if latest > path + QUEUE_ALLOWED {
            self.note_late_frame(latest, now);
            return None;
        }
        self.late = None;
        Some(self.safe_sizes.iter().copied().max().unwrap_or(0).clamp(SMALLEST_CHUNK, LARGEST_CHUNK))
    }

    fn note_late_frame(&mut self, round_trip: Duration, now: Moment) {
        let fresh = RoundTripRange { since: now, least: round_trip, most: round_trip };
        let [all, steady] = self.late.get_or_insert([fresh; 2]);
        for range in [&mut *all, steady] {
            (range.least, range.most) = (range.least.min(round_trip), range.most.max(round_trip));
        }
        if steady.most > steady.least + QUEUE_ALLOWED {
            *steady = fresh;
        }
        let is_longer = now.since(steady.since) >= STEADY_FOR || now.since(all.since) >= UNSTEADY_FOR;
        if is_longer && now >= self.suspects_queue_until {
            (self.path, self.late) = (Some(all.least), None);
        }
    }

    pub fn sent(&mut self, bytes: usize, now: Moment) {
        self.in_flight = Some((now, bytes));
        self.suspects_queue_until = self.suspects_queue_until.max(now + CHUNK_DRAINS_WITHIN);
    }

    pub fn acknowledge(&mut self, now: Moment) {
        let (Some((sent, bytes)), Some(path)) = (self.in_flight.take(), self.path) else { return };
        let took = now.since(sent).saturating_sub(path);
        let fits = bytes as u128 * CHUNK_TAKES.as_micros() / took.as_micros().max(1);
        self.safe_sizes.push_front(fits.min((bytes * GROWTH) as u128) as usize);
        self.safe_sizes.truncate(SAMPLES_KEPT);
        // On a path too narrow for even the smallest chunk, the queue gets time to drain.
        self.rests_until = now + (3 * took.saturating_sub(2 * CHUNK_TAKES)).min(LONGEST_REST);
    }
}
