//! A released guest plays a whole Descent on today's host, and is told only what it can put in words.

use emberline::game::{self, Build, Difficulty, Mode, StagedWorldChange};
use emberline::host::HostConfig;
use serde_json::json;

use crate::decoder::{CrewNews, Deed, EnemyKind, Happening, Outcome, Phase};
use crate::guest::{Guest, host_config};
use crate::host_driver::HostDriver;
use crate::value::Value;

const TICKS_A_SECOND: u32 = 20;

struct DescentSession {
    host: HostDriver,
    guest: Guest,
}

impl DescentSession {
    fn start() -> Self {
        let (mode, difficulty) = (Mode::Descent, Difficulty::Easy);
        let mut host = HostDriver::start(HostConfig { mode, difficulty, bots: 3, autostart: Some(1), ..host_config() });
        let mut guest = Guest::new(1);
        guest.join(&mut host, None);
        guest.await_answer(&mut host);
        Self { host, guest }
    }

    /// The crew is healed every second, since this tests what is sent and not who wins.
    fn play(&mut self, seconds: u32) {
        for _ in 0..seconds {
            for _ in 0..TICKS_A_SECOND {
                self.host.tick();
                self.guest.exchange(&mut self.host);
            }
            self.host.stage(|world| {
                for game::Hero { seat: who, max_health: health, .. } in world.view().heroes {
                    _ = world.stage(&StagedWorldChange::Revive { who, by: None });
                    _ = world.stage(&StagedWorldChange::SetHealth { who, health });
                }
                _ = world.stage(&StagedWorldChange::SetCartHealth { health: u16::MAX });
            });
        }
    }

    fn stage(&mut self, change: StagedWorldChange) {
        self.host.stage(|world| world.stage(&change).unwrap());
    }

    fn build(&self) -> &Build {
        &self.host.world().as_view().heroes.first().unwrap().build
    }

    fn hints_with(&self, words: &str) -> usize {
        let is_it = |what: &Happening| matches!(what, Happening::Game(Deed::Hint { text }) if text.contains(words));
        self.guest.reader.events.iter().filter(|event| is_it(&event.what)).count()
    }
}

#[test]
fn a_released_guest_plays_a_descent_to_its_end_and_drops_on_the_way() {
    let mut session = DescentSession::start();
    session.play(30);

    session.guest.is_silent = true;
    session.play(2);
    let relics = session.build().relics.len();
    session.stage(StagedWorldChange::OfferRelic);
    session.play(10);
    assert!(session.build().relics.len() == relics && session.build().owed > 0, "a pick was made for the absent");
    session.guest.redial(&mut session.host);
    session.play(10);
    assert!(session.build().relics.len() > relics, "the host did not pick");

    // The autopilot follows the cart for the guest, who takes over now and then, as the host picks only for a player.
    let has_ended = (0..45 * 60).any(|second| {
        let is_owed = session.build().owed > 0 || second % 30 == 0;
        session.guest.ask(&mut session.host, json!({"autopilot": !is_owed}));
        if session.guest.reader.view.progress.phase == Phase::Camp {
            session.guest.ask(&mut session.host, json!({"ready": true}));
        }
        session.play(1);
        matches!(session.guest.reader.view.progress.phase, Phase::Ended(_))
    });
    let (progress, events) = (&session.guest.reader.view.progress, &session.guest.reader.events);
    assert!(has_ended && progress.phase == Phase::Ended(Outcome::Won) && progress.map == 3, "{progress:?}");
    assert!(events.iter().map(|event| event.seq).eq(1..=events.len() as u32), "an event was missed or repeated");
    let unknown = [Happening::Game(Deed::Unknown), Happening::Crew(CrewNews::Unknown)];
    assert_eq!(events.iter().find(|event| unknown.contains(&event.what)), None);
    assert!(events.iter().any(|event| event.what == Happening::Game(Deed::EliteAppeared { enemy: EnemyKind::Boss })));
    assert_eq!(session.hints_with("A newer Emberline"), 1);
    assert_eq!(session.hints_with("You have a new relic"), session.build().relics.len());
}

#[test]
fn the_host_stops_picking_when_a_newer_client_takes_the_seat() {
    let mut session = DescentSession::start();
    session.play(1);
    assert!(session.build().is_assisted);

    let welcome = session.guest.reader.welcome.clone().unwrap();
    let claim = json!({"return": {"run": welcome.run, "cursor": welcome.cursor, "terrain": null}});
    let hello = json!({"version": 1, "room": "main", "process": 2, "beat": 1, "features": {"descent": true}});
    let hello = Value::of(&json!({"hello": hello})).with(&["hello", "claim"], &claim);
    session.guest.connect(&mut session.host, &hello.with(&["hello", "claim", "return", "token"], &welcome.token));
    session.stage(StagedWorldChange::OfferRelic);
    session.play(10);
    assert!(!session.build().is_assisted && session.build().owed > 0 && session.build().relics.is_empty());
    assert!(session.host.world().as_view().heroes.first().unwrap().control.is_present());
}
