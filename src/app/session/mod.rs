//! A [`Client`] joined to the network, the disk and the clock. Any front end can drive one:
//!
//! ```text
//! loop { select! { () = session.advance() => {}, key = keys.next() => session.intend(..) }; show(session.state()) }
//! ```

mod connector;
mod credentials;
mod cut;
mod destination;
mod own_host;
mod records;
mod shown_invite;

use std::collections::BTreeMap;
use std::net::SocketAddr;

use tokio::sync::mpsc;

use self::connector::HostConnector;
use self::credentials::SessionCredentials;
pub use self::credentials::TicketChoice;
use self::cut::SimulatedCut;
pub use self::destination::SessionDestination;
use self::own_host::OwnHost;
pub use self::own_host::SuccessorWish;
pub use self::records::PlayerRecords;
use super::AppError;
use super::hosting::HostHandle;
use super::platform::{Clock, entropy};
use crate::client::{
    Client, ClientOutput, ClientReport, ClientState, CloseReason, Codex, DialFailure, HallChoice, HostLocation, Intent,
    JoinMode, JoinOptions, LinkState,
};
use crate::game::Phase;
use crate::net::{Address, Link, LinkEvent};
use crate::protocol::{DialError, Fingerprint, HostStopPlan, LinkId, Peer, PortState, RunId, Secret, ToOwnHost};
use crate::ssh_guest::{GuestShell, SshCommand};
use crate::store::{UserFiles, unix_now};
use crate::ui::{MenuData, SshHint};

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
    cut: Option<SimulatedCut>,
    credentials: SessionCredentials,
    own_host: OwnHost,
    /// The far end of the latest link to a host.
    host_peer: Peer,
    reports: Vec<ClientReport>,
    /// What has been met in this session.
    sightings: Codex,
    has_new_sightings: bool,
    has_read_own_pages: bool,
}

impl ClientSession {
    /// Call it inside a tokio runtime. Dropping the session says no goodbye, as if the process had been killed.
    pub fn start(setup: SessionSetup) -> Result<Self, AppError> {
        Self::start_with_records(setup, None)
    }

    /// `records` are for a player who has no home.
    pub fn start_with_records(setup: SessionSetup, records: Option<PlayerRecords>) -> Result<Self, AppError> {
        let SessionSetup { destination, mut options, ticket, home } = setup;
        let mut credentials = SessionCredentials::load(home, &destination, ticket, &options.name)?;
        credentials.records = credentials.records.or(records);
        options.credential = options.credential.or_else(|| credentials.player_credential());
        if let Some(address) = credentials.address() {
            options.room = address.room.clone().unwrap_or(options.room);
            options.invite = address.secret.or(options.invite);
        }
        let mut own_host = OwnHost::default();
        if let SessionDestination::Local(endpoint) = &destination
            && endpoint.origin.peer() == Peer::Local
        {
            options.host = HostLocation::Here;
            own_host.connect(endpoint.clone());
        }
        Ok(Self::with(destination, options, credentials, own_host, Clock::start()))
    }

    /// Offers to keep a copy of the run, and to take it over.
    pub fn volunteer(&mut self, wish: SuccessorWish) {
        self.own_host.wish = Some(wish);
        self.resume_own_host();
    }

    fn resume_own_host(&mut self) {
        let seat = self.credentials.holder().and_then(|holder| holder.seat);
        if let Some((run, list)) = seat.and_then(|seat| Some((seat.run, seat.voters?))) {
            let resumed = self.own_host.resume(run, &list);
            self.warn_of_own_host(resumed);
        }
        self.client.introduce_own_host();
        self.carry_out();
    }

    fn warn_of_own_host(&mut self, started: Result<(), AppError>) {
        self.credentials
            .warnings
            .extend(started.err().map(|error| format!("this computer could not stand by to host: {error}")));
    }

    /// The invite to the run's present host, if that is no longer the session's first.
    fn moved_to(&self) -> Option<Address> {
        let host = self.client.host_address().filter(|host| Some(host.key) != self.credentials.pin())?;
        let (room, secret) = (Some(self.client.options_to_join_anew().room), self.client.room_secret());
        Some(Address { room, fingerprint: Some(host.key), secret, ..host.socket.into() })
    }

    fn with(
        destination: SessionDestination,
        mut options: JoinOptions,
        mut credentials: SessionCredentials,
        own_host: OwnHost,
        clock: Clock,
    ) -> Self {
        options.start = credentials.holder().map(Box::new).map_or(options.start, JoinMode::Ticket);
        (options.named_host, options.unix_time) = (credentials.named_host(), unix_now());
        options.feats = credentials.feats();
        let (sender, events) = mpsc::channel(MAX_EVENTS_WAITING);
        let connector = HostConnector::new(&destination, credentials.pin(), sender);
        let mut client = Client::new(options.clone(), Secret(entropy()), clock.now());
        credentials.pin().into_iter().for_each(|key| client.set_first_host(key));
        let (links, reports, sightings, has_new_sightings) = Default::default();
        let mut session = Self {
            client,
            options,
            clock,
            destination,
            connector,
            links,
            events,
            cut: None,
            credentials,
            own_host,
            host_peer: Peer::Local,
            reports,
            sightings,
            has_new_sightings,
            has_read_own_pages: false,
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

    /// The run in which this player has a seat.
    pub fn run(&self) -> Option<RunId> {
        Some(self.credentials.holder()?.seat?.run)
    }

    pub fn ending(&self) -> Option<&CloseReason> {
        if let LinkState::Closed(ending) = &self.state().link { Some(ending) } else { None }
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

    /// Until [`Self::heal`], the client neither sends nor receives, as if its network were down.
    pub fn cut(&mut self) {
        self.cut.get_or_insert_default();
    }

    pub fn heal(&mut self) {
        if let Some(cut) = self.cut.take() {
            self.carry_out_all(cut.release());
        }
    }

    /// Waits for one message or timer, and handles it. Cancel-safe. Reports not taken by now are dropped.
    pub async fn advance(&mut self) {
        let had_ended = self.ending().is_some();
        let event = tokio::select! {
            biased;
            Some(event) = self.events.recv(), if self.cut.is_none() => Some(event),
            message = self.own_host.next() => {
                self.client.from_own_host(message, self.clock.now());
                None
            }
            () = self.clock.until(self.client.wake_at()) => None,
        };
        self.reports.clear();
        if let SessionDestination::Local(endpoint) = &mut self.destination
            && self.client.host_address().is_none_or(|host| host.key == endpoint.fingerprint)
            && endpoint.invite.has_changed().unwrap_or(false)
            && let Some(invite) = &*endpoint.invite.borrow_and_update()
        {
            self.client.show_invite(shown_invite::of(invite));
        }
        let now = self.clock.now();
        match event {
            None => self.client.advance(now),
            Some(LinkEvent::Opened { id, link, fingerprint, peer }) => {
                self.host_peer = if id.is_call() { self.host_peer } else { peer };
                self.opened(id, link, fingerprint);
            }
            Some(LinkEvent::Received { id, bytes }) => self.client.received(id, &bytes, now),
            Some(LinkEvent::Closed { id }) => {
                self.links.remove(&id);
                self.client.closed(id, now);
            }
            Some(LinkEvent::DialFailed { id, error }) => self.client.dial_failed(id, self.explain(error), now),
        }
        if self.client.wants_games_nearby() {
            self.client.found_games_nearby(self.connector.games_nearby());
        }
        self.carry_out();
        if !had_ended && (self.client.is_sent_on() || self.falls_back()) {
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
        let fingerprint = endpoint.ssh_fingerprint.get().filter(|_| self.moved_to().is_none())?.clone();
        let invite = endpoint.invite.borrow().clone()?;
        let command = SshCommand::to(&invite.host, invite.port);
        let inside = invite.inside.map(|at| command.moved_to(at.into()).plain());
        Some(SshHint::Offer {
            command: command.redial_loop(GuestShell::Unix),
            plain: command.plain(),
            inside,
            fingerprint,
        })
    }

    /// What the router has said, if the host is in this process.
    pub fn port(&self) -> PortState {
        match &self.destination {
            SessionDestination::Local(endpoint) if self.moved_to().is_none() => *endpoint.port.borrow(),
            _ => PortState::Unavailable,
        }
    }

    pub fn open_port(&self) {
        if let SessionDestination::Local(endpoint) = &self.destination {
            endpoint.opens_port.notify_one();
        }
    }

    /// Where the run is, if it has left the session's first host.
    pub fn moved_host(&self) -> Option<SocketAddr> {
        self.client.host_address().filter(|host| Some(host.key) != self.credentials.pin()).map(|host| host.socket)
    }

    /// Where the run would be if the session's first host went.
    pub fn fallback_host(&self) -> Option<SocketAddr> {
        self.moved_host().or(self.client.next_host().map(|host| host.socket))
    }

    pub fn options_to_join_anew(&self) -> JoinOptions {
        self.client.options_to_join_anew()
    }

    /// Joins the same room as a newcomer.
    pub fn join_anew(&mut self) {
        self.credentials.release();
        self.begin_again(self.client.options_to_join_anew());
    }

    /// Goes to the hall, or to a room, of the session's first host.
    pub fn go(&mut self, choice: HallChoice) {
        let options = self.client.options_to_join_anew().going(choice);
        self.credentials.turn_to(&options);
        self.replace_client(options);
    }

    /// The player's records and codex, once, when they are in the hall.
    pub fn take_own_pages(&mut self) -> Option<MenuData> {
        let is_due = self.state().hall.is_some() && !std::mem::replace(&mut self.has_read_own_pages, true);
        is_due.then(|| self.credentials.own_pages()).flatten()
    }

    /// What to paste to friends, once a daily mine has ended.
    pub fn daily_lines(&self) -> Option<[String; 3]> {
        self.client.record(unix_now())?.daily_lines()
    }

    /// Gives a goodbye the time to arrive. A run that had moved to this guest moves on, if it can.
    pub async fn close(self) {
        let plan = HostStopPlan { hands_over: true, expects_restart: false };
        self.disconnect().await.into_iter().for_each(|own_host| _ = own_host.stop(plan));
    }

    /// The same, but leaves it to the caller how a guest's host ends.
    pub async fn disconnect(self) -> Option<HostHandle> {
        let Self { links, events, connector, credentials, own_host, .. } = self;
        drop((links, events, credentials));
        connector.close().await;
        own_host.handle
    }

    /// At the run's present host.
    fn begin_again(&mut self, options: JoinOptions) {
        let follows = self.credentials.holder().is_none() && !self.state().gives_up_on_run();
        if let Some((address, host)) = self.moved_to().zip(self.client.host_address()).filter(|_| follows) {
            let own = self.own_host.endpoint().filter(|own| own.fingerprint == host.key).cloned();
            // A guest returns by their ticket's address, even to a run that began on their own computer.
            let is_guest = own.is_none() || self.own_host.handle.is_some();
            self.credentials.move_to(is_guest.then(|| address.clone()), host.key);
            self.destination = own.map_or(SessionDestination::Remote(address), SessionDestination::Local);
        }
        self.replace_client(options);
    }

    fn replace_client(&mut self, options: JoinOptions) {
        let (credentials, own_host) = (std::mem::take(&mut self.credentials), std::mem::take(&mut self.own_host));
        let next = Self::with(self.destination.clone(), options, credentials, own_host, self.clock);
        // The last client's goodbye is still on its way.
        tokio::spawn(std::mem::replace(self, next).connector.close());
        self.resume_own_host();
    }

    fn opened(&mut self, id: LinkId, link: Link, key: Option<Fingerprint>) {
        if let Some(found) = key.filter(|&key| !self.connector.is_voter(key)) {
            // Two attempts may have ended before the first of them settled the key.
            if self.credentials.pin().is_some_and(|pin| pin != found) {
                return self.client.closed(id, self.clock.now());
            }
            self.connector.pin(found);
            self.client.set_first_host(found);
            if self.credentials.trust(found) {
                return self.begin_again(self.options.clone());
            }
        }
        self.links.insert(id, link);
        self.client.opened(id, self.clock.now());
    }

    fn explain(&self, error: DialError) -> DialFailure {
        let sentence = match (&self.destination, &error) {
            _ if let Some(host) = self.moved_host() => {
                format!("Could not reach {host}, where the game moved: {error}.")
            }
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
        let mut outputs = self.client.outputs();
        if let Some(cut) = &mut self.cut {
            outputs = outputs.into_iter().filter_map(|output| cut.intercept(output)).collect();
        }
        self.carry_out_all(outputs);
    }

    fn carry_out_all(&mut self, outputs: Vec<ClientOutput>) {
        for output in outputs {
            match output {
                ClientOutput::Dial(id, request) => self.connector.dial(id, request, self.own_host.endpoint()),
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
                ClientOutput::ToOwnHost(message) => {
                    if let (ToOwnHost::Attach { run, list: Some(list), .. }, Peer::Remote(ip)) =
                        (&message, self.host_peer)
                    {
                        let started = self.own_host.stand_by(*run, list, ip);
                        self.warn_of_own_host(started);
                    }
                    self.own_host.send(message);
                }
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
                    _ if let Some(moved) = self.moved_to() => Some(moved),
                    SessionDestination::Local(endpoint) => endpoint.invite.borrow().clone(),
                    SessionDestination::Remote(_) => self.credentials.invite(self.client.room_secret()),
                };
                if let Some(invite) = invite {
                    self.client.show_invite(shown_invite::of(&invite));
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
        let ClientState { seated: Some(seated), watch: None, .. } = self.client.state() else { return };
        self.has_new_sightings |= self.sightings.observe(&seated.scene.view, &seated.terrain, seated.seat);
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
