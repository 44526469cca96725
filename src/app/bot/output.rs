//! What a bot prints. Scripts depend on every name here.

use serde::Serialize;
use serde_json::{Value, json};

use crate::app::session::ClientSession;
use crate::app::words::{phase_word, presence_word};
use crate::client::{ClientReport, LinkState, SeatView, objective_sentence};
use crate::game::{Descent, Hero, Pos, Purchase, SeatId, Terrain, Tile};
use crate::protocol::{Event, EventKind, EventSeq, HaltReason, Moment, OwnHostStatus, Presence, Term, Tick, view_hash};

const VERSION: u32 = 1;
/// How many tiles of ground a view shows on each side of the character.
const GROUND_RADIUS: i16 = 12;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum BotJsonLine {
    Joined {
        seat: SeatId,
        resumed: bool,
        version: u32,
    },
    Link(BotJsonLinkState),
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
    Error {
        line: u64,
        message: String,
    },
}

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub(super) enum BotJsonLinkState {
    Live,
    Interrupted { seconds_left: u64, cause: &'static str },
    Reserved { seconds_left: u64, cause: &'static str },
    Failed { reason: &'static str, message: String },
    Closed { reason: &'static str, message: String },
}

impl BotJsonLinkState {
    fn of(state: &LinkState, now: Moment) -> Option<Self> {
        Some(match state {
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
            LinkState::Closed(end) => Self::Closed { reason: end.code(), message: end.sentence() },
        })
    }
}

impl BotJsonLine {
    pub fn of(report: &ClientReport, session: &ClientSession) -> Option<Self> {
        Some(match report {
            &ClientReport::Joined { seat, resumed } => Self::Joined { seat, resumed, version: VERSION },
            ClientReport::InviteChanged => return None,
            ClientReport::Link(state) => Self::Link(BotJsonLinkState::of(state, session.clock().now())?),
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
                let view = &session.state().seated.as_ref()?.scene.view;
                Self::Frame { tick, hash: format!("{:016x}", view_hash(view)) }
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

    /// Spells out the fields that have one-letter names on the wire.
    pub fn view(SeatView { seat, scene, terrain, predicted, .. }: &SeatView) -> Self {
        let view = &scene.view;
        let crew = each(&scene.roster.members, |member| {
            let left = if let Presence::Away(absence) = member.presence { absence.time_left(scene.tick) } else { None };
            let (state, seconds_left) = (presence_word(member.presence), left.map(|left| left.as_secs()));
            json!({
                "seat": member.seat, "name": member.name, "state": state, "ready": member.ready,
                "seconds_left": seconds_left, "joining": member.briefing.is_some(),
            })
        });
        let corner = Pos::new(predicted.x.saturating_sub(GROUND_RADIUS), predicted.y.saturating_sub(GROUND_RADIUS));
        Self::View(json!({
            "tick": scene.tick,
            "seat": seat,
            "phase": phase_word(view.progress.phase),
            "objective": objective_sentence(scene, *seat),
            "saving": !scene.links.not_saving,
            "cut_off": scene.roster.halt == Some(HaltReason::CutOff),
            "crew": crew,
            "votes": scene.roster.votes,
            "mode": view.mode(),
            "seed": scene.roster.seed.map(|seed| seed.to_string()),
            "lobby": scene.roster.lobby,
            "pings": scene.roster.pings,
            "fork": each(&scene.roster.fork, |(seat, long_way)| json!({ "seat": seat, "long_way": long_way })),
            "report": scene.roster.report,
            "descent": view.descent.as_ref().map(|it| descent(it, view.hero(*seat))),
            "progress": view.progress,
            "cart": view.cart,
            "heroes": view.heroes,
            "enemies": each(&view.enemies, |it| json!({
                "id": it.id, "kind": it.kind, "pos": it.pos, "health_percent": it.health_percent,
                "statuses": it.statuses, "trait": it.elite_trait, "facing": it.facing,
            })),
            "pickups": each(&view.pickups, |it| json!({ "id": it.id, "loot": it.loot, "pos": it.pos })),
            "warnings": each(&view.warnings, |it| json!({ "id": it.id, "area": it.area, "strikes": it.strikes })),
            "fixtures": each(&view.fixtures, |it| json!({ "id": it.id, "kind": it.kind, "pos": it.pos })),
            "ground": { "map": terrain.name, "corner": corner, "rows": ground(terrain, corner) },
        }))
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec(self).expect("every key is a string");
        bytes.push(b'\n');
        bytes
    }
}

/// What a choice would do comes with it in words, as it does on the screen.
fn descent(Descent { mine, sites, patches, flashes }: &Descent, me: Option<&Hero>) -> Value {
    let offer = me.and_then(|me| me.build.offer).into_iter().flatten();
    let offer = offer.map(|relic| json!({ "relic": relic, "title": relic.title(), "line": relic.blurb() }));
    let shop = mine.camp.as_ref().map(|camp| {
        let fittings = each(&camp.stock, |it| json!({ "fitting": it, "price": it.row().price, "line": it.blurb() }));
        json!({ "fittings": fittings, "repair": Purchase::Repair.price(), "reroll": Purchase::Reroll.price() })
    });
    json!({
        "mine": mine,
        "offer": offer.collect::<Vec<_>>(),
        "shop": shop,
        "sites": each(sites, |it| json!({
            "id": it.id, "kind": it.kind, "pos": it.pos, "used": it.is_used, "line": it.kind.blurb(),
        })),
        "patches": each(patches, |it| json!({
            "id": it.id, "kind": it.kind, "pos": it.pos, "until": it.until, "owner": it.owner,
        })),
        "flashes": each(flashes, |it| json!({
            "id": it.id, "look": it.look, "began": it.began, "pos": it.pos, "radius": it.radius,
            "reaches": it.reaches, "seat": it.seat, "relic": it.relic, "fitting": it.fitting,
        })),
    })
}

fn each<T>(list: &[T], shape: impl Fn(&T) -> Value) -> Vec<Value> {
    list.iter().map(shape).collect()
}

/// In the marks that map files use.
fn ground(terrain: &Terrain, corner: Pos) -> Vec<String> {
    let mark = |x, y| match terrain.tile(Pos::new(corner.x.saturating_add(x), corner.y.saturating_add(y))) {
        Tile::Wall => '#',
        Tile::Floor => '.',
        Tile::Rail => '=',
        Tile::Water => '~',
        Tile::Embers => '^',
        Tile::Chasm => ':',
    };
    (0..=2 * GROUND_RADIUS).map(|y| (0..=2 * GROUND_RADIUS).map(|x| mark(x, y)).collect()).collect()
}
