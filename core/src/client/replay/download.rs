//! Fetching a replay. It goes on from where it was when a link is replaced.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::BytesMut;

use super::plan;
use crate::client::{ClientReport, MissingPlay, Recap, ReplayFrame};
use crate::game::Terrain;
use crate::protocol::{
    DecodeError, EncodedSnapshot, ReplayId, ReplayLoss, ReplayPart, ReplayRequest, Tick, apply_delta, view_hash,
};

/// A replay's snapshots and the tiles of its maps take at most this much memory, whatever the host sends.
const MAX_BYTES: usize = 16 * 1024 * 1024;

#[derive(Default)]
pub struct ReplayDownload {
    /// Requests by the player that have yet to be answered to the end.
    wanted: u32,
    /// Why the host can send nothing of the latest gap, if the client knows that without asking.
    unavailable: Option<ReplayLoss>,
    id: ReplayId,
    /// The ticks that have yet to arrive. `None` until they are first asked for.
    awaited: Option<VecDeque<Tick>>,
    /// `None` until the link in use has been asked.
    stream: Option<ReplayStream>,
    bytes: usize,
    /// How many frames have been reported in answer to the present request.
    reported: usize,
}

struct ReplayStream {
    unread: BytesMut,
    base: Vec<u8>,
    terrain: Option<(u8, Arc<Terrain>)>,
}

impl ReplayDownload {
    /// A new gap takes the place of the last. An answer that was under way is ended.
    pub fn replace(&mut self) -> Option<ClientReport> {
        let was_under_way = self.wanted > 0 && self.awaited.is_some();
        *self = Self { wanted: self.wanted - u32::from(was_under_way), id: self.id, ..Self::default() };
        was_under_way.then(|| ClientReport::ReplayEnd(vec!["The replay was cut short by another absence.".to_owned()]))
    }

    pub fn want(&mut self) {
        self.wanted = self.wanted.saturating_add(1);
    }

    pub fn is_wanted(&self) -> bool {
        self.wanted > 0
    }

    pub fn is_available(&self) -> bool {
        self.unavailable.is_none()
    }

    /// A new link holds the seat. A host that has restarted since the last one has lost its recording.
    pub fn change_link(&mut self, host_has_restarted: bool) {
        self.stream = None;
        if host_has_restarted {
            self.unavailable = Some(ReplayLoss::HostRestarted);
        }
    }

    /// The request that is now to be sent, if any. `terrain` is what the client holds.
    pub fn request(&mut self, recap: &mut Recap, terrain: Option<&(u8, Arc<Terrain>)>) -> Option<ReplayRequest> {
        if self.wanted == 0 || self.stream.is_some() {
            return None;
        }
        let moments: Vec<_> = recap.moments.iter().map(|moment| moment.tick).collect();
        self.awaited.get_or_insert_with(|| plan::ticks_to_show(&recap.gap, &moments).into());
        if let Some(cause) = self.unavailable {
            self.give_up(Tick(u32::MAX), cause, recap);
        }
        self.id.0 = self.id.0.wrapping_add(1);
        self.stream = Some(ReplayStream { unread: BytesMut::new(), base: Vec::new(), terrain: terrain.cloned() });
        let awaited = self.awaited.as_mut()?;
        recap.replay.is_complete = awaited.is_empty();
        ReplayRequest::new(self.id, awaited.make_contiguous(), terrain.map(|(map, _)| *map))
    }

    pub fn take_in(&mut self, id: ReplayId, bytes: &[u8], recap: &mut Recap) -> Result<(), DecodeError> {
        let Some(stream) = self.stream.as_mut().filter(|_| id == self.id && !recap.replay.is_complete) else {
            return Ok(());
        };
        stream.unread.extend_from_slice(bytes);
        while let Some(stream) = &mut self.stream
            && let Some(part) = ReplayPart::read(&mut stream.unread)?
        {
            match part {
                ReplayPart::Terrain { map, terrain } => {
                    self.bytes += usize::from(terrain.width()) * usize::from(terrain.height());
                    stream.terrain = Some((map, terrain));
                }
                ReplayPart::Scene(tick, edits) => {
                    let awaited = self.awaited.as_mut().and_then(|ticks| ticks.pop_front_if(|next| *next == tick));
                    stream.base = apply_delta(&stream.base, &edits)?;
                    self.bytes += stream.base.len();
                    let (scene, _) = EncodedSnapshot::read(awaited.ok_or(DecodeError::BadEdits)?, &stream.base)?;
                    let terrain = stream.terrain.clone().filter(|(map, _)| *map == scene.view.progress.map);
                    recap.replay.frames.push(ReplayFrame { scene, terrain: terrain.ok_or(DecodeError::BadEdits)?.1 });
                }
                ReplayPart::Missing { through, cause } => self.give_up(through, cause, recap),
                ReplayPart::Packed(_) => {}
            }
            if self.bytes > MAX_BYTES {
                self.give_up(Tick(u32::MAX), ReplayLoss::NotKept, recap);
                break;
            }
        }
        recap.replay.is_complete = self.awaited.as_ref().is_some_and(VecDeque::is_empty);
        Ok(())
    }

    fn give_up(&mut self, through: Tick, cause: ReplayLoss, recap: &mut Recap) {
        let Some(awaited) = &mut self.awaited else { return };
        let lost: Vec<_> = awaited.drain(..awaited.partition_point(|&tick| tick <= through)).collect();
        if let (Some(&first), Some(&last)) = (lost.first(), lost.last()) {
            recap.replay.missing.push(MissingPlay { ticks: first..=last, cause });
        }
    }

    /// Each request is answered with every frame and then an end, whether or not the frames had come before.
    pub fn reports(&mut self, recap: Option<&Recap>) -> Vec<ClientReport> {
        let mut reports = Vec::new();
        while self.wanted > 0 {
            let frames = recap.map(|recap| &recap.replay.frames[self.reported..]).unwrap_or_default();
            let report =
                |frame: &ReplayFrame| ClientReport::ReplayFrame(frame.scene.tick, view_hash(&frame.scene.view));
            reports.extend(frames.iter().map(report));
            self.reported += frames.len();
            reports.push(ClientReport::ReplayEnd(match recap.filter(|recap| !recap.gap.is_empty()) {
                Some(recap) if !recap.replay.is_complete => break,
                Some(recap) => recap.replay.missing.iter().map(|missing| missing.sentence(&recap.gap)).collect(),
                None => vec!["There is no replay: no play was missed.".to_owned()],
            }));
            (self.wanted, self.reported) = (self.wanted - 1, 0);
        }
        reports
    }
}
