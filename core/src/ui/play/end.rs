//! The result: how the run ended and what to try, each player's part, and its story.

use std::time::Duration;

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::last_seconds::LAST_SECONDS;
use super::replay::{Reel, ReelSource};
use super::{crew, feed, hero_report, lobby, relics, rewards};
use crate::client::{LineTone, abridged, capitalised, damage_sources_name, outcome_sentence};
use crate::game::{HeroReport, HeroStats, Map, Outcome, RunReport, SeatId};
use crate::protocol::{Presence, RosterEntry, TICK};
use crate::ui::input::KeyAction;
use crate::ui::paint::{
    Canvas, TextRow, big, big_halved, bold, chip, clock, cut_bottom, cut_top, labelled, outcome_title, row,
};
use crate::ui::theme::ColourRole;

const LABEL: u16 = 8;
/// Lines that the story gets before any go to lettering.
const STORY_ROWS: u16 = 4;

/// The summary, a page for each of the crew, and the story.
pub fn page_count(cx: &ScreenContext) -> usize {
    cx.crew().count() + 2
}

pub fn draw(canvas: &mut Canvas, area: Rect, cx: &ScreenContext, outcome: Outcome) {
    let mut area = lobby::page(canvas, area, cx, outcome_title(outcome).1);
    if cx.is_live() && !cx.leads_to_descent() && !cx.is_watching() {
        canvas.row(cut_bottom(&mut area, 1), &lobby::call_to_action(cx, "play again").centred());
    }
    let said = cx.state.feed.back().filter(|told| told.tone == LineTone::Chat);
    let said = said.map(|told| feed::line(told).wrapped(area.width)).unwrap_or_default();
    canvas.rows(cut_bottom(&mut area, said.len() as u16), &said);
    // Your own page comes first.
    let mut crew = cx.me().into_iter().chain(cx.crew().filter(|member| member.seat != cx.seated.seat));
    match cx.result_page.checked_sub(1).map(|place| crew.nth(place)) {
        None => draw_summary(canvas, area, cx, outcome),
        Some(Some(member)) => draw_player(canvas, area, cx, member),
        Some(None) => draw_story(canvas, area, cx),
    }
}

fn report<'a>(cx: &ScreenContext<'a>) -> Option<&'a RunReport> {
    cx.roster().report.as_ref()
}

fn report_of<'a>(seat: SeatId, cx: &ScreenContext<'a>) -> Option<&'a HeroReport> {
    report(cx)?.heroes.iter().find(|hero| hero.seat == seat)
}

fn draw_summary(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext, outcome: Outcome) {
    let (role, width) = (outcome_title(outcome).0, area.width.min(78));
    let verdict = vec![bold(role, verdict(outcome, cx)).centred(), totals(cx).centred()];
    let blocks = [
        verdict,
        lessons(outcome, cx, width),
        rewards::score_and_deeds(cx, LABEL, width),
        table(cx, width),
        rewards::daily_lines(cx).filter(|_| !cx.is_watching()).unwrap_or_else(|| your_build(cx, width)),
    ];
    let mut blocks: Vec<_> = blocks.into_iter().map(|block| TextRow::wrap_all(block, width)).collect();
    blocks.retain(|block| !block.is_empty());
    let spare = area.height.saturating_sub(blocks.iter().map(Vec::len).sum::<usize>() as u16 + STORY_ROWS);
    let gaps = blocks.len() as u16;
    let word = if outcome == Outcome::Won { "WON" } else { "LOST" };
    let lettering = match spare.saturating_sub(gaps) {
        6.. => big(word),
        3.. if !canvas.theme.ascii => big_halved(word),
        _ => Vec::new(),
    };
    canvas.flow(&mut area, lettering.into_iter().map(|line| row(role, line).centred()));
    let mut column = Rect { x: area.x + (area.width - width) / 2, width, ..area };
    for block in blocks {
        canvas.flow(&mut column, block);
        cut_top(&mut column, (spare + 1 >= gaps).into());
    }
    draw_story(canvas, column, cx);
}

fn verdict(outcome: Outcome, cx: &ScreenContext) -> String {
    // The report's cause is the boss even when its followers landed the blows.
    let blows = report(cx).and_then(|report| report.last_damage.first().map(|&(source, _)| source).or(report.cause));
    match (outcome, blows.map(|source| capitalised(damage_sources_name(source)))) {
        (Outcome::CrewFell, Some(cause)) => format!("{cause} brought the crew down. The run is lost."),
        (Outcome::CartBroke, Some(cause)) => format!("{cause} broke the cart apart. The run is lost."),
        _ => outcome_sentence(outcome).to_owned(),
    }
}

/// What to try after a loss, or what a win leads to.
fn lessons(outcome: Outcome, cx: &ScreenContext, width: u16) -> Vec<TextRow> {
    if outcome == Outcome::Won {
        return next_challenge(cx).filter(|_| !cx.is_watching()).into_iter().map(TextRow::centred).collect();
    }
    let Some(report) = report(cx) else { return Vec::new() };
    let blows = report.last_damage.iter().filter(|&&(_, percent)| percent >= 5).map(|&(harm, percent)| {
        row(ColourRole::Text, capitalised(damage_sources_name(harm))).then(ColourRole::Danger, format!(" {percent}%"))
    });
    let blows = Some(TextRow::fitting(blows, width.saturating_sub(LABEL))).filter(|blows| !blows.is_blank());
    let answer = report.cause.map(|cause| cause.answer().to_owned());
    let tips = report.advice.iter().map(|&advice| report.sentence(advice)).chain(answer);
    let labels = ["Try"].into_iter().chain(std::iter::repeat(""));
    let tips = tips.zip(labels).map(|(tip, label)| labelled(label, LABEL, row(ColourRole::Cold, tip)));
    let watch = Reel::on_offer(cx)
        .filter(|reel| reel.source == ReelSource::Loss && !cx.is_watching())
        .map(|_| labelled("Watch", LABEL, cx.key(KeyAction::Replay, format!("replays the last {LAST_SECONDS} s"))));
    blows.map(|blows| labelled("Hit by", LABEL, blows)).into_iter().chain(tips).chain(watch).collect()
}

fn next_challenge(cx: &ScreenContext) -> Option<TextRow> {
    if cx.leads_to_descent() {
        let done = bold(ColourRole::Good, "Training done. ").join(chip(ColourRole::Gold, "Enter"));
        return Some(done.then(ColourRole::Text, " starts a real Descent, with three bots."));
    }
    let is_drill = Map::built_in("training").is_some_and(|map| *map.terrain() == cx.seated.terrain);
    if is_drill || Map::is_training(&cx.seated.terrain.name) {
        let next = "For a full run, quit and choose Play solo in the menu.";
        return Some(bold(ColourRole::Good, "Training done. ").then(ColourRole::Text, next));
    }
    let Some(next) = cx.view().peril_won(&cx.seated.terrain)?.next() else {
        return Some(bold(ColourRole::Gold, "That was the highest peril."));
    };
    Some(bold(ColourRole::Gold, format!("Peril {next} is open: ")).then(ColourRole::Text, next.rules().last()?.blurb()))
}

fn totals(cx: &ScreenContext) -> TextRow {
    let (progress, cart) = (&cx.view().progress, &cx.view().cart);
    let lasted: Duration = TICK * progress.now.0;
    let reached = format!("{} of {}, {} m in", u16::from(progress.map) + 1, progress.maps, cart.metres);
    let peril = cx.view().mine.peril;
    let kept = cx.hero().filter(|_| !cx.is_watching()).map(|hero| match hero.tally {
        HeroStats { share, bonus_forfeited: true, .. } => format!("you keep {share} ore, and no bonus"),
        HeroStats { share, bonus, .. } => format!("you keep {} ore", share.saturating_add(bonus)),
    });
    let facts = [
        Some(clock(lasted)),
        Some(format!("gallery {reached}")),
        (peril.level() > 0).then(|| format!("peril {peril}")),
        cx.roster().seed.map(|seed| format!("seed {seed}")),
        kept,
    ];
    row(ColourRole::Dim, facts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
}

/// A heading and a number for each column.
fn figures(tally: &HeroStats, report: &HeroReport) -> [(&'static str, u64); 5] {
    [
        ("Damage", hero_report::total_dealt(report)),
        ("Healing", report.healed.into()),
        ("Rescues", report.rescues.into()),
        ("Kills", tally.kills.into()),
        ("Downs", tally.downs.into()),
    ]
}

fn table(cx: &ScreenContext, width: u16) -> Vec<TextRow> {
    let is_wide = width >= 76;
    let (lead, columns) = if is_wide { (28, 5) } else { (20, 3) };
    let heroes = cx.crew().filter_map(|member| {
        let hero = cx.view().hero(member.seat)?;
        Some((member, hero, figures(&hero.tally, report_of(member.seat, cx)?)))
    });
    let heroes: Vec<_> = heroes.collect();
    let Some((.., first)) = heroes.first() else { return Vec::new() };
    let heads: String = first.iter().take(columns).map(|(head, _)| format!("{head:>8}")).collect();
    let lines = heroes.iter().map(|(member, hero, figures)| {
        let who =
            crew::title(member, cx).fitted(20).then(ColourRole::Dim, if is_wide { hero.class.title() } else { "" });
        let line =
            figures.iter().take(columns).enumerate().fold(who.fitted(lead), |line, (column, &(head, figure))| {
                let is_best =
                    head != "Downs" && figure > 0 && heroes.iter().all(|(.., other)| other[column].1 <= figure);
                let cell = format!("{figure:>8}");
                if is_best { line.bold(ColourRole::Gold, cell) } else { line.then(ColourRole::Text, cell) }
            });
        match member.presence {
            // Closing the link is how a client leaves the result, and a returner's first view may predate the return.
            Presence::Away(absence) if !absence.on_purpose && member.seat != cx.seated.seat => {
                line.bold(ColourRole::Danger, "  away")
            }
            Presence::Connected if member.ready => line.bold(ColourRole::Good, "  ✓ again"),
            _ => line,
        }
    });
    let heads = TextRow::default().gap(lead).then(ColourRole::Dim, heads);
    std::iter::once(heads).chain(lines).map(|line| line.cut(width)).collect()
}

fn your_build(cx: &ScreenContext, width: u16) -> Vec<TextRow> {
    let Some(hero) = cx.hero() else { return Vec::new() };
    let room = width.saturating_sub(LABEL);
    let held = TextRow::flowing(relics::titles(&hero.build), room);
    let labels = ["Relics"].into_iter().chain(std::iter::repeat(""));
    let damage = report_of(hero.seat, cx).filter(|report| !report.dealt.is_empty());
    let damage = damage.map(|report| labelled("Damage", LABEL, hero_report::damage_line(report, room)));
    held.into_iter().zip(labels).map(|(line, label)| labelled(label, LABEL, line)).chain(damage).collect()
}

fn draw_player(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext, member: &RosterEntry) {
    let Some((hero, report)) = cx.view().hero(member.seat).zip(report_of(member.seat, cx)) else { return };
    let rows = hero_report::page(hero, report, area.width);
    let gap = u16::from(rows.len() + 5 <= area.height.into());
    cut_top(&mut area, gap);
    canvas.heading(cut_top(&mut area, 1), crew::title(member, cx).gap(1).then(ColourRole::Dim, hero.class.title()));
    let figures = figures(&hero.tally, report).into_iter();
    let hauled = [("Coal", hero.tally.coal.into()), ("Ore", hero.tally.ore.into())];
    let figures =
        figures.chain(hauled).map(|(head, figure)| row(ColourRole::Dim, head).gap(1).bold(ColourRole::Text, figure));
    canvas.row(cut_top(&mut area, 1 + gap), &TextRow::fitting(figures, area.width));
    canvas.rows(area, &rows);
}

fn draw_story(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext) {
    let story: Vec<_> = cx.state.story.iter().filter(|told| cx.is_news(told)).cloned().collect();
    if story.is_empty() || area.height < 2 {
        return;
    }
    canvas.heading(cut_top(&mut area, 1), row(ColourRole::Dim, "The story"));
    let dated = abridged(&story, area.height.into()).into_iter().map(|told| {
        let when = clock(TICK * cx.state.play_clock.at(told.event.tick).0);
        row(ColourRole::Dim, format!("{when:>5} ")).join(feed::line(told)).cut(area.width)
    });
    canvas.rows(area, &dated.collect::<Vec<_>>());
}
