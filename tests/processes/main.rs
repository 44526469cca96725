//! The real binary, on loopback. Tests wait for conditions and check states and their order, never timings.
#![cfg(unix)]

mod admin;
mod bot_reference;
mod community;
mod descent;
mod hand_over;
mod kills;
mod outages;
mod playtest;
mod refusals;
mod rig;
mod saves;
mod service;
mod showcase;
mod siege;
mod ssh;
mod terminal;
mod tickets;
mod transports;
