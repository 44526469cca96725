//! Each site has a lamp, which is sent as a checkpoint so that the first release shows something there.

use crate::client::SeatView;
use crate::game::{Fixture, FixtureKind, Pos, Tile};

/// A true checkpoint is on the rail.
fn is_site_lamp(seated: &SeatView, fixture: &Fixture) -> bool {
    seated.scene.view.descent.is_some()
        && matches!(fixture.kind, FixtureKind::Checkpoint { .. })
        && seated.terrain.tile(fixture.pos) != Tile::Rail
}

pub fn true_fixtures(seated: &SeatView) -> impl Iterator<Item = &Fixture> {
    seated.scene.view.fixtures.iter().filter(|fixture| !is_site_lamp(seated, fixture))
}

/// The lamps whose sites the crew has yet to glimpse.
pub fn unglimpsed_lamps(seated: &SeatView) -> impl Iterator<Item = Pos> {
    let view = &seated.scene.view;
    let lamps = view.fixtures.iter().filter(|fixture| is_site_lamp(seated, fixture)).map(|lamp| lamp.pos);
    lamps.filter(|&pos| view.sites().iter().all(|site| site.pos != pos))
}
