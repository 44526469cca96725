//! What passes from a finished run to its room's next: the settings, and who sat where.

use strum::IntoEnumIterator;

use super::crew::numbered;
use super::lobby::KeptSeat;
use super::seat::{NewPlayer, SeatOccupant};
use super::state::Run;
use crate::game::{Class, MAX_SEATS, Phase, SeatId};
use crate::host::config::HostConfig;
use crate::protocol::{Name, NamedSeat, PARTY_EXPECTED, RunSettingKind, RunSettings, Tick};

#[derive(Clone)]
pub struct Party {
    settings: RunSettings,
    players: Vec<KeptSeat>,
    bots: Vec<(SeatId, Class)>,
    bars_watchers: bool,
}

impl Party {
    /// The host's settings with the party's in place of those that are not fixed.
    pub fn configure(&self, host: &HostConfig) -> HostConfig {
        let open = RunSettingKind::iter().filter(|kind| !host.fixed.contains(kind));
        let RunSettings { mode, difficulty, bots, peril, cart, .. } =
            open.fold(host.settings(), |settings, kind| settings.with(self.settings.get(kind)));
        let autostart = host.autostart.filter(|_| host.autostarts_again);
        HostConfig { mode, difficulty, bots, peril, cart, autostart, ..host.clone() }
    }
}

impl Run {
    /// `None` until the run is over, and if only scripts played it: they do not come back for another.
    pub fn party(&self) -> Option<Party> {
        if !self.is_over() || !self.owners().any(|(_, owner)| owner.client.attended) {
            return None;
        }
        let (mut players, mut bots) = (Vec::new(), Vec::new());
        for (&seat, held) in &self.seats {
            match &held.occupant {
                SeatOccupant::Player(owner) => players.push(KeptSeat {
                    seat,
                    name: held.name.clone(),
                    token: owner.token,
                    opener: owner.opener,
                    leads: self.leader == Some(seat),
                    attended: owner.client.attended,
                }),
                SeatOccupant::HostBot => bots.extend(self.world.hero(seat).map(|hero| (seat, hero.class))),
                SeatOccupant::Inherited | SeatOccupant::Vacant => {}
            }
        }
        Some(Party { settings: self.settings(), players, bots, bars_watchers: self.bars_watchers })
    }

    /// Call it on a run that nobody has joined yet.
    pub fn keep_seats_for(&mut self, Party { players, bots, settings, bars_watchers }: Party) {
        self.bars_watchers = bars_watchers;
        self.party_tokens = players.iter().map(|kept| kept.token).collect();
        self.kept_seats = players.into_iter().filter(|kept| kept.seat.number() <= self.capacity).collect();
        if let Some(lobby) = &mut self.lobby {
            lobby.bot_places = bots;
        }
        if settings.daily {
            self.remake_world(|lobby| lobby.settings.daily = true);
        }
    }

    /// A name is enough for a seat, since a player who has started the game afresh has no token to show.
    pub(super) fn seat_kept_for(&self, player: &NewPlayer) -> Option<SeatId> {
        let by_token = self.kept_seats.iter().find(|kept| Some(kept.token) == player.last_token);
        by_token.or_else(|| self.kept_seats.iter().find(|kept| kept.name == player.name)).map(|kept| kept.seat)
    }

    /// A player who was numbered in the last run, as "Miner 2", keeps that name whoever comes back first.
    pub(super) fn name_kept_for(&self, player: &NewPlayer) -> Name {
        let kept = self.kept_seats.iter().find(|kept| Some(kept.token) == player.last_token);
        let is_numbered = |name: &&Name| (2..=MAX_SEATS).any(|number| **name == numbered(&player.name, number));
        kept.map(|kept| &kept.name).filter(is_numbered).unwrap_or(&player.name).clone()
    }

    /// Only their token gives a player back the right to kick and the lead.
    pub(super) fn rejoin_party(&mut self, seat: SeatId, player: &NewPlayer) {
        let proved = self.kept_seats.iter().find(|kept| Some(kept.token) == player.last_token).cloned();
        let own = self.seat_kept_for(player);
        self.kept_seats.retain(|kept| kept.seat != seat && Some(kept.seat) != own);
        if let Some(KeptSeat { opener, leads, .. }) = proved {
            self.update_owner(seat, |owner| owner.opener |= opener);
            if leads && self.world.phase() == Phase::Lobby {
                self.leader = Some(seat);
            }
        }
    }

    /// The players whom the lobby waits for.
    pub(super) fn expected(&self) -> impl Iterator<Item = NamedSeat> {
        let is_early = self.lobby.is_some() && self.tick.since(Tick::default()) < PARTY_EXPECTED;
        let awaited = self.kept_seats.iter().filter(move |kept| is_early && kept.attended);
        awaited.map(|kept| NamedSeat { seat: kept.seat, name: kept.name.clone() })
    }
}
