//! The lines above and below the map: the objective, the rail, and the player's own state.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use crate::client::objective_sentence;
use crate::game::{Cart, DamageSource, EnemyKind, Hero, TICKS_PER_SECOND};
use crate::ui::input::KeyAction;
use crate::ui::map::{effect_colour, sprites};
use crate::ui::paint::{Canvas, TextRow, bearing, bold, chip, health_colour, meter, pips, row, share};
use crate::ui::theme::ColourRole;

/// How long the cause of a wound is shown as news, in steps.
const HURT_SHOWS: u32 = 4 * TICKS_PER_SECOND;

pub fn draw_objective(canvas: &mut Canvas, area: Rect, cx: &ScreenContext) {
    let progress = &cx.view().progress;
    let goal = progress.waypoint.filter(|goal| goal.steps_to(cx.seated.predicted) > 2);
    let sentence =
        bold(ColourRole::Gold, "◆ ").bold(ColourRole::Text, objective_sentence(&cx.seated.scene, cx.seated.seat));
    let extras = [
        goal.map(|goal| bold(ColourRole::Gold, bearing(cx.seated.predicted, goal))),
        Some(row(ColourRole::Dim, format!("Map {} of {}", u16::from(progress.map) + 1, progress.maps))),
    ];
    let extras = TextRow::fitting(extras.into_iter().flatten(), area.width.saturating_sub(sentence.width() + 2));
    canvas.row(area, &sentence.spread(extras, area.width));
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
        let ore = cart.ore.saturating_add(cx.view().progress.ore_banked);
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

fn kit(hero: &Hero, width: u16, cx: &ScreenContext) -> TextRow {
    let is_narrow = width < 70;
    let abilities = KeyAction::ABILITIES.into_iter().zip(hero.class.abilities()).zip(hero.ability_ready_at);
    let abilities = abilities.map(|((command, ability), ready_at)| {
        let (name, title) = (cx.keys.name(command), format!(" {} ", ability.title()));
        let slot = match cx.seconds_until(ready_at) {
            0 if is_narrow => chip(ColourRole::Ember, name).bold(ColourRole::Text, title),
            0 => chip(ColourRole::Ember, name).bold(ColourRole::Text, title).then(ColourRole::Good, "ready"),
            wait if is_narrow => row(ColourRole::Dim, format!(" {name}  {wait} s")),
            wait => row(ColourRole::Dim, format!(" {name} {title}{wait} s")),
        };
        let least = slot.width().max(if is_narrow { 11 } else { 16 });
        slot.fitted(least)
    });
    let slots = |letters: usize| {
        let items = KeyAction::ITEMS.into_iter().zip(hero.items).filter_map(move |(command, item)| {
            let name = cx.keys.name(command);
            let Some(title) = item.map(|item| format!(" {:.letters$}", item.title())) else {
                return (!is_narrow).then(|| row(ColourRole::Faint, format!(" {name}  empty")));
            };
            Some(
                if is_narrow { bold(ColourRole::Cold, name) } else { chip(ColourRole::Cold, name) }
                    .then(ColourRole::Text, title),
            )
        });
        abilities.clone().chain(items)
    };
    let in_full = slots(width.into());
    let is_crowded = is_narrow && TextRow::fitting(in_full.clone(), u16::MAX).width() > width;
    TextRow::fitting(if is_crowded { slots(4) } else { in_full }, width)
}

/// What has just hurt this hero.
pub fn fresh_hurt(hero: &Hero, cx: &ScreenContext) -> Option<DamageSource> {
    hero.last_hurt.filter(|(_, when)| when.until(cx.view().progress.now) < HURT_SHOWS).map(|(harm, _)| harm)
}

pub fn damage_source_name(harm: DamageSource) -> String {
    match harm {
        DamageSource::Enemy { enemy: enemy @ EnemyKind::Boss } => format!("the {}", enemy.title()),
        DamageSource::Enemy { enemy } => format!("a {}", enemy.title()),
        DamageSource::Fire => "fire".to_owned(),
        DamageSource::Rockfall => "falling rock".to_owned(),
        DamageSource::Gas => "gas".to_owned(),
        DamageSource::Hazard => "a surge of water".to_owned(),
    }
}
