use super::*;

#[test]
fn a_dormant_run_can_be_locked() {
    let mut host = TestHost::on(closed_save().0, config(), ResumePolicy::All);
    host.host.lock(&room("main"), true, host.now).unwrap();
    assert_eq!(host.hello("main", join(2)), Err(Refusal::Locked));
}

#[test]
fn a_revoked_invite_stays_void_and_only_the_crew_learns_the_new_one() {
    let invited = |host: &mut TestHost, secret, invite| {
        let (from, name, secret) = (Ipv4Addr::new(203, 0, 113, secret), Name::new("Bo"), Secret([secret; 32]));
        let claim =
            SeatClaim::Join { secret, name, class: None, invite: Some(invite), password: None, last_token: None };
        let link = host.hello_from(from, "main", claim);
        host.answer(link)
    };
    let mut host = TestHost::new(config());
    let (old, other_room) = (host.host.room_secret(&room("main")), host.host.room_secret(&room("north")));
    let (stays, kicked) = (invited(&mut host, 1, old).unwrap(), invited(&mut host, 2, old).unwrap());
    host.host.kick(&room("main"), kicked.seat, host.now).unwrap();
    host.host.revoke_invite(&room("main"));
    host.tick(1);
    let new = host.host.room_secret(&room("main"));
    assert_eq!([1, 2].map(|link| host.sent[&LinkId(link)].contains(&ToClient::Invite(new))), [true, false]);

    let mut host = TestHost::on(host.save, config(), ResumePolicy::All);
    assert_eq!(invited(&mut host, 3, old), Err(Refusal::InviteNeeded));
    assert!(invited(&mut host, 4, new).is_ok() && host.hello("main", return_with(&stays)).is_ok());
    assert_eq!(host.host.room_secret(&room("north")), other_room);
}

#[test]
fn closing_keeps_a_run_and_dropping_deletes_it_even_after_a_failed_write() {
    let mut host = TestHost::new(config());
    let welcome = host.hello("main", join(1)).unwrap();
    host.host.close_room(&room("main"), host.now).unwrap();
    host.tick(1);
    assert_eq!(host.sent[&host.last_link].last(), Some(&ToClient::refused(Refusal::HostClosed)));
    let closed = host.host.closed_runs(host.now);
    assert!(
        host.host.status().is_empty() && matches!(closed[..], [ClosedRunStatus { state: ClosedRunState::Closed, .. }])
    );
    assert!(host.hello("main", return_with(&welcome)).is_ok());

    host.writes = Some(Err("the disk is full".into()));
    host.host.drop_run(welcome.run).unwrap();
    host.tick(5);
    host.writes = Some(Ok(()));
    host.tick(25);
    assert!(host.save.runs.is_empty());
    assert_eq!(host.hello("main", return_with(&welcome)), Err(Refusal::UnknownRun));
    assert_eq!(host.host.drop_run(welcome.run), Err(AdminError::NoSuchRun(welcome.run)));
}

#[test]
fn a_line_reaches_one_room_or_all() {
    let mut host = TestHost::new(HostConfig { rooms: 2, ..config() });
    assert_eq!(host.host.say(None, &ChatLine::new("Anyone?")), Err(AdminError::NobodyPlaying));
    ["north", "south"].into_iter().for_each(|name| _ = host.hello(name, join(1)).unwrap());
    [1, 2].into_iter().for_each(|link| host.acknowledge(LinkId(link)));
    host.host.say(Some(&room("north")), &ChatLine::new("North only")).unwrap();
    host.host.say(None, &ChatLine::new("Restart soon")).unwrap();
    host.tick(1);
    let lines = |link| {
        let said = |event: Event| {
            if let EventKind::Crew(CrewEventKind::Said { text }) = event.what { Some(text.to_string()) } else { None }
        };
        host.events(LinkId(link)).into_iter().filter_map(said).collect::<Vec<_>>()
    };
    assert_eq!((lines(1), lines(2)), (vec!["North only".into(), "Restart soon".into()], vec!["Restart soon".into()]));
}
