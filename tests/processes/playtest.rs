//! `emberline playtest` as a CI job runs it: folders, reports, recorded networks and players' own programs.

use std::fs;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal};
use serde_json::{Value, json};

use crate::rig::{Bot, Home, Host, Line, Process, assert_says, wait_for, wait_until};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/bot");
const PASSES: &str = "{ who = 'Ana', at = '2s', expect = { link = 'live' } }";

fn scenario(plays: &str, steps: &str) -> String {
    let head = "version = 1\nabout = 'A <test> & \"more\"'\nmode = 'descent'\nbegins = 'calm'";
    format!("{head}\nplayers = [{{ name = 'Ana', plays = {plays} }}]\nsteps = [{steps}]\n")
}

/// Writes a scenario whose player is a shell script, and returns its path.
fn with_script(home: &Home, script: &str, timeout: &str, steps: &str) -> String {
    home.write("bot.sh", script);
    home.write("play.toml", &scenario(&format!("{{ command = ['sh', 'bot.sh'], timeout = '{timeout}' }}"), steps))
}

/// The exit status, and standard output.
fn playtest(home: &Home, args: &[&str]) -> (i32, String) {
    let output = home.command(&[&["playtest"], args].concat()).stderr(Stdio::inherit()).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

fn runs(home: &Home, args: &[&str]) -> Vec<Value> {
    let (_, report) = playtest(home, &[&["--json"], args].concat());
    serde_json::from_str::<Value>(&report).unwrap()["scenarios"].as_array().unwrap().clone()
}

/// The process whose id a script wrote to the file `pid`.
fn recorded_process(home: &Home) -> Pid {
    wait_for("a process id", || Pid::from_raw(fs::read_to_string(home.path("pid")).ok()?.trim().parse().ok()?))
}

/// An orphan that has ended stays a zombie where nothing reaps it, as in many containers.
fn has_ended(pid: Pid) -> bool {
    let id = sysinfo::Pid::from_u32(pid.as_raw_pid() as u32);
    let mut system = sysinfo::System::new().unwrap();
    system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[id]), true);
    system.process(id).is_none_or(|process| process.status() == sysinfo::ProcessStatus::Zombie)
}

#[test]
fn the_example_bot_wins_a_descent_with_three_cuts_and_repeats_exactly() {
    let play = || runs(&Home::new(), &["--allow-commands", "--timeline", &format!("{EXAMPLE}/descent.toml")]);
    let (first, second) = std::thread::scope(|scope| {
        let first = scope.spawn(play);
        (play(), first.join().unwrap())
    });
    assert_eq!(first[0]["failure"], Value::Null);
    assert_says(&first[0]["timeline"].to_string(), "prints: cutting in gallery 3");
    assert!(first == second, "the two runs differ");
}

#[test]
fn the_example_bot_also_plays_on_a_real_host() {
    let host = Host::start(&[]);
    let home = Home::new();
    let mut command = home.command(&["bot", &host.addr().to_string(), "--stdin", "--seconds", "120"]);
    let mut client = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut python = Command::new("python3");
    python.arg(format!("{EXAMPLE}/bot.py")).stdin(client.stdout.take().unwrap()).stdout(client.stdin.take().unwrap());
    let mut program = python.spawn().unwrap();
    drop(python);

    let mut watcher = Bot::start(&Home::new(), host.addr(), "Bo", &[]);
    watcher.joined();
    host.expect_seats(&["connected", "connected"]);
    watcher.order(json!({"type": "ready"}));
    wait_until("the program to haul the cart", || {
        watcher.frame();
        watcher.view()["cart"]["metres"].as_u64() > Some(8)
    });
    assert!(program.try_wait().unwrap().is_none());
    for process in [&mut client, &mut program] {
        process.kill().unwrap();
        process.wait().unwrap();
    }
}

#[test]
fn a_real_bot_waits_and_cuts_its_own_link_as_a_playtests_does() {
    let host = Host::start(&["--autostart", "1"]);
    let mut bot = Bot::start(&Home::new(), host.addr(), "Ana", &[]);
    bot.joined();
    [json!({"type": "wait", "ms": 300}), json!({"type": "cut"})].into_iter().for_each(|order| bot.order(order));
    let waited = bot.next("the wait's end", |line| match line {
        Line::Waited { clock_ms } => Some(clock_ms),
        _ => None,
    });
    assert!(waited >= 300);
    assert_eq!(bot.countdown().1, "nothing_heard");
    host.expect_seats(&["reserved"]);
    bot.order(json!({"type": "heal"}));
    bot.recap();
    host.expect_seats(&["connected"]);
}

#[test]
fn no_program_starts_unasked() {
    let home = Home::new();
    let file = with_script(&home, "touch started", "10s", PASSES);
    assert_says(&home.fails(2, &["playtest", &file]), r#"would run ["sh", "bot.sh"] as you"#);
    assert!(!home.path("started").exists());
}

#[test]
fn a_program_at_fault_fails_its_scenario_with_the_cause_and_leaves_no_process() {
    let wait = r#"echo '{"type":"wait","ms":100}'"#;
    for (script, timeout, cause) in [
        ("sleep 600".to_owned(), "2s", "gave no `wait` order for 2s"),
        (format!("{wait}; echo last words >&2; exit 3"), "60s", "prints: last words"),
        ("kill -9 $$".to_owned(), "60s", "died (signal: 9"),
        (wait.to_owned(), "60s", "ended before its player had stopped"),
        ("echo hello; sleep 600".to_owned(), "60s", r#"printed "hello" on line 1: the line is not JSON"#),
        (r#"echo '{"type":"dodeg"}'; sleep 600"#.to_owned(), "60s", "unknown variant `dodeg`"),
        (r#"yes '{"type":"stop"}'"#.to_owned(), "60s", "more than 1000 orders"),
        ("yes | tr -d '\\n'".to_owned(), "60s", "4096 bytes at most"),
        ("yes ''".to_owned(), "2s", "gave no `wait` order"),
        ("yes >&2".to_owned(), "60s", "more than 16 MiB"),
        (r#"echo '{"type":"wait","ms":9000}'; sleep 600"#.to_owned(), "2s", "still running 2s after its input ended"),
        (r#"echo '{"type":"wait","ms":9000}'; cat >/dev/null; exit 4"#.to_owned(), "60s", "died (exit status: 4)"),
    ] {
        let home = Home::new();
        let file = with_script(&home, &format!("sleep 600 &\necho $! >pid\n{script}\n"), timeout, PASSES);
        let (status, report) = playtest(&home, &["--allow-commands", &file]);
        assert_eq!(status, 1, "{script}");
        assert_says(&report, cause);
        let child = recorded_process(&home);
        wait_until("the program's child to end", || has_ended(child));
    }
    let home = Home::new();
    let file = home.write("play.toml", &scenario("{ command = ['./missing'] }", PASSES));
    assert_says(&playtest(&home, &["--allow-commands", &file]).1, r#"could not be started as "./missing""#);
}

#[test]
fn an_interrupted_playtest_ends_its_programs() {
    let home = Home::new();
    let file = with_script(&home, "echo $$ >pid; exec sleep 600", "10min", PASSES);
    let mut playtest = Process::start(home.command(&["playtest", "--allow-commands", &file]));
    let program = recorded_process(&home);
    playtest.signal(Signal::INT);
    assert_eq!(playtest.exit(), Some(1));
    wait_until("the program to end", || has_ended(program));
}

#[test]
fn a_program_ends_and_starts_again_with_its_client() {
    let home = Home::new();
    let script = r#"echo '{"type":"wait","ms":500}'; echo '{"type":"wait","ms":60000}'; exec cat >>lines"#;
    let steps = "{ who = 'Ana', at = '1s', do = ['kill', 'start'] }, { who = 'Ana', at = '3s', expect = { seat = 1 } }";
    assert_eq!(playtest(&home, &["--allow-commands", &with_script(&home, script, "60s", steps)]).0, 0);
    let lines = fs::read_to_string(home.path("lines")).unwrap();
    assert_says(&lines, r#"{"type":"joined","seat":1,"resumed":true,"version":1}"#);
    assert_says(lines.rsplit(r#""resumed":true"#).next().unwrap(), r#"{"type":"waited","clock_ms":5"#);
}

#[test]
fn an_order_that_can_do_nothing_gets_an_error() {
    let orders = [
        (json!({"type": "relic", "choice": 1}), "no offer is waiting"),
        (json!({"type": "gallery", "choice": 1}), "this order is for a camp"),
        (json!({"type": "repair"}), "this order is for a camp"),
        (json!({"type": "item", "slot": 3}), "that slot is empty"),
        (json!({"type": "interact"}), "there is nothing here to interact with"),
        (json!({"type": "target", "id": 999}), "no enemy in view has that id"),
        (json!({"type": "walk_to", "x": -9, "y": -9}), "no way leads to that tile"),
        (json!({"type": "class", "class": "scout"}), "a class is chosen in the lobby"),
        (json!({"type": "bots", "count": 1}), "settings change only in the lobby"),
        (json!({"type": "ready"}), "the crew is not waiting for anyone to get ready"),
        (json!({"type": "vote", "motion": "hold", "seat": 5}), "no player holds that seat"),
        (json!({"type": "vote", "motion": "give_up", "yes": false}), "no such vote is open"),
        (json!({"type": "hand_over"}), "only a host with a successor can hand the run over"),
        (json!({"type": "throttle", "to": "banked"}), ""),
        (json!({"type": "dodge"}), ""),
        (json!({"type": "ability", "slot": 1}), ""),
        (json!({"type": "wait", "ms": 500}), ""),
        (json!({"type": "dodge"}), "the dodge is not ready"),
        (json!({"type": "ability", "slot": 1}), "that ability is not ready"),
        (json!({"type": "ability", "slot": 2}), ""),
        (json!({"type": "cut"}), ""),
        (json!({"type": "wait", "ms": 1_000}), ""),
        (json!({"type": "step", "dir": "e"}), "the link is down, so the order was dropped"),
        (json!({"type": "wait", "ms": 60_000}), ""),
    ];
    let home = Home::new();
    home.write("orders", &orders.iter().map(|(order, _)| format!("{order}\n")).collect::<String>());
    let file = with_script(&home, "cat orders; cat >lines", "60s", "{ at = '3s', expect = { throttle = 'banked' } }");
    assert_eq!(runs(&home, &["--allow-commands", &file])[0]["failure"], Value::Null);
    let lines = fs::read_to_string(home.path("lines")).unwrap();
    let errors =
        lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).filter(|it| it["type"] == "error");
    let expected = (1..).zip(orders).filter(|(_, (_, message))| !message.is_empty());
    assert_eq!(
        errors.map(|error| json!([error["line"], error["message"]])).collect::<Vec<_>>(),
        expected.map(|(line, (_, message))| json!([line, message])).collect::<Vec<_>>()
    );
}

#[test]
fn a_recorded_network_is_played_from_the_given_time() {
    let home = Home::new();
    // It is good for 10 s, and then delivers nothing for 6 s.
    let trace: String = (1..=1_000).map(|tens| tens * 10).chain([16_000]).map(|ms| format!("{ms}\r\n")).collect();
    home.write("tunnel.down", &trace);
    let steps = "{ who = 'Ana', do = { trace = { down = 'tunnel.down', from = '7s' } } },
        { who = 'Ana', at = '3s', throughout = { link = 'live' } },
        { who = 'Ana', at = '8s', expect = { link = 'reserved', queue_ms = '900..1100' } },
        { who = 'Ana', when = { recaps = 1 }, within = '2s' }";
    let file = home.write("play.toml", &scenario("'idle'", steps));
    assert_eq!(runs(&home, &[&file])[0]["failure"], Value::Null);

    home.write("tunnel.down", "5\n4\n");
    let error = home.fails(2, &["playtest", &file]);
    assert_says(&error, "play.toml: line 6: ");
    assert_says(&error, "tunnel.down: line 2: 4 comes after 5");
}

#[test]
fn a_folder_is_swept_into_a_junit_report_with_every_failed_check() {
    let home = Home::new();
    home.write("suite/mine.toml", include_str!("../../core/maps/sump.toml"));
    home.write("suite/a.toml", &format!("map = 'mine.toml'\n{}", scenario("'idle'", PASSES)));
    let fails = "{ who = 'Ana', expect = { link = 'off', seat = 1, not = { map = 1, health = '1..' } } }";
    home.write("suite/deeper/b.TOML", &scenario("'idle'", fails));
    let (suite, report) = (home.path("suite").display().to_string(), home.path("out/report.xml").display().to_string());

    let (status, text) = playtest(&home, &[&suite, "--seeds", "2", "--seed", "7", "--junit", &report]);
    assert_eq!(status, 1);
    assert_says(&text, "2 of 2 seeds failed: 7, 8.");
    let read_report = "import sys, xml.etree.ElementTree as xml
for case in xml.parse(sys.argv[1]).iter('testcase'):
    print(case.get('classname')[-6:], case.get('name'), [it.text.count('expected ') for it in case.iter('failure')])";
    let cases = Command::new("python3").args(["-c", read_report, &report]).output().unwrap().stdout;
    let case = |file, seed, failed| format!("{file} A <test> & \"more\" (seed {seed}) [{failed}]\n");
    let expected = [case("a.toml", 7, ""), case("a.toml", 8, ""), case("b.TOML", 7, "3"), case("b.TOML", 8, "3")];
    assert_eq!(String::from_utf8(cases).unwrap(), expected.concat());
}

#[test]
fn each_seed_of_a_sweep_is_another_run() {
    let home = Home::new();
    let steps = "{ who = 'Ana', do = { network = { loss = 60, burst = '2s' } } },
        { who = 'Ana', when = { link = 'interrupted' }, within = '5min' }";
    let file = home.write("play.toml", &scenario("'idle'", steps));
    let swept = runs(&home, &[&file, "--seeds", "3"]);
    assert!(swept.iter().any(|run| run["played_ms"] != swept[0]["played_ms"]), "{swept:?}");
    assert_eq!(runs(&home, &[&file, "--seed", "2"]), swept[2..]);
}

#[test]
fn a_swarm_keeps_to_its_mode() {
    let home = Home::new();
    let folder = home.path("").display().to_string();
    let (_, report) = playtest(&home, &["--swarm", "4", "--mode", "descent", "--json", "--failures", &folder]);
    assert_eq!(serde_json::from_str::<Value>(&report).unwrap()["reached"]["mode"], json!({"descent": 4}));
}
