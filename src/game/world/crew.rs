//! Heroes joining, leaving and changing hands. Nothing here heals, rewinds or resets a cooldown.

use strum::IntoEnumIterator;

use super::World;
use super::heroes::Body;
use crate::game::{
    Class, Control, Dir, GameEventKind, GameTime, Hero, HeroStats, Interaction, Item, Life, Loot, Phase, Pos, SeatId,
    Whereabouts,
};

impl World {
    /// Puts a new hero beside the cart, under [`Control::Player`]. Without a class, they get the one
    /// that the crew has fewest of. A seat that has a hero keeps it.
    pub fn add_hero(&mut self, seat: SeatId, class: Option<Class>) {
        if self.find(seat).is_some() {
            return;
        }
        let held = |class: &Class| self.scene.heroes.iter().filter(|hero| hero.class == *class).count();
        let class = class.or_else(|| Class::iter().min_by_key(held)).unwrap_or(Class::Warden);
        let mut hero = recruit(seat, class, self.spot_beside(self.scene.cart.pos));
        self.ledger.issue(Loot::Item(Item::Bandage));
        hero.items[0] = Some(Item::Bandage);
        let h = self.scene.heroes.partition_point(|other| other.seat < seat);
        self.scene.heroes.insert(h, hero);
        self.bodies[seat.index()] = Body::default();
        let camps = self.map_index().saturating_add(u8::from(self.phase() == Phase::Camp));
        (0..camps).for_each(|_| self.offer_upgrades(h));
    }

    /// Forgets a hero altogether. During a run, [`World::retire`] is the way out.
    pub fn remove_hero(&mut self, seat: SeatId) {
        let Some(h) = self.find(seat) else { return };
        self.report_kills(h);
        self.unpin(h, None);
        self.drop_key(h, self.scene.cart.pos);
        for item in self.scene.heroes.remove(h).items.into_iter().flatten() {
            self.ledger.enter(Loot::Item(item), |account| &mut account.left_behind);
        }
        self.scene.progress.leader.take_if(|leader| *leader == seat);
        self.publish();
    }

    /// Only in the lobby.
    pub fn set_class(&mut self, seat: SeatId, class: Class) {
        if let (Some(h), Phase::Lobby) = (self.find(seat), self.phase()) {
            let hero = &mut self.scene.heroes[h];
            hero.class = class;
            hero.refit();
            (hero.health, hero.ammo) = (hero.max_health, hero.max_ammo);
        }
    }

    pub fn set_control(&mut self, seat: SeatId, control: Control) {
        let Some(h) = self.find(seat).filter(|&h| self.scene.heroes[h].control != control) else { return };
        self.report_kills(h);
        self.bodies[seat.index()].change_hands();
        let hero = &mut self.scene.heroes[h];
        (hero.control, hero.activity) = (control, None);
        // A repair would go on burning coal with nobody there to want it.
        hero.task.take_if(|task| !control.is_present() && task.doing == Interaction::Repair);
    }

    /// Takes a hero off the map, leaving the key where they stood. Refused for the downed and the pinned.
    pub fn withdraw(&mut self, seat: SeatId) -> bool {
        let is_free = |hero: &Hero| hero.is_on_map() && matches!(hero.life, Life::Standing | Life::Dead);
        let Some(h) = self.find(seat).filter(|&h| is_free(&self.scene.heroes[h])) else { return false };
        self.leave_map(h, Whereabouts::Withdrawn, self.scene.heroes[h].pos);
        self.report_of(h, GameEventKind::Withdrew, None);
        true
    }

    /// Takes a hero out of the run, and puts their gear on the cart.
    pub fn retire(&mut self, seat: SeatId) {
        let Some(h) = self.find(seat).filter(|&h| !self.scene.heroes[h].is_retired()) else { return };
        self.unpin(h, None);
        let items = std::mem::take(&mut self.scene.heroes[h].items);
        self.scene.cart.stash.extend(items.into_iter().flatten());
        self.deliver_coal(h);
        self.leave_map(h, Whereabouts::Retired, self.scene.cart.pos);
        self.report_of(h, GameEventKind::Retired, None);
    }

    /// Brings a withdrawn or retired hero back beside the leader, in the state that they left in.
    pub fn reenter(&mut self, seat: SeatId) {
        let Some(h) = self.find(seat).filter(|&h| !self.scene.heroes[h].is_on_map()) else { return };
        let leader = self.scene.leader().filter(|leader| leader.can_act());
        let pos = self.spot_beside(leader.map_or(self.scene.cart.pos, |leader| leader.pos));
        let hero = &mut self.scene.heroes[h];
        (hero.whereabouts, hero.pos) = (Whereabouts::OnMap, pos);
        self.report_of(h, GameEventKind::Reentered, None);
    }

    pub fn set_leader(&mut self, leader: Option<SeatId>) {
        self.scene.progress.leader = leader;
    }

    pub fn forfeit_bonus(&mut self, seat: SeatId) {
        if let Some(h) = self.find(seat) {
            self.scene.heroes[h].tally.bonus_forfeited = true;
        }
    }

    fn leave_map(&mut self, h: usize, whereabouts: Whereabouts, key_falls: Pos) {
        self.report_kills(h);
        self.drop_key(h, key_falls);
        let hero = &mut self.scene.heroes[h];
        (hero.whereabouts, hero.task, hero.target, hero.activity) = (whereabouts, None, None, None);
        self.publish();
    }

    /// Those who count when enemies are scaled. Absence changes nothing, so it does not pay.
    pub(super) fn crew_size(&self) -> usize {
        self.scene.heroes.iter().filter(|hero| !hero.is_retired()).count()
    }

    /// A free, safe tile next to `centre`, or failing that `centre`.
    pub(super) fn spot_beside(&self, centre: Pos) -> Pos {
        let ground = self.ground();
        let is_free = |pos: &Pos| !self.scene.heroes.iter().any(|hero| hero.is_on_map() && hero.pos == *pos);
        let open = Dir::ALL.into_iter().filter_map(|dir| ground.beeline(centre, centre.toward(dir)));
        open.map(|dir| centre.toward(dir)).find(is_free).unwrap_or(centre)
    }
}

fn recruit(seat: SeatId, class: Class, pos: Pos) -> Hero {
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
        upgrades: Vec::new(),
        offers: Vec::new(),
        tally: HeroStats::default(),
    };
    hero.refit();
    (hero.health, hero.ammo) = (hero.max_health, hero.max_ammo);
    hero
}
