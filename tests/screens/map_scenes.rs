//! Scenes of a Descent for the map: built by hand, and played by bots.

use emberline::client::{ClientState, LineTone, SeatView, tell};
use emberline::game::*;
use emberline::protocol::{Event, EventKind, EventSeq, Moment, NamedSeat, Presence, TICK};
use strum::IntoEnumIterator;

use crate::scenes::*;

/// The test drift, with nothing in it but the crew and the cart.
pub fn quiet_mine(change: impl FnOnce(&mut SeatView)) -> ClientState {
    fight_with(|seated| {
        let view = &mut seated.scene.view;
        (view.enemies, view.shots, view.warnings) = Default::default();
        (view.progress.objective, view.progress.waypoint, view.cart.metres) = (Objective::Haul, None, 20);
        view.heroes[1].control = Control::Player;
        change(seated);
    })
}

pub fn view_of(seated: &mut SeatView) -> &mut View {
    &mut seated.scene.view
}

pub fn flash_at(id: u32, look: FlashLook, pos: Pos, radius: u8) -> Flash {
    let (id, began) = (EntityId(id), GameTime(TIME.0 - 3));
    Flash { id, look, began, pos, radius, reaches: Vec::new(), seat: None, relic: None, fitting: None }
}

/// Between them, these hold every sprite, patch, status and flash.
pub fn showcase() -> Vec<(&'static str, ClientState)> {
    let place = |index: usize| Pos::new(14 + 3 * (index % 8) as i16, [5, 8, 13][index / 8 % 3]);
    let numbered = |index: usize| EntityId(index as u32 + 1);
    let enemies = quiet_mine(|seated| {
        let kinds = EnemyKind::iter().filter(|kind| !kind.is_boss()).enumerate();
        seated.scene.view.enemies = kinds.map(|(at, kind)| Enemy::new(numbered(at), kind, place(at), 100)).collect();
        seated.scene.view.heroes.truncate(1);
        seated.scene.view.cart.light = 14;
    });
    let bosses = quiet_mine(|seated| {
        let kinds = EnemyKind::iter().filter(|kind| kind.is_boss()).enumerate();
        let boss = |(at, kind)| Enemy::new(numbered(at), kind, Pos::new(16 + 7 * at as i16, 7), 70);
        seated.scene.view.enemies = kinds.map(boss).collect();
        (seated.scene.view.heroes[1].pos, seated.scene.view.heroes[2].life) = (Pos::new(28, 11), Life::Dead);
        view_of(seated).mine.throttle = Throttle::Banked;
    });
    let sites = quiet_mine(|seated| {
        let view = view_of(seated);
        let site = |(at, kind)| Site { id: numbered(at), kind, pos: place(at + at / 8 * 8), is_used: false };
        view.sites = SiteKind::iter().enumerate().map(site).collect();
        view.sites.push(Site { is_used: true, ..site((12, SiteKind::Cache)) });
        (view.mine.fittings, view.mine.miners) = (Fitting::iter().collect(), 1);
        (view.mine.throttle, view.mine.rally) = (Throttle::Stoked, Some((Pos::new(32, 11), TIME + 100)));
        seated.scene.view.heroes.truncate(1);
    });
    let states = quiet_mine(|seated| {
        let afflicted = |(at, status)| Enemy {
            statuses: [status].into_iter().collect(),
            ..Enemy::new(numbered(at), EnemyKind::Crawler, place(8 + at), 50)
        };
        let shielded = |(at, dir): (usize, Dir)| Enemy {
            facing: Some(dir),
            ..Enemy::new(numbered(10 + at), EnemyKind::Shieldback, Pos::new(19 + 4 * at as i16, 5), 100)
        };
        let elite = Enemy {
            elite_trait: Some(EliteTrait::Molten),
            ..Enemy::new(EntityId(20), EnemyKind::Brute, place(15), 60)
        };
        let view = &mut seated.scene.view;
        view.enemies = EnemyStatus::iter().enumerate().map(afflicted).collect();
        view.enemies.extend([Dir::W, Dir::SE, Dir::N].into_iter().enumerate().map(shielded).chain([elite]));
        view.heroes.truncate(1);
        (view.heroes[0].build.barrier, view.cart.light) = (10, 14);
        let patch = |(at, kind)| Patch {
            id: numbered(at),
            kind,
            pos: Pos::new(15 + 5 * at as i16, 11),
            until: None,
            owner: None,
        };
        view_of(seated).patches = PatchKind::iter().enumerate().map(patch).collect();
    });
    let flashes = quiet_mine(|seated| {
        let flash = |(at, look)| flash_at(at as u32, look, place(at), 0);
        let arc = Flash {
            reaches: vec![Pos::new(31, 11), Pos::new(27, 14)],
            ..flash_at(22, FlashLook::Arc, seated.predicted, 0)
        };
        let rings =
            [flash_at(20, FlashLook::Blast, Pos::new(15, 13), 2), flash_at(21, FlashLook::Frost, Pos::new(32, 12), 3)];
        view_of(seated).flashes = FlashLook::iter().enumerate().map(flash).chain(rings).chain([arc]).collect();
    });
    vec![("enemies", enemies), ("bosses", bosses), ("sites", sites), ("states", states), ("flashes", flashes)]
}

/// A Descent that four bots play, as Ana's client would hold it.
pub struct BotRun {
    world: World,
    events: u32,
    pub state: ClientState,
}

impl BotRun {
    pub fn new(seed: u64) -> Self {
        let mut world = World::new(WorldSetup::new(Mode::Descent, seed, Difficulty::Easy));
        for seat in SeatId::all().take(4) {
            world.add_hero(seat, None);
            world.set_control(seat, Control::Bot);
        }
        world.start();
        let mut state = fight_with(|seated| seated.scene.roster.members[1].presence = Presence::Connected);
        state.feed.clear();
        Self { world, events: 0, state }
    }

    /// Plays one tick, and returns the client's time.
    pub fn step(&mut self) -> Moment {
        if self.world.phase() == Phase::Camp {
            self.world.leave_camp();
        }
        self.world.step(&[]);
        let seated = self.state.seated.as_mut().unwrap();
        (seated.scene.view, seated.terrain) = (self.world.view(), self.world.terrain().clone());
        (seated.predicted, seated.sent) = (seated.scene.view.heroes[0].pos, seated.sent + TICK);
        seated.scene.tick.0 += 1;
        let named = |seat| Some(NamedSeat { seat, name: seated.scene.roster.member(seat)?.name.clone() });
        for GameEvent { deed, who, other } in self.world.take_events() {
            self.events += 1;
            let (seq, tick, what) = (EventSeq(self.events), seated.scene.tick, EventKind::Game(deed));
            let line = tell(
                &Event { seq, tick, what, who: who.and_then(named), other: other.and_then(named) },
                Some(seated.seat),
            );
            self.state.feed.extend((line.tone != LineTone::Minor).then_some(line));
        }
        seated.sent
    }
}
