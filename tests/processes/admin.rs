//! What whoever runs a host can see and do.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::rig::*;

#[test]
fn an_admin_can_lock_extend_kick_and_stop() {
    let mut host = Host::start(&["--autostart", "2"]);
    let (mut ana, mut bo) = (Bot::playing(host.addr(), "Ana"), Bot::playing(host.addr(), "Bo"));
    assert_eq!(host.home.path("saves/admin.sock").metadata().unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(host.admin(&["invite"]).trim(), host.invite());
    assert_says(&host.admin(&["status"]), "Ana");

    host.admin(&["lock"]);
    assert_says(&Bot::start(&Home::new(), host.invite(), "Cy", &[]).fails("locked"), "locked to newcomers");
    bo.process.kill();
    ana.told("Bo dropped");
    host.admin(&["extend", "2", "600"]);
    ana.told("Bo's seat is held 10 min longer");
    assert!(host.status()["seats"][1]["seconds_left"].as_u64().unwrap() > 600);
    let mut bo = Bot::start(&bo.home, host.addr(), "Bo", &[]);
    assert_eq!(bo.joined(), (2, true));

    host.admin(&["kick", "2"]);
    assert_says(&bo.fails("kicked"), "removed from this run");
    ana.told("Bo was removed");
    assert_says(&host.home.fails(1, &["admin", "kick", "7"]), "seat 7");
    host.admin(&["unlock"]);
    Bot::playing(host.addr(), "Cy");

    host.admin(&["stop"]);
    ana.closes("host_closed");
    assert_eq!(host.process.exit(), Some(0));
    assert_says(&host.home.fails(1, &["admin", "status"]), "no host");
}

#[test]
fn rooms_in_one_host_are_apart() {
    let host = Host::start(&["--rooms", "2"]);
    let join = |name, room| Bot::start(&Home::new(), host.addr(), name, &["--room", room]);
    let (mut ana, mut bo) = (join("Ana", "north"), join("Bo", "south"));
    assert_eq!((ana.joined(), bo.joined()), ((1, false), (1, false)));
    assert_says(&join("Cy", "west").fails("too_many_rooms"), "no space for another room");
    let mut cy = Bot::playing(host.admin(&["invite", "--room", "south"]).trim(), "Cy");
    assert_eq!(cy.view()["crew"][0]["name"], "Bo");
    assert_eq!(ana.view()["crew"].as_array().unwrap().len(), 1);
}

#[test]
fn metrics_and_logs_follow_a_drop_and_hold_no_secret() {
    let (files, metrics) = (Home::new(), Port::claim());
    let (right, wrong) = (files.write("right", "open sesame"), files.write("wrong", "open barley"));
    let config = format!("password_file = 'right'\nlog_format = 'json'\nmetrics = '{}'\n", metrics.addr);
    let mut host = Host::start(&["--config", &files.write("host.toml", &config), "--verbose"]);
    Bot::start(&Home::new(), host.addr(), "Eve", &["--password-file", &wrong]).fails("wrong_password");
    let mut ana = Bot::start(&Home::new(), host.addr(), "A\x1b[2J\nna", &["--password-file", &right]);
    let code = ana.recovery_code();
    ana.order(json!({"type": "say", "text": "between ourselves"}));
    ana.told("between ourselves");
    ana.process.kill();
    host.expect_seats(&["reserved"]);
    let mut ana = Bot::start(&ana.home, host.invite(), "Ana", &[]);
    ana.frame();

    let (mut scrape, mut page) = (TcpStream::connect(metrics.addr).unwrap(), String::new());
    scrape.write_all(b"GET /metrics HTTP/1.1\r\n\r\n").unwrap();
    scrape.read_to_string(&mut page).unwrap();
    let sample = |name: &str| -> f64 {
        let value = page.lines().find_map(|line| line.strip_prefix(&format!("emberline_{name} ")));
        value.unwrap_or_else(|| panic!("no {name} in {page}")).parse().unwrap()
    };
    assert_eq!((sample("joins_total"), sample("rooms")), (1.0, 1.0));
    for name in ["drops_total", "returns_total", "recovery_seconds_sum", "tick_seconds_count"] {
        assert!(sample(name) > 0.0, "{name}");
    }
    assert!(sample("refusals_total{reason=\"wrong_password\"}") > 0.0);

    host.admin(&["stop"]);
    host.process.exit();
    ana.process.exit();
    let log = host.process.err.text();
    let messages: Vec<_> =
        log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["message"].take()).collect();
    let mut in_order = messages.iter();
    for expected in ["listening", "refused", "joined", "dropped", "returned", "stopped"] {
        assert!(in_order.any(|message| message == expected), "no {expected} in {messages:?}");
    }

    let ticket: toml::Table = ana.home.tickets()[0].parse().unwrap();
    let (token, secret) = (&ticket["holder"]["seat"]["token"], &ticket["holder"]["secret"]);
    let invite = host.invite();
    let room_secret = &invite[invite.len() - 12..];
    let words = ["sesame", "barley", "ourselves", "\\u001b", &code[2..], room_secret];
    for secret in words.into_iter().chain([token.as_str().unwrap(), secret.as_str().unwrap()]) {
        assert!(!log.contains(secret) && !page.contains(secret), "{secret} got out");
    }
}

#[test]
fn an_admin_can_speak_revoke_close_and_drop() {
    let files = Home::new();
    let host = Host::start(&["--password-file", &files.write("password", "lantern")]);
    let status = || serde_json::from_str::<Value>(&host.admin(&["status", "--json"])).unwrap();
    let mut ana = Bot::playing(host.invite(), "Ana");
    host.admin(&["say", "Back \x1b[2Jin five"]);
    assert_eq!(ana.told("in five"), "The host: Back [2Jin five");

    let invite = host.admin(&["revoke"]);
    Bot::start(&Home::new(), host.invite(), "Bo", &[]).fails("password_needed");
    Bot::playing(invite.trim(), "Cy");
    wait_until("the new invite in a ticket", || ana.home.tickets()[0].contains(invite.trim()));

    host.admin(&["close"]);
    ana.closes("host_closed");
    let closed = status();
    assert_eq!((&closed["rooms"], &closed["closed_runs"][0]["state"]), (&json!([]), &json!("closed")));
    assert_eq!((&closed["saving"], &closed["release"]), (&json!(true), &json!(env!("CARGO_PKG_VERSION"))));
    host.admin(&["close", "--drop", "--run", closed["closed_runs"][0]["run"].as_str().unwrap()]);
    host.process.err.find("run deleted");
    assert_eq!(status()["closed_runs"], json!([]));
    Bot::start(&ana.home, host.addr(), "Ana", &[]).fails("unknown_run");
}
