//! What a late joiner reads before entering a run: where the crew is, what it is doing, and the keys.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::{SshHint, feed, lobby};
use crate::client::objective_sentence;
use crate::game::{Control, Life, Phase};
use crate::protocol::{Briefing, TICK};
use crate::ui::input::KeyAction;
use crate::ui::paint::{Canvas, TextRow, bold, chip, clock, counted, cut_bottom, cut_top, key, labelled, row};
use crate::ui::theme::ColourRole;

const LABEL_WIDTH: u16 = 7;

pub fn draw(canvas: &mut Canvas, area: Rect, cx: &ScreenContext, briefing: Briefing) {
    let mut area = lobby::page(canvas, area, cx, "Joining a run");
    let go = chip(ColourRole::Gold, "Enter").bold(ColourRole::Gold, " when you are ready to go in");
    canvas.row(cut_bottom(&mut area, 1), &go.centred());
    let facts = TextRow::wrap_all(facts(cx, briefing, area.width), area.width);
    let spare = area.height.saturating_sub(facts.len() as u16 + 2);
    if briefing.may_choose_class {
        lobby::draw_classes(canvas, &mut area, cx, briefing.weapon, spare);
    }
    let gap = (area.height > facts.len() as u16).then(TextRow::default);
    canvas.flow(&mut area, gap.into_iter().chain(facts));
    if area.height >= 3 {
        cut_top(&mut area, 1);
        canvas.heading(cut_top(&mut area, 1), row(ColourRole::Dim, "Events"));
        feed::draw(canvas, area, cx);
    }
}

fn facts(cx: &ScreenContext, briefing: Briefing, width: u16) -> Vec<TextRow> {
    let fact = |label, text| labelled(label, LABEL_WIDTH, row(ColourRole::Text, text));
    let mut rows = vec![
        fact("Goal", "Get the burning cart to the lift. You attack by yourself.".to_owned()),
        fact("Where", place(cx)),
        fact("Now", objective_sentence(&cx.seated.scene, cx.seated.seat)),
        labelled("Crew", LABEL_WIDTH, crew(cx)),
        fact("You", character(cx, briefing)),
    ];
    let lines = TextRow::flowing(keys(cx), width.saturating_sub(LABEL_WIDTH));
    rows.extend(
        lines.into_iter().zip(0..).map(|(line, at)| labelled(if at == 0 { "Keys" } else { "" }, LABEL_WIDTH, line)),
    );
    let guest_hint = cx.ssh.filter(|hint| matches!(hint, SshHint::Guest { .. }));
    rows.extend(guest_hint.into_iter().flat_map(|hint| hint.rows(cx.seated, width)));
    rows
}

fn place(cx: &ScreenContext) -> String {
    let (view, progress) = (cx.view(), &cx.view().progress);
    let spot = match progress.phase {
        Phase::Camp => "at camp".to_owned(),
        Phase::Extraction => "at the lift".to_owned(),
        _ => format!("{} m of {}", view.cart.metres, view.cart.route_metres),
    };
    let (number, played) = (u16::from(progress.map) + 1, clock(TICK * progress.now.0));
    format!("Gallery {number} of {}, {spot}, {played} into the run.", progress.maps)
}

fn crew(cx: &ScreenContext) -> TextRow {
    let others = cx.crew().filter(|member| member.seat != cx.seated.seat);
    others.fold(TextRow::default(), |line, member| {
        let class = cx.view().hero(member.seat).map_or("", |hero| hero.class.title());
        let comma = if line.is_blank() { "" } else { ", " };
        let name = bold(ColourRole::Seat(member.seat), &member.name);
        line.then(ColourRole::Dim, comma).join(name).then(ColourRole::Dim, format!(" {class}"))
    })
}

fn character(cx: &ScreenContext, briefing: Briefing) -> String {
    let Some(hero) = cx.hero() else { return String::new() };
    let state = match hero.life {
        Life::Dead => "is dead".to_owned(),
        Life::Down { .. } => "is down".to_owned(),
        _ => format!("has {} of {} health", hero.health, hero.max_health),
    };
    let whose = match (briefing.may_choose_class, hero.control) {
        (true, Control::Bot) => "You take over from a bot, which plays on until you go in.".to_owned(),
        (true, _) => "Nothing can hurt you until you go in, beside the cart.".to_owned(),
        (false, _) => format!("You take over the {} that a player left, who {state}.", hero.class.title()),
    };
    match hero.build.owed {
        0 => whose,
        picks => format!("{whose} You start with {} to make.", counted(u64::from(picks), "pick")),
    }
}

fn keys(cx: &ScreenContext) -> Vec<TextRow> {
    let abilities = KeyAction::ABILITIES.map(|ability| cx.keys.name(ability)).join(" ");
    vec![
        key(cx.keys.move_names(), "move"),
        cx.key(KeyAction::Follow, "follow the cart"),
        cx.key(KeyAction::Interact, "revive, use, pick a relic"),
        key(abilities, "abilities"),
        cx.key(KeyAction::Dodge, "dodge"),
    ]
}
