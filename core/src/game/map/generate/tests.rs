//! What the rules rely on, measured on the finished map as a hero would walk it.

use std::collections::BTreeSet;

use pathfinding::directed::dijkstra::dijkstra_all;
use strum::IntoEnumIterator;

use super::bounds::RoomOutline;
use super::pictures::{CHAMBERS, GATES, HALLS, VAULTS};
use super::set_piece::{PieceRole, SetPiece};
use crate::game::map::SpawnSiteKind;
use crate::game::{Dir, Ground, Map, Pos, Tile, line_of_sight};

/// Runs a check on each ground at each depth, and names the gallery if it fails.
fn each_gallery(check: impl Fn(&Map, u8)) {
    for (seed, (ground, depth)) in (0..).zip(Ground::iter().flat_map(|ground| [1, 2, 3, 4].map(|at| (ground, at)))) {
        let map = Map::generate(seed, ground, depth);
        println!("map generate --seed {seed} --ground {ground} --depth {depth}");
        check(&map, depth);
    }
}

fn places(map: &Map, kind: SpawnSiteKind) -> Vec<Pos> {
    map.layout().sites.iter().filter(|(_, found)| *found == kind).map(|&(pos, _)| pos).collect()
}

fn short_route(map: &Map) -> Vec<Pos> {
    map.layout().rail.route(|_| false)
}

fn is_safe(map: &Map, pos: Pos) -> bool {
    matches!(map.terrain().tile(pos), Tile::Floor | Tile::Rail | Tile::Water)
}

/// The nearest metre of the main line and the steps to it, past no embers or gate and with no diagonal step.
fn walk_to_main_line(map: &Map, from: Pos) -> (usize, usize) {
    let bars = &map.layout().gates[0].bars;
    let onward = |&pos: &Pos| {
        let is_open = move |to: &Pos| to.steps_to(from) <= 20 && is_safe(map, *to) && !bars.contains(to);
        Dir::STRAIGHT.map(|dir| pos.toward(dir)).into_iter().filter(is_open).map(|to| (to, 1))
    };
    let reached = dijkstra_all(&from, onward);
    let (steps, pos) = map.layout().rail.main_line().filter_map(|pos| Some((reached.get(&pos)?.1, pos))).min().unwrap();
    (short_route(map).iter().position(|&rail| rail == pos).unwrap(), steps)
}

#[test]
fn a_gallery_is_fixed_by_its_seed_ground_and_depth() {
    let gallery = Map::generate(7, Ground::Sump, 2);
    assert_eq!(gallery, Map::generate(7, Ground::Sump, 2));
    let others = [(8, Ground::Sump, 2), (7, Ground::Chasms, 2), (7, Ground::Sump, 3), (u64::MAX, Ground::Sump, 255)];
    for (seed, ground, depth) in others {
        assert_ne!(short_route(&gallery), short_route(&Map::generate(seed, ground, depth)));
    }
    let grounds: BTreeSet<_> = (0..50).map(|seed| Ground::from_seed(seed, 1)).collect();
    assert!(grounds.into_iter().eq(Ground::iter()));
}

#[test]
fn the_rail_has_room_beside_it_and_ends_straight_in_an_arena() {
    each_gallery(|map, _| {
        let (short, long) = (short_route(map), map.layout().rail.route(|_| true));
        assert!((175..=205).contains(&(short.len() - 1)));
        assert!(long.len() == short.len() || (15..=30).contains(&(long.len() - short.len())));
        let is_clear = |pos, radius| RoomOutline::Round.tiles(pos, radius).all(|pos| is_safe(map, pos));
        assert!(short.iter().chain(&long).all(|&pos| is_clear(pos, 1)));
        assert!(short.iter().filter(|&&pos| is_clear(pos, 2)).count() * 4 >= short.len() * 3);
        let (approach, end) = (short[short.len() - 11], short[short.len() - 1]);
        assert!(is_clear(short[0], 4) && is_clear(end, 7) && approach.steps_to(end) == 10);
        assert!((1..=2).contains(&map.layout().checkpoints.len()));
    });
}

#[test]
fn five_sites_lie_in_sight_of_the_main_line_and_one_is_the_farthest() {
    each_gallery(|map, depth| {
        let route = short_route(map);
        let mut walks = Vec::new();
        for site in places(map, SpawnSiteKind::Item) {
            let (metres, steps) = walk_to_main_line(map, site);
            assert!(metres + 20 < route.len() && route[metres].is_within(14, site));
            assert!(line_of_sight(map.terrain(), route[metres], site));
            assert!(RoomOutline::Round.tiles(site, 2).filter(|&pos| is_safe(map, pos)).count() >= 19);
            walks.push((metres, steps));
        }
        walks.sort_unstable();
        assert_eq!(walks.len(), 5);
        assert!(walks.windows(2).all(|pair| pair[1].0 - pair[0].0 >= 6), "{walks:?}");
        if depth == 1 {
            let (metres, steps) = walks.remove(0);
            assert!((25..=35).contains(&metres) && steps <= 3);
        }
        assert!(walks.iter().all(|(_, steps)| (7..=20).contains(steps)), "{walks:?}");
        assert_eq!(walks.iter().filter(|&&(_, steps)| steps > 12).count(), 1);
    });
}

#[test]
fn the_one_gate_comes_late_and_cannot_be_walked_round() {
    each_gallery(|map, _| {
        let ([gate], route) = (&map.layout().gates[..], short_route(map)) else { panic!("not one gate") };
        for &opener in &gate.openers {
            let (metres, steps) = walk_to_main_line(map, opener);
            assert!(metres >= 60 && steps <= 20);
        }
        let is_open = |to: &Pos| map.terrain().tile(*to).is_walkable() && !gate.bars.contains(to);
        let onward =
            |&pos: &Pos| Dir::STRAIGHT.map(|dir| pos.toward(dir)).into_iter().filter(is_open).map(|to| (to, 1));
        assert!(!dijkstra_all(&route[0], onward).contains_key(&route[route.len() - 1]));
    });
}

#[test]
fn loot_rewards_the_long_way_and_nests_spare_the_start() {
    each_gallery(|map, _| {
        let (short, long) = (short_route(map), map.layout().rail.route(|_| true));
        let beside = |route: &[Pos], kind| {
            places(map, kind).into_iter().filter(|&pos| route.iter().any(|rail| rail.steps_to(pos) <= 3)).count()
        };
        assert_eq!((places(map, SpawnSiteKind::Coal).len(), places(map, SpawnSiteKind::Ore).len()), (16, 10));
        assert!((6..=10).contains(&beside(&short, SpawnSiteKind::Coal)));
        assert!(long == short || beside(&long, SpawnSiteKind::Ore) > beside(&short, SpawnSiteKind::Ore));
        assert!((1..=2).contains(&places(map, SpawnSiteKind::Rubble).len()));
        assert!((3..=4).contains(&places(map, SpawnSiteKind::Nest).len()));
        assert_eq!(beside(&short, SpawnSiteKind::Nest) + beside(&long, SpawnSiteKind::Nest), 0);
        assert!(
            places(map, SpawnSiteKind::Nest).iter().all(|&nest| short[..40].iter().all(|at| at.steps_to(nest) > 10))
        );
    });
}

#[test]
fn every_picture_can_be_joined_to_the_rest() {
    for (role, drawings) in [(PieceRole::Hall, HALLS), (PieceRole::Gate, GATES)] {
        for (_, picture) in drawings {
            let piece = SetPiece::read(role, picture, Ground::Workings);
            let &[before, exit] = piece.rail.last_chunk().expect(picture);
            assert!(piece.bounds.min.x == 0 && !piece.bounds.contains(before.part_way(exit, 2, 1)), "{picture}");
            let is_walkable = |pos| piece.tiles.iter().any(|&(at, tile)| at == pos && b".~=KL".contains(&tile));
            let beside = piece.rail.iter().flat_map(|&pos| RoomOutline::Square.tiles(pos, 1));
            assert!(beside.filter(|&pos| piece.bounds.contains(pos)).all(is_walkable), "{picture}");
        }
    }
    for (_, picture) in CHAMBERS.iter().chain(VAULTS) {
        let piece = SetPiece::read(PieceRole::Chamber, picture, Ground::Workings);
        assert!((piece.bounds.min.x..0).all(|x| piece.tiles.contains(&(Pos::new(x, 0), b'.'))), "{picture}");
    }
}
