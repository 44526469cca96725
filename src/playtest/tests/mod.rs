//! Checks that need to look inside a playtest, or to compare two.

mod recaps;
mod replay_pacing;
