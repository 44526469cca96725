//! Applying a frame's edits to the bytes of an earlier scene.

use integer_encoding::VarInt;

enums! {
    Notation { Plain, #[serde(other)] Nudging }
}

const REPLACE: usize = 25;
const SPLICE: usize = 26;

impl Notation {
    /// `None` if the edits do not fit their base.
    pub fn apply(&self, mut base: &[u8], mut edits: &[u8]) -> Option<Vec<u8>> {
        let mut result = Vec::new();
        while !edits.is_empty() {
            let (copied, code) = match (self, number(&mut edits)?) {
                (Self::Plain, 0) => (number(&mut edits)?, SPLICE),
                (Self::Plain, lead) => (lead - 1, REPLACE),
                (Self::Nudging, lead) => (lead / 32, lead % 32),
            };
            result.extend(base.split_off(..copied)?);
            let (dropped, inserted) = match code {
                ..REPLACE => {
                    let nudged = |(byte, size): (&u8, usize)| byte.wrapping_add(size as u8).wrapping_sub(2);
                    result.extend(base.split_off(..2)?.iter().zip([code / 5, code % 5]).map(nudged));
                    continue;
                }
                REPLACE => (1, 1),
                SPLICE => (number(&mut edits)?, number(&mut edits)?),
                _ => return None,
            };
            base.split_off(..dropped)?;
            result.extend(edits.split_off(..inserted)?);
        }
        result.extend(base);
        Some(result)
    }
}

fn number(edits: &mut &[u8]) -> Option<usize> {
    let (number, length) = u32::decode_var(edits)?;
    edits.split_off(..length).map(|_| number as usize)
}
