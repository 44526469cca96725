//! The lines above and below the map: the objective, the rail, and the player's own state.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use crate::client::{damage_source_name, objective_sentence};
use crate::game::{Ability, Cart, DamageSource, GameTime, Hero, Item, Life, Pos, TICKS_PER_SECOND};
use crate::ui::input::KeyAction;
use crate::ui::map::{Wayfinder, effect_colour, sprites};
use crate::ui::paint::{Canvas, TextRow, arrow, bold, chip, health_colour, meter, pips, row, share};
use crate::ui::theme::ColourRole;

/// How long the cause of a wound is shown as news, in steps.
const HURT_SHOWS: u32 = 4 * TICKS_PER_SECOND;

pub fn draw_objective(canvas: &mut Canvas, area: Rect, cx: &ScreenContext, wayfinder: &mut Wayfinder) {
    let (progress, here) = (&cx.view().progress, cx.seated.predicted);
    let (words, goal) = match nearest_to_revive(cx) {
        Some(fallen) => ("You are the last one standing. Get someone back up.".to_owned(), Some(fallen)),
        None => (objective_sentence(&cx.seated.scene, cx.seated.seat), progress.waypoint),
    };
    let sentence = bold(ColourRole::Gold, "◆ ").bold(ColourRole::Text, words);
    // A side room's door is seldom on the straight line to it.
    let way = |goal| (arrow(here, wayfinder.way_toward(cx.seated, goal)), here.distance_squared(goal).isqrt());
    let goal = goal.filter(|goal| goal.steps_to(here) > 2).map(way);
    let way = goal.map(|(arrow, metres)| bold(ColourRole::Gold, format!("{arrow} {metres} m")));
    let stage = row(ColourRole::Dim, format!("Gallery {} of {}", u16::from(progress.map) + 1, progress.maps));
    let room = area.width.saturating_sub(sentence.width() + 2);
    // The arrow stays however long the sentence is.
    let extras = match goal {
        Some((arrow, _)) if way.as_ref().is_some_and(|way| way.width() > room) => {
            bold(ColourRole::Gold, format!(" {arrow}"))
        }
        _ => TextRow::fitting(way.into_iter().chain([stage]), room),
    };
    canvas.row(area, &sentence.spread(extras, area.width));
}

/// Once nobody else can act, a teammate who is down matters more than any objective.
fn nearest_to_revive(cx: &ScreenContext) -> Option<Pos> {
    let (heroes, here) = (&cx.view().heroes, cx.seated.predicted);
    let is_last = heroes.iter().all(|hero| hero.can_act() == (hero.seat == cx.seated.seat));
    let fallen = heroes.iter().filter(|hero| is_last && matches!(hero.life, Life::Down { .. }));
    fallen.map(|hero| hero.pos).min_by_key(|&pos| here.distance_squared(pos))
}

pub fn draw_rail(canvas: &mut Canvas, area: Rect, cx: &ScreenContext) {
    let cart = &cx.view().cart;
    let is_wide = area.width >= 110;
    let fire = if cart.is_low_on_coal() { ColourRole::Danger } else { ColourRole::Ember };
    let mut gauges = row(ColourRole::Dim, " Cart ")
        .join(segments(cart, if is_wide { 5 } else { 3 }))
        .then(ColourRole::Dim, " Coal ");
    if area.width >= 70 {
        gauges = gauges.join(meter(fire, cart.coal_percent, 100_u8, if is_wide { 10 } else { 5 })).gap(1);
    }
    gauges = gauges.then(fire, format!("{:>3}%", cart.coal_percent));
    if area.width >= 70 {
        let ore = cart.ore.saturating_add(cx.view().mine.purse);
        gauges = gauges.then(ColourRole::Dim, "  Ore ").then(ColourRole::Gold, ore);
    }
    let metres = row(ColourRole::Text, format!(" {:>3}", cart.metres))
        .then(ColourRole::Dim, format!("/{} m ", cart.route_metres));
    let length = area.width.saturating_sub(gauges.width() + metres.width() + 3);
    let behind = share(cart.metres, cart.route_metres, length);
    let rail = row(ColourRole::Ember, "━".repeat(behind.into()))
        .join(sprites::CART.row())
        .then(ColourRole::Ember, if cart.rolling { "›" } else { " " })
        .then(ColourRole::Faint, "─".repeat((length - behind).into()));
    canvas.row(area, &rail.join(metres).join(gauges));
}

/// A broken segment stays broken, so it is drawn apart from an empty one.
fn segments(cart: &Cart, width: u16) -> TextRow {
    let role = health_colour(cart.health, cart.segment_health.saturating_mul(3));
    (0..3).fold(TextRow::default(), |line, segment: u8| {
        let health = cart.health.saturating_sub(cart.segment_health.saturating_mul(segment.into()));
        let broken = || row(ColourRole::Danger, "×".repeat(width.into()));
        line.join(if segment < cart.segments { pips(role, health, cart.segment_health, width) } else { broken() })
            .gap(1)
    })
}

pub fn draw_vitals(canvas: &mut Canvas, area: Rect, cx: &ScreenContext) {
    let Some(hero) = cx.hero() else { return };
    let role = health_colour(hero.health, hero.max_health);
    let mut health = sprites::hero(hero.seat, true).row().gap(1);
    if area.width >= 70 {
        health = health.bold(ColourRole::Seat(hero.seat), hero.class.title()).gap(1);
    }
    let health = health
        .join(meter(role, hero.health, hero.max_health, (area.width / 7).min(24)))
        .bold(role, format!(" {:>3}", hero.health))
        .then(ColourRole::Dim, format!("/{}", hero.max_health));
    let ammo = (hero.max_ammo > 0).then(|| match hero.ammo {
        0 => chip(ColourRole::Danger, "No ammo: refill at the cart"),
        ammo => {
            row(ColourRole::Dim, "Ammo ").then(health_colour(ammo, hero.max_ammo), format!("{ammo}/{}", hero.max_ammo))
        }
    });
    let hurt = fresh_hurt(hero, cx);
    let old_hurt = hero.last_hurt.filter(|_| hurt.is_none() && hero.health < hero.max_health);
    let old_hurt = old_hurt.map(|(harm, _)| row(ColourRole::Dim, format!("Last hurt by {}", damage_source_name(harm))));
    let state = [
        Some(health),
        (hero.build.barrier > 0).then(|| bold(ColourRole::Cold, format!("+{} barrier", hero.build.barrier))),
        ammo,
        hurt.map(|harm| bold(ColourRole::Danger, format!("Hurt by {}", damage_source_name(harm)))),
        hero.has_key.then(|| chip(ColourRole::Gold, "Key")),
        (hero.coal > 0).then(|| row(ColourRole::Text, format!("Carrying {} coal", hero.coal))),
    ];
    let effects = hero.effects.iter().map(|&(effect, until)| {
        bold(effect_colour(effect), format!("{} {} s", effect.title(), cx.seconds_until(until)))
    });
    let first = TextRow::fitting(state.into_iter().flatten().chain(effects).chain(old_hurt), area.width);
    canvas.rows(area, &[first, kit(hero, area.width, cx)]);
}

/// How many words the line of abilities and items has room for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum KitWording {
    Full,
    /// No "ready", and no empty slots.
    Brief,
    /// Items by their first letters.
    Clipped,
    /// A move that is not ready shows only its wait.
    Bare,
}

fn kit(hero: &Hero, width: u16, cx: &ScreenContext) -> TextRow {
    let line = |wording| {
        let moves = moves(hero, cx).map(|(command, title, ready_at)| move_slot(command, title, ready_at, wording, cx));
        let items = KeyAction::ITEMS
            .into_iter()
            .zip(hero.items)
            .filter(|_| !cx.view().is_wisp(hero))
            .filter_map(|(command, item)| item_slot(command, item, wording, cx));
        moves.chain(items).collect::<Vec<_>>()
    };
    let wordier = [KitWording::Full, KitWording::Brief, KitWording::Clipped].map(line);
    let fitting = wordier.into_iter().find(|slots| TextRow::flowing(slots.iter().cloned(), width).len() <= 1);
    TextRow::fitting(fitting.unwrap_or_else(|| line(KitWording::Bare)), width)
}

/// Each move that has a cooldown: its key, its title, and when it is ready.
fn moves(hero: &Hero, cx: &ScreenContext) -> impl Iterator<Item = (KeyAction, &'static str, GameTime)> {
    let is_wisp = cx.view().is_wisp(hero);
    let titles = if is_wisp { ["Chill"; 2] } else { hero.class.abilities().map(Ability::title) };
    let abilities = KeyAction::ABILITIES.into_iter().zip(titles).zip(hero.ability_ready_at);
    let dodge = (!is_wisp).then_some((KeyAction::Dodge, "Dodge", hero.build.dodge_ready_at));
    abilities.map(|((command, title), ready_at)| (command, title, ready_at)).chain(dodge)
}

/// As wide when it is ready as when it is not, so that the line stays still.
fn move_slot(command: KeyAction, title: &str, ready_at: GameTime, wording: KitWording, cx: &ScreenContext) -> TextRow {
    let name = cx.keys.name(command);
    let ready = chip(ColourRole::Ember, &name).bold(ColourRole::Text, format!(" {title}"));
    let width = match wording {
        KitWording::Full => (ready.width() + 6).max(16),
        KitWording::Brief | KitWording::Clipped => ready.width() + 4,
        KitWording::Bare => ready.width(),
    };
    let slot = match (cx.seconds_until(ready_at), wording) {
        (0, KitWording::Full) => ready.then(ColourRole::Good, " ready"),
        (0, _) => ready,
        (wait, KitWording::Full) => row(ColourRole::Dim, format!(" {name}  {title} {wait} s")),
        (wait, KitWording::Bare) => row(ColourRole::Dim, format!(" {name}  {wait} s")),
        (wait, _) => row(ColourRole::Dim, format!(" {name}  {title} {wait}s")),
    };
    slot.fitted(width)
}

fn item_slot(command: KeyAction, item: Option<Item>, wording: KitWording, cx: &ScreenContext) -> Option<TextRow> {
    let name = cx.keys.name(command);
    let slot = match (item.map(Item::title), wording) {
        (None, KitWording::Full) => row(ColourRole::Faint, format!(" {name}  empty")),
        (None, _) => return None,
        (Some(title), KitWording::Full) => chip(ColourRole::Cold, name).then(ColourRole::Text, format!(" {title}")),
        (Some(title), KitWording::Brief) => bold(ColourRole::Cold, name).then(ColourRole::Text, format!(" {title}")),
        (Some(title), _) => bold(ColourRole::Cold, name).then(ColourRole::Text, format!(" {title:.4}")),
    };
    Some(if cx.is_picking { slot.recoloured(ColourRole::Faint) } else { slot })
}

/// What has just hurt this hero.
pub fn fresh_hurt(hero: &Hero, cx: &ScreenContext) -> Option<DamageSource> {
    hero.last_hurt.filter(|(_, when)| when.until(cx.view().progress.now) < HURT_SHOWS).map(|(harm, _)| harm)
}
