//! The rules. The same seed and inputs give the same world on every platform.

mod catalogue;
mod event;
mod geometry;
mod input;
mod interaction;
mod kinds;
mod movement;
mod terrain;
mod text;
mod units;
mod view;

pub use event::*;
pub use geometry::line_of_sight;
pub use input::*;
pub use interaction::{REACH, interaction};
pub use kinds::*;
pub use movement::{route_step, step_cost, walk};
pub use terrain::*;
pub use text::*;
pub use units::*;
pub use view::*;
