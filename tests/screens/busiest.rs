//! Writes the busiest moments of whole runs as a terminal would get them, with what was really there.
//! `docs/readability.py` turns them into pictures, and scores a reader's answers.

use std::fmt::Write;
use std::path::Path;

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use emberline::client::{ClientState, Intent};
use emberline::game::*;
use emberline::protocol::{Moment, PlayerRequest};
use emberline::ui::*;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};
use serde_json::json;

use crate::catalogue::{keys, theme};
use crate::map_scenes::BotRun;

const SIZES: [(u16, u16); 3] = [(80, 24), (120, 36), (160, 48)];
/// The screen is drawn for this many ticks before its picture, so that it has hits and steps under way.
const LEAD_IN: usize = 30;

/// Enemies and marked floor near the player, while they are up and the cart is near too.
fn bustle(view: &View) -> usize {
    let me = &view.heroes[0];
    let enemies = view.enemies.iter().filter(|enemy| enemy.pos.steps_to(me.pos) <= 6);
    let weight: usize = enemies.map(|enemy| 1 + enemy.kind.rank() as usize).sum();
    if me.can_act() && me.pos.steps_to(view.cart.pos) <= 5 { weight + 2 * view.warnings.len() } else { 0 }
}

fn busiest_tick(seed: u64) -> usize {
    let mut run = BotRun::new(seed);
    let each = std::iter::from_fn(|| {
        run.step();
        let view = &run.state.seated.as_ref()?.scene.view;
        (!matches!(view.progress.phase, Phase::Ended(_))).then(|| bustle(view))
    });
    each.take(40 * 60 * 20).enumerate().max_by_key(|&(_, bustle)| bustle).unwrap().0
}

fn escape_codes(buffer: &Buffer) -> String {
    let colour = |base: u8, colour: Color| match colour {
        Color::Rgb(r, g, b) => format!(";{};2;{r};{g};{b}", base + 8),
        Color::Indexed(index) => format!(";{};5;{index}", base + 8),
        Color::Reset => String::new(),
        named => {
            let names = "Black Red Green Yellow Blue Magenta Cyan Gray DarkGray LightRed LightGreen LightYellow \
                         LightBlue LightMagenta LightCyan White";
            let index = names.split(' ').position(|name| name == named.to_string()).unwrap() as u8;
            format!(";{}", base + index % 8 + index / 8 * 60)
        }
    };
    buffer.area.positions().fold(String::new(), |mut codes, at| {
        let cell = &buffer[at];
        let attribute = |wanted, code| if cell.modifier.contains(wanted) { code } else { "" };
        let (bold, reversed) = (attribute(Modifier::BOLD, ";1"), attribute(Modifier::REVERSED, ";7"));
        let (front, back) = (colour(30, cell.fg), colour(40, cell.bg));
        _ = write!(codes, "\x1b[{};{}H\x1b[0{bold}{reversed}{front}{back}m{}", at.y + 1, at.x + 1, cell.symbol());
        codes
    })
}

/// A right-click says which tile a cell shows.
fn tile_at(play: &mut PlayScreen, (column, row): (u16, u16), state: &ClientState, now: Moment) -> Option<Pos> {
    let kind = MouseEventKind::Down(MouseButton::Right);
    match play.handle(InputEvent::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }), state, now)[..]
    {
        [PlayScreenOutput::Intent(Intent::Ask(PlayerRequest::Ping(pos)))] => Some(pos),
        _ => None,
    }
}

fn write_picture(folder: &Path, seed: u64, (width, height): (u16, u16), colour: ColourMode) {
    let (tick, settings) = (busiest_tick(seed), Settings { colour, ..Settings::default() });
    let (mut run, mut buffer) = (BotRun::new(seed), Buffer::empty(Rect::new(0, 0, width, height)));
    let (mut play, area) = (PlayScreen::new(settings.clone(), theme(&settings), PlayerRole::Guest), buffer.area);
    let mut now = Moment::default();
    for at in 0..=tick {
        now = run.step();
        run.state.seated.as_mut().unwrap().scene.view.heroes[0].control = Control::Player;
        if at + LEAD_IN >= tick || at % 40 == 0 {
            play.draw(&mut buffer, area, &run.state, now);
        }
    }
    let seated = run.state.seated.as_ref().unwrap();
    let view = &seated.scene.view;
    let is_safe = |pos: Pos| {
        !matches!(seated.terrain.tile(pos), Tile::Wall | Tile::Chasm | Tile::Embers)
            && view.warnings.iter().all(|mark| mark.harm.is_none() || !mark.area.contains(pos))
            && view.enemies.iter().all(|enemy| enemy.pos.steps_to(pos) > 1)
            && view.fixtures.iter().all(|it| it.pos != pos || it.kind != FixtureKind::Fire && !it.kind.blocks())
    };
    let cells = area.positions().filter_map(|at| {
        let pos = tile_at(&mut play, at.into(), &run.state, now)?;
        Some(json!([at.x, at.y, pos.x, pos.y, is_safe(pos)]))
    });
    let enemies: Vec<_> = view.enemies.iter().map(|it| json!([it.pos.x, it.pos.y, it.kind.rank() as u8])).collect();
    let truth = json!({
        "width": width, "height": height, "screen": escape_codes(&buffer), "cells": cells.collect::<Vec<_>>(),
        "hero": [seated.predicted.x, seated.predicted.y], "cart": [view.cart.pos.x, view.cart.pos.y], "enemies": enemies,
    });
    std::fs::write(folder.join(format!("fight-{seed}-{width}-{colour}.json")), truth.to_string()).unwrap();
    for (page, key) in keys("?→→→→→→").enumerate() {
        play.handle(key, &run.state, now);
        play.draw(&mut buffer, area, &run.state, now);
        let help = json!({ "width": width, "height": height, "screen": escape_codes(&buffer) });
        std::fs::write(folder.join(format!("help-{width}-{colour}-{page}.json")), help.to_string()).unwrap();
    }
}

/// `EMBERLINE_PICTURES` names the folder, and `EMBERLINE_SEED` the first of the 30 seeds.
#[test]
#[ignore = "writes files for a reader to judge"]
fn busiest_moments() {
    let folder = std::path::PathBuf::from(std::env::var("EMBERLINE_PICTURES").unwrap());
    let first: u64 = std::env::var("EMBERLINE_SEED").unwrap().parse().unwrap();
    std::fs::create_dir_all(&folder).unwrap();
    let kinds = SIZES.into_iter().flat_map(|size| [(size, ColourMode::TrueColor), (size, ColourMode::Indexed)]);
    let plain = [((50, 20), ColourMode::TrueColor), ((80, 24), ColourMode::Basic), ((80, 24), ColourMode::None)];
    for (seed, (size, colour)) in (first..).zip(kinds.cycle().take(30).chain(plain)) {
        write_picture(&folder, seed, size, colour);
    }
}
