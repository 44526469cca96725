//! The parts of a scene that are not its view.

use super::kinds::{Pos, Seat};

structs! {
    SceneRest { roster: Roster, links: Links, last_event: u32 }
    Roster {
        rules: Rules, capacity: u8, members: Vec<Member>, halt: Option<Halt>, barrier_ends: Option<u32>,
        autostart: Option<u8>, votes: Vec<Vote>, pings: Vec<Ping>,
    }
    Rules { set: RuleSet, grace: u32, absent: AbsencePolicy, on_expiry: ExpiryPolicy }
    Member { seat: Seat, name: String, presence: Presence, ready: bool, opener: bool, allowance: u32 }
    Absence { since: u32, deadline: Option<u32>, on_purpose: bool, awaited: bool }
    Vote { motion: Motion, yes: Vec<Seat>, no: Vec<Seat>, needed: u8, closes: u32 }
    Ping { seat: Seat, pos: Pos, until: u32 }
    Links { seats: Vec<LinkReport>, not_saving: bool }
    LinkReport { seat: Seat, round_trip: u32, quiet: u32 }
}

enums! {
    RuleSet { Strict, Raid, #[serde(other)] Coop }
    AbsencePolicy { Stand, Withdraw, Pause, #[serde(other)] Autopilot }
    ExpiryPolicy { Retire, #[serde(other)] Keep }
    Presence { Connected, Away(Absence), Bot, Vacant }
    #[serde(tag = "kind")]
    Halt { CountIn { until: u32 }, Gathering, Resting, #[serde(other)] Paused }
    #[serde(tag = "kind")]
    Motion { StopWaiting { seat: Seat }, Hold { seat: Seat }, Kick { seat: Seat }, GiveUp }
}
