//! What a step can wait for or expect. Counts and comparisons run from the last mark.

use std::collections::BTreeMap;

use serde::Deserialize;
use strum::{Display, EnumIter, EnumString, VariantNames};

use super::{ExpectedPhrase, NumberRange};
use crate::client::{CloseReason, LinkState, OutageCause};
use crate::game::{
    CaseInsensitiveEnum, Class, Control, Difficulty, GameEventKind, Interaction, Item, Life, Mode, Objective, Outcome,
    Phase, Throttle, Whereabouts,
};
use crate::protocol::{CrewEventKind, EventKind, HaltReason, Refusal};

#[derive(Clone, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StepCheck {
    // A player's client.
    Link(CaseInsensitiveEnum<LinkWord>),
    Silence(ScenarioEnumName<OutageCause>),
    Ending(CloseReasonName),
    /// The age that the client gives its picture.
    PictureMs(NumberRange),
    Countdown(NumberRange),
    /// The client's countdown and the host's are within a second of each other.
    ClocksAgree(bool),
    /// Live, with the host's present view and every event.
    InSync(bool),
    /// In sync, or stopped for good.
    Settled(bool),
    Screen(ExpectedPhrase),
    Told(ExpectedPhrase),
    Recap(ExpectedPhrase),
    Recaps(NumberRange),
    Strip(bool),
    /// Requests for a replay that were answered to the end.
    Replays(NumberRange),
    ReplayFrames(NumberRange),
    /// What the latest replay says of its missing parts.
    ReplayLacks(ExpectedPhrase),
    CodeOnScreen(bool),
    Ticket(bool),
    /// By QUIC.
    Dials(NumberRange),
    TcpDials(NumberRange),
    /// That of the link that holds the seat.
    Transport(CaseInsensitiveEnum<TransportWord>),
    /// Put on the player's path, with headers.
    BytesUp(NumberRange),
    BytesDown(NumberRange),
    /// How long a packet would now wait in the path's queues, there and back.
    QueueMs(NumberRange),
    Welcomes(NumberRange),
    Connections(NumberRange),
    /// Such a message has just been put on the player's network.
    Sent(CaseInsensitiveEnum<MessageWord>),
    /// Such a message has just reached the player's client, or from it the host.
    Arrived(CaseInsensitiveEnum<MessageWord>),
    /// How far the player's character has moved on their own screen.
    SeesMoved(NumberRange),
    Steps(NumberRange),
    /// Of the steps that the client predicted, how many in a thousand the host corrected.
    CorrectedPerMille(NumberRange),
    /// The life of the player's character in the view that they hold.
    SeesLife(ScenarioEnumName<Life>),
    SeesMap(NumberRange),
    /// They have a view, and no seat.
    Watching(bool),
    /// As many as their view shows.
    Watchers(NumberRange),
    SeesObjective(ScenarioEnumName<Objective>),

    // A player's machine among the others.
    Hosts(bool),
    Successors(NumberRange),
    Armed(bool),
    /// Their host has halted for want of its successors.
    CutOff(bool),
    /// The newest run is not open, and the player who hosted it last has no seat in it.
    Orphaned(bool),
    /// The world has moved on their screen in the last quarter of a second.
    WorldMoves(bool),
    /// Moves that they have been told of.
    Moves(NumberRange),
    /// By the last of those.
    UndoneMs(NumberRange),
    /// Runs on the machine's disk.
    Copies(NumberRange),

    // A player's seat and character, as the host has them.
    Seat(NumberRange),
    Presence(CaseInsensitiveEnum<PresenceWord>),
    TimeLeft(NumberRange),
    Leads(bool),
    /// A late joiner who has yet to enter.
    Joining(bool),
    Class(CaseInsensitiveEnum<Class>),
    Control(CaseInsensitiveEnum<Control>),
    Life(ScenarioEnumName<Life>),
    Whereabouts(ScenarioEnumName<Whereabouts>),
    Doing(ScenarioEnumName<Interaction>),
    Health(NumberRange),
    Items(Vec<CaseInsensitiveEnum<Item>>),
    HasKey(bool),
    #[serde(alias = "upgrades")]
    Relics(NumberRange),
    /// Picks of a relic that are waiting.
    #[serde(alias = "offers")]
    Owed(NumberRange),
    /// The gallery that they have voted for, or 0.
    GalleryVote(NumberRange),
    Share(NumberRange),
    Bonus(NumberRange),
    Moved(NumberRange),
    FromCart(NumberRange),
    FromLeader(NumberRange),
    Unchanged(CaseInsensitiveEnum<ComparedField>),

    // The run.
    Mode(CaseInsensitiveEnum<Mode>),
    Difficulty(CaseInsensitiveEnum<Difficulty>),
    Peril(NumberRange),
    Bots(NumberRange),
    /// Players of the last run whom the lobby waits for.
    Expected(NumberRange),
    Throttle(CaseInsensitiveEnum<Throttle>),
    Wake(NumberRange),
    Purse(NumberRange),
    Fittings(NumberRange),
    /// Whether a ping is calling the bots.
    Rally(bool),
    /// The tick and the view's hash are those at the mark.
    SameWorld(bool),
    Phase(ScenarioEnumName<Phase>),
    Outcome(CaseInsensitiveEnum<Outcome>),
    Map(NumberRange),
    Objective(ScenarioEnumName<Objective>),
    Halt(ScenarioEnumName<HaltReason>),
    Characters(NumberRange),
    Enemies(NumberRange),
    Stash(NumberRange),
    Votes(NumberRange),
    Rolled(NumberRange),
    /// Seconds that the world has moved for.
    Played(NumberRange),
    SaveKib(NumberRange),
    /// Since the step before acted, and about this step's `who` if it has one.
    Event(EventName),
    Events(BTreeMap<EventName, NumberRange>),

    /// None of these holds.
    Not(Vec<StepCheck>),
}

impl StepCheck {
    pub fn needs_player(&self) -> bool {
        match self {
            Self::Not(checks) => checks.iter().any(Self::needs_player),
            Self::Phase(_) | Self::Outcome(_) | Self::Map(_) | Self::Objective(_) | Self::Halt(_) => false,
            Self::Characters(_) | Self::Enemies(_) | Self::Stash(_) | Self::Votes(_) | Self::Rolled(_) => false,
            Self::Played(_) | Self::SaveKib(_) | Self::Event(_) | Self::Events(_) => false,
            Self::Mode(_) | Self::Difficulty(_) | Self::Peril(_) | Self::Bots(_) | Self::Expected(_) => false,
            Self::Throttle(_) | Self::Wake(_) | Self::Purse(_) | Self::Fittings(_) | Self::Rally(_) => false,
            Self::SameWorld(_) | Self::Orphaned(_) => false,
            _ => true,
        }
    }

    pub fn reads_screen(&self) -> bool {
        match self {
            Self::Not(checks) => checks.iter().any(Self::reads_screen),
            other => matches!(
                other,
                Self::Screen(_) | Self::CodeOnScreen(_) | Self::Unchanged(CaseInsensitiveEnum(ComparedField::Screen))
            ),
        }
    }
}

macro_rules! words {
    ($($(#[$attribute:meta])* $name:ident { $($body:tt)* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumString, strum::IntoStaticStr)]
        #[strum(serialize_all = "snake_case", ascii_case_insensitive)]
        $(#[$attribute])*
        pub enum $name { $($body)* }
    )*};
}

words! {
    LinkWord { Off, Connecting, Live, Interrupted, Reserved, Overdue, Closed }
    PresenceWord { Connected, Away, Bot, Vacant }
    #[derive(Default)]
    TransportWord { #[default] Quic, Tcp }
    MessageWord { Hello, Welcome, Snapshot, Events }
    ComparedField { Seat, Class, Position, Health, Life, Ammo, Cooldowns, Effects, Items, Key, Upgrades, Relics, Deadline, Screen }
}

impl From<&LinkState> for LinkWord {
    fn from(link: &LinkState) -> Self {
        match link {
            LinkState::Connecting { .. } => Self::Connecting,
            LinkState::Live => Self::Live,
            LinkState::Interrupted(_) => Self::Interrupted,
            LinkState::Reserved(_) => Self::Reserved,
            LinkState::Overdue(_) => Self::Overdue,
            LinkState::Closed(_) => Self::Closed,
        }
    }
}

fn one_of(word: &str, lists: &[&'static [&'static str]]) -> Result<&'static str, String> {
    let names = lists.concat();
    let found = names.iter().find(|name| name.eq_ignore_ascii_case(word.trim()));
    found.copied().ok_or_else(|| format!("unknown name {word:?}, expected one of {}", names.join(", ")))
}

/// The name of one of `T`'s variants, whatever it holds.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String", bound = "T: VariantNames")]
pub struct ScenarioEnumName<T>(#[serde(skip)] pub &'static str, std::marker::PhantomData<T>);

impl<T: VariantNames> TryFrom<String> for ScenarioEnumName<T> {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        one_of(&word, &[T::VARIANTS]).map(|name| Self(name, std::marker::PhantomData))
    }
}

/// Why a client stopped, as [`CloseReason::code`] gives it.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct CloseReasonName(pub String);

impl TryFrom<String> for CloseReasonName {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        one_of(&word, &[CloseReason::VARIANTS, Refusal::VARIANTS]).map(|name| Self(name.to_owned()))
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct EventName(pub String);

impl TryFrom<String> for EventName {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        // An upgrade is a relic.
        let word = if word.trim().eq_ignore_ascii_case("upgrade_picked") { "relic_picked" } else { &word };
        one_of(word, &[GameEventKind::VARIANTS, CrewEventKind::VARIANTS]).map(|name| Self(name.to_owned()))
    }
}

impl EventName {
    pub fn covers(&self, what: &EventKind) -> bool {
        Self::name_of(what) == self.0
    }

    pub fn name_of(what: &EventKind) -> &'static str {
        match what {
            EventKind::Game(event) => event.into(),
            EventKind::Crew(event) => event.into(),
        }
    }
}
