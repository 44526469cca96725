//! Heroes joining, leaving and changing control. Nothing here restores health or resets a cooldown.

use strum::IntoEnumIterator;

use super::World;
use super::state::HiddenHeroState;
use crate::game::{
    Build, Class, Control, Dir, GameEventKind, GameTime, Hero, HeroStats, Interaction, Item, Life, Loot, Phase, Pos,
    SeatId, SeededRng, Weapon, Whereabouts,
};

impl World {
    /// Puts a new hero beside the cart, under [`Control::Player`]. Without a class, they get the one
    /// that the crew has fewest of. A seat that has a hero keeps it.
    pub fn add_hero(&mut self, seat: SeatId, class: Option<Class>) {
        if self.find_hero(seat).is_some() {
            return;
        }
        let held = |class: &Class| self.view.heroes.iter().filter(|hero| hero.class == *class).count();
        let class = class.or_else(|| Class::iter().min_by_key(held)).unwrap_or(Class::Warden);
        // Galleries give their vigour to the whole crew, so a newcomer gets what the others have.
        let vigour = self.view.heroes.iter().map(|hero| hero.build.vigour).max().unwrap_or(0);
        let mut hero = new_hero(seat, class, self.spot_beside(self.view.cart.pos), vigour);
        self.ledger.issue(Loot::Item(Item::Bandage));
        hero.items[0] = Some(Item::Bandage);
        let hero_index = self.view.heroes.partition_point(|other| other.seat < seat);
        self.view.heroes.insert(hero_index, hero);
        self.hero_states[seat.index()] = HiddenHeroState::default();
        self.tally.heroes[seat.index()] = Default::default();
        self.picks.reset(seat);
        self.refresh_offer(hero_index);
    }

    /// Deletes a hero, for a player who leaves the lobby. During a run, use [`World::retire`].
    pub fn remove_hero(&mut self, seat: SeatId) {
        let Some(hero_index) = self.find_hero(seat) else { return };
        self.emit_kills(hero_index);
        self.unpin(hero_index, None);
        self.drop_key(hero_index, self.view.cart.pos);
        for item in self.view.heroes.remove(hero_index).items.into_iter().flatten() {
            self.ledger.record(Loot::Item(item), |counts| &mut counts.left_behind);
        }
        self.view.progress.leader.take_if(|leader| *leader == seat);
        self.update_view();
    }

    /// Does nothing outside the lobby.
    pub fn set_class(&mut self, seat: SeatId, class: Class) {
        if let (Some(hero_index), Phase::Lobby) = (self.find_hero(seat), self.phase()) {
            let hero = &mut self.view.heroes[hero_index];
            hero.class = class;
            hero.build.weapon.take_if(|weapon| weapon.row().class != class);
            hero.recompute_stats();
            (hero.health, hero.ammo) = (hero.max_health, hero.max_ammo);
        }
    }

    /// Does nothing with a weapon of another class.
    pub fn set_weapon(&mut self, seat: SeatId, weapon: Weapon) {
        let mut heroes = self.view.heroes.iter_mut();
        if let Some(hero) = heroes.find(|hero| hero.seat == seat && hero.class == weapon.row().class) {
            hero.build.weapon = Some(weapon);
        }
    }

    /// Bots carry any weapon of their class, which shows players what there is to open.
    pub(super) fn arm_bots(&mut self) {
        for hero in self.view.heroes.iter_mut().filter(|hero| hero.control == Control::Bot) {
            let mut rng = SeededRng::derived(self.seed, "weapon", [hero.seat.number(), 0]);
            hero.build.weapon = hero.build.weapon.or(rng.draw(&mut hero.class.weapons().collect()));
        }
    }

    /// Adds a hero who stays out of the run, and counts for nothing, until [`World::enter_as_new`].
    pub fn reserve_hero(&mut self, seat: SeatId, class: Option<Class>) {
        self.add_hero(seat, class);
        self.set_control(seat, Control::Standing);
        if let Some(hero_index) = self.find_hero(seat) {
            self.leave_map(hero_index, Whereabouts::Retired, self.view.cart.pos);
        }
    }

    /// Brings in a reserved hero, just as if their player had joined now.
    pub fn enter_as_new(&mut self, seat: SeatId, class: Class) {
        self.remove_hero(seat);
        self.add_hero(seat, Some(class));
    }

    /// Gives a hero another class during a run. They keep their share of health and ammunition, and their cooldowns.
    pub fn convert_class(&mut self, seat: SeatId, class: Class) {
        let Some(hero_index) = self.find_hero(seat) else { return };
        let hero = &mut self.view.heroes[hero_index];
        let (max_health, max_ammo) = (hero.max_health, hero.max_ammo);
        hero.class = class;
        hero.build.weapon.take_if(|weapon| weapon.row().class != class);
        hero.recompute_stats();
        let rescaled = |amount: u16, old_max: u16, new_max: u16| match u32::from(old_max) {
            0 => new_max,
            old_max => (u32::from(amount) * u32::from(new_max)).div_ceil(old_max) as u16,
        };
        hero.health = rescaled(hero.health, max_health, hero.max_health);
        hero.ammo = rescaled(hero.ammo, max_ammo, hero.max_ammo);
    }

    pub fn set_control(&mut self, seat: SeatId, control: Control) {
        let Some(hero_index) =
            self.find_hero(seat).filter(|&hero_index| self.view.heroes[hero_index].control != control)
        else {
            return;
        };
        self.emit_kills(hero_index);
        self.hero_states[seat.index()].reset_control();
        let hero = &mut self.view.heroes[hero_index];
        (hero.control, hero.activity) = (control, None);
        // An absent player finishes no repair, which would spend the crew's coal, and no site, which is a choice.
        let spends = |doing| matches!(doing, Interaction::Repair | Interaction::WorkSite { .. });
        hero.task.take_if(|task| !control.is_present() && spends(task.doing));
    }

    /// Takes a hero off the map, leaving the key where they stood. Refused for the downed and the pinned.
    pub fn withdraw(&mut self, seat: SeatId) -> bool {
        let is_free = |hero: &Hero| hero.is_on_map() && matches!(hero.life, Life::Standing | Life::Dead);
        let Some(hero_index) = self.find_hero(seat).filter(|&hero_index| is_free(&self.view.heroes[hero_index])) else {
            return false;
        };
        self.leave_map(hero_index, Whereabouts::Withdrawn, self.view.heroes[hero_index].pos);
        self.emit_about(hero_index, GameEventKind::Withdrew, None);
        true
    }

    /// Takes a hero out of the run, and puts their gear on the cart.
    pub fn retire(&mut self, seat: SeatId) {
        let Some(hero_index) = self.find_hero(seat).filter(|&hero_index| !self.view.heroes[hero_index].is_retired())
        else {
            return;
        };
        self.unpin(hero_index, None);
        let items = std::mem::take(&mut self.view.heroes[hero_index].items);
        self.view.cart.stash.extend(items.into_iter().flatten());
        self.deliver_coal(hero_index);
        self.leave_map(hero_index, Whereabouts::Retired, self.view.cart.pos);
        self.emit_about(hero_index, GameEventKind::Retired, None);
    }

    /// Brings a withdrawn or retired hero back beside the leader, in the state that they left in.
    pub fn reenter(&mut self, seat: SeatId) {
        let Some(hero_index) = self.find_hero(seat).filter(|&hero_index| !self.view.heroes[hero_index].is_on_map())
        else {
            return;
        };
        let leader = self.view.leader().filter(|leader| leader.can_act());
        let pos = self.spot_beside(leader.map_or(self.view.cart.pos, |leader| leader.pos));
        let hero = &mut self.view.heroes[hero_index];
        (hero.whereabouts, hero.pos) = (Whereabouts::OnMap, pos);
        self.emit_about(hero_index, GameEventKind::Reentered, None);
    }

    pub fn set_leader(&mut self, leader: Option<SeatId>) {
        self.view.progress.leader = leader;
    }

    pub fn forfeit_bonus(&mut self, seat: SeatId) {
        if let Some(hero_index) = self.find_hero(seat) {
            self.view.heroes[hero_index].tally.bonus_forfeited = true;
        }
    }

    fn leave_map(&mut self, hero_index: usize, whereabouts: Whereabouts, key_falls: Pos) {
        self.emit_kills(hero_index);
        self.drop_key(hero_index, key_falls);
        let hero = &mut self.view.heroes[hero_index];
        (hero.whereabouts, hero.task, hero.target, hero.activity) = (whereabouts, None, None, None);
        self.update_view();
    }

    /// The crew's size, for scaling enemies. Absent players count, so that disconnecting does not make the run easier.
    pub(super) fn crew_size(&self) -> usize {
        self.view.heroes.iter().filter(|hero| !hero.is_retired()).count()
    }

    /// A free, safe tile next to `centre`, or failing that `centre`.
    pub(super) fn spot_beside(&self, centre: Pos) -> Pos {
        let grid = self.walk_grid();
        let is_free = |pos: &Pos| !self.view.heroes.iter().any(|hero| hero.is_on_map() && hero.pos == *pos);
        let open = Dir::ALL.into_iter().filter_map(|dir| grid.straight_step(centre, centre.toward(dir)));
        open.map(|dir| centre.toward(dir)).find(is_free).unwrap_or(centre)
    }
}

fn new_hero(seat: SeatId, class: Class, pos: Pos, vigour: u16) -> Hero {
    let mut hero = Hero {
        seat,
        class,
        control: Control::Player,
        activity: None,
        whereabouts: Whereabouts::OnMap,
        pos,
        facing: Dir::E,
        step_ticks: 0,
        life: Life::Standing,
        health: 0,
        max_health: 0,
        ammo: 0,
        max_ammo: 0,
        ability_ready_at: [GameTime::default(); 2],
        effects: Vec::new(),
        items: [None; 3],
        has_key: false,
        coal: 0,
        light: 0,
        target: None,
        task: None,
        last_hurt: None,
        self_revives: 0,
        tally: HeroStats::default(),
        build: Build { vigour, ..Build::default() },
    };
    hero.recompute_stats();
    (hero.health, hero.ammo) = (hero.max_health, hero.max_ammo);
    hero
}
