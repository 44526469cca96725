//! Edit scripts: how to turn one string of bytes into another. `docs/protocol.md` gives both notations.

use integer_encoding::VarInt;
use serde::{Deserialize, Serialize};

use super::{DecodeError, MAX_TO_CLIENT};

/// Equal bytes that count as being back in step: about one field name.
const ANCHOR: usize = 5;
/// How far a change may reach before the rest of its record is simply replaced.
const SEARCH: usize = 96;
/// How far a nudge moves each of its two bytes, either way.
const NUDGE_REACH: u8 = 2;
const NUDGE_SIZES: u8 = 2 * NUDGE_REACH + 1;
/// The codes that follow those of the nudges.
const REPLACE: u8 = NUDGE_SIZES * NUDGE_SIZES;
const SPLICE: u8 = REPLACE + 1;
const CODES: usize = 32;

/// How a script is written. A client that reads one notation reads all the earlier ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeltaEncoding {
    #[default]
    Plain,
    /// Has one operation for a position that moved a tile or two, which is most of what changes in a fight.
    #[serde(other)]
    Nudging,
}

/// What is done after copying up to a change.
enum DeltaOp {
    Nudge([u8; 2]),
    Replace,
    Splice,
}

pub(super) struct DeltaWriter {
    encoding: DeltaEncoding,
    bytes: Vec<u8>,
    uncopied: usize,
}

impl DeltaWriter {
    pub fn new(encoding: DeltaEncoding) -> Self {
        Self { encoding, bytes: Vec::new(), uncopied: 0 }
    }

    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }

    pub fn splice(&mut self, dropped: usize, inserted: &[u8]) {
        if dropped == inserted.len() && dropped <= 2 {
            for &byte in inserted {
                self.lead(REPLACE);
                self.bytes.push(byte);
            }
            return;
        }
        self.lead(SPLICE);
        self.number(dropped);
        self.number(inserted.len());
        self.bytes.extend_from_slice(inserted);
    }

    /// Appends what turns `old` into `new`, two versions of one record.
    pub fn revise(&mut self, mut old: &[u8], mut new: &[u8]) {
        while old != new {
            let same = old.iter().zip(new).take_while(|(a, b)| a == b).count();
            self.uncopied += same;
            (old, new) = (&old[same..], &new[same..]);
            let (dropped, inserted) = match (next_agreement(old, new), self.nudge(old, new)) {
                ((1, 1) | (2, 2), Some(code)) => {
                    self.lead(code);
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

    /// The code of the nudge that gives the first two bytes of `new`, if there is one.
    fn nudge(&self, old: &[u8], new: &[u8]) -> Option<u8> {
        let size = |index: usize| {
            let size = new.get(index)?.wrapping_sub(*old.get(index)?).wrapping_add(NUDGE_REACH);
            (self.encoding == DeltaEncoding::Nudging && size < NUDGE_SIZES).then_some(size)
        };
        Some(size(0)? * NUDGE_SIZES + size(1)?)
    }

    fn lead(&mut self, code: u8) {
        let copied = std::mem::take(&mut self.uncopied);
        match self.encoding {
            DeltaEncoding::Nudging => self.number(copied * CODES + usize::from(code)),
            DeltaEncoding::Plain if code == REPLACE => self.number(copied + 1),
            DeltaEncoding::Plain => {
                self.number(0);
                self.number(copied);
            }
        }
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

impl DeltaEncoding {
    pub fn apply(self, mut base: &[u8], mut script: &[u8]) -> Result<Vec<u8>, DecodeError> {
        let mut result = Vec::with_capacity(base.len() + script.len());
        while !script.is_empty() {
            let (copied, operation) = self.read_lead(&mut script)?;
            result.extend_from_slice(take(&mut base, copied)?);
            let (dropped, inserted) = match operation {
                DeltaOp::Nudge(sizes) => {
                    let nudged = |(byte, size): (&u8, u8)| byte.wrapping_add(size).wrapping_sub(NUDGE_REACH);
                    result.extend(take(&mut base, 2)?.iter().zip(sizes).map(nudged));
                    continue;
                }
                DeltaOp::Replace => (1, 1),
                DeltaOp::Splice => (number(&mut script)?, number(&mut script)?),
            };
            take(&mut base, dropped)?;
            result.extend_from_slice(take(&mut script, inserted)?);
        }
        result.extend_from_slice(base);
        if result.len() > MAX_TO_CLIENT { Err(DecodeError::TooLarge) } else { Ok(result) }
    }

    /// How many bytes to copy, and what to do then.
    fn read_lead(self, script: &mut &[u8]) -> Result<(usize, DeltaOp), DecodeError> {
        let lead = number(script)?;
        match (self, (lead % CODES) as u8) {
            (Self::Plain, _) if lead == 0 => Ok((number(script)?, DeltaOp::Splice)),
            (Self::Plain, _) => Ok((lead - 1, DeltaOp::Replace)),
            (Self::Nudging, code @ ..REPLACE) => {
                Ok((lead / CODES, DeltaOp::Nudge([code / NUDGE_SIZES, code % NUDGE_SIZES])))
            }
            (Self::Nudging, REPLACE) => Ok((lead / CODES, DeltaOp::Replace)),
            (Self::Nudging, SPLICE) => Ok((lead / CODES, DeltaOp::Splice)),
            (Self::Nudging, _) => Err(DecodeError::BadEdits),
        }
    }
}

fn number(script: &mut &[u8]) -> Result<usize, DecodeError> {
    let (number, length) = u32::decode_var(script).ok_or(DecodeError::BadEdits)?;
    take(script, length)?;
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

    const ENCODINGS: &[DeltaEncoding] = &[DeltaEncoding::Plain, DeltaEncoding::Nudging];

    fn script(encoding: DeltaEncoding, old: &[u8], new: &[u8]) -> Vec<u8> {
        let mut script = DeltaWriter::new(encoding);
        script.revise(old, new);
        script.finish()
    }

    #[test]
    fn each_operation_has_the_bytes_that_the_protocol_gives() {
        let old = b"at 44 health 40";
        assert_eq!(script(DeltaEncoding::Plain, old, b"at 53 health 40"), [4, b'5', 1, b'3']);
        assert_eq!(script(DeltaEncoding::Plain, old, b"at 4400 health 40"), [0, 5, 0, 2, b'0', b'0']);
        assert_eq!(script(DeltaEncoding::Nudging, old, b"at 53 health 40"), [3 * 32 + 3 * 5 + 1]);
        assert_eq!(script(DeltaEncoding::Nudging, old, b"at 94 health 40"), [3 * 32 + 25, b'9']);
        assert_eq!(script(DeltaEncoding::Nudging, old, b"at  health 40"), [3 * 32 + 26, 2, 0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_script_rebuilds_its_target(
            encoding in select(ENCODINGS),
            records in vec([vec(select(&[0, 1, 4, 255u8][..]), 0..40), vec(select(&[0, 1, 4, 255u8][..]), 0..40)], 0..5),
        ) {
            let mut script = DeltaWriter::new(encoding);
            let (mut base, mut target) = (Vec::new(), Vec::<u8>::new());
            for [old, new] in &records {
                script.revise(old, new);
                base.extend(old);
                target.extend(new);
            }
            prop_assert_eq!(encoding.apply(&base, &script.finish()).unwrap(), target);
        }

        #[test]
        fn noise_never_grows_past_what_was_sent(
            encoding in select(ENCODINGS),
            base in vec(any::<u8>(), 0..60),
            noise in vec(0..40u8, 0..30),
        ) {
            let length = encoding.apply(&base, &noise).map_or(0, |result| result.len());
            prop_assert!(length <= base.len() + noise.len());
        }
    }
}
