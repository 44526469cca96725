//! A result as `admin results --json` and the log give it. Scripts depend on these names.

use serde_json::{Value, json};

use crate::host::RunResult;

pub fn crew_json(result: &RunResult) -> Value {
    result.crew.iter().map(|player| json!({ "name": player.name, "key": player.key })).collect()
}

/// A run's number and its seed are text, because many readers of JSON round a number of 63 bits.
pub fn result_json(result: &RunResult) -> Value {
    json!({
        "run": result.run.0.to_string(),
        "room": result.room,
        "ended_unix": result.ended_unix,
        "crew": crew_json(result),
        "outcome": result.outcome.to_string(),
        "score": result.score,
        "seed": result.seed.map(|seed| seed.to_string()),
        "daily": result.is_daily,
        "mode": result.mode,
        "difficulty": result.difficulty,
        "peril": result.peril,
        "seconds": result.duration.duration().as_secs(),
    })
}
