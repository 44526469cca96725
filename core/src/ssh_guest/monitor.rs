//! Whether an SSH client is in touch, and how much it may be sent, judged by its answers to pings.
//!
//! TCP delivers everything in the end, however old. So little is let into it, and after a silence nothing counts as
//! the present until a ping from after that silence has been answered.

use std::collections::VecDeque;
use std::time::Duration;

use crate::protocol::{Moment, SSH_SILENT_AFTER};

const PING_EVERY: Duration = Duration::from_millis(150);
/// A later answer may have waited out a second cut.
const PROBE_LIVES: Duration = Duration::from_secs(2);
/// No frame is begun while an earlier one is this much later than the path explains.
const MAX_QUEUEING: Duration = Duration::from_millis(150);
/// Within the socket's buffer, because russh reads no answers while a write waits.
const MAX_UNANSWERED_BYTES: usize = 20 << 10;
const MAX_UNANSWERED_PINGS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum SshContact {
    InTouch,
    /// Waiting for the answers to old pings. What was typed meanwhile arrives among them.
    Silent,
    /// They are all in, and new pings have been going out since then.
    Probing(Moment),
}

struct UnansweredPing {
    sent: Moment,
    /// The output that it followed.
    bytes: usize,
}

pub struct SshLinkMonitor {
    contact: SshContact,
    unanswered: VecDeque<UnansweredPing>,
    heard: Moment,
    next_ping: Moment,
    least_round_trip: Duration,
}

impl SshLinkMonitor {
    /// The most output between two pings, so that a slow link still answers often.
    pub const CHUNK_BYTES: usize = 2 << 10;

    pub fn new(now: Moment) -> Self {
        let (contact, unanswered) = (SshContact::Probing(now), VecDeque::new());
        Self { contact, unanswered, heard: now, next_ping: now, least_round_trip: PROBE_LIVES }
    }

    pub fn is_in_touch(&self) -> bool {
        self.contact == SshContact::InTouch
    }

    pub fn heard(&self) -> Moment {
        self.heard
    }

    /// Call it at `wake_at`, and before judging any input.
    pub fn advance(&mut self, now: Moment) {
        if self.silent_at().is_some_and(|due| due <= now) {
            self.contact = SshContact::Silent;
        }
        if self.contact == SshContact::Silent && self.unanswered.is_empty() {
            (self.contact, self.next_ping) = (SshContact::Probing(now), now);
        }
    }

    pub fn wake_at(&self) -> Option<Moment> {
        self.silent_at().into_iter().chain(self.ping_at()).min()
    }

    fn silent_at(&self) -> Option<Moment> {
        match self.contact {
            SshContact::InTouch => Some(self.heard + SSH_SILENT_AFTER),
            SshContact::Probing(since) => Some(since + PROBE_LIVES),
            SshContact::Silent => None,
        }
    }

    /// When a ping is due even without output.
    pub fn ping_at(&self) -> Option<Moment> {
        (self.contact != SshContact::Silent && self.unanswered.len() < MAX_UNANSWERED_PINGS).then_some(self.next_ping)
    }

    pub fn pinged(&mut self, bytes: usize, now: Moment) {
        self.unanswered.push_back(UnansweredPing { sent: now, bytes });
        self.next_ping = now + PING_EVERY;
    }

    pub fn answered(&mut self, now: Moment) {
        self.advance(now);
        let Some(ping) = self.unanswered.pop_front() else { return };
        (self.heard, self.least_round_trip) = (now, self.least_round_trip.min(now.since(ping.sent)));
        if matches!(self.contact, SshContact::Probing(_)) {
            self.contact = SshContact::InTouch;
        }
        self.advance(now);
    }

    pub fn has_room_for_chunk(&self) -> bool {
        self.is_in_touch()
            && self.unanswered.len() < MAX_UNANSWERED_PINGS
            && self.unanswered.iter().map(|ping| ping.bytes).sum::<usize>() < MAX_UNANSWERED_BYTES
    }

    pub fn has_room_for_frame(&self, now: Moment) -> bool {
        let oldest = self.unanswered.iter().find(|ping| ping.bytes > 0);
        self.has_room_for_chunk() && oldest.is_none_or(|it| now.since(it.sent) <= self.least_round_trip + MAX_QUEUEING)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::{INTERRUPTED_AFTER, TICK};

    const STEP: Duration = Duration::from_millis(10);

    /// A path in virtual time, and a sender that has a frame for it every tick.
    struct TestPath {
        monitor: SshLinkMonitor,
        now: Moment,
        round_trip: Duration,
        bytes_a_second: u32,
        is_cut: bool,
        busy_until: Moment,
        answers: VecDeque<Moment>,
        unsent_chunks: usize,
        frames: Vec<Moment>,
    }

    impl TestPath {
        fn new(round_trip_ms: u64, bytes_a_second: u32) -> Self {
            let (now, is_cut, busy_until, answers, unsent_chunks, frames) = Default::default();
            let (monitor, round_trip) = (SshLinkMonitor::new(now), Duration::from_millis(round_trip_ms));
            let mut path =
                Self { monitor, now, round_trip, bytes_a_second, is_cut, busy_until, answers, unsent_chunks, frames };
            path.step_until(|path| path.monitor.is_in_touch());
            path
        }

        fn send(&mut self, bytes: usize) {
            let takes = Duration::from_secs(bytes as u64) / self.bytes_a_second;
            self.busy_until = self.busy_until.max(self.now) + takes;
            self.answers.push_back(self.busy_until + self.round_trip);
            self.monitor.pinged(bytes, self.now);
        }

        fn step(&mut self) {
            self.now = self.now + STEP;
            self.monitor.advance(self.now);
            while self.answers.pop_front_if(|due| !self.is_cut && *due <= self.now).is_some() {
                self.monitor.answered(self.now);
            }
            let is_due = self.frames.last().is_none_or(|&last| self.now.since(last) >= TICK);
            if is_due && self.unsent_chunks == 0 && self.monitor.has_room_for_frame(self.now) {
                self.frames.push(self.now);
                self.unsent_chunks = 2;
            }
            while self.unsent_chunks > 0 && self.monitor.has_room_for_chunk() {
                self.unsent_chunks -= 1;
                self.send(SshLinkMonitor::CHUNK_BYTES);
            }
            if self.monitor.ping_at().is_some_and(|due| due <= self.now) {
                self.send(0);
            }
        }

        fn step_until(&mut self, holds: impl Fn(&Self) -> bool) -> Duration {
            let began = self.now;
            while !holds(self) {
                self.step();
                assert!(self.now.since(began) < Duration::from_secs(60));
            }
            self.now.since(began)
        }

        /// The frames sent in ten seconds, through which the client must stay in touch.
        fn play(&mut self) -> usize {
            let before = self.frames.len();
            for _ in 0..1_000 {
                self.step();
                assert!(self.monitor.is_in_touch());
            }
            self.frames.len() - before
        }
    }

    #[test]
    fn a_slow_or_distant_client_stays_in_touch_and_gets_only_the_frames_that_fit() {
        assert_eq!(TestPath::new(150, 1_000_000).play(), 200);
        assert!(TestPath::new(900, 1_000_000).play() >= 40);
        let mut slow = TestPath::new(50, 8 << 10);
        assert!((15..=21).contains(&slow.play()));
        assert!(slow.busy_until.since(slow.now) < Duration::from_millis(700));
    }

    #[test]
    fn a_cut_is_noticed_in_time_and_leaves_few_frames_behind() {
        let mut path = TestPath::new(20, 1_000_000);
        path.play();
        let before = path.frames.len();
        path.is_cut = true;
        let noticed = path.step_until(|path| !path.monitor.is_in_touch());
        assert!(noticed + INTERRUPTED_AFTER + TICK < Duration::from_millis(1_500));
        (0..1_200).for_each(|_| path.step());
        assert!(path.frames.len() - before <= 4);

        path.is_cut = false;
        path.step();
        assert!(path.monitor.heard() == path.now && !path.monitor.is_in_touch(), "old answers are not the present");
        assert_eq!(path.step_until(|path| path.monitor.is_in_touch()), path.round_trip);
    }

    #[test]
    fn a_probe_that_waited_out_a_second_cut_proves_nothing() {
        let mut monitor = SshLinkMonitor::new(Moment::default());
        monitor.pinged(0, Moment::default());
        monitor.answered(Moment(PROBE_LIVES));
        assert!(!monitor.is_in_touch());
    }
}
