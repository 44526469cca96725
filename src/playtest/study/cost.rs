//! What a tick of the world costs, and whether a larger map makes it cost more.

use std::fmt;
use std::hint::black_box;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::{FORMAT_VERSION, OnProgress, StudyTarget, advance, started_world};
use crate::game::{Control, Difficulty, Map, TICKS_PER_SECOND, WorldSetup};

/// Two hours of play for each row.
const TICKS: u32 = 2 * 3600 * TICKS_PER_SECOND;
/// Each stretch is played this many times and the quickest counts, since a busy machine only ever adds time.
const REPEATS: u32 = 3;
const STRETCH_TICKS: u32 = 100;
/// With this many sections a map is about the size of a built-in one.
const USUAL_SECTIONS: usize = 3;
const ROWS: usize = 52;
const SECTION: [&str; 15] = [
    "#########..c..k..##############...o..i..##########",
    "#########........##############.....n...##########",
    "###########...###################...##############",
    "###########...###################...##############",
    "###......................#####..............c...##",
    "..................................................",
    "..................................................",
    "==========R===============K====C==================",
    "..................................................",
    "..................................................",
    "###......c...............#####..................##",
    "################...####################...########",
    "################...####################...########",
    "##############..o..c..###############..c..i.######",
    "##############........###############.......######",
];

/// The time and memory that the world takes, on maps of several sizes.
#[derive(Clone, Debug, Serialize)]
pub struct TickCostStudy {
    pub version: u32,
    pub rows: Vec<TickCostRow>,
    pub targets: Vec<StudyTarget>,
}

/// The time and memory that the world takes on one set of maps.
#[derive(Clone, Debug, Serialize)]
pub struct TickCostRow {
    pub maps: String,
    pub tiles: u32,
    /// The time for one step and one copy of the view. The step includes four bots' decisions.
    pub nanoseconds_a_tick: u64,
    /// The largest size of the encoded world, the text of its maps included.
    pub world_bytes: usize,
    pub view_bytes: usize,
}

/// A straight mine of this many sections, each with a gate, a checkpoint and its share of loot.
fn tunnel(sections: usize) -> Map {
    let row = |y: usize| match SECTION.get(y) {
        Some(rail) if rail.starts_with('=') => format!("S{}E", rail.repeat(sections)),
        Some(row) => format!("#{}#", row.repeat(sections)),
        None => "#".repeat(SECTION[0].len() * sections + 2),
    };
    let grid = (0..ROWS).map(row).collect::<Vec<_>>().join("\n");
    Map::parse(&format!("version = 1\nname = 'Tunnel'\nboss = false\nlift_seconds = 0\ngrid = '''\n{grid}'''"))
        .expect("the section repeats into a valid map")
}

fn encoded_size(value: &impl Serialize) -> usize {
    crate::protocol::encode(value).len()
}

fn measure(name: &str, maps: &[Map], ticks: u32) -> TickCostRow {
    let (mut spent, mut played, mut world_bytes, mut view_bytes) = (Duration::ZERO, 0, 0, 0);
    let mut seeds = 1..;
    while played < ticks
        && let Some(seed) = seeds.next()
    {
        let mut world =
            started_world(WorldSetup::on_maps(maps.to_vec(), seed, Difficulty::Normal), &[None; 4], Control::Bot);
        while played < ticks && world.phase().is_under_way() {
            let before = world.clone();
            let play_stretch = |_| {
                world = before.clone();
                let began = Instant::now();
                for _ in 0..STRETCH_TICKS {
                    advance(&mut world);
                    black_box((world.view(), world.take_events()));
                }
                began.elapsed()
            };
            spent += (0..REPEATS).map(play_stretch).min().unwrap_or_default();
            played += before.now().until(world.now());
            world_bytes = world_bytes.max(encoded_size(&world));
            view_bytes = view_bytes.max(encoded_size(&world.view()));
        }
    }
    let tiles = maps.iter().map(|map| u32::from(map.terrain().width()) * u32::from(map.terrain().height())).sum();
    TickCostRow {
        maps: name.into(),
        tiles,
        nanoseconds_a_tick: (spent / played.max(1)).as_nanos() as u64,
        world_bytes,
        view_bytes,
    }
}

pub fn cost_study(on_progress: OnProgress) -> TickCostStudy {
    cost_over(TICKS, on_progress)
}

pub(super) fn cost_over(ticks: u32, on_progress: OnProgress) -> TickCostStudy {
    let cases = [
        ("the campaign", Map::campaign()),
        ("a tunnel", vec![tunnel(USUAL_SECTIONS)]),
        ("ten times as long", vec![tunnel(10 * USUAL_SECTIONS)]),
    ];
    let mut done = 0;
    let rows = cases.each_ref().map(|(name, maps)| {
        let cost = measure(name, maps, ticks);
        done += 1;
        on_progress(done, cases.len() as u64);
        cost
    });
    let [campaign, usual, tenfold] = &rows;
    let targets = vec![
        StudyTarget::new("a tick of the campaign takes at most 25 µs", campaign.nanoseconds_a_tick <= 25_000),
        StudyTarget::new(
            "ten times the map at most doubles a tick",
            tenfold.nanoseconds_a_tick <= 2 * usual.nanoseconds_a_tick,
        ),
        StudyTarget::new(
            "and makes the world at most ten times as large",
            tenfold.world_bytes <= 10 * usual.world_bytes,
        ),
    ];
    TickCostStudy { version: FORMAT_VERSION, rows: rows.into(), targets }
}

impl TickCostStudy {
    pub fn meets_targets(&self) -> bool {
        self.targets.iter().all(|target| target.met)
    }
}

impl fmt::Display for TickCostStudy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "A step and a view of the world; four bots on normal\n")?;
        writeln!(f, "maps                 tiles  µs a tick  largest world  largest view")?;
        for TickCostRow { maps, tiles, nanoseconds_a_tick, world_bytes, view_bytes } in &self.rows {
            let micros = *nanoseconds_a_tick as f64 / 1000.0;
            writeln!(f, "{maps:<18}{tiles:>8}{micros:>11.1}{world_bytes:>13} B{view_bytes:>12} B")?;
        }
        self.targets.iter().try_for_each(|target| write!(f, "\n{target}"))
    }
}
