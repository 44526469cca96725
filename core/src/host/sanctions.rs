//! Bans and mutes: whom they hold.

use std::collections::VecDeque;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use super::known_player::KnownPlayer;
use crate::protocol::{Name, PlayerKey, RoomName, source_of};

pub(super) const MAX_SANCTIONS: usize = 2_000;
/// So that someone who did harm and left can still be named.
const RECENT_KEPT: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SanctionKind {
    Ban,
    Mute,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sanction {
    pub kind: SanctionKind,
    /// The name that they had. It holds nobody.
    pub name: Name,
    pub key: Option<PlayerKey>,
    /// An IPv4 address, or the start of an IPv6 /64.
    pub address: Option<IpAddr>,
    pub since_unix: u64,
}

impl Sanction {
    /// Housemates share an address, so a mute goes by it only for someone with no key.
    pub(super) fn holds(&self, player: &KnownPlayer) -> bool {
        let goes_by_address = self.kind == SanctionKind::Ban || player.key.is_none();
        self.key.is_some() && self.key == player.key
            || goes_by_address && self.address.is_some() && self.address == player.source()
    }

    pub(super) fn is_named_by(&self, text: &str) -> bool {
        self.name.to_lowercase() == Name::new(text).to_lowercase()
            || is_key(self.key, text)
            || text.trim().parse().is_ok_and(|ip| self.address == Some(source_of(ip)))
    }
}

pub(super) fn is_key(key: Option<PlayerKey>, text: &str) -> bool {
    key.is_some_and(|key| key.to_string().eq_ignore_ascii_case(text.trim()))
}

#[derive(Default)]
pub(super) struct Sanctions {
    pub list: Vec<Sanction>,
    /// Those who were let in, latest first.
    pub recent: VecDeque<(RoomName, KnownPlayer)>,
}

impl Sanctions {
    pub fn holds(&self, kind: SanctionKind, player: &KnownPlayer) -> bool {
        self.list.iter().any(|sanction| sanction.kind == kind && sanction.holds(player))
    }

    pub fn bans_key(&self, key: Option<PlayerKey>) -> bool {
        key.is_some() && self.list.iter().any(|sanction| sanction.kind == SanctionKind::Ban && sanction.key == key)
    }

    pub fn note_entry(&mut self, room: &RoomName, player: KnownPlayer) {
        self.recent.retain(|(_, earlier)| *earlier != player);
        self.recent.push_front((room.clone(), player));
        self.recent.truncate(RECENT_KEPT);
    }
}
