//! What a run really was at one moment.

use std::rc::Rc;

use crate::game::{Hero, Phase, SeatId, View};
use crate::host::RunInspector;
use crate::protocol::{Absence, EventSeq, HaltReason, Presence, Roster, Tick};

pub struct CheckedRunSample {
    pub tick: Tick,
    pub view: View,
    pub roster: Roster,
    pub last_event: EventSeq,
    pub metres_hauled: u16,
}

impl CheckedRunSample {
    pub(super) fn of(probe: RunInspector) -> Rc<Self> {
        let (world, roster, last_event) = (probe.world(), probe.roster(), probe.last_event());
        Rc::new(Self {
            tick: probe.tick(),
            view: world.view(),
            roster,
            last_event,
            metres_hauled: world.metres_hauled(),
        })
    }

    pub fn absence(&self, seat: SeatId) -> Option<Absence> {
        match self.roster.member(seat)?.presence {
            Presence::Away(absence) => Some(absence),
            _ => None,
        }
    }

    pub fn gallery_vote(&self, seat: SeatId) -> Option<u8> {
        self.view.mine.camp.as_ref()?.votes.iter().find(|(voter, _)| *voter == seat).map(|&(_, choice)| choice)
    }

    pub fn is_over(&self) -> bool {
        matches!(self.view.progress.phase, Phase::Ended(_))
    }

    /// A host that is cut off from its voters still ticks, so that its players see why, but nothing is played.
    pub fn is_cut_off(&self) -> bool {
        self.roster.halt == Some(HaltReason::CutOff)
    }

    /// Says which character differs in `later`, in something that only a tick may change.
    pub(super) fn compare_heroes(&self, later: &View) -> Result<(), String> {
        // Classes change in the lobby, and the end of a run frees the pinned.
        let is_at_stake = self.view.progress.phase != Phase::Lobby && !matches!(later.progress.phase, Phase::Ended(_));
        for before in self.view.heroes.iter().filter(|_| is_at_stake) {
            let after = later.hero(before.seat).ok_or_else(|| format!("seat {} lost its character", before.seat))?;
            if vitals(before) != vitals(after) || before.is_on_map() && before.pos != after.pos {
                let (was, is) = ((before.pos, vitals(before)), (after.pos, vitals(after)));
                return Err(format!("seat {} went from {was:?} to {is:?}", before.seat));
            }
        }
        Ok(())
    }
}

/// What a drop, a return, a restart or a move must leave alone.
fn vitals(hero: &Hero) -> impl PartialEq + std::fmt::Debug {
    let holdings = (hero.class, hero.items, hero.has_key, &hero.build);
    (hero.life, hero.health, hero.ammo, hero.ability_ready_at, &hero.effects, holdings)
}
