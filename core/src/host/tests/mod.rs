//! What a scenario cannot show: the host's writes, its notices, several rooms, and its owner's orders.

mod admin;
mod admission;
mod community;
mod hand_over;
mod identity;
mod lifecycle;
mod lobby;
mod privacy;
mod sanctions;
mod saving;
mod seat_search;
mod watchers;

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::time::Duration;

use super::*;
use crate::protocol::*;

const HOUR: Duration = Duration::from_secs(60 * 60);

/// A host with a disk that answers at once, unless a test says otherwise.
struct TestHost {
    host: Host,
    now: Moment,
    save: SaveContents,
    /// `None` leaves writes, or syncs, unanswered.
    writes: Option<Result<(), String>>,
    syncs: Option<Result<(), String>>,
    unanswered: Vec<HostOutput>,
    written: Vec<SaveOp>,
    notices: Vec<HostNotice>,
    sent: BTreeMap<LinkId, Vec<ToClient>>,
    last_link: LinkId,
    /// What its clients say in their hellos.
    client: ClientTraits,
    player: Option<PlayerProof>,
    purpose: HelloPurpose,
    prefers_hall: bool,
}

fn config() -> HostConfig {
    let boot = Some(BootId("first".into()));
    HostConfig { hash_cost: HashCost::TRIVIAL, boot, ..HostConfig::new(Secret([1; 32])) }
}

fn room(name: &str) -> RoomName {
    name.parse().unwrap()
}

fn join(secret: u8) -> SeatClaim {
    SeatClaim::Join {
        secret: Secret([secret; 32]),
        name: Name::new("Ana"),
        class: None,
        invite: None,
        password: None,
        last_token: None,
    }
}

const HOST_KEY: Fingerprint = Fingerprint([9; 16]);

/// A newcomer called P1, P2 and so on.
fn named(number: u8) -> SeatClaim {
    showing(number, None, None)
}

fn showing(number: u8, invite: Option<RoomSecret>, password: Option<&str>) -> SeatClaim {
    let (name, password) = (Name::new(&format!("P{number}")), password.map(Password::new));
    SeatClaim::Join { secret: Secret([number; 32]), name, class: None, invite, password, last_token: None }
}

fn with_password(text: &str) -> HostConfig {
    let password = Some(SlowHash::new(text.as_bytes(), Secret([1; 16]), HashCost::TRIVIAL));
    HostConfig { password, rooms: 20, ..config() }
}

fn return_with(welcome: &Welcome) -> SeatClaim {
    SeatClaim::Return {
        run: welcome.run,
        token: welcome.token,
        cursor: welcome.cursor,
        terrain: None,
        epoch_ends: Vec::new(),
        holder: TokenHolder { name: Name::new("Ana"), class: None, invite: None, recovered_by: None },
    }
}

impl TestHost {
    fn new(config: HostConfig) -> Self {
        Self::on(SaveContents::default(), config, ResumePolicy::All)
    }

    fn on(save: SaveContents, config: HostConfig, policy: ResumePolicy) -> Self {
        let entropy = Secret::derive("test", &[&save.runs.len().to_le_bytes()]);
        let mut host = Host::new(config, entropy);
        host.restore(save.clone(), policy, Moment::default());
        let (now, unanswered, written, notices, sent, client, player, purpose, prefers_hall) = Default::default();
        let (writes, syncs, last_link) = (Some(Ok(())), Some(Ok(())), LinkId(0));
        let mut started = Self {
            host,
            now,
            save,
            writes,
            syncs,
            unanswered,
            written,
            notices,
            sent,
            last_link,
            client,
            player,
            purpose,
            prefers_hall,
        };
        started.carry_out();
        started
    }

    fn tick(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.wait(TICK);
        }
    }

    fn wait(&mut self, span: Duration) {
        self.now = self.now + span;
        self.host.tick(self.now);
        self.carry_out();
    }

    fn carry_out(&mut self) {
        let mut outputs = std::mem::take(&mut self.unanswered);
        outputs.extend(self.host.outputs());
        while !outputs.is_empty() {
            outputs.into_iter().for_each(|output| self.handle(output));
            outputs = self.host.outputs();
        }
    }

    fn handle(&mut self, output: HostOutput) {
        match (output, self.writes.clone(), self.syncs.clone()) {
            (HostOutput::Send(link, _, bytes), ..) => {
                self.sent.entry(link).or_default().push(ToClient::decode(&bytes).unwrap())
            }
            (HostOutput::Save(batch, ops), Some(result), _) => {
                ops.into_iter().filter(|_| result.is_ok()).for_each(|op| self.write(op));
                self.host.saved(batch, result, self.now);
            }
            (HostOutput::Sync(batch), Some(_), Some(result)) => self.host.synced(batch, result, self.now),
            (HostOutput::Hash(job), ..) => self.host.hashed(job.run(), self.now),
            (HostOutput::Notice(notice), ..) => self.notices.push(notice),
            (HostOutput::Close(_), ..) => {}
            (output, ..) => self.unanswered.push(output),
        }
    }

    fn write(&mut self, op: SaveOp) {
        self.written.push(op.clone());
        match op {
            SaveOp::Checkpoint { run, summary, bytes } => {
                self.save.runs.retain(|stored| stored.run != run);
                self.save.runs.push(StoredRun::new(run, summary, bytes));
            }
            SaveOp::Journal { run, bytes } => {
                self.save.runs.iter_mut().find(|it| it.run == run).unwrap().journal.push(bytes)
            }
            SaveOp::Delete { run } => self.save.runs.retain(|stored| stored.run != run),
            SaveOp::State(state) => self.save.state = state,
        }
    }

    /// A new process says hello from this address, and again if it is asked to.
    fn hello_from(&mut self, from: Ipv4Addr, name: &str, claim: SeatClaim) -> LinkId {
        let process = ProcessId(self.now.0.as_millis() as u64 + (self.last_link.0 + 1) * 7_717);
        let link = self.hello_once((process, None), from, name, claim.clone());
        match self.sent.get(&link).and_then(|sent| sent.first()) {
            Some(&ToClient::AskAgain { holder }) => self.hello_once((process, Some(holder)), from, name, claim),
            _ => link,
        }
    }

    /// Says hello on a new link, and runs three ticks.
    fn hello_once(
        &mut self,
        (process, ousts): (ProcessId, Option<ProcessId>),
        from: Ipv4Addr,
        name: &str,
        claim: SeatClaim,
    ) -> LinkId {
        self.last_link.0 += 1;
        let link = self.last_link;
        let hello = Hello {
            version: VERSION,
            room: room(name),
            process,
            seq: PacketSeq(1),
            claim,
            client: self.client,
            player: self.player,
            is_new_player: false,
            ousts,
            is_redial: false,
            purpose: self.purpose,
            prefers_hall: self.prefers_hall,
        };
        self.host.opened(link, Peer::Remote(from.into()), self.now);
        self.host.received(link, &encode(&ToHost::Hello(hello.into())), self.now);
        self.tick(3);
        link
    }

    /// The welcome, or the reason for the refusal.
    fn hello(&mut self, name: &str, claim: SeatClaim) -> Result<Welcome, Refusal> {
        let link = self.hello_from(Ipv4Addr::LOCALHOST, name, claim);
        self.answer(link)
    }

    fn answer(&self, link: LinkId) -> Result<Welcome, Refusal> {
        match self.sent.get(&link).and_then(|sent| sent.first()) {
            Some(ToClient::Welcome(welcome)) => Ok(welcome.clone()),
            Some(ToClient::Refused { refusal, .. }) => Err(refusal.clone()),
            other => panic!("the first message was {other:?}"),
        }
    }

    /// A host with several rooms that lets anyone in.
    fn public(config: HostConfig) -> Self {
        Self::new(HostConfig { is_public: true, rooms: 20, ..config }).with_address()
    }

    fn with_address(mut self) -> Self {
        self.host.set_address(MachineAddress { key: HOST_KEY, socket: (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into() });
        self
    }

    /// A hello from the stranger with this number, who has a key and an address of their own.
    fn stranger(&mut self, number: u8, purpose: HelloPurpose, room: &str, claim: SeatClaim) -> LinkId {
        (self.player, self.purpose) = (PlayerProof::sign(&Secret([number; 32]), HOST_KEY), purpose);
        self.hello_from(Ipv4Addr::new(198, 51, 100, number), room, claim)
    }

    fn seat(&mut self, number: u8, room: &str) -> (LinkId, Welcome) {
        let link = self.stranger(number, HelloPurpose::Play, room, named(number));
        (link, self.answer(link).unwrap())
    }

    fn hall(&mut self, number: u8) -> Hall {
        let link = self.stranger(number, HelloPurpose::Browse, "main", named(number));
        let ToClient::Hall(hall) = &self.sent[&link][0] else { panic!("{:?}", self.sent[&link]) };
        (**hall).clone()
    }

    /// The last refusal that a link was sent.
    fn refusal(&self, link: LinkId) -> Option<Refusal> {
        let sent = self.sent.get(&link)?.iter().rev();
        sent.filter_map(|it| if let ToClient::Refused { refusal, .. } = it { Some(refusal.clone()) } else { None })
            .next()
    }

    fn say(&mut self, link: LinkId, message: ToHost) {
        self.host.received(link, &encode(&message), self.now);
        self.tick(2);
    }

    fn request(&mut self, link: LinkId, request: PlayerRequest) {
        self.say(link, ToHost::Ask { request, tick: Tick(u32::MAX) });
    }

    /// The link's client answers its first frame, so that the host does not hold its events back.
    fn acknowledge(&mut self, link: LinkId) {
        let packet = InputPacket { seq: PacketSeq(2), echo: Some(Millis(0)), ..InputPacket::default() };
        self.host.received(link, &encode(&ToHost::Input(packet)), self.now);
    }

    /// Every client goes silent, until the host has noticed and has nothing left to do.
    fn drop_everyone(&mut self) {
        (1..=self.last_link.0).for_each(|link| self.host.closed(LinkId(link)));
        self.tick(70);
        assert!(self.host.is_idle());
    }

    fn stop(mut self, mode: HostStopMode) -> SaveContents {
        let host = std::mem::replace(&mut self.host, Host::new(config(), Secret([0; 32])));
        host.stop(mode, self.now).into_iter().for_each(|output| self.handle(output));
        self.save
    }

    fn events(&self, link: LinkId) -> Vec<Event> {
        let batches = self.sent[&link]
            .iter()
            .filter_map(|it| if let ToClient::Events(events) = it { Some(events) } else { None });
        batches.flatten().cloned().collect()
    }
}

/// A save with one run that its host closed, and the welcome to its seat.
fn closed_save() -> (SaveContents, Welcome) {
    let mut host = TestHost::new(HostConfig { autostart: Some(1), ..config() });
    let welcome = host.hello("main", join(1)).unwrap();
    (host.stop(HostStopMode::Close), welcome)
}

/// The checkpoint with one of its top-level fields changed.
fn with_field(stored: &StoredRun, name: &str, value: u8) -> StoredRun {
    let mut bytes = inflate(&stored.checkpoint, usize::MAX).unwrap();
    let at = bytes.windows(name.len()).position(|window| window == name.as_bytes()).unwrap();
    bytes[at + name.len()] = value;
    StoredRun { checkpoint: deflate(&bytes).into(), ..stored.clone() }
}
