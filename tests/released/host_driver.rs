//! Today's `Host` on a virtual clock and a disk that keeps up. No other file of these tests calls it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use emberline::game::{Mode, SeatId, World};
use emberline::host::{
    Host, HostConfig, HostOutput, HostStopMode, ResumePolicy, SaveContents, SaveIntegrity, SaveOp, StoredRun,
};
use emberline::protocol::{LinkId, Moment, Peer, RoomName, RoomSecret, Secret, TICK, view_hash};
use emberline::store::SaveDatabase;

use crate::decoder::{self, decode, encode};

pub struct HostDriver {
    host: Host,
    now: Moment,
    links_opened: u64,
    sent: BTreeMap<LinkId, Vec<Bytes>>,
    /// The hash of the host's own view, by run and tick. For a Descent, that of the part which the release knows.
    pub hashes: BTreeMap<(u64, u32), u64>,
}

impl HostDriver {
    pub fn start(config: HostConfig) -> Self {
        let (now, sent, hashes) = Default::default();
        Self { host: Host::new(config, Secret([2; 32])), now, links_opened: 0, sent, hashes }
    }

    /// As if the host that wrote `folder` had been killed a moment ago.
    pub fn start_on_saves(config: HostConfig, folder: &Path) -> Self {
        let mut driver = Self::start(config);
        let mut contents = SaveDatabase::open(folder).unwrap().contents;
        // The sample's date is long past, and before this machine started.
        for stored in &mut contents.runs {
            stored.age = Duration::ZERO;
            if stored.integrity == SaveIntegrity::PredatesBoot {
                stored.integrity = SaveIntegrity::Intact;
            }
        }
        driver.host.restore(contents, ResumePolicy::All, driver.now);
        driver
    }

    /// Stops the host and starts another, which resumes its runs or sets them aside.
    pub fn restart(&mut self, mode: HostStopMode, resumes: bool) {
        let next = Host::new(self.host.config().clone(), Secret([3; 32]));
        let mut contents = SaveContents::default();
        for output in std::mem::replace(&mut self.host, next).stop(mode, self.now) {
            match output {
                HostOutput::Save(_, ops) => contents.runs.extend(ops.into_iter().filter_map(|op| match op {
                    SaveOp::Checkpoint { run, summary, bytes } => Some(StoredRun::new(run, summary, bytes)),
                    _ => None,
                })),
                HostOutput::Sync(_) => {}
                output => self.carry_out(output),
            }
        }
        self.host.restore(contents, if resumes { ResumePolicy::All } else { ResumePolicy::Nothing }, self.now);
    }

    pub fn room_secret(&self) -> RoomSecret {
        self.host.room_secret(&RoomName::default())
    }

    pub fn open(&mut self, from: [u8; 4]) -> LinkId {
        self.links_opened += 1;
        self.host.opened(LinkId(self.links_opened), Peer::Remote(from.into()), self.now);
        LinkId(self.links_opened)
    }

    pub fn deliver(&mut self, link: LinkId, bytes: &[u8]) {
        self.host.received(link, bytes, self.now);
        self.drain();
    }

    pub fn take_sent(&mut self, link: LinkId) -> Vec<Bytes> {
        self.sent.remove(&link).unwrap_or_default()
    }

    pub fn tick(&mut self) {
        self.now = self.now + TICK;
        self.host.tick(self.now);
        for run in self.host.probes() {
            self.hashes.entry((run.id().0, run.tick().0)).or_insert_with(|| match run.world().mode() {
                Mode::Campaign => view_hash(run.world().as_view()),
                Mode::Descent => decode::<decoder::View>(&encode(run.world().as_view())).unwrap().hash(),
            });
        }
        self.drain();
    }

    pub fn tick_of(&self, run: u64) -> Option<u32> {
        self.host.probes().find(|probe| probe.id().0 == run).map(|probe| probe.tick().0)
    }

    pub fn stage(&mut self, arrange: impl FnOnce(&mut World)) {
        self.host.stage(&RoomName::default(), arrange);
        self.drain();
    }

    pub fn world(&self) -> &World {
        self.host.world(&RoomName::default()).unwrap()
    }

    pub fn kick(&mut self, seat: SeatId) {
        self.host.kick(&RoomName::default(), seat, self.now).unwrap();
    }

    pub fn lock(&mut self) {
        self.host.lock(&RoomName::default(), true, self.now).unwrap();
    }

    fn drain(&mut self) {
        loop {
            let outputs = self.host.outputs();
            if outputs.is_empty() {
                return;
            }
            outputs.into_iter().for_each(|output| self.carry_out(output));
        }
    }

    fn carry_out(&mut self, output: HostOutput) {
        match output {
            HostOutput::Send(link, _, bytes) => self.sent.entry(link).or_default().push(bytes),
            HostOutput::Save(batch, _) => self.host.saved(batch, Ok(()), self.now),
            HostOutput::Sync(batch) => self.host.synced(batch, Ok(()), self.now),
            HostOutput::Hash(job) => self.host.hashed(job.run(), self.now),
            _ => {}
        }
    }
}
