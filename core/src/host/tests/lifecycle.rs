use super::*;

fn deleted(host: &TestHost) -> Vec<(RunId, RunDeletionCause)> {
    let deletion = |notice: &HostNotice| {
        if let HostNotice::RunDeleted { run, cause, .. } = *notice { Some((run, cause)) } else { None }
    };
    host.notices.iter().filter_map(deletion).collect()
}

#[test]
fn runs_age_only_while_a_host_is_running() {
    let (mut save, welcome) = closed_save();
    save.runs[0].age = HOUR * 24 * 1_000;
    // Days 1 to 60 and 61 to 90, with a restart between.
    for days in [60, 30] {
        let mut host = TestHost::on(save, config(), ResumePolicy::All);
        (0..days).for_each(|_| host.wait(HOUR * 24));
        assert_eq!(deleted(&host), []);
        save = host.stop(HostStopMode::Restart);
    }
    let mut host = TestHost::on(save, config(), ResumePolicy::Nothing);
    host.wait(HOUR);
    assert_eq!(deleted(&host), [(welcome.run, RunDeletionCause::TooOld)]);
    assert!(host.save.runs.is_empty());
}

#[test]
fn playing_a_run_makes_it_young_again() {
    let (save, welcome) = closed_save();
    let mut host = TestHost::on(save, config(), ResumePolicy::All);
    host.wait(HOUR * 24 * 89);
    host.hello("main", return_with(&welcome)).unwrap();
    let mut host = TestHost::on(host.stop(HostStopMode::Close), config(), ResumePolicy::All);
    host.wait(HOUR * 24 * 89);
    assert_eq!(deleted(&host), []);
}

#[test]
fn a_finished_run_is_kept_for_a_week() {
    let mut host = TestHost::new(HostConfig { autostart: Some(1), ..config() });
    let welcome = host.hello("main", join(1)).unwrap();
    host.host.kick(&room("main"), welcome.seat, host.now).unwrap();
    host.drop_everyone();
    host.wait(HOUR * 24 * 7);
    assert_eq!(deleted(&host), []);
    host.wait(HOUR);
    assert_eq!(deleted(&host), [(welcome.run, RunDeletionCause::TooOld)]);
}

#[test]
fn lobbies_that_never_began_do_not_push_a_real_run_out() {
    let (mut save, real) = closed_save();
    save.runs[0].age = HOUR * 24;
    let mut host = TestHost::on(save, HostConfig { rooms: 2, ..config() }, ResumePolicy::All);
    for number in 0..205 {
        let name = format!("lobby-{number}");
        host.hello(&name, join(2)).unwrap();
        host.host.close_room(&room(&name), host.now).unwrap();
    }
    host.tick(25);
    assert!(deleted(&host).len() == 6 && deleted(&host).iter().all(|&(_, cause)| cause == RunDeletionCause::TooMany));
    assert_eq!(host.save.runs.len(), 200);
    assert!(host.hello("main", return_with(&real)).is_ok());
}

#[test]
fn an_abandoned_room_makes_way_and_keeps_its_run() {
    let mut host = TestHost::new(HostConfig { rooms: 2, autostart: Some(1), ..config() });
    let (north, south) = (host.hello("north", join(1)).unwrap(), host.hello("south", join(2)).unwrap());
    host.drop_everyone();
    host.wait(Duration::from_secs(170));
    assert_eq!(host.hello("west", join(3)), Err(Refusal::TooManyRooms));
    host.wait(Duration::from_secs(10));
    assert!(host.hello("west", join(3)).is_ok());
    let made_way = HostNotice::RunClosed { room: room("north"), run: north.run, cause: RunClosingCause::MadeWay };
    assert!(host.notices.contains(&made_way));
    for earlier in [north, south] {
        assert_eq!(host.hello("main", return_with(&earlier)).unwrap().seat, earlier.seat);
    }
}

#[test]
fn the_policy_decides_which_run_newcomers_join() {
    let (save, first) = closed_save();
    let mut host = TestHost::on(save, config(), ResumePolicy::Nothing);
    assert_eq!(host.hello("main", return_with(&first)), Err(Refusal::SetAside));
    let second = host.hello("main", join(2)).unwrap();
    let mut save = host.stop(HostStopMode::Close);
    save.runs.reverse();
    for (policy, run) in [
        (ResumePolicy::All, Some(second.run)),
        (ResumePolicy::Only(first.run), Some(first.run)),
        (ResumePolicy::Nothing, None),
    ] {
        let host = TestHost::on(save.clone(), config(), policy);
        assert_eq!((host.host.current_run(&room("main")), host.save.runs.len()), (run, 2));
    }
}

#[test]
fn a_run_that_cannot_be_loaded_is_set_aside_and_never_pruned() {
    let (mut save, damaged) = closed_save();
    save.runs[0].checkpoint = "not a run".into();
    let mut host = TestHost::on(save, config(), ResumePolicy::All);
    assert!(matches!(host.notices[..], [HostNotice::UnreadableSave { .. }]));
    assert_eq!(host.hello("main", return_with(&damaged)), Err(Refusal::RunDamaged));
    host.wait(HOUR * 24 * 100);
    assert_eq!(deleted(&host), []);
    assert!(host.hello("main", join(2)).is_ok());
}

#[test]
fn another_key_is_noticed() {
    let (save, _) = closed_save();
    let keyed = |key: &[u8]| HostConfig { fingerprint: Some(Fingerprint::of(key)), ..config() };
    let save = TestHost::on(save, keyed(b"first"), ResumePolicy::All).stop(HostStopMode::Close);
    let notices = |key| TestHost::on(save.clone(), keyed(key), ResumePolicy::All).notices;
    let other_key = HostNotice::OtherHostKey { runs: 1 };
    assert!(!notices(b"first").contains(&other_key) && notices(b"other").contains(&other_key));

    let save = TestHost::on(save, keyed(b"other"), ResumePolicy::All).stop(HostStopMode::Close);
    let notices = |key| TestHost::on(save.clone(), keyed(key), ResumePolicy::All).notices;
    assert!(!notices(b"first").contains(&other_key) && notices(b"other").contains(&other_key));
}

#[test]
fn what_a_restart_cost_a_dormant_run_outlasts_the_next_restart() {
    let is_loss = |notice: &HostNotice| matches!(notice, HostNotice::PlayMayBeLost { .. });
    let warns_later = |save, policy| {
        let mut save = TestHost::on(save, config(), policy).stop(HostStopMode::Close);
        save.runs[0].integrity = SaveIntegrity::NoLog;
        TestHost::on(save, config(), ResumePolicy::All).notices.iter().any(is_loss)
    };
    let (mut rolled_back, _) = closed_save();
    rolled_back.runs[0].integrity = SaveIntegrity::RolledBack;
    assert!(warns_later(rolled_back, ResumePolicy::All));

    let mut killed = TestHost::new(HostConfig { autostart: Some(1), ..config() });
    killed.hello("main", join(1)).unwrap();
    assert!(!warns_later(killed.save, ResumePolicy::Nothing));
}
