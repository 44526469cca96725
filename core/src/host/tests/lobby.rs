//! Settings, parties and seeds, where the host's own configuration has a say.

use super::*;
use crate::game::{Difficulty, Mode, World};

const ATTENDED: ClientTraits = ClientTraits { attended: true, is_installed: true, deeds: crate::game::Deeds::NONE };

impl TestHost {
    fn set(&mut self, setting: RunSetting) {
        let ask = ToHost::Ask { request: PlayerRequest::Set(setting), tick: Tick(u32::MAX) };
        self.host.received(self.last_link, &encode(&ask), self.now);
        self.tick(1);
    }

    fn roster_of(&self, welcome: &Welcome) -> Roster {
        self.host.probes().find(|probe| probe.id() == welcome.run).unwrap().roster()
    }

    fn end_run(&mut self) {
        self.host.stage(&room("main"), World::give_up);
        self.drop_everyone();
    }
}

/// A host on which one attended player has finished a hard run.
fn after_a_hard_run(config: HostConfig) -> TestHost {
    let mut host = TestHost { client: ATTENDED, ..TestHost::new(config) };
    host.hello("main", join(1)).unwrap();
    host.set(RunSetting::Difficulty(Difficulty::Hard));
    host.end_run();
    host
}

fn next_difficulty(mut host: TestHost) -> Difficulty {
    let welcome = host.hello("main", join(2)).unwrap();
    host.roster_of(&welcome).lobby.unwrap().settings.difficulty
}

#[test]
fn a_fixed_setting_stays_and_the_others_change() {
    let mut host = TestHost::new(HostConfig { fixed: vec![RunSettingKind::Difficulty], ..config() });
    let welcome = host.hello("main", join(1)).unwrap();
    host.set(RunSetting::Difficulty(Difficulty::Easy));
    host.set(RunSetting::Mode(Mode::Descent));
    let settings = host.roster_of(&welcome).lobby.unwrap().settings;
    assert_eq!((settings.difficulty, settings.mode), (Difficulty::Normal, Mode::Descent));
}

#[test]
fn a_partys_settings_last_ten_minutes_and_not_into_a_new_host() {
    assert_eq!(next_difficulty(after_a_hard_run(config())), Difficulty::Hard);

    let mut host = after_a_hard_run(config());
    host.wait(PARTY_KEPT);
    assert_eq!(next_difficulty(host), Difficulty::Normal);

    let save = after_a_hard_run(config()).stop(HostStopMode::Close);
    assert_eq!(next_difficulty(TestHost::on(save, config(), ResumePolicy::All)), Difficulty::Normal);
}

#[test]
fn a_solo_player_gets_a_lobby_for_their_next_run_and_a_server_still_starts_by_itself() {
    for autostarts_again in [false, true] {
        let mut host = after_a_hard_run(HostConfig { autostart: Some(1), autostarts_again, ..config() });
        let welcome = host.hello("main", join(2)).unwrap();
        assert_eq!(host.roster_of(&welcome).lobby.is_none(), autostarts_again);
    }
}

#[test]
fn a_name_gets_its_seat_back_but_only_the_token_the_right_to_kick() {
    for shows_token in [false, true] {
        let mut host = TestHost { client: ATTENDED, ..TestHost::new(HostConfig { rooms: 2, ..config() }) };
        let first = host.hello("friday", join(1)).unwrap();
        assert!(host.roster_of(&first).members[0].opener);
        host.host.stage(&room("friday"), World::give_up);
        host.drop_everyone();

        let (secret, name, last_token) = (Secret([2; 32]), Name::new("Ana"), shows_token.then_some(first.token));
        let claim = SeatClaim::Join { secret, name, class: None, invite: first.invite, password: None, last_token };
        let next = host.hello("friday", claim).unwrap();
        assert_eq!((next.seat, host.roster_of(&next).members[0].opener), (first.seat, shows_token));
    }
}

#[test]
fn the_daily_seed_is_that_of_the_day_on_which_the_room_opens() {
    const NEW_YEAR_2027: u64 = 1_798_761_600;
    let mut host = TestHost::new(HostConfig { seed: Some("daily".parse().unwrap()), ..config() });
    for (secret, unix, seed) in [(1, NEW_YEAR_2027 - 1, 20261231), (2, NEW_YEAR_2027, 20270101)] {
        host.host.set_unix_time(unix);
        let welcome = host.hello("main", join(secret)).unwrap();
        assert_eq!(host.roster_of(&welcome).seed, Some(seed));
        host.end_run();
    }
}

#[test]
fn two_players_of_one_name_do_not_swap_names_between_runs() {
    let mut host = TestHost { client: ATTENDED, ..TestHost::new(config()) };
    let [first, second] = [1, 2].map(|secret| host.hello("main", join(secret)).unwrap());
    host.end_run();
    let [second, first] = [(3, second), (4, first)].map(|(secret, last)| {
        let (secret, name, last_token) = (Secret([secret; 32]), Name::new("Ana"), Some(last.token));
        let claim = SeatClaim::Join { secret, name, class: None, invite: None, password: None, last_token };
        host.hello("main", claim).unwrap()
    });
    let name = |welcome: &Welcome| host.roster_of(welcome).member(welcome.seat).unwrap().name.clone();
    assert_eq!([name(&first), name(&second)], ["Ana", "Ana 2"].map(Name::new));
}
