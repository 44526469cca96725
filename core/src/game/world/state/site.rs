//! What the world knows of its sites beyond what the crew sees.

use serde::{Deserialize, Serialize};

use crate::game::{GameTime, Pos, Site};

/// This gallery's sites, glimpsed or not.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HiddenSites(pub Vec<HiddenSite>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct HiddenSite {
    pub site: Site,
    /// The tile of the main line from which it is the shortest walk.
    pub turn_off: Pos,
    /// How far the cart had been hauled when it came to `turn_off`, and when.
    pub reached: Option<(u16, GameTime)>,
    pub was_begun: bool,
}

impl HiddenSites {
    pub fn iter(&self) -> impl Iterator<Item = Site> {
        self.0.iter().map(|hidden| hidden.site)
    }

    /// The percent that unworked sites add to every wave.
    pub fn feeding_waves(&self) -> u32 {
        self.iter().filter(|site| !site.is_used).map(|site| site.kind.row().feeds_waves).sum()
    }
}
