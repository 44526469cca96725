//! The version of the map format, and the limits that a map must keep to.

pub const FORMAT_VERSION: i64 = 1;
pub const MAX_MAP_BYTES: usize = 256 * 1024;
pub const MAX_SIDE: usize = 2000;
pub const MAX_TILES: usize = 150_000;
pub const MAX_MARKS: usize = 4000;
pub const MAX_GATES: usize = 32;
pub const MAX_LEVERS: usize = 4;
