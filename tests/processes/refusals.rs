//! Each way of being turned away has its own sentence, ends the attempts, and disturbs nobody.

use emberline::net::LinkEvent;
use emberline::protocol::{Lane, Refusal, ToClient, VERSION, encode};
use serde_json::json;

use crate::rig::*;

fn stranger(host: &Host, flags: &[&str]) -> Bot {
    Bot::start(&Home::new(), host.addr(), "Eve", flags)
}

#[test]
fn a_wrong_address_is_named() {
    let (home, nobody) = (Home::new(), Port::claim());
    let mut bot = Bot::start(&home, nobody.addr, "Bo", &[]);
    assert_says(&home.fails(2, &["bot", "127.0.0.1:99999"]), "port");
    let sentence = bot.fails("unreachable");
    assert_says(&sentence, &nobody.addr.to_string());
    assert_says(&sentence, "no game is being hosted on that port");
}

#[test]
fn a_busy_port_a_bad_map_and_a_wrong_room_are_named() {
    let host = Host::start(&["--autostart", "1"]);
    let (mut ana, home, busy) = (Bot::playing(host.addr(), "Ana"), Home::new(), host.addr().to_string());
    assert_says(&home.fails(1, &["host", "--headless", "--bind", &busy]), "is already in use");

    let map = home.write("mine.toml", "name = \"Mine\"\ngrid = 7\n");
    for command in [&["host", "--headless", "--bind", "127.0.0.1:0", "--map", &map][..], &["map", "check", &map]] {
        let error = home.fails(2, command);
        assert!(error.contains("mine.toml") && error.contains("line "), "{error}");
    }
    assert_says(&home.fails(2, &["man", &map]), "is a file; give a folder");
    assert_says(&stranger(&host, &["--room", "attic"]).fails("no_such_room"), "no room of that name");
    ana.assert_undisturbed();
}

#[test]
fn a_generated_gallery_passes_the_check_and_bad_arguments_are_named() {
    let home = Home::new();
    let printed = home.command(&["map", "generate", "--seed", "7", "--ground", "Sump"]).output().unwrap();
    let map = home.write("gallery.toml", &String::from_utf8(printed.stdout).unwrap());
    let checked = home.command(&["map", "check", &map]).output().unwrap();
    assert_says(&String::from_utf8(checked.stdout).unwrap(), "(flooded)");
    assert_says(&home.fails(2, &["map", "generate", "--seed", "7", "--depth", "10"]), "0..=9");
    assert_says(&home.fails(2, &["map", "generate", "--seed", "7", "--ground", "moon"]), "chasms");
}

#[test]
fn a_wrong_token_is_refused_and_leaves_the_seat_to_its_owner() {
    let host = Host::start(&["--autostart", "1"]);
    let mut ana = Bot::playing(host.addr(), "Ana");
    let ticket = wait_for("a ticket with a token", || ana.home.tickets().pop().filter(|text| text.contains("token")));
    let mut forged: toml::Table = ticket.parse().unwrap();
    forged["holder"]["seat"]["token"] = "5a".repeat(32).into();
    let home = Home::new();
    home.write("tickets/forged.toml", &forged.to_string());

    assert_says(&Bot::start(&home, host.addr(), "Ana", &[]).fails("bad_token"), "does not know this ticket");
    host.expect_seats(&["connected"]);
    ana.assert_undisturbed();
}

#[test]
fn another_version_is_refused_by_the_host_and_explained_by_the_client() {
    let host = Host::start(&[]);
    let (mut future_client, link) = RawPeer::dial(host.addr());
    link.send(Lane::Reliable, encode(&json!({"hello": {"version": VERSION + 1, "room": "main"}})));
    assert_eq!(future_client.last_words(), [ToClient::refused(Refusal::Version { host: VERSION }).encode()]);

    let port = Port::claim();
    let mut future_host = RawPeer::listen(port.addr);
    let mut bot = Bot::start(&Home::new(), port.addr, "Bo", &[]);
    let mut links = Vec::new();
    wait_until("the bot to stop", || {
        while let Some(event) = future_host.try_event() {
            let LinkEvent::Opened { link, .. } = event else { continue };
            link.send(Lane::Reliable, ToClient::refused(Refusal::Version { host: VERSION + 1 }).encode());
            links.push(link);
        }
        bot.process.out.has_ended()
    });
    assert_says(&bot.fails("version"), &format!("protocol {} and you speak {VERSION}", VERSION + 1));
}

#[test]
fn a_password_or_an_invite_admits_and_nothing_else_does() {
    let files = Home::new();
    let (right, wrong) = (files.write("right", "open sesame\n"), files.write("wrong", "open barley\n"));
    let host = Host::start(&["--password-file", &right]);
    assert_says(&stranger(&host, &[]).fails("password_needed"), "needs the host's password");
    assert_says(&stranger(&host, &["--password-file", &wrong]).fails("wrong_password"), "password is wrong");

    let from_notepad = files.write("notepad", "\u{feff}open sesame\r\n");
    assert_eq!(stranger(&host, &["--password-file", &from_notepad]).joined(), (1, false));
    assert_eq!(Bot::start(&Home::new(), host.invite(), "Bo", &[]).joined(), (2, false));
}

#[test]
fn a_full_room_says_when_a_held_seat_may_open_and_admits_its_owner() {
    let host = Host::start(&["--seats", "2", "--autostart", "2"]);
    let (mut ana, mut bo) = (Bot::playing(host.addr(), "Ana"), Bot::playing(host.addr(), "Bo"));
    assert_says(&stranger(&host, &[]).fails("full"), "when someone has left");
    bo.process.kill();
    ana.told("Bo dropped");
    assert_says(&stranger(&host, &[]).fails("full"), "may open in");
    assert_eq!(Bot::start(&bo.home, host.addr(), "Bo", &[]).joined(), (2, true));
}

#[test]
fn another_host_on_the_same_address_is_sent_nothing() {
    let password = Home::new();
    let file = password.write("password", "open sesame");
    let flags = ["--password-file", file.as_str()];
    // A client with a seat looks for its host until the seat's deadline.
    let mut host = Host::start(&[&flags[..], &["--grace", "5"]].concat());
    let mut ana = stranger(&host, &flags);
    ana.frame();
    host.process.kill();
    let mut impostor = RawPeer::listen(host.addr());

    assert_says(&ana.fails("host_key_changed"), "no ticket or password was sent");
    Bot::start(&ana.home, host.addr(), "Ana", &flags).fails("host_key_changed");
    Bot::start(&ana.home, host.addr(), "Ana", &[flags[0], flags[1], "--new"]).fails("host_key_changed");
    Bot::start(&Home::new(), host.invite(), "Bo", &flags).fails("host_key_changed");
    assert!(impostor.try_event().is_none());
    assert_eq!(ana.home.tickets().len(), 1);

    // Someone with no key to expect does reach it, so its silence above means something.
    let _trusting = stranger(&host, &[]);
    assert!(matches!(impostor.event(), LinkEvent::Opened { .. }));
}
