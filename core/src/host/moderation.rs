//! The operator's orders that give and lift bans and mutes.

use super::admin::AdminError;
use super::known_player::KnownPlayer;
use super::run::RunChange;
use super::sanctions::{MAX_SANCTIONS, Sanction, SanctionKind, is_key};
use super::state::Host;
use crate::game::SeatId;
use crate::protocol::{Name, ReleaseCause, RoomName};

/// Whom an order is about.
#[derive(Clone, Debug)]
pub enum SanctionTarget {
    Seat(RoomName, SeatId),
    /// A name or a key, in one room or in any.
    Named(Option<RoomName>, String),
}

impl Host {
    pub fn sanctions(&self) -> &[Sanction] {
        &self.sanctions.list
    }

    /// A ban also takes away the player's seats. Others at their address keep theirs.
    pub fn sanction(&mut self, kind: SanctionKind, target: &SanctionTarget) -> Result<Sanction, AdminError> {
        let player = self.find_player(target)?;
        let (name, key, address) = (player.name.clone(), player.key, player.source());
        if key.is_none() && address.is_none() {
            return Err(AdminError::NothingToHold(name));
        }
        let list = &mut self.sanctions.list;
        list.retain(|earlier| (earlier.kind, earlier.key, earlier.address) != (kind, key, address));
        if list.len() >= MAX_SANCTIONS {
            return Err(AdminError::TooManySanctions);
        }
        let sanction = Sanction { kind, name, key, address, since_unix: self.unix_time };
        list.push(sanction.clone());
        self.save_state();
        if kind == SanctionKind::Ban {
            let is_them = |other: &KnownPlayer| *other == player || key.is_some() && other.key == key;
            self.in_each_room(|room, _| {
                let seats: Vec<_> = room.players().filter(|(_, other)| is_them(other)).map(|(seat, _)| seat).collect();
                seats.into_iter().for_each(|seat| room.apply(RunChange::Release(seat, ReleaseCause::Kicked)));
            });
            self.recheck_visitors(|visitor| sanction.holds(&visitor.player));
        }
        Ok(sanction)
    }

    /// `who` is a name, a key or an address. Returns what was lifted.
    pub fn lift_sanction(&mut self, kind: SanctionKind, who: &str) -> Result<Vec<Sanction>, AdminError> {
        let is_meant = |sanction: &Sanction| sanction.kind == kind && sanction.is_named_by(who);
        let meant: Vec<_> = self.sanctions.list.iter().filter(|it| is_meant(it)).cloned().collect();
        let first = meant.first().ok_or_else(|| AdminError::NoSanction(kind, Name::new(who)))?;
        if meant.iter().any(|other| other.key != first.key && other.address != first.address) {
            return Err(AdminError::SeveralSanctions(Name::new(who)));
        }
        self.sanctions.list.retain(|it| !is_meant(it));
        self.save_state();
        Ok(meant)
    }

    /// A name is looked for among those who are here, and only then among those who were.
    fn find_player(&self, target: &SanctionTarget) -> Result<KnownPlayer, AdminError> {
        let (only, text) = match target {
            SanctionTarget::Named(only, text) => (only, text),
            SanctionTarget::Seat(room, seat) => {
                let live = self.runs.room(self.run_in(room)?).ok_or_else(|| AdminError::NoRun(room.clone()))?;
                let found = live.players().find(|(held, _)| held == seat);
                return found.map(|(_, player)| player).ok_or(AdminError::NoPlayer(*seat));
            }
        };
        let is_meant = |(room, player): &(RoomName, KnownPlayer)| {
            only.as_ref().is_none_or(|only| only == room) && (player.is_called(text) || is_key(player.key, text))
        };
        let here = self.runs.rooms().flat_map(|room| {
            let players =
                room.players().map(|(_, player)| player).chain(self.visitors.watching(room.run().id).cloned());
            players.map(|player| (room.run().room.clone(), player))
        });
        let mut found: Vec<_> = here.filter(is_meant).collect();
        if found.is_empty() {
            found.extend(self.sanctions.recent.iter().filter(|it| is_meant(it)).cloned());
        }
        let (_, first) = found.first().ok_or_else(|| AdminError::NobodyCalled(Name::new(text)))?;
        let is_other = |other: &KnownPlayer| other.key != first.key || other.key.is_none() && other != first;
        match found.iter().any(|(_, other)| is_other(other)) {
            true => Err(AdminError::SeveralCalled(Name::new(text))),
            false => Ok(first.clone()),
        }
    }
}
