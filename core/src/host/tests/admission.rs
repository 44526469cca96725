use super::*;

#[test]
fn deltas_build_on_the_first_snapshot_until_one_is_acknowledged() {
    let mut host = TestHost::new(config());
    let link = host.hello_from(Ipv4Addr::LOCALHOST, "main", join(1));
    host.tick(2);
    let frames =
        host.sent[&link].iter().filter_map(|it| if let ToClient::Frame(frame) = it { Some(frame) } else { None });
    let frames: Vec<_> = frames.collect();
    assert!(frames.len() > 2 && frames.iter().zip(0..).skip(1).all(|(frame, age)| frame.base_age == Some(age)));
    let next = apply_delta(&apply_delta(&[], &frames[0].edits).unwrap(), &frames[1].edits).unwrap();
    let (scene, _) = EncodedSnapshot::read(frames[1].tick.unwrap(), &next).unwrap();
    assert_eq!(scene.roster.members.len(), 1);
}

#[test]
fn no_refused_hello_loads_a_dormant_run() {
    let (save, welcome) = closed_save();
    let mut host = TestHost::on(save, config(), ResumePolicy::All);
    // Loading the run would now be noticed, as a damaged save.
    let mut dormant = host.host.runs.take_dormant(welcome.run).unwrap();
    let sound = std::mem::take(&mut dormant.stored.checkpoint);
    host.host.runs.insert_dormant(dormant);
    let code = RecoveryCode::of(welcome.seat, &Secret([9; 32]));
    for (claim, refusal) in [
        (return_with(&Welcome { token: Secret([9; 32]), ..welcome.clone() }), Refusal::BadToken),
        (SeatClaim::Recover { secret: Secret([9; 32]), code }, Refusal::BadRecoveryCode),
        (join(2), Refusal::InviteNeeded),
    ] {
        let link = host.hello_from(Ipv4Addr::new(203, 0, 113, 1), "main", claim);
        assert_eq!(host.answer(link), Err(refusal));
    }
    assert!(host.written.is_empty() && host.host.is_idle());
    assert_eq!(host.hello("main", return_with(&welcome)), Err(Refusal::RunDamaged));

    let mut dormant = host.host.runs.take_dormant(welcome.run).unwrap();
    dormant.stored.checkpoint = sound;
    host.host.runs.insert_dormant(dormant);
    assert_eq!(host.hello("main", return_with(&welcome)).unwrap().token, welcome.token);
    assert!(!host.written.is_empty());
}

#[test]
fn a_seat_that_the_save_lost_is_not_called_a_bad_token() {
    let mut host = TestHost::new(config());
    host.hello("main", join(1)).unwrap();
    host.writes = Some(Err("the disk is full".into()));
    let unsaved = host.hello("main", join(2)).unwrap();
    let mut host = TestHost::on(host.save, config(), ResumePolicy::All);
    assert_eq!(host.hello("main", return_with(&unsaved)), Err(Refusal::SeatNotSaved));
}

#[test]
fn a_run_that_had_a_password_is_not_open_on_a_host_without_one() {
    let password = Some(SlowHash::new(b"coal", Secret([3; 16]), HashCost::TRIVIAL));
    let mut test = TestHost::new(HostConfig { password, ..config() });
    let invited = |test: &TestHost, secret| {
        let (secret, name, invite) =
            (Secret([secret; 32]), Name::new("Ana"), Some(test.host.room_secret(&room("main"))));
        SeatClaim::Join { secret, name, class: None, invite, password: None, last_token: None }
    };
    let welcome = test.hello("main", invited(&test, 1)).unwrap();

    let mut test = TestHost::on(test.stop(HostStopMode::Close), config(), ResumePolicy::All);
    assert_eq!(test.hello("main", join(2)), Err(Refusal::InviteNeeded));
    assert_eq!(test.hello("main", invited(&test, 3)).map(|it| it.run), Ok(welcome.run));
    assert!(test.hello("main", return_with(&welcome)).is_ok());
}

#[test]
fn a_host_that_lost_its_state_has_new_invites_and_keeps_them() {
    let secret = |test: &TestHost| test.host.room_secret(&room("main"));
    let state = SavedHostState { invites_reset_at: Some(7), ..SavedHostState::default() };
    let test = TestHost::on(SaveContents { state, ..SaveContents::default() }, config(), ResumePolicy::All);
    let reset = secret(&test);
    assert_ne!(reset, secret(&TestHost::new(config())));
    assert_eq!(reset, secret(&TestHost::on(test.stop(HostStopMode::Close), config(), ResumePolicy::All)));
}
