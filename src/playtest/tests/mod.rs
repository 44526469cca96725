//! Checks that need to look inside a playtest, or to compare two.

mod replay_pacing;
