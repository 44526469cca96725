//! What a player has met, and which perils their wins have opened. None of it changes a run.

use std::collections::BTreeSet;

use strum::IntoEnumIterator;

use crate::game::{EnemyKind, Fitting, Peril, Relic, SeatId, SiteKind, Terrain, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CodexEntry {
    Enemy(EnemyKind),
    Relic(Relic),
    Site(SiteKind),
    Fitting(Fitting),
}

impl CodexEntry {
    /// Everything that a player can meet.
    pub fn all() -> impl Iterator<Item = Self> {
        let enemies = EnemyKind::iter().map(Self::Enemy);
        let (sites, fittings) = (SiteKind::iter().map(Self::Site), Fitting::iter().map(Self::Fitting));
        enemies.chain(Relic::iter().map(Self::Relic)).chain(sites).chain(fittings)
    }

    pub fn with_id(id: &str) -> Option<Self> {
        match id.split_once('.')? {
            ("enemy", name) => name.parse().ok().map(Self::Enemy),
            ("relic", name) => name.parse().ok().map(Self::Relic),
            ("site", name) => name.parse().ok().map(Self::Site),
            ("fitting", name) => name.parse().ok().map(Self::Fitting),
            _ => None,
        }
    }

    /// Its name in the codex file, such as `relic.cinder_boots`.
    pub fn id(self) -> String {
        match self {
            Self::Enemy(enemy) => format!("enemy.{enemy}"),
            Self::Relic(relic) => format!("relic.{relic}"),
            Self::Site(site) => format!("site.{site}"),
            Self::Fitting(fitting) => format!("fitting.{fitting}"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Codex {
    pub met: BTreeSet<CodexEntry>,
    /// The highest peril at which a whole run was won.
    pub peril_won: Option<Peril>,
}

impl Codex {
    /// Notes what this player can see in a view. True if any of it was new.
    pub fn observe(&mut self, view: &View, terrain: &Terrain, seat: SeatId) -> bool {
        let before = (self.met.len(), self.peril_won);
        self.met.extend(view.enemies.iter().map(|enemy| CodexEntry::Enemy(enemy.kind)));
        self.met.extend(view.sites.iter().map(|site| CodexEntry::Site(site.kind)));
        let carried = view.heroes.iter().flat_map(|hero| &hero.build.relics);
        let offered = view.hero(seat).into_iter().flat_map(|hero| hero.build.offer.iter().flatten());
        self.met.extend(carried.chain(offered).copied().map(CodexEntry::Relic));
        let mine = &view.mine;
        let for_sale = mine.camp.iter().flat_map(|camp| &camp.stock);
        self.met.extend(mine.fittings.iter().chain(for_sale).copied().map(CodexEntry::Fitting));
        self.peril_won = self.peril_won.max(view.peril_won(terrain));
        before != (self.met.len(), self.peril_won)
    }

    /// The highest peril that the menu offers.
    pub fn peril_open(&self) -> Peril {
        self.peril_won.map_or(Peril::default(), |won| won.next().unwrap_or(won))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Map;
    use crate::game::{Difficulty, Enemy, EntityId, Mode, Outcome, Phase, Pos, World, WorldSetup};

    fn seat(number: u8) -> SeatId {
        SeatId::try_from(number).unwrap()
    }

    fn descent(peril: u8) -> View {
        let mut world =
            World::new(WorldSetup { peril: peril.into(), ..WorldSetup::new(Mode::Descent, 1, Difficulty::Normal) });
        [1, 2].into_iter().for_each(|number| world.add_hero(seat(number), None));
        let mut view = world.view();
        view.heroes.iter_mut().for_each(|hero| hero.build = Default::default());
        view
    }

    #[test]
    fn a_player_meets_what_is_on_their_screen_but_not_a_teammates_offer() {
        let (mut codex, mut view) = (Codex::default(), descent(0));
        assert!(!codex.observe(&view, Map::campaign()[0].terrain(), seat(1)));
        view.enemies.push(Enemy::new(EntityId(9), EnemyKind::Mender, Pos::default(), 100));
        view.heroes[0].build.offer = Some([Relic::Bellows; 3]);
        view.heroes[1].build.offer = Some([Relic::WarDrum; 3]);
        view.heroes[1].build.relics.push(Relic::Canary);
        view.mine.fittings.push(Fitting::Bell);
        assert!(
            codex.observe(&view, Map::campaign()[0].terrain(), seat(1))
                && !codex.observe(&view, Map::campaign()[0].terrain(), seat(1))
        );
        let ids: Vec<_> = codex.met.iter().map(|entry| entry.id()).collect();
        assert_eq!(ids, ["enemy.mender", "relic.bellows", "relic.canary", "fitting.bell"]);
    }

    #[test]
    fn only_a_whole_descent_that_is_won_opens_the_next_peril() {
        let mut codex = Codex::default();
        let mut end = |peril, outcome, maps| {
            let mut view = descent(peril);
            (view.progress.phase, view.progress.maps) = (Phase::Ended(outcome), maps);
            codex.observe(&view, Map::campaign()[0].terrain(), seat(1));
            codex.peril_open()
        };
        assert_eq!(end(0, Outcome::CrewFell, 4).level(), 0);
        assert_eq!(end(0, Outcome::Won, 1).level(), 0);
        assert_eq!(end(1, Outcome::Won, 4).level(), 2);
        assert_eq!(end(0, Outcome::Won, 4).level(), 2);
        assert_eq!(end(u8::MAX, Outcome::Won, 4), Peril::HIGHEST);
    }

    #[test]
    fn training_opens_no_peril() {
        let (mut codex, mut view) = (Codex::default(), descent(0));
        (view.progress.phase, view.progress.maps) = (Phase::Ended(Outcome::Won), 2);
        codex.observe(&view, Map::training()[1].terrain(), seat(1));
        assert_eq!(codex.peril_won, None);
    }
}
