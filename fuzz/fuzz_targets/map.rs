//! A map file: parsed and, if it is accepted, previewed, played and drawn.
#![no_main]

use emberline::game::Map;
use emberline_fuzz::{Table, map_files, sow};
use libfuzzer_sys::fuzz_target;

const TICKS: usize = 20;

fuzz_target!(init: sow("map", map_files), |text: &str| {
    let printed = Map::parse(text).map_or_else(|error| error.to_string(), play);
    assert!(!printed.contains(|c: char| c.is_control() && c != '\n'), "{printed:?}");
});

fn play(map: Map) -> String {
    let mut table = Table::new(vec![map.clone()]);
    for _ in 0..TICKS {
        table.tick();
        table.play();
    }
    assert!(table.client.state().seated.is_some(), "an accepted map could not be joined");
    table.draw();
    map.preview()
}
