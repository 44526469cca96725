//! The hall, the daily mine, results, and who holds the rooms.

use super::*;
use crate::game::{CaseInsensitiveEnum, Difficulty, Mode, Outcome, StagedWorldChange};

/// 2027-01-31, at noon.
const NOON: u64 = 1_801_396_800;

fn listed(hall: &Hall) -> Vec<String> {
    hall.rooms.iter().map(|listed| listed.room.to_string()).collect()
}

#[test]
fn only_a_public_host_lets_a_stranger_in_or_lists_its_rooms() {
    let mut closed = TestHost::new(HostConfig { rooms: 20, ..config() });
    for purpose in [HelloPurpose::Play, HelloPurpose::Watch, HelloPurpose::Browse] {
        let link = closed.stranger(1, purpose, "north", named(1));
        assert_eq!(closed.refusal(link), Some(Refusal::InviteNeeded));
    }
    let mut host = TestHost::public(config());
    host.seat(1, "north");
    let hall = host.hall(2);
    assert_eq!(
        (listed(&hall), &hall.rooms[0].crew, hall.rooms[0].free_seats()),
        (vec!["north".into()], &vec![Name::new("P1")], 7)
    );
}

#[test]
fn an_invite_lists_its_own_room_and_the_password_lists_all() {
    let mut host = TestHost::new(with_password("open"));
    for (number, name) in [(1, "north"), (2, "south")] {
        host.stranger(number, HelloPurpose::Play, name, showing(number, None, Some("open")));
    }
    let invite = Some(host.host.room_secret(&room("south")));
    let answers =
        [(None, None), (None, Some("shut")), (invite, None), (None, Some("open"))].map(|(invite, password)| {
            let link = host.stranger(3, HelloPurpose::Browse, "south", showing(3, invite, password));
            if let ToClient::Hall(hall) = &host.sent[&link][0] {
                Ok(listed(hall).join(" "))
            } else {
                Err(host.refusal(link).unwrap())
            }
        });
    assert_eq!(
        answers,
        [Err(Refusal::PasswordNeeded), Err(Refusal::WrongPassword), Ok("south".into()), Ok("north south".into())]
    );
}

#[test]
fn a_player_who_names_no_room_gets_the_hall_only_where_there_are_several() {
    for (rooms, gets_hall) in [(1, false), (2, true)] {
        let mut host = TestHost::new(HostConfig { rooms, ..config() });
        host.prefers_hall = true;
        let link = host.hello_from(Ipv4Addr::LOCALHOST, "main", join(1));
        assert_eq!(matches!(host.sent[&link][0], ToClient::Hall(_)), gets_hall);
    }
}

#[test]
fn the_hall_shows_a_held_seat_to_its_key_alone_and_gives_it_back_without_a_ticket() {
    let mut host = TestHost::public(HostConfig { autostart: Some(1), ..config() });
    let (link, first) = host.seat(1, "north");
    host.say(link, ToHost::Bye(ByeReason::StepAway));
    assert_eq!((host.hall(1).held, host.hall(2).held), (vec![room("north")], vec![]));
    let SeatClaim::Join { name, .. } = named(1) else { panic!() };
    let anew = |secret| SeatClaim::Join {
        secret: Secret([secret; 32]),
        name: name.clone(),
        class: None,
        invite: None,
        password: None,
        last_token: None,
    };
    let seats = [(2, 50), (1, 51)].map(|(number, secret)| {
        let link = host.stranger(number, HelloPurpose::Reclaim, "north", anew(secret));
        host.answer(link).unwrap().seat
    });
    assert!(seats[0] != first.seat && seats[1] == first.seat);
}

#[test]
fn one_address_cannot_hold_every_room_and_its_empty_lobbies_make_way_at_once() {
    let open = |host: &mut TestHost, number: u8| {
        host.purpose = HelloPurpose::Play;
        let link = host.hello_from(Ipv4Addr::new(203, 0, 113, 7), &format!("r{number}"), join(number));
        host.say(link, ToHost::Bye(ByeReason::StepAway));
        host.refusal(link)
    };
    let mut lobbies = TestHost::public(config());
    assert!((1..=18).all(|number| open(&mut lobbies, number).is_none()));
    assert_eq!(lobbies.host.status().len(), 4);
    assert_eq!((19..=22).filter_map(|number| open(&mut lobbies, number)).next(), Some(Refusal::TooManyOwnRooms));

    let mut runs = TestHost::new(HostConfig { is_public: true, rooms: 5, autostart: Some(1), ..config() });
    let refused: Vec<_> = (1..=6).map(|number| open(&mut runs, number).is_some()).collect();
    assert_eq!(refused, [false, false, false, false, true, true]);
    runs.seat(9, "other");
}

#[test]
fn a_lobby_that_made_way_opens_again_for_its_ticket() {
    let mut host = TestHost::new(HostConfig { is_public: true, rooms: 2, ..config() });
    let (link, welcome) = host.seat(1, "north");
    host.say(link, ToHost::Bye(ByeReason::StepAway));
    host.seat(2, "south");
    host.seat(3, "west");
    assert_eq!(listed(&host.hall(4)), ["south", "west"]);
    assert_eq!(host.hello("north", return_with(&welcome)).unwrap().seat, welcome.seat);
}

/// Plays the daily mine in a room of its own, to this outcome.
fn play_daily(host: &mut TestHost, number: u8, name: &str, outcome: Outcome) {
    let (link, _) = host.seat(number, name);
    host.request(link, PlayerRequest::Set(RunSetting::Daily(true)));
    host.request(link, PlayerRequest::Ready(true));
    host.host
        .stage(&room(name), |world| world.stage(&StagedWorldChange::End { outcome: CaseInsensitiveEnum(outcome) }))
        .unwrap()
        .unwrap();
    host.tick(2);
}

#[test]
fn the_daily_mine_fixes_the_seed_and_the_settings_and_gives_them_back() {
    let mut host = TestHost::public(HostConfig { difficulty: Difficulty::Hard, bots: 1, ..config() });
    host.host.set_unix_time(NOON);
    let (link, _) = host.seat(1, "north");
    let lobby = |host: &TestHost| {
        let status = host.host.status().remove(0);
        let difficulty = host.host.world(&room("north")).unwrap().as_view().progress.difficulty;
        (status.variant.mode, difficulty, status.seats.len(), status.variant.seed)
    };
    let own = lobby(&host);
    for setting in [RunSetting::Daily(true), RunSetting::Difficulty(Difficulty::Easy), RunSetting::Bots(7)] {
        host.request(link, PlayerRequest::Set(setting));
    }
    assert_eq!(lobby(&host), (Mode::Descent, Difficulty::Normal, 4, Some(20_270_131)));
    host.host.set_unix_time(NOON + 86_400);
    host.tick(1);
    assert_eq!(lobby(&host).3, Some(20_270_201));
    host.request(link, PlayerRequest::Set(RunSetting::Daily(false)));
    assert_eq!(lobby(&host), own);
}

#[test]
fn the_board_has_each_crews_best_run_of_today_and_a_restart_finds_the_results_again() {
    let mut host = TestHost::public(config());
    host.host.set_unix_time(NOON);
    play_daily(&mut host, 1, "a", Outcome::CartBroke);
    play_daily(&mut host, 2, "b", Outcome::CartBroke);
    play_daily(&mut host, 1, "c", Outcome::Won);
    play_daily(&mut host, 1, "d", Outcome::CartBroke);
    let board = host.hall(2).board;
    let shown: Vec<_> = board.iter().map(|entry| (&*entry.crew[0], entry.outcome, entry.is_yours)).collect();
    assert_eq!(shown, [("P1", Outcome::Won, false), ("P2", Outcome::CartBroke, true)]);
    host.host.set_unix_time(NOON + 86_400);
    assert!(host.hall(2).board.is_empty());
    assert_eq!(host.hall(2).yesterday, board);

    let scores = |notices: &[HostNotice]| {
        let results = notices.iter().filter_map(|notice| match notice {
            HostNotice::RunEnded(result) | HostNotice::ResultFound(result) => {
                Some((result.run, (result.score, result.crew.clone())))
            }
            _ => None,
        });
        results.collect::<BTreeMap<_, _>>()
    };
    let ended = scores(&host.notices);
    let again = TestHost::on(host.stop(HostStopMode::Restart), config(), ResumePolicy::All);
    assert_eq!((ended.len(), &ended), (4, &scores(&again.notices)));
}

#[test]
fn a_reload_changes_the_password_and_drops_nobody() {
    let mut host = TestHost::new(with_password("old"));
    let seated = host.stranger(1, HelloPurpose::Play, "north", showing(1, None, Some("old")));
    host.host.reconfigure(with_password("new"));
    let refusals = [(2, "old"), (3, "new")].map(|(number, guess)| {
        let link = host.stranger(number, HelloPurpose::Play, "north", showing(number, None, Some(guess)));
        host.refusal(link)
    });
    assert_eq!(refusals, [Some(Refusal::WrongPassword), None]);
    assert!(host.host.is_seated(seated));

    // A run that had a password stays closed when the host turns public, and the hall leaves it out.
    host.host.reconfigure(HostConfig { is_public: true, rooms: 20, ..config() });
    let link = host.stranger(4, HelloPurpose::Play, "north", named(4));
    assert_eq!((host.refusal(link), host.hall(4).rooms), (Some(Refusal::InviteNeeded), vec![]));
}
