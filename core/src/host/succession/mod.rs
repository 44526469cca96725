//! Hand-over: the copies of a run on other machines, and the election of its next host.
//!
//! A run's host has a [`Leadership`], which feeds the replicas and keeps the list of voters. Every other voter has
//! a [`Standby`]. `docs/hand-over.md` says why two of them never host at once.

mod call;
mod election;
mod feed;
mod leadership;
mod membership;
#[cfg(test)]
mod model;
mod recall;
mod replica;
mod standby;

pub use self::call::{PeerCall, PeerCallKind};
pub use self::election::ElectionWin;
pub use self::feed::{FeedLinkState, MAX_CHECKPOINT_SENT};
pub use self::leadership::{Leadership, LeadershipContext};
pub use self::standby::{Promotion, Standby, StandbyContext};
