use super::*;
use crate::host::checkpoint::REPLICA_RULES;
use crate::host::run::{PlayerIdentity, RunChange};
use crate::protocol::PlayerKey;

fn machine(number: u8) -> MachineAddress {
    MachineAddress { key: Fingerprint([number; 16]), socket: ([10, 0, 0, number], DEFAULT_PORT).into() }
}

/// What a host with a password sends a guest that subscribes, over six seconds.
fn replica_stream(rules: (u32, u32)) -> (TestHost, Welcome, Vec<ReplicaUpdate>) {
    let password = Some(SlowHash::new(b"coal", Secret([3; 16]), HashCost::TRIVIAL));
    let mut test = TestHost::new(HostConfig { hand_over: true, password, ..config() });
    test.host.set_address(machine(1));
    let (secret, invite, name) = (Secret([1; 32]), Some(test.host.room_secret(&room("main"))), Name::new("Ana"));
    let claim = SeatClaim::Join { secret, name, class: None, invite, password: None, last_token: None };
    let (welcome, link) = (test.hello("main", claim).unwrap(), test.last_link);
    let updates = |test: &TestHost| -> Vec<_> {
        test.sent[&link]
            .iter()
            .filter_map(|it| if let ToClient::Replica(it) = it { Some(it.clone()) } else { None })
            .collect()
    };
    let mut report = StandbyReport::Subscribe { rules, have: None, voter: None };
    for seq in 2..130 {
        let (ack, since_heard, round_trip, commands) = Default::default();
        let input = InputPacket { seq: PacketSeq(seq), ack, since_heard, round_trip, commands, ..Default::default() };
        for message in [ToHost::Input(input), ToHost::Standby(report.clone())] {
            test.host.received(link, &encode(&message), test.now);
        }
        test.tick(1);
        if let [ReplicaUpdate::Checkpoint { point: ReplicaPoint(stream, first), .. }, rest @ ..] = &updates(&test)[..] {
            let entries = rest.iter().filter(|update| matches!(update, ReplicaUpdate::Entry(..))).count() as u32;
            report = StandbyReport::Ack(VoterId(9), ReplicaPoint(*stream, first + entries));
        }
    }
    let updates = updates(&test);
    (test, welcome, updates)
}

fn standby_fed(welcome: &Welcome, updates: Vec<ReplicaUpdate>) -> TestHost {
    let mut test = TestHost::new(HostConfig { hand_over: true, is_guest: true, ..config() });
    test.host.set_address(machine(2));
    test.host.from_own_client(ToOwnHost::Attach { run: welcome.run, seat: welcome.seat, list: None }, test.now);
    updates.into_iter().for_each(|update| test.host.from_own_client(ToOwnHost::Replica(update), test.now));
    test.tick(2);
    test
}

fn carry_on(test: &mut TestHost) {
    test.wait(CARRY_ON_AFTER);
    test.host.from_own_client(ToOwnHost::Order(OwnHostOrder::CarryOn), test.now);
    test.tick(2);
}

#[test]
fn a_guest_with_other_rules_gets_no_replica() {
    assert_eq!(replica_stream((REPLICA_RULES.0, REPLICA_RULES.1 + 1)).2, []);
}

#[test]
fn a_run_that_needed_a_password_needs_an_invite_on_its_next_host() {
    let (_, welcome, updates) = replica_stream(REPLICA_RULES);
    let mut guest = standby_fed(&welcome, updates);
    carry_on(&mut guest);
    assert_eq!(guest.hello("main", join(2)), Err(Refusal::InviteNeeded));
    assert_eq!(guest.hello("main", return_with(&welcome)).unwrap().seat, welcome.seat);
}

#[test]
fn a_neighbour_cannot_open_a_run_on_a_guests_machine() {
    let (_, welcome, updates) = replica_stream(REPLICA_RULES);
    let mut guest = standby_fed(&welcome, updates);
    carry_on(&mut guest);
    (guest.host.config.rooms, guest.host.config.password) = (2, None);
    assert_eq!(guest.hello("other", join(2)), Err(Refusal::InviteNeeded));
}

#[test]
fn a_copy_that_differs_from_its_hosts_is_noticed_and_never_hosted() {
    let (_, welcome, mut updates) = replica_stream(REPLICA_RULES);
    let diverged = HostNotice::ReplicaDiverged { room: room("main") };
    assert!(!standby_fed(&welcome, updates.clone()).notices.contains(&diverged));

    let ReplicaUpdate::Entry(_, changes) = &mut updates[10] else { panic!("{:?}", updates[10]) };
    *changes = encode(&Vec::<u8>::new());
    let mut guest = standby_fed(&welcome, updates);
    assert!(guest.notices.contains(&diverged));
    carry_on(&mut guest);
    assert_eq!(guest.host.probes().count(), 0);
}

#[test]
fn only_the_machines_owner_opens_their_seat_in_a_kept_copy_under_another_name() {
    let (test, welcome, _) = replica_stream(REPLICA_RULES);
    let mut run = test.host.runs.room(welcome.run).unwrap().run().clone();
    let [key, other] = [1, 2].map(|byte| Some(PlayerKey::of(&[byte])));
    let identity = PlayerIdentity::new(key, Peer::Local, &run.token_key);
    run.apply(&RunChange::Identify(welcome.seat, identity));
    let (access, name) = (run.into_separate(RunId(7)).access(), Name::new("Miner"));
    let seats =
        [(key, true), (key, false), (other, true)].map(|(key, owns)| access.ticketless_seat_of(key, &name, owns));
    assert_eq!(seats, [Some(welcome.seat), None, None]);
}

fn ask(test: &mut TestHost, link: LinkId, request: PeerRequest) {
    test.host.opened(link, Peer::Remote(machine(3).socket.ip()), test.now);
    test.host.received(link, &encode(&ToHost::Peer(request)), test.now);
    test.tick(10);
}

#[test]
fn only_a_holder_of_the_run_is_answered_and_only_a_voter_deposes_its_host() {
    let (mut test, welcome, _) = replica_stream(REPLICA_RULES);
    let right = test.host.runs.room(welcome.run).unwrap().run().token_key.pass_for(machine(1).key);
    let (branch, list, progress) = Default::default();
    let question =
        PeerQuestion::Vote(Candidacy { id: VoterId(9), branch, term: Term(7), list, progress, is_invited: true });
    for (link, pass, is_answered) in [(LinkId(90), Secret([0; 16]), false), (LinkId(91), right, true)] {
        ask(&mut test, link, PeerRequest { run: welcome.run, pass, question });
        assert_eq!((test.sent.contains_key(&link), test.host.probes().count()), (is_answered, 1));
    }
}

#[test]
fn a_copy_whose_player_has_stopped_is_not_offered_or_hosted() {
    let (_, welcome, updates) = replica_stream(REPLICA_RULES);
    let mut guest = standby_fed(&welcome, updates);
    guest.host.from_own_client(ToOwnHost::Detach { refusal: None, list: None }, guest.now);
    carry_on(&mut guest);
    assert_eq!((guest.host.probes().count(), guest.save.runs.len()), (0, 1));
}

#[test]
fn a_vote_is_not_answered_before_it_is_synced() {
    let (_, welcome, updates) = replica_stream(REPLICA_RULES);
    let mut guest = standby_fed(&welcome, updates);
    guest.wait(ELECT_AFTER);
    guest.syncs = None;
    let run = &guest.host.runs.standby(welcome.run).unwrap().run;
    let (list, pass) = (run.voter.as_ref().unwrap().list(), run.token_key.pass_for(machine(2).key));
    let (id, branch, progress) = (list.host.id, list.branch, run.progress());
    let candidate = Candidacy { id, branch, term: Term(2), list: list.version, progress, is_invited: false };
    ask(&mut guest, LinkId(90), PeerRequest { run: welcome.run, pass, question: PeerQuestion::Vote(candidate) });
    assert!(!guest.sent.contains_key(&LinkId(90)));

    guest.syncs = Some(Ok(()));
    guest.tick(1);
    assert!(matches!(guest.sent[&LinkId(90)][..], [ToClient::Peer(PeerAnswer { granted: true, .. })]));
}

#[test]
fn a_run_that_needed_a_password_needs_an_invite_when_it_is_picked_up_without_one() {
    let (test, welcome, _) = replica_stream(REPLICA_RULES);
    let mut again = TestHost::new(HostConfig { rooms: 2, ..config() });
    again.host.restore(test.save.clone(), ResumePolicy::Only(welcome.run), again.now);
    assert_eq!(again.hello("main", join(2)), Err(Refusal::InviteNeeded));
    assert!(again.hello("north", join(3)).is_ok(), "the host's other rooms stay open");
}

#[test]
fn after_a_move_a_seat_opens_to_its_recovery_code_and_not_to_its_name() {
    let (_, welcome, updates) = replica_stream(REPLICA_RULES);
    let mut guest = standby_fed(&welcome, updates);
    carry_on(&mut guest);
    let (secret, invite, name) = (Secret([2; 32]), Some(guest.host.room_secret(&room("main"))), Name::new("Ana"));
    let namesake = SeatClaim::Join { secret, name, class: None, invite, password: None, last_token: None };
    assert_ne!(guest.hello("main", namesake).unwrap().seat, welcome.seat);
    let code = SeatClaim::Recover { secret: Secret([3; 32]), code: RecoveryCode::of(welcome.seat, &welcome.token) };
    assert_eq!(guest.hello("main", code).unwrap().seat, welcome.seat);
}

#[test]
fn a_run_too_large_to_send_has_no_successors_and_says_so() {
    let (mut test, welcome, _) = replica_stream(REPLICA_RULES);
    let status = |test: &TestHost| test.host.status()[0].succession.clone().unwrap();
    assert!(!status(&test).is_too_large);
    test.hello("main", return_with(&welcome)).unwrap();
    // Random lines cannot be packed.
    let mut rng = crate::game::SeededRng::new(1);
    for _ in 0..20_000 {
        let line: String = (0..150).map(|_| char::from(33 + rng.below(94) as u8)).collect();
        test.host.say(None, &ChatLine::new(&line)).unwrap();
    }
    let subscribe = StandbyReport::Subscribe { rules: REPLICA_RULES, have: None, voter: None };
    test.host.received(test.last_link, &encode(&ToHost::Standby(subscribe)), test.now);
    test.tick(12);
    let SuccessionStatus { is_too_large, armed, successors, .. } = status(&test);
    assert!(is_too_large && !armed && successors.is_empty());
}
