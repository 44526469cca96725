//! When a player's requests to the room are held back, and when one is repeated.

use super::{EventLine, LineTone};
use crate::game::GameEventKind;
use crate::protocol::{
    COMMAND_LAPSES, Event, EventKind, EventSeq, Moment, PlayerRequest, RateLimiter, TALK_RATE, TICK, Tick, ToHost,
};

#[derive(Default)]
pub(super) struct RequestPacer {
    talk: RateLimiter,
    repeat_autopilot_at: Option<Moment>,
}

impl RequestPacer {
    /// The message for a request made while looking at `tick`, or the line which tells the player that it is not sent.
    pub fn message(&mut self, request: PlayerRequest, tick: Tick, now: Moment) -> Result<ToHost, Box<EventLine>> {
        if !request.is_talk() || self.talk.allows(TALK_RATE, now) {
            return Ok(ToHost::Ask { request, tick });
        }
        let text = "Not sent: that was too many at once. Wait a second.".to_owned();
        let what = EventKind::Game(GameEventKind::Hint { text: text.clone() });
        let event = Event { seq: EventSeq(0), tick, what, who: None, other: None };
        Err(Box::new(EventLine { event, text, tone: LineTone::Hint }))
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
