//! What an announcement says about a game, and its form as a DNS-SD service.

use mdns_sd::{ResolvedService, ServiceInfo};

use crate::protocol::{Fingerprint, Name, RoomName, RulesPreset, VERSION};

pub(super) const SERVICE: &str = "_emberline._udp.local.";

/// What a host tells the whole network about its game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameListing {
    /// Whose game it is.
    pub name: Name,
    pub room: RoomName,
    pub players: u8,
    pub seats: u8,
    pub rules: RulesPreset,
}

impl GameListing {
    fn to_properties(&self) -> [(&'static str, String); 5] {
        [
            ("name", self.name.to_string()),
            ("room", self.room.to_string()),
            ("players", self.players.to_string()),
            ("seats", self.seats.to_string()),
            ("rules", self.rules.to_string()),
        ]
    }

    fn read(service: &ResolvedService) -> Option<Self> {
        let text = |key| service.get_property_val_str(key);
        Some(Self {
            name: Name::new(text("name").unwrap_or_default()),
            room: text("room")?.parse().ok()?,
            players: text("players")?.parse().ok()?,
            seats: text("seats")?.parse().ok()?,
            rules: text("rules")?.parse().unwrap_or_default(),
        })
    }
}

/// An announcement's TXT record.
#[derive(Clone)]
pub(super) struct MdnsTxtRecord {
    pub version: u16,
    pub fingerprint: Fingerprint,
    /// `None` for a machine that is to be found only by its key.
    pub listing: Option<GameListing>,
}

impl MdnsTxtRecord {
    pub fn new(fingerprint: Fingerprint, listing: Option<GameListing>) -> Self {
        Self { version: VERSION, fingerprint, listing }
    }

    pub fn to_service(&self, instance: &str, port: u16) -> mdns_sd::Result<ServiceInfo> {
        let Self { version, fingerprint, listing } = self;
        let mut text = vec![("version", version.to_string()), ("fingerprint", fingerprint.to_string())];
        text.extend(listing.iter().flat_map(GameListing::to_properties));
        ServiceInfo::new(SERVICE, instance, &format!("{instance}.local."), (), port, &text[..])
    }

    pub fn read(service: &ResolvedService) -> Option<Self> {
        let (text, listing) = (|key| service.get_property_val_str(key), GameListing::read(service));
        Some(Self { version: text("version")?.parse().ok()?, fingerprint: text("fingerprint")?.parse().ok()?, listing })
    }
}
