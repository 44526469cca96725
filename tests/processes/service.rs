//! What the packaged systemd unit and config file rely on.

use rustix::process::Signal;

use crate::rig::*;

const UNIT: &str = include_str!("../../packaging/emberline.service");
const CONFIG: &str = include_str!("../../packaging/host.toml");

/// Every word that the unit gives for `key`.
fn unit_values(key: &str) -> Vec<&'static str> {
    let lines = UNIT.lines().filter_map(|line| line.strip_prefix(key)?.strip_prefix('='));
    lines.flat_map(str::split_whitespace).collect()
}

fn unit_environment() -> impl Iterator<Item = (&'static str, &'static str)> {
    unit_values("Environment").into_iter().filter_map(|setting| setting.split_once('='))
}

/// Stops a host by `how`, and returns its exit status.
fn status_after(how: Result<&[&str], Signal>, is_under_unit: bool) -> Option<i32> {
    let home = Home::new();
    let mut command = home.command(&["host", "--headless", "--bind", "127.0.0.1:0"]);
    command.envs(unit_environment().filter(|(name, _)| is_under_unit && *name != "EMBERLINE_HOME"));
    let mut host = Process::start(command);
    host.out.find("Invite: ");
    match how {
        Ok(arguments) => assert_eq!(Process::start(home.command(arguments)).exit(), Some(0)),
        Err(signal) => host.signal(signal),
    }
    host.exit()
}

#[test]
fn the_unit_restarts_a_host_exactly_when_its_players_were_told_to_wait() {
    assert_eq!(unit_values("RestartForceExitStatus")[0], "75");
    assert_eq!(unit_values("SuccessExitStatus"), ["75"]);
    for how in [Ok(&["admin", "stop", "--restart"][..]), Err(Signal::HUP), Err(Signal::TERM)] {
        assert_eq!(status_after(how, true), Some(75), "{how:?}");
    }
    assert_eq!(unit_values("Restart"), ["on-failure"]);
    for how in [Ok(&["admin", "stop"][..]), Err(Signal::INT)] {
        assert_eq!(status_after(how, true), Some(0), "{how:?}");
    }
}

#[test]
fn outside_the_unit_a_stop_for_a_restart_is_a_success() {
    for how in [Ok(&["admin", "stop", "--restart"][..]), Err(Signal::TERM)] {
        assert_eq!(status_after(how, false), Some(0), "{how:?}");
    }
}

#[test]
fn admin_finds_the_host_by_the_packaged_config_alone() {
    let (service, operator) = (Home::new(), Home::new());
    let (_, unit_home) = unit_environment().find(|(name, _)| *name == "EMBERLINE_HOME").unwrap();
    let text = CONFIG.replace(unit_home, service.path("").to_str().unwrap());
    let config = service.write("etc/host.toml", &text);
    service.write("etc/password", "open sesame\n");
    let host = Process::start(service.command(&["host", "--headless", "--config", &config, "--bind", "127.0.0.1:0"]));
    let ((_, listening), (_, invite)) = (host.out.find("Listening on 127.0.0.1"), host.out.find("Invite: "));
    assert_says(&invite, &format!("emberline://mine.example.org{listening}/main#"));

    let mut admin = Process::start(operator.command(&["admin", "--config", &config, "invite"]));
    assert_eq!((admin.exit(), admin.out.text().trim()), (Some(0), &*invite));
    assert!(service.path("saves/runs.sqlite").exists(), "the saves are where a config without the key has them");

    let without_saves = operator.write("host.toml", "version = 1\n");
    assert_says(&operator.fails(1, &["admin", "--config", &without_saves, "status"]), "does not name a saves folder");
}
