//! A recorded network in Mahimahi's format: each line is a millisecond at which the link can deliver 1,500 bytes.

mod playback;
mod ride;

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

pub use self::playback::TracePlayback;
pub use self::ride::Ride;

const MAX_TRACE_BYTES: u64 = 16 << 20;
const LATEST_MS: u32 = 24 * 60 * 60 * 1_000;
const SHOWN_CHARACTERS: usize = 40;

/// One direction of a link. It repeats with the period of its last time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NetworkTrace {
    /// In order, and the last is above 0.
    times_ms: Arc<[u32]>,
}

#[derive(Debug, thiserror::Error)]
pub enum TraceError {
    #[error("cannot be read: {0}")]
    Read(#[from] io::Error),
    #[error("is larger than {} MiB, the limit for a trace", MAX_TRACE_BYTES >> 20)]
    TooLarge,
    #[error("is not UTF-8 text; if it is compressed or in UTF-16, save it as plain text")]
    NotText,
    #[error("line {line}: expected one whole number of milliseconds, up to {LATEST_MS}, and found {text:?}")]
    NotATime { line: usize, text: String },
    #[error("line {line}: {time} comes after {before}, and a trace's times never go back")]
    GoesBack { line: usize, time: u32, before: u32 },
    #[error("has no time above 0; each line of a trace is a millisecond at which 1,500 bytes can pass")]
    Empty,
}

impl NetworkTrace {
    pub fn read(input: &mut dyn Read) -> Result<Self, TraceError> {
        let mut bytes = Vec::new();
        if input.take(MAX_TRACE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_TRACE_BYTES {
            return Err(TraceError::TooLarge);
        }
        let text = str::from_utf8(&bytes).map_err(|_| TraceError::NotText)?;
        let mut times_ms = Vec::new();
        for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim)) {
            match (text.parse().ok().filter(|&time| time <= LATEST_MS), times_ms.last()) {
                _ if text.is_empty() => {}
                (None, _) => {
                    return Err(TraceError::NotATime { line, text: text.chars().take(SHOWN_CHARACTERS).collect() });
                }
                (Some(time), Some(&before)) if time < before => {
                    return Err(TraceError::GoesBack { line, time, before });
                }
                (Some(time), _) => times_ms.push(time),
            }
        }
        if times_ms.last().is_none_or(|&last| last == 0) {
            return Err(TraceError::Empty);
        }
        Ok(Self { times_ms: times_ms.into() })
    }

    fn period_ms(&self) -> u64 {
        self.times_ms[self.times_ms.len() - 1].into()
    }

    /// When a delivery happens. Deliveries are numbered from 0, through every repeat of the trace.
    fn time_of(&self, delivery: u64) -> Duration {
        let count = self.times_ms.len() as u64;
        let within_repeat = u64::from(self.times_ms[(delivery % count) as usize]);
        Duration::from_millis(delivery / count * self.period_ms() + within_repeat)
    }

    /// When the first delivery after `time` happens.
    pub fn next_after(&self, time: Duration) -> Duration {
        self.time_of(self.first_after(time))
    }

    /// The number of that delivery.
    fn first_after(&self, time: Duration) -> u64 {
        let millis = time.as_millis() as u64;
        let (repeats, within_repeat) = (millis / self.period_ms(), millis % self.period_ms());
        let passed = self.times_ms.partition_point(|&time| u64::from(time) <= within_repeat);
        repeats * self.times_ms.len() as u64 + passed as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: impl AsRef<[u8]>) -> Result<NetworkTrace, TraceError> {
        NetworkTrace::read(&mut text.as_ref())
    }

    #[test]
    fn a_trace_repeats_with_the_period_of_its_last_time() {
        let trace = read("0\n4\n4\n10\n").unwrap();
        let times: Vec<_> = (0..9).map(|delivery| trace.time_of(delivery).as_millis()).collect();
        assert_eq!(times, [0, 4, 4, 10, 10, 14, 14, 20, 20]);
        let next = [0, 3, 4, 9, 10, 19].map(|millis| trace.first_after(Duration::from_millis(millis)));
        assert_eq!(next, [1, 1, 3, 3, 5, 7]);
    }

    #[test]
    fn a_trace_saved_on_windows_reads_the_same() {
        assert_eq!(read("\u{feff}0 \r\n\r\n 4\r\n10").unwrap(), read("0\n4\n10\n").unwrap());
    }

    #[test]
    fn a_bad_trace_is_refused_with_its_cause() {
        for (text, words) in [
            (&b""[..], "no time above 0"),
            (b"0\n0\n", "no time above 0"),
            (b"1\n\n2.5\n", "line 3: expected one whole number"),
            (b"time\n1\n", "line 1: expected one whole number"),
            (b"1\n-2\n", "found \"-2\""),
            (b"1798700000\n", "up to 86400000"),
            (b"7\n5\n", "line 2: 5 comes after 7"),
            (b"\xff\xfe1\0", "not UTF-8"),
        ] {
            let error = read(text).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
        assert!(matches!(NetworkTrace::read(&mut io::repeat(b'\n')), Err(TraceError::TooLarge)));
    }
}
