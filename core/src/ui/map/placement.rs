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

/// The player and the cart are never moved. Enemies give way to those two and to the fallen, and teammates and wisps to everyone.
pub fn place_actors(seated: &SeatView) -> BTreeMap<ActorId, Pos> {
    let view = &seated.scene.view;
    let mut placed = BTreeMap::from([(ActorId::Cart, view.cart.pos)]);
    let (mine, mut teammates): (Vec<&Hero>, Vec<_>) = view
        .heroes
        .iter()
        .filter(|hero| hero.is_on_map())
        .partition(|hero| hero.seat == seated.seat && !view.is_wisp(hero));
    placed.extend(mine.first().map(|hero| (ActorId::Hero(hero.seat), seated.predicted)));
    // The cart shows on both sides of a player who stands on it, and from near the player stands above it.
    let is_on_cart = !mine.is_empty() && seated.predicted == view.cart.pos;
    let flanks = [Dir::W, Dir::E, Dir::N].map(|dir| view.cart.pos.toward(dir)).into_iter().filter(|_| is_on_cart);
    let mut fixed: Vec<Pos> = placed.values().copied().chain(flanks).collect();
    // A rescuer must reach the tile on which a teammate really lies.
    teammates.retain(|hero| {
        let keeps_tile = hero.is_down() && !fixed.contains(&hero.pos);
        if keeps_tile {
            placed.insert(ActorId::Hero(hero.seat), hero.pos);
            fixed.push(hero.pos);
        }
        !keeps_tile
    });
    let (mut crowded, apart): (Vec<_>, Vec<_>) = view
        .enemies
        .iter()
        .map(|enemy| (ActorId::Enemy(enemy.id), enemy.pos))
        .partition(|(_, pos)| fixed.contains(pos));
    placed.extend(apart);
    teammates.sort_by_key(|hero| (hero.life == Life::Dead, hero.life == Life::Standing));
    for hero in teammates {
        if view.is_wisp(hero) {
            crowded.push((ActorId::Hero(hero.seat), view.cart.pos));
        } else if placed.values().chain(&fixed).any(|&pos| pos == hero.pos) {
            crowded.push((ActorId::Hero(hero.seat), hero.pos));
        } else {
            placed.insert(ActorId::Hero(hero.seat), hero.pos);
        }
    }
    for (actor, pos) in crowded {
        let free = beside(seated, pos).find(|spot| !placed.values().chain(&fixed).any(|taken| taken == spot));
        placed.insert(actor, free.unwrap_or(pos));
    }
    placed
}

/// From near a picture is larger than its tile. So an actor leans half a tile away from the cart, the fallen and the
/// player, each of which gives way only to those before it. A player on the cart's own tile stands on top of it.
pub fn leans(seated: &SeatView, placed: &BTreeMap<ActorId, Pos>) -> impl Fn(ActorId, Pos) -> (i8, i8) + use<> {
    let fallen = seated.scene.view.heroes.iter().filter(|hero| hero.is_down()).map(|hero| hero.seat);
    let order = [ActorId::Cart].into_iter().chain(fallen.chain([seated.seat]).map(ActorId::Hero));
    let fixed: Vec<_> = order.filter_map(|actor| Some((actor, *placed.get(&actor)?))).collect();
    move |actor, pos| {
        let before = fixed.iter().take_while(|&&(other, _)| other != actor);
        let away = |(x, y): (i8, i8), &(_, at): &(ActorId, Pos)| match pos.steps_to(at) {
            0 => (x, -2),
            1 => {
                ((x + pos.x.cmp(&at.x) as i8).signum(), if y == -2 { y } else { (y + pos.y.cmp(&at.y) as i8).signum() })
            }
            _ => (x, y),
        };
        before.fold((0, 0), away)
    }
}

/// The tiles round `pos`, best first: those a step away, then two steps, and last of all the rock.
fn beside(seated: &SeatView, pos: Pos) -> impl Iterator<Item = Pos> {
    const ORDER: [Dir; 8] = [Dir::W, Dir::E, Dir::S, Dir::N, Dir::SW, Dir::SE, Dir::NW, Dir::NE];
    let steps = move |from| ORDER.into_iter().map(move |dir| walk(&seated.terrain, &seated.scene.view, from, dir));
    steps(pos).chain(steps(pos).flat_map(steps)).chain(ORDER.map(|dir| pos.toward(dir)))
}
