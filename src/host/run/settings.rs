//! Changing a lobby's settings, the host's bots among them.

use super::lobby::Lobby;
use super::seat::{Seat, SeatOccupant};
use super::state::Run;
use crate::game::{Control, SeatId, World};
use crate::host::stored::RunVariant;
use crate::protocol::{LobbyStatus, RunSetting, RunSettings};

const BOT_NAMES: [&str; 8] = ["Slate", "Flint", "Wick", "Cinder", "Tallow", "Soot", "Pitch", "Ash"];

impl Run {
    pub(super) fn lobby_status(&self) -> Option<LobbyStatus> {
        let Lobby { fixed, .. } = self.lobby.as_ref().filter(|_| !self.is_over())?;
        Some(LobbyStatus {
            settings: self.settings(),
            fixed: fixed.clone(),
            chooser: self.chooser(),
            max_bots: (self.bots().count() + self.seats_for_bots().count()) as u8,
            expected: self.expected().collect(),
        })
    }

    pub(super) fn settings(&self) -> RunSettings {
        let RunVariant { mode, peril, .. } = self.variant();
        let (difficulty, cart) = (self.world.as_view().progress.difficulty, self.world.as_view().mine.cart);
        RunSettings { mode, difficulty, peril, cart, bots: self.bots().count() as u8 }
    }

    fn chooser(&self) -> Option<SeatId> {
        let opener = self.owners().find(|(_, owner)| owner.opener && !owner.announced);
        opener.map(|(seat, _)| seat).or(self.acting_leader)
    }

    pub(super) fn change_setting(&mut self, asker: SeatId, setting: RunSetting) {
        let (before, may_choose) = (self.settings(), self.chooser() == Some(asker) && !self.is_over());
        let Some(lobby) = self.lobby.as_mut().filter(|lobby| may_choose && !lobby.fixed.contains(&setting.into()))
        else {
            return;
        };
        lobby.settings = before.with(setting);
        match setting {
            _ if lobby.settings == before => {}
            RunSetting::Bots(count) => self.set_bots(count),
            _ => {
                let world = lobby.make_world();
                self.replace_world(world);
            }
        }
        // Nobody should find themselves in a run that they did not agree to.
        if self.settings() != before {
            self.owners_mut().for_each(|owner| owner.ready = false);
        }
    }

    fn replace_world(&mut self, mut world: World) {
        for hero in self.world.view().heroes {
            world.add_hero(hero.seat, Some(hero.class));
            world.set_control(hero.seat, hero.control);
            hero.build.weapon.into_iter().for_each(|weapon| world.set_weapon(hero.seat, weapon));
        }
        world.add_deeds(self.world.as_view().mine.opened);
        world.set_leader(self.acting_leader);
        self.world = world;
    }

    fn bots(&self) -> impl DoubleEndedIterator<Item = SeatId> {
        self.seats.iter().filter(|(_, held)| matches!(held.occupant, SeatOccupant::HostBot)).map(|(&seat, _)| seat)
    }

    fn seats_for_bots(&self) -> impl Iterator<Item = SeatId> {
        let is_free = |seat: &SeatId| !self.seats.contains_key(seat) && self.expected().all(|it| it.seat != *seat);
        SeatId::all().take(self.capacity.into()).filter(is_free)
    }

    /// Seats or removes bots until there are `count`, or as many as there are seats for.
    pub(super) fn set_bots(&mut self, count: u8) {
        for seat in self.bots().skip(count.into()).collect::<Vec<_>>() {
            self.world.remove_hero(seat);
            self.seats.remove(&seat);
        }
        let places = self.lobby.as_ref().map(|lobby| lobby.bot_places.clone()).unwrap_or_default();
        let last_class = |seat| places.iter().find(|(place, _)| *place == seat).map(|&(_, class)| class);
        let mut free: Vec<_> = self.seats_for_bots().collect();
        free.sort_by_key(|&seat| last_class(seat).is_none());
        for seat in free.into_iter().take(usize::from(count) - self.bots().count()) {
            let name = self.distinct_name(BOT_NAMES[seat.index()], seat);
            self.seats.insert(seat, Seat::new(name, SeatOccupant::HostBot));
            self.world.add_hero(seat, last_class(seat));
            self.world.set_control(seat, Control::Bot);
        }
    }
}
