//! A plain map of any length.

/// About the area of a built-in map.
const USUAL_WIDTH: usize = 150;
const HEIGHT: usize = 51;
const RAIL_ROW: usize = HEIGHT / 2;
pub const NAME: &str = "The Gallery";

/// The file of a map `times` the usual size, with loot and nests at a steady density. `threat` 0 has no enemies.
/// It has no last stand, which would be a larger share of a short map than of a long one.
pub fn straight_map(times: usize, threat: u8) -> String {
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
    format!(
        "version = 1\nname = \"{NAME}\"\nthreat = {threat}\nboss = false\nlift_seconds = 1\ngrid = '''\n{grid}'''\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Map;

    #[test]
    fn the_large_map_is_valid_and_has_ten_times_the_area() {
        let area = |times| {
            let map = Map::parse(&straight_map(times, 100)).unwrap();
            usize::from(map.terrain().width()) * usize::from(map.terrain().height())
        };
        assert_eq!(area(10), 10 * area(1));
    }
}
