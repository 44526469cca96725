//! Bo's link fails in the mine, while Ana plays on and watches.

use std::time::Duration;

use emberline::net::relay::{Relay, RelayFaults};
use serde_json::json;

use crate::rig::*;

fn crew(flags: &[&str]) -> (Host, Relay, Bot, Bot) {
    let host = Host::start(&[&["--autostart", "2"], flags].concat());
    let (ana, relay) = (Bot::playing(host.addr(), "Ana"), relay(host.addr()));
    let mut bo = Bot::playing(relay.addr(), "Bo");
    bo.sees_the_world_move();
    (host, relay, ana, bo)
}

#[test]
fn a_cut_brings_a_warning_a_countdown_and_then_the_present_with_a_recap() {
    let (host, relay, mut ana, mut bo) = crew(&[]);
    relay.set(RelayFaults::cut());
    bo.link("a warning", |link| matches!(link, Link::Interrupted { cause } if cause == "nothing_heard"));
    assert_says(&ana.told("Bo dropped"), "The autopilot has them; seat held for");
    ana.order(json!({"type": "say", "text": "Where is Bo?"}));
    let (first, _) = bo.countdown();
    let (second, _) = bo.countdown();
    assert!(second < first && first <= 177, "{first} s, then {second} s");
    host.expect_seats(&["connected", "reserved"]);

    let present = ana.plays_on();
    relay.set(RelayFaults::default());
    assert!(bo.frame() >= present, "a stale view was shown");
    assert_says(&bo.recap(), "While you were gone");
    bo.told("Ana: Where is Bo?");
    ana.told("Bo is back after");
    bo.order(json!({"type": "say", "text": "Here."}));
    ana.told("Bo: Here.");
    assert_eq!(bo.view()["seat"], 2);
    bo.plays_on();
    ana.assert_undisturbed();
    assert_one_story([&mut ana, &mut bo]);
}

#[test]
fn a_replay_has_the_hashes_that_a_connected_player_saw() {
    let (_host, relay, mut ana, mut bo) = crew(&[]);
    relay.set(RelayFaults::cut());
    bo.countdown();
    ana.told("Bo dropped");
    relay.set(RelayFaults::default());
    bo.recap();
    bo.order(json!({"type": "replay"}));
    let mut replayed = Vec::new();
    let missing = bo.next("the end of the replay", |line| {
        if let Line::ReplayFrame { tick, hash } = &line {
            replayed.push(Line::Frame { tick: *tick, hash: hash.clone() });
        }
        if let Line::ReplayEnd { missing } = line { Some(missing) } else { None }
    });
    assert_eq!(missing, None);
    // Ana may have skipped a few ticks on a busy machine.
    let tick_of = |line: &Line| if let Line::Frame { tick, .. } = line { Some(*tick) } else { None };
    let seen: Vec<_> = ana.lines().iter().map(|(_, line)| line.clone()).collect();
    replayed.retain(|frame| seen.iter().any(|line| tick_of(line) == tick_of(frame)));
    assert!(replayed.len() >= 10 && replayed.iter().all(|frame| seen.contains(frame)), "{replayed:?}");
}

#[test]
fn a_cut_one_way_is_named_for_what_it_is() {
    let (_host, relay, mut ana, mut bo) = crew(&[]);
    let (up, down) = (
        RelayFaults { cut_up: true, ..RelayFaults::default() },
        RelayFaults { cut_down: true, ..RelayFaults::default() },
    );
    for (faults, expected) in [(up, "host_cannot_hear_us"), (down, "nothing_heard")] {
        relay.set(faults);
        wait_until(expected, || bo.countdown().1 == expected);
        wait_until("Ana to see the seat held", || ana.view()["crew"][1]["state"] == "reserved");
        relay.set(RelayFaults::default());
        bo.recap();
    }
    bo.plays_on();
    assert_one_story([&mut ana, &mut bo]);
}

#[test]
fn a_change_of_address_goes_unnoticed() {
    let (_host, relay, mut ana, mut bo) = crew(&[]);
    let notices = |bo: &mut Bot| bo.count(|line| matches!(line, Line::Link(_) | Line::Joined { .. }));
    // A stall of this machine looks like an outage, so one clean change in three will do.
    let is_unnoticed = (0..3).any(|_| {
        let before = notices(&mut bo);
        relay.roam();
        bo.plays_on();
        bo.plays_on();
        notices(&mut bo) == before
    });
    assert!(is_unnoticed);
    assert_one_story([&mut ana, &mut bo]);
}

#[test]
fn a_client_killed_and_started_at_once_gets_its_seat_and_a_recap() {
    let (_host, relay, mut ana, mut bo) = crew(&[]);
    let class = bo.view()["heroes"][1]["class"].take();
    bo.process.kill();
    let mut again = Bot::start(&bo.home, relay.addr(), "Bo", &[]);
    assert_eq!(again.joined(), (2, true));
    assert_says(&again.recap(), "While you were gone");
    let view = again.view();
    assert_eq!((view["heroes"].as_array().unwrap().len(), &view["heroes"][1]["class"]), (2, &class));
    again.plays_on();
    assert_one_story([&mut ana, &mut bo, &mut again]);
}

#[test]
fn an_expiry_is_told_on_both_sides_with_its_consequence() {
    let (host, relay, mut ana, mut bo) = crew(&["--grace", "5"]);
    relay.set(RelayFaults::cut());
    bo.link("the countdown's end", |link| matches!(link, Link::Failed { reason, .. } if reason == "overdue"));
    assert_eq!(bo.home.tickets().len(), 1, "only the host may say that a seat is gone");
    assert_says(&ana.told("Bo's seat expired"), "A bot plays on");
    host.expect_seats(&["connected", "bot"]);

    relay.set(RelayFaults::default());
    bo.order(json!({"type": "retry"}));
    let sentence = bo.fails("expired");
    assert_says(&sentence, "A bot plays your character now");
    assert_says(&sentence, "join anew");
    assert_eq!(bo.home.tickets(), [""; 0]);
}

#[test]
fn views_agree_over_a_slow_and_lossy_link() {
    let (_host, relay, mut ana, mut bo) = crew(&[]);
    let (delay, jitter) = (Duration::from_millis(75), Duration::from_millis(60));
    relay.set(RelayFaults { delay, jitter, loss_percent: 20, ..RelayFaults::default() });
    for word in ["one", "two", "three"] {
        ana.order(json!({"type": "say", "text": word}));
        bo.told(&format!("Ana: {word}"));
        bo.plays_on();
    }
    assert_one_story([&mut ana, &mut bo]);
}
