//! The map's symbols in words: all of them for the help, and those nearby for the side panel.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use strum::IntoEnumIterator;

use super::actors::focus;
use super::minimap::RALLY_MARK;
use super::sprites::{self, Pip, Sprite};
use crate::client::SeatView;
use crate::game::{
    AttackArea, EliteTrait, Enemy, EnemyKind, EnemyRank, EnemyStatus, Fitting, PatchKind, Pos, SeatId, SiteKind, View,
};
use crate::ui::paint::{TextRow, bold, capitalised, key, row};
use crate::ui::theme::ColourRole;

const NEAR: u16 = 13;

fn entry(sprite: Sprite, name: &str) -> TextRow {
    sprite.row().gap(1).then(ColourRole::Text, name)
}

/// An entry with its one line, in columns.
fn explained(sprite: Sprite, name: &str, line: &str) -> TextRow {
    entry(sprite, name).fitted(17).then(ColourRole::Dim, line)
}

fn status_name(status: EnemyStatus) -> String {
    if status == EnemyStatus::Laden { "has coal".to_owned() } else { status.to_string() }
}

fn status_entry(status: EnemyStatus) -> TextRow {
    let sprite = sprites::status(status).map_or(sprites::MOUND, |Pip(glyph, role)| Sprite::line([' ', glyph], role));
    entry(sprite, &status_name(status))
}

/// The crew, the ground, loot and fixtures, in entries of at most 15 columns.
pub fn things(seat: SeatId) -> Vec<TextRow> {
    let mut entries = vec![
        entry(sprites::hero(seat, true), "you"),
        entry(sprites::downed(seat), "downed"),
        entry(sprites::CART, "the cart"),
        entry(sprites::DANGER, "about to hit"),
        entry(Sprite::line(['~', '~'], ColourRole::Cold), "water: slow"),
        entry(Sprite::line(['^', '^'], ColourRole::Danger), "embers: burn"),
        entry(Sprite::line([':', ':'], ColourRole::Dim), "chasm"),
    ];
    entries.extend(sprites::every_loot().map(|loot| entry(sprites::loot(loot), &sprites::loot_name(loot))));
    let fixture = |kind| Some(entry(sprites::fixture(kind)?, sprites::fixture_name(kind)));
    entries.extend(sprites::LISTED_FIXTURES.into_iter().filter_map(fixture));
    entries.extend([
        entry(sprites::wisp(seat), "wisp"),
        bold(ColourRole::Cold, "(@)").gap(1).then(ColourRole::Text, "barrier"),
        entry(sprites::MINER, "miner"),
    ]);
    entries.extend(Fitting::iter().map(|fitting| entry(sprites::fitting(fitting), &fitting.title().to_lowercase())));
    entries
}

/// What is drawn over and beside an enemy.
pub fn enemy_signs() -> impl Iterator<Item = TextRow> {
    EnemyStatus::iter().map(status_entry).chain([entry(Sprite::line([' ', '▌'], ColourRole::Text), "its shield")])
}

pub fn traits() -> impl Iterator<Item = TextRow> {
    EliteTrait::iter()
        .map(|elite| bold(sprites::trait_colour(elite), elite.title()).fitted(17).then(ColourRole::Dim, elite.blurb()))
}

/// The enemies of these ranks, the commonest first.
pub fn enemies(ranks: impl RangeBounds<EnemyRank>) -> Vec<TextRow> {
    let mut kinds: Vec<_> = EnemyKind::iter().filter(|kind| ranks.contains(&kind.rank())).collect();
    kinds.sort_by_key(|kind| (kind.rank(), kind.title()));
    kinds.into_iter().map(|kind| explained(sprites::enemy(kind), kind.title(), kind.blurb())).collect()
}

pub fn sites() -> impl Iterator<Item = TextRow> {
    let used = explained(sprites::used_site(SiteKind::Cache), "used up", "Each site can be worked once.");
    SiteKind::iter().map(|kind| explained(sprites::site(kind), kind.title(), kind.blurb())).chain([used])
}

pub fn patches() -> impl Iterator<Item = TextRow> {
    PatchKind::iter().map(|kind| {
        let (name, line) = sprites::patch_words(kind);
        explained(sprites::patch(kind), name, line)
    })
}

/// The marks on the minimap.
pub fn minimap() -> [TextRow; 5] {
    [key("@", "you"), key("■", "cart"), key("◆", "goal"), key(sprites::SITE_MARK, "site"), key(RALLY_MARK, "rally")]
}

/// What is near the player, with the most pressing first, since a small screen has room for only a few.
pub fn nearby(seated: &SeatView) -> Vec<TextRow> {
    let (view, here) = (&seated.scene.view, focus(seated));
    let is_near = |pos: Pos| pos.steps_to(here) <= NEAR;
    let named = |(name, sprite): (String, Sprite)| entry(sprite, &capitalised(name));
    let danger = view.warnings.iter().filter(|warning| warning.harm.is_some()).any(|warning| match warning.area {
        AttackArea::Disc { centre, .. } => is_near(centre),
        AttackArea::Lane { from, to, .. } => is_near(from) || is_near(to),
    });
    let (common, special): (Vec<_>, Vec<_>) = enemy_kinds(view).partition(|enemy| enemy.kind.is_common());
    let sites = view.sites.iter().filter(|site| !site.is_used && is_near(site.pos));
    let fixtures =
        view.fixtures.iter().filter(|fixture| is_near(fixture.pos)).filter_map(|fixture| {
            Some((sprites::fixture_name(fixture.kind).to_owned(), sprites::fixture(fixture.kind)?))
        });
    let loot = view.pickups.iter().filter(|pickup| is_near(pickup.pos));
    let patches = view.patches.iter().filter(|patch| is_near(patch.pos));
    let things: BTreeMap<_, _> = fixtures
        .chain(loot.map(|pickup| (sprites::loot_name(pickup.loot), sprites::loot(pickup.loot))))
        .chain(patches.map(|patch| (sprites::patch_words(patch.kind).0.to_owned(), sprites::patch(patch.kind))))
        .collect();
    let is_seen = |status: &EnemyStatus| view.enemies.iter().any(|enemy| enemy.statuses.has(*status));
    let statuses = EnemyStatus::iter().filter(is_seen).filter_map(|status| {
        let Pip(glyph, role) = sprites::status(status)?;
        Some(bold(role, glyph).gap(1).join(row(ColourRole::Text, capitalised(status_name(status)))))
    });
    let miners = (view.mine.miners > 0).then(|| entry(sprites::MINER, "Miner"));
    let fittings = view.mine.fittings.iter().map(|&fitting| entry(sprites::fitting(fitting), fitting.title()));
    let wagons = fittings.chain(miners).filter(|_| is_near(view.cart.pos));
    (danger.then(|| entry(sprites::DANGER, "Step off!")).into_iter())
        .chain(special.into_iter().map(enemy_entry))
        .chain(sites.map(|site| entry(sprites::site(site.kind), site.kind.title())))
        .chain(common.into_iter().map(enemy_entry))
        .chain(statuses)
        .chain(is_near(view.cart.pos).then(|| entry(sprites::CART, "Cart")))
        .chain(things.into_iter().map(named))
        .chain(wagons)
        .collect()
}

/// One enemy of each kind in sight, the greatest first.
fn enemy_kinds(view: &View) -> impl Iterator<Item = &Enemy> {
    let ranked = view.enemies.iter().map(|enemy| ((std::cmp::Reverse(enemy.kind.rank()), enemy.kind.title()), enemy));
    ranked.collect::<BTreeMap<_, _>>().into_values()
}

fn enemy_entry(enemy: &Enemy) -> TextRow {
    let is_burrowed = enemy.statuses.has(EnemyStatus::Burrowed);
    entry(if is_burrowed { sprites::MOUND } else { sprites::enemy(enemy.kind) }, enemy.kind.title())
}
