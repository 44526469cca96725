//! Generated galleries, written out as ordinary map files.
//!
//! A gallery is made in four steps. `plan` lays the rail through set pieces, `side_rooms` hangs chambers off it,
//! `caves` digs the rock between them, and `marks` puts out the loot. If a step finds no room, all four start again.

mod bounds;
mod caves;
mod excavation;
mod marks;
mod pictures;
mod plan;
mod set_piece;
mod side_rooms;
mod style;
#[cfg(test)]
mod tests;

use strum::IntoEnumIterator;

use self::plan::GalleryPlan;
use super::Map;
use super::limits::FORMAT_VERSION;
use crate::game::{Ground, SeededRng};

/// Most attempts succeed, so this many never all fail in practice.
const ATTEMPTS: usize = 100;

impl Map {
    /// The gallery for this seed, ground and depth. The same arguments always give the same map.
    pub fn generate(seed: u64, ground: Ground, depth: u8) -> Self {
        let mut rng = gallery_rng(seed, depth, 1 + ground as u8);
        let mut attempts = (0..ATTEMPTS).filter_map(|_| Self::parse(&attempt(&mut rng, ground, depth)?).ok());
        attempts.next().unwrap_or_else(|| Self::campaign().swap_remove(0))
    }
}

impl Ground {
    /// The ground for a gallery whose ground nobody chose.
    pub fn from_seed(seed: u64, depth: u8) -> Self {
        gallery_rng(seed, depth, 0).pick(&Self::iter().collect::<Vec<_>>()).unwrap_or(Self::Workings)
    }
}

/// A generator of its own for each depth and stream, so that galleries from one seed share no shapes.
fn gallery_rng(seed: u64, depth: u8, stream: u8) -> SeededRng {
    SeededRng::new(seed ^ u64::from(u16::from_be_bytes([depth, stream])).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// The text of one gallery, or `None` if its parts did not fit together.
fn attempt(rng: &mut SeededRng, ground: Ground, depth: u8) -> Option<String> {
    let plan = GalleryPlan::lay(rng, ground, depth)?;
    let rooms = side_rooms::place(rng, &plan)?;
    let mut rock = caves::dig(rng, &plan, &rooms);
    let checkpoints = marks::put_out(rng, &plan, &rooms, &mut rock)?;
    let style = ground.style();
    let name = format!("The {} {}", rng.pick(style.adjectives)?, rng.pick(style.nouns)?);
    let landmarks = &rng.shuffled(style.landmarks.iter())[..checkpoints];
    Some(format!(
        "version = {FORMAT_VERSION}\nname = \"{name}\"\nlook = \"{}\"\ncheckpoints = {landmarks:?}\n\ngrid = '''\n{}'''\n",
        style.look,
        rock.picture(),
    ))
}
