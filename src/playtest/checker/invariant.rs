//! What must hold in every playtest, and how a violation is reported.

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Invariant {
    OneCharacterASeat,
    EqualViews,
    FreshViews,
    NoRewind,
    LossIsTold,
    NoProfit,
    ItemsConserved,
    EachEventOnce,
    RecapBacked,
    FaithfulReplay,
    HonestCountdown,
    AutopilotSpendsNothing,
    PicksOwed,
    SeatKept,
    WayBack,
    OneHost,
    TokenVouchedFor,
    PlayedCopyKept,
    LittleUndone,
    NoFault,
}

impl Invariant {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::OneCharacterASeat => "one character a seat, and one seat a join",
            Self::EqualViews => "equal views at equal ticks",
            Self::FreshViews => "no view from the past is shown as the present",
            Self::NoRewind => "nothing that was shown is undone",
            Self::LossIsTold => "a player who saw play that was undone is told so",
            Self::NoProfit => "only a tick changes a character",
            Self::ItemsConserved => "no item or key is copied or lost",
            Self::EachEventOnce => "each event is told once, in order",
            Self::RecapBacked => "a recap covers the whole gap, and every line is backed by events",
            Self::FaithfulReplay => "a replay shows what the crew saw at each of its ticks, in order",
            Self::HonestCountdown => "no countdown promises too much",
            Self::AutopilotSpendsNothing => "the autopilot spends and decides nothing",
            Self::PicksOwed => "every character is owed every pick",
            Self::SeatKept => "no seat is lost before its deadline without a cause",
            Self::WayBack => "a player who keeps trying gets back in, once the network allows it",
            Self::OneHost => "two hosts never both advance a run, unless a player chose that",
            Self::TokenVouchedFor => "a token goes only to a host that a chain of lists vouches for",
            Self::PlayedCopyKept => "no copy that was played is deleted",
            Self::LittleUndone => "an election undoes no more than its host could play alone",
            Self::NoFault => "nothing panics, and every message and save can be read",
        }
    }

    pub fn broken(self, detail: impl Into<String>) -> InvariantViolation {
        InvariantViolation { invariant: self, detail: detail.into() }
    }

    pub fn demand(self, holds: bool, detail: impl FnOnce() -> String) -> Verdict {
        if holds { Ok(()) } else { Err(self.broken(detail())) }
    }
}

#[derive(Debug)]
pub struct InvariantViolation {
    pub invariant: Invariant,
    pub detail: String,
}

impl InvariantViolation {
    pub fn of(self, name: &str) -> Self {
        Self { detail: format!("{name}: {}", self.detail), ..self }
    }
}

pub type Verdict = Result<(), InvariantViolation>;
