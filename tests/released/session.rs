//! Released guests play a run on today's host. They read every message, and every kind of event comes up.

use std::collections::HashSet;
use std::mem::discriminant;
use std::time::Duration;

use emberline::game::{Difficulty, Map, StagedWorldChange};
use emberline::host::{HostConfig, HostStopMode};
use emberline::protocol::{AbsenceRules, RulesPreset};
use serde_json::{Value as Json, json};
use strum::IntoEnumIterator;

use crate::decoder::{CrewNews, Deed, Happening, Life, Loot, Notation, Outcome, Phase};
use crate::guest::{Guest, host_config};
use crate::host_driver::HostDriver;

const FIRST_MAP: &str = "
version = 1
name = 'The Short Drift'
threat = 0
sign = [{ metres = 0, text = 'Mind the rubble.' }]
grid = '''
##############################################################################################################
#....c.i.......k.#############################################################################################
#................#...........................................................................................#
#.S===R==========K=======C=================================================================================E.#
#................#...........................................................................................#
##############################################################################################################
'''";
const TICKS_A_SECOND: u32 = 20;

struct Session {
    host: HostDriver,
    guests: [Guest; 3],
}

impl Session {
    fn tick(&mut self) {
        self.host.tick();
        self.guests.iter_mut().for_each(|guest| guest.exchange(&mut self.host));
    }

    fn play(&mut self, seconds: u32) {
        (0..seconds * TICKS_A_SECOND).for_each(|_| self.tick());
    }

    #[track_caller]
    fn play_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let is_done = (0..180 * TICKS_A_SECOND).any(|_| {
            self.tick();
            is_done(self)
        });
        assert!(is_done, "it did not happen in three minutes: {:?}", self.guests[0].reader.view);
    }

    #[track_caller]
    fn play_until_told(&mut self, deed: Deed) {
        self.play_until(|session| session.was_told(&deed));
    }

    /// Whether the first guest has read an event of this kind.
    fn was_told(&self, kind: &Deed) -> bool {
        let is_it =
            |what: &Happening| matches!(what, Happening::Game(deed) if discriminant(deed) == discriminant(kind));
        self.guests[0].reader.events.iter().any(|event| is_it(&event.what))
    }

    /// Takes a staging as a scenario writes it.
    #[track_caller]
    fn stage(&mut self, staging: Json) {
        let (staging, mut result) = (serde_json::from_value::<StagedWorldChange>(staging).unwrap(), None);
        self.host.stage(|world| result = Some(world.stage(&staging)));
        assert_eq!(result, Some(Ok(())));
    }

    fn seat(&self, guest: usize) -> u8 {
        self.guests[guest].reader.welcome.as_ref().unwrap().seat.0
    }

    fn ask(&mut self, guest: usize, request: Json) {
        self.guests[guest].ask(&mut self.host, request);
    }

    fn all_ask(&mut self, guests: &[usize], request: Json) {
        guests.iter().for_each(|&guest| self.ask(guest, request.clone()));
    }

    fn gather() -> Self {
        let maps = vec![Map::parse(FIRST_MAP).unwrap(), Map::campaign().remove(0)];
        let rules = AbsenceRules { grace: Duration::from_secs(30).into(), ..RulesPreset::Raid.into() };
        let config = HostConfig { maps, rules, bots: 2, difficulty: Difficulty::Easy, ..host_config() };
        let mut session = Self { host: HostDriver::start(config), guests: [1, 2, 3].map(Guest::new) };
        session.guests[1].notation = Notation::Plain;
        for guest in 0..3 {
            session.guests[guest].join(&mut session.host, None);
            session.play(1);
        }
        session.ask(0, json!({"class": "sapper"}));
        session.ask(0, json!({"say": "Mind the gap"}));
        session.ask(1, json!({"call": "go"}));
        session.all_ask(&[0, 1, 2], json!({"ready": true}));
        session.play_until(|session| session.guests[0].reader.view.progress.phase == Phase::Hauling);
        session
    }

    /// The leader and the third guest drop. The crew holds the leader's seat, and lets the other expire.
    fn drop_and_return(&mut self) {
        let dropped_at = self.guests[0].reader.tick;
        (self.guests[0].is_silent, self.guests[2].is_silent) = (true, true);
        self.play(21);
        self.ask(1, json!({"vote": {"motion": {"kind": "hold", "seat": self.seat(0)}, "yes": true}}));
        self.ask(1, json!({"ping": [5, 3]}));
        self.play(11);
        self.guests[0].redial(&mut self.host);
        self.play(1);
        self.guests[0].send(&mut self.host, &json!({"ask_strip": {"from": dropped_at}}));
        self.play(1);
    }

    fn clear_the_rubble(&mut self) {
        self.stage(json!({"place": {"who": self.seat(0), "at": {"tile": [5, 2]}}}));
        self.guests[0].command(&mut self.host, json!({"action": "interact"}));
        self.play_until_told(Deed::RailCleared);
    }

    fn pass_the_key_around(&mut self) {
        let [first, second] = [0, 1].map(|guest| self.seat(guest));
        self.ask(1, json!({"autopilot": true}));
        self.stage(json!({"give_key": {"who": second}}));
        self.stage(json!({"place": {"who": first, "at": {"beside": second}}}));
        self.guests[0].command(&mut self.host, json!({"action": "interact"}));
        self.play_until_told(Deed::KeyTaken);
        self.ask(1, json!({"autopilot": false}));
        self.stage(json!({"give_key": {"who": second}}));
        self.stage(json!({"kill": {"who": second}}));
        self.play(1);
        let key = self.guests[0].reader.view.pickups.iter().find(|pickup| pickup.k == Loot::Key).map(|key| key.p);
        key.into_iter().for_each(|tile| self.stage(json!({"place": {"who": first, "at": {"tile": tile}}})));
        self.play_until_told(Deed::KeyFound);
        self.stage(json!({"place": {"who": first, "at": {"tile": [7, 1]}}}));
        self.play(1);
        self.stage(json!({"move_cart": {"metres": 25}}));
    }

    fn suffer_setbacks(&mut self) {
        let who = self.seat(0);
        self.stage(json!({"set_health": {"who": who, "health": 10}}));
        self.guests[0].command(&mut self.host, json!({"step": "e"}));
        self.play(1);
        self.guests[0].command(&mut self.host, json!({"action": {"use_item": 0}}));
        self.play(1);
        self.stage(json!({"down": {"who": who}}));
        self.play(1);
        self.stage(json!({"revive": {"who": who, "by": self.seat(1)}}));
        self.stage(json!({"pin": {"who": who}}));
        self.stage(json!({"set_coal": {"percent": 5}}));
        self.stage(json!({"set_cart_health": {"health": 150}}));
        self.play_until_told(Deed::Freed);
    }

    fn restart_the_host(&mut self) {
        self.host.restart(HostStopMode::Restart, true);
        self.play(1);
        self.guests[..2].iter_mut().for_each(|guest| guest.redial(&mut self.host));
        self.play(4);
    }

    fn fight_the_boss(&mut self) {
        self.stage(json!("wave"));
        self.play(2);
        self.stage(json!("jump_to_extraction"));
        self.play_until(|session| {
            let heroes = session.guests[0].reader.view.heroes.clone();
            session.host.stage(|world| {
                for hero in heroes {
                    let who = hero.seat.0.try_into().unwrap();
                    let health = hero.max_health;
                    let is_down = matches!(hero.life, Life::Down { .. });
                    let help = if is_down {
                        StagedWorldChange::Revive { who, by: None }
                    } else {
                        StagedWorldChange::SetHealth { who, health }
                    };
                    _ = world.stage(&help);
                }
                _ = world.stage(&StagedWorldChange::SetCartHealth { health: u16::MAX });
            });
            session.was_told(&Deed::BossPhase { phase: 2 })
        });
    }
}

#[test]
fn released_guests_read_a_whole_run() {
    let mut session = Session::gather();
    session.clear_the_rubble();
    session.pass_the_key_around();
    session.suffer_setbacks();
    session.drop_and_return();
    session.all_ask(&[0, 1], json!({"autopilot": true}));
    session.stage(json!("jump_to_camp"));
    session.play(1);
    session.guests[0].command(&mut session.host, json!({"action": {"pick_upgrade": 0}}));
    session.all_ask(&[0, 1], json!({"ready": true}));
    session.play_until(|session| session.guests[0].reader.view.progress.map == 1);
    session.restart_the_host();
    session.fight_the_boss();
    session.all_ask(&[0, 1], json!({"vote": {"motion": {"kind": "give_up"}, "yes": true}}));
    session.play_until(|session| session.guests[0].reader.view.progress.phase == Phase::Ended(Outcome::GaveUp));

    let [first, second, _] = session.guests.each_ref().map(|guest| &guest.reader);
    for (reader, notation) in [(first, Notation::Nudging), (second, Notation::Plain)] {
        let welcome = reader.welcome.as_ref().unwrap();
        assert!(welcome.notation == notation && welcome.kept.is_some() && welcome.away.is_some(), "{welcome:?}");
        assert!(reader.deltas > 1_000 && reader.packed > 0 && reader.was_told_of_restart);
        assert!(reader.events.windows(2).all(|pair| pair[0].seq + 1 == pair[1].seq), "an event was missed or repeated");
    }
    assert!(first.beacons > 0 && first.strip.as_ref().is_some_and(|strip| strip.health_percent.len() > 1));
    assert!(first.events.iter().any(|event| event.who.is_some() && event.other.is_some()));

    let told: HashSet<_> = (first.events.iter())
        .filter_map(|event| if let Happening::Crew(news) = &event.what { Some(discriminant(news)) } else { None })
        .collect();
    let deeds = Deed::iter().filter(|deed| *deed != Deed::Unknown && !session.was_told(deed)).map(Happening::Game);
    let news = CrewNews::iter().filter(|news| *news != CrewNews::Unknown && !told.contains(&discriminant(news)));
    assert_eq!(deeds.chain(news.map(Happening::Crew)).collect::<Vec<_>>(), [], "these never came up");
}
