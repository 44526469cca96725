//! The player's relation to the host.

/// Whose process the run lives in, which decides what quitting means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayerRole {
    Guest,
    Host,
    Solo,
    Tour,
}
