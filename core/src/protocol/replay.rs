//! The replay of a gap: which scenes a client asks for, and the stream of bytes that brings them.

use std::sync::Arc;

use bytes::{Buf, Bytes, BytesMut};
use serde::{Deserialize, Serialize};

use super::{DecodeError, MAX_TO_CLIENT, Tick, decode, deflate, encode, inflate};
use crate::game::Terrain;

/// A request for more scenes than this gets only so many.
pub const MAX_REPLAY_SCENES: usize = 1_024;
/// Smaller parts are deltas, which deflate does not shorten.
const DEFLATE_FROM: usize = 400;

/// Numbers a client's requests, so that it can skip what is still arriving for an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReplayId(pub u32);

/// Asks for the scenes of some past ticks. It replaces the link's last request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplayRequest {
    pub id: ReplayId,
    first: Tick,
    /// The ticks after the first, as pairs of a stride and how many times it is taken.
    strides: Vec<(u32, u16)>,
    /// The map whose terrain the client holds.
    pub terrain: Option<u8>,
}

impl ReplayRequest {
    /// `ticks` must be in order. `None` if there are none.
    pub fn new(id: ReplayId, ticks: &[Tick], terrain: Option<u8>) -> Option<Self> {
        let gaps: Vec<u32> = ticks.windows(2).map(|pair| pair[1].0.saturating_sub(pair[0].0)).collect();
        let strides = gaps.chunk_by(u32::eq).map(|run| (run[0], run.len() as u16)).collect();
        Some(Self { id, first: *ticks.first()?, strides, terrain })
    }

    /// The ticks asked for. They are in rising order whatever was sent.
    pub fn ticks(&self) -> Vec<Tick> {
        let strides = self.strides.iter().flat_map(|&(stride, times)| std::iter::repeat_n(stride.max(1), times.into()));
        let later = strides.scan(self.first, |tick, stride| {
            *tick = Tick(tick.0.checked_add(stride)?);
            Some(*tick)
        });
        std::iter::once(self.first).chain(later).take(MAX_REPLAY_SCENES).collect()
    }
}

/// One item of a replay's stream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReplayPart {
    /// Comes before the first scene on a map that the client does not hold.
    Terrain { map: u8, terrain: Arc<Terrain> },
    /// A tick, and the edits that make its snapshot from that of the scene before. The first is made from nothing.
    #[serde(rename = "s")]
    Scene(Tick, Bytes),
    /// The ticks asked for since the last scene, up to this one, cannot be shown.
    Missing { through: Tick, cause: ReplayLoss },
    /// Another part, deflated.
    #[serde(rename = "z")]
    Packed(Bytes),
}

/// Why a stretch of play cannot be replayed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ReplayLoss {
    HostRestarted,
    /// The host put the run away, and later loaded it from its save.
    RoomClosed,
    NotKept,
}

impl ReplayPart {
    /// Appends it to a stream: a big-endian `u32`, then that many bytes.
    pub fn write(&self, stream: &mut BytesMut) {
        let plain = encode(self);
        let bytes = if plain.len() < DEFLATE_FROM { plain } else { encode(&Self::Packed(deflate(&plain).into())) };
        stream.extend((bytes.len() as u32).to_be_bytes());
        stream.extend_from_slice(&bytes);
    }

    /// Takes the next part off a stream, if all of it is there. One layer of packing is undone.
    pub fn read(stream: &mut BytesMut) -> Result<Option<Self>, DecodeError> {
        let Some((length, rest)) = stream.split_first_chunk() else { return Ok(None) };
        let length = u32::from_be_bytes(*length) as usize;
        if length > MAX_TO_CLIENT {
            return Err(DecodeError::TooLarge);
        }
        let Some(bytes) = rest.get(..length) else { return Ok(None) };
        let part = match decode(bytes)? {
            Self::Packed(packed) => decode(&inflate(&packed, MAX_TO_CLIENT)?)?,
            part => part,
        };
        stream.advance(size_of::<u32>() + length);
        Ok(Some(part))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_gives_back_its_ticks() {
        let ticks = [7, 19, 31, 32, 33, 34, 50].map(Tick);
        let request = ReplayRequest::new(ReplayId(1), &ticks, None).unwrap();
        assert_eq!((request.ticks(), request.strides.len()), (ticks.to_vec(), 3));
    }

    #[test]
    fn a_wild_request_gives_a_bounded_list_in_order() {
        for strides in [vec![(0, u16::MAX); 100], vec![(u32::MAX, 9), (1, 9)]] {
            let ticks = ReplayRequest { id: ReplayId(1), first: Tick(5), strides, terrain: None }.ticks();
            assert!(ticks.len() <= MAX_REPLAY_SCENES && ticks.is_sorted_by(|a, b| a < b));
        }
    }

    #[test]
    fn parts_survive_being_cut_anywhere() {
        let parts = [
            ReplayPart::Scene(Tick(1), vec![7; 5_000].into()),
            ReplayPart::Missing { through: Tick(9), cause: ReplayLoss::HostRestarted },
        ];
        let (mut sent, mut arrived, mut read) = (BytesMut::new(), BytesMut::new(), Vec::new());
        parts.iter().for_each(|part| part.write(&mut sent));
        for byte in sent {
            arrived.extend([byte]);
            read.extend(ReplayPart::read(&mut arrived).unwrap());
        }
        assert_eq!(read, parts);
        assert!(ReplayPart::read(&mut BytesMut::from(&[0xff; 4][..])).is_err());
    }
}
