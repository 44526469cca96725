//! The Descent on the map, mostly in the smallest terminal and without colour, where glyphs must say it all.

use std::collections::BTreeSet;

use emberline::client::{LineTone, SeatView};
use emberline::game::*;
use emberline::protocol::{EventKind, EventSeq};
use emberline::ui::{ColourMode, PlayerRole, Settings};
use ratatui::layout::Rect;
use strum::IntoEnumIterator;

use crate::catalogue::*;
use crate::map_scenes::*;
use crate::mine::Watcher;
use crate::scenes::*;

const SPOT: Pos = Pos::new(29, 8);

fn map_of(change: impl FnOnce(&mut SeatView)) -> String {
    Watcher::without_colour(quiet_mine(change)).small_map(0)
}

fn assert_all_differ(maps: impl Iterator<Item = String>) {
    let mut seen = BTreeSet::from([map_of(|_| {})]);
    for map in maps {
        assert!(seen.insert(map.clone()), "this is drawn for two things:\n{map}");
    }
}

fn with_enemy(enemy: Enemy) -> String {
    map_of(|seated| seated.scene.view.enemies.push(enemy))
}

#[test]
fn the_showcase_holds_without_colour() {
    for (name, state) in showcase() {
        insta::assert_snapshot!(name, Watcher::without_colour(state).small_map(0));
    }
}

#[test]
fn every_symbol_has_a_stand_in_in_ascii_and_keeps_to_each_colour_mode() {
    for (name, state) in showcase() {
        for colour in [ColourMode::TrueColor, ColourMode::Indexed, ColourMode::Basic, ColourMode::None] {
            let frame = |ascii| {
                Watcher::with(Settings { colour, ascii, ..Settings::default() }, state.clone())
                    .frame_of(Rect::new(0, 0, 160, 48), 0)
            };
            let unknown = |ascii| lines(&frame(ascii)).concat().matches('?').count();
            assert_eq!(unknown(true), unknown(false), "{name} in {colour}");
            let is_rgb = |cell: &ratatui::buffer::Cell| matches!(cell.bg, ratatui::style::Color::Rgb(..));
            assert_eq!(frame(false).content.iter().any(is_rgb), colour == ColourMode::TrueColor, "{name} in {colour}");
        }
    }
}

#[test]
fn every_enemy_status_and_facing_looks_different() {
    let plain = |kind| Enemy::new(EntityId(1), kind, SPOT, 100);
    let statuses = EnemyStatus::iter()
        .map(|status| Enemy { statuses: [status].into_iter().collect(), ..plain(EnemyKind::Crawler) });
    let shields = Dir::ALL.map(|dir| Enemy { facing: Some(dir), ..plain(EnemyKind::Shieldback) });
    assert_all_differ(EnemyKind::iter().map(plain).chain(statuses).chain(shields).map(with_enemy));
}

#[test]
fn every_throttle_fitting_and_state_of_a_hero_looks_different() {
    let throttles =
        [Throttle::Banked, Throttle::Stoked].map(|throttle| map_of(|seated| view_of(seated).mine.throttle = throttle));
    let fittings = Fitting::iter().map(|fitting| map_of(|seated| view_of(seated).mine.fittings.push(fitting)));
    let others = [
        map_of(|seated| view_of(seated).mine.miners = 1),
        map_of(|seated| seated.scene.view.cart.coal_percent = 0),
        map_of(|seated| seated.scene.view.heroes[2].life = Life::Dead),
    ];
    assert_all_differ(throttles.into_iter().chain(fittings).chain(others));
}

#[test]
fn a_dead_hero_rides_with_the_cart() {
    let map = map_of(|seated| seated.scene.view.heroes[3].life = Life::Dead);
    assert!(map.contains("~4▙▟") && !map.contains("×4"), "{map}");
}

#[test]
fn a_site_is_drawn_and_listed_until_it_is_used() {
    let screen = |site: Option<Site>| {
        let state = quiet_mine(|seated| {
            view_of(seated).sites.extend(site);
        });
        Screen::Play(PlayerRole::Guest, state, "").text(160, 48)
    };
    let vault = Site { id: EntityId(1), kind: SiteKind::Vault, pos: SPOT, is_used: false };
    let (fresh, used) = (screen(Some(vault)), screen(Some(Site { is_used: true, ..vault })));
    assert!(fresh.contains("█★v█") && fresh.contains("★v Vault"), "{fresh}");
    assert!(used.contains("_v") && !used.contains("★v"), "{used}");
}

#[test]
fn work_on_a_site_shows_its_progress() {
    let map = map_of(|seated| {
        view_of(seated).sites.push(Site { id: EntityId(1), kind: SiteKind::Seam, pos: SPOT, is_used: false });
        let doing = Interaction::WorkSite { site: SiteKind::Seam };
        seated.scene.view.heroes[1].task =
            Some(InteractionProgress { doing, began: GameTime(TIME.0 - 50), done_at: TIME + 50 });
    });
    assert!(map.contains("███░░░"), "{map}");
}

#[test]
fn every_flash_is_seen_and_none_hides_a_creature_or_a_telegraph() {
    let scene = |flash: Option<Flash>| {
        let map = map_of(|seated| {
            let fight = fight().seated.unwrap().scene.view;
            (seated.scene.view.enemies, seated.scene.view.warnings) = (fight.enemies, fight.warnings);
            view_of(seated).flashes.extend(flash);
        });
        (["╱╱", "MM", "><", "@"].map(|glyphs| map.matches(glyphs).count()), map)
    };
    let (counts, before) = scene(None);
    for look in FlashLook::iter() {
        let beam = Flash { reaches: vec![Pos::new(26, 4)], ..flash_at(1, look, Pos::new(26, 11), 0) };
        for flash in [flash_at(1, look, Pos::new(28, 11), 0), flash_at(1, look, Pos::new(27, 8), 3), beam] {
            let (shown, map) = scene(Some(flash));
            assert!(shown == counts && map != before, "{look}:\n{map}");
        }
    }
}

#[test]
fn a_sound_is_pointed_to_until_its_maker_is_seen() {
    let (kind, pos) = (EnemyKind::Brute, Pos::new(48, 11));
    let mut ana = Watcher::without_colour(quiet_mine(|_| {}));
    ana.small_map(0);
    ana.next_tick(|_| {});
    let mut line = told(0, LineTone::Danger, "");
    (line.event.seq, line.event.what) = (EventSeq(9), EventKind::Game(GameEventKind::EnemyHeard { enemy: kind, pos }));
    line.event.tick.0 += 1;
    ana.state.feed.push_back(line);
    assert!(ana.small_map(50).lines().any(|line| line.contains(kind.row().cue) && line.ends_with('→')));
    ana.next_tick(|seated| seated.scene.view.enemies.push(Enemy::new(EntityId(1), kind, pos, 100)));
    assert!(!ana.small_map(100).contains(kind.row().cue));
}

#[test]
fn extreme_flashes_and_patches_from_a_host_do_not_stop_the_screen() {
    for edge in [i16::MIN, i16::MAX] {
        let far = Pos::new(edge, edge);
        let state = quiet_mine(|seated| {
            let view = view_of(seated);
            let beam =
                |from, to| Flash { reaches: vec![to; 1000], ..flash_at(u32::MAX, FlashLook::Arc, from, u8::MAX) };
            view.flashes = vec![beam(far, SPOT), beam(SPOT, far), beam(SPOT, SPOT)];
            view.patches.push(Patch { id: EntityId(1), kind: PatchKind::Gas, pos: far, until: None, owner: None });
            view.sites.push(Site { id: EntityId(2), kind: SiteKind::Vault, pos: far, is_used: false });
            (view.mine.miners, view.mine.rally) = (u8::MAX, Some((far, TIME)));
        });
        assert!(Watcher::new(state.clone()).find("@1", 0).is_some());
        assert!(Watcher::without_colour(state).small_map(0).contains("@1"));
    }
}

#[test]
fn in_a_run_that_bots_play_the_whole_crew_is_always_seen() {
    let mut run = BotRun::new(3);
    let mut ana = Watcher::without_colour(run.state.clone());
    let mut fights = 0;
    for tick in 0..1500 {
        let millis = run.step().since(NOW).as_millis() as u64;
        if tick % 8 == 0 {
            ana.state = run.state.clone();
            let map = ana.small_map(millis);
            let scene = &run.state.seated.as_ref().unwrap().scene;
            for member in &scene.roster.members {
                let signs = ["@", "+", "~"].map(|glyph| format!("{glyph}{}", member.seat));
                let is_seen = signs.iter().any(|sign| map.contains(sign));
                assert!(is_seen, "no {} at tick {tick}:\n{map}", member.name);
            }
            fights += usize::from(!scene.view.enemies.is_empty());
        }
    }
    assert!(fights > 10);
}
