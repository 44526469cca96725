//! A server for strangers: the hall, watching, results and order.

use serde_json::{Value, json};

use crate::rig::*;

const ENTER: &str = "\r";
const ESC: &str = "\x1b";

fn json_of(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn rooms(host: &Host) -> Value {
    let mut list = Process::start(Home::new().command(&["rooms", &host.addr().to_string(), "--json"]));
    assert_eq!(list.exit(), Some(0));
    json_of(&list.out.text())
}

/// From the hall: watches Ana, plays the daily mine, gives it up, and finds it on the board and in the records.
fn tour_the_hall(pty: &mut Pty, name: &str) {
    pty.shows("friday");
    pty.press("w");
    pty.shows("Enter take a seat");
    pty.press(ESC);
    pty.shows("Play today's daily mine");
    pty.press("d");
    pty.shows("Name your room");
    pty.press(ENTER);
    pty.shows("the same for all");
    pty.shows("when you are ready");
    pty.press(ENTER);
    pty.shows("Gallery 1 of");
    pty.press("v");
    pty.shows("Give up the run");
    pty.press("\x1b[B\r");
    pty.shows("Esc hall");
    pty.press(ESC);
    pty.shows(&format!("{name} (you)"));
    pty.press("r");
    pty.shows("1 run, 0 won");
}

#[test]
fn a_guest_by_ssh_and_one_with_the_game_each_go_from_the_hall_to_the_board() {
    let mut host = Host::start(&["--public", "--ssh", "--rooms", "5", "--log-format", "json"]);
    let mut ana = Bot::start(&Home::new(), host.addr(), "Ana", &["--room", "friday"]);
    ana.frame();
    let listed = json!({"room": "friday", "phase": "lobby", "players": 1, "capacity": 8});
    assert!(listed.as_object().unwrap().iter().all(|(field, value)| rooms(&host)["rooms"][0][field] == *value));

    let (user, home) = (SshUser::new(), Home::new());
    tour_the_hall(&mut user.join(host.addr(), "zed"), "zed");
    tour_the_hall(&mut Pty::emberline(&home, &["join", &host.addr().to_string(), "--name", "Yan"]), "Yan");

    let results = wait_for("both results", || {
        Some(json_of(&host.admin(&["results", "--json"]))["results"].take()).filter(|all| all[1].is_object())
    });
    let logged = json_of(host.process.err.text().lines().find(|line| line.contains("run ended")).unwrap());
    for field in ["run", "room", "outcome", "score", "seed", "daily"] {
        assert_eq!(results[1][field], logged[field], "{field}");
    }
    assert_eq!(results[1]["crew"], json_of(logged["crew"].as_str().unwrap()));

    host.start_again();
    host.listening();
    let mut zed = user.join(host.addr(), "other-name");
    zed.shows("zed (you)");
}

#[test]
fn a_bot_watches_and_an_operator_keeps_order_and_reloads() {
    let files = Home::new();
    let config = files.write("host.toml", "rooms = 3\n");
    let mut host = Host::start(&["--config", &config, "--autostart", "1"]);
    let mut ana = Bot::playing(host.addr(), "Ana");
    let mut wes = Bot::start(&Home::new(), host.addr(), "Wes", &["--watch"]);
    assert_eq!(wes.next("a watch", |line| if let Line::Watching { room } = line { Some(room) } else { None }), "main");
    wes.frame();
    assert!(wes.home.tickets().is_empty());
    let status = host.status();
    assert_eq!((&status["seats"][0]["address"], &status["watchers"][0]["name"]), (&json!("127.0.0.1"), &json!("Wes")));

    assert_says(&host.admin(&["ban", "wes"]), status["watchers"][0]["key"].as_str().unwrap());
    wes.fails("banned");
    host.start_again();
    host.listening();
    assert_eq!(json_of(&host.admin(&["bans", "--json"]))["bans"][0]["name"], "Wes");
    Bot::start(&wes.home, host.addr(), "Someone", &[]).fails("banned");
    host.admin(&["unban", "Wes"]);

    let password = files.write("password", "open sesame");
    files.write("host.toml", "rooms = 3\npassword_file = 'password'\nssh = true\n");
    assert_says(&host.admin(&["reload"]), "need a restart: ssh.");
    Bot::start(&wes.home, host.addr(), "Wes", &[]).fails("password_needed");
    files.write("host.toml", "rooms = 'many'\n");
    assert_says(&host.home.fails(1, &["admin", "--config", &config, "reload"]), "goes on as it was");
    Bot::start(&wes.home, host.addr(), "Wes", &["--password-file", &password]).frame();
    ana.skip().frame();
}
