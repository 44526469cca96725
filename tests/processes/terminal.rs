//! The screens, driven by keys through a pseudo-terminal.

use emberline::app::terminal::Terminal;
use emberline::net::relay::RelayFaults;
use portable_pty::PtySize;
use rustix::process::Signal;
use serde_json::json;

use crate::rig::*;

const ESC: &str = "\x1b[27u";
const ENTER: &str = "\r";
const CTRL_C: &str = "\x03";
/// Among the keys along the bottom of the game screen.
const IN_THE_MINE: &str = "follow cart";

fn join(home: &Home, address: impl ToString, name: &str) -> Pty {
    Pty::emberline(home, &["join", &address.to_string(), "--name", name])
}

#[test]
fn one_key_leads_from_the_menu_into_a_game_which_is_saved_on_quitting() {
    let home = Home::new();
    let mut pty = Pty::emberline(&home, &[]);
    pty.shows("Play solo");
    pty.press(ENTER);
    pty.shows(IN_THE_MINE);
    pty.press("?");
    pty.shows("Paused.");
    pty.press(ESC);
    pty.shows(IN_THE_MINE);
    pty.press(ESC);
    pty.shows("save and quit");
    pty.press(ENTER);
    pty.shows("Pick up your solo run");
    // The footer describes the entry under the cursor.
    pty.shows(" ago: ");
    pty.press("q");
    assert_eq!(pty.ends_restored(), 0);

    let mut pty = Pty::emberline(&home, &[]);
    pty.shows("Pick up your solo run");
    pty.press("p");
    pty.shows("The run goes on from its save.");
}

#[test]
fn training_that_is_left_goes_on_from_its_save() {
    let home = Home::new();
    let mut pty = Pty::emberline(&home, &[]);
    pty.shows("Learn to play");
    pty.press("l");
    pty.shows(IN_THE_MINE);
    pty.press(ESC);
    pty.shows("save and quit");
    pty.press(ENTER);
    pty.shows("Go on learning");
    pty.press(ENTER);
    pty.shows("The run goes on from its save.");
}

#[test]
fn a_player_moves_drops_sees_each_link_state_and_is_told_what_they_missed() {
    let (host, home) = (Host::start(&["--autostart", "2"]), Home::new());
    let (mut ana, relay) = (Bot::playing(host.addr(), "Ana"), relay(host.addr()));
    let mut bo = join(&home, relay.addr(), "Bo");
    bo.shows(IN_THE_MINE);
    let start = ana.view()["heroes"][1]["pos"].take();
    wait_until("Bo to walk east", || {
        bo.press("d");
        ana.view()["heroes"][1]["pos"][0].as_i64() > start[0].as_i64()
    });
    relay.set(RelayFaults::cut());
    bo.shows("Connection interrupted");
    bo.shows("Seat reserved");
    bo.shows("The autopilot keeps you by the crew");
    relay.set(RelayFaults::default());
    bo.shows("While you were gone");

    bo.press(CTRL_C);
    assert_eq!(bo.ends_restored(), 0);
    bo.shows("Your seat is held");
    let mut bo = Pty::emberline(&home, &[]);
    bo.shows("Return to your seat");
    bo.press(ENTER);
    bo.shows("While you were gone");
    host.expect_seats(&["connected", "connected"]);
}

#[test]
fn the_terminal_is_restored_after_a_signal() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let home = Home::new();
        let mut pty = Pty::emberline(&home, &["solo"]);
        pty.shows(IN_THE_MINE);
        pty.signal(signal);
        assert_eq!(pty.ends_restored(), 0, "{signal:?}");
        pty.shows("The run is saved");
    }
}

#[test]
fn a_run_saved_in_another_folder_is_resumed_as_its_last_words_say() {
    let home = Home::new();
    let saves = home.path("elsewhere").display().to_string();
    let mut pty = Pty::emberline(&home, &["solo", "--saves", &saves]);
    pty.shows(IN_THE_MINE);
    pty.signal(Signal::TERM);
    assert_eq!(pty.ends_restored(), 0);
    assert_says(&pty.output(), &format!("`emberline host --saves {saves}` resumes it"));
    Pty::emberline(&home, &["host", "--saves", &saves, "--bind", "127.0.0.1:0"]).shows("While you were gone");
}

#[test]
fn the_terminal_is_restored_after_an_error_which_stays_on_screen() {
    let (host, home) = (Host::start(&[]), Home::new());
    let mut pty = Pty::emberline(&home, &["join", &host.addr().to_string(), "--room", "attic"]);
    assert_eq!(pty.ends_restored(), 1);
    pty.shows("error: The host has no room of that name");
}

/// The binary cannot be made to panic, so this test runs itself again as a program that does.
#[test]
fn the_terminal_is_restored_after_a_panic_which_stays_on_screen() {
    const AS_THE_PROGRAM: &str = "EMBERLINE_TEST_PANICS";
    if std::env::var_os(AS_THE_PROGRAM).is_some() {
        return tokio::runtime::Runtime::new().unwrap().block_on(async {
            let mut terminal = Terminal::enter(true).unwrap();
            terminal.draw(|buffer| buffer.set_string(0, 0, "Press a key", ratatui::style::Color::Red));
            terminal.next().await;
            panic!("a planted bug");
        });
    }
    let (this_test, home) = (std::thread::current().name().unwrap().to_owned(), Home::new());
    let mut command = Pty::command(std::env::current_exe().unwrap(), &home, &["--exact", &this_test, "--nocapture"]);
    command.env(AS_THE_PROGRAM, "1");
    let mut pty = Pty::start(command);
    pty.shows("Press a key");
    pty.press("x");
    assert_eq!(pty.ends_restored(), 101);
    pty.shows("a planted bug");
}

#[test]
fn closing_the_terminal_ends_the_program_and_holds_the_seat() {
    let host = Host::start(&[]);
    for (sends_sighup, seats) in [(true, &["reserved"][..]), (false, &["reserved"; 2])] {
        let home = Home::new();
        let mut command = Pty::command(BINARY, &home, &["join", &host.addr().to_string()]);
        command.set_controlling_tty(sends_sighup);
        let mut pty = Pty::start(command);
        pty.shows("Lobby");
        assert_eq!(pty.close().exit(), 0);
        host.expect_seats(seats);
        assert_eq!(home.tickets().len(), 1);
    }
}

#[test]
fn guests_play_on_past_a_hosts_stalled_terminal_and_wait_when_it_closes() {
    let (home, port) = (Home::new(), Port::claim());
    let args = ["host", "--bind", &port.addr.to_string(), "--autostart", "2", "--name", "Ana"];
    let mut ana = Pty::emberline(&home, &args);
    ana.shows("Lobby");
    let mut bo = Bot::playing(port.addr, "Bo");
    ana.shows(IN_THE_MINE);
    (0..6).for_each(|_| _ = bo.plays_on());
    assert_eq!(ana.close().exit(), 0);
    bo.link("word of a restart", |link| matches!(link, Link::Interrupted { cause } if cause == "host_restarting"));

    let mut ana = Pty::emberline(&home, &args);
    assert_eq!(bo.joined(), (2, true));
    ana.shows("While you were gone");
    assert_eq!(bo.view()["crew"].as_array().unwrap().len(), 2);
    ana.press(CTRL_C);
    ana.shows("quitting stops the game for everyone");
    ana.press(ENTER);
    bo.closes("host_closed");
    assert_eq!(ana.ends_restored(), 0);
}

#[test]
fn every_screen_survives_any_size() {
    let shrink_and_grow = |pty: &mut Pty, words| {
        pty.shows(words);
        for (columns, rows) in [(0, 0), (1, 1), (0, 30), (90, 0), (7, 3), (79, 23), (250, 70), (80, 24)] {
            pty.resize(columns, rows);
        }
        pty.shows(words);
    };
    let (host, home) = (Host::start(&[]), Home::new());
    let mut menu = Pty::emberline(&home, &[]);
    shrink_and_grow(&mut menu, "Play solo");
    menu.press("o");
    shrink_and_grow(&mut menu, "Colour");

    let relay = relay(host.addr());
    relay.set(RelayFaults::cut());
    let mut game = join(&home, relay.addr(), "Ana");
    game.shows("Connecting");
    game.resize(0, 0);
    game.resize(80, 24);
    relay.set(RelayFaults::default());
    shrink_and_grow(&mut game, "Lobby");
    game.press(ENTER);
    shrink_and_grow(&mut game, IN_THE_MINE);
    relay.set(RelayFaults::cut());
    shrink_and_grow(&mut game, "Seat reserved");
    relay.set(RelayFaults::default());
    game.shows("While you were gone");
    game.resize(1, 1);
    game.resize(80, 24);
    game.press(CTRL_C);
    assert_eq!(game.ends_restored(), 0);
}

#[test]
fn odd_names_keep_their_columns_run_nothing_and_can_be_told_apart() {
    let (host, home) = (Host::start(&[]), Home::new());
    // A name's bell must not pass for the one that rings when a friend joins.
    std::fs::write(home.path("settings.toml"), "bell = false").unwrap();
    let mut pty = join(&home, host.addr(), "Ana");
    pty.shows("Lobby");
    let names = ["Ana", "山田太郎山田太郎", "Zoe\u{308} 🦀🦀", "\x1b]0;x\x07\u{9b}2JEve"];
    let mut bots = names.map(|name| {
        let mut bot = Bot::start(&Home::new(), host.addr(), name, &["--class", "sapper"]);
        bot.frame();
        bot
    });
    bots[3].order(json!({"type": "say", "text": "\x1b]52;c;aGk=\x07\u{202e}hello"}));
    for shown in ["Ana 2", "山田太郎山田太", "Zoe\u{308} 🦀🦀", "Eve", "hello"] {
        pty.shows(shown);
    }
    pty.screen_where("four Sappers, one above the other", |screen| {
        let text = |row, column| screen.contents_between(row, column, row, column + 6);
        (0..74).any(|column| (0..24).filter(|&row| text(row, column) == "Sapper").count() >= 4)
    });
    for forbidden in ["\x1b]", "\x07", "\u{9b}", "\u{202e}"] {
        assert!(!pty.output().contains(forbidden), "{forbidden:?} reached the terminal");
    }
}

#[test]
fn the_bell_rings_when_a_friend_joins() {
    let host = Host::start(&[]);
    let home = Home::new();
    let mut pty = join(&home, host.addr(), "Ana");
    pty.shows("Lobby");
    assert!(!pty.output().contains('\x07'));
    let _bo = Bot::start(&Home::new(), host.addr(), "Bo", &[]);
    pty.rings_bell();
}

#[test]
fn a_russian_layout_works_by_place_or_is_named_as_the_cause() {
    let home = Home::new();
    let mut pty = Pty::emberline(&home, &["solo"]);
    pty.shows(IN_THE_MINE);
    assert_says(&pty.output(), "\x1b[>31u");
    pty.press("а");
    pty.shows("Switch to an English keyboard layout");
    pty.press("\x1b[1072::102;;1072u");
    pty.shows("Following cart");
    pty.press("\x1b[1089::99;5u");
    assert_eq!(pty.ends_restored(), 0);
}

#[test]
fn a_bare_esc_in_the_countdown_only_asks() {
    let (host, home) = (Host::start(&[]), Home::new());
    let relay = relay(host.addr());
    let mut pty = join(&home, relay.addr(), "Ana");
    pty.shows("Lobby");
    relay.set(RelayFaults::cut());
    pty.shows("Seat reserved");
    pty.press("\x1b");
    pty.shows("Stop trying?");
    pty.press("[A");
    pty.shows("retry now");
    relay.set(RelayFaults::default());
    pty.shows("While you were gone");
}

#[test]
fn a_stopped_game_gives_the_shell_its_terminal_and_comes_back_with_fg() {
    let home = Home::new();
    let mut command = Pty::command("/bin/bash", &home, &["--norc", "--noediting"]);
    command.env("GAME", BINARY);
    command.env("HISTFILE", home.path("history"));
    let mut pty = Pty::start(command);
    pty.press("\"$GAME\"\r");
    pty.shows("Play solo");
    for (round, (signal, in_background)) in
        [(None, false), (Some(Signal::TSTP), true), (Some(Signal::STOP), false)].into_iter().enumerate()
    {
        let stops = pty.output().matches("Stopped").count();
        match signal {
            Some(signal) => pty.signal_job(signal),
            None => pty.press("\x1a"),
        }
        wait_until("the shell to see the stop", || {
            pty.shows("");
            pty.output().matches("Stopped").count() > stops
        });
        pty.press(if in_background { "bg\r" } else { "" });
        pty.press(&format!("printf '\\033[2J\\033[H'; echo shell$(({round} + 10))\r"));
        pty.shows(&format!("shell1{round}"));
        // SIGSTOP cannot be caught.
        let is_caught = signal != Some(Signal::STOP);
        pty.screen_where("the shell's modes", |screen| {
            !is_caught || !screen.alternate_screen() && !screen.hide_cursor()
        });
        assert!(!pty.is_raw());
        pty.press("fg\r");
        pty.shows("Play solo");
        assert!(pty.is_raw());
    }
    pty.press("q");
    pty.screen_where("the shell's screen", |screen| !screen.alternate_screen());
    wait_until("the line's modes", || !pty.is_raw());
    let output = pty.output();
    assert_eq!(output.matches("\x1b[>31u").count(), output.matches("\x1b[<1u").count());
}

#[test]
fn ctrl_z_does_nothing_where_no_shell_could_continue_the_game() {
    let home = Home::new();
    let mut pty = Pty::emberline(&home, &[]);
    pty.shows("Play solo");
    pty.press("\x1aq");
    assert_eq!(pty.ends_restored(), 0);
}

#[test]
fn a_size_that_cannot_be_real_is_taken_as_80_by_24() {
    for cells in [0, u16::MAX] {
        let (home, size) = (Home::new(), PtySize { rows: cells, cols: cells, ..PtySize::default() });
        Pty::start_reporting(size, Pty::command(BINARY, &home, &[])).screen_where("keys on the last line", |screen| {
            screen.contents().contains("Play solo") && screen.contents_between(23, 0, 23, 80).contains("Enter go")
        });
    }
}

#[test]
fn each_kind_of_terminal_is_sent_only_its_own_codes() {
    let (plain, colours) = ("0 1 7", "0 1 2 4 7 30 31 32 33 34 35 36 37 39 40 41 42 43 44 45 46 47 49");
    for (term, modes, styles) in [
        (Some("linux"), "?7 ?25", colours),
        (Some("screen"), "?7 ?25 ?1000 ?1002 ?1003 ?1006 ?1049 ?2004", colours),
        (Some("vt100"), "?7", plain),
        (None, "?7", plain),
    ] {
        let home = Home::new();
        let mut command = Pty::command(BINARY, &home, &["solo"]);
        command.env_remove("TERM");
        term.into_iter().for_each(|term| command.env("TERM", term));
        let mut pty = Pty::start(command);
        pty.shows(IN_THE_MINE);
        pty.press(CTRL_C);
        assert_eq!(pty.ends(), 0);
        for code in pty.output().split("\x1b[").skip(1) {
            let (parameters, rest) = code.split_at(code.find(char::is_alphabetic).unwrap());
            let among = |known: &str| parameters.split(';').all(|number| known.split(' ').any(|it| it == number));
            let is_known = match &rest[..1] {
                "h" | "l" => among(modes),
                "m" => among(styles),
                last => last == "H" || last == "J",
            };
            assert!(is_known, "{term:?} was sent {code:?}");
        }
    }
    let home = Home::new();
    let mut command = Pty::command(BINARY, &home, &[]);
    command.env("TERM", "dumb");
    let mut pty = Pty::start(command);
    assert_eq!(pty.ends(), 2);
    assert!(pty.output().contains("cannot move its cursor") && !pty.output().contains('\x1b'));
}

#[test]
fn controls_in_arguments_and_files_are_shown_as_escapes() {
    const ODD: &str = "a\x1b]0;x\x07\u{9b}\u{202e}b";
    let home = Home::new();
    std::fs::write(home.path(ODD), include_str!("../../core/maps/training.toml")).unwrap();
    std::fs::write(home.path("host.toml"), r#"map = "a\u001b]0;x\u0007\u009b\u202eb.toml""#).unwrap();
    let saves = format!("{ODD}.saves");
    for args in [
        &[ODD][..],
        &["join", "127.0.0.1:1", "--room", ODD],
        &["map", "check", ODD],
        &["playtest", ODD],
        &["host", "--headless", "--bind", "127.0.0.1:0", "--config", "host.toml"],
        &["host", "--headless", "--bind", "127.0.0.1:0", "--no-announce", "--saves", &saves],
    ] {
        let mut command = Pty::command(BINARY, &home, args);
        command.cwd(home.path(""));
        let mut pty = Pty::start(command);
        wait_until(&format!("the escapes from {args:?}"), || {
            pty.shows("");
            pty.output().contains(r"a\u001b]0;x\u0007\u009b\u202eb")
        });
        assert!(!pty.output().contains(['\x07', '\u{9b}', '\u{202e}']) && !pty.output().contains("\x1b]"), "{args:?}");
    }
}

#[test]
fn a_tilde_means_home_and_grace_is_written_either_way() {
    let home = Home::new();
    let files = [
        ("host.toml", "saves = '~/mine'\nmap = '~/map.toml'\npassword_file = '~/password'\ngrace = '40s'"),
        ("map.toml", include_str!("../../core/maps/training.toml")),
        ("password", "hush"),
        (
            "scenario.toml",
            "version = 1\nabout = 'x'\nmap = '~/map.toml'\ngrace = 40\nbegins = 'lobby'\nplayers = [{ name = 'Bo' }]\n\
             steps = [{ who = 'Bo', expect = { screen = 'held for 40 s' } }]",
        ),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(home.path(name), text).unwrap());
    let start = |args: &[&str]| {
        let mut command = Pty::command(BINARY, &home, args);
        command.env("HOME", home.path(""));
        command.cwd(home.path(""));
        Pty::start(command)
    };
    start(&["host", "--config=~/host.toml", "--bind", "127.0.0.1:0", "--no-announce"]).shows("held for 40 s");
    assert_eq!(start(&["playtest", "~/scenario.toml"]).ends(), 0);
    assert!(home.path("mine").is_dir() && !home.path("~").exists());
}
