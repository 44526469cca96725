//! Setting up a situation for a playtest. No message from the network can reach this code.

use serde::{Deserialize, Serialize};

use super::World;
use super::state::{AttackKind, Fuel, RelicPool, WakeMeter};
use crate::game::{
    AttackArea, CaseInsensitiveEnum, DamageSource, Effect, EnemyKind, FixtureKind, GameEventKind, GateLock, Item, Job,
    Life, Loot, Outcome, Phase, Pos, Relic, SeatId, SiteKind, WakeLevel, seconds,
};

/// A change that a playtest forces on the world. In TOML: `"calm"`, or `{ spawn = { enemy = "brute", near = 2 } }`.
///
/// `Who` names a hero. A scenario uses players' names, and turns them into seats with [`StagedWorldChange::seated`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum StagedWorldChange<Who = SeatId> {
    Place {
        who: Who,
        at: StagedHeroPlace<Who>,
    },
    SetHealth {
        who: Who,
        health: u16,
    },
    Down {
        who: Who,
    },
    Revive {
        who: Who,
        by: Option<Who>,
    },
    Kill {
        who: Who,
    },
    Give {
        who: Who,
        item: CaseInsensitiveEnum<Item>,
    },
    /// Moves the next gate's key into this hero's hands.
    GiveKey {
        who: Who,
    },
    Affect {
        who: Who,
        effect: CaseInsensitiveEnum<Effect>,
        seconds: u16,
    },
    Spawn {
        enemy: CaseInsensitiveEnum<EnemyKind>,
        near: Who,
        /// One unless given.
        count: Option<u8>,
    },
    Pin {
        who: Who,
    },
    /// Telegraphs an attack that downs this hero 0.8 s later, wherever on the map they are by then.
    KillingBlow {
        who: Who,
    },
    /// Clears the enemies, and stops jobs, geodes, waves, nests, hazards and lessons for the rest of the run.
    Calm,
    ClearEnemies,
    Wave,
    /// Rolls the cart on by this much, through gates and rubble, and brings the crew along.
    MoveCart {
        metres: u16,
    },
    SetCoal {
        percent: u8,
    },
    SetCartHealth {
        health: u16,
    },
    /// Rolls the cart up to this map's next shut gate, or to the next of this kind on any map.
    JumpToGate {
        kind: Option<GateLock>,
    },
    JumpToCamp,
    /// Rolls the cart to the end of the last map, without starting the extraction.
    JumpToLift,
    JumpToExtraction,
    End {
        outcome: CaseInsensitiveEnum<Outcome>,
    },
    GiveRelic {
        who: Who,
        relic: CaseInsensitiveEnum<Relic>,
    },
    /// Owes every hero one more pick.
    OfferRelic,
    /// Makes the next unused site one of this kind, and puts this hero beside it.
    JumpToSite {
        who: Who,
        site: CaseInsensitiveEnum<SiteKind>,
    },
    /// Rolls the cart to the end of this gallery, and begins its boss's fight.
    JumpToBoss,
    /// The same with a boss of this kind.
    FightBoss {
        enemy: CaseInsensitiveEnum<EnemyKind>,
    },
    /// Gives this gallery another job, whose first stage begins at once.
    SetJob {
        job: CaseInsensitiveEnum<Job>,
    },
    SetWake {
        level: u8,
    },
}

/// Where [`Staging::Place`] puts a hero.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum StagedHeroPlace<Who = SeatId> {
    Cart,
    /// Out of reach of the cart, and mostly out of its light.
    Dark,
    Beside(Who),
    Tile(Pos),
}

/// Why a [`StagedWorldChange`] could not be applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StagingError {
    #[error("seat {0} has no hero on the map")]
    NoHero(SeatId),
    #[error("that cannot be staged now: {0}")]
    Impossible(&'static str),
}

impl<Who> StagedWorldChange<Who> {
    pub fn seated<E>(&self, mut seat: impl FnMut(&Who) -> Result<SeatId, E>) -> Result<StagedWorldChange, E> {
        Ok(match self {
            Self::Place { who, at } => {
                let at = match at {
                    StagedHeroPlace::Cart => StagedHeroPlace::Cart,
                    StagedHeroPlace::Dark => StagedHeroPlace::Dark,
                    StagedHeroPlace::Beside(teammate) => StagedHeroPlace::Beside(seat(teammate)?),
                    StagedHeroPlace::Tile(pos) => StagedHeroPlace::Tile(*pos),
                };
                StagedWorldChange::Place { who: seat(who)?, at }
            }
            Self::SetHealth { who, health } => StagedWorldChange::SetHealth { who: seat(who)?, health: *health },
            Self::Down { who } => StagedWorldChange::Down { who: seat(who)? },
            Self::Revive { who, by } => {
                StagedWorldChange::Revive { who: seat(who)?, by: by.as_ref().map(seat).transpose()? }
            }
            Self::Kill { who } => StagedWorldChange::Kill { who: seat(who)? },
            Self::Give { who, item } => StagedWorldChange::Give { who: seat(who)?, item: *item },
            Self::GiveKey { who } => StagedWorldChange::GiveKey { who: seat(who)? },
            Self::Affect { who, effect, seconds } => {
                StagedWorldChange::Affect { who: seat(who)?, effect: *effect, seconds: *seconds }
            }
            Self::Spawn { enemy, near, count } => {
                StagedWorldChange::Spawn { enemy: *enemy, near: seat(near)?, count: *count }
            }
            Self::Pin { who } => StagedWorldChange::Pin { who: seat(who)? },
            Self::KillingBlow { who } => StagedWorldChange::KillingBlow { who: seat(who)? },
            Self::Calm => StagedWorldChange::Calm,
            Self::ClearEnemies => StagedWorldChange::ClearEnemies,
            Self::Wave => StagedWorldChange::Wave,
            Self::MoveCart { metres } => StagedWorldChange::MoveCart { metres: *metres },
            Self::SetCoal { percent } => StagedWorldChange::SetCoal { percent: *percent },
            Self::SetCartHealth { health } => StagedWorldChange::SetCartHealth { health: *health },
            Self::JumpToGate { kind } => StagedWorldChange::JumpToGate { kind: *kind },
            Self::JumpToCamp => StagedWorldChange::JumpToCamp,
            Self::JumpToLift => StagedWorldChange::JumpToLift,
            Self::JumpToExtraction => StagedWorldChange::JumpToExtraction,
            Self::End { outcome } => StagedWorldChange::End { outcome: *outcome },
            Self::GiveRelic { who, relic } => StagedWorldChange::GiveRelic { who: seat(who)?, relic: *relic },
            Self::OfferRelic => StagedWorldChange::OfferRelic,
            Self::JumpToSite { who, site } => StagedWorldChange::JumpToSite { who: seat(who)?, site: *site },
            Self::JumpToBoss => StagedWorldChange::JumpToBoss,
            Self::FightBoss { enemy } => StagedWorldChange::FightBoss { enemy: *enemy },
            Self::SetJob { job } => StagedWorldChange::SetJob { job: *job },
            Self::SetWake { level } => StagedWorldChange::SetWake { level: *level },
        })
    }
}

fn require(condition: bool, otherwise: &'static str) -> Result<(), StagingError> {
    condition.then_some(()).ok_or(StagingError::Impossible(otherwise))
}

const BY_A_BRUTE: DamageSource = DamageSource::Enemy { enemy: EnemyKind::Brute };

impl World {
    pub fn stage(&mut self, staging: &StagedWorldChange) -> Result<(), StagingError> {
        let result = self.apply_staging(staging);
        self.update_view();
        result
    }

    fn apply_staging(&mut self, staging: &StagedWorldChange) -> Result<(), StagingError> {
        let needs_no_fight = matches!(
            staging,
            StagedWorldChange::Calm
                | StagedWorldChange::Give { .. }
                | StagedWorldChange::JumpToLift
                | StagedWorldChange::End { .. }
        );
        require(needs_no_fight || self.phase().is_under_way(), "the run is not under way")?;
        match *staging {
            StagedWorldChange::Place { who, ref at } => {
                let hero_index = self.hero_on_map(who)?;
                self.view.heroes[hero_index].pos = self.locate(at)?;
            }
            StagedWorldChange::SetHealth { who, health } => {
                let hero_index = self.standing_hero(who)?;
                let hero = &mut self.view.heroes[hero_index];
                hero.health = health.min(hero.max_health).max(1);
            }
            StagedWorldChange::Down { who } => self.knock_down(self.standing_hero(who)?, BY_A_BRUTE),
            StagedWorldChange::Revive { who, by } => {
                let (hero_index, helper) = (self.hero_on_map(who)?, by.map(|by| self.hero_on_map(by)).transpose()?);
                require(self.view.heroes[hero_index].is_down(), "that hero is not down")?;
                self.revive(hero_index, helper);
            }
            StagedWorldChange::Kill { who } => {
                let hero_index = self.hero_on_map(who)?;
                require(self.view.heroes[hero_index].life != Life::Dead, "that hero is dead already")?;
                if !self.view.heroes[hero_index].is_down() {
                    self.knock_down(hero_index, BY_A_BRUTE);
                }
                self.die(hero_index);
            }
            StagedWorldChange::Give { who, item: CaseInsensitiveEnum(item) } => {
                let hero_index = self.hero_on_map(who)?;
                require(self.view.heroes[hero_index].has_free_slot(), "that hero's slots are full")?;
                self.view.heroes[hero_index].add_item(item);
                self.ledger.issue(Loot::Item(item));
            }
            StagedWorldChange::GiveKey { who } => {
                let hero_index = self.standing_hero(who)?;
                self.return_to_haul();
                require(self.remove_key(), "the next gate has no key")?;
                self.view.heroes[hero_index].has_key = true;
            }
            StagedWorldChange::Affect { who, effect, seconds: lasts } => {
                self.apply_effect(self.standing_hero(who)?, effect.0, seconds(lasts.into()));
            }
            StagedWorldChange::Spawn { enemy, near, count } => {
                let centre = self.view.heroes[self.hero_on_map(near)?].pos;
                for _ in 0..count.unwrap_or(1) {
                    let pos = self.spot_near(centre, 4);
                    require(self.spawn(enemy.0, pos).is_some(), "there are too many enemies")?;
                }
            }
            StagedWorldChange::Pin { who } => {
                let hero_index = self.standing_hero(who)?;
                let enemy_index = self.spawn(EnemyKind::Snatcher, self.spot_beside(self.view.heroes[hero_index].pos));
                self.pin(enemy_index.ok_or(StagingError::Impossible("there are too many enemies"))?, hero_index);
            }
            StagedWorldChange::KillingBlow { who } => {
                let centre = self.view.heroes[self.standing_hero(who)?].pos;
                self.telegraph(AttackArea::Disc { centre, radius: 1 }, 0, AttackKind::Fatal { victim: who });
            }
            StagedWorldChange::Calm => {
                self.director.switch_off();
                self.return_to_haul();
                self.skip_lessons();
                self.clear_enemies();
            }
            StagedWorldChange::ClearEnemies => self.clear_enemies(),
            StagedWorldChange::Wave => self.send_wave(),
            StagedWorldChange::MoveCart { metres } => {
                let goal = self.view.cart.metres.saturating_add(metres);
                self.force_cart(|world| world.view.cart.metres >= goal);
            }
            StagedWorldChange::SetCoal { percent } => self.cart_state.fuel = Fuel::from_percent(percent),
            StagedWorldChange::SetCartHealth { health } => self.set_cart_health(health),
            StagedWorldChange::JumpToGate { kind } => self.jump_to_gate(kind)?,
            StagedWorldChange::JumpToCamp => {
                require(!self.is_last_map(), "the last map has no camp")?;
                self.skip_gallery();
            }
            StagedWorldChange::JumpToLift => self.jump_to_lift()?,
            StagedWorldChange::JumpToExtraction => {
                self.jump_to_lift()?;
                self.begin_extraction(None);
            }
            StagedWorldChange::End { outcome } => self.end(outcome.0),
            StagedWorldChange::GiveRelic { who, relic } => {
                let hero_index = self.hero_on_map(who)?;
                let rank = self.view.heroes[hero_index].build.rank(relic.0);
                require(rank < relic.0.top_rank(), "that hero has that relic, at its top rank")?;
                self.give_relic(hero_index, relic.0);
            }
            StagedWorldChange::OfferRelic => self.offer_relics(RelicPool::Plain),
            StagedWorldChange::JumpToSite { who, site } => {
                let hero_index = self.standing_hero(who)?;
                let pos = self.replace_next_site(site.0).ok_or(StagingError::Impossible("no unused site is left"))?;
                self.view.heroes[hero_index].pos = self.spot_beside(pos);
            }
            StagedWorldChange::JumpToBoss => self.jump_to_boss(self.guardian_kind())?,
            StagedWorldChange::FightBoss { enemy } => self.jump_to_boss(enemy.0)?,
            StagedWorldChange::SetJob { job } => {
                require(self.phase() == Phase::Hauling && self.guardian().is_none(), "this gallery's job is over")?;
                self.begin_job(job.0);
                self.job.next_stage = self.view.cart.metres;
            }
            StagedWorldChange::SetWake { level } => self.wake = WakeMeter::at(WakeLevel(level)),
        }
        Ok(())
    }

    fn hero_on_map(&self, seat: SeatId) -> Result<usize, StagingError> {
        self.find_hero(seat)
            .filter(|&hero_index| self.view.heroes[hero_index].is_on_map())
            .ok_or(StagingError::NoHero(seat))
    }

    fn standing_hero(&self, seat: SeatId) -> Result<usize, StagingError> {
        let hero_index = self.hero_on_map(seat)?;
        require(self.view.heroes[hero_index].can_act(), "that hero is not standing").map(|()| hero_index)
    }

    fn locate(&mut self, place: &StagedHeroPlace) -> Result<Pos, StagingError> {
        match *place {
            StagedHeroPlace::Cart => Ok(self.spot_beside(self.view.cart.pos)),
            StagedHeroPlace::Dark => {
                self.spawn_point(None).ok_or(StagingError::Impossible("there is no room round the cart"))
            }
            StagedHeroPlace::Beside(teammate) => {
                Ok(self.spot_beside(self.view.heroes[self.hero_on_map(teammate)?].pos))
            }
            StagedHeroPlace::Tile(pos) => {
                let is_open = self.walk_grid().is_open(pos);
                require(is_open, "nobody can stand on that tile").map(|()| pos)
            }
        }
    }

    fn jump_to_gate(&mut self, kind: Option<GateLock>) -> Result<(), StagingError> {
        loop {
            self.return_to_haul();
            let mut shut = self.map().layout().gates.iter().skip(self.gate_state.next);
            if let Some(gate) = shut.find(|gate| kind.is_none_or(|kind| gate.lock == kind)).map(|gate| gate.pos) {
                self.force_cart(|world| world.rail_ahead(1) == Some(gate));
                return Ok(());
            }
            require(kind.is_some(), "no shut gate is left on this map")?;
            require(!self.is_last_map(), "no shut gate of that kind is left in this run")?;
            self.skip_gallery();
            self.leave_camp();
        }
    }

    fn jump_to_lift(&mut self) -> Result<(), StagingError> {
        require(matches!(self.phase(), Phase::Hauling | Phase::Camp), "the crew is not on its way to the lift")?;
        loop {
            self.skip_gallery();
            if self.phase() != Phase::Camp {
                return Ok(());
            }
            self.leave_camp();
        }
    }

    /// Rolls the cart to the end of the map and, unless that is the lift, makes camp without a fight.
    fn skip_gallery(&mut self) {
        self.force_cart(|_| false);
        if self.phase() == Phase::Hauling && !self.is_last_map() {
            self.make_camp();
        }
    }

    fn jump_to_boss(&mut self, kind: EnemyKind) -> Result<(), StagingError> {
        require(kind.is_boss(), "that enemy is no boss")?;
        require(self.phase() == Phase::Hauling && self.guardian().is_none(), "that fight has begun")?;
        require(self.is_last_map() || !self.director.is_off(), "a calmed mine sends no boss before the lift")?;
        self.force_cart(|_| false);
        if self.phase() == Phase::Hauling && self.is_last_map() {
            self.begin_extraction(None);
        }
        if let Some(sent) = self.guardian().filter(|sent| sent.kind != kind).map(|sent| sent.id) {
            self.enemies.retain(|enemy| enemy.id != sent);
            self.events.retain(|event| !matches!(event.deed, GameEventKind::EliteAppeared { enemy } | GameEventKind::EnemyHeard { enemy, .. } if enemy.is_boss()));
            self.send_guardian(kind);
        }
        Ok(())
    }

    fn skip_lessons(&mut self) {
        while self.lesson().is_some() {
            self.end_lesson();
        }
    }

    /// Only the haul has gates and keys.
    fn return_to_haul(&mut self) {
        if self.view.mine.gallery.job != Job::Haul && self.guardian().is_none() {
            self.begin_job(Job::Haul);
        }
    }

    /// Rolls the cart through every obstacle until `is_there` or the end of the map, and brings the crew along.
    fn force_cart(&mut self, is_there: impl Fn(&Self) -> bool) {
        if self.guardian().is_none() {
            self.end_job();
        }
        while self.phase() == Phase::Hauling && !self.is_at_end() && !is_there(self) {
            self.activate_fixtures();
            if self.view.cart.leaves_at.is_some() {
                self.leave_junction();
            }
            match self.obstacle() {
                Some((FixtureKind::Rubble, pos)) => self.remove_rubble(pos),
                Some(_) => self.open_gate(None),
                None => {}
            }
            self.roll_a_metre();
            self.skip_lessons();
        }
        self.stop_cart();
        self.gather_at_cart();
    }
}
