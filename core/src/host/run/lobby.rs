//! What a run holds for its lobby: how its world is made, and the seats kept for the last run's players.

use serde::{Deserialize, Serialize};

use crate::game::{CartKind, Class, Difficulty, Map, Mode, Peril, SeatId, World, WorldSetup};
use crate::host::token::TokenHash;
use crate::protocol::{Name, RunSetting, RunSettingKind, RunSettings, UtcDate};

/// What it takes to make the world anew with other settings. A run has it until it starts.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Lobby {
    pub seed: u64,
    /// Without any, the mode's own.
    pub maps: Vec<Map>,
    /// The crew's own choices, which are kept while the daily mine overrides them.
    pub settings: RunSettings,
    pub fixed: Vec<RunSettingKind>,
    #[serde(default)]
    pub today: UtcDate,
    /// Where the bots of the room's last run sat, and as what.
    pub bot_places: Vec<(SeatId, Class)>,
}

fn daily_settings() -> [RunSetting; 4] {
    let (peril, cart) = (RunSetting::Peril(Peril::default()), RunSetting::Cart(CartKind::default()));
    [RunSetting::Mode(Mode::Descent), RunSetting::Difficulty(Difficulty::Normal), peril, cart]
}

impl Lobby {
    pub fn fixed(&self) -> Vec<RunSettingKind> {
        let by_daily = daily_settings().map(Into::into).into_iter().chain([RunSettingKind::Bots]);
        let by_daily = by_daily.filter(|kind| self.settings.daily && !self.fixed.contains(kind));
        self.fixed.iter().copied().chain(by_daily).collect()
    }

    pub fn seed(&self) -> u64 {
        if self.settings.daily { self.today.0 } else { self.seed }
    }

    /// What the host has fixed holds in the daily mine too. A board is one host's, so it stays fair.
    pub fn make_world(&self) -> World {
        let daily = daily_settings().into_iter().filter(|&it| self.settings.daily && !self.fixed.contains(&it.into()));
        let RunSettings { mode, difficulty, peril, cart, .. } = daily.fold(self.settings, RunSettings::with);
        World::new(WorldSetup { seed: self.seed(), difficulty, maps: self.maps.clone(), mode, peril, cart })
    }
}

/// A seat of the last run whose player has yet to join this one. A newcomer gets it only if no other is left.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct KeptSeat {
    pub seat: SeatId,
    pub name: Name,
    pub token: TokenHash,
    pub opener: bool,
    pub leads: bool,
    pub attended: bool,
}
