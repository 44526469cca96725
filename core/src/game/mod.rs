//! The rules. The same seed and inputs give the same world on every platform.

mod ai;
mod build;
mod cart;
mod catalogue;
mod enemy;
mod event;
mod flags;
mod geometry;
mod hero;
mod input;
mod interaction;
mod keyword;
mod kinds;
mod map;
mod mine;
mod movement;
mod prompts;
mod report;
mod rng;
mod score;
mod stats;
mod tables;
mod terrain;
mod text;
mod units;
mod view;
mod world;

pub use ai::{Bot, BotHabits, follow_step};
pub use build::*;
pub use enemy::*;
pub use event::*;
pub use flags::{Flag, FlagSet};
pub use geometry::line_of_sight;
pub use input::*;
pub use interaction::{REACH, interaction, interaction_at};
pub use keyword::{CaseInsensitiveEnum, keyword};
pub use kinds::*;
pub use map::{MAX_MAP_BYTES, Map, MapError, MapProblem};
pub use mine::*;
pub use movement::{route_step, step_cost, walk, way_toward};
pub use prompts::{is_borer_charging, is_running_late, throttle_prompt};
pub use report::*;
pub use rng::SeededRng;
pub use score::*;
pub use stats::{DODGE_COOLDOWN_TICKS, DODGE_TICKS};
pub use tables::*;
pub use terrain::*;
pub use text::*;
pub use units::*;
pub use view::*;
pub use world::{
    LootCounts, LootLedger, RULES_VERSION, StagedHeroPlace, StagedWorldChange, StagingError, World, WorldSetup,
};
