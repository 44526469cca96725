//! When a player's requests to the room are held back, and when one is repeated.

use super::{EventLine, LineTone};
use crate::protocol::{
    COMMAND_LAPSES, ChatLine, CrewEventKind, Event, EventKind, EventSeq, Moment, PlayerRequest, RateLimiter, TALK_RATE,
    TICK, Tick, ToHost,
};

#[derive(Default)]
pub(super) struct RequestPacer {
    talk: RateLimiter,
    repeat_autopilot_at: Option<Moment>,
}

/// A line for the feed that is no event of the run.
pub(super) fn not_sent(why: &str, tick: Tick) -> EventLine {
    let text = format!("Not sent: {why}.");
    let what = EventKind::Crew(CrewEventKind::Said { text: ChatLine::new(&text) });
    EventLine { event: Event { seq: EventSeq(0), tick, what, who: None, other: None }, text, tone: LineTone::Link }
}

impl RequestPacer {
    /// The message for a request made while looking at `tick`, or the line which tells the player that it is not sent.
    pub fn message(&mut self, request: PlayerRequest, tick: Tick, now: Moment) -> Result<ToHost, Box<EventLine>> {
        if !request.is_talk() || self.talk.allows(TALK_RATE, now) {
            return Ok(ToHost::Ask { request, tick });
        }
        Err(not_sent("that was too many at once. Wait a second", tick).into())
    }

    /// A command that is still on its way takes the character back, so the autopilot is asked for again after it.
    pub fn repeat_autopilot(&mut self, now: Moment) {
        self.repeat_autopilot_at = Some(now + COMMAND_LAPSES + TICK);
    }

    pub fn cancel_repeat(&mut self) {
        self.repeat_autopilot_at = None;
    }

    pub fn take_due_repeat(&mut self, now: Moment) -> Option<PlayerRequest> {
        self.repeat_autopilot_at.take_if(|due| *due <= now).map(|_| PlayerRequest::Autopilot(true))
    }
}
