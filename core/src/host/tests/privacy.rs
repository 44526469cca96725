//! Nothing but its own invite opens a private room, and nothing lists it.

use super::*;

/// A stranger tries to play and to watch, with the password and with each of `invites`.
fn assert_shut(host: &mut TestHost, invites: &[RoomSecret]) {
    for purpose in [HelloPurpose::Play, HelloPurpose::Reclaim, HelloPurpose::Watch] {
        for invite in invites.iter().copied().map(Some).chain([None]) {
            let link = host.stranger(99, purpose, "den", showing(99, invite, Some("open")));
            assert_eq!(host.refusal(link), Some(Refusal::InviteNeeded), "{purpose:?}");
        }
    }
    let link = host.stranger(99, HelloPurpose::Browse, "den", showing(99, None, Some("open")));
    assert!(matches!(&host.sent[&link][0], ToClient::Hall(hall) if hall.rooms.is_empty() && hall.held.is_empty()));
}

fn enter(host: &mut TestHost, number: u8, invite: Option<RoomSecret>) -> (LinkId, Welcome) {
    let link =
        host.stranger(number, HelloPurpose::Play, "den", showing(number, invite, invite.is_none().then_some("open")));
    (link, host.answer(link).unwrap())
}

fn last_invite(host: &TestHost, link: LinkId) -> Option<RoomSecret> {
    host.sent[&link].iter().rev().find_map(|it| if let ToClient::Invite(secret) = it { Some(*secret) } else { None })
}

#[test]
fn a_crews_private_room_stays_shut_to_earlier_visitors_between_runs_and_after_a_restart() {
    let mut host = TestHost::new(with_password("open"));
    let (earlier, earlier_welcome) = enter(&mut host, 1, None);
    host.say(earlier, ToHost::Bye(ByeReason::Leave));
    let (opener, _) = enter(&mut host, 2, None);
    let watcher = host.stranger(3, HelloPurpose::Watch, "den", showing(3, None, Some("open")));
    host.request(opener, PlayerRequest::Set(RunSetting::Private(true)));
    let (invite, seen) = (last_invite(&host, opener).unwrap(), host.sent[&watcher].len());
    assert!(host.host.status()[0].watchers.is_empty());
    assert_shut(&mut host, earlier_welcome.invite.as_slice());
    assert_eq!(host.sent[&watcher].len(), seen);

    let (friend, _) = enter(&mut host, 4, Some(invite));
    [opener, friend].into_iter().for_each(|link| host.say(link, ToHost::Bye(ByeReason::Leave)));
    assert_shut(&mut host, earlier_welcome.invite.as_slice());
    let mut host = TestHost::on(host.stop(HostStopMode::Restart), with_password("open"), ResumePolicy::All);
    assert_shut(&mut host, earlier_welcome.invite.as_slice());
    enter(&mut host, 5, Some(invite));
    assert_shut(&mut host, earlier_welcome.invite.as_slice());
}

#[test]
fn a_ticket_to_an_earlier_run_fetches_no_invite_to_a_room_that_is_private_now() {
    let mut host = TestHost::new(HostConfig { autostart: Some(1), ..with_password("open") });
    let (link, welcome) = enter(&mut host, 1, None);
    host.request(link, PlayerRequest::Vote { motion: VoteTopic::GiveUp, yes: true });
    host.host.set_private(&room("den"), true, host.now).unwrap();
    host.host.revoke_invite(&room("den"));
    host.tick(1);
    let fetched =
        [last_invite(&host, link).unwrap(), host.hello("den", return_with(&welcome)).unwrap().invite.unwrap()];
    assert_shut(&mut host, &fetched);
}

#[test]
fn the_hosts_private_room_outlasts_a_restart_and_no_lobby_can_list_it() {
    let mut host = TestHost::new(with_password("open"));
    host.host.set_private(&room("den"), true, host.now).unwrap();
    let invite = host.host.room_secret(&room("den"));
    let mut host = TestHost::on(host.stop(HostStopMode::Close), with_password("open"), ResumePolicy::All);
    assert_shut(&mut host, &[]);
    let (link, _) = enter(&mut host, 1, Some(invite));
    host.request(link, PlayerRequest::Set(RunSetting::Private(false)));
    assert_shut(&mut host, &[]);
    host.host.set_private(&room("den"), false, host.now).unwrap();
    enter(&mut host, 2, None);
}

#[test]
fn a_ticket_to_an_earlier_run_fetches_no_invite_after_a_revocation() {
    let mut host = TestHost::new(HostConfig { autostart: Some(1), ..with_password("open") });
    host.host.set_private(&room("den"), true, host.now).unwrap();
    let invite = host.host.room_secret(&room("den"));
    let (link, welcome) = enter(&mut host, 1, Some(invite));
    host.request(link, PlayerRequest::Vote { motion: VoteTopic::GiveUp, yes: true });
    enter(&mut host, 2, Some(invite));
    host.host.revoke_invite(&room("den"));
    host.tick(1);
    assert_eq!((last_invite(&host, link), host.hello("den", return_with(&welcome)).unwrap().invite), (None, None));
}

#[test]
fn a_room_that_is_private_a_second_time_has_another_invite() {
    let mut host = TestHost::new(with_password("open"));
    host.host.set_private(&room("den"), true, host.now).unwrap();
    let first = host.host.room_secret(&room("den"));
    [false, true].into_iter().for_each(|is_private| host.host.set_private(&room("den"), is_private, host.now).unwrap());
    assert_shut(&mut host, &[first]);
}

#[test]
fn the_host_lists_a_room_that_a_crew_left_private() {
    let mut host = TestHost::new(with_password("open"));
    let (opener, _) = enter(&mut host, 1, None);
    host.request(opener, PlayerRequest::Set(RunSetting::Private(true)));
    host.say(opener, ToHost::Bye(ByeReason::Leave));
    host.host.set_private(&room("den"), false, host.now).unwrap();
    enter(&mut host, 2, None);
}

#[test]
fn nobody_makes_the_default_room_private_from_its_lobby() {
    let mut host = TestHost::public(config());
    let (link, _) = host.seat(1, "main");
    host.request(link, PlayerRequest::Set(RunSetting::Private(true)));
    host.seat(2, "main");
}
