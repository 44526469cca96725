use super::*;

#[test]
fn each_client_in_a_room_gets_an_encoding_that_it_reads() {
    assert_eq!(decode::<DeltaEncoding>(&encode(&"later")).unwrap(), DeltaEncoding::Nudging);
    let mut host = TestHost::new(config());
    for (players, encoding) in [(1, DeltaEncoding::Plain), (2, DeltaEncoding::Nudging)] {
        let link = host.hello_from(Ipv4Addr::LOCALHOST, "main", join(players), encoding);
        host.tick(2);
        assert_eq!(host.answer(link).unwrap().encoding, encoding);
        let frames =
            host.sent[&link].iter().filter_map(|it| if let ToClient::Frame(frame) = it { Some(frame) } else { None });
        let frames: Vec<_> = frames.collect();
        // Nothing is acknowledged, so the first scene must stay the base of them all.
        assert!(frames.len() > 2 && frames.iter().zip(0..).skip(1).all(|(frame, age)| frame.base_age == Some(age)));
        let next = encoding.apply(&encoding.apply(&[], &frames[0].edits).unwrap(), &frames[1].edits).unwrap();
        let (scene, _) = EncodedSnapshot::read(frames[1].tick.unwrap(), &next).unwrap();
        assert_eq!(scene.roster.members.len(), usize::from(players));
    }
}

#[test]
fn no_refused_hello_loads_a_dormant_run() {
    let (save, welcome) = closed_save();
    let mut host = TestHost::on(save, config(), ResumePolicy::All);
    // Loading the run would now be noticed, as a damaged save.
    let mut dormant = host.host.dormant.remove(welcome.run).unwrap();
    let sound = std::mem::take(&mut dormant.stored.checkpoint);
    host.host.dormant.insert(dormant);
    let code = RecoveryCode::of(welcome.seat, &Secret([9; 32]));
    for (claim, refusal) in [
        (return_with(&Welcome { token: Secret([9; 32]), ..welcome.clone() }), Refusal::BadToken),
        (SeatClaim::Recover { secret: Secret([9; 32]), code }, Refusal::BadRecoveryCode),
        (join(2), Refusal::InviteNeeded),
    ] {
        let link = host.hello_from(Ipv4Addr::new(203, 0, 113, 1), "main", claim, DeltaEncoding::Plain);
        assert_eq!(host.answer(link), Err(refusal));
    }
    assert!(host.written.is_empty() && host.host.is_idle());
    assert_eq!(host.hello("main", return_with(&welcome)), Err(Refusal::RunDamaged));

    let mut dormant = host.host.dormant.remove(welcome.run).unwrap();
    dormant.stored.checkpoint = sound;
    host.host.dormant.insert(dormant);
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
    // A client of version 0.1 discards its ticket only for the reason that it knows.
    assert!(matches!(host.sent[&host.last_link][0], ToClient::Refused { refusal: Refusal::BadToken, .. }));
}
