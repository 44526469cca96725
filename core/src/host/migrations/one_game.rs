//! Run format 2 to 3. Format 2 held two games: the Descent, and a campaign with rules of its own.
//!
//! A campaign keeps its crew and its place. Its upgrades become the relics of the same names, its waiting offers become
//! picks, and its banked ore fills the purse. Its mine starts asleep, which makes up for the relics that it never found.

use std::hash::Hasher;

use rmpv::Value;

use super::MigrationError;
use super::tree::{Fields, items, read_tree, record, write_tree};
use crate::game::{MAX_SEATS, Map};
use crate::protocol::{MAX_TO_CLIENT, deflate, inflate};

/// The FNV-1a hashes of the campaign's maps as they were released. Their `threat` suited the old rules, and would now
/// be up to three times too high. Today's maps have the same grids.
const RELEASED_MAPS: [(u64, &str); 3] =
    [(0x87e7_92b5_0abc_2efe, "workings"), (0xafab_ac33_c1bc_4d44, "sump"), (0x9b60_4901_b3ea_2e6b, "furnace")];

pub fn migrate(checkpoint: &mut Value) -> Result<(), MigrationError> {
    let run = checkpoint.field("run")?;
    migrate_world(run.field("world")?)?;
    if let Ok(maps) = run.field("lobby").and_then(|lobby| lobby.list("maps")) {
        maps.iter_mut().for_each(renew_map);
    }
    if let Value::Map(seats) = run.field("seats")? {
        let owners = seats.iter_mut().filter_map(|(_, seat)| seat.field("holder").ok()?.field("player").ok());
        owners.for_each(migrate_owner);
    }
    migrate_log(run.field("log")?)
}

/// Of the features that a seat's client named, two still matter.
fn migrate_owner(owner: &mut Value) {
    let features = owner.take("features").unwrap_or(Value::Nil);
    let has = |name: &str| features[name].as_bool().unwrap_or(false).into();
    owner.set("client", record([("attended", has("attended")), ("follows_moves", has("moves"))]));
}

pub(super) fn migrate_world(world: &mut Value) -> Result<(), MigrationError> {
    world.list("maps")?.iter_mut().for_each(renew_map);
    let view = world.field("scene")?;
    // The view's enemies are derived from the world's, and are derived again once it is decoded.
    view.list("enemies")?.clear();
    let (mode, mut shown) = match view.take("descent") {
        Some(shown) => ("descent", shown),
        None => ("campaign", record([("mine", campaign_mine(&view["progress"]))])),
    };
    view.field("progress")?.set("mode", mode.into());
    view.set("mine", shown.take("mine").ok_or(MigrationError::Field("mine"))?);
    for name in ["sites", "patches", "flashes"] {
        view.set(name, shown.take(name).unwrap_or_else(empty_list));
    }

    // Format 1 has no such field, and a campaign of format 2 has it empty but for the seed.
    let mut hidden = world.take("descent").unwrap_or(Value::Nil);
    let picks = if mode == "descent" { descent_picks(world, &mut hidden) } else { campaign_picks(world)? };
    world.set("picks", picks);
    world.set("seed", hidden.take("seed").unwrap_or_else(|| world["dice"]["state"].clone()));
    world.set("wake", hidden.take("wake_ticks").unwrap_or(0.into()));
    world.set("guardian_came", hidden.take("guardian_came").unwrap_or(0.into()));
    let mut list = |name| hidden.take(name).unwrap_or_else(empty_list);
    world.set("triggers", record([("firings", list("firings")), ("resting", list("resting"))]));
    world.set("unseen_patches", list("unseen_patches"));
    world.set("sites", list("sites"));
    remove_site_lamps(world)
}

fn empty_list() -> Value {
    Value::Array(Vec::new())
}

fn renew_map(text: &mut Value) {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_slice().unwrap_or_default());
    let released = RELEASED_MAPS.iter().find(|(hash, _)| *hash == hasher.finish());
    if let Some(map) = released.and_then(|(_, name)| Map::built_in(name)) {
        *text = map.text().into();
    }
}

/// The ground is corrected once the map has been parsed.
fn campaign_mine(progress: &Value) -> Value {
    record([
        ("peril", 0.into()),
        ("gallery", record([("ground", "workings".into()), ("twist", "quiet".into()), ("reward", "ore".into())])),
        ("wake", record([("level", 0.into()), ("percent", 0.into())])),
        ("throttle", "steady".into()),
        ("purse", progress["ore_banked"].clone()),
        ("fittings", empty_list()),
        ("miners", 0.into()),
    ])
}

fn pick_ledger(offered: Value, seats: impl Iterator<Item = (u64, u64)>) -> Value {
    let seats = seats.map(|(taken, draws)| record([("taken", taken.into()), ("draws", draws.into())]));
    record([("offered", offered), ("seats", seats.collect())])
}

fn descent_picks(world: &Value, hidden: &mut Value) -> Value {
    let count = |state: &Value, name: &str| state[name].as_u64().unwrap_or(0);
    let seats = items(&world["bodies"]).iter().map(|state| (count(state, "picks_taken"), count(state, "draws")));
    pick_ledger(hidden.take("picks").unwrap_or_else(empty_list), seats)
}

/// Turns each hero's upgrades and offers into a build. Everyone is owed as many picks as they had offers waiting.
fn campaign_picks(world: &mut Value) -> Result<Value, MigrationError> {
    let heroes = world.field("scene")?.list("heroes")?;
    let earned = |hero: &Value| items(&hero["upgrades"]).len() + items(&hero["offers"]).len();
    let offered = heroes.iter().map(earned).max().unwrap_or(0);
    let waiting = |seat: u8| {
        let hero = heroes.iter().find(|hero| hero["seat"].as_u64() == Some(seat.into()));
        hero.map_or(offered, |hero| items(&hero["offers"]).len())
    };
    let seats = (1..=MAX_SEATS).map(|seat| ((offered - waiting(seat)) as u64, 0));
    let ledger = pick_ledger(std::iter::repeat_n("Plain", offered).collect(), seats);
    for hero in heroes {
        let offer = hero.take("offers").unwrap_or(Value::Nil)[0].clone();
        let relics = hero.take("upgrades").unwrap_or_else(empty_list);
        hero.set("build", record([("relics", relics), ("offer", offer)]));
    }
    Ok(ledger)
}

/// Each site had a fixture for its lamp: a passed checkpoint, which release 0.1 could draw.
fn remove_site_lamps(world: &mut Value) -> Result<(), MigrationError> {
    let sites: Vec<_> = items(&world["sites"]).iter().map(|hidden| hidden["site"]["p"].clone()).collect();
    let is_lamp = |fixture: &Value| fixture["k"]["checkpoint"].is_map() && sites.contains(&fixture["p"]);
    world.field("scene")?.list("fixtures")?.retain(|fixture| !is_lamp(fixture));
    let Value::Map(cells) = world.field("dormant")? else { return Err(MigrationError::Field("dormant")) };
    for (_, entities) in cells {
        if let Value::Array(entities) = entities {
            entities.retain(|entity| !is_lamp(&entity["Fixture"]));
        }
    }
    Ok(())
}

fn migrate_log(log: &mut Value) -> Result<(), MigrationError> {
    log.list("open")?.iter_mut().for_each(migrate_event);
    for page in log.list("pages")? {
        let mut events = read_tree(&inflate(page.as_slice().ok_or(MigrationError::Field("pages"))?, MAX_TO_CLIENT)?)?;
        if let Value::Array(events) = &mut events {
            events.iter_mut().for_each(migrate_event);
        }
        *page = deflate(&write_tree(&events)).into();
    }
    Ok(())
}

/// An event keeps its number, since tickets count by those.
fn migrate_event(event: &mut Value) {
    let what = &event["what"];
    let today = match (what["game"]["kind"].as_str(), what["crew"]["kind"].as_str()) {
        (Some("upgrade_picked"), _) => {
            record([("kind", "relic_picked".into()), ("relic", what["game"]["upgrade"].clone())])
        }
        (_, Some("assisted")) => {
            let text = "The host picked relics for a player who had an older Emberline.";
            record([("kind", "hint".into()), ("text", text.into())])
        }
        _ => return,
    };
    event.set("what", record([("game", today)]));
}
