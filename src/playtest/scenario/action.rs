//! What a step can do.

use std::num::NonZeroU8;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use serde::Deserialize;

use super::{PathLimit, PathQuality, PlayStyle, ScenarioPlayerName, StartCommand, TimeSpan, TraceSpec};
use crate::game::{CartKind, CaseInsensitiveEnum, Difficulty, Fitting, Mode, Purchase, StagedWorldChange, Throttle};
use crate::protocol::{ChatLine, RunSetting};

#[derive(Clone, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum StepAction {
    // A player's network.
    Cut,
    /// The host stops hearing the player.
    CutUp,
    /// The player stops hearing the host.
    CutDown,
    /// What is sent in this time waits, and then comes through.
    Stall(TimeSpan),
    StallUp(TimeSpan),
    StallDown(TimeSpan),
    /// Ends a cut, a stall and a bad `Network`. Limits and blocks stay.
    Heal,
    Network(PathQuality),
    Limit(PathLimit),
    Trace(TraceSpec),
    /// Ends a `Limit` or a `Trace`.
    Unlimit,
    BlockUdp(bool),
    BlockTcp(bool),
    /// The player's connections fall silent for good, and new ones come from elsewhere.
    ChangeAddress,
    /// Both ends are told that their connections are gone.
    Reset,

    // A player's process.
    Kill,
    /// The player's machine goes off, and its disk keeps only what was synced.
    LosePower,
    /// With the ticket on their disk, if there is one.
    Start,
    Run(StartCommand),
    /// The program is told to end, and the machine goes off in good order.
    ShutDown,
    HangUp,
    JoinAnew,
    /// The process stands still, as on a laptop with its lid shut.
    Sleep,
    Wake,
    CopyTicketOf(ScenarioPlayerName),
    /// The same ticket with another token.
    ForgeTicketOf(ScenarioPlayerName),
    RecoverSeatOf(ScenarioPlayerName),
    /// The right seat number with the wrong words.
    GuessCodeOf(ScenarioPlayerName),

    // A player's keys and requests.
    Press(KeySequence),
    Plays(CaseInsensitiveEnum<PlayStyle>),
    Ready,
    /// Fetches the replay of the latest gap, without showing it.
    Replay,
    Say(ChatLine),
    VoteFor(VoteSpec),
    VoteAgainst(VoteSpec),
    StepAway,
    Leave,
    Set(SettingSpec),
    AllowWatchers(bool),
    /// The tile that the player stands on.
    Ping,

    // A player's choices in the Descent, which count from 1.
    Dodge,
    Throttle(CaseInsensitiveEnum<Throttle>),
    PickRelic(NonZeroU8),
    VoteGallery(NonZeroU8),
    Buy(PurchaseSpec),

    // The host's owner, on a player's seat.
    Kick,
    Ban(bool),
    Mute(bool),
    Extend(TimeSpan),

    // The host.
    CrashHost,
    /// The host dies, and its disk keeps only what was synced.
    PowerCut,
    /// As on SIGTERM: clients are told to wait.
    StopHost,
    CloseHost,
    StartHost,
    /// Starts it with no saves.
    StartNewHost,
    /// As with `--new`: its saved runs are set aside.
    StartHostAfresh,
    /// As `admin close`.
    CloseRoom,
    /// As `admin carry-on`.
    CarryOnHost,
    StallHost(TimeSpan),
    DiskDelay(TimeSpan),
    DiskFull(bool),
    SyncDelay(TimeSpan),
    SyncsFail(bool),
    /// Sets the host machine's wall clock this far ahead.
    ClockAhead(TimeSpan),
    BackUp,
    /// While the host is down.
    RestoreBackup,
    /// While the host is down, an entry of each run's journal becomes unreadable.
    DamageSave,
    Lock(bool),
    /// As `admin invite --private`, or `--listed`.
    Private(bool),
    /// The host's address changes, so that only a search of the local network finds it.
    MoveHost,
    /// A host with another key answers at the original address whenever the real one does not.
    OtherHost(bool),

    // A player's machine among the others.
    SplitFrom(ScenarioPlayerName),
    /// It stops hearing that machine, which still hears it.
    DeafTo(ScenarioPlayerName),
    /// Its own links work, and nobody can dial it.
    BlockPort(bool),
    FailDisk(bool),
    HandOver,
    CarryOn,
    Rejoin,
    Stay,

    Stage(StagedWorldChange<ScenarioPlayerName>),
    /// Remembers the present, for the checks that compare or count.
    Mark,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VoteSpec {
    StopWaiting(ScenarioPlayerName),
    Hold(ScenarioPlayerName),
    Kick(ScenarioPlayerName),
    GiveUp,
    Pause,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SettingSpec {
    Mode(CaseInsensitiveEnum<Mode>),
    Difficulty(CaseInsensitiveEnum<Difficulty>),
    Bots(u8),
    Peril(u8),
    Cart(CaseInsensitiveEnum<CartKind>),
    Daily(bool),
}

impl From<SettingSpec> for RunSetting {
    fn from(spec: SettingSpec) -> Self {
        match spec {
            SettingSpec::Mode(mode) => Self::Mode(mode.0),
            SettingSpec::Difficulty(difficulty) => Self::Difficulty(difficulty.0),
            SettingSpec::Bots(count) => Self::Bots(count),
            SettingSpec::Peril(level) => Self::Peril(level.into()),
            SettingSpec::Cart(cart) => Self::Cart(cart.0),
            SettingSpec::Daily(is_daily) => Self::Daily(is_daily),
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PurchaseSpec {
    /// By its place in the camp's stock, which the seed decides.
    Fitting(NonZeroU8),
    Repair,
    Reroll,
}

impl PurchaseSpec {
    pub fn among(self, stock: &[Fitting]) -> Option<Purchase> {
        match self {
            Self::Fitting(place) => stock.get(usize::from(place.get() - 1)).copied().map(Purchase::Fitting),
            Self::Repair => Some(Purchase::Repair),
            Self::Reroll => Some(Purchase::Reroll),
        }
    }
}

/// Keys with spaces between: "d d space enter ctrl-c".
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct KeySequence(pub Vec<KeyEvent>);

impl TryFrom<String> for KeySequence {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let key = |name: &str| match name.to_lowercase().as_str() {
            "enter" => Ok(KeyCode::Enter.into()),
            "esc" => Ok(KeyCode::Esc.into()),
            "ctrl-c" => Ok(KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL)),
            _ => name.parse().map(|crate::ui::Key(code)| code.into()).map_err(|error| error.to_string()),
        };
        text.split_whitespace().map(key).collect::<Result<_, _>>().map(Self)
    }
}

impl StepAction {
    /// Whether it is done by, or to, the step's `who`.
    pub fn needs_player(&self) -> bool {
        !matches!(
            self,
            Self::CrashHost
                | Self::PowerCut
                | Self::StopHost
                | Self::CloseHost
                | Self::StartHost
                | Self::StartNewHost
                | Self::StallHost(_)
                | Self::DiskDelay(_)
                | Self::DiskFull(_)
                | Self::SyncDelay(_)
                | Self::SyncsFail(_)
                | Self::ClockAhead(_)
                | Self::BackUp
                | Self::RestoreBackup
                | Self::DamageSave
                | Self::StartHostAfresh
                | Self::CloseRoom
                | Self::CarryOnHost
                | Self::Lock(_)
                | Self::Private(_)
                | Self::MoveHost
                | Self::OtherHost(_)
                | Self::Stage(_)
                | Self::Mark
        )
    }

    pub(super) fn mentions(&self) -> Vec<ScenarioPlayerName> {
        match self {
            Self::CopyTicketOf(other) | Self::ForgeTicketOf(other) => vec![other.clone()],
            Self::SplitFrom(other) | Self::DeafTo(other) => vec![other.clone()],
            Self::Run(StartCommand::Join(host) | StartCommand::Ssh { at: host, .. }) => Vec::from_iter(host.clone()),
            Self::RecoverSeatOf(other) | Self::GuessCodeOf(other) => vec![other.clone()],
            Self::VoteFor(proposal) | Self::VoteAgainst(proposal) => match proposal {
                VoteSpec::StopWaiting(other) | VoteSpec::Hold(other) | VoteSpec::Kick(other) => vec![other.clone()],
                VoteSpec::GiveUp | VoteSpec::Pause => Vec::new(),
            },
            Self::Stage(staging) => {
                let mut named = Vec::new();
                _ = staging.seated(|player| {
                    named.push(player.clone());
                    crate::game::SeatId::try_from(1)
                });
                named
            }
            _ => Vec::new(),
        }
    }
}
