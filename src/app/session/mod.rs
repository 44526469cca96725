//! A [`Client`] joined to the network, the disk and the clock. Any front end can drive one:
//!
//! ```text
//! loop { select! { () = session.advance() => {}, key = keys.next() => session.intend(..) }; show(session.situation()) }
//! ```

mod line;
mod papers;

use std::collections::BTreeMap;

use tokio::sync::mpsc;

use self::line::Line;
use self::papers::Papers;
pub use self::papers::TicketChoice;
use super::Failure;
use super::hosting::LocalDoor;
use super::platform::{Clock, entropy};
use crate::client::{
    Client, DialFault, Ending, Hosted, Intent, LinkState, Options, Output, Report, RunRecord, Situation, Start,
};
use crate::net::{Address, DialError, Link, LinkEvent};
use crate::protocol::{Fingerprint, LinkId, Refusal, Secret};
use crate::store::{Home, unix_now};

const MAX_EVENTS_WAITING: usize = 256;

#[derive(Clone)]
pub enum Destination {
    Remote(Address),
    /// A host in this process, and its invite if others can join.
    Local(LocalDoor, Option<Address>),
}

pub struct Visit {
    pub destination: Destination,
    /// The address's room and secret, and a ticket's own room and name, take precedence.
    pub options: Options,
    pub ticket: TicketChoice,
    /// Without one, nothing is read from the disk or kept on it.
    pub home: Option<Home>,
}

pub struct Session {
    client: Client,
    options: Options,
    clock: Clock,
    destination: Destination,
    line: Line,
    links: BTreeMap<LinkId, Link>,
    events: mpsc::Receiver<LinkEvent>,
    papers: Papers,
    reports: Vec<Report>,
}

impl Session {
    /// Call it inside a tokio runtime. Dropping the session says no goodbye, as if the process had been killed.
    pub fn start(Visit { destination, mut options, ticket, home }: Visit) -> Result<Self, Failure> {
        let papers = Papers::gather(home, &destination, ticket, &options.name)?;
        if let Some(address) = papers.address() {
            options.room = address.room.clone().unwrap_or(options.room);
            options.invite = address.secret.or(options.invite);
        }
        if matches!(destination, Destination::Local(..)) {
            options.host = Hosted::Here;
        }
        Ok(Self::with(destination, options, papers, Clock::start()))
    }

    fn with(destination: Destination, mut options: Options, papers: Papers, clock: Clock) -> Self {
        options.start = papers.holder().map_or(options.start, Start::Ticket);
        let (sender, events) = mpsc::channel(MAX_EVENTS_WAITING);
        let line = Line::new(&destination, papers.pin(), sender);
        let client = Client::new(options.clone(), Secret(entropy()), clock.now());
        let (links, reports) = Default::default();
        let mut session = Self { client, options, clock, destination, line, links, events, papers, reports };
        session.carry_out();
        session
    }

    pub fn situation(&self) -> &Situation {
        self.client.situation()
    }

    /// The one that the situation's moments are on.
    pub fn clock(&self) -> Clock {
        self.clock
    }

    pub fn has_unplayed_orders(&self) -> bool {
        self.client.has_unplayed_orders()
    }

    pub fn ending(&self) -> Option<&Ending> {
        if let LinkState::Closed(ending) = &self.situation().link { Some(ending) } else { None }
    }

    /// What has happened since the last `advance` began. The situation holds the view of its last frame.
    pub fn reports(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.reports)
    }

    /// Trouble with files that did not stop play.
    pub fn warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.papers.warnings)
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
        let (now, had_ended) = (self.clock.now(), self.ending().is_some());
        match event {
            None => self.client.advance(now),
            Some(LinkEvent::Opened { id, link, fingerprint, .. }) => self.opened(id, link, fingerprint),
            Some(LinkEvent::Received { id, bytes }) => self.client.received(id, &bytes, now),
            Some(LinkEvent::Closed { id }) => {
                self.links.remove(&id);
                self.client.closed(id, now);
            }
            Some(LinkEvent::DialFailed { id, error }) => self.client.dial_failed(id, self.fault(&error), now),
        }
        self.carry_out();
        if !had_ended && self.passes_ticket_over() {
            self.begin_again(Options { name: self.options.name.clone(), ..self.client.options_to_join_anew() });
        }
    }

    /// Whether to go on, with another ticket or none, since the host is not playing this one's run.
    fn passes_ticket_over(&mut self) -> bool {
        let is_news = match self.ending() {
            Some(Ending::Refused(Refusal::SetAside)) => false,
            Some(Ending::Refused(Refusal::UnknownRun)) => !self.papers.mark_stray(),
            _ => return false,
        };
        self.situation().seated.is_none()
            && self.papers.try_another(&self.options.name)
            && (!is_news || self.papers.holder().is_some())
    }

    /// Joins the same room as a newcomer.
    pub fn join_anew(&mut self) {
        self.papers.let_go();
        self.begin_again(self.client.options_to_join_anew());
    }

    /// Gives a goodbye the time to arrive.
    pub async fn close(self) {
        let Self { links, events, line, papers, .. } = self;
        drop((links, events, papers));
        line.close().await;
    }

    fn begin_again(&mut self, options: Options) {
        *self = Self::with(self.destination.clone(), options, std::mem::take(&mut self.papers), self.clock);
    }

    fn opened(&mut self, id: LinkId, link: Link, key: Option<Fingerprint>) {
        if let Some(found) = key {
            // Two attempts may have ended before the first of them settled the key.
            if self.papers.pin().is_some_and(|pin| pin != found) {
                return self.client.closed(id, self.clock.now());
            }
            self.line.pin(found);
            if self.papers.meet(found, &self.options.name) {
                return self.begin_again(self.options.clone());
            }
        }
        self.links.insert(id, link);
        self.client.opened(id, self.clock.now());
    }

    fn fault(&self, error: &DialError) -> DialFault {
        let Destination::Remote(address) = &self.destination else { return DialFault::Other(error.to_string()) };
        let endpoint = address.endpoint();
        match *error {
            DialError::KeyChanged { found } => {
                let trusting = Address { fingerprint: Some(found), secret: None, ..address.clone() };
                DialFault::KeyChanged(format!(
                    "The host at {endpoint} has another key than before, so no ticket or password was sent. \
                     Ask whoever runs it for a new invite. If they confirm this key, join {trusting}"
                ))
            }
            _ => DialFault::Other(format!("Could not reach {endpoint}: {error}.")),
        }
    }

    fn carry_out(&mut self) {
        for output in self.client.outputs() {
            match output {
                Output::Dial(id) => self.line.dial(id),
                Output::Send(id, lane, bytes) => {
                    if let Some(link) = self.links.get(&id) {
                        link.send(lane, bytes);
                    }
                }
                Output::Close(id) => {
                    self.line.cancel(id);
                    self.links.remove(&id);
                }
                Output::Keep(holder) => self.papers.keep(holder),
                Output::Discard => self.papers.discard(),
                Output::Report(report) => {
                    self.note(&report);
                    self.reports.push(report);
                }
            }
        }
    }

    fn note(&mut self, report: &Report) {
        match report {
            Report::Joined { .. } => {
                let invite = match &self.destination {
                    Destination::Local(_, invite) => invite.clone(),
                    Destination::Remote(_) => self.papers.invite(self.client.room_secret()),
                };
                if let Some(invite) = invite {
                    self.client.show_invite(invite.to_string());
                }
            }
            Report::Link(LinkState::Live) => self.line.found(),
            Report::Link(LinkState::Closed(Ending::RunEnded)) => {
                let seated = self.client.situation().seated.as_ref();
                if let Some(run) = seated.and_then(|seated| RunRecord::of(seated, unix_now())) {
                    self.papers.record(run);
                }
            }
            _ => {}
        }
    }
}
