//! The invariants. The checker is told what the simulated hosts, disks and links did, and holds against that what
//! each player is shown and told.

mod client_history;
mod epoch;
mod excuse;
mod invariant;
mod recap;
mod run_history;
mod sample;
mod seats;
mod stored_copies;
mod tick_rules;
mod vouching;
mod way_back;
mod world;

pub use self::client_history::{CheckedClientHistory, ClientReportContext, MessageOrigin};
pub use self::epoch::CheckedEpoch;
pub use self::excuse::{SaveFault, SaveFolderKind, SaveId};
pub use self::invariant::{Invariant, InvariantViolation, Verdict};
pub use self::sample::CheckedRunSample;
pub use self::way_back::OpenWayBack;
pub use self::world::InvariantChecker;
