//! Replays. A room keeps copies of its run and the changes since, and plays them again when a client asks for scenes.

mod pacer;
mod recording;
mod transfer;

pub(super) use self::recording::Recording;
pub(super) use self::transfer::ReplaySender;

/// The most work that a host does for all replays in one tick, in steps of a world.
const HOST_WORK: u32 = 128;
/// The most for one. Three minutes of play then take about 4 s to fetch.
const REPLAY_WORK: u32 = 64;

/// The work that each of this many replays may do in a tick.
pub(super) fn work_for_each(replays: u32) -> u32 {
    (HOST_WORK / replays.max(1)).clamp(1, REPLAY_WORK)
}
