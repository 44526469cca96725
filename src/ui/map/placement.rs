//! Where each actor is drawn. Creatures may share a tile, so some are drawn on a free one beside it.

use std::collections::BTreeMap;

use crate::client::SeatView;
use crate::game::{Dir, EntityId, Hero, Life, Pos, SeatId, walk};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ActorId {
    Enemy(EntityId),
    Hero(SeatId),
    Cart,
}

/// The player and the cart are never moved. Enemies give way to those two, and teammates and wisps to everyone.
pub fn place_actors(seated: &SeatView) -> BTreeMap<ActorId, Pos> {
    let view = &seated.scene.view;
    let mut placed = BTreeMap::from([(ActorId::Cart, view.cart.pos)]);
    let (mine, mut teammates): (Vec<&Hero>, Vec<_>) = view
        .heroes
        .iter()
        .filter(|hero| hero.is_on_map())
        .partition(|hero| hero.seat == seated.seat && !view.is_wisp(hero));
    placed.extend(mine.first().map(|hero| (ActorId::Hero(hero.seat), seated.predicted)));
    let fixed: Vec<Pos> = placed.values().copied().collect();
    let (mut crowded, apart): (Vec<_>, Vec<_>) = view
        .enemies
        .iter()
        .map(|enemy| (ActorId::Enemy(enemy.id), enemy.pos))
        .partition(|(_, pos)| fixed.contains(pos));
    placed.extend(apart);
    // A rescuer must reach the tile on which a teammate really lies.
    teammates.sort_by_key(|hero| (hero.life == Life::Dead, hero.life == Life::Standing));
    for hero in teammates {
        if view.is_wisp(hero) {
            crowded.push((ActorId::Hero(hero.seat), view.cart.pos));
        } else if placed.values().any(|&pos| pos == hero.pos) {
            crowded.push((ActorId::Hero(hero.seat), hero.pos));
        } else {
            placed.insert(ActorId::Hero(hero.seat), hero.pos);
        }
    }
    for (actor, pos) in crowded {
        let free = beside(seated, pos).find(|spot| !placed.values().any(|taken| taken == spot));
        placed.insert(actor, free.unwrap_or(pos));
    }
    placed
}

/// The tiles round `pos`, best first: those a step away, then two steps, and last of all the rock.
fn beside(seated: &SeatView, pos: Pos) -> impl Iterator<Item = Pos> {
    const ORDER: [Dir; 8] = [Dir::W, Dir::E, Dir::S, Dir::N, Dir::SW, Dir::SE, Dir::NW, Dir::NE];
    let steps = move |from| ORDER.into_iter().map(move |dir| walk(&seated.terrain, &seated.scene.view, from, dir));
    steps(pos).chain(steps(pos).flat_map(steps)).chain(ORDER.map(|dir| pos.toward(dir)))
}
