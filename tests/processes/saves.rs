//! A host that stops on purpose, and a disk that lets it down.

use std::fs;

use rustix::process::Signal;
use serde_json::json;

use crate::rig::*;

const SAVE: &str = "saves/runs.sqlite";

fn crew() -> (Host, Bot, Bot) {
    let host = Host::start(&["--autostart", "2"]);
    let (ana, mut bo) = (Bot::playing(host.addr(), "Ana"), Bot::playing(host.addr(), "Bo"));
    bo.sees_the_world_move();
    (host, ana, bo)
}

#[test]
fn after_sigterm_players_wait_and_play_goes_on() {
    let (mut host, mut ana, mut bo) = crew();
    host.process.signal(Signal::TERM);
    assert_eq!(host.process.exit(), Some(0));
    assert_eq!(bo.countdown().1, "host_restarting");
    host.start_again();
    assert_eq!(bo.joined(), (2, true));
    assert_says(&bo.recap(), "host restarted");
    ana.told("Nothing was lost");
    bo.sees_the_world_move();
    assert_one_story([&mut ana, &mut bo]);
}

#[test]
fn a_closed_game_stops_its_players_and_is_picked_up_in_a_lobby() {
    let (mut host, mut ana, mut bo) = crew();
    let reached = bo.world_clock();
    host.process.signal(Signal::INT);
    assert_says(&ana.closes("host_closed"), "The run is saved");
    bo.closes("host_closed");
    assert_eq!(host.process.exit(), Some(0));

    host.start_again();
    host.listening();
    let mut bo_again = Bot::start(&bo.home, host.addr(), "Bo", &[]);
    assert_eq!(bo_again.joined(), (2, true));
    let mut ana_again = Bot::start(&ana.home, host.addr(), "Ana", &[]);
    assert_eq!(ana_again.joined(), (1, true));
    let waiting_at = ana_again.world_clock();
    ana_again.plays_on();
    assert!(waiting_at >= reached && ana_again.world_clock() == waiting_at);

    [&mut ana_again, &mut bo_again].iter_mut().for_each(|bot| bot.order(json!({"type": "play"})));
    ana_again.sees_the_world_move();
    assert_one_story([&mut ana, &mut bo, &mut ana_again, &mut bo_again]);
}

#[test]
fn a_second_host_on_one_save_is_refused() {
    let (host, mut ana, _bo) = crew();
    for flags in [&[][..], &["--new"]] {
        let error = host.home.fails(1, &[&["host", "--headless", "--bind", "127.0.0.1:0"], flags].concat());
        assert_says(&error, "in use by another host");
    }
    host.expect_seats(&["connected", "connected"]);
    ana.assert_undisturbed();
    wait_until("a view that is saved", || ana.view()["saving"] == true);
}

#[test]
fn a_truncated_save_is_refused_by_name_and_left_as_it_is() {
    let (mut host, _ana, mut bo) = crew();
    host.admin(&["stop", "--restart"]);
    host.process.exit();
    let good = fs::read(host.home.path(SAVE)).unwrap();
    for length in [0, 50, good.len() / 2, good.len() - 4_096] {
        fs::write(host.home.path(SAVE), &good[..length]).unwrap();
        host.start_again();
        assert_eq!(host.process.exit(), Some(2), "cut to {length} bytes");
        assert_says(&host.process.err.text(), "runs.sqlite is damaged");
        assert!(fs::read(host.home.path(SAVE)).unwrap() == good[..length]);
    }
    assert_says(&host.admin(&["repair"]), "Runs in it: 1.");
    host.start_again();
    assert_eq!(bo.joined(), (2, true));
}

/// A limit on file size fails writes as a full disk does, and needs no root.
#[cfg(target_os = "linux")]
#[test]
fn on_a_full_disk_play_goes_on_under_a_warning_and_the_last_good_save_stays() {
    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};
    let usual = getrlimit(Resource::Fsize);
    let limit = |host: &Host, current| {
        prlimit(Some(host.process.pid()), Resource::Fsize, Rlimit { current, ..usual }).unwrap();
    };

    let (mut host, mut ana, mut bo) = crew();
    limit(&host, Some(0));
    host.process.err.find("not saving");
    wait_until("the warning", || ana.view()["saving"] == false);
    ana.sees_the_world_move();
    limit(&host, usual.current);
    host.process.err.find("saving again");
    wait_until("the warning to go", || ana.view()["saving"] == true);
    assert_one_story([&mut ana, &mut bo]);

    let saved = ana.world_clock();
    limit(&host, Some(0));
    wait_until("the warning", || ana.view()["saving"] == false);
    ana.plays_on();
    host.start_again();
    assert_eq!(ana.joined(), (1, true));
    ana.frame();
    assert!(ana.world_clock() >= saved);
    assert_says(&ana.told("The host restarted"), "undone");
}

#[test]
fn a_save_deleted_during_play_is_written_anew() {
    let (mut host, mut ana, mut bo) = crew();
    wait_until("the folder to go", || fs::remove_dir_all(host.home.path("saves")).is_ok());
    host.process.err.find("the save was written anew");
    wait_until("the admin socket", || host.home.path("saves/admin.sock").exists());
    host.expect_seats(&["connected", "connected"]);
    let reached = bo.world_clock();
    host.start_again();
    assert_eq!(bo.joined(), (2, true));
    bo.frame();
    assert!(bo.world_clock() >= reached);
    ana.told("The host restarted");
}

#[test]
fn a_missing_key_stops_the_host_until_it_is_back() {
    let (mut host, _ana, mut bo) = crew();
    let (key, away) = (host.home.path("host_key.pem"), host.home.path("elsewhere"));
    fs::rename(&key, &away).unwrap();
    host.start_again();
    assert_eq!(host.process.exit(), Some(2));
    assert_says(&host.process.err.text(), "host_key.pem: is missing");
    fs::rename(&away, &key).unwrap();
    host.start_again();
    assert_eq!(bo.joined(), (2, true));
}

#[test]
fn a_backup_taken_during_play_restores_on_a_bare_machine_and_says_what_was_undone() {
    let (mut host, mut ana, mut bo) = crew();
    let elsewhere = Home::new();
    let backup = elsewhere.path("backup").display().to_string();
    assert_says(&host.admin(&["backup", &backup]), "1 unfinished");
    assert_says(&host.home.fails(2, &["admin", "backup", &backup]), "is not an empty folder");
    assert_says(&host.home.fails(1, &["admin", "restore", &backup]), "stop it first");
    let backed_up_by = ana.world_clock();
    wait_until("two more seconds of play", || ana.world_clock() > backed_up_by + 40);
    ana.order(json!({"type": "step_away"}));
    ana.process.exit();
    host.process.kill();
    host.home = Home::new();
    let mistyped = elsewhere.path("svaes").display().to_string();
    assert_says(&host.home.fails(2, &["admin", "restore", &backup, "--saves", &mistyped]), "is not a folder");
    assert_says(&host.admin(&["restore", &backup]), "host_key.pem is now");
    host.start_again();
    host.process.err.find("some play may be lost");
    assert_says(&bo.told("The host restarted"), "of play was undone");
    let mut ana = Bot::start(&ana.home, host.addr(), "Ana", &[]);
    assert_eq!(ana.joined(), (1, true));
    assert_says(&ana.recap(), "of play was undone");
}
