//! What the host knows of one seat's client: when they last heard each other, and its commands.

use std::collections::VecDeque;
use std::time::Duration;

use super::replay::ReplaySender;
use super::sender::SenderToClient;
use super::token::TokenHash;
use crate::game::{Input, SeatId};
use crate::protocol::{
    COMMAND_LAPSES, Command, CommandSeq, INTERRUPTED_AFTER, InputPacket, LinkStats, Millis, Moment, PacketSeq,
    PlayerRequest, Rate, RateLimiter, TALK_RATE, Tick,
};

const MAX_WAITING_COMMANDS: usize = 16;
/// The round trip that a client reports is believed up to this.
const MAX_ROUND_TRIP: Duration = Duration::from_secs(1);
const REQUEST_RATE: Rate = Rate { burst: 20, one_every: Duration::from_millis(100) };
/// Link bars move in steps of this, so that they cost no bytes while all is well.
const QUIET_STEP_MS: u32 = 250;

pub(super) struct SeatConnection {
    pub token: TokenHash,
    /// `None` while there is no link. That alone is not absence: only silence is.
    pub sender: Option<SenderToClient>,
    /// The last moment at which each side heard the other.
    pub contact: Moment,
    /// Absence from before `contact`, which this process did not see.
    pub earlier_absence: Duration,
    /// The hello that bound the link.
    pub hello: PacketSeq,
    pub heard: LastHeardPacket,
    /// Whatever is stamped with an earlier tick was pressed before or during an outage.
    pub live_from: Tick,
    pub played: CommandSeq,
    accepted: CommandSeq,
    waiting: VecDeque<(CommandSeq, Input, Moment)>,
    round_trip: Millis,
    requests: RateLimiter,
    talk: RateLimiter,
}

#[derive(Clone, Copy, Default)]
pub(super) struct LastHeardPacket {
    pub seq: PacketSeq,
    pub at: Moment,
}

impl SeatConnection {
    pub fn new(token: TokenHash, now: Moment, earlier_absence: Duration) -> Self {
        Self {
            token,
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

    /// `None` while the seat has no link.
    pub fn replay(&mut self) -> Option<&mut ReplaySender> {
        Some(&mut self.sender.as_mut()?.replay)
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

    /// At most one step and one action, in the order given.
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

    pub fn may_ask(&mut self, request: Option<&PlayerRequest>, now: Moment) -> bool {
        // Twice the client's own limit, so that lines bunched up by the network still pass.
        let talk_rate = Rate { burst: 2 * TALK_RATE.burst, ..TALK_RATE };
        self.requests.allows(REQUEST_RATE, now)
            && (!request.is_some_and(PlayerRequest::is_talk) || self.talk.allows(talk_rate, now))
    }

    pub fn report(&self, seat: SeatId, now: Moment) -> LinkStats {
        let quiet = Millis::from(self.silence(now).min(INTERRUPTED_AFTER));
        LinkStats { seat, round_trip: self.round_trip, quiet: Millis(quiet.0 / QUIET_STEP_MS * QUIET_STEP_MS) }
    }
}
