//! Changing a lobby's settings, the host's bots among them.

use super::lobby::Lobby;
use super::privacy::RoomPrivacy;
use super::seat::{Seat, SeatOccupant};
use super::state::Run;
use crate::game::{Control, SeatId, World};
use crate::host::stored::RunVariant;
use crate::protocol::{LobbyStatus, RoomName, RunSetting, RunSettingKind, RunSettings, Secret, UtcDate};

const BOT_NAMES: [&str; 8] = ["Slate", "Flint", "Wick", "Cinder", "Tallow", "Soot", "Pitch", "Ash"];

/// Bots bring a daily mine's crew up to this many.
const DAILY_CREW: usize = 4;

impl Run {
    pub(super) fn lobby_status(&self) -> Option<LobbyStatus> {
        let lobby = self.lobby.as_ref().filter(|_| !self.is_over())?;
        Some(LobbyStatus {
            settings: self.settings(),
            fixed: lobby.fixed(),
            chooses_privacy: self.room != RoomName::default() && self.privacy != RoomPrivacy::ByHost,
            chooser: self.chooser(),
            max_bots: (self.bots().count() + self.seats_for_bots().count()) as u8,
            expected: self.expected().collect(),
        })
    }

    pub(super) fn settings(&self) -> RunSettings {
        let RunVariant { mode, peril, .. } = self.variant();
        let (difficulty, cart) = (self.world.as_view().progress.difficulty, self.world.as_view().mine.cart);
        let (bots, private) = (self.bots().count() as u8, !self.privacy.is_listed());
        RunSettings { mode, difficulty, peril, cart, bots, daily: self.is_daily, private }
    }

    fn chooser(&self) -> Option<SeatId> {
        let opener = self.owners().find(|(_, owner)| owner.opener && !owner.announced);
        opener.map(|(seat, _)| seat).or(self.acting_leader)
    }

    pub(super) fn change_setting(&mut self, asker: SeatId, setting: RunSetting) {
        let (before, status) = (self.settings(), self.lobby_status());
        let may_change = status.is_some_and(|it| it.chooser == Some(asker) && it.is_open(setting.into()));
        if !may_change || before.with(setting) == before {
            return;
        }
        match setting {
            RunSetting::Private(false) => return self.set_privacy(RoomPrivacy::Listed),
            RunSetting::Private(true) => {
                let drawn = Secret::derive("privacy", &[&self.token_key.0.0, &self.tick.0.to_le_bytes()]);
                return self.set_privacy(RoomPrivacy::ByCrew(u64::from_le_bytes(drawn.0)));
            }
            RunSetting::Bots(count) => self.set_bots(count),
            RunSetting::Daily(false) => {
                self.remake_world(|lobby| lobby.settings.daily = false);
                self.set_bots(self.lobby.as_ref().map_or(0, |lobby| lobby.settings.bots));
            }
            _ => self.remake_world(|lobby| lobby.settings = before.with(setting)),
        }
        // Nobody should find themselves in a run that they did not agree to.
        if self.settings() != before {
            self.owners_mut().for_each(|owner| owner.ready = false);
        }
    }

    /// Whether the lobby has yet to hear that this is the date.
    pub fn lacks_date(&self, today: UtcDate) -> bool {
        self.lobby.as_ref().is_some_and(|lobby| lobby.today != today) && !self.is_over()
    }

    pub(super) fn set_date(&mut self, today: UtcDate) {
        self.lobby.iter_mut().for_each(|lobby| lobby.today = today);
        if self.is_daily {
            self.remake_world(|_| {});
        }
    }

    pub(super) fn fill_daily_crew(&mut self) {
        if self.is_daily && self.lobby.as_ref().is_some_and(|lobby| !lobby.fixed.contains(&RunSettingKind::Bots)) {
            self.set_bots(DAILY_CREW.saturating_sub(self.owners().count() + self.expected().count()) as u8);
        }
    }

    pub(super) fn remake_world(&mut self, change: impl FnOnce(&mut Lobby)) {
        let Some(lobby) = &mut self.lobby else { return };
        change(lobby);
        (self.seed, self.is_daily) = (Some(lobby.seed()), lobby.settings.daily);
        let world = lobby.make_world();
        self.replace_world(world);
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
