//! The lines above and below the map: the objective, the rail, and the player's own state.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::mine_gauges;
use crate::client::{Concern, alarm, damage_source_name, objective_sentence};
use crate::game::{Ability, Cart, DamageSource, Effect, Enemy, GameTime, Hero, Item, TICKS_PER_SECOND, Throttle};
use crate::ui::input::KeyAction;
use crate::ui::map::{Wayfinder, sprites};
use crate::ui::paint::{Canvas, TextRow, arrow, bold, chip, health_colour, meter, pips, row, share, solid};
use crate::ui::theme::ColourRole;

/// How long the cause of a wound is shown as news, in steps.
const HURT_SHOWS: u32 = 4 * TICKS_PER_SECOND;

/// The most urgent thing, or else the objective.
pub fn draw_top_line(canvas: &mut Canvas, area: Rect, cx: &ScreenContext, wayfinder: &mut Wayfinder) {
    let (progress, here) = (&cx.view().progress, cx.seated.predicted);
    let (sentence, goal) = match alarm(cx.seated, &cx.state.feed).filter(|_| !cx.is_watching()) {
        Some(Concern { text, place, .. }) => {
            (solid(ColourRole::Danger, "!").gap(1).bold(ColourRole::Danger, text), place.map(|(pos, _)| pos))
        }
        None => {
            let words = objective_sentence(&cx.seated.scene, Some(cx.seated.seat).filter(|_| !cx.is_watching()));
            (bold(ColourRole::Gold, "◆ ").bold(ColourRole::Text, words), progress.waypoint)
        }
    };
    // A side room's door is seldom on the straight line to it.
    let way = |goal| (arrow(here, wayfinder.way_toward(cx.seated, goal)), here.distance_squared(goal).isqrt());
    let goal = goal.filter(|goal| goal.steps_to(here) > 2).map(way);
    let way = goal.map(|(arrow, metres)| bold(ColourRole::Gold, format!("{arrow} {metres} m")));
    let (job, number) = (cx.view().mine.gallery.job.title(), u16::from(progress.map) + 1);
    let stage = row(ColourRole::Dim, format!("{job}: Gallery {number} of {}", progress.maps));
    let room = area.width.saturating_sub(sentence.width() + 2);
    // The arrow stays however long the sentence is.
    let extras = match goal {
        Some((arrow, _)) if way.as_ref().is_some_and(|way| way.width() > room) => {
            bold(ColourRole::Gold, format!(" {arrow}"))
        }
        _ => TextRow::fitting(way.into_iter().chain([stage, row(ColourRole::Faint, &cx.seated.terrain.name)]), room),
    };
    canvas.row(area, &sentence.spread(extras, area.width));
}

/// The cart's gauges, after its way along the rail or a guardian's health. `has_gauges` says that the throttle and the
/// wake meter have a line of their own.
pub fn draw_rail(canvas: &mut Canvas, area: Rect, cx: &ScreenContext, has_gauges: bool) {
    let (cart, mine) = (&cx.view().cart, &cx.view().mine);
    let fire = if cart.is_low_on_coal() { ColourRole::Danger } else { ColourRole::Ember };
    let mut gauges = row(ColourRole::Dim, " Cart ")
        .join(segments(cart, if area.width >= 110 { 5 } else { 3 }))
        .then(ColourRole::Dim, " Coal ");
    if has_gauges {
        gauges = gauges.join(meter(fire, cart.coal_percent, 100_u8, 10)).gap(1);
    }
    gauges = match cart.coal_percent {
        0 => gauges.join(solid(fire, " OUT")),
        percent => gauges.then(fire, format!("{percent:>3}%")),
    };
    if !has_gauges && mine.throttle != Throttle::Steady {
        gauges = gauges.gap(1).join(solid(ColourRole::Ember, mine.throttle.title()));
    }
    if area.width >= 70 {
        gauges = gauges.then(ColourRole::Dim, "  Ore ").then(ColourRole::Gold, cart.ore.saturating_add(mine.purse));
    }
    if area.width >= 70 && !has_gauges && mine.wake.level.0 > 0 {
        gauges = gauges.then(ColourRole::Dim, "  Mine ").join(mine_gauges::wake_title(mine.wake));
    }
    if let Some(boss) = guardian(cx) {
        let epithet = boss.elite_trait.filter(|_| area.width >= 100).map(|epithet| format!("{} ", epithet.title()));
        let name = bold(ColourRole::Foe, epithet.unwrap_or_default() + boss.kind.title()).gap(1);
        let length = area.width.saturating_sub(gauges.width() + name.width());
        let health = meter(ColourRole::Foe, boss.health_percent, 100_u8, length);
        return canvas.row(area, &name.join(health).join(gauges));
    }
    let whole = if area.width >= 70 { format!("/{}", cart.route_metres) } else { String::new() };
    let metres = row(ColourRole::Text, format!(" {:>3}", cart.metres)).then(ColourRole::Dim, whole + " m ");
    let length = area.width.saturating_sub(gauges.width() + metres.width() + 3);
    let behind = share(cart.metres, cart.route_metres, length);
    let fallen =
        mine.collapse.map_or(0, |lead| share(cart.metres.saturating_sub(lead.into()), cart.route_metres, length));
    let rail = row(ColourRole::Danger, "×".repeat(fallen.into()))
        .then(ColourRole::Ember, "━".repeat(behind.saturating_sub(fallen).into()))
        .join(sprites::CART.row())
        .then(ColourRole::Ember, if cart.rolling { "›" } else { " " })
        .then(ColourRole::Faint, "─".repeat((length - behind).into()));
    canvas.row(area, &rail.join(metres).join(gauges));
}

pub fn guardian<'a>(cx: &ScreenContext<'a>) -> Option<&'a Enemy> {
    let named = cx.view().mine.guardian.map(|(id, _)| id);
    cx.view().enemies.iter().find(|enemy| enemy.kind.is_boss() || Some(enemy.id) == named)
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

/// `aside` shows at the right, while there is room.
pub fn draw_vitals(canvas: &mut Canvas, area: Rect, aside: TextRow, cx: &ScreenContext) {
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
    let hurt = fresh_hurt(hero, cx.view().progress.now);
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
    let first = if first.width() + aside.width() < area.width { first.spread(aside, area.width) } else { first };
    canvas.rows(area, &[first, if hero.is_down() { TextRow::default() } else { kit(hero, area.width, cx) }]);
}

fn effect_colour(effect: Effect) -> ColourRole {
    match effect {
        Effect::Burning => ColourRole::Ember,
        Effect::Slowed => ColourRole::Violet,
        Effect::Shielded => ColourRole::Cold,
        Effect::Hasted => ColourRole::Good,
        Effect::Taunting | Effect::Keen => ColourRole::Gold,
    }
}

/// How many words the line of abilities and items has room for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum KitWording {
    Full,
    /// No "ready".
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
        (None, _) => return None,
        (Some(title), KitWording::Full) => chip(ColourRole::Cold, name).then(ColourRole::Text, format!(" {title}")),
        (Some(title), KitWording::Brief) => bold(ColourRole::Cold, name).then(ColourRole::Text, format!(" {title}")),
        (Some(title), _) => bold(ColourRole::Cold, name).then(ColourRole::Text, format!(" {title:.4}")),
    };
    Some(if cx.is_picking { slot.recoloured(ColourRole::Faint) } else { slot })
}

/// What has just hurt this hero.
pub fn fresh_hurt(hero: &Hero, now: GameTime) -> Option<DamageSource> {
    hero.last_hurt.filter(|(_, when)| when.until(now) < HURT_SHOWS).map(|(harm, _)| harm)
}
