//! playtest
pub mod study;
