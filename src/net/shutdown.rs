//! Telling the tasks of a listener or a dialer to end, and waiting for them.

use tokio::sync::watch;
use tokio::time::timeout;

use crate::protocol::LAST_MESSAGE_WITHIN;

/// Dropping it tells the tasks too, without waiting.
#[derive(Default)]
pub struct ShutdownSender(watch::Sender<()>);

/// A task holds one for as long as [`ShutdownSender::shut_down`] should wait for it.
#[derive(Clone)]
pub struct ShutdownReceiver(watch::Receiver<()>);

impl ShutdownSender {
    pub fn subscribe(&self) -> ShutdownReceiver {
        ShutdownReceiver(self.0.subscribe())
    }

    pub async fn shut_down(&self) {
        self.0.send_replace(());
        _ = timeout(LAST_MESSAGE_WITHIN, self.0.closed()).await;
    }
}

impl ShutdownReceiver {
    pub async fn begun(&self) {
        _ = self.0.clone().changed().await;
    }
}
