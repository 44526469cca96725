//! What other tasks and threads ask of a host's loop.

use tokio::sync::oneshot;

use super::admin_message::{AdminRequest, AdminResponse};
use crate::host::{SeatSearch, SeatSearchResult};
use crate::protocol::HostStopPlan;

pub(super) enum HostServerRequest {
    Shutdown(HostShutdown),
    Admin(AdminRequest, oneshot::Sender<AdminResponse>),
    SearchSeat(SeatSearch, oneshot::Sender<SeatSearchResult>),
    ExpectsOtherKey(SeatSearch, oneshot::Sender<bool>),
    /// Asks for the metrics page.
    Scrape(oneshot::Sender<String>),
    /// Asks whether the host is saving. Ticks come before requests, so any answer shows that it is ticking.
    IsSaving(oneshot::Sender<bool>),
}

/// How a host's loop ends.
#[derive(Clone, Copy)]
pub enum HostShutdown {
    /// Saves every run and tells the clients.
    Orderly(HostStopPlan),
    /// As a crash would: no last checkpoint and no message.
    Abrupt,
}
