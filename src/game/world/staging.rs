//! Setting up a situation for a playtest. No message from the network can reach this code.

use serde::{Deserialize, Serialize};

use super::World;
use super::state::AttackKind;
use crate::game::{
    Area, DamageSource, Effect, EnemyKind, FixtureKind, Item, Keyword, Life, Loot, Outcome, Phase, Pos, SeatId, seconds,
};

/// A change that a playtest forces on the world. In TOML: `"calm"`, or `{ spawn = { enemy = "brute", near = 2 } }`.
///
/// `Who` names a hero. A scenario uses players' names, and turns them into seats with [`Staging::seated`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Staging<Who = SeatId> {
    Place {
        who: Who,
        at: StagingPlace<Who>,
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
        item: Keyword<Item>,
    },
    /// Moves the next gate's key into this hero's hands.
    GiveKey {
        who: Who,
    },
    Affect {
        who: Who,
        effect: Keyword<Effect>,
        seconds: u16,
    },
    Spawn {
        enemy: Keyword<EnemyKind>,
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
    /// Clears the enemies, and stops waves, nests, hazards and lessons for the rest of the run.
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
    /// Rolls the cart up to the next shut gate.
    JumpToGate,
    JumpToCamp,
    /// Rolls the cart to the end of the last map, without starting the extraction.
    JumpToLift,
    JumpToExtraction,
    End {
        outcome: Keyword<Outcome>,
    },
}

/// Where [`Staging::Place`] puts a hero.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum StagingPlace<Who = SeatId> {
    Cart,
    /// Out of reach of the cart, and mostly out of its light.
    Dark,
    Beside(Who),
    Tile(Pos),
}

/// Why a [`Staging`] could not be applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StagingError {
    #[error("seat {0} has no hero on the map")]
    NoHero(SeatId),
    #[error("that cannot be staged now: {0}")]
    Impossible(&'static str),
}

impl<Who> Staging<Who> {
    pub fn seated<E>(&self, mut seat: impl FnMut(&Who) -> Result<SeatId, E>) -> Result<Staging, E> {
        Ok(match self {
            Self::Place { who, at } => {
                let at = match at {
                    StagingPlace::Cart => StagingPlace::Cart,
                    StagingPlace::Dark => StagingPlace::Dark,
                    StagingPlace::Beside(teammate) => StagingPlace::Beside(seat(teammate)?),
                    StagingPlace::Tile(pos) => StagingPlace::Tile(*pos),
                };
                Staging::Place { who: seat(who)?, at }
            }
            Self::SetHealth { who, health } => Staging::SetHealth { who: seat(who)?, health: *health },
            Self::Down { who } => Staging::Down { who: seat(who)? },
            Self::Revive { who, by } => Staging::Revive { who: seat(who)?, by: by.as_ref().map(seat).transpose()? },
            Self::Kill { who } => Staging::Kill { who: seat(who)? },
            Self::Give { who, item } => Staging::Give { who: seat(who)?, item: *item },
            Self::GiveKey { who } => Staging::GiveKey { who: seat(who)? },
            Self::Affect { who, effect, seconds } => {
                Staging::Affect { who: seat(who)?, effect: *effect, seconds: *seconds }
            }
            Self::Spawn { enemy, near, count } => Staging::Spawn { enemy: *enemy, near: seat(near)?, count: *count },
            Self::Pin { who } => Staging::Pin { who: seat(who)? },
            Self::KillingBlow { who } => Staging::KillingBlow { who: seat(who)? },
            Self::Calm => Staging::Calm,
            Self::ClearEnemies => Staging::ClearEnemies,
            Self::Wave => Staging::Wave,
            Self::MoveCart { metres } => Staging::MoveCart { metres: *metres },
            Self::SetCoal { percent } => Staging::SetCoal { percent: *percent },
            Self::SetCartHealth { health } => Staging::SetCartHealth { health: *health },
            Self::JumpToGate => Staging::JumpToGate,
            Self::JumpToCamp => Staging::JumpToCamp,
            Self::JumpToLift => Staging::JumpToLift,
            Self::JumpToExtraction => Staging::JumpToExtraction,
            Self::End { outcome } => Staging::End { outcome: *outcome },
        })
    }
}

fn require(condition: bool, otherwise: &'static str) -> Result<(), StagingError> {
    condition.then_some(()).ok_or(StagingError::Impossible(otherwise))
}

const BY_A_BRUTE: DamageSource = DamageSource::Enemy { enemy: EnemyKind::Brute };

impl World {
    pub fn stage(&mut self, staging: &Staging) -> Result<(), StagingError> {
        let result = self.apply_staging(staging);
        self.update_view();
        result
    }

    fn apply_staging(&mut self, staging: &Staging) -> Result<(), StagingError> {
        let needs_no_fight =
            matches!(staging, Staging::Calm | Staging::Give { .. } | Staging::JumpToLift | Staging::End { .. });
        require(needs_no_fight || self.phase().is_under_way(), "the run is not under way")?;
        match *staging {
            Staging::Place { who, ref at } => {
                let hero_index = self.hero_on_map(who)?;
                self.view.heroes[hero_index].pos = self.locate(at)?;
            }
            Staging::SetHealth { who, health } => {
                let hero_index = self.standing_hero(who)?;
                let hero = &mut self.view.heroes[hero_index];
                hero.health = health.min(hero.max_health).max(1);
            }
            Staging::Down { who } => self.knock_down(self.standing_hero(who)?, BY_A_BRUTE),
            Staging::Revive { who, by } => {
                let (hero_index, helper) = (self.hero_on_map(who)?, by.map(|by| self.hero_on_map(by)).transpose()?);
                require(self.view.heroes[hero_index].is_down(), "that hero is not down")?;
                self.revive(hero_index, helper);
            }
            Staging::Kill { who } => {
                let hero_index = self.hero_on_map(who)?;
                require(self.view.heroes[hero_index].life != Life::Dead, "that hero is dead already")?;
                if !self.view.heroes[hero_index].is_down() {
                    self.knock_down(hero_index, BY_A_BRUTE);
                }
                self.die(hero_index);
            }
            Staging::Give { who, item: Keyword(item) } => {
                let hero_index = self.hero_on_map(who)?;
                require(self.view.heroes[hero_index].has_free_slot(), "that hero's slots are full")?;
                self.view.heroes[hero_index].add_item(item);
                self.ledger.issue(Loot::Item(item));
            }
            Staging::GiveKey { who } => {
                let hero_index = self.standing_hero(who)?;
                require(self.remove_key(), "the next gate has no key")?;
                self.view.heroes[hero_index].has_key = true;
            }
            Staging::Affect { who, effect, seconds: lasts } => {
                self.apply_effect(self.standing_hero(who)?, effect.0, seconds(lasts.into()));
            }
            Staging::Spawn { enemy, near, count } => {
                let centre = self.view.heroes[self.hero_on_map(near)?].pos;
                for _ in 0..count.unwrap_or(1) {
                    let pos = self.spot_near(centre, 4);
                    require(self.spawn(enemy.0, pos).is_some(), "there are too many enemies")?;
                }
            }
            Staging::Pin { who } => {
                let hero_index = self.standing_hero(who)?;
                let enemy_index = self.spawn(EnemyKind::Snatcher, self.spot_beside(self.view.heroes[hero_index].pos));
                self.pin(enemy_index.ok_or(StagingError::Impossible("there are too many enemies"))?, hero_index);
            }
            Staging::KillingBlow { who } => {
                let centre = self.view.heroes[self.standing_hero(who)?].pos;
                self.telegraph(Area::Disc { centre, radius: 1 }, 0, AttackKind::Fatal { victim: who });
            }
            Staging::Calm => {
                self.director.switch_off();
                self.skip_lessons();
                self.clear_enemies();
            }
            Staging::ClearEnemies => self.clear_enemies(),
            Staging::Wave => self.send_wave(),
            Staging::MoveCart { metres } => {
                let goal = self.view.cart.metres.saturating_add(metres);
                self.force_cart(|world| world.view.cart.metres >= goal);
            }
            Staging::SetCoal { percent } => self.cart_state.set_coal(percent),
            Staging::SetCartHealth { health } => self.set_cart_health(health),
            Staging::JumpToGate => {
                let gate = self.next_gate().ok_or(StagingError::Impossible("no shut gate is left on this map"))?.pos;
                self.force_cart(|world| world.rail_ahead(1) == Some(gate));
            }
            Staging::JumpToCamp => {
                require(!self.is_last_map(), "the last map has no camp")?;
                self.force_cart(|_| false);
            }
            Staging::JumpToLift => self.jump_to_lift()?,
            Staging::JumpToExtraction => {
                self.jump_to_lift()?;
                self.begin_extraction(None);
            }
            Staging::End { outcome } => self.end(outcome.0),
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

    fn locate(&mut self, place: &StagingPlace) -> Result<Pos, StagingError> {
        match *place {
            StagingPlace::Cart => Ok(self.spot_beside(self.view.cart.pos)),
            StagingPlace::Dark => {
                self.spawn_point(None).ok_or(StagingError::Impossible("there is no room round the cart"))
            }
            StagingPlace::Beside(teammate) => Ok(self.spot_beside(self.view.heroes[self.hero_on_map(teammate)?].pos)),
            StagingPlace::Tile(pos) => {
                let is_open = self.walk_grid().is_open(pos);
                require(is_open, "nobody can stand on that tile").map(|()| pos)
            }
        }
    }

    fn spot_near(&mut self, centre: Pos, radius: u8) -> Pos {
        let tries: Vec<_> = (0..20).map(|_| self.rng.near(centre, radius)).collect();
        let grid = self.walk_grid();
        let reachable = tries.into_iter().filter(|&pos| grid.straight_step(centre, pos).is_some());
        reachable.max_by_key(|pos| pos.steps_to(centre)).unwrap_or(centre)
    }

    fn jump_to_lift(&mut self) -> Result<(), StagingError> {
        require(matches!(self.phase(), Phase::Hauling | Phase::Camp), "the crew is not on its way to the lift")?;
        loop {
            self.force_cart(|_| false);
            if self.phase() != Phase::Camp {
                return Ok(());
            }
            self.leave_camp();
        }
    }

    fn skip_lessons(&mut self) {
        while self.lesson().is_some() {
            self.end_lesson();
        }
    }

    /// Rolls the cart through every obstacle until `is_there` or the end of the map, and brings the crew along.
    fn force_cart(&mut self, is_there: impl Fn(&Self) -> bool) {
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
