//! Lines, areas and light. The rules and the screen both use these, so they agree on every tile.

use super::{AttackArea, FixtureKind, GameTime, Life, Pos, Shot, Terrain, Tile, View};

pub(super) const FIRE_LIGHT: u8 = 2;
/// The lamp of a checkpoint that the cart has passed, and of a site that has yet to be worked.
const LAMP_LIGHT: u8 = 3;

impl Pos {
    /// Whether `other` is in the disc of this radius. The half tile of slack keeps small discs round.
    #[inline]
    pub fn is_within(self, radius: u8, other: Self) -> bool {
        let radius = u32::from(radius);
        self.distance_squared(other) <= radius * radius + radius
    }

    /// The tile `part / whole` of the way to `to`, which lies beyond `to` when `part` is the greater.
    pub(super) fn part_way(self, to: Self, part: u16, whole: u16) -> Self {
        let whole = i64::from(whole.max(1));
        let along = |from: i16, to: i16| {
            let offset = (i64::from(to) - i64::from(from)) * i64::from(part);
            let rounded = (2 * offset + offset.signum() * whole) / (2 * whole);
            (i64::from(from) + rounded).clamp(i16::MIN.into(), i16::MAX.into()) as i16
        };
        Self::new(along(self.x, to.x), along(self.y, to.y))
    }

    /// The tiles after this one on the straight line through `through`, `length` of them.
    pub fn ray(self, through: Self, length: u16) -> impl Iterator<Item = Self> {
        // Bresenham's line: the tiles of `part_way`, with no division.
        let whole = i32::from(self.steps_to(through).max(1));
        let axis = |from: i16, to: i16| {
            let (offset, mut at, mut error) = (i32::from(to) - i32::from(from), from, whole);
            move || {
                error += 2 * offset.abs();
                if error >= 2 * whole {
                    (at, error) = (at.saturating_add(offset.signum() as i16), error - 2 * whole);
                }
                at
            }
        };
        let (mut x, mut y) = (axis(self.x, through.x), axis(self.y, through.y));
        (0..length).map(move |_| Self::new(x(), y()))
    }

    #[inline]
    pub fn shifted(self, dx: i16, dy: i16) -> Self {
        Self::new(self.x.saturating_add(dx), self.y.saturating_add(dy))
    }
}

/// Whether no wall stands between two tiles. Either end may be a wall, and the order does not matter.
pub fn line_of_sight(terrain: &Terrain, a: Pos, b: Pos) -> bool {
    let (from, to) = (a.min(b), a.max(b));
    from.ray(to, from.steps_to(to).saturating_sub(1)).all(|pos| terrain.tile(pos) != Tile::Wall)
}

impl AttackArea {
    pub fn contains(&self, pos: Pos) -> bool {
        match *self {
            Self::Disc { centre, radius } => centre.is_within(radius, pos),
            Self::Lane { from, to, half_width } => {
                let offset = |p: Pos| (i128::from(p.x) - i128::from(from.x), i128::from(p.y) - i128::from(from.y));
                let ((lx, ly), (px, py)) = (offset(to), offset(pos));
                let (length_squared, along, across) = (lx * lx + ly * ly, lx * px + ly * py, lx * py - ly * px);
                let width = 2 * i128::from(half_width) + 1;
                if length_squared == 0 {
                    return from.is_within(half_width, pos);
                }
                (0..=length_squared).contains(&along) && 4 * across * across <= width * width * length_squared
            }
        }
    }
}

impl Shot {
    pub fn pos_at(&self, now: GameTime) -> Pos {
        let ticks = |until| u16::try_from(self.fired.until(until)).unwrap_or(u16::MAX);
        if now >= self.lands { self.to } else { self.from.part_way(self.to, ticks(now), ticks(self.lands)) }
    }
}

impl FixtureKind {
    pub(super) fn light(self) -> Option<u8> {
        match self {
            Self::Flare { light } => Some(light),
            Self::Fire => Some(FIRE_LIGHT),
            Self::Checkpoint { passed: true } => Some(LAMP_LIGHT),
            _ => None,
        }
    }
}

impl View {
    /// Outside the light of the cart and of any flare. A hero's own lamp does not count.
    pub fn is_dark(&self, pos: Pos) -> bool {
        let lights = |kind, at: Pos| matches!(kind, FixtureKind::Flare { light } if at.is_within(light, pos));
        !self.cart.pos.is_within(self.cart.light, pos)
            && !self.fixtures.iter().any(|fixture| lights(fixture.kind, fixture.pos))
    }

    /// Every source of light with its radius, the cart first.
    pub fn lights(&self) -> impl Iterator<Item = (Pos, u8)> {
        let lamps = self.heroes.iter().filter(|hero| hero.is_on_map() && hero.life != Life::Dead);
        std::iter::once((self.cart.pos, self.cart.light))
            .chain(lamps.map(|hero| (hero.pos, hero.light)))
            .chain(self.sites.iter().filter(|site| !site.is_used).map(|site| (site.pos, LAMP_LIGHT)))
            .chain(self.fixtures.iter().filter_map(|fixture| Some((fixture.pos, fixture.kind.light()?))))
    }
}
