//! What the host knows of one seat's client: when they last heard each other, and its commands.

use std::collections::VecDeque;
use std::time::Duration;

use super::sender::SenderToClient;
use super::token::TokenHash;
use crate::game::{Input, SeatId};
use crate::protocol::{
    COMMAND_LAPSES, Command, CommandSeq, Frame, INTERRUPTED_AFTER, InputPacket, LinkId, LinkStats, Millis, Moment,
    PacketSeq, PlayerRequest, Rate, RateLimiter, TALK_RATE, Tick,
};

const MAX_WAITING_COMMANDS: usize = 16;
/// The round trip that a client reports is believed up to this.
const MAX_ROUND_TRIP: Duration = Duration::from_secs(1);
const REQUEST_RATE: Rate = Rate { burst: 20, one_every: Duration::from_millis(100) };
/// Link bars move in steps of this, so that they cost no bytes while all is well.
const QUIET_STEP_MS: u32 = 250;
/// A dead process's hello can arrive for this long: a little over the limits on a handshake and on its hello.
const HELLO_OUTLIVES_PROCESS: Duration = Duration::from_secs(10);

pub(super) struct SeatConnection {
    token: TokenHash,
    first_bound: Option<Moment>,
    /// Its process took the seat over here, with its first welcome.
    pub is_new_process: bool,
    /// `None` while there is no link. That alone is not absence: only silence is.
    sender: Option<SenderToClient>,
    /// The last moment at which each side heard the other.
    contact: Moment,
    /// Absence from before `contact`, which this process did not see.
    earlier_absence: Duration,
    /// The hello that bound the link.
    hello: PacketSeq,
    heard: LastHeardPacket,
    /// Whatever is stamped with an earlier tick was pressed before or during an outage.
    live_from: Tick,
    played: CommandSeq,
    accepted: CommandSeq,
    waiting: VecDeque<(CommandSeq, Input, Moment)>,
    round_trip: Millis,
    requests: RateLimiter,
    talk: RateLimiter,
}

#[derive(Clone, Copy, Default)]
struct LastHeardPacket {
    seq: PacketSeq,
    at: Moment,
}

impl SeatConnection {
    pub fn new(token: TokenHash, now: Moment, earlier_absence: Duration) -> Self {
        Self {
            token,
            first_bound: None,
            is_new_process: false,
            sender: None,
            contact: now,
            earlier_absence,
            hello: PacketSeq::default(),
            heard: LastHeardPacket::default(),
            live_from: Tick::default(),
            played: CommandSeq::default(),
            accepted: CommandSeq::default(),
            waiting: VecDeque::new(),
            round_trip: Millis::default(),
            requests: RateLimiter::default(),
            talk: RateLimiter::default(),
        }
    }

    pub fn token(&self) -> TokenHash {
        self.token
    }

    pub fn link(&self) -> Option<LinkId> {
        self.sender().map(SenderToClient::link)
    }

    pub fn sender(&self) -> Option<&SenderToClient> {
        self.sender.as_ref()
    }

    pub fn sender_mut(&mut self) -> Option<&mut SenderToClient> {
        self.sender.as_mut()
    }

    /// Whether a hello of the same process was overtaken by the one that bound the present link.
    pub fn has_later_hello_than(&self, hello: PacketSeq) -> bool {
        hello <= self.hello
    }

    /// Whether its process came so lately that another's hello may be a late one, from the launch before.
    pub fn is_newly_bound(&self, now: Moment) -> bool {
        self.first_bound.is_some_and(|bound| now.since(bound) < HELLO_OUTLIVES_PROCESS)
    }

    pub fn bind(&mut self, sender: SenderToClient, hello: PacketSeq, now: Moment) {
        self.first_bound.get_or_insert(now);
        (self.sender, self.hello, self.heard) = (Some(sender), hello, LastHeardPacket { seq: hello, at: now });
    }

    pub fn unlink(&mut self, link: LinkId) {
        self.sender.take_if(|sender| sender.link() == link);
    }

    /// Notes an input packet, and returns how long it is since the one before. `None` if a later one came first.
    pub fn hear(&mut self, packet: &InputPacket, now: Moment) -> Option<Duration> {
        if packet.seq <= self.heard.seq {
            return None;
        }
        let last = std::mem::replace(&mut self.heard, LastHeardPacket { seq: packet.seq, at: now });
        self.sender.iter_mut().for_each(|sender| sender.acknowledge(packet, now));
        Some(now.since(last.at))
    }

    /// The player is back, and is about to be shown `tick`.
    pub fn go_live_from(&mut self, tick: Tick) {
        self.live_from = tick;
    }

    /// Whether a client that holds `tick` has seen that it is back.
    pub fn has_seen_return(&self, tick: Option<Tick>) -> bool {
        tick > Some(self.live_from)
    }

    /// The host itself stood still for `stall`. That time does not count as this player's silence.
    pub fn discount_stall(&mut self, stall: Duration, now: Moment) {
        self.contact = now.min(self.contact + stall);
    }

    pub fn played(&self) -> CommandSeq {
        self.played
    }

    /// A frame without its view. `played` is the last command in the snapshot that it will carry.
    pub fn frame_header(&self, played: CommandSeq, now: Moment) -> Frame {
        // The snapshot may date from the seat's previous client, whose commands had other numbers.
        let (played, held) = (played.min(self.played), now.since(self.heard.at).into());
        Frame { echo: self.heard.seq, held, played, ..Frame::default() }
    }

    pub fn silence(&self, now: Moment) -> Duration {
        now.since(self.contact) + self.earlier_absence
    }

    pub fn touch(&mut self, contact: Moment) {
        (self.contact, self.earlier_absence) = (self.contact.max(contact), Duration::ZERO);
    }

    pub fn take_commands(&mut self, input_packet: &InputPacket, now: Moment, tick: Tick) {
        let round_trip = input_packet.round_trip.duration().min(MAX_ROUND_TRIP);
        // Jitter of a few milliseconds is not worth a change in everyone's view.
        if input_packet.round_trip.0.abs_diff(self.round_trip.0) > 4 + self.round_trip.0 / 8 {
            self.round_trip = Millis(input_packet.round_trip.0.min(9_999));
        }
        let oldest = self.live_from.max(tick - (INTERRUPTED_AFTER + round_trip));
        for &Command { number, tick, input } in &input_packet.commands {
            if number > self.accepted && self.waiting.len() < MAX_WAITING_COMMANDS {
                self.accepted = number;
                self.waiting.push_back((number, if tick >= oldest { input } else { Input::default() }, now));
            }
        }
    }

    /// A tick's input is at most one step and one action, in the order given.
    pub fn next_input(&mut self, now: Moment, can_step: bool) -> Input {
        let mut input = Input::default();
        while let Some(&(number, mut command, arrived)) = self.waiting.front() {
            if now.since(arrived) > COMMAND_LAPSES {
                command.step = None;
            }
            let step_waits = command.step.is_some() && (input.step.is_some() || !can_step);
            if step_waits || command.action.is_some() && input.action.is_some() {
                break;
            }
            input = Input { step: input.step.or(command.step), action: input.action.or(command.action) };
            self.played = number;
            self.waiting.pop_front();
        }
        input
    }

    pub fn discard_commands(&mut self) {
        self.waiting.clear();
        self.played = self.accepted;
    }

    /// `tick` is the view that the player was looking at.
    pub fn may_ask(&mut self, request: &PlayerRequest, tick: Tick, now: Moment) -> bool {
        // The limit is twice the client's own, so that lines bunched up by the network still pass.
        let talk_rate = Rate { burst: 2 * TALK_RATE.burst, ..TALK_RATE };
        tick >= self.live_from
            && self.requests.allows(REQUEST_RATE, now)
            && (!request.is_talk() || self.talk.allows(talk_rate, now))
    }

    pub fn may_ask_for_chart(&mut self, now: Moment) -> bool {
        self.requests.allows(REQUEST_RATE, now)
    }

    pub fn report(&self, seat: SeatId, now: Moment) -> LinkStats {
        let quiet = Millis::from(self.silence(now).min(INTERRUPTED_AFTER));
        LinkStats { seat, round_trip: self.round_trip, quiet: Millis(quiet.0 / QUIET_STEP_MS * QUIET_STEP_MS) }
    }
}
