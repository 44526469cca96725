//! The files behind a session: the key that it trusts, the ticket that it shows, and the records that it adds to.

use super::destination::SessionDestination;
use super::records::PlayerRecords;
use crate::client::{
    CloseReason, Codex, Feats, JoinOptions, PlayerCredential, RunRecord, Ticket, TicketBody, TicketCandidate,
    TicketFallback, TicketOrigin, TicketSearch, TicketWriteUrgency, hosts_own_ticket,
};
use crate::net::{Address, HostKey};
use crate::protocol::{Fingerprint, HelloPurpose, Name, RoomSecret, RunId};
use crate::store::{FileError, ListedTicket, LockedTicket, SaveDatabase, UserFiles, unix_now};
use crate::ui::MenuData;

/// Which ticket a session starts with.
pub enum TicketChoice {
    /// One for this host that no other window is using, if there is one.
    Any,
    /// The same for a player who gave a name, and so may not be the one in another window.
    ForName,
    This(Box<LockedTicket>),
    /// Join as a newcomer.
    None,
}

impl TicketChoice {
    /// For a player whose own process hosts `run`.
    pub fn own(home: &UserFiles, run: Option<RunId>, name: &Name) -> Result<Self, FileError> {
        let (listed, _) = home.tickets().list()?;
        let own = run.and_then(|run| hosts_own_ticket(run, name, candidates(&listed, |_| true)));
        let locked = own.map(|listed| home.tickets().take_over(listed)).transpose()?;
        Ok(locked.map_or(Self::None, |locked| Self::This(locked.into())))
    }
}

#[derive(Default)]
pub(super) struct SessionCredentials {
    home: Option<UserFiles>,
    pub records: Option<PlayerRecords>,
    /// `None` for a host in this process.
    address: Option<Address>,
    /// The key that the host must have.
    pin: Option<Fingerprint>,
    has_seen_key: bool,
    /// `None` unless any ticket will do.
    search: Option<TicketSearch>,
    is_name_given: bool,
    /// No ticket was found, but one may be once the host's key is known.
    searches_again: bool,
    ticket: Option<LockedTicket>,
    /// Creating a ticket failed, and trying again at each event would only slow the game.
    cannot_write: bool,
    pub warnings: Vec<String>,
}

impl SessionCredentials {
    /// The key to expect is the chosen ticket's, else the invite's, else the one last seen at this address.
    pub fn load(
        home: Option<UserFiles>,
        destination: &SessionDestination,
        choice: TicketChoice,
        name: &Name,
    ) -> Result<Self, FileError> {
        let (address, pin) = match destination {
            SessionDestination::Remote(address) => (Some(address.clone()), address.fingerprint),
            SessionDestination::Local(endpoint) => (None, Some(endpoint.fingerprint)),
        };
        let known = match (pin, &home, &address) {
            (None, Some(home), Some(address)) => home.known_host(&address.endpoint()),
            _ => Ok(pin),
        };
        let mut credentials = Self {
            records: home.clone().map(PlayerRecords::AtHome),
            home,
            address,
            pin: known.as_ref().ok().copied().flatten(),
            ..Self::default()
        };
        match (choice, &credentials.address) {
            (TicketChoice::This(ticket), _) => credentials.hold(*ticket),
            (choice @ (TicketChoice::Any | TicketChoice::ForName), Some(address)) => {
                credentials.is_name_given = matches!(choice, TicketChoice::ForName);
                credentials.search = Some(TicketSearch::new(address.endpoint(), address.room.clone(), name.clone()));
                credentials.find_ticket()?;
            }
            _ => {}
        }
        // A ticket names its own key, so only a newcomer needs the list of known hosts.
        known.map(drop).or_else(|error| if credentials.ticket.is_some() { Ok(()) } else { Err(error) })?;
        Ok(credentials)
    }

    /// The install's key. Without one the player can still join, unless someone at their address was kicked.
    pub fn player_credential(&mut self) -> Option<PlayerCredential> {
        let file = self.home.as_ref()?.player_key();
        let pem = self.warn("you are playing without a key", file.read_or_replace(|| HostKey::generate().to_pem()))?;
        let key = HostKey::from_pem(&pem).ok();
        let damaged = || {
            format!("{} holds no key, so you are playing without one; remove it to get a new one", file.path.display())
        };
        self.warnings.extend(key.is_none().then(damaged));
        Some(PlayerCredential::Seed(key?.player_seed()))
    }

    pub fn pin(&self) -> Option<Fingerprint> {
        self.pin
    }

    /// The pinned key, if the player gave an address and left the choice of ticket to the search.
    pub fn named_host(&self) -> Option<Fingerprint> {
        self.search.as_ref().and(self.pin)
    }

    pub fn address(&self) -> Option<&Address> {
        self.address.as_ref()
    }

    pub fn holder(&self) -> Option<TicketBody> {
        self.ticket.as_ref().map(|locked| locked.ticket().holder.clone())
    }

    /// The room's invite. It is also kept in the ticket, so that its holder is admitted to the room's next run.
    pub fn invite(&mut self, secret: Option<RoomSecret>) -> Option<Address> {
        let address = self.address.as_mut()?;
        (address.fingerprint, address.secret) = (self.pin, secret);
        if let Some(locked) = &mut self.ticket {
            address.room = Some(locked.ticket().holder.room.clone());
            let ticket = Ticket { address: address.to_string(), stray: false, ..locked.ticket().clone() };
            locked.update(ticket, TicketWriteUrgency::Durable);
        }
        Some(address.clone())
    }

    /// The next ticket is for another host. `address` is `None` for the one in this process.
    pub fn move_to(&mut self, address: Option<Address>, key: Fingerprint) {
        (self.address, self.pin, self.search) = (address, Some(key), None);
    }

    /// Trusts `key` from now on. True if a ticket for that key has now been found.
    pub fn trust(&mut self, key: Fingerprint) -> bool {
        if std::mem::replace(&mut self.has_seen_key, true) {
            return false;
        }
        self.pin = Some(key);
        if let (Some(home), Some(address)) = (&self.home, &self.address) {
            self.warn("this host's key will not be remembered", home.remember_host(&address.endpoint(), key));
        }
        self.searches_again && self.find_ticket_or_warn()
    }

    /// Call it when the client stops. True if the session should start again, with another ticket or none.
    pub fn falls_back(&mut self, reason: &CloseReason, was_seated: bool) -> bool {
        let Some(locked) = &mut self.ticket else { return false };
        let search = self.search.as_mut().filter(|_| !was_seated);
        let fallback = search.map_or(TicketFallback::Stop, |search| search.after_refusal(reason, locked.ticket()));
        if reason.makes_ticket_stray() {
            locked.update(Ticket { stray: true, ..locked.ticket().clone() }, TicketWriteUrgency::Lazy);
        }
        if fallback == TicketFallback::Stop {
            return false;
        }
        self.ticket = None;
        self.find_ticket_or_warn() || fallback == TicketFallback::NextTicketOrJoin
    }

    fn find_ticket_or_warn(&mut self) -> bool {
        let searched = self.find_ticket();
        self.warn("no ticket was used", searched);
        self.ticket.is_some()
    }

    fn find_ticket(&mut self) -> Result<(), FileError> {
        let (Some(home), Some(search)) = (&self.home, &self.search) else { return Ok(()) };
        let (listed, unreadable) = home.tickets().list()?;
        self.warnings.extend(unreadable.iter().map(|error| format!("a ticket was passed over: {error}")));
        let hosted = std::cell::LazyCell::new(|| SaveDatabase::peek(&home.saves_dir()).unwrap_or_default());
        let is_hosted = |ticket: &Ticket| hosted.iter().any(|saved| ticket.run() == Some(saved.run));
        // The player's other window may still be dialling the router's old address.
        let is_stranded = |ticket: &Ticket| {
            let addresses = self.address.as_ref().zip(ticket.address.parse().ok());
            (!self.is_name_given || search.is_for(&ticket.holder.name))
                && addresses.is_some_and(|(new, old)| new.replaces(&old))
        };
        let candidates = candidates(&listed, is_hosted);
        let ranked = search.rank(
            self.pin,
            candidates.map(|it| TicketCandidate { in_use: it.in_use && !is_stranded(it.ticket), ..it }),
        );
        let claim = |listed: &ListedTicket| match listed.in_use {
            true => Some(home.tickets().take_over(listed)),
            false => home.tickets().claim(listed).transpose(),
        };
        let found = ranked.into_iter().find_map(claim).transpose()?;
        self.searches_again = found.is_none() && self.pin.is_none();
        found.into_iter().for_each(|locked| self.hold(locked));
        Ok(())
    }

    fn hold(&mut self, locked: LockedTicket) {
        self.pin = Some(locked.ticket().fingerprint);
        if let (Some(address), Ok(issued_at)) = (&mut self.address, locked.ticket().address.parse::<Address>()) {
            address.secret = address.secret.or(issued_at.secret);
        }
        self.ticket = Some(locked);
    }

    pub fn store(&mut self, holder: TicketBody, kind: TicketWriteUrgency) {
        if let Some(locked) = &mut self.ticket {
            return locked.update(Ticket { holder, ..locked.ticket().clone() }, kind);
        }
        let (Some(home), Some(fingerprint), false) = (&self.home, self.pin, self.cannot_write) else { return };
        let address = self.address.as_ref().map(Address::to_string).unwrap_or_default();
        let created = home.tickets().create(Ticket::new(address, fingerprint, holder), kind);
        self.ticket = self.warn("there is no ticket, so only the recovery code can bring this seat back", created);
        self.cannot_write = self.ticket.is_none();
    }

    pub fn discard(&mut self) {
        if let Some(locked) = self.ticket.take() {
            locked.discard();
        }
    }

    /// Stops using the ticket, and leaves it on the disk.
    pub fn release(&mut self) {
        (self.ticket, self.searches_again, self.cannot_write) = (None, false, false);
    }

    /// The player goes to another room of the same host. Only a seat that they asked for back has its ticket looked for.
    pub fn turn_to(&mut self, options: &JoinOptions) {
        self.release();
        let Some(address) = &mut self.address else { return };
        (address.room, address.secret) = (Some(options.room.clone()), options.invite);
        let search = || TicketSearch::new(address.endpoint(), Some(options.room.clone()), options.name.clone());
        self.search = (options.purpose == HelloPurpose::Reclaim).then(search);
        self.find_ticket_or_warn();
    }

    pub fn record(&mut self, run: RunRecord) {
        if let Some(records) = &self.records {
            self.warn("the run was not added to your record", records.add_run(run));
        }
    }

    pub fn feats(&mut self) -> Option<Feats> {
        let runs = self.records.as_ref()?.runs();
        Some(Feats::of(&self.warn("what your deeds opened is closed for now", runs).unwrap_or_default()))
    }

    pub fn add_to_codex(&mut self, seen: &Codex) {
        if let Some(records) = &self.records {
            self.warn("what you met was not added to your codex", records.add_to_codex(seen));
        }
    }

    pub fn own_pages(&mut self) -> Option<MenuData> {
        let read = self.records.as_ref().map(|records| records.runs().and_then(|runs| Ok((runs, records.codex()?))))?;
        let (records, codex) = self.warn("your records could not be shown", read)?;
        Some(MenuData { records, codex, now_unix: unix_now(), ..MenuData::default() })
    }

    fn warn<T>(&mut self, consequence: &str, result: Result<T, impl std::fmt::Display>) -> Option<T> {
        result.inspect_err(|error| self.warnings.push(format!("{consequence}: {error}"))).ok()
    }
}

/// A ticket with no address was issued by the player's own process.
fn candidates(
    listed: &[ListedTicket],
    is_hosted: impl Fn(&Ticket) -> bool,
) -> impl Iterator<Item = TicketCandidate<'_, &ListedTicket>> {
    listed.iter().map(move |handle @ ListedTicket { ticket, in_use, .. }| {
        let origin = match ticket.address.parse::<Address>() {
            Ok(address) => TicketOrigin::Remote(address.endpoint()),
            Err(_) => TicketOrigin::OwnProcess { is_hosted: is_hosted(ticket) },
        };
        TicketCandidate { handle, ticket, origin, in_use: *in_use }
    })
}
