//! Maps: a TOML file with an ASCII grid, checked so that every accepted map can be finished.

mod error;
mod file;
mod generate;
mod grid;
mod limits;
mod rail;
mod sites;
#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use self::error::{MapError, MapProblem};
use self::file::MapFile;
pub(super) use self::file::MapHintSign;
use self::grid::MapGrid;
pub use self::limits::MAX_MAP_BYTES;
pub(super) use self::rail::Rail;
pub(super) use self::sites::{GateLayout, SpawnSiteKind};
use super::{EnemyKind, Pos, Terrain};

const BUILT_IN: [(&str, &str); 6] = [
    ("workings", include_str!("../../../maps/workings.toml")),
    ("sump", include_str!("../../../maps/sump.toml")),
    ("furnace", include_str!("../../../maps/furnace.toml")),
    ("training", include_str!("../../../maps/training.toml")),
    ("tutorial", include_str!("../../../maps/tutorial.toml")),
    ("tutorial-lift", include_str!("../../../maps/tutorial-lift.toml")),
];
const CAMPAIGN: [&str; 3] = ["workings", "sump", "furnace"];
/// There are two, so that training has a camp.
const TRAINING: [&str; 2] = ["tutorial", "tutorial-lift"];

static PARSED: LazyLock<[Map; BUILT_IN.len()]> =
    LazyLock::new(|| BUILT_IN.map(|(name, text)| Map::parse(text).unwrap_or_else(|error| panic!("{name}: {error}"))));

/// A checked map, cheap to clone. It is saved as its text, so a loaded map passes the same checks as a new one.
#[derive(Clone, Debug)]
pub struct Map(Arc<MapLayout>);

/// Everything that was read from a map's text.
#[derive(Debug)]
pub(super) struct MapLayout {
    text: Box<str>,
    pub terrain: Arc<Terrain>,
    pub rail: Rail,
    /// In the order that the cart meets them.
    pub gates: Vec<GateLayout>,
    pub checkpoints: Vec<(Pos, String)>,
    pub sites: Vec<(Pos, SpawnSiteKind)>,
    pub signs: Vec<MapHintSign>,
    /// Percent of the usual number of enemies. At zero there are no waves and no hazards.
    pub threat: u32,
    /// Percent of the usual rate at which the fire burns down.
    pub burn: u32,
    /// The elites that waves may bring. Without a list, the gallery's number decides.
    pub elites: Option<Vec<EnemyKind>>,
    pub boss: bool,
    pub lift_seconds: u32,
}

impl Map {
    pub fn parse(text: &str) -> Result<Self, MapError> {
        if text.len() > MAX_MAP_BYTES {
            return Err(MapError { line: 1, problem: MapProblem::FileTooLarge });
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let file = MapFile::read(&text)?;
        let grid = MapGrid::read(&text, &file.grid)?;
        let terrain = Terrain::new(file.name.0, file.look, grid.width(), grid.ground());
        let rail = Rail::trace(&grid)?;
        let gates = sites::gates(&grid, &terrain, &rail)?;
        let names = file.checkpoints.into_iter().map(|name| name.0).chain(std::iter::repeat("a checkpoint".to_owned()));
        let checkpoints = rail.main_line().filter(|&pos| grid.at(pos) == b'C').zip(names).collect();
        let longest = rail.route(|_| true).len() - 1;
        if let Some(sign) = file.signs.iter().find(|sign| usize::from(sign.get_ref().metres) > longest) {
            return Err(MapError::at_byte(&text, sign.span().start, MapProblem::SignPastTheEnd { metres: longest }));
        }
        let mut signs: Vec<_> = file.signs.into_iter().map(toml::Spanned::into_inner).collect();
        signs.sort_by_key(|sign| sign.metres);
        Ok(Self(Arc::new(MapLayout {
            terrain: Arc::new(terrain),
            rail,
            gates,
            checkpoints,
            sites: sites::find_sites(&grid),
            signs,
            threat: file.threat.0,
            burn: file.burn.0,
            elites: file.elites.map(|elites| elites.into_iter().map(|elite| elite.0).collect()),
            boss: file.boss,
            lift_seconds: file.lift_seconds.0,
            text: text.into(),
        })))
    }

    pub fn built_in(name: &str) -> Option<Self> {
        let index = Self::built_in_names().position(|known| known.eq_ignore_ascii_case(name.trim()))?;
        Some(PARSED[index].clone())
    }

    pub fn built_in_names() -> impl Iterator<Item = &'static str> + Clone {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// The maps that teach the game.
    pub fn training() -> Vec<Self> {
        TRAINING.into_iter().filter_map(Self::built_in).collect()
    }

    /// Whether a map with this title is one of those.
    pub fn is_training(title: &str) -> bool {
        Self::training().iter().any(|training| training.terrain().name == title)
    }

    pub fn campaign() -> Vec<Self> {
        CAMPAIGN.into_iter().filter_map(Self::built_in).collect()
    }

    /// The map file that this was read from.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    pub fn terrain(&self) -> &Arc<Terrain> {
        &self.0.terrain
    }

    /// The grid as it was read, under a summary of what is on it.
    pub fn preview(&self) -> String {
        let MapLayout { terrain, rail, gates, checkpoints, sites, text, .. } = &*self.0;
        // Read again, which spares every room a second copy of each of its maps.
        let grid = MapFile::read(text).and_then(|file| MapGrid::read(text, &file.grid));
        let picture = grid.map(|grid| grid.picture()).unwrap_or_default();
        let metres = |long| rail.route(|_| long).len() - 1;
        let count = |wanted| sites.iter().filter(|(_, site)| *site == wanted).count();
        format!(
            "{} ({}), {} by {} tiles\n\
             rail: {} m by the short tracks, {} m by the long\n\
             junctions: {}, gates: {}, checkpoints: {}\n\
             places for coal: {}, ore: {}, items: {}, nests: {}\n\n{picture}",
            terrain.name,
            terrain.look,
            terrain.width(),
            terrain.height(),
            metres(false),
            metres(true),
            rail.junctions().count(),
            gates.len(),
            checkpoints.len(),
            count(SpawnSiteKind::Coal),
            count(SpawnSiteKind::Ore),
            count(SpawnSiteKind::Item),
            count(SpawnSiteKind::Nest),
        )
    }

    pub(super) fn layout(&self) -> &MapLayout {
        &self.0
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.0.text == other.0.text
    }
}

impl Serialize for Map {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0.text)
    }
}

impl<'de> Deserialize<'de> for Map {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        // Rooms that play a built-in map share one copy of it.
        let known = PARSED.iter().find(|map| *map.0.text == text).cloned();
        known.map_or_else(|| Self::parse(&text).map_err(de::Error::custom), Ok)
    }
}
