//! A room's past, as keyframes and changes. Only what some player may ask for is kept.

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;
use std::time::Duration;

use crate::game::{SeatId, TICKS_PER_SECOND};
use crate::host::run::{Run, RunChange};
use crate::protocol::{ReplayLoss, Tick, decode_next, write_named};

const SEGMENT_LASTS: Duration = Duration::from_secs(5);
const MAX_SEGMENT_BYTES: usize = 32 * 1024;
/// Within a long gap one segment a minute keeps its keyframe, so that the oldest minute can go without the rest.
const KEYFRAME_EVERY: u32 = 12;
/// Past either limit the oldest play goes.
const MAX_CHANGE_BYTES: usize = 512 * 1024;
const MAX_KEYFRAMES: usize = 24;

pub struct Recording {
    /// Oldest first. One without a keyframe directly follows the one before it.
    segments: VecDeque<RecordedSegment>,
    /// The tick at which this process loaded the run, and why nothing up to it is known.
    loaded: (Tick, ReplayLoss),
    /// Each player's latest gap.
    held: BTreeMap<SeatId, RangeInclusive<Tick>>,
    is_interrupted: bool,
}

/// The changes that made the ticks from just `after` one, `through` another.
struct RecordedSegment {
    number: u32,
    after: Tick,
    through: Tick,
    /// The run before these changes.
    keyframe: Option<Box<Run>>,
    /// Whether the segment before leads to the same run as the keyframe.
    is_continuation: bool,
    changes: Vec<u8>,
}

/// A copy of the run that is being played forward through a recording.
pub struct Playhead {
    pub run: Run,
    segment: u32,
    offset: usize,
}

pub enum SeekResult<'a> {
    Reached(&'a Run),
    /// The work allowed was not enough.
    NotYet,
    Missing(ReplayLoss),
}

impl Recording {
    pub fn after(tick: Tick) -> Self {
        let loaded = (tick, ReplayLoss::RoomClosed);
        Self { segments: VecDeque::new(), loaded, held: BTreeMap::new(), is_interrupted: false }
    }

    /// Call it before `change` is applied to `run`.
    pub fn record(&mut self, run: &Run, change: &RunChange) {
        let is_full = |last: &RecordedSegment| {
            run.tick.since(last.after) >= SEGMENT_LASTS || last.changes.len() >= MAX_SEGMENT_BYTES
        };
        let begins_segment = self.is_interrupted || self.segments.back().is_none_or(is_full);
        if begins_segment {
            self.segments.back_mut().into_iter().for_each(|last| last.changes.shrink_to_fit());
            self.segments.push_back(RecordedSegment {
                number: self.segments.back().map_or(0, |last| last.number + 1),
                after: run.tick,
                through: run.tick,
                keyframe: Some(Box::new(run.keyframe())),
                is_continuation: !std::mem::take(&mut self.is_interrupted),
                changes: Vec::new(),
            });
        }
        let Some(last) = self.segments.back_mut() else { return };
        write_named(&mut last.changes, change);
        match change {
            RunChange::Tick(_) => last.through = run.tick.next(),
            RunChange::Restart { .. } | RunChange::Moved(_) => self.loaded.1 = ReplayLoss::HostRestarted,
            _ => {}
        }
        if begins_segment || run.tick.0.is_multiple_of(TICKS_PER_SECOND) {
            self.forget_unwanted(run);
            self.keep_within_limits();
        }
    }

    /// The run was changed in a way that no [`RunChange`] describes.
    pub fn interrupt(&mut self) {
        self.is_interrupted = true;
    }

    /// Keeps these ticks in place of those last kept for this seat.
    pub fn hold(&mut self, seat: SeatId, gap: RangeInclusive<Tick>) {
        self.held.insert(seat, gap);
    }

    fn forget_unwanted(&mut self, run: &Run) {
        self.held.retain(|&seat, _| run.owner(seat).is_some());
        let open = run.owners().map(|(seat, _)| run.unseen_from(seat)..=run.tick);
        let wanted: Vec<_> = open.chain(self.held.values().cloned()).collect();
        // Newest first, since a segment without a keyframe needs the one before it. The newest is still being written.
        let mut is_needed = true;
        for place in (0..self.segments.len()).rev() {
            let segment = &self.segments[place];
            if is_needed || wanted.iter().any(|ticks| segment.overlaps(*ticks.start(), *ticks.end())) {
                is_needed = segment.keyframe.is_none();
            } else {
                self.segments.remove(place);
            }
        }
        // A replay starts without delay if there is a keyframe near its first tick.
        for place in 1..self.segments.len().saturating_sub(1) {
            let follows = self.segments[place - 1].number + 1 == self.segments[place].number;
            let segment = &mut self.segments[place];
            let is_near_start = wanted.iter().any(|it| segment.overlaps(*it.start(), *it.start() + SEGMENT_LASTS));
            if follows && segment.is_continuation && !is_near_start && !segment.number.is_multiple_of(KEYFRAME_EVERY) {
                segment.keyframe = None;
            }
        }
    }

    /// The keyframes, and the bytes of changes.
    fn size(&self) -> (usize, usize) {
        let keyframes = self.segments.iter().filter(|segment| segment.keyframe.is_some()).count();
        (keyframes, self.segments.iter().map(|segment| segment.changes.len()).sum())
    }

    fn keep_within_limits(&mut self) {
        while let (keyframes @ 2.., bytes) = self.size()
            && (keyframes > MAX_KEYFRAMES || bytes > MAX_CHANGE_BYTES)
        {
            self.segments.pop_front();
            while self.segments.pop_front_if(|segment| segment.keyframe.is_none()).is_some() {}
        }
    }

    /// Moves `playhead` forward to `tick`. Each change that it applies uses up one of `work`.
    pub fn seek<'a>(&self, playhead: &'a mut Option<Playhead>, tick: Tick, work: &mut u32) -> SeekResult<'a> {
        let missing = SeekResult::Missing(if tick <= self.loaded.0 { self.loaded.1 } else { ReplayLoss::NotKept });
        let Some(place) = self.segments.iter().position(|segment| segment.overlaps(tick, tick)) else { return missing };
        let mut keyframes = self.segments.range(..=place).filter_map(|it| Some((it.number, it.keyframe.as_ref()?)));
        let Some((segment, keyframe)) = keyframes.next_back() else { return missing };
        playhead.take_if(|playhead| playhead.segment < segment);
        let playhead = playhead.get_or_insert_with(|| Playhead { run: Run::clone(keyframe), segment, offset: 0 });
        while playhead.run.tick < tick {
            let Some(left) = work.checked_sub(1) else { return SeekResult::NotYet };
            let Some(change) = self.next_change(playhead) else { return missing };
            playhead.run.apply(&change);
            *work = left;
        }
        SeekResult::Reached(&playhead.run)
    }

    fn next_change(&self, playhead: &mut Playhead) -> Option<RunChange> {
        loop {
            let place = self.segments.binary_search_by_key(&playhead.segment, |segment| segment.number).ok()?;
            let changes = &self.segments[place].changes;
            let mut rest = changes.get(playhead.offset..)?;
            if !rest.is_empty() {
                let change = decode_next(&mut rest).ok()?;
                playhead.offset = changes.len() - rest.len();
                return Some(change);
            }
            (playhead.segment, playhead.offset) = (playhead.segment + 1, 0);
        }
    }
}

impl RecordedSegment {
    fn overlaps(&self, first: Tick, last: Tick) -> bool {
        self.after < last && first <= self.through
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Dir, Input};
    use crate::host::run::NewPlayer;
    use crate::host::token::TokenHash;
    use crate::host::{HostConfig, RunSerial};
    use crate::protocol::{Millis, Name, PlayerRequest, ProcessId, RoomName, Secret, view_hash};

    /// Two players, and the hash of each tick that they have played.
    struct RecordedRoom {
        run: Run,
        recording: Recording,
        hashes: BTreeMap<Tick, u64>,
    }

    fn seat(number: u8) -> SeatId {
        number.try_into().unwrap()
    }

    impl RecordedRoom {
        fn in_lobby() -> Self {
            let mut config = HostConfig::new(Secret([1; 32]));
            config.rules.grace = Duration::from_secs(3_600).into();
            let run = Run::new(RoomName::default(), RunSerial(1), &config, Secret([2; 32]));
            let mut room = Self { recording: Recording::after(run.tick), run, hashes: BTreeMap::new() };
            for number in [1, 2] {
                let (token, process) = (TokenHash::of(&Secret([number; 32])), ProcessId(number.into()));
                let (name, (class, opener, client, last_token)) = (Name::new("Ana"), Default::default());
                let player = NewPlayer { token, process, name, class, opener, client, last_token };
                room.apply(RunChange::Join(seat(number), player));
            }
            room
        }

        fn apply(&mut self, change: RunChange) {
            self.recording.record(&self.run, &change);
            self.run.apply(&change);
        }

        fn play(&mut self, seconds: u32) {
            for _ in 0..seconds * TICKS_PER_SECOND {
                let step = Some(Dir::ALL[self.run.tick.0 as usize / 9 % 8]);
                self.apply(RunChange::Tick(vec![(seat(1), Input { step, action: None })]));
                self.hashes.insert(self.run.tick, view_hash(&self.run.world.view()));
            }
        }

        fn play_without_second(&mut self, seconds: u32) -> RangeInclusive<Tick> {
            let since = self.run.tick;
            self.play(1);
            self.apply(RunChange::Lost { seat: seat(2), since, on_purpose: false });
            self.play(seconds - 1);
            self.apply(RunChange::Back { seat: seat(2), away: Millis(1_000 * seconds) });
            self.recording.hold(seat(2), since..=self.run.tick);
            since..=self.run.tick
        }

        fn replayed(&self, playhead: &mut Option<Playhead>, tick: Tick) -> Result<u64, ReplayLoss> {
            loop {
                match self.recording.seek(playhead, tick, &mut 7) {
                    SeekResult::Reached(run) => return Ok(view_hash(&run.world.view())),
                    SeekResult::Missing(cause) => return Err(cause),
                    SeekResult::NotYet => {}
                }
            }
        }
    }

    #[test]
    fn a_gap_is_kept_whole_until_the_next_and_little_else_is() {
        let mut room = RecordedRoom::in_lobby();
        [1, 2].into_iter().for_each(|number| room.apply(RunChange::Ask(seat(number), PlayerRequest::Ready(true))));
        room.play(22);
        assert!(room.recording.size().0 <= 2 && room.recording.size().1 < 8_000, "{:?}", room.recording.size());
        let gap = room.play_without_second(20);
        room.play(30);
        let mut playhead = None;
        for (&tick, &hash) in room.hashes.range(gap.clone()) {
            assert_eq!(room.replayed(&mut playhead, tick), Ok(hash), "{tick:?}");
        }
        assert_ne!(room.hashes[gap.start()], room.hashes[gap.end()]);
        room.play_without_second(4);
        room.play(1);
        assert_eq!(room.replayed(&mut None, *gap.start()), Err(ReplayLoss::NotKept));
    }

    #[test]
    fn a_gap_too_long_to_keep_loses_its_beginning() {
        let mut room = RecordedRoom::in_lobby();
        room.play(1);
        let gap = room.play_without_second(30 * 60);
        let (keyframes, bytes) = room.recording.size();
        assert!(keyframes <= MAX_KEYFRAMES && bytes <= MAX_CHANGE_BYTES + MAX_SEGMENT_BYTES);
        assert_eq!(room.replayed(&mut None, *gap.start()), Err(ReplayLoss::NotKept));
        assert!(room.replayed(&mut None, *gap.end() - Duration::from_secs(600)).is_ok());
    }
}
