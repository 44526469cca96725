//! Edit scripts: how to turn one string of bytes into another.
//!
//! A script is a series of varint-led operations. `n + 1, byte` copies `n` bytes and replaces the
//! next. `0, n, d, k, bytes` copies `n`, drops `d` and inserts `k`. The rest of the base is copied.

use integer_encoding::VarInt;

use super::{DecodeError, MAX_TO_CLIENT};

/// Equal bytes that count as being back in step: about one field name.
const ANCHOR: usize = 5;
/// How far a change may reach before the rest of its record is simply replaced.
const SEARCH: usize = 96;

#[derive(Default)]
pub(super) struct Script {
    bytes: Vec<u8>,
    uncopied: usize,
}

impl Script {
    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }

    pub fn splice(&mut self, dropped: usize, inserted: &[u8]) {
        let copied = std::mem::take(&mut self.uncopied);
        if dropped == inserted.len() && dropped <= 2 {
            for (index, &byte) in inserted.iter().enumerate() {
                self.number(if index == 0 { copied + 1 } else { 1 });
                self.bytes.push(byte);
            }
            return;
        }
        for number in [0, copied, dropped, inserted.len()] {
            self.number(number);
        }
        self.bytes.extend_from_slice(inserted);
    }

    /// Appends what turns `old` into `new`, two versions of one record.
    pub fn revise(&mut self, mut old: &[u8], mut new: &[u8]) {
        while old != new {
            let same = old.iter().zip(new).take_while(|(a, b)| a == b).count();
            self.uncopied += same;
            (old, new) = (&old[same..], &new[same..]);
            let (dropped, inserted) = next_agreement(old, new);
            self.splice(dropped, &new[..inserted]);
            (old, new) = (&old[dropped..], &new[inserted..]);
        }
        self.uncopied += old.len();
    }

    fn number(&mut self, number: usize) {
        let mut buffer = [0; 10];
        let length = number.encode_var(&mut buffer);
        self.bytes.extend_from_slice(&buffer[..length]);
    }
}

/// The nearest offsets from which two records that differ in their first byte agree again.
fn next_agreement(old: &[u8], new: &[u8]) -> (usize, usize) {
    fn anchor(bytes: &[u8], from: usize) -> Option<&[u8]> {
        bytes.get(from..).map(|rest| &rest[..rest.len().min(ANCHOR)])
    }
    // Most changes are a number overwritten in place.
    if old.len() == new.len() && old.iter().zip(new).take(2 * ANCHOR).filter(|(a, b)| a != b).count() <= 3 {
        return (1, 1);
    }
    (1..=SEARCH)
        .flat_map(|reach| (0..=reach).map(move |dropped| (dropped, reach - dropped)))
        .find(|&(dropped, inserted)| anchor(old, dropped).is_some_and(|here| Some(here) == anchor(new, inserted)))
        .unwrap_or((old.len(), new.len()))
}

pub fn apply_edits(mut base: &[u8], mut script: &[u8]) -> Result<Vec<u8>, DecodeError> {
    fn number(script: &mut &[u8]) -> Result<usize, DecodeError> {
        let (number, length) = u32::decode_var(script).ok_or(DecodeError::BadEdits)?;
        take(script, length)?;
        Ok(number as usize)
    }
    fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8], DecodeError> {
        bytes.split_off(..count).ok_or(DecodeError::BadEdits)
    }

    let mut result = Vec::with_capacity(base.len() + script.len());
    while !script.is_empty() {
        let (copied, dropped, inserted) = match number(&mut script)? {
            0 => (number(&mut script)?, number(&mut script)?, number(&mut script)?),
            lead => (lead - 1, 1, 1),
        };
        result.extend_from_slice(take(&mut base, copied)?);
        take(&mut base, dropped)?;
        result.extend_from_slice(take(&mut script, inserted)?);
    }
    result.extend_from_slice(base);
    if result.len() > MAX_TO_CLIENT { Err(DecodeError::TooLarge) } else { Ok(result) }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn one_changed_byte_costs_two() {
        let mut script = Script::default();
        script.revise(b"position 12 health 40", b"position 13 health 40");
        assert_eq!(script.finish(), [11, b'3']);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_script_rebuilds_its_target(records in vec((vec(0..3u8, 0..40), vec(0..3u8, 0..40)), 0..5)) {
            let mut script = Script::default();
            let (mut base, mut target) = (Vec::new(), Vec::<u8>::new());
            for (old, new) in &records {
                script.revise(old, new);
                base.extend(old);
                target.extend(new);
            }
            prop_assert_eq!(apply_edits(&base, &script.finish()).unwrap(), target);
        }

        #[test]
        fn noise_never_grows_past_what_was_sent(base in vec(any::<u8>(), 0..60), noise in vec(0..12u8, 0..30)) {
            let length = apply_edits(&base, &noise).map_or(0, |result| result.len());
            prop_assert!(length <= base.len() + noise.len());
        }
    }
}
