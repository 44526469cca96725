//! Plays every scenario in `tests/playtests/` and a slice of the swarm, and checks that a playtest can fail.

use std::fs;
use std::path::Path;

use emberline::playtest::{Scenario, ScenarioError, ScenarioFailure, SwarmKind, SwarmReport, swarm};

fn read(text: &str) -> Result<Scenario, ScenarioError> {
    Scenario::read(text, |name| Err(format!("no map {name}")))
}

/// Its steps begin on line 6.
fn with_steps(steps: &str) -> String {
    let players = r#"players = [{ name = "Ana" }, { name = "Bo" }]"#;
    format!("version = 1\nabout = \"A test\"\nbegins = \"calm\"\n{players}\nsteps = [\n{steps}\n]\n")
}

fn failure_of(steps: &str) -> ScenarioFailure {
    read(&with_steps(steps)).unwrap().play().failure.expect("the scenario should fail")
}

#[track_caller]
fn passing_swarm(kind: SwarmKind, count: u64) -> SwarmReport {
    let swarm = swarm(kind, None, count, 1, &|_, _| {});
    let failures: Vec<_> =
        swarm.failures.iter().map(|failed| format!("{}\n{}", failed.scenario, failed.failure)).collect();
    assert_eq!(swarm.failed, 0, "{}", failures.join("\n"));
    swarm
}

#[test]
fn every_scenario_passes() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/playtests");
    let paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    let explain = |path: &Path| match read(&fs::read_to_string(path).unwrap()) {
        Ok(scenario) => scenario.play().failure.map(|failure| format!("{}\n{failure}", path.display())),
        Err(error) => Some(format!("{}: {error}", path.display())),
    };
    let failures: Vec<_> = paths.iter().filter_map(|path| explain(path)).collect();
    assert!(!paths.is_empty() && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_slice_of_the_swarm_passes_and_reaches_the_whole_game() {
    let swarm = passing_swarm(SwarmKind::OneHost, 150);
    for (heading, kinds) in [
        ("rules", "coop strict raid"),
        ("absent", "autopilot stand withdraw pause"),
        ("on_expiry", "keep retire"),
        ("action", "cut cut_up cut_down network change_address kill sleep crash_host power_cut stop_host close_host"),
        ("action", "limit stall block_udp block_tcp move_host other_host shut_down run"),
        ("transport", "quic tcp ssh"),
        ("first_host", "headless a_player"),
        ("action", "lose_power sync_delay syncs_fail disk_full restore_backup damage_save clock_ahead close_room"),
        ("disk", "stalled failed"),
        ("client", "interrupted reserved overdue recap replay"),
        ("event", "camp_reached extraction_began downed died pinned withdrew retired lead_lent host_restarted"),
        ("boss", "appeared"),
        ("mode", "campaign descent"),
        ("event", "relics_offered relic_picked site_worked throttle_set gallery_chosen fitted mine_woke"),
        ("action", "set ping dodge throttle pick_relic vote_gallery buy"),
        ("state", "dodging wisp gallery_vote briefing party_expected settings_changed"),
        ("action", "allow_watchers ban mute"),
        ("client", "watching"),
        ("outcome", "won crew_fell gave_up"),
        ("ending", "expired taken_over run_ended host_closed"),
    ] {
        for kind in kinds.split(' ') {
            assert!(swarm.reached[heading].contains_key(kind), "no schedule came to {heading} {kind}");
        }
    }
}

#[test]
fn a_slice_of_the_hand_over_swarm_passes_and_reaches_every_change_of_role() {
    let swarm = passing_swarm(SwarmKind::HandOver, 100);
    for (heading, kinds) in [
        ("action", "kill lose_power start cut cut_up split_from deaf_to sleep hand_over carry_on rejoin"),
        ("host", "took_over took_over_again stepped_down cut_off resumed found_rival copy_kept"),
        ("move", "nothing_undone play_undone"),
        ("machine", "ssh guest far"),
    ] {
        for kind in kinds.split(' ') {
            assert!(swarm.reached[heading].contains_key(kind), "no schedule came to {heading} {kind}");
        }
    }
}

#[test]
fn a_seed_fixes_a_swarm() {
    let report = |seed| serde_json::to_string(&swarm(SwarmKind::OneHost, None, 3, seed, &|_, _| {}).reached).unwrap();
    assert_eq!(report(5), report(5));
    assert_ne!(report(5), report(6));
}

#[test]
fn a_failure_has_its_step_both_values_and_a_timeline() {
    let failure = failure_of("{ who = 'Bo', do = 'cut' },\n{ who = 'Bo', at = '4s', expect = { link = 'live' } },");
    assert_eq!(failure.step.as_ref().unwrap().line, Some(7));
    assert_eq!((&*failure.expected, &*failure.actual, failure.at_ms), ("Bo's link: live", "reserved", 4_000));
    assert!(failure.timeline.iter().any(|entry| entry.who == "Bo" && entry.what == "link is interrupted"));
}

#[test]
fn no_way_of_asking_passes_in_silence() {
    for (steps, actual) in [
        ("{ who = 'Bo', when = { event = 'downed' }, within = '1s' }", "no such event"),
        ("{ who = 'Bo', do = 'cut' }, { who = 'Bo', after = '2s', throughout = { link = 'live' } }", "interrupted"),
        ("{ who = 'Bo', expect = { not = { link = 'live' } } }", "live"),
        ("{ who = 'Bo', expect = { not = { recap = 'Ana' } } }", "there has been no recap"),
        ("{ who = 'Bo', do = 'start', expect = { link = 'live' } }", "that client is running"),
        ("{ who = 'Bo', expect = { screen = 'Seat reserved' } }", "Stay by the cart"),
        ("{ at = '2s', do = 'mark' }, { at = '1s', expect = { map = 1 } }", "ended at 2 s"),
    ] {
        let failure = failure_of(steps);
        assert!(failure.actual.contains(actual), "{steps}\n{failure}");
    }
}

#[test]
fn a_mistake_is_an_error_with_its_line() {
    for (step, words) in [
        ("{ who = 'Bo', exept = { link = 'live' } }", "exept"),
        ("{ who = 'Bo', expect = { lnik = 'live' } }", "lnik"),
        ("{ who = 'Bo', expect = { link = 'alive' } }", "alive"),
        ("{ who = 'Bo', expect = { not = { lnik = 'live' } } }", "lnik"),
        ("{ who = 'Bo', do = 'cutt' }", "cutt"),
        ("{ who = 'Bo', do = { network = { los = 5 } } }", "los"),
        ("{ who = 'Bob', do = 'cut' }", "Bob"),
        ("{ do = { stage = { down = { who = 'Bob' } } } }", "Bob"),
        ("{ do = { stage = { spawn = { enemy = 'brut', near = 'Bo' } } } }", "brut"),
        ("{ when = { event = 'dowend' } }", "dowend"),
        ("{ expect = { events = {} } }", "empty"),
        ("{ who = 'Bo', expect = {} }", "empty"),
        ("{ who = 'Bo', expect = { screen = ' ' } }", "some words"),
        ("{ after = '3', do = 'mark' }", "not a time"),
        ("{ do = 'cut' }", "`who`"),
        ("{ who = 'Bo', do = { run = 'emberline host --nwe' } }", "--new"),
        ("{ who = 'Bo', do = { run = 'emberline join Bob' } }", "bob"),
        ("{ repeat = 99999999999, steps = [{ do = 'mark' }] }", "at most"),
    ] {
        let error = read(&with_steps(&format!("{{ expect = {{ map = 1 }} }},\n{step}"))).err().expect(step);
        assert!(error.line == 7 && error.problem.contains(words), "{step}: {error}");
    }
    let error = read(&with_steps("{ who = 'Bo', do = 'cut' }")).err().unwrap();
    assert!(error.problem.contains("no step has an `expect`"), "{error}");
}

#[test]
fn a_file_saved_on_windows_in_other_letter_case_reads_the_same() {
    let steps = "{ WHO = ' bo ', Do = 'CUT' },\n{ who = 'BO', After = ' 4 S', expect = { Link = 'Reserved ' } },";
    let text = format!("\u{feff}{}", with_steps(steps).replace('\n', " \r\n"));
    assert!(read(&text).unwrap().play().failure.is_none());
}
