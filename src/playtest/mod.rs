//! Playtests: the real host, clients, codec and screens on a virtual clock, network and disk.
//!
//! A [`Scenario`] is read from TOML and played as a [`Performance`]. A witness checks the
//! invariants throughout, whatever the scenario itself expects. The [`swarm`] generates scenarios.

mod examine;
mod opening;
mod parallel;
mod performance;
mod report;
mod scenario;
mod sim;
pub mod study;
mod swarm;
mod witness;

pub use performance::{Outcome, Performance};
pub use report::Failure;
pub use scenario::{Scenario, ScenarioError};
pub use swarm::{Swarm, swarm};
pub use witness::Invariant;
