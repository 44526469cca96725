//! A [`Client`] joined to the network, the disk and the clock. Any front end can drive one:
//!
//! ```text
//! loop { select! { () = session.advance() => {}, key = keys.next() => session.intend(..) }; show(session.state()) }
//! ```

mod connector;
mod credentials;
mod destination;

use std::collections::BTreeMap;

use tokio::sync::mpsc;

use self::connector::HostConnector;
use self::credentials::SessionCredentials;
pub use self::credentials::TicketChoice;
pub use self::destination::SessionDestination;
use super::AppError;
use super::platform::{Clock, entropy};
use crate::client::{
    Client, ClientOutput, ClientReport, ClientState, CloseReason, Codex, DialFailure, HostLocation, Intent, JoinMode,
    JoinOptions, LinkState,
};
use crate::game::Phase;
use crate::net::ssh::ssh_command;
use crate::net::{Address, Link, LinkEvent};
use crate::protocol::{DialError, Fingerprint, LinkId, Peer, Secret};
use crate::store::{UserFiles, unix_now};
use crate::ui::SshHint;

const MAX_EVENTS_WAITING: usize = 256;

pub struct SessionSetup {
    pub destination: SessionDestination,
    /// The address's room and secret, and a ticket's own room and name, take precedence.
    pub options: JoinOptions,
    pub ticket: TicketChoice,
    /// Without one, nothing is read from the disk or kept on it.
    pub home: Option<UserFiles>,
}

pub struct ClientSession {
    client: Client,
    options: JoinOptions,
    clock: Clock,
    destination: SessionDestination,
    connector: HostConnector,
    links: BTreeMap<LinkId, Link>,
    events: mpsc::Receiver<LinkEvent>,
    credentials: SessionCredentials,
    reports: Vec<ClientReport>,
    /// What has been met in this session.
    sightings: Codex,
    has_new_sightings: bool,
}

impl ClientSession {
    /// Call it inside a tokio runtime. Dropping the session says no goodbye, as if the process had been killed.
    pub fn start(SessionSetup { destination, mut options, ticket, home }: SessionSetup) -> Result<Self, AppError> {
        let credentials = SessionCredentials::load(home, &destination, ticket, &options.name)?;
        if let Some(address) = credentials.address() {
            options.room = address.room.clone().unwrap_or(options.room);
            options.invite = address.secret.or(options.invite);
        }
        if matches!(&destination, SessionDestination::Local(endpoint) if endpoint.origin.peer() == Peer::Local) {
            options.host = HostLocation::Here;
        }
        Ok(Self::with(destination, options, credentials, Clock::start()))
    }

    fn with(
        destination: SessionDestination,
        mut options: JoinOptions,
        credentials: SessionCredentials,
        clock: Clock,
    ) -> Self {
        options.start = credentials.holder().map_or(options.start, JoinMode::Ticket);
        let (sender, events) = mpsc::channel(MAX_EVENTS_WAITING);
        let connector = HostConnector::new(&destination, credentials.pin(), sender);
        let client = Client::new(options.clone(), Secret(entropy()), clock.now());
        let (links, reports, sightings, has_new_sightings) = Default::default();
        let mut session = Self {
            client,
            options,
            clock,
            destination,
            connector,
            links,
            events,
            credentials,
            reports,
            sightings,
            has_new_sightings,
        };
        session.carry_out();
        session
    }

    pub fn state(&self) -> &ClientState {
        self.client.state()
    }

    /// The one that the state's moments are on.
    pub fn clock(&self) -> Clock {
        self.clock
    }

    pub fn has_unplayed_commands(&self) -> bool {
        self.client.has_unplayed_commands()
    }

    pub fn ending(&self) -> Option<&CloseReason> {
        if let LinkState::Closed(ending) = &self.state().link { Some(ending) } else { None }
    }

    /// Whether the first join failed in a way that leaves the screens nothing to offer.
    pub fn failed_to_join(&self) -> bool {
        self.state().seated.is_none() && self.ending().is_some_and(|end| end.is_failure() && !end.can_join_anew())
    }

    /// What has happened since the last `advance` began. The state holds the view of its last frame.
    pub fn reports(&mut self) -> Vec<ClientReport> {
        std::mem::take(&mut self.reports)
    }

    /// Trouble with files that did not stop play.
    pub fn warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.credentials.warnings)
    }

    pub fn intend(&mut self, intent: Intent) {
        self.client.intend(intent, self.clock.now());
        self.carry_out();
    }

    /// Waits for one message or timer, and handles it. Cancel-safe. Reports not taken by now are dropped.
    pub async fn advance(&mut self) {
        let event = tokio::select! {
            biased;
            Some(event) = self.events.recv() => Some(event),
            () = self.clock.until(self.client.wake_at()) => None,
        };
        self.reports.clear();
        if let SessionDestination::Local(endpoint) = &mut self.destination
            && endpoint.invite.has_changed().unwrap_or(false)
            && let Some(invite) = &*endpoint.invite.borrow_and_update()
        {
            self.client.show_invite(invite.to_string());
        }
        let (now, had_ended) = (self.clock.now(), self.ending().is_some());
        match event {
            None => self.client.advance(now),
            Some(LinkEvent::Opened { id, link, fingerprint, .. }) => self.opened(id, link, fingerprint),
            Some(LinkEvent::Received { id, bytes }) => self.client.received(id, &bytes, now),
            Some(LinkEvent::Closed { id }) => {
                self.links.remove(&id);
                self.client.closed(id, now);
            }
            Some(LinkEvent::DialFailed { id, error }) => self.client.dial_failed(id, self.explain(error), now),
        }
        self.carry_out();
        if !had_ended && self.falls_back() {
            self.begin_again(JoinOptions { name: self.options.name.clone(), ..self.client.options_to_join_anew() });
        }
    }

    fn falls_back(&mut self) -> bool {
        let ClientState { link: LinkState::Closed(reason), seated, .. } = self.client.state() else { return false };
        self.credentials.falls_back(reason, seated.is_some())
    }

    /// How friends can join by SSH, if the host is in this process and answers it.
    pub fn ssh_offer(&self) -> Option<SshHint> {
        let SessionDestination::Local(endpoint) = &self.destination else { return None };
        let fingerprint = endpoint.ssh_fingerprint.clone()?;
        Some(SshHint::Offer { command: ssh_command(endpoint.invite.borrow().as_ref()?), fingerprint })
    }

    pub fn options_to_join_anew(&self) -> JoinOptions {
        self.client.options_to_join_anew()
    }

    /// Joins the same room as a newcomer.
    pub fn join_anew(&mut self) {
        self.credentials.release();
        self.begin_again(self.client.options_to_join_anew());
    }

    /// Gives a goodbye the time to arrive.
    pub async fn close(self) {
        let Self { links, events, connector, credentials, .. } = self;
        drop((links, events, credentials));
        connector.close().await;
    }

    fn begin_again(&mut self, options: JoinOptions) {
        *self = Self::with(self.destination.clone(), options, std::mem::take(&mut self.credentials), self.clock);
    }

    fn opened(&mut self, id: LinkId, link: Link, key: Option<Fingerprint>) {
        if let Some(found) = key {
            // Two attempts may have ended before the first of them settled the key.
            if self.credentials.pin().is_some_and(|pin| pin != found) {
                return self.client.closed(id, self.clock.now());
            }
            self.connector.pin(found);
            if self.credentials.trust(found) {
                return self.begin_again(self.options.clone());
            }
        }
        self.links.insert(id, link);
        self.client.opened(id, self.clock.now());
    }

    fn explain(&self, error: DialError) -> DialFailure {
        let sentence = match (&self.destination, &error) {
            (SessionDestination::Local(_), _) => error.to_string(),
            (SessionDestination::Remote(address), &DialError::KeyChanged { found }) => {
                let trusting = Address { fingerprint: Some(found), secret: None, ..address.clone() };
                format!(
                    "The host at {} has another key than before, so no ticket or password was sent. \
                     Ask whoever runs it for a new invite. If they confirm this key, join {trusting}",
                    address.endpoint()
                )
            }
            (SessionDestination::Remote(address), _) => format!("Could not reach {}: {error}.", address.endpoint()),
        };
        DialFailure { error, sentence }
    }

    fn carry_out(&mut self) {
        for output in self.client.outputs() {
            match output {
                ClientOutput::Dial(id, request) => self.connector.dial(id, request),
                ClientOutput::Send(id, lane, bytes) => {
                    if let Some(link) = self.links.get(&id) {
                        link.send(lane, bytes);
                    }
                }
                ClientOutput::Close(id) => {
                    self.connector.cancel(id);
                    self.links.remove(&id);
                }
                ClientOutput::StoreTicket(holder, kind) => self.credentials.store(holder, kind),
                ClientOutput::DiscardTicket => self.credentials.discard(),
                ClientOutput::Report(report) => {
                    self.note(&report);
                    self.reports.push(report);
                }
            }
        }
    }

    fn note(&mut self, report: &ClientReport) {
        match report {
            ClientReport::Joined { .. } | ClientReport::InviteChanged => {
                let invite = match &self.destination {
                    SessionDestination::Local(endpoint) => endpoint.invite.borrow().clone(),
                    SessionDestination::Remote(_) => self.credentials.invite(self.client.room_secret()),
                };
                if let Some(invite) = invite {
                    self.client.show_invite(invite.to_string());
                }
            }
            ClientReport::Link(LinkState::Live) => self.connector.stop_searching(),
            ClientReport::Link(LinkState::Closed(_)) => {
                self.client.record(unix_now()).into_iter().for_each(|run| self.credentials.record(run));
                self.write_sightings();
            }
            ClientReport::Frame(_) => self.note_sightings(),
            _ => {}
        }
    }

    /// The codex is written between fights, when a wait for the disk costs the player nothing.
    fn note_sightings(&mut self) {
        let Some(seated) = &self.client.state().seated else { return };
        self.has_new_sightings |= self.sightings.observe(&seated.scene.view, seated.seat);
        if matches!(seated.scene.view.progress.phase, Phase::Camp | Phase::Ended(_)) {
            self.write_sightings();
        }
    }

    fn write_sightings(&mut self) {
        if std::mem::take(&mut self.has_new_sightings) {
            self.credentials.add_to_codex(&self.sightings);
        }
    }
}
