//! Maps and scenes made to measure.

use std::net::{Ipv4Addr, SocketAddr};

use tempfile::TempDir;

use super::crews::CREW;
use crate::app::AppError;
use crate::app::hosting::{HostHandle, HostSetup, ListenOn};
use crate::game::{Map, World};
use crate::net::HostKey;

/// About the area of a built-in map.
const USUAL_WIDTH: usize = 150;
const HEIGHT: usize = 51;
const RAIL_ROW: usize = HEIGHT / 2;

/// A straight gallery, `times` the usual size, with loot and nests at a steady density. `threat` 0 has no enemies.
pub fn gallery(times: usize, threat: u8) -> String {
    let width = USUAL_WIDTH * times;
    let tile = |x: usize, y: usize| match (x, y.abs_diff(RAIL_ROW)) {
        (x, off) if x == 0 || x == width - 1 || off == RAIL_ROW => '#',
        (12, 0) => 'S',
        (x, 0) if x == width - 12 => 'E',
        (x, 0) if (12..width - 12).contains(&x) => '=',
        (x, 11..=12) if x % 30 < 24 => '#',
        (x, 6) if x % 30 == 25 => 'c',
        (x, 15) if x % 30 == 27 => 'o',
        (x, 17) if x % 75 == 57 && threat > 0 => 'n',
        _ => '.',
    };
    let grid: String = (0..HEIGHT).flat_map(|y| (0..width).map(move |x| tile(x, y)).chain(['\n'])).collect();
    format!("version = 1\nname = \"The Gallery\"\nthreat = {threat}\ngrid = '''\n{grid}'''\n")
}

/// A host on a thread of this process, since nothing outside a host's process may arrange its world.
pub struct Arena {
    pub addr: SocketAddr,
    _hosting: HostHandle,
    _saves: TempDir,
}

impl Arena {
    /// The run starts once four have joined, and `arrange` has the world before every tick.
    pub fn open(arrange: fn(&mut World)) -> Result<Self, AppError> {
        let saves = tempfile::Builder::new().prefix("emberline-").tempdir()?;
        let mut setup = HostSetup::new(HostKey::generate(), saves.path().to_owned());
        setup.config.maps = vec![Map::parse(&gallery(1, 0)).map_err(AppError::failed)?];
        setup.config.autostart = Some(CREW as u8);
        setup.listen = ListenOn::At((Ipv4Addr::LOCALHOST, 0).into());
        let hosting = HostHandle::start_with(setup, async move |mut server| {
            let mut ticks = tokio::time::interval(crate::protocol::TICK);
            loop {
                tokio::select! {
                    _ = ticks.tick() => { server.host_mut().stage(&Default::default(), arrange); }
                    step = server.step() => if let std::ops::ControlFlow::Break(shutdown) = step {
                        return server.shut_down(shutdown).await;
                    },
                }
            }
        })?;
        let addr = hosting.local_addr().ok_or(AppError::failed("the host is not listening"))?;
        Ok(Self { addr, _hosting: hosting, _saves: saves })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_large_gallery_is_a_sound_map_of_ten_times_the_area() {
        let area = |times| {
            let map = Map::parse(&gallery(times, 100)).unwrap();
            usize::from(map.terrain().width()) * usize::from(map.terrain().height())
        };
        assert_eq!(area(10), 10 * area(1));
    }
}
