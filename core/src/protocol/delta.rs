//! Deltas: edits that turn one string of bytes into another. `docs/protocol.md` gives their encoding.

use std::num::NonZeroU64;

use integer_encoding::VarInt;

use super::{DecodeError, MAX_TO_CLIENT};

/// After a change, this many equal bytes mean that old and new match again. It is about one field name.
const MATCH_BYTES: usize = 5;
/// How many bytes are searched for that match, before the rest of the record is simply replaced.
const SEARCH_BYTES: usize = 96;
/// A nudge adds a small number to each of two bytes, such as an x and a y. This is the most that it adds or subtracts.
const NUDGE_REACH: u8 = 2;
const NUDGE_SIZES: u8 = 2 * NUDGE_REACH + 1;
/// The nudges take the first operation codes, and these two follow.
const REPLACE: u8 = NUDGE_SIZES * NUDGE_SIZES;
const SPLICE: u8 = REPLACE + 1;
const CODES: usize = 32;

/// Builds a delta, one record at a time.
#[derive(Default)]
pub(super) struct DeltaWriter {
    bytes: Vec<u8>,
    /// Unchanged bytes since the last edit.
    uncopied: usize,
    search: MatchSearch,
}

impl DeltaWriter {
    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }

    /// Appends an edit that drops `dropped` bytes of the base and inserts `inserted`.
    pub fn splice(&mut self, dropped: usize, inserted: &[u8]) {
        if dropped == inserted.len() && dropped <= 2 {
            for &byte in inserted {
                self.write_header(REPLACE);
                self.bytes.push(byte);
            }
            return;
        }
        self.write_header(SPLICE);
        self.number(dropped);
        self.number(inserted.len());
        self.bytes.extend_from_slice(inserted);
    }

    /// Appends what turns `old` into `new`, two versions of one record.
    pub fn diff(&mut self, mut old: &[u8], mut new: &[u8]) {
        while old != new {
            let same = old.iter().zip(new).take_while(|(a, b)| a == b).count();
            self.uncopied += same;
            (old, new) = (&old[same..], &new[same..]);
            let (dropped, inserted) = match (self.search.next_match(old, new), nudge(old, new)) {
                ((1, 1) | (2, 2), Some(code)) => {
                    self.write_header(code);
                    (2, 2)
                }
                ((dropped, inserted), _) => {
                    self.splice(dropped, &new[..inserted]);
                    (dropped, inserted)
                }
            };
            (old, new) = (&old[dropped..], &new[inserted..]);
        }
        self.uncopied += old.len();
    }

    /// Writes the start of an edit: how many bytes to copy first, and the operation.
    fn write_header(&mut self, code: u8) {
        let copied = std::mem::take(&mut self.uncopied);
        self.number(copied * CODES + usize::from(code));
    }

    fn number(&mut self, number: usize) {
        let mut buffer = [0; 10];
        let length = number.encode_var(&mut buffer);
        self.bytes.extend_from_slice(&buffer[..length]);
    }
}

/// The code of the nudge that gives the first two bytes of `new`, if there is one.
fn nudge(old: &[u8], new: &[u8]) -> Option<u8> {
    let size = |index: usize| {
        let size = new.get(index)?.wrapping_sub(*old.get(index)?).wrapping_add(NUDGE_REACH);
        (size < NUDGE_SIZES).then_some(size)
    };
    Some(size(0)? * NUDGE_SIZES + size(1)?)
}

/// Room for the windows of two records, which all the searches of one delta share.
struct MatchSearch([[Option<NonZeroU64>; SEARCH_BYTES + 1]; 2]);

impl Default for MatchSearch {
    fn default() -> Self {
        Self([[None; _]; _])
    }
}

impl MatchSearch {
    /// The nearest offsets from which two records that differ in their first byte agree again.
    fn next_match(&mut self, old: &[u8], new: &[u8]) -> (usize, usize) {
        // Most changes are a number overwritten in place.
        if old.len() == new.len() && old.iter().zip(new).take(2 * MATCH_BYTES).filter(|(a, b)| a != b).count() <= 3 {
            return (1, 1);
        }
        // A base from long ago takes thousands of comparisons a record, so each window is made a number once.
        let [olds, news] = &mut self.0;
        (olds[0], news[0]) = (window(old, 0), window(new, 0));
        for reach in 1..=SEARCH_BYTES {
            (olds[reach], news[reach]) = (window(old, reach), window(new, reach));
            let mut pairs = olds.iter().zip(news[..=reach].iter().rev());
            if let Some(dropped) = pairs.position(|(old, new)| old.is_some() && old == new) {
                return (dropped, reach - dropped);
            }
        }
        (old.len(), new.len())
    }
}

/// Up to [`MATCH_BYTES`] bytes as a number. A leading 1 keeps windows of different lengths apart.
fn window(bytes: &[u8], from: usize) -> Option<NonZeroU64> {
    NonZeroU64::new(bytes.get(from..)?.iter().take(MATCH_BYTES).fold(1, |packed, &byte| packed << 8 | u64::from(byte)))
}

/// The bytes that a delta makes of `base`.
pub fn apply_delta(mut base: &[u8], mut delta: &[u8]) -> Result<Vec<u8>, DecodeError> {
    let mut result = Vec::with_capacity(base.len() + delta.len());
    while !delta.is_empty() {
        let header = number(&mut delta)?;
        result.extend_from_slice(take(&mut base, header / CODES)?);
        let (dropped, inserted) = match (header % CODES) as u8 {
            code @ ..REPLACE => {
                let nudged = |(byte, size): (&u8, u8)| byte.wrapping_add(size).wrapping_sub(NUDGE_REACH);
                result.extend(take(&mut base, 2)?.iter().zip([code / NUDGE_SIZES, code % NUDGE_SIZES]).map(nudged));
                continue;
            }
            REPLACE => (1, 1),
            SPLICE => (number(&mut delta)?, number(&mut delta)?),
            _ => return Err(DecodeError::BadEdits),
        };
        take(&mut base, dropped)?;
        result.extend_from_slice(take(&mut delta, inserted)?);
    }
    result.extend_from_slice(base);
    if result.len() > MAX_TO_CLIENT { Err(DecodeError::TooLarge) } else { Ok(result) }
}

fn number(delta: &mut &[u8]) -> Result<usize, DecodeError> {
    let (number, length) = u32::decode_var(delta).ok_or(DecodeError::BadEdits)?;
    take(delta, length)?;
    Ok(number as usize)
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8], DecodeError> {
    bytes.split_off(..count).ok_or(DecodeError::BadEdits)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn delta(old: &[u8], new: &[u8]) -> Vec<u8> {
        let mut writer = DeltaWriter::default();
        writer.diff(old, new);
        writer.finish()
    }

    #[test]
    fn each_operation_has_the_bytes_that_the_protocol_gives() {
        let old = b"at 44 health 40";
        assert_eq!(delta(old, b"at 53 health 40"), [3 * 32 + 3 * 5 + 1]);
        assert_eq!(delta(old, b"at 94 health 40"), [3 * 32 + 25, b'9']);
        assert_eq!(delta(old, b"at  health 40"), [3 * 32 + 26, 2, 0]);
    }

    #[test]
    fn the_nearest_match_is_found_and_a_short_end_matches_only_an_end() {
        let mut search = MatchSearch::default();
        assert_eq!(search.next_match(b"xyhealth", b"1234health"), (2, 4));
        assert_eq!(search.next_match(b"xab", b"12\0ab"), (1, 3));
        assert_eq!(search.next_match(&[1; 200], &[2; 300]), (200, 300));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_delta_rebuilds_its_target(
            records in vec([vec(select(&[0, 1, 4, 255u8][..]), 0..40), vec(select(&[0, 1, 4, 255u8][..]), 0..40)], 0..5),
        ) {
            let mut writer = DeltaWriter::default();
            let (mut base, mut target) = (Vec::new(), Vec::<u8>::new());
            for [old, new] in &records {
                writer.diff(old, new);
                base.extend(old);
                target.extend(new);
            }
            prop_assert_eq!(apply_delta(&base, &writer.finish()).unwrap(), target);
        }

        #[test]
        fn noise_never_grows_past_what_was_sent(
            base in vec(any::<u8>(), 0..60),
            noise in vec(0..40u8, 0..30),
        ) {
            let length = apply_delta(&base, &noise).map_or(0, |result| result.len());
            prop_assert!(length <= base.len() + noise.len());
        }
    }
}
