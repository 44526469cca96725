//! Playtests: the real host, clients, codec and screens on a virtual clock, network and disk.
//!
//! A [`Scenario`] is read from TOML and played as a [`ScenarioRunner`]. A checker tests the
//! invariants throughout, whatever the scenario itself expects. The [`swarm`] generates scenarios.

mod checker;
mod evaluate;
mod mesh;
mod opening;
mod parallel;
mod report;
mod runner;
mod scenario;
mod sim;
mod simulation;
pub mod study;
mod swarm;
#[cfg(test)]
mod tests;

pub use checker::Invariant;
pub use report::ScenarioFailure;
pub use runner::{ScenarioOutcome, ScenarioRunner};
pub use scenario::{Scenario, ScenarioError};
pub use swarm::{SwarmKind, SwarmReport, swarm};
