//! The simulated host's machine: its disk, and its process while one runs.

use std::time::Duration;

use super::disk::SimDisk;
use super::network::SimDelivery;
use crate::host::{HashCost, HashJob, Host, HostConfig, SeedChoice, SlowHash};
use crate::playtest::scenario::Scenario;
use crate::protocol::{Password, Secret};

pub struct SimHostMachine {
    pub config: HostConfig,
    pub disk: SimDisk,
    pub(super) process: Option<SimHostProcess>,
}

pub(super) struct SimHostProcess {
    pub host: Host,
    pub born: Duration,
    pub next_tick: Duration,
    pub hashing: Option<(Duration, HashJob)>,
    pub stall: Option<SimHostStall>,
}

#[derive(Default)]
pub(super) struct SimHostStall {
    pub until: Duration,
    pub arrived: Vec<SimDelivery>,
    /// When the stall began, if the host then had a write to make up for.
    pub owes_write_since: Option<Duration>,
}

impl SimHostMachine {
    pub fn new(scenario: &Scenario) -> Self {
        let hash =
            |text: &String| SlowHash::new(Password::new(text).reveal().as_bytes(), Secret([1; 16]), HashCost::TRIVIAL);
        let config = HostConfig {
            rules: scenario.rules,
            seats: scenario.seats,
            bots: scenario.bots,
            difficulty: scenario.difficulty,
            mode: scenario.mode,
            peril: scenario.peril,
            maps: scenario.maps.clone(),
            seed: Some(SeedChoice::Number(scenario.seed)),
            password: scenario.password.as_ref().map(hash),
            hash_cost: HashCost::TRIVIAL,
            ..HostConfig::new(Secret([2; 32]))
        };
        Self { config, disk: SimDisk::default(), process: None }
    }

    pub fn host(&self) -> Option<&Host> {
        self.process.as_ref().map(|process| &process.host)
    }

    pub(super) fn next_at(&self) -> Option<Duration> {
        let process = self.process.as_ref()?;
        if let Some(SimHostStall { until, .. }) = process.stall {
            return Some(until);
        }
        let tick = (!process.host.is_idle()).then_some(process.next_tick);
        [tick, self.disk.next_at(), process.hashing.as_ref().map(|(done, _)| *done)].into_iter().flatten().min()
    }
}
