//! Playtests: the real host, clients, codec and screens on a virtual clock, network and disk.
//!
//! A [`Scenario`] is read from TOML and played as a [`ScenarioRunner`]. A checker tests the
//! invariants throughout, whatever the scenario itself expects. The [`swarm`] generates scenarios.

mod checker;
mod evaluate;
mod opening;
mod parallel;
mod program;
mod report;
mod runner;
mod scenario;
mod sim;
pub mod study;
mod swarm;
#[cfg(test)]
mod tests;

pub use checker::Invariant;
pub use parallel::in_parallel;
pub use program::kill_programs_then;
pub use report::{ScenarioFailure, TimelineEntry, timeline_text};
pub use runner::{ScenarioOutcome, ScenarioRunner};
pub use scenario::{Scenario, ScenarioError};
pub use swarm::{SwarmKind, SwarmReport, swarm};
