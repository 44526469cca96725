//! Everything about a run that must outlive the host's process, as one serialisable value.
//!
//! It changes only through [`Run::apply`], so replaying the same changes rebuilds it exactly.

mod absence;
mod access;
mod arrival;
mod briefings;
mod catch_up;
mod change;
mod chart;
mod crew;
mod halts;
mod identity;
mod lobby;
mod log;
mod moves;
mod party;
mod privacy;
mod seat;
mod settings;
mod state;
mod unseen;
mod voter;
mod votes;
mod wounds;

pub use self::access::RunAccess;
pub use self::change::{AdmissionRules, HostMove, HostingPlace, RestartLoss, RunChange};
pub use self::crew::FORMER_KEPT;
pub use self::identity::PlayerIdentity;
pub use self::log::{EpochNonce, EventLog};
pub use self::party::Party;
pub use self::privacy::RoomPrivacy;
pub use self::seat::NewPlayer;
pub use self::state::Run;
pub use self::voter::VoterState;
