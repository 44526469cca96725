//! Which key a session trusts, and which ticket it shows. A ticket only ever goes to the key that issued it.

use super::Destination;
use crate::client::{RunRecord, Ticket, TicketBody};
use crate::net::Address;
use crate::protocol::{Fingerprint, Name, RoomSecret, RunId};
use crate::store::{FileError, ListedTicket, LockedTicket, SaveFile, UserFiles};

pub enum TicketChoice {
    /// One for this host that no other window is using, if there is one.
    Any,
    This(Box<LockedTicket>),
    /// Join as a newcomer.
    None,
}

#[derive(Default)]
pub(super) struct Credentials {
    home: Option<UserFiles>,
    /// `None` for a host in this process.
    address: Option<Address>,
    pin: Option<Fingerprint>,
    has_met: bool,
    /// A ticket is wanted, and which one depends on a key not yet seen.
    is_looking: bool,
    held: Option<LockedTicket>,
    /// The runs whose tickets the host has no use for today. `None` unless any ticket will do.
    passed_over: Option<Vec<RunId>>,
    /// Writing a ticket failed, and trying again at each event would only slow the game.
    gave_up: bool,
    pub warnings: Vec<String>,
}

impl Credentials {
    /// The key to expect is the chosen ticket's, else the invite's, else the one last seen at this address.
    pub fn gather(
        home: Option<UserFiles>,
        destination: &Destination,
        choice: TicketChoice,
        name: &Name,
    ) -> Result<Self, FileError> {
        let (address, pin) = match destination {
            Destination::Remote(address) => (Some(address.clone()), address.fingerprint),
            Destination::Local(endpoint, _) => (None, Some(endpoint.fingerprint)),
        };
        let mut credentials = Self { home, address, pin, ..Self::default() };
        if let (None, Some(home), Some(address)) = (pin, &credentials.home, &credentials.address) {
            credentials.pin = home.known_host(&address.endpoint())?;
        }
        match choice {
            TicketChoice::This(held) => credentials.hold(*held),
            TicketChoice::Any => {
                credentials.passed_over = Some(Vec::new());
                credentials.look_for_ticket(name)?;
            }
            TicketChoice::None => {}
        }
        Ok(credentials)
    }

    pub fn pin(&self) -> Option<Fingerprint> {
        self.pin
    }

    pub fn address(&self) -> Option<&Address> {
        self.address.as_ref()
    }

    pub fn holder(&self) -> Option<TicketBody> {
        self.held.as_ref().map(|held| held.ticket().holder.clone())
    }

    /// Also kept with the ticket, so that its holder is admitted to the room's next run.
    pub fn invite(&mut self, secret: Option<RoomSecret>) -> Option<Address> {
        let address = self.address.as_mut()?;
        (address.fingerprint, address.secret) = (self.pin, secret);
        if let Some(held) = &mut self.held {
            address.room = Some(held.ticket().holder.room.clone());
            held.update(Ticket { address: address.to_string(), stray: false, ..held.ticket().clone() });
        }
        Some(address.clone())
    }

    /// Trusts `key` from now on. True if that brought a ticket to light.
    pub fn meet(&mut self, key: Fingerprint, name: &Name) -> bool {
        if std::mem::replace(&mut self.has_met, true) {
            return false;
        }
        self.pin = Some(key);
        if let (Some(home), Some(address)) = (&self.home, &self.address) {
            self.warn("this host's key will not be remembered", home.remember_host(&address.endpoint(), key));
        }
        if !self.is_looking {
            return false;
        }
        let looked = self.look_for_ticket(name);
        self.warn("no ticket was used", looked);
        self.held.is_some()
    }

    /// Notes that the host lacks the ticket's run. True if the player has been told so before.
    pub fn mark_stray(&mut self) -> bool {
        let Some(held) = &mut self.held else { return false };
        let was_stray = held.ticket().stray;
        held.update(Ticket { stray: true, ..held.ticket().clone() });
        was_stray
    }

    /// Puts the ticket back, and takes the next if there is one. False if the player chose this ticket.
    pub fn try_another(&mut self, name: &Name) -> bool {
        let run = self.held.as_ref().and_then(|held| held.ticket().run());
        let (Some(passed_over), Some(run)) = (&mut self.passed_over, run) else { return false };
        passed_over.push(run);
        self.held = None;
        let looked = self.look_for_ticket(name);
        self.warn("no ticket was used", looked);
        true
    }

    fn look_for_ticket(&mut self, name: &Name) -> Result<(), FileError> {
        let (Some(home), Some(address)) = (&self.home, &self.address) else { return Ok(()) };
        let tickets = home.tickets();
        let (mut listed, unreadable) = tickets.list()?;
        self.warnings.extend(unreadable.iter().map(|error| format!("a ticket was passed over: {error}")));
        listed.retain(|ListedTicket { ticket, .. }| {
            let is_for_this_host = match (ticket.address.parse::<Address>(), self.pin) {
                (Ok(_), Some(pin)) => pin == ticket.fingerprint,
                (Ok(issued_at), None) => issued_at.endpoint() == address.endpoint(),
                // A hosting player's own, whose run may have moved to a headless host. Solo runs share its key.
                (Err(_), pin) => {
                    pin == Some(ticket.fingerprint) && ticket.holder.name == *name && is_hosted(home, ticket)
                }
            };
            is_for_this_host
                && address.room.as_ref().is_none_or(|room| *room == ticket.holder.room)
                && !self.passed_over.iter().flatten().any(|&run| ticket.run() == Some(run))
        });
        // Several players may share one home.
        listed.sort_by_key(|listed| listed.ticket.holder.name != *name);
        let held = listed.iter().find_map(|listed| tickets.claim(listed).transpose()).transpose()?;
        self.is_looking = held.is_none() && self.pin.is_none();
        if let Some(held) = held {
            self.hold(held);
        }
        Ok(())
    }

    fn hold(&mut self, held: LockedTicket) {
        self.pin = Some(held.ticket().fingerprint);
        if let (Some(address), Ok(issued_at)) = (&mut self.address, held.ticket().address.parse::<Address>()) {
            address.secret = address.secret.or(issued_at.secret);
        }
        self.held = Some(held);
    }

    /// The first is on the disk by the time this returns.
    pub fn keep(&mut self, holder: TicketBody) {
        if let Some(held) = &mut self.held {
            return held.update(Ticket { holder, ..held.ticket().clone() });
        }
        let (Some(home), Some(fingerprint), false) = (&self.home, self.pin, self.gave_up) else { return };
        let address = self.address.as_ref().map(Address::to_string).unwrap_or_default();
        let created =
            home.tickets().create(Ticket { version: Ticket::VERSION, address, fingerprint, stray: false, holder });
        self.held = self.warn("there is no ticket, so only the recovery code can bring this seat back", created);
        self.gave_up = self.held.is_none();
    }

    pub fn discard(&mut self) {
        if let Some(held) = self.held.take() {
            held.discard();
        }
    }

    /// Leaves the ticket on the disk.
    pub fn let_go(&mut self) {
        (self.held, self.is_looking, self.gave_up) = (None, false, false);
    }

    pub fn record(&mut self, run: RunRecord) {
        if let Some(home) = &self.home {
            self.warn("the run was not added to your record", home.add_record(run));
        }
    }

    fn warn<T>(&mut self, consequence: &str, result: Result<T, FileError>) -> Option<T> {
        result.inspect_err(|error| self.warnings.push(format!("{consequence}: {error}"))).ok()
    }
}

fn is_hosted(home: &UserFiles, ticket: &Ticket) -> bool {
    SaveFile::peek(&home.saves_dir()).is_ok_and(|runs| runs.iter().any(|saved| ticket.run() == Some(saved.run)))
}
