//! A map file, parsed and checked but not played.
#![no_main]

use emberline::game::Map;
use emberline_fuzz::{map_files, sow};
use libfuzzer_sys::fuzz_target;

fuzz_target!(init: sow("decode_map", map_files), |text: &str| {
    let printed = Map::parse(text).err().map(|error| error.to_string()).unwrap_or_default();
    assert!(!printed.contains(|c: char| c.is_control() && c != '\n'), "{printed:?}");
});
