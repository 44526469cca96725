//! Requests from outside that the process end, and who may be making them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitSignal {
    /// Ctrl-C: the user wants it to stay stopped.
    Interrupt,
    /// The terminal was closed.
    Hangup,
    /// SIGTERM or a shutdown: the process may be started again.
    Terminate,
}

/// Whether a service manager runs this process, and restarts it according to its exit status.
pub fn is_supervised() -> bool {
    std::env::var_os("EMBERLINE_SUPERVISED").is_some_and(|value| value == "1")
}
