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
