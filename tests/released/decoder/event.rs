//! The run's log.

use super::kinds::*;
use super::roster::{AbsencePolicy, ExpiryPolicy, Motion};

structs! {
    Event {
        seq: u32, tick: u32, what: Happening,
        #[serde(skip_serializing_if = "Option::is_none")] who: Option<Person>,
        #[serde(skip_serializing_if = "Option::is_none")] other: Option<Person>,
    }
    Person { seat: Seat, name: String }
}

enums! {
    Happening { Game(Deed), Crew(CrewNews) }
    #[serde(tag = "kind")]
    Deed {
        MapBegan { name: String }, CampReached { ore: u32 }, Slew { enemy: EnemyKind, count: u16, by: Control },
        Downed { by: Harm }, Revived, Died, Respawned, Pinned, Freed, ItemFound { item: Item }, ItemUsed { item: Item },
        UpgradePicked { upgrade: Upgrade }, KeyFound, KeyTaken, KeyDropped, GateOpened { lock: Lock },
        TrackChosen { long_way: bool }, RailCleared, CoalDelivered { lumps: u8 }, CoalLow, CartRolled { metres: u16 },
        CheckpointPassed { name: String }, SegmentBroke { left: u8 }, WaveComing { from_behind: bool },
        EliteAppeared { enemy: EnemyKind }, BossPhase { phase: u8 }, ExtractionBegan, Withdrew, Reentered, Retired,
        Hint { text: String }, RunEnded { outcome: Outcome }, #[serde(other)] Unknown,
    }
    #[serde(tag = "kind")]
    CrewNews {
        Joined, Dropped { on_purpose: bool, meanwhile: AbsencePolicy, time_left: Option<u32> }, Returned { away: u32 },
        Released { cause: ReleaseCause, character: Option<ExpiryPolicy> }, LeadLent, Leads,
        VoteOpened { motion: Motion }, VoteClosed { motion: Motion, passed: bool }, SeatExtended { by: u32 },
        Said { text: String }, Called { call: Call }, HostRestarted { whole: bool }, #[serde(other)] Unknown,
    }
    ReleaseCause { Expired, Kicked, #[serde(other)] Left }
    Call { Help, ToTheCart, Wait, Go, NeedCoal, #[serde(other)] Thanks }
}
