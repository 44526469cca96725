//! What sets each ground apart: one row each.

use super::bounds::RoomOutline;
use crate::game::{Ground, Look};

pub struct GroundStyle {
    pub look: Look,
    /// The tile that a picture's `*` stands for.
    pub hazard: u8,
    pub outline: RoomOutline,
    /// The fewest and the most metres between two bends.
    pub legs: (u32, u32),
    /// How many side caves lead back to the rail by a second way, in percent.
    pub loops: u32,
    pub adjectives: &'static [&'static str],
    pub nouns: &'static [&'static str],
    /// Names for checkpoints.
    pub landmarks: &'static [&'static str],
}

impl Ground {
    pub(super) fn style(self) -> &'static GroundStyle {
        match self {
            Self::Workings => &GroundStyle {
                look: Look::Timber,
                hazard: b'#',
                outline: RoomOutline::Square,
                legs: (7, 18),
                loops: 50,
                adjectives: &["Creaking", "Forsaken", "Crooked", "Dusty", "Widow's", "Rotten", "Silent", "Foreman's"],
                nouns: &["Drift", "Stalls", "Level", "Diggings", "Headings", "Stopes", "Adit"],
                landmarks: &["the pay office", "the pony stalls", "the tool store", "the tally board", "the saw pit"],
            },
            Self::Sump => &GroundStyle {
                look: Look::Flooded,
                hazard: b'~',
                outline: RoomOutline::Round,
                legs: (5, 12),
                loops: 35,
                adjectives: &["Drowned", "Weeping", "Sunken", "Brackish", "Dripping", "Cold", "Still", "Ferryman's"],
                nouns: &["Mere", "Fords", "Shallows", "Pools", "Narrows", "Basin", "Grotto"],
                landmarks: &["the dead pump", "the tide mark", "the eel trap", "the old ferry", "the weir"],
            },
            Self::Furnace => &GroundStyle {
                look: Look::Furnace,
                hazard: b'^',
                outline: RoomOutline::Octagon,
                legs: (6, 15),
                loops: 35,
                adjectives: &["Smoking", "Blistered", "Red", "Ashen", "Seething", "Scorched", "Brazen", "Stoker's"],
                nouns: &["Kilns", "Hearth", "Flues", "Foundry", "Vents", "Slagway", "Ovens"],
                landmarks: &["the cold anvil", "the bellows", "the quench tank", "the ash pit", "the mould shop"],
            },
            Self::Chasms => &GroundStyle {
                look: Look::Timber,
                hazard: b':',
                outline: RoomOutline::Round,
                legs: (6, 16),
                loops: 50,
                adjectives: &["Howling", "Broken", "Hanging", "Yawning", "Windy", "Black", "Giddy", "Roper's"],
                nouns: &["Rift", "Ledges", "Gulf", "Spans", "Brink", "Trestles", "Gorge"],
                landmarks: &["the rope store", "the last post", "the plumb line", "the lookout", "the toll chain"],
            },
            Self::Warrens => &GroundStyle {
                look: Look::Timber,
                hazard: b'#',
                outline: RoomOutline::Round,
                legs: (4, 7),
                loops: 100,
                adjectives: &["Gnawed", "Crawling", "Tangled", "Blind", "Rustling", "Hollow", "Winding", "Ratter's"],
                nouns: &["Burrows", "Hive", "Runs", "Maze", "Dens", "Knot", "Honeycomb"],
                landmarks: &["the bone heap", "the chalk arrow", "the lost boot", "the shed skin", "the barricade"],
            },
        }
    }
}
