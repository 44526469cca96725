//! Ids, time, positions and directions.

use std::fmt;
use std::ops::Add;

use serde::{Deserialize, Serialize};

pub const TICKS_PER_SECOND: u32 = 20;
pub const MAX_SEATS: u8 = 8;

pub(super) const fn seconds(count: u32) -> u32 {
    count * TICKS_PER_SECOND
}

/// A seat's number as players see it, from 1 to [`MAX_SEATS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct SeatId(u8);

/// The error for a seat number that is out of range.
#[derive(Debug, thiserror::Error)]
#[error("seats are numbered 1 to {MAX_SEATS}, not {0}")]
pub struct NoSuchSeat(u8);

impl SeatId {
    pub fn all() -> impl Iterator<Item = Self> {
        (1..=MAX_SEATS).map(Self)
    }

    pub fn number(self) -> u8 {
        self.0
    }

    pub fn index(self) -> usize {
        usize::from(self.0 - 1)
    }

    /// In a vote on the way to go. The leader's breaks a tie, and never outweighs two others.
    pub(super) fn vote_weight(self, leader: Option<Self>) -> usize {
        2 + usize::from(Some(self) == leader)
    }
}

impl TryFrom<u8> for SeatId {
    type Error = NoSuchSeat;

    fn try_from(number: u8) -> Result<Self, NoSuchSeat> {
        Self::all().find(|seat| seat.0 == number).ok_or(NoSuchSeat(number))
    }
}

impl From<SeatId> for u8 {
    fn from(seat: SeatId) -> u8 {
        seat.0
    }
}

impl fmt::Display for SeatId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Names one enemy, pickup, shot, warning or fixture. Never reused within a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(pub u32);

/// The world's own clock, in ticks. It stands still while the world is halted.
///
/// Timers are stored as the time they end, so a view does not change while one runs down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GameTime(pub u32);

impl GameTime {
    /// Ticks from `self` to `later`, or zero when `later` has passed.
    pub fn until(self, later: Self) -> u32 {
        later.0.saturating_sub(self.0)
    }

    /// The same in seconds, rounded up.
    pub fn seconds_until(self, later: Self) -> u32 {
        self.until(later).div_ceil(TICKS_PER_SECOND)
    }
}

impl Add<u32> for GameTime {
    type Output = Self;

    fn add(self, ticks: u32) -> Self {
        Self(self.0.saturating_add(ticks))
    }
}

/// A tile. One tile is one metre, and `y` grows southward.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "(i16, i16)", into = "(i16, i16)")]
pub struct Pos {
    pub x: i16,
    pub y: i16,
}

impl Pos {
    pub const fn new(x: i16, y: i16) -> Self {
        Self { x, y }
    }

    #[inline]
    pub fn toward(self, dir: Dir) -> Self {
        let (dx, dy) = dir.offset();
        Self::new(self.x.saturating_add(dx), self.y.saturating_add(dy))
    }

    /// Distance in steps, where a diagonal step counts as one.
    #[inline]
    pub fn steps_to(self, other: Self) -> u16 {
        self.x.abs_diff(other.x).max(self.y.abs_diff(other.y))
    }

    #[inline]
    pub fn distance_squared(self, other: Self) -> u32 {
        let (dx, dy) = (u32::from(self.x.abs_diff(other.x)), u32::from(self.y.abs_diff(other.y)));
        (dx * dx).saturating_add(dy * dy)
    }
}

impl From<(i16, i16)> for Pos {
    fn from((x, y): (i16, i16)) -> Self {
        Self { x, y }
    }
}

impl From<Pos> for (i16, i16) {
    fn from(pos: Pos) -> Self {
        (pos.x, pos.y)
    }
}

/// One of the eight compass directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dir {
    N,
    E,
    S,
    W,
    NE,
    SE,
    SW,
    NW,
}

impl Dir {
    pub const STRAIGHT: [Self; 4] = [Self::N, Self::E, Self::S, Self::W];
    pub const ALL: [Self; 8] = [Self::N, Self::E, Self::S, Self::W, Self::NE, Self::SE, Self::SW, Self::NW];

    pub const fn offset(self) -> (i16, i16) {
        match self {
            Self::N => (0, -1),
            Self::E => (1, 0),
            Self::S => (0, 1),
            Self::W => (-1, 0),
            Self::NE => (1, -1),
            Self::SE => (1, 1),
            Self::SW => (-1, 1),
            Self::NW => (-1, -1),
        }
    }

    /// The direction with the same signs as this offset.
    pub fn of(dx: i16, dy: i16) -> Option<Self> {
        Self::ALL.into_iter().find(|dir| dir.offset() == (dx.signum(), dy.signum()))
    }

    pub fn is_diagonal(self) -> bool {
        matches!(self, Self::NE | Self::SE | Self::SW | Self::NW)
    }
}
