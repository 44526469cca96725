//! Before the run, or before a saved one goes on: classes, the crew, the rules and the invite.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use strum::IntoEnumIterator;

use super::context::{ScreenContext, ViewerState};
use super::hand_over;
use super::{crew, feed, invite, lobby_settings, prompts, recap, watching};
use crate::client::SeatView;
use crate::game::{Ability, Class, Dir, MAX_SEATS, Outcome, Phase, Weapon};
use crate::protocol::{NamedSeat, PlayerRequest, Presence};
use crate::ui::input::{Key, KeyAction, cycled, digit};
use crate::ui::map::pictures::{self, SpritePose};
use crate::ui::paint::{
    Canvas, TextRow, bold, capitalised, centred, chip, columns, counted, cut_bottom, cut_left, cut_top, inset,
    labelled, row,
};
use crate::ui::scenery::{self, CrewPortrait, SceneryCartFire};
use crate::ui::theme::ColourRole;

/// The settings and the classes, at their most compact.
const LEAST_CHOICE_ROWS: usize = 6;

pub fn draw(canvas: &mut Canvas, area: Rect, cx: &ScreenContext) {
    let is_new = cx.view().progress.phase == Phase::Lobby;
    let title = match cx.roster().is_paused_by_vote {
        _ if is_new => "Lobby",
        true => "Paused",
        false => "Saved run",
    };
    let mut area = page(canvas, area, cx, title);
    canvas.row(cut_bottom(&mut area, 1), &call_to_action(cx, if is_new { "start" } else { "go on" }).centred());
    let wrapped = if area.width < 76 { 2 } else { 0 };
    let room = usize::from(area.height).saturating_sub(cx.crew().count() + LEAST_CHOICE_ROWS + wrapped);
    // The help has these too, so on a narrow screen the first give way to the crew.
    let all = facts(cx, area.width);
    let from = |first: usize| TextRow::wrap_all(all[first..].iter().cloned(), area.width);
    let last = if area.width < 76 { all.len().saturating_sub(2) } else { 0 };
    let mut facts = (0..last).map(from).find(|rows| rows.len() <= room).unwrap_or_else(|| from(last));
    let ssh = TextRow::wrap_all(cx.ssh.iter().flat_map(|hint| hint.rows(cx.seated, area.width)), area.width);
    let brief = TextRow::wrap_all(cx.ssh.iter().flat_map(|hint| hint.brief_rows()), area.width);
    let fitting = [ssh, brief].into_iter().find(|rows| facts.len() + rows.len() <= room);
    facts.extend(fitting.unwrap_or_default());
    canvas.rows(cut_bottom(&mut area, facts.len() as u16), &facts);
    if let Some(hero) = cx.hero().filter(|_| is_new) {
        lobby_settings::draw(canvas, &mut area, cx);
        let spare = area.height.saturating_sub((cx.crew().count() + expected(cx).len()) as u16);
        draw_classes(canvas, &mut area, cx, hero.weapon(), spare);
    } else {
        let clocks = if cx.is_solo() { "" } else { " No clock runs until the crew starts." };
        canvas.flow(&mut area, [row(ColourRole::Text, format!("The run is as you left it.{clocks}"))]);
    }
    draw_crew_and_feed(canvas, area, cx);
}

/// The keys that choose a class and a weapon, here and in a briefing, and those of the settings.
pub fn press(key: Key, seated: &SeatView, viewer: &mut ViewerState) -> Option<PlayerRequest> {
    let scene = &seated.scene;
    let weapon = match scene.roster.member(seated.seat)?.briefing {
        Some(briefing) => briefing.weapon,
        None => scene.view.hero(seated.seat).filter(|_| scene.view.progress.phase == Phase::Lobby)?.weapon(),
    };
    let class = weapon.row().class;
    if key.0 == KeyCode::Tab {
        let choices = class.weapons().filter(|&it| it == weapon || scene.view.mine.opened.opens_weapon(it));
        return Some(PlayerRequest::Weapon(cycled(choices, weapon, Dir::E)));
    }
    if let Some(place) = digit(key) {
        return Class::iter().nth(place).map(PlayerRequest::Class);
    }
    let dir = viewer.settings.keys.navigation(key)?;
    if lobby_settings::move_focus(dir, seated, &mut viewer.lobby_focus) {
        return None;
    }
    let setting = lobby_settings::turned(dir, seated, viewer.lobby_focus);
    Some(setting.map_or_else(|| PlayerRequest::Class(cycled(Class::iter(), class, dir)), PlayerRequest::Set))
}

fn expected<'a>(cx: &ScreenContext<'a>) -> &'a [NamedSeat] {
    cx.roster().lobby.as_ref().and_then(|lobby| lobby.expected.chunks(MAX_SEATS.into()).next()).unwrap_or_default()
}

/// Draws what the screens between fights share, and returns the room left for the rest.
pub fn page(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext, title: &str) -> Rect {
    recap::draw(canvas, &mut area, cx);
    prompts::draw_notices(canvas, &mut area, cx);
    if area.height >= 42 {
        draw_banner(canvas, cut_top(&mut area, 13), cx);
        area = centred(area, 112, 30);
    }
    let mut area = inset(centred(area, 112, area.height), 1, 0);
    let progress = &cx.view().progress;
    let place = format!("{}  ·  {}", cx.seated.terrain.name, capitalised(progress.difficulty));
    canvas.heading(
        cut_top(&mut area, 1),
        chip(ColourRole::Ember, title).gap(1).then(ColourRole::Dim, place).cut(area.width),
    );
    area
}

fn draw_banner(canvas: &mut Canvas, area: Rect, cx: &ScreenContext) {
    let phase = cx.view().progress.phase;
    let is_lost = matches!(phase, Phase::Ended(outcome) if outcome != Outcome::Won);
    let portraits = cx.crew().filter_map(|member| {
        let class = member.briefing.map_or(cx.view().hero(member.seat)?.class, |briefing| briefing.class);
        Some(CrewPortrait {
            picture: if phase == Phase::Ended(Outcome::CrewFell) { pictures::FALLEN } else { pictures::hero(class) },
            role: ColourRole::Seat(member.seat),
            pose: SpritePose {
                is_unlit: is_lost || matches!(member.presence, Presence::Away(_)),
                ..SpritePose::default()
            },
            name: bold(ColourRole::Seat(member.seat), &member.name),
        })
    });
    let fire = if is_lost { SceneryCartFire::Out } else { SceneryCartFire::Burning };
    scenery::draw_banner(canvas, area, fire, &portraits.collect::<Vec<_>>(), cx.now);
}

/// The crew, with the feed beside it or beneath.
pub fn draw_crew_and_feed(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext) {
    let count = (cx.crew().count() + expected(cx).len()) as u16;
    let gap = u16::from(area.height > count + 3);
    cut_top(&mut area, gap);
    let is_wide = area.width >= 76;
    let mut list = if is_wide { cut_left(&mut area, 48) } else { cut_top(&mut area, count + 1) };
    if list.height > count {
        let seats = if cx.is_solo() { String::new() } else { format!(": {count} of {}", cx.roster().capacity) };
        canvas.heading(
            cut_top(&mut list, 1),
            row(ColourRole::Dim, format!("Crew{seats}"))
                .join(watching::in_brief(cx))
                .join(hand_over::in_brief(cx))
                .cut(list.width),
        );
    }
    let lingering = expected(cx).iter().map(|NamedSeat { seat, name }| {
        let who = row(ColourRole::Dim, format!("{seat:<2} {name}"));
        who.spread(row(ColourRole::Dim, "expected from the last run").fitted(28), list.width)
    });
    canvas.rows(list, &crew::readiness(cx, list.width).into_iter().chain(lingering).collect::<Vec<_>>());
    if is_wide {
        cut_left(&mut area, 2);
        canvas.heading(cut_top(&mut area, 1), row(ColourRole::Dim, "Events"));
    }
    feed::draw(canvas, area, cx);
}

pub fn call_to_action(cx: &ScreenContext, verb: &str) -> TextRow {
    let players = cx.crew().filter(|member| member.presence != Presence::Bot).count();
    let awaited = cx.roster().autostart.map(|wanted| usize::from(wanted).saturating_sub(players));
    let unready = cx.crew().filter(|member| member.presence == Presence::Connected && !member.ready);
    let unready: Vec<_> = unready.map(|member| &*member.name).chain(expected(cx).iter().map(|it| &*it.name)).collect();
    match awaited.filter(|&more| more > 0 && cx.view().progress.phase == Phase::Lobby) {
        Some(more) => bold(ColourRole::Gold, format!("The run starts with {}.", counted(more as u64, "more player"))),
        None if !cx.is_ready() => {
            chip(ColourRole::Gold, "Enter").bold(ColourRole::Gold, format!(" when you are ready to {verb}"))
        }
        None if unready.is_empty() => bold(ColourRole::Good, "You are ready."),
        None => bold(ColourRole::Good, "You are ready. ")
            .then(ColourRole::Text, format!("Waiting for {}.", unready.join(", "))),
    }
}

fn facts(cx: &ScreenContext, width: u16) -> Vec<TextRow> {
    if cx.is_solo() {
        return vec![
            row(ColourRole::Dim, "Haul the burning cart along the rail to the lift, and keep its fire fed.").centred(),
        ];
    }
    let rules = labelled("Rules", 7, row(ColourRole::Text, cx.roster().rules.sentence()));
    let backup = hand_over::sentence(cx).filter(|_| cx.crew().count() > 1);
    let backup = backup.map(|words| labelled("Backup", 7, row(ColourRole::Text, words)));
    [rules]
        .into_iter()
        .chain(backup)
        .chain([labelled("Code", 7, cx.recovery_code())])
        .chain(invite::rows(cx, width))
        .collect()
}

/// The weapon, after the key that changes it once there is another.
fn weapon_line(weapon: Weapon, width: u16, cx: &ScreenContext) -> TextRow {
    let open = cx.view().mine.opened;
    let closed = weapon.row().class.weapons().filter(|&it| !open.opens_weapon(it)).count();
    let key = if closed < 2 { bold(ColourRole::Ember, "Tab ") } else { TextRow::default() };
    let line = key.bold(ColourRole::Text, weapon.title()).gap(1).then(ColourRole::Dim, weapon.blurb());
    let more = (closed > 0).then(|| row(ColourRole::Faint, format!("Deeds open {closed} more.")));
    let line = line.cut(width.saturating_sub(2));
    TextRow::fitting([line].into_iter().chain(more), width.saturating_sub(2))
}

/// Uses as many of the `spare` lines as it can fill.
pub fn draw_classes(canvas: &mut Canvas, area: &mut Rect, cx: &ScreenContext, weapon: Weapon, spare: u16) {
    let (mine, armed) = (weapon.row().class, weapon_line(weapon, area.width, cx));
    let ability = |(command, ability): (KeyAction, Ability)| {
        let name = bold(ColourRole::Ember, cx.keys.name(command)).gap(1).bold(ColourRole::Text, ability.title());
        name.gap(1).then(ColourRole::Dim, ability.blurb()).hanging(2)
    };
    let abilities = |class: Class| KeyAction::ABILITIES.into_iter().zip(class.abilities()).map(ability);
    let title = |class: Class, number: u8| match format!("{number} {}", class.title()) {
        title if class == mine => chip(ColourRole::Ember, title),
        title => row(ColourRole::Text, title),
    };
    if spare < 9 || area.width < 76 {
        let tabs = TextRow::fitting(Class::iter().zip(1..).map(|(class, number)| title(class, number)), area.width);
        return canvas.flow(area, [tabs, armed].into_iter().chain(abilities(mine)));
    }
    let is_full = spare >= 16 && area.width >= 104;
    cut_top(area, is_full.into());
    let cards = columns(cut_top(area, if is_full { 12 } else { 5 }), 4);
    for ((class, number), card) in Class::iter().zip(1..).zip(cards) {
        let mut inner =
            canvas.frame(card, if class == mine { ColourRole::Ember } else { ColourRole::Faint }, title(class, number));
        if !is_full {
            inner = inset(card, 1, 1);
        }
        let blurb = row(if class == mine { ColourRole::Text } else { ColourRole::Dim }, class.blurb());
        canvas.flow(&mut cut_top(&mut inner, 3), [if is_full { blurb } else { blurb.centred() }]);
        canvas.flow(&mut inner, abilities(class));
    }
    canvas.flow(area, [TextRow::default().gap(2).join(armed)]);
    if !is_full {
        canvas.flow(area, abilities(mine).map(|line| TextRow::default().gap(2).join(line)));
    }
}

/// The lobby and the camp, whose choices are not a watcher's to make.
pub fn draw_for_watcher(canvas: &mut Canvas, area: Rect, cx: &ScreenContext) {
    let (title, words) = match cx.view().progress.phase {
        Phase::Lobby => ("Lobby", "The crew is choosing its classes, and getting ready."),
        Phase::Camp => ("Camp", "The crew is picking relics, shopping and choosing its next gallery."),
        _ => ("Paused", "The run goes on when the crew is ready."),
    };
    let mut area = page(canvas, area, cx, title);
    cut_top(&mut area, 1);
    canvas.flow(&mut area, [row(ColourRole::Text, words)]);
    draw_crew_and_feed(canvas, area, cx);
}
