//! What a watcher is sent, and how many there may be.

use super::*;

#[test]
fn a_watcher_gets_views_and_no_secret_and_nothing_that_they_send_counts() {
    let mut host = TestHost::public(HostConfig { hand_over: true, ..config() });
    host.seat(1, "north");
    let watcher = host.stranger(2, HelloPurpose::Watch, "north", named(2));
    host.request(watcher, PlayerRequest::Vote { motion: VoteTopic::Kick { seat: 1.try_into().unwrap() }, yes: true });
    host.request(watcher, PlayerRequest::Watchers(false));
    host.host.revoke_invite(&room("south"));
    host.tick(1);
    let is_harmless = |it: &ToClient| {
        matches!(it, ToClient::Watching(_) | ToClient::Terrain { .. } | ToClient::Frame(_) | ToClient::Events(_))
    };
    let sent = &host.sent[&watcher];
    assert!(
        sent.iter().all(is_harmless)
            && sent.iter().any(|it| matches!(it, ToClient::Frame(frame) if frame.tick.is_some()))
    );
    let status = host.host.status().remove(0);
    assert_eq!((status.seats.len(), status.watchers.len()), (1, 1));
}

#[test]
fn every_players_frame_leaves_before_any_watchers() {
    let mut host = TestHost::public(config());
    let first = host.seat(1, "north").0;
    let watcher = host.stranger(2, HelloPurpose::Watch, "north", named(2));
    let second = host.seat(3, "south").0;
    [first, watcher, second].into_iter().for_each(|link| host.acknowledge(link));
    host.now = host.now + 10 * TICK;
    host.host.tick(host.now);
    let mut outputs = host.host.outputs();
    if let Some(HostOutput::Save(batch, _)) = outputs.iter().find(|it| matches!(it, HostOutput::Save(..))) {
        host.host.saved(*batch, Ok(()), host.now);
        outputs.extend(host.host.outputs());
    }
    let mut order: Vec<_> =
        outputs.iter().filter_map(|it| if let HostOutput::Send(link, ..) = it { Some(*link) } else { None }).collect();
    order.dedup();
    assert_eq!((order.len(), order.last()), (3, Some(&watcher)));
}

#[test]
fn one_address_has_a_limit_and_a_silent_watcher_is_let_go() {
    let mut host = TestHost::public(config());
    host.seat(1, "north");
    let refusals: Vec<_> = (0..33)
        .filter_map(|_| {
            let link = host.stranger(2, HelloPurpose::Watch, "north", named(2));
            host.refusal(link)
        })
        .collect();
    assert_eq!(refusals, [Refusal::TooManyWatchers]);
    host.wait(VISIT_LAPSES);
    assert!(host.host.status()[0].watchers.is_empty());
}

#[test]
fn a_watcher_opens_no_room_and_passes_no_lock() {
    let mut host = TestHost::public(config());
    let link = host.stranger(1, HelloPurpose::Watch, "north", named(1));
    assert_eq!((host.refusal(link), host.host.status().len()), (Some(Refusal::NobodyPlaying), 0));
    host.seat(2, "north");
    host.host.lock(&room("north"), true, host.now).unwrap();
    let link = host.stranger(1, HelloPurpose::Watch, "north", named(1));
    assert_eq!(host.refusal(link), Some(Refusal::Locked));
}
