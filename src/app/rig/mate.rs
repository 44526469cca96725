//! A bot client inside this process.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::time::timeout;

use crate::app::Failure;
use crate::app::session::{Destination, Session, TicketChoice, Visit};
use crate::client::{BotPlayer, Ending, LinkState, Options, Report, Seated};

/// A visit that reads nothing from the disk and leaves nothing on it.
pub fn visit(host: SocketAddr, options: Options) -> Visit {
    Visit { destination: Destination::Remote(host.into()), options, ticket: TicketChoice::None, home: None }
}

pub struct Mate {
    pub session: Session,
    /// Without one, the character only does what the session is told.
    pub player: Option<BotPlayer>,
}

impl Mate {
    pub fn join(host: SocketAddr, options: Options) -> Result<Self, Failure> {
        Ok(Self { session: Session::start(visit(host, options))?, player: Some(BotPlayer::default()) })
    }

    pub fn seated(&self) -> Option<&Seated> {
        self.session.situation().seated.as_ref()
    }

    /// Whether these reports brought a view of the present.
    pub fn is_fresh(&self, reports: &[Report]) -> bool {
        self.session.situation().link == LinkState::Live && reports.iter().any(|it| matches!(it, Report::Frame(_)))
    }

    /// Handles one message or timer, and goes again when a run has ended. Cancel-safe.
    pub async fn advance(&mut self) -> Vec<Report> {
        if self.session.ending() == Some(&Ending::RunEnded) {
            self.session.join_anew();
        }
        self.session.advance().await;
        let reports = self.session.reports();
        let is_fresh = self.is_fresh(&reports);
        if let (Some(player), Some(seated), true) = (&mut self.player, &self.session.situation().seated, is_fresh) {
            player.play(seated).into_iter().for_each(|intent| self.session.intend(intent));
        }
        reports
    }

    /// Plays until `is_done` says so, or for `limit`. True if it said so.
    pub async fn play_until(&mut self, limit: Duration, mut is_done: impl FnMut(&Self, &[Report]) -> bool) -> bool {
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
