//! What a step can wait for or expect. Counts and comparisons run from the last mark.

use std::collections::BTreeMap;

use serde::Deserialize;
use strum::{Display, EnumIter, EnumString, VariantNames};

use super::{Phrase, Range};
use crate::client::{Ending, LinkState, Silence};
use crate::game::{Control, Deed, Interaction, Item, Life, Objective, Outcome, Phase, Spelt, Whereabouts};
use crate::protocol::{CrewNews, Halt, Happening, Refusal};

#[derive(Clone, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Check {
    // A player's client.
    Link(Spelt<LinkWord>),
    Silence(Variant<Silence>),
    Ending(Reason),
    Countdown(Range),
    /// The client's countdown and the host's are within a second of each other.
    ClocksAgree(bool),
    /// Live, with the host's present view and every event.
    InSync(bool),
    /// In sync, or stopped for good.
    Settled(bool),
    Screen(Phrase),
    Told(Phrase),
    Recap(Phrase),
    Recaps(Range),
    Strip(bool),
    CodeOnScreen(bool),
    Ticket(bool),
    Dials(Range),
    Welcomes(Range),
    Connections(Range),
    /// Such a message has just been put on the player's network.
    Sent(Spelt<Message>),
    /// Such a message has just reached the player's client, or from it the host.
    Arrived(Spelt<Message>),
    /// How far the player's character has moved on their own screen.
    SeesMoved(Range),
    Steps(Range),
    /// Of the steps that the client predicted, how many in a thousand the host corrected.
    CorrectedPerMille(Range),
    /// The life of the player's character in the view that they hold.
    SeesLife(Variant<Life>),
    SeesMap(Range),
    SeesObjective(Variant<Objective>),

    // A player's seat and character, as the host has them.
    Seat(Range),
    Presence(Spelt<PresenceWord>),
    TimeLeft(Range),
    Leads(bool),
    Control(Spelt<Control>),
    Life(Variant<Life>),
    Whereabouts(Variant<Whereabouts>),
    Doing(Variant<Interaction>),
    Health(Range),
    Items(Vec<Spelt<Item>>),
    HasKey(bool),
    Offers(Range),
    Upgrades(Range),
    Share(Range),
    Bonus(Range),
    Moved(Range),
    FromCart(Range),
    FromLeader(Range),
    Unchanged(Spelt<Facet>),

    // The run.
    Phase(Variant<Phase>),
    Outcome(Spelt<Outcome>),
    Map(Range),
    Objective(Variant<Objective>),
    Halt(Variant<Halt>),
    Characters(Range),
    Enemies(Range),
    Stash(Range),
    Votes(Range),
    Rolled(Range),
    /// Seconds that the world has moved for.
    Played(Range),
    SaveKib(Range),
    /// Since the step before acted, and about this step's `who` if it has one.
    Event(EventKind),
    Events(BTreeMap<EventKind, Range>),

    /// None of these holds.
    Not(Vec<Check>),
}

impl Check {
    pub fn needs_player(&self) -> bool {
        match self {
            Self::Not(checks) => checks.iter().any(Self::needs_player),
            Self::Phase(_) | Self::Outcome(_) | Self::Map(_) | Self::Objective(_) | Self::Halt(_) => false,
            Self::Characters(_) | Self::Enemies(_) | Self::Stash(_) | Self::Votes(_) | Self::Rolled(_) => false,
            Self::Played(_) | Self::SaveKib(_) | Self::Event(_) | Self::Events(_) => false,
            _ => true,
        }
    }

    pub fn reads_screen(&self) -> bool {
        match self {
            Self::Not(checks) => checks.iter().any(Self::reads_screen),
            other => matches!(other, Self::Screen(_) | Self::CodeOnScreen(_) | Self::Unchanged(Spelt(Facet::Screen))),
        }
    }
}

macro_rules! words {
    ($($name:ident { $($body:tt)* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumString, strum::IntoStaticStr)]
        #[strum(serialize_all = "snake_case", ascii_case_insensitive)]
        pub enum $name { $($body)* }
    )*};
}

words! {
    LinkWord { Off, Connecting, Live, Interrupted, Reserved, Overdue, Closed }
    PresenceWord { Connected, Away, Bot, Vacant }
    Message { Hello, Welcome, Snapshot, Events }
    Facet { Seat, Class, Position, Health, Life, Ammo, Cooldowns, Effects, Items, Key, Upgrades, Deadline, Screen }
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
pub struct Variant<T>(#[serde(skip)] pub &'static str, std::marker::PhantomData<T>);

impl<T: VariantNames> TryFrom<String> for Variant<T> {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        one_of(&word, &[T::VARIANTS]).map(|name| Self(name, std::marker::PhantomData))
    }
}

/// Why a client stopped, as [`Ending::code`] gives it.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Reason(pub String);

impl TryFrom<String> for Reason {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        one_of(&word, &[Ending::VARIANTS, Refusal::VARIANTS]).map(|name| Self(name.to_owned()))
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct EventKind(pub String);

impl TryFrom<String> for EventKind {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        one_of(&word, &[Deed::VARIANTS, CrewNews::VARIANTS]).map(|name| Self(name.to_owned()))
    }
}

impl EventKind {
    pub fn covers(&self, what: &Happening) -> bool {
        Self::name_of(what) == self.0
    }

    pub fn name_of(what: &Happening) -> &'static str {
        match what {
            Happening::Game(deed) => deed.into(),
            Happening::Crew(news) => news.into(),
        }
    }
}
