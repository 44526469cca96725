//! What another process costs, as the operating system counts it.

use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::app::AppError;

pub const MIB: f64 = (1 << 20) as f64;

pub struct ProcessUsage {
    at: Instant,
    /// User and system time of all threads.
    cpu: Duration,
    pub resident_mib: f64,
}

impl ProcessUsage {
    pub fn of(process: u32) -> Result<Self, AppError> {
        let (mut system, pid) = (System::new().map_err(AppError::failed)?, Pid::from_u32(process));
        let wanted = ProcessRefreshKind::nothing().with_cpu().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
        let alive = system.process(pid).filter(|process| process.memory() > 0);
        let process = alive.ok_or(AppError::failed("a process that was being measured has ended"))?;
        let cpu = Duration::from_millis(process.accumulated_cpu_time());
        Ok(Self { at: Instant::now(), cpu, resident_mib: process.memory() as f64 / MIB })
    }

    pub fn core_percent_since(&self, earlier: &Self) -> f64 {
        100.0 * self.cpu.saturating_sub(earlier.cpu).div_duration_f64(self.at - earlier.at)
    }
}
