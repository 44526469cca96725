//! Who holds a seat: tickets, their locks, and recovery codes.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::rig::*;

fn recover(host: &Host, code: &str) -> Bot {
    let home = Home::new();
    let mut command = Bot::command(&home, host.addr(), "Anyone");
    command.arg("--recover").env("EMBERLINE_RECOVERY_CODE", code);
    Bot::run(&home, command)
}

#[test]
fn a_second_window_is_a_second_player_and_each_returns_to_its_own_seat() {
    let host = Host::start(&[]);
    let mut ana = Bot::playing(host.addr(), "Ana");
    let mut bo = Bot::start(&ana.home, host.addr(), "Bo", &[]);
    assert_eq!(bo.joined(), (2, false));
    ana.assert_undisturbed();
    for file in std::fs::read_dir(ana.home.path("tickets")).unwrap().flatten() {
        let mode = file.metadata().map_or(0, |about| about.permissions().mode());
        assert_eq!(mode & 0o077, 0, "others may use {file:?}");
    }

    ana.process.kill();
    bo.process.kill();
    assert_eq!(Bot::start(&ana.home, host.addr(), "Ana", &[]).joined(), (1, true));
    assert_eq!(Bot::start(&ana.home, host.addr(), "Bo", &[]).joined(), (2, true));
}

#[test]
fn a_copied_ticket_takes_the_seat_over_and_the_loser_stops() {
    let host = Host::start(&[]);
    let (mut first, laptop) = (Bot::playing(host.addr(), "Ana"), Home::new());
    laptop.write("tickets/copy.toml", &first.home.tickets()[0].replace('\n', "\r\n"));
    let mut second = Bot::start(&laptop, host.addr(), "Ana", &[]);
    assert_eq!(second.joined(), (1, true));
    assert_says(&first.fails("taken_over"), "taken over");
    second.plays_on();
    host.expect_seats(&["connected"]);
}

#[test]
fn a_recovery_code_brings_the_seat_to_another_machine_and_revokes_the_old_ticket() {
    let host = Host::start(&["--autostart", "1"]);
    let mut ana = Bot::playing(host.addr(), "Ana");
    let (code, bos_code) = (ana.recovery_code(), Bot::playing(host.addr(), "Bo").recovery_code());
    ana.plays_on();
    ana.process.kill();
    assert_says(&recover(&host, &bos_code.replacen('2', "1", 1)).fails("bad_recovery_code"), "fits no seat");

    let mut elsewhere = recover(&host, &format!(" {}\r\n", code.to_uppercase()));
    assert_eq!(elsewhere.joined(), (1, true));
    assert_eq!(elsewhere.view()["crew"][0]["name"], "Ana");
    assert_ne!(elsewhere.recovery_code(), code);
    Bot::start(&ana.home, host.addr(), "Ana", &[]).fails("taken_over");
    recover(&host, &code).fails("bad_recovery_code");
    elsewhere.plays_on();
}

#[test]
fn stepping_away_keeps_the_seat_and_leaving_releases_it() {
    let host = Host::start(&["--autostart", "2"]);
    let (mut ana, mut bo) = (Bot::playing(host.addr(), "Ana"), Bot::playing(host.addr(), "Bo"));
    bo.order(json!({"type": "step_away"}));
    bo.closes("stepped_away");
    ana.told("Bo stepped away");

    let mut bo = Bot::start(&bo.home, host.addr(), "Bo", &[]);
    assert_eq!(bo.joined(), (2, true));
    bo.order(json!({"type": "leave"}));
    bo.closes("left");
    ana.told("Bo left");
    assert_eq!(bo.home.tickets(), [""; 0]);
}

#[test]
fn a_seat_that_expired_or_was_left_is_in_its_players_record() {
    let host = Host::start(&["--autostart", "2", "--grace", "4"]);
    let (mut ana, mut bo) = (Bot::playing(host.addr(), "Ana"), Bot::playing(host.addr(), "Bo"));
    bo.sees_the_world_move();
    bo.process.kill();
    ana.told("Bo's seat expired");
    let mut bo = Bot::start(&bo.home, host.addr(), "Bo", &[]);
    bo.fails("expired");
    ana.order(json!({"type": "leave"}));
    ana.closes("left");
    for (bot, cause) in [(&mut bo, "expired"), (&mut ana, "left")] {
        bot.process.exit();
        let records: toml::Table = std::fs::read_to_string(bot.home.path("records.toml")).unwrap().parse().unwrap();
        assert_eq!(records["runs"][0]["released"].as_str(), Some(cause));
        assert!(records["runs"][0]["duration"].as_integer() > Some(0));
    }
}
