//! What `admin bans`, the orders that change them, and `admin results` print.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::app::hosting::result_json::result_json;
use crate::host::{RunResult, Sanction, SanctionKind};
use crate::protocol::UtcDate;

const LIST_VERSION: u32 = 1;

pub(super) fn sanctions_json(sanctions: &[Sanction]) -> Value {
    let of_kind = |kind| {
        let listed = sanctions.iter().filter(move |sanction| sanction.kind == kind);
        listed.map(|it| json!({ "name": it.name, "key": it.key, "address": it.address, "since_unix": it.since_unix }))
    };
    let [bans, mutes] = [SanctionKind::Ban, SanctionKind::Mute].map(|kind| of_kind(kind).collect::<Value>());
    json!({ "version": LIST_VERSION, "bans": bans, "mutes": mutes })
}

/// Each line starts with `done`.
pub(super) fn sanctions_table(sanctions: &[Sanction], done: &str) -> String {
    let mut text = String::from(if sanctions.is_empty() { "Nobody is banned or muted.\n" } else { "" });
    for Sanction { kind, name, key, address, since_unix } in sanctions {
        let key = key.map_or("no key".to_owned(), |key| format!("key {key}"));
        let address = address
            .map_or("no address".to_owned(), |ip| format!("address {ip}{}", if ip.is_ipv6() { "/64" } else { "" }));
        _ = writeln!(text, "{done}{kind} of {name}, {}: {key}, {address}", UtcDate::at(*since_unix));
    }
    text
}

pub(super) fn results_json(results: &[RunResult]) -> Value {
    json!({ "version": LIST_VERSION, "results": results.iter().map(result_json).collect::<Value>() })
}

pub(super) fn results_table(results: &[RunResult]) -> String {
    let mut text = String::from(if results.is_empty() { "No run has been played to its end.\n" } else { "" });
    for RunResult { room, ended_unix, crew, outcome, score, seed, is_daily, .. } in results {
        let crew = crew.iter().map(|player| &*player.name).collect::<Vec<_>>().join(", ");
        let seed = seed.map(|seed| format!("{} {seed}", if *is_daily { "daily" } else { "seed" })).unwrap_or_default();
        let line = format!(
            "{}  {score:>6}  {:<10}  {seed:<15}  {room}: {crew}",
            UtcDate::at(*ended_unix),
            outcome.to_string()
        );
        _ = writeln!(text, "{}", line.trim_end());
    }
    text
}
