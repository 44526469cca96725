//! Starts hosts, bots and terminals, and ends them when a test does.

mod bot;
mod host;
mod network;
mod process;
mod pty;
mod ssh;

use std::time::{Duration, Instant};

pub use bot::{Bot, Line, Link, assert_one_story};
pub use host::Host;
pub use network::{Port, RawPeer, relay};
pub use process::{BINARY, Home, Process};
pub use pty::Pty;
pub use ssh::SshUser;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "expected {words:?} in {text:?}");
}
