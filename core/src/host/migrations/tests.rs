use rmpv::Value;

use super::one_game::migrate_world;
use super::tree::{Fields, read_tree, record, write_tree};
use super::*;
use crate::game::{EnemyKind, Map, Relic, SeatId, World};
use crate::protocol::{decode, encode};

/// A fight with every kind of enemy, as release 0.1 saved it.
fn released_world() -> Value {
    read_tree(include_bytes!("released_world.msgpack")).unwrap()
}

fn migrated(mut tree: Value) -> World {
    migrate_world(&mut tree).unwrap();
    let mut world: World = decode(&write_tree(&tree)).unwrap();
    assert!(world.is_sound());
    world.adopt_present_rules();
    world
}

/// The paths of the values in `old` that are not the same in `new`.
fn differences(path: &str, old: &Value, new: &Value) -> Vec<String> {
    match old {
        Value::Map(fields) if fields.iter().all(|(key, _)| key.is_str()) => {
            let named = fields.iter().filter_map(|(key, value)| Some((key.as_str()?, value)));
            named.flat_map(|(name, value)| differences(&format!("{path}.{name}"), value, &new[name])).collect()
        }
        Value::Array(items) if new.is_array() => {
            items.iter().enumerate().flat_map(|(nth, item)| differences(path, item, &new[nth])).collect()
        }
        _ => Vec::from_iter((old != new).then(|| path.to_owned())),
    }
}

/// A renamed field that is optional would load as empty without an error.
#[test]
fn a_released_world_keeps_every_value_that_the_rules_still_have() {
    let saved_again = read_tree(&encode(&migrated(released_world()))).unwrap();
    let mut changed = differences("", &released_world(), &saved_again);
    changed.sort();
    changed.dedup();
    // The fire's light follows the throttle now, and an enemy's one effect has given way to its statuses.
    assert_eq!(changed, [".scene.cart.light", ".scene.enemies.e", ".scene.heroes.offers", ".scene.heroes.upgrades"]);
}

#[test]
fn upgrades_become_relics_and_waiting_offers_become_picks() {
    let names = |names: &[&str]| names.iter().copied().collect::<Value>();
    let mut tree = released_world();
    let view = tree.field("scene").unwrap();
    view.field("progress").unwrap().set("ore_banked", 95.into());
    let heroes = view.list("heroes").unwrap();
    heroes[0].set("upgrades", names(&["vigour", "edge", "quickness", "pockets", "focus", "medic", "lamp", "shoulder"]));
    heroes[1].set("offers", Value::Array(vec![names(&["lamp", "edge", "medic"]), names(&["focus", "vigour", "edge"])]));
    let world = migrated(tree);
    let [first, second] = [1, 2].map(|seat| &world.hero(SeatId::try_from(seat).unwrap()).unwrap().build);
    assert_eq!((first.relics.len(), first.owed, first.offer), (8, 0, None));
    assert_eq!((second.owed, second.offer), (2, Some([Relic::Lamp, Relic::Edge, Relic::Medic])));
    assert_eq!(world.as_view().mine.purse, 95);
}

#[test]
fn a_boss_that_was_at_the_lift_becomes_its_guardian() {
    let mut tree = released_world();
    tree.field("scene").unwrap().field("progress").unwrap().set("phase", "extraction".into());
    let guardian = migrated(tree).as_view().mine.guardian;
    assert_eq!(guardian.map(|(_, kind)| kind), Some(EnemyKind::Boss));
}

#[test]
fn a_map_that_only_shares_a_built_in_name_is_kept() {
    let (mut tree, own) = (released_world(), format!("threat = 300\n{}", Map::campaign()[1].text()));
    tree.list("maps").unwrap()[0] = own.as_str().into();
    migrate_world(&mut tree).unwrap();
    assert_eq!(tree["maps"][0].as_str(), Some(own.as_str()));
}

#[test]
fn a_checkpoint_of_the_wrong_shape_is_an_error() {
    let nested = [vec![0x91; 100_000], vec![0]].concat();
    let hollow = write_tree(&record([("run", record([("world", record([("maps", 7.into())]))]))]));
    for bytes in [&[][..], &[0xdd, 0xff, 0xff, 0xff, 0xff], &nested, &hollow] {
        assert!(migrate(bytes).is_err());
    }
}
