//! Runs that each release saved when it was stopped, in each mode, at camp and in a fight.
//!
//! A sample's folder holds the save, the first player's ticket, and the `view` that their bot printed just before.

use std::fs;

use emberline::client::ClientReport;
use emberline::game::{Control, GameEventKind, Map, Mode, Phase, Relic, SeatId, World};
use emberline::protocol::{CrewEventKind, EventKind, EventSeq, RoomName};
use emberline::store::UserFiles;
use serde_json::{Value, json};

use crate::files::{sample, unpack};
use crate::pair::{client_with, connect, host_on_saves};

fn list(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_default()
}

/// Whether `new` is `old`, but for fields that were added.
fn is_within(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            old.iter().all(|(name, value)| new.get(name).is_some_and(|now| is_within(value, now)))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_within(old, new))
        }
        _ => old == new,
    }
}

/// Returns the world as it was opened.
fn opens_whole(folder: &str, mode: Mode) -> World {
    let (saves, home) = (unpack(&[&format!("{folder}/runs.sqlite")]), tempfile::tempdir().unwrap());
    fs::create_dir(home.path().join("tickets")).unwrap();
    fs::write(home.path().join("tickets/seat.toml"), sample(&format!("{folder}/ticket.toml"))).unwrap();
    let mut ticket = UserFiles::at(home.path()).tickets().list().unwrap().0.remove(0).ticket;
    let mut host = host_on_saves(saves.path());
    let world = host.world(&RoomName::default()).unwrap().clone();

    let (then, now): (Value, _) =
        (serde_json::from_slice(&sample(&format!("{folder}/view.json"))).unwrap(), json!(world.view()));
    assert_eq!(world.as_view().progress.mode, mode);
    for path in ["/progress/phase", "/progress/map", "/progress/ore_banked", "/cart/pos", "/cart/health", "/cart/ore"] {
        assert_eq!(then.pointer(path), now.pointer(path), "{folder}: {path}");
    }
    assert_eq!(list(&now["heroes"]).len(), 4);
    for (old, hero) in list(&then["heroes"]).iter().zip(&world.as_view().heroes) {
        for field in ["seat", "class", "max_health", "items", "tally"] {
            assert!(is_within(&old[field], &json!(hero)[field]), "{folder}: {field}");
        }
        let held = json!([list(&old["upgrades"]), list(&old["build"]["relics"])].concat());
        assert_eq!(serde_json::from_value::<Vec<Relic>>(held).unwrap(), hero.build.relics);
        assert_eq!(
            list(&old["offers"]).len() as u64 + old["build"]["owed"].as_u64().unwrap_or(0),
            u64::from(hero.build.owed)
        );
        let offer = if mode == Mode::Campaign { &old["offers"][0] } else { &old["build"]["offer"] };
        assert_eq!(serde_json::from_value::<Option<[Relic; 3]>>(offer.clone()).unwrap(), hero.build.offer, "{folder}");
    }
    if mode == Mode::Descent {
        assert!(is_within(&then["descent"]["mine"], &now["mine"]), "{folder}");
    } else {
        assert_eq!(now["mine"]["gallery"]["ground"], ["workings", "sump"][usize::from(world.map_index())]);
        assert_eq!(now["mine"]["purse"], then["progress"]["ore_banked"]);
    }

    // A ticket that has been told nothing brings the whole log.
    let told = std::mem::replace(&mut ticket.holder.seat.as_mut().unwrap().told.seq, EventSeq(0));
    let mut client = client_with(ticket);
    let events = connect(&mut host, &mut client).into_iter();
    let events: Vec<_> =
        events.filter_map(|it| if let ClientReport::Event(line) = it { Some(line.event) } else { None }).collect();
    assert_eq!(client.state().seated.as_ref().unwrap().seat.number(), 1);
    assert!(events.windows(2).all(|pair| pair[1].seq == pair[0].seq.next()) && events.len() >= told.0 as usize - 1);
    let count = |wanted: fn(&EventKind) -> bool| events.iter().filter(|event| wanted(&event.what)).count();
    let relics: usize = world.as_view().heroes.iter().map(|hero| hero.build.relics.len()).sum();
    assert_eq!(count(|what| matches!(what, EventKind::Game(GameEventKind::RelicPicked { .. }))), relics, "{folder}");
    assert_eq!(count(|what| matches!(what, EventKind::Crew(CrewEventKind::HostRestarted { whole: false, .. }))), 0);
    world
}

fn plays_on_to_the_next_camp(mut world: World) {
    SeatId::all().for_each(|seat| world.set_control(seat, Control::Bot));
    if world.phase() == Phase::Camp {
        assert!(world.as_view().mine.camp.as_ref().is_some_and(|camp| camp.galleries.len() >= 2));
        (0..20).for_each(|_| world.step(&[]));
        world.leave_camp();
    }
    if world.as_view().progress.mode == Mode::Campaign {
        let todays = Map::built_in("sump").unwrap();
        assert!(std::sync::Arc::ptr_eq(world.terrain(), todays.terrain()));
    }
    (0..20 * 600).for_each(|_| world.step(&[]));
    assert_eq!((world.phase(), world.map_index()), (Phase::Camp, 1));
    assert!(world.is_sound() && world.ledger().is_balanced());
}

#[test]
fn campaigns_of_both_releases_open_whole_and_play_on() {
    for folder in ["0.1.0/campaign-camp", "0.1.0/campaign-fight", "0.2.0/campaign-camp", "0.2.0/campaign-fight"] {
        plays_on_to_the_next_camp(opens_whole(folder, Mode::Campaign));
    }
}

#[test]
fn descents_open_whole_and_play_on() {
    for folder in ["0.2.0/descent-camp", "0.2.0/descent-fight"] {
        plays_on_to_the_next_camp(opens_whole(folder, Mode::Descent));
    }
}
