//! Seats that are found by an identity, with no ticket.

use super::*;
use crate::game::World;
use crate::host::run::FORMER_KEPT;

fn search(identity: u8) -> SeatSearch {
    SeatSearch {
        login: None,
        identity: Secret([identity; 32]),
        name: Name::new("ana"),
        room: None,
        invite: None,
        wants_seat: true,
        joins_anew: false,
    }
}

impl TestHost {
    fn search(&mut self, search: &SeatSearch) -> SeatSearchResult {
        self.host.search_seat(search, self.now)
    }

    /// Says the hello that the search leads to.
    fn enter(&mut self, search: &SeatSearch) -> Result<Welcome, Refusal> {
        match self.search(search) {
            SeatSearchResult::Held { room, run, token, seen: cursor, .. } => {
                let (terrain, epoch_ends) = Default::default();
                let holder = TokenHolder { name: Name::new("Ana"), class: None, invite: None, recovered_by: None };
                let claim = SeatClaim::Return { run, token, cursor, terrain, epoch_ends, holder };
                self.hello(&room.to_string(), claim)
            }
            SeatSearchResult::NotHeld { secret, .. } => {
                let (name, (class, invite, password, last_token)) = (search.name.clone(), Default::default());
                let claim = SeatClaim::Join { secret, name, class, invite, password, last_token };
                self.hello(&search.room.clone().unwrap_or_default().to_string(), claim)
            }
        }
    }

    fn say_goodbye(&mut self, link: LinkId, reason: ByeReason) {
        self.host.received(link, &encode(&ToHost::Bye(reason)), self.now);
        self.tick(1);
    }

    /// With Bo's link kept alive, so that seat clocks run.
    fn pass_with(&mut self, bo: LinkId, ticks: u32) {
        for _ in 0..ticks {
            let seq = PacketSeq(self.now.0.as_millis() as u32);
            let (ack, since_heard, round_trip, commands) = Default::default();
            let packet = InputPacket { seq, ack, since_heard, round_trip, commands, ..Default::default() };
            self.host.received(bo, &encode(&ToHost::Input(packet)), self.now);
            self.tick(1);
        }
    }
}

#[test]
fn a_seat_is_found_in_any_room_and_after_any_stop() {
    for mode in [HostStopMode::Restart, HostStopMode::Close] {
        let config = HostConfig { rooms: 2, ..config() };
        let mut host = TestHost::new(config.clone());
        let first = host.enter(&SeatSearch { room: Some(room("side")), ..search(1) }).unwrap();
        let mut host = TestHost::on(host.stop(mode), config, ResumePolicy::All);
        let is_held = |found| matches!(found, SeatSearchResult::Held { .. });
        assert!(!is_held(host.search(&search(2))));
        assert!(!is_held(host.search(&SeatSearch { room: Some(room("main")), ..search(1) })));
        let again = host.enter(&search(1)).unwrap();
        assert_eq!((again.run, again.token, again.away.is_some()), (first.run, first.token, true));
    }
}

#[test]
fn a_returner_is_sent_the_events_of_their_absence_and_no_earlier_ones() {
    let mut host = TestHost::new(config());
    host.hello("main", join(9)).unwrap();
    let bo = host.last_link;
    host.enter(&search(1)).unwrap();
    host.pass_with(bo, 5);
    host.say_goodbye(host.last_link, ByeReason::StepAway);
    host.pass_with(bo, 20);
    host.hello("main", join(8)).unwrap();
    host.enter(&search(1)).unwrap();
    let is_join = |event: &Event| matches!(event.what, EventKind::Crew(CrewEventKind::Joined));
    let joins = host.events(host.last_link).into_iter().filter(is_join);
    assert_eq!(joins.map(|event| event.who.unwrap().seat.number()).collect::<Vec<_>>(), [3]);
}

#[test]
fn a_player_who_left_can_join_again_however_often_and_is_found_each_time() {
    let mut host = TestHost::new(config());
    let run = host.hello("main", join(9)).unwrap().run;
    for _ in 0..FORMER_KEPT + 4 {
        let (joined, returned) = (host.enter(&search(1)).unwrap(), host.enter(&search(1)).unwrap());
        assert_eq!((joined.run, joined.away, returned.token), (run, None, joined.token));
        host.say_goodbye(host.last_link, ByeReason::Leave);
    }
}

#[test]
fn an_expired_seat_is_reported_until_its_player_joins_anew() {
    let rules = AbsenceRules { grace: Duration::from_secs(2).into(), ..AbsenceRules::default() };
    let mut host = TestHost::new(HostConfig { rules, ..config() });
    host.hello("main", join(9)).unwrap();
    let bo = host.last_link;
    host.enter(&search(1)).unwrap();
    host.pass_with(bo, 100);
    assert!(matches!(host.enter(&search(1)), Err(Refusal::Expired { .. })));
    let anew = host.enter(&SeatSearch { joins_anew: true, ..search(1) }).unwrap();
    assert_eq!(host.enter(&search(1)).unwrap().token, anew.token);
}

#[test]
fn a_kicked_player_stays_out_of_that_run() {
    let mut host = TestHost::new(config());
    host.hello("main", join(9)).unwrap();
    let seat = host.enter(&search(1)).unwrap().seat;
    host.host.kick(&room("main"), seat, host.now).unwrap();
    for joins_anew in [false, true] {
        assert_eq!(host.enter(&SeatSearch { joins_anew, ..search(1) }), Err(Refusal::Kicked));
    }
}

#[test]
fn a_result_that_was_missed_is_shown_once() {
    let mut host = TestHost::new(HostConfig { autostart: Some(2), ..config() });
    let run = host.hello("main", join(9)).unwrap().run;
    let bo = host.last_link;
    host.enter(&search(1)).unwrap();
    host.pass_with(bo, 40);
    host.host.stage(&room("main"), World::give_up);
    host.drop_everyone();
    assert_eq!(host.enter(&search(1)).unwrap().run, run);
    host.say_goodbye(host.last_link, ByeReason::StepAway);
    assert_ne!(host.enter(&search(1)).unwrap().run, run);
}

#[test]
fn another_identity_is_told_of_its_namesake() {
    let mut host = TestHost::new(config());
    let namesake = |host: &mut TestHost| match host.search(&search(2)) {
        SeatSearchResult::NotHeld { namesake, .. } => namesake,
        held => panic!("{held:?}"),
    };
    assert_eq!(namesake(&mut host), None);
    host.hello("main", join(1)).unwrap();
    assert_eq!(namesake(&mut host), Some(Namesake::Connected));
    host.drop_everyone();
    assert_eq!(namesake(&mut host), Some(Namesake::Away));
}
