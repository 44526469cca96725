//! The async runtime of a command or a host.

/// One thread is enough for a client, and a host has a thread and a runtime to itself.
pub fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}
