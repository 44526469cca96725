//! The `view` line: all that a bot can see. `docs/bot.md` describes each field.

use serde_json::{Value, json};

use super::obstacle::offered_interaction;
use super::words::{phase_word, presence_word};
use crate::client::{SeatView, objective_sentence};
use crate::game::{Hero, Pos, Purchase, Terrain, Tile, View};
use crate::protocol::{HaltReason, Presence};

/// How many tiles of ground a view shows on each side of the character.
const GROUND_RADIUS: i16 = 12;

/// Spells out the fields that have one-letter names on the wire.
pub(super) fn view(seated @ SeatView { seat, scene, terrain, predicted, .. }: &SeatView) -> Value {
    let view = &scene.view;
    let crew = each(&scene.roster.members, |member| {
        let left = if let Presence::Away(absence) = member.presence { absence.time_left(scene.tick) } else { None };
        let (state, seconds_left) = (presence_word(member.presence), left.map(|left| left.as_secs()));
        json!({
            "seat": member.seat, "name": member.name, "state": state, "ready": member.ready,
            "seconds_left": seconds_left, "joining": member.briefing.is_some(),
        })
    });
    let corner = Pos::new(predicted.x.saturating_sub(GROUND_RADIUS), predicted.y.saturating_sub(GROUND_RADIUS));
    json!({
        "tick": scene.tick,
        "seat": seat,
        "predicted": predicted,
        "interaction": offered_interaction(seated),
        "phase": phase_word(view.progress.phase),
        "objective": objective_sentence(scene, *seat),
        "saving": !scene.links.not_saving,
        "cut_off": scene.roster.halt == Some(HaltReason::CutOff),
        "halt": scene.roster.halt,
        "crew": crew,
        "watchers": scene.roster.audience.as_ref().map_or(0, |audience| audience.count),
        "votes": scene.roster.votes,
        "mode": view.progress.mode,
        "seed": scene.roster.seed.map(|seed| seed.to_string()),
        "lobby": scene.roster.lobby,
        "pings": scene.roster.pings,
        "fork": each(&scene.roster.fork, |(seat, long_way)| json!({ "seat": seat, "long_way": long_way })),
        "score": view.score(),
        "report": scene.roster.report,
        "descent": descent(view, view.hero(*seat)),
        "progress": view.progress,
        "cart": view.cart,
        "heroes": each(&view.heroes, hero),
        "enemies": each(&view.enemies, |it| json!({
            "id": it.id, "kind": it.kind, "pos": it.pos, "health_percent": it.health_percent,
            "statuses": it.statuses, "trait": it.elite_trait, "facing": it.facing,
        })),
        "pickups": each(&view.pickups, |it| json!({ "id": it.id, "loot": it.loot, "pos": it.pos })),
        "warnings": each(&view.warnings, |it| json!({
            "id": it.id, "area": it.area, "harm": it.harm, "marked": it.marked, "strikes": it.strikes,
        })),
        "fixtures": each(&view.fixtures, |it| json!({ "id": it.id, "kind": it.kind, "pos": it.pos })),
        "ground": { "map": terrain.name, "corner": corner, "rows": ground(terrain, corner) },
    })
}

/// The wire leaves out a build that is empty, and a script should not have to look for it.
fn hero(hero: &Hero) -> Value {
    let mut fields = json!(hero);
    fields["build"] = json!(hero.build);
    fields["build"]["weapon"] = json!(hero.weapon());
    // These go with the order `upgrade`, which is another name for `relic`.
    fields["upgrades"] = json!(hero.build.relics);
    fields["offers"] = json!(hero.build.offer.as_slice());
    fields
}

/// What a choice would do comes with it in words, as it does on the screen.
fn descent(View { mine, sites, patches, flashes, .. }: &View, me: Option<&Hero>) -> Value {
    let offer =
        me.into_iter().flat_map(|me| me.build.offer.into_iter().flatten().map(|it| (it, me.build.next_rank(it))));
    let offer = offer.map(|(relic, rank)| {
        json!({ "relic": relic, "title": relic.title(), "rank": rank, "line": relic.line(rank), "fuses": relic.parts() })
    });
    let shop = mine.camp.as_ref().map(|camp| {
        let fittings = each(&camp.stock, |it| json!({ "fitting": it, "price": it.row().price, "line": it.blurb() }));
        json!({ "fittings": fittings, "repair": Purchase::Repair.price(), "reroll": Purchase::Reroll.price() })
    });
    json!({
        "mine": mine,
        "offer": offer.collect::<Vec<_>>(),
        "shop": shop,
        "sites": each(sites, |it| json!({
            "id": it.id, "kind": it.kind, "pos": it.pos, "used": it.is_used, "line": it.kind.blurb(),
        })),
        "patches": each(patches, |it| json!({
            "id": it.id, "kind": it.kind, "pos": it.pos, "until": it.until, "owner": it.owner,
        })),
        "flashes": each(flashes, |it| json!({
            "id": it.id, "look": it.look, "began": it.began, "pos": it.pos, "radius": it.radius,
            "reaches": it.reaches, "seat": it.seat, "relic": it.relic, "fitting": it.fitting,
        })),
    })
}

fn each<T>(list: &[T], shape: impl Fn(&T) -> Value) -> Vec<Value> {
    list.iter().map(shape).collect()
}

/// In the marks that map files use.
fn ground(terrain: &Terrain, corner: Pos) -> Vec<String> {
    let mark = |x, y| match terrain.tile(Pos::new(corner.x.saturating_add(x), corner.y.saturating_add(y))) {
        Tile::Wall => '#',
        Tile::Floor => '.',
        Tile::Rail => '=',
        Tile::Water => '~',
        Tile::Embers => '^',
        Tile::Chasm => ':',
    };
    (0..=2 * GROUND_RADIUS).map(|y| (0..=2 * GROUND_RADIUS).map(|x| mark(x, y)).collect()).collect()
}
