//! An event as a screen shows it.

use crate::protocol::Event;

/// An event in words, addressed to this player.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EventLine {
    pub event: Event,
    pub text: String,
    pub tone: LineTone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineTone {
    /// Left out of the feed.
    Minor,
    Plain,
    Good,
    Danger,
    Link,
    Chat,
    Hint,
}
