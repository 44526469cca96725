//! The rules. The same seed and inputs give the same world on every platform.

mod catalogue;
mod dice;
mod event;
mod geometry;
mod hero;
mod input;
mod interaction;
mod kinds;
mod map;
mod movement;
mod pilot;
mod spelling;
mod stats;
mod terrain;
mod text;
mod units;
mod view;
mod world;

pub use dice::Dice;
pub use event::*;
pub use geometry::line_of_sight;
pub use input::*;
pub use interaction::{REACH, interaction};
pub use kinds::*;
pub use map::{MAX_MAP_BYTES, Map, MapError, MapProblem};
pub use movement::{route_step, step_cost, walk};
pub use pilot::Bot;
pub use spelling::{Spelt, spelt};
pub use terrain::*;
pub use text::*;
pub use units::*;
pub use view::*;
pub use world::{Account, Ledger, ORE_FOR_SECOND_UPGRADE, Place, RULES_VERSION, Setup, Staging, StagingError, World};
