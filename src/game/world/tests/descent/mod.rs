mod bestiary;
mod camp;
mod fire;
mod relics;
mod runs;
mod sites;

use super::*;

/// A calm Descent in a hall, past its gentle opening. The cart is at (2, 5), and the crew too far from it to push.
fn arena(crew: &[Class]) -> World {
    let mut world = descent_on(vec![live_hall(&[(30, 1, 'i'), (40, 9, 'i')])], crew);
    world.set(StagedWorldChange::Calm);
    world.descent.unseen_patches.clear();
    world.view.progress.now = GameTime(seconds(120));
    world.cart_state.moved_at = world.now();
    (1..=crew.len() as u8).for_each(|number| world.put(number, 6, 4 + i16::from(number)));
    world
}

/// A hall with waves, unlike [`hall`], so that it is not taken for training.
fn live_hall(marks: &[(i16, i16, char)]) -> Map {
    hall_with_threat(LONG_RAIL, marks, "threat = 100")
}

fn descent_on(maps: Vec<Map>, crew: &[Class]) -> World {
    started(WorldSetup { maps, ..WorldSetup::descent(1, Difficulty::Normal) }, crew)
}

fn descent_bots(seed: u64) -> World {
    let mut world = started(
        WorldSetup::descent(seed, Difficulty::Easy),
        &[Class::Warden, Class::Scout, Class::Sapper, Class::Tender],
    );
    (1..=4).for_each(|number| world.set_control(seat(number), Control::Bot));
    world
}

impl World {
    fn give(&mut self, number: u8, relic: Relic) {
        self.set(StagedWorldChange::GiveRelic { who: seat(number), relic: CaseInsensitiveEnum(relic) });
    }

    /// An enemy with 1,000 health that never acts.
    fn add_dummy(&mut self, kind: EnemyKind, x: i16, y: i16) -> usize {
        let index = self.add_enemy(kind, x, y);
        let dummy = &mut self.enemies[index];
        (dummy.health, dummy.max_health, dummy.acts_at) = (1000, 1000, GameTime(u32::MAX));
        index
    }

    /// Stops every hero's automatic attack.
    fn hold_fire(&mut self) {
        self.hero_states.iter_mut().for_each(|state| state.attack_at = GameTime(u32::MAX));
    }

    fn mine(&self) -> &MineState {
        self.view.mine().unwrap()
    }

    fn force_throttle(&mut self, throttle: Throttle) {
        self.view.descent.as_mut().unwrap().mine.throttle = throttle;
        self.update_view();
    }
}
