//! What a bot prints. Scripts depend on every name here.

use serde::Serialize;
use serde_json::{Value, json};

use crate::client::{ClientReport, ClientState, LinkState};
use crate::game::SeatId;
use crate::protocol::{Event, EventKind, EventSeq, Moment, OwnHostStatus, RoomName, Term, Tick, view_hash};

const VERSION: u32 = 1;

#[derive(Serialize, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ScriptLine {
    Joined {
        seat: SeatId,
        resumed: bool,
        version: u32,
    },
    Watching {
        room: RoomName,
        version: u32,
    },
    Link(ScriptLinkState),
    Event {
        seq: EventSeq,
        tick: Tick,
        text: String,
        what: Value,
        who: Option<SeatId>,
        other: Option<SeatId>,
    },
    Recap {
        away_ms: u128,
        lines: Vec<String>,
    },
    Frame {
        tick: Tick,
        hash: String,
        age_ms: u128,
    },
    ReplayFrame {
        tick: Tick,
        hash: String,
    },
    ReplayEnd {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        missing: Vec<String>,
    },
    Successors {
        seats: Vec<SeatId>,
        armed: bool,
    },
    HostMoved {
        seat: Option<SeatId>,
        term: Term,
        undone_ms: u128,
    },
    MayCarryOn,
    OtherCopy {
        seat: Option<SeatId>,
    },
    View(Value),
    RecoveryCode {
        code: String,
    },
    Waited {
        clock_ms: u128,
    },
    Error {
        line: u64,
        reason: OrderErrorReason,
        message: String,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OrderErrorReason {
    Unreadable,
    Offline,
    NoEffect,
}

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum ScriptLinkState {
    Live,
    Interrupted {
        seconds_left: u64,
        cause: &'static str,
    },
    Reserved {
        seconds_left: u64,
        cause: &'static str,
    },
    Failed {
        reason: &'static str,
        message: String,
    },
    /// A bot ends with its run, so no view could bring it the report.
    Closed {
        reason: &'static str,
        message: String,
        report: Value,
    },
}

impl ScriptLinkState {
    fn of(link: &LinkState, state: &ClientState, now: Moment) -> Option<Self> {
        Some(match link {
            LinkState::Connecting { .. } => return None,
            LinkState::Live => Self::Live,
            LinkState::Interrupted(outage) => {
                Self::Interrupted { seconds_left: outage.time_left(now).as_secs(), cause: outage.cause.into() }
            }
            LinkState::Reserved(outage) => {
                Self::Reserved { seconds_left: outage.time_left(now).as_secs(), cause: outage.cause.into() }
            }
            LinkState::Overdue(_) => Self::Failed {
                reason: "overdue",
                message: "The countdown ran out without contact. Only the host can say that the seat is gone, \
                          so the ticket is kept and attempts go on."
                    .to_owned(),
            },
            LinkState::Closed(end) if end.is_failure() => Self::Failed { reason: end.code(), message: end.sentence() },
            LinkState::Closed(end) => {
                let report = json!(state.seated.as_ref().and_then(|seated| seated.scene.roster.report.as_ref()));
                Self::Closed { reason: end.code(), message: end.sentence(), report }
            }
        })
    }
}

impl ScriptLine {
    pub(super) fn of(report: &ClientReport, state: &ClientState, now: Moment) -> Option<Self> {
        Some(match report {
            &ClientReport::Joined { seat, resumed } => Self::Joined { seat, resumed, version: VERSION },
            ClientReport::Watching(room) => Self::Watching { room: room.clone(), version: VERSION },
            ClientReport::InviteChanged | ClientReport::Hall => return None,
            ClientReport::Link(link) => Self::Link(ScriptLinkState::of(link, state, now)?),
            ClientReport::Event(told) => {
                let Event { seq, tick, ref what, ref who, ref other } = told.event;
                let what = match what {
                    EventKind::Game(kind) => json!(kind),
                    EventKind::Crew(kind) => json!(kind),
                };
                let [who, other] = [who, other].map(|person| person.as_ref().map(|person| person.seat));
                Self::Event { seq, tick, text: told.text.clone(), what, who, other }
            }
            ClientReport::Recap(recap) => {
                let lines = recap.lines.iter().map(|line| line.text.clone()).collect();
                Self::Recap { away_ms: recap.away.as_millis(), lines }
            }
            &ClientReport::Frame(tick) => {
                let seated = state.seated.as_ref()?;
                let hash = format!("{:016x}", view_hash(&seated.scene.view));
                Self::Frame { tick, hash, age_ms: seated.age(now).as_millis() }
            }
            &ClientReport::ReplayFrame(tick, hash) => Self::ReplayFrame { tick, hash: format!("{hash:016x}") },
            ClientReport::Successors { seats, armed } => Self::Successors { seats: seats.clone(), armed: *armed },
            &ClientReport::HostMoved { seat, term, undone } => {
                Self::HostMoved { seat, term, undone_ms: undone.as_millis() }
            }
            ClientReport::OwnHost(OwnHostStatus::Standby { may_carry_on: true }) => Self::MayCarryOn,
            &ClientReport::OwnHost(OwnHostStatus::HasRival(seat)) => Self::OtherCopy { seat },
            ClientReport::OwnHost(_) => return None,
            ClientReport::ReplayEnd(missing) => Self::ReplayEnd { missing: missing.clone() },
        })
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec(self).expect("every key is a string");
        bytes.push(b'\n');
        bytes
    }
}
