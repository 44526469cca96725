//! The host's end of the admin channel.

use std::io;
use std::path::{Path, PathBuf};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, oneshot};
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};
use tracing::info;

use super::admin_message::{ANSWER_WITHIN, AdminRequest, AdminResponse, RETRY_AFTER, receive, send};
use super::request::{HostServerRequest, HostShutdown};
use crate::app::platform::AdminListener;
use crate::host::{HostStopMode, Sanction};

/// Takes orders until dropped.
pub(super) struct AdminServer {
    task: AbortHandle,
    saves: PathBuf,
    commands: mpsc::Sender<HostServerRequest>,
}

impl AdminServer {
    pub fn open(saves: &Path, commands: mpsc::Sender<HostServerRequest>) -> io::Result<Self> {
        let mut listener = AdminListener::bind(saves)?;
        let sender = commands.clone();
        let task = tokio::spawn(async move {
            loop {
                match listener.accept().await {
                    Ok(stream) => _ = tokio::spawn(timeout(ANSWER_WITHIN, take_order(stream, commands.clone()))),
                    Err(_) => sleep(RETRY_AFTER).await,
                }
            }
        });
        Ok(Self { task: task.abort_handle(), saves: saves.to_owned(), commands: sender })
    }

    /// For when the socket's file may have been deleted.
    pub fn reopen(self) -> io::Result<Self> {
        let (saves, commands) = (self.saves.clone(), self.commands.clone());
        drop(self);
        Self::open(&saves, commands)
    }
}

impl Drop for AdminServer {
    fn drop(&mut self) {
        self.task.abort();
        // Not left to the task, which ends later, when the next host may have taken the name.
        AdminListener::withdraw(&self.saves);
    }
}

async fn take_order(
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    commands: mpsc::Sender<HostServerRequest>,
) -> io::Result<()> {
    let order: AdminRequest = receive(&mut stream).await?;
    let (reply, answer) = oneshot::channel();
    _ = commands.send(HostServerRequest::Admin(order.clone(), reply)).await;
    let answer = answer.await.map_err(io::Error::other)?;
    if !matches!(answer, AdminResponse::Refused(_)) {
        order.log(&answer);
    }
    send(&mut stream, &answer).await?;
    if let AdminRequest::Stop { restart } = order {
        let mode = if restart { HostStopMode::Restart } else { HostStopMode::Close };
        _ = commands.send(HostServerRequest::Shutdown(HostShutdown::Orderly(mode.into()))).await;
    }
    Ok(())
}

impl AdminRequest {
    fn log(&self, answer: &AdminResponse) {
        let sanctions = |order: &str| {
            let AdminResponse::Sanctions(changed) = answer else { return };
            for Sanction { name, key, address, .. } in changed {
                let (key, address) = (key.map(|key| key.to_string()), address.map(|ip| ip.to_string()));
                info!(order, name = &**name, key, address, "admin");
            }
        };
        match self {
            Self::Status { .. } | Self::Bans { .. } => {}
            Self::Invite { room, private, listed } => info!(order = "invite", %room, private, listed, "admin"),
            Self::Ban(_) => sanctions("ban"),
            Self::Unban { .. } => sanctions("unban"),
            Self::Mute(_) => sanctions("mute"),
            Self::Unmute { .. } => sanctions("unmute"),
            Self::Reload => info!(order = "reload", "admin"),
            Self::Kick { seat, room } => info!(order = "kick", %room, seat = seat.number(), "admin"),
            Self::Extend { seat, seconds, room } => {
                info!(order = "extend", %room, seat = seat.number(), seconds, "admin")
            }
            Self::Lock { room } => info!(order = "lock", %room, "admin"),
            Self::Unlock { room } => info!(order = "unlock", %room, "admin"),
            Self::Revoke { room } => info!(order = "revoke", %room, "admin"),
            Self::Say { room, .. } => info!(order = "say", room = room.as_ref().map(ToString::to_string), "admin"),
            Self::Close { run: Some(run), .. } => info!(order = "close", run = run.to_string(), drop = true, "admin"),
            Self::Close { room, drop, .. } => info!(order = "close", %room, drop, "admin"),
            Self::HandOver { room, .. } => info!(order = "hand-over", %room, "admin"),
            Self::CarryOn { room } => info!(order = "carry-on", %room, "admin"),
            Self::Stop { restart } => info!(order = "stop", restart, "admin"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::platform::connect_admin;

    #[tokio::test]
    async fn a_closed_server_leaves_its_name_to_the_next() {
        let (folder, (commands, _inbox)) = (tempfile::tempdir().unwrap(), mpsc::channel(1));
        drop(AdminServer::open(folder.path(), commands.clone()).unwrap());
        assert_eq!(connect_admin(folder.path()).await.unwrap_err().kind(), io::ErrorKind::NotFound);

        let _next = AdminServer::open(folder.path(), commands).unwrap();
        // The first server's task ends here.
        tokio::task::yield_now().await;
        assert!(connect_admin(folder.path()).await.is_ok());
    }
}
