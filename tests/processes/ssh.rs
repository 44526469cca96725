//! Guests who play with the real OpenSSH client.

use std::io::ErrorKind;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::Command;

use emberline::net::relay::RelayFaults;
use portable_pty::PtySize;
use rustix::process::Signal;
use serde_json::json;

use crate::rig::*;

const ENTER: &str = "\r";
const CTRL_C: &str = "\x03";
const IN_THE_LOBBY: &str = "when you are ready to start";
/// On the game screen's top lines.
const IN_THE_MINE: &str = "Gallery 1 of";
const RECAP: &str = "While you were gone";

/// A run under way, with the bot Ana in seat 1 and room for a guest in seat 2.
fn crew_of_two() -> (Host, Bot) {
    let host = Host::start(&["--ssh", "--autostart", "2"]);
    let mut ana = Bot::start(&Home::new(), host.addr(), "Ana", &[]);
    ana.joined();
    (host, ana)
}

fn names(host: &Host) -> Vec<String> {
    host.status()["seats"].as_array().unwrap().iter().map(|seat| seat["name"].as_str().unwrap().into()).collect()
}

#[track_caller]
fn assert_quits(pty: &mut Pty, last_words: &str) {
    pty.press(CTRL_C);
    assert_eq!(pty.ends(), 0);
    pty.screen_where("the terminal as it was", |screen| {
        let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
        !screen.alternate_screen() && !screen.hide_cursor() && !has_mouse && screen.contents().contains(last_words)
    });
}

#[test]
fn a_guest_plays_with_keys_mouse_and_resizing_and_is_not_taken_for_local() {
    let ((host, mut ana), user) = (crew_of_two(), SshUser::new());
    let mut bo = user.join(host.addr(), "bo");
    bo.shows(IN_THE_MINE);
    let start = ana.view()["heroes"][1]["pos"].take();
    wait_until("Bo to walk east", || {
        bo.press("d");
        bo.shows(IN_THE_MINE);
        ana.view()["heroes"][1]["pos"][0].as_i64() > start[0].as_i64()
    });
    bo.screen_where("the mouse on", |screen| screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None);
    assert_eq!(ana.view()["pings"], json!([]));
    wait_until("Bo's right click to mark a tile", || {
        bo.press("\x1b[<2;26;11M\x1b[<2;26;11m");
        bo.shows(IN_THE_MINE);
        ana.view()["pings"] != json!([])
    });
    bo.resize(40, 20);
    bo.shows("50×");
    bo.resize(100, 30);
    bo.shows(IN_THE_MINE);
    assert_quits(&mut bo, "Your seat is held");
    ana.told("bo stepped away");

    assert_says(&host.process.err.find(r#"name="bo""#).1, "127.0.0.1");
    let dial = format!("ssh -oServerAliveInterval=1 -oConnectTimeout=2 -p{} NAME@127.0.0.1", host.addr().port());
    assert_eq!(host.process.out.find("By ssh: ").1, format!("sh -c 'until {dial}; do sleep 1; done'"));
    assert_eq!(host.process.out.find("SSH key: ").1, user.known_fingerprint());
}

#[test]
fn the_same_command_returns_after_a_killed_client_a_new_address_and_a_killed_host() {
    let ((mut host, mut ana), user) = (crew_of_two(), SshUser::new());
    let mut first = user.join(host.addr(), "bo");
    first.shows(IN_THE_MINE);
    first.signal(Signal::KILL);
    ana.told("bo dropped");

    let relay = relay(host.addr());
    let mut lingering = user.join(relay.addr(), "bo");
    lingering.shows(RECAP);
    relay.set(RelayFaults::cut());
    // Only Linux answers on all of 127.0.0.0/8.
    let elsewhere = if cfg!(target_os = "linux") { "127.0.0.2" } else { "127.0.0.1" };
    let mut moved = Pty::start(user.command(host.addr(), "bo", &["-b", elsewhere]));
    moved.shows(RECAP);
    relay.set(RelayFaults::default());
    lingering.shows("Seat taken over");

    host.start_again();
    assert_eq!(moved.ends(), 255);
    host.listening();
    user.join(host.addr(), "bo").shows(RECAP);
    assert_eq!(names(&host), ["Ana", "bo"]);
}

#[test]
fn a_cut_that_ssh_survives_ends_in_a_recap_and_what_was_typed_in_it_is_dropped() {
    let (host, mut ana) = crew_of_two();
    let (relay, user) = (relay(host.addr()), SshUser::new());
    let mut bo = user.join(relay.addr(), "bo");
    bo.shows(IN_THE_MINE);
    relay.set(RelayFaults::cut());
    ana.told("bo dropped");
    assert!(host.status()["seats"][1]["seconds_left"].as_u64().unwrap() > 100);
    bo.press("tin the gap\r");
    bo.press(CTRL_C);
    relay.set(RelayFaults::default());
    bo.shows(RECAP);
    assert!(!bo.output().contains("Seat reserved"), "the countdown was played out after it had ended");
    wait_until("Bo to be heard", || {
        bo.press("tback again\r");
        bo.shows(IN_THE_MINE);
        ana.process.out.text().contains("back again")
    });
    assert!(!ana.process.out.text().contains("in the gap"));
}

#[test]
fn a_guest_who_stops_reading_delays_nobody() {
    let ((host, mut ana), user) = (crew_of_two(), SshUser::new());
    let mut bo = user.join(host.addr(), "bo");
    bo.shows(IN_THE_MINE);
    bo.signal(Signal::STOP);
    ana.told("bo dropped");
    user.join(host.addr(), "cy").shows("Joining a run");
    ana.assert_undisturbed();
    bo.signal(Signal::CONT);
    bo.shows(RECAP);
}

#[test]
fn a_player_is_a_key_of_any_usual_kind_and_a_name() {
    let host = Host::start(&["--ssh"]);
    for (kind, pair) in [("ed25519", ["a", "b"]), ("rsa", ["c", "d"]), ("ecdsa", ["e", "f"])] {
        let user = SshUser::with_key(kind);
        pair.into_iter().for_each(|name| user.join(host.addr(), name).shows(IN_THE_LOBBY));
        user.join(host.addr(), pair[0]).shows(RECAP);
    }
    let other = SshUser::new();
    host.expect_seats(&["reserved"; 6]);
    let mut namesake = other.join(host.addr(), "a");
    namesake.shows("Returning?");
    namesake.press(ENTER);
    namesake.shows(IN_THE_LOBBY);
    assert_eq!(names(&host), ["a", "b", "c", "d", "e", "f", "a 2"]);
}

#[test]
fn someone_with_no_key_returns_by_their_recovery_code() {
    let (host, user) = (Host::start(&["--ssh"]), SshUser::without_key());
    let mut first = user.join(host.addr(), "bo");
    first.shows(IN_THE_LOBBY);
    let code = first.line_after("this code:");
    drop(first);

    let mut asked = user.join(host.addr(), "bo");
    asked.shows("Returning?");
    asked.press("1 amber fox lantern moss\r");
    asked.shows("fits no seat");
    asked.press("http://elsewhere\r");
    asked.shows("neither an invite");
    asked.press(&format!("{code}\r"));
    asked.shows("new recovery code");
    assert_quits(&mut asked, "Your recovery code is");
    let new_code = asked.line_after("Your recovery code is");
    Pty::start(user.command(host.addr(), "bo", &["-t", &new_code])).shows(RECAP);
    assert_eq!(names(&host), ["bo"]);
}

#[test]
fn a_newcomer_is_asked_for_the_password_or_gives_an_invite_and_a_returner_needs_neither() {
    let (files, user) = (Home::new(), SshUser::new());
    let config = files.write("host.toml", "ssh = true\nrooms = 2\npassword_file = 'password'\n");
    files.write("password", "open sesame");
    let host = Host::start(&["--config", &config]);
    let mut ana = user.join(host.addr(), "ana");
    ana.shows("Password needed");
    ana.press("open barley\r");
    ana.shows("That password is wrong");
    ana.press("open sesame");
    ana.shows("•••••••••••");
    ana.press(ENTER);
    ana.shows("Open a room");
    ana.press("n");
    ana.shows("Name your room");
    ana.press(&format!("{}main\r", "\x7f".repeat(16)));
    ana.shows(IN_THE_LOBBY);
    assert!(!ana.output().contains("sesame") && !host.process.err.text().contains("sesame"));

    let mut bo = user.join(host.addr(), "bo");
    bo.shows("Password needed");
    bo.press(&format!("{}\r", host.invite()));
    bo.shows("Crew: 2 of 8");

    let invite = host.admin(&["invite", "--room", "side"]);
    let mut cy = Pty::start(user.command(host.addr(), "cy", &["-t", invite.trim()]));
    cy.shows("Crew: 1 of 8");
    cy.shows(invite.trim());
    assert!(!cy.output().contains("/main#"), "the guest was shown another room's invite");
    user.join(host.addr(), "cy").shows(RECAP);

    host.admin(&["revoke"]);
    let mut di = Pty::start(user.command(host.addr(), "di", &["-t", &host.invite()]));
    di.shows("That invite does not work");
    assert_quits(&mut di, "You did not join");
}

#[test]
fn the_seat_rules_bind_a_guest_too() {
    let (host, user) = (Host::start(&["--ssh", "--seats", "1"]), SshUser::new());
    let mut ana = user.join(host.addr(), "ana");
    ana.shows(IN_THE_LOBBY);
    let mut bo = user.join(host.addr(), "bo");
    bo.shows("You can watch until a seat comes free");
    host.admin(&["kick", "1"]);
    ana.shows("Removed from the run");
    assert_quits(&mut ana, "You were removed");
}

#[test]
fn a_guest_whose_seat_expired_is_told_and_can_join_anew() {
    let (host, user) = (Host::start(&["--ssh", "--autostart", "1", "--grace", "3"]), SshUser::new());
    let mut ana = Bot::playing(host.addr(), "Ana");
    user.join(host.addr(), "bo").shows("Joining a run");
    host.process.err.find("seat released");
    let mut bo = user.join(host.addr(), "bo");
    bo.shows("Your seat expired");
    bo.press(ENTER);
    bo.shows("Joining a run");
    host.expect_seats(&["connected", "connected"]);
    ana.plays_on();
}

#[test]
fn a_hosting_players_lobby_shows_the_command_and_the_key() {
    let (home, port, user) = (Home::new(), Port::claim(), SshUser::new());
    let mut ana = Pty::emberline(&home, &["host", "--ssh", "--bind", &port.addr.to_string()]);
    ana.shows(&format!("until ssh -oServerAliveInterval=1 -oConnectTimeout=2 -p{}", port.addr.port()));
    ana.shows("NAME@127.0.0.1; do sleep 1; done'");
    let mut bo = user.join(port.addr, "bo");
    bo.shows(IN_THE_LOBBY);
    ana.shows("bo joined");
    ana.shows(&user.known_fingerprint());
}

#[test]
fn the_loop_that_a_guest_is_given_redials_until_they_quit() {
    let (mut host, user) = (Host::start(&["--ssh"]), SshUser::new());
    let mut first = user.join(host.addr(), "bo");
    first.shows("this screen freezes");
    assert_quits(&mut first, "redials by itself");
    let output = first.output();
    let redial = output[output.rfind("sh -c 'until ssh").unwrap()..].lines().next().unwrap().trim();
    let mut shell = user.in_terminal("sh");
    shell.args(["-c", &redial.replace("until ssh", &format!("until ssh -F {:?}", user.config()))]);
    let mut looping = Pty::start(shell);
    looping.shows(RECAP);

    host.process.signal(Signal::TERM);
    looping.shows("The host is restarting");
    host.process.exit();
    host.start_again();
    looping.shows(RECAP);
    assert_quits(&mut looping, "You stepped away");
}

#[test]
fn a_host_that_closes_gives_the_terminal_back() {
    let (host, user) = (Host::start(&["--ssh"]), SshUser::new());
    let mut bo = user.join(host.addr(), "bo");
    bo.shows(IN_THE_LOBBY);
    host.admin(&["stop"]);
    assert_eq!(bo.ends(), 0);
    bo.screen_where("why", |screen| !screen.alternate_screen() && screen.contents().contains("closed the game"));
}

#[test]
fn nothing_but_the_game_is_on_offer() {
    let (host, user) = (Host::start(&["--ssh"]), SshUser::new());
    let (target, remote, proof) = (TcpListener::bind("127.0.0.1:0").unwrap(), Port::claim(), user.home.path("proof"));
    let (to, touch) = (target.local_addr().unwrap().to_string(), format!("touch {}", proof.display()));
    let (from_port, from_socket) = (format!("{}:{to}", remote.addr), format!("{}:{to}", proof.display()));
    for (args, status, words) in [
        (&[][..], 2, "needs a terminal"),
        (&[&touch], 2, "only the game"),
        (&["-tt", "sh"], 2, "only the game"),
        (&["scp -f host_key.pem"], 2, "only the game"),
        (&["-s", "sftp"], 255, "subsystem request failed"),
        (&["-W", &to], 255, "administratively prohibited"),
        (&["-N", "-oExitOnForwardFailure=yes", "-R", &from_port], 255, "forwarding failed"),
        (&["-N", "-oExitOnForwardFailure=yes", "-R", &from_socket], 255, "forwarding failed"),
    ] as [(&[&str], _, _); _]
    {
        let mut ssh = user.without_terminal(host.addr(), args);
        assert_eq!(ssh.exit(), Some(status), "{args:?}");
        let said = ssh.err.text() + &ssh.out.text();
        assert_says(&said, words);
        assert!(!said.contains(host.home.path("").to_str().unwrap()), "{said}");
    }
    target.set_nonblocking(true).unwrap();
    assert_eq!(target.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert!(!proof.exists() && TcpStream::connect(remote.addr).is_err());
    assert!(!host.process.err.text().contains("joined"));
}

#[test]
fn an_agent_that_is_forwarded_is_never_used() {
    let (host, user) = (Host::start(&["--ssh"]), SshUser::new());
    let (socket, log) = (user.home.path("agent"), user.home.path("log"));
    let mut agent = Command::new("ssh-agent");
    agent.arg("-Da").arg(&socket);
    let agent = Process::start(agent);
    agent.out.find("SSH_AUTH_SOCK");
    let options = [&format!("-oIdentityAgent={}", socket.display()), "-A", "-vv", "-E", log.to_str().unwrap()];
    let mut bo = Pty::start(user.command(host.addr(), "bo", &options));
    bo.shows(IN_THE_LOBBY);
    assert_quits(&mut bo, "You stepped away");
    let log = std::fs::read_to_string(log).unwrap();
    assert_says(&log, "request auth-agent-req");
    assert!(!log.contains("client_input_channel_open"), "{log}");
}

#[test]
fn neither_x11_nor_a_second_terminal_is_granted() {
    let (host, user) = (Host::start(&["--ssh"]), SshUser::new());
    let (socket, log) = (user.home.path("shared"), user.home.path("log"));
    let shared = socket.to_str().unwrap();
    let options = ["-Y", "-oXAuthLocation=/nonexistent", "-M", "-S", shared, "-E", log.to_str().unwrap()];
    let mut command = user.command(host.addr(), "bo", &options);
    command.env("DISPLAY", user.home.path("display:0"));
    let mut bo = Pty::start(command);
    bo.shows(IN_THE_LOBBY);
    assert_says(&std::fs::read_to_string(&log).unwrap(), "X11 forwarding request failed");

    // The proxy keeps `ssh` from falling back to a connection of its own.
    let mut second = user.without_terminal(host.addr(), &["-tt", "-S", shared, "-oProxyCommand=false"]);
    assert_eq!(second.exit(), Some(255));
    assert_says(&second.err.text(), "Session open refused by peer");
    assert_eq!(names(&host), ["bo"]);
    assert_quits(&mut bo, "You stepped away");
}

#[test]
fn an_odd_terminal_gets_a_default_or_a_clear_line() {
    let (host, user) = (Host::start(&["--ssh"]), SshUser::new());
    let join = |term, side| {
        let mut command = user.command(host.addr(), "bo", &[]);
        command.env("TERM", term);
        Pty::start_reporting(PtySize { rows: side, cols: side, ..PtySize::default() }, command)
    };
    for (term, side) in [("xterm-256color", 0), ("xterm-256color", u16::MAX), ("no-such-terminal", 0), ("", 0)] {
        let mut pty = join(term, side);
        pty.screen_where(&format!("80×24 for {term:?} at {side}"), |screen| {
            screen.rows(0, 80).nth(23).is_some_and(|last| last.contains("Esc quit"))
        });
    }
    let mut dumb = join("dumb", 0);
    assert_eq!(dumb.ends(), 2);
    dumb.shows("cannot move its cursor");
}

#[test]
fn a_host_without_the_flag_does_not_answer_ssh() {
    let host = Host::start(&[]);
    assert_eq!(SshUser::new().without_terminal(host.addr(), &[]).exit(), Some(255));
    assert!(!host.process.out.text().contains("ssh"));
}

#[test]
fn a_guest_follows_a_move_and_is_then_given_a_command_that_works_with_their_key_alone() {
    let host = Host::start(&["--ssh", "--hand-over", "on", "--autostart", "2"]);
    let mut ana = Bot::start(&Home::new(), host.addr(), "Ana", &["--successor", "on"]);
    ana.joined();
    let user = SshUser::new();
    let mut bo = user.join(host.addr(), "bo");
    bo.shows(IN_THE_MINE);
    wait_until("a successor", || host.status()["hand_over"]["successors"] == json!([1]));
    host.admin(&["hand-over"]);
    bo.shows("Ana is hosting now");
    let told = Bot::start(&Home::new(), host.addr(), "Cy", &[]).fails("moved");
    let address: SocketAddr = told.split(' ').find_map(|word| word.trim_end_matches('.').parse().ok()).unwrap();

    host.admin(&["stop"]);
    assert_eq!(bo.ends(), 0);
    assert_says(&bo.output(), &format!("-p{} bo@127.0.0.1", address.port()));
    ana.told("bo dropped");
    SshUser::new().join(address, "bo").shows("recovery code");
    user.join(address, "bo").shows(RECAP);
}

#[test]
fn a_seat_is_found_whichever_key_comes_first_and_a_namesake_keeps_their_own_key() {
    let ((host, mut ana), user, other) = (crew_of_two(), SshUser::new(), SshUser::new());
    let mut first = user.join(host.addr(), "bo");
    first.shows(IN_THE_MINE);
    first.signal(Signal::KILL);
    ana.told("bo dropped");
    let other_key = other.home.path("key").display().to_string();
    let mut back = Pty::start(user.command(host.addr(), "bo", &["-i", &other_key]));
    back.shows(RECAP);
    assert_eq!(names(&host), ["Ana", "bo"]);
    // A guest with no key would be asked for a recovery code.
    other.join(host.addr(), "bo").shows("This command redials");
}

#[test]
fn a_kicked_key_stays_out_under_any_name_and_gets_its_terminal_back() {
    let ((host, _ana), user) = (crew_of_two(), SshUser::new());
    let mut bo = user.join(host.addr(), "bo");
    bo.shows(IN_THE_MINE);
    host.admin(&["kick", "2"]);
    bo.shows("Removed from the run");
    for (who, name) in [(&user, "zed"), (&SshUser::without_key(), "zed")] {
        let mut again = who.join(host.addr(), name);
        assert_eq!(again.ends(), 0);
        // An earlier connection of the same loop may have left the game's screen on.
        assert_says(&again.output(), "\x1b[?1049l");
        again.shows("You were removed");
    }
    SshUser::new().join(host.addr(), "cy").shows("Joining a run");
}

#[test]
fn a_client_that_waits_for_the_banner_gets_it() {
    let host = Host::start(&["--ssh"]);
    let mut banner = [0; 17];
    std::io::Read::read_exact(&mut std::net::TcpStream::connect(host.addr()).unwrap(), &mut banner).unwrap();
    assert_eq!(&banner, b"SSH-2.0-Emberline");
}
