//! Today's host refuses a released guest in each way that the release knows.

use std::time::Duration;

use emberline::host::{HashCost, HostConfig, HostStopMode, SlowHash};
use emberline::protocol::{AbsenceRules, Secret};
use serde_json::json;

use crate::decoder::{Cursor, Refusal};
use crate::guest::{Guest, host_config};
use crate::host_driver::HostDriver;

fn seated(host: &mut HostDriver, id: u8) -> Guest {
    let mut guest = Guest::new(id);
    guest.join(host, None);
    guest.await_answer(host);
    assert_eq!(guest.reader.refusal, None);
    guest
}

#[track_caller]
fn refusal_of(host: &mut HostDriver, mut guest: Guest, act: impl FnOnce(&mut Guest, &mut HostDriver)) -> Refusal {
    act(&mut guest, host);
    guest.reader.tick = None;
    guest.await_answer(host);
    guest.reader.refusal.expect("the guest was let in")
}

fn join(guest: &mut Guest, host: &mut HostDriver) {
    guest.join(host, None);
}

fn newcomer_to(room: &'static str) -> Guest {
    let mut guest = Guest::new(99);
    guest.room = room;
    guest
}

fn newcomer() -> Guest {
    newcomer_to("main")
}

#[test]
fn a_newcomer_learns_why_they_are_kept_out() {
    let host = &mut HostDriver::start(HostConfig { seats: 1, ..host_config() });
    let later_version = json!({"hello": {"version": 999, "room": "main"}});
    let refusal = refusal_of(host, newcomer(), |guest, host| guest.connect(host, &later_version));
    assert_eq!(refusal, Refusal::Version { host: 1 });
    assert_eq!(refusal_of(host, newcomer(), |guest, host| guest.connect(host, &7)), Refusal::Garbled);
    assert_eq!(refusal_of(host, newcomer_to("other"), join), Refusal::NoSuchRoom);
    let mut distant = newcomer();
    distant.address = [203, 0, 113, 7];
    assert_eq!(refusal_of(host, distant, join), Refusal::InviteNeeded);
    seated(host, 1);
    assert_eq!(refusal_of(host, newcomer(), join), Refusal::Full { opens_in: None });
    (0..40).for_each(|_| host.tick());
    assert!(matches!(refusal_of(host, newcomer(), join), Refusal::Full { opens_in: Some(170_000..) }));

    let host = &mut HostDriver::start(HostConfig { rooms: 2, ..host_config() });
    seated(host, 1);
    newcomer_to("second").join(host, None);
    assert_eq!(refusal_of(host, newcomer_to("third"), join), Refusal::TooManyRooms);
    host.lock();
    assert_eq!(refusal_of(host, newcomer(), join), Refusal::Locked);
}

#[test]
fn a_guess_is_refused_and_then_rationed() {
    let password = Some(SlowHash::new(b"lantern", Secret([1; 16]), HashCost::TRIVIAL));
    let host = &mut HostDriver::start(HostConfig { password, ..host_config() });
    assert_eq!(refusal_of(host, newcomer(), join), Refusal::PasswordNeeded);
    let refusal = refusal_of(host, newcomer(), |guest, host| guest.recover(host, 1, [0; 4]));
    assert_eq!(refusal, Refusal::BadRecoveryCode);
    let mut guesses = (0..30).map(|_| refusal_of(host, newcomer(), |guest, host| guest.join(host, Some("candle"))));
    assert_eq!(guesses.next(), Some(Refusal::WrongPassword));
    assert_eq!(guesses.last(), Some(Refusal::TooManyAttempts));
}

#[test]
fn a_player_learns_what_became_of_their_seat() {
    let rules = AbsenceRules { grace: Duration::from_secs(3).into(), ..AbsenceRules::default() };
    let host = &mut HostDriver::start(HostConfig { rules, ..host_config() });
    let [mut stays, kicked, leaves, ousted, expires] = [1, 2, 3, 4, 5].map(|id| seated(host, id));
    let (ticket, cursor) = (ousted.reader.welcome.clone().unwrap(), &Cursor::default());
    let refusal = refusal_of(host, newcomer(), |guest, host| guest.return_to(host, ticket.run, &[0; 32], cursor));
    assert_eq!(refusal, Refusal::BadToken);
    let refusal = refusal_of(host, newcomer(), |guest, host| guest.return_to(host, 1, &ticket.token, cursor));
    assert_eq!(refusal, Refusal::UnknownRun);
    let refusal = refusal_of(host, ousted, |_, host| newcomer().return_to(host, ticket.run, &ticket.token, cursor));
    assert_eq!(refusal, Refusal::TakenOver);
    assert_eq!(refusal_of(host, kicked, |_, host| host.kick(2.try_into().unwrap())), Refusal::Kicked);
    leaves.send(host, &json!({"bye": "leave"}));
    assert_eq!(refusal_of(host, leaves, Guest::redial), Refusal::Left);
    for _ in 0..100 {
        stays.exchange(host);
        host.tick();
    }
    assert_eq!(refusal_of(host, expires, Guest::redial), Refusal::Expired { character: None, ore_kept: 0 });
}

#[test]
fn a_player_learns_what_became_of_their_run() {
    let host = &mut HostDriver::start(host_config());
    let [told, returns] = [1, 2].map(|id| seated(host, id));
    assert_eq!(refusal_of(host, told, |_, host| host.restart(HostStopMode::Close, false)), Refusal::HostClosed);
    assert_eq!(refusal_of(host, returns, Guest::redial), Refusal::SetAside);
    let guest = seated(host, 3);
    assert_eq!(refusal_of(host, guest, |_, host| host.stage(|_| panic!("a planted bug"))), Refusal::RoomFailed);
}
