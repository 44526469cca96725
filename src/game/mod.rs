//! The rules. The same seed and inputs give the same world on every platform.

mod event;
mod input;
mod kinds;
mod terrain;
mod text;
mod units;
mod view;

pub use event::*;
pub use input::*;
pub use kinds::*;
pub use terrain::*;
pub use text::*;
pub use units::*;
pub use view::*;
