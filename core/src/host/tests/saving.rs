use super::*;

fn playing() -> TestHost {
    let mut host = TestHost::new(HostConfig { rules: RulesPreset::Strict.into(), ..config() });
    host.hello("main", join(1)).unwrap();
    host
}

fn warnings(host: &TestHost) -> Vec<&HostNotice> {
    host.notices.iter().filter(|it| matches!(it, HostNotice::NotSaving(_) | HostNotice::SavingAgain)).collect()
}

#[test]
fn a_welcome_waits_until_its_seat_is_synced() {
    let mut host = TestHost::new(config());
    host.syncs = None;
    let link = host.hello_from(Ipv4Addr::LOCALHOST, "main", join(1));
    host.tick(40);
    assert!(!host.save.runs.is_empty() && !host.sent.contains_key(&link));
    host.syncs = Some(Ok(()));
    host.carry_out();
    assert!(host.answer(link).is_ok());
    assert!(!host.notices.iter().any(|notice| matches!(notice, HostNotice::Dropped { .. })));
}

#[test]
fn one_slow_write_or_sync_raises_no_warning() {
    let mut host = playing();
    (host.writes, host.syncs) = (None, None);
    host.tick(20);
    (host.writes, host.syncs) = (Some(Ok(())), Some(Ok(())));
    host.tick(100);
    assert_eq!(warnings(&host), [&HostNotice::SavingAgain; 0]);
}

#[test]
fn each_kind_of_trouble_is_noticed_once_and_so_is_its_end() {
    let (works, fails) = (Some(Ok(())), Some(Err("no".to_owned())));
    for (writes, syncs, trouble) in [
        (None, works.clone(), SaveTrouble::Stalled),
        (works.clone(), None, SaveTrouble::Stalled),
        (fails.clone(), works.clone(), SaveTrouble::Failed("no".into())),
        (works.clone(), fails.clone(), SaveTrouble::Failed("no".into())),
    ] {
        let mut host = playing();
        (host.writes, host.syncs) = (writes, syncs);
        host.tick(5 * 20);
        assert_eq!(host.host.save_trouble(), Some(trouble.to_string()));
        host.tick(100);
        (host.writes, host.syncs) = (works.clone(), works.clone());
        host.tick(100);
        assert_eq!(warnings(&host), [&HostNotice::NotSaving(trouble), &HostNotice::SavingAgain]);
        let tick = host.host.status()[0].tick;
        assert_eq!(TestHost::on(host.save, config(), ResumePolicy::All).host.status()[0].tick, tick);
    }
}

#[test]
fn a_power_cut_is_told_by_the_boot_id_whatever_the_clock_says() {
    let (save, other) = (playing().save, Some(BootId("second".into())));
    for (boot, integrity, is_in_doubt) in [
        (config().boot, SaveIntegrity::PredatesBoot, false),
        (other, SaveIntegrity::Intact, true),
        (None, SaveIntegrity::PredatesBoot, true),
        (None, SaveIntegrity::Intact, false),
    ] {
        let runs = vec![StoredRun { integrity, ..save.runs[0].clone() }];
        let host =
            TestHost::on(SaveContents { runs, ..save.clone() }, HostConfig { boot, ..config() }, ResumePolicy::All);
        assert_eq!(host.notices.iter().any(|it| matches!(it, HostNotice::PlayMayBeLost { .. })), is_in_doubt);
    }
}

#[test]
fn a_run_from_a_newer_release_is_not_loaded() {
    let stored = closed_save().0.runs.remove(0);
    assert!(stored.check_version().is_ok());
    assert!(matches!(with_field(&stored, "rules_version", 99).check_version(), Err(RunLoadError::NewerRules(99))));
    assert!(matches!(with_field(&stored, "format", 99).check_version(), Err(RunLoadError::NewerFormat(99))));
}
