//! A bot client inside this process.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::time::timeout;

use crate::app::AppError;
use crate::app::session::{ClientSession, SessionDestination, SessionSetup, TicketChoice};
use crate::client::{BotPlayer, ClientReport, CloseReason, JoinOptions, LinkState, SeatView};

/// A session that reads nothing from the disk and leaves nothing on it.
pub fn session_setup(host: SocketAddr, options: JoinOptions) -> SessionSetup {
    SessionSetup {
        destination: SessionDestination::Remote(host.into()),
        options,
        ticket: TicketChoice::None,
        home: None,
    }
}

pub struct BotClient {
    pub session: ClientSession,
    /// Without one, the character only does what the session is told.
    pub player: Option<BotPlayer>,
}

impl BotClient {
    pub fn join(host: SocketAddr, options: JoinOptions) -> Result<Self, AppError> {
        Ok(Self { session: ClientSession::start(session_setup(host, options))?, player: Some(BotPlayer::default()) })
    }

    pub fn seated(&self) -> Option<&SeatView> {
        self.session.state().seated.as_ref()
    }

    /// Whether these reports brought a current view.
    pub fn is_fresh(&self, reports: &[ClientReport]) -> bool {
        self.session.state().link == LinkState::Live && reports.iter().any(|it| matches!(it, ClientReport::Frame(_)))
    }

    /// Handles one message or timer, and joins the next run when one has ended. Cancel-safe.
    pub async fn advance(&mut self) -> Vec<ClientReport> {
        if self.session.ending() == Some(&CloseReason::RunEnded) {
            self.session.join_anew();
        }
        self.session.advance().await;
        let reports = self.session.reports();
        let is_fresh = self.is_fresh(&reports);
        if let (Some(player), Some(seated), true) = (&mut self.player, &self.session.state().seated, is_fresh) {
            player.play(seated).into_iter().for_each(|intent| self.session.intend(intent));
        }
        reports
    }

    /// Plays until `is_done` says so, or for `limit`. True if it said so.
    pub async fn play_until(
        &mut self,
        limit: Duration,
        mut is_done: impl FnMut(&Self, &[ClientReport]) -> bool,
    ) -> bool {
        let playing = async {
            loop {
                let reports = self.advance().await;
                if is_done(self, &reports) {
                    return;
                }
            }
        };
        timeout(limit, playing).await.is_ok()
    }

    pub async fn play_for(&mut self, span: Duration) {
        self.play_until(span, |_, _| false).await;
    }

    pub async fn play_on(mut self) {
        self.play_for(Duration::MAX).await;
    }
}
