//! Bans and mutes.

use super::*;

fn called(name: &str) -> SanctionTarget {
    SanctionTarget::Named(None, name.to_owned())
}

#[test]
fn a_ban_holds_the_key_and_the_address_after_a_restart_and_takes_no_housemates_seat() {
    let mut host = TestHost::public(config());
    let (link, _) = host.seat(1, "north");
    let at_home = |host: &mut TestHost, key: u8, claim| {
        (host.player, host.purpose) = (PlayerProof::sign(&Secret([key; 32]), HOST_KEY), HelloPurpose::Play);
        let link = host.hello_from(Ipv4Addr::new(198, 51, 100, 1), "north", claim);
        host.answer(link)
    };
    let housemate = at_home(&mut host, 2, named(2)).unwrap();
    host.host.sanction(SanctionKind::Ban, &called(" p1 ")).unwrap();
    host.tick(2);
    assert_eq!(host.refusal(link), Some(Refusal::Kicked));

    let public = HostConfig { is_public: true, rooms: 20, ..config() };
    let mut host = TestHost::on(host.stop(HostStopMode::Restart), public, ResumePolicy::All).with_address();
    assert_eq!(at_home(&mut host, 2, return_with(&housemate)).unwrap().seat, housemate.seat);
    assert_eq!(at_home(&mut host, 3, named(3)), Err(Refusal::Banned));
    for purpose in [HelloPurpose::Play, HelloPurpose::Browse] {
        (host.player, host.purpose) = (PlayerProof::sign(&Secret([1; 32]), HOST_KEY), purpose);
        let link = host.hello_from(Ipv4Addr::new(203, 0, 113, 9), "south", named(7));
        assert_eq!(host.refusal(link), Some(Refusal::Banned));
    }
    host.host.lift_sanction(SanctionKind::Ban, "198.51.100.1").unwrap();
    host.seat(1, "south");
}

#[test]
fn a_name_must_mean_one_player_who_may_be_a_watcher_or_have_left() {
    let mut host = TestHost::public(config());
    let (left, _) = host.seat(1, "north");
    host.seat(2, "north");
    host.stranger(3, HelloPurpose::Play, "south", named(2));
    host.stranger(4, HelloPurpose::Watch, "north", named(4));
    host.say(left, ToHost::Bye(ByeReason::Leave));
    let mut ban =
        |name| host.host.sanction(SanctionKind::Ban, &called(name)).map(|ban| ban.address.unwrap().to_string());
    assert_eq!(ban("P2"), Err(AdminError::SeveralCalled(Name::new("P2"))));
    assert_eq!(ban("P9"), Err(AdminError::NobodyCalled(Name::new("P9"))));
    assert_eq!([ban("P1"), ban("P4")], [Ok("198.51.100.1".into()), Ok("198.51.100.4".into())]);
    assert!(host.host.status()[0].watchers.is_empty());
}

#[test]
fn a_muted_player_is_told_and_their_line_reaches_nobody() {
    let mut host = TestHost::public(config());
    let ((talker, _), (listener, _)) = (host.seat(1, "north"), host.seat(2, "north"));
    host.acknowledge(listener);
    host.host.sanction(SanctionKind::Mute, &SanctionTarget::Seat(room("north"), 1.try_into().unwrap())).unwrap();
    host.request(talker, PlayerRequest::Say(ChatLine::new("first")));
    host.host.lift_sanction(SanctionKind::Mute, "P1").unwrap();
    host.request(talker, PlayerRequest::Say(ChatLine::new("second")));
    let heard = host.events(listener).into_iter().filter_map(|event| match event.what {
        EventKind::Crew(CrewEventKind::Said { text }) => Some(text.to_string()),
        _ => None,
    });
    assert!(heard.eq(["second"]) && host.sent[&talker].contains(&ToClient::Muted {}));
}
