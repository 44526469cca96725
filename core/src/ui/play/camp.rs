//! The camp, as one list: your pick, the vote for the next gallery, the shop, and setting off.

use ratatui::layout::Rect;

use super::camp_choice::{CampChoice, on_sale, own_vote};
use super::context::ScreenContext;
use super::{crew, feed, lobby, relics};
use crate::game::{CampState, Gallery, MineState, Purchase};
use crate::ui::map::sprites;
use crate::ui::paint::{Canvas, TextRow, bold, choice, cut_bottom, cut_top, row};
use crate::ui::theme::ColourRole;

/// The columns of a purchase's name.
const NAME: u16 = 13;

enum CampLine {
    Heading(TextRow),
    Choice(CampChoice, TextRow),
    Note(TextRow),
}

pub fn draw(canvas: &mut Canvas, area: Rect, cx: &ScreenContext) {
    let mine = &cx.view().mine;
    let mut area = lobby::page(canvas, area, cx, "Camp");
    let mut sections = vec![pick(cx, area.width)];
    sections.extend(mine.camp.iter().flat_map(|camp| [vote(camp, cx, area.width), shop(mine, cx)]));
    sections.push(vec![CampLine::Choice(CampChoice::Ready, ready(mine, cx))]);
    let crew = TextRow::flowing(crew::readiness_in_brief(cx), area.width);
    let needed = sections.iter().map(Vec::len).sum::<usize>() + crew.len() + 2;
    let is_airy = needed + sections.len() <= area.height.into();
    let lines = sections
        .into_iter()
        .flat_map(|section| is_airy.then(|| CampLine::Note(TextRow::default())).into_iter().chain(section));
    let lines: Vec<_> = lines.collect();

    let explained = explanation(mine, &lines, area.width, cx).wrapped(area.width);
    let explained_rows = if area.width < 76 { 2 } else { 1 };
    let rows = area.height.saturating_sub(crew.len() as u16 + explained_rows).min(lines.len() as u16);
    draw_list(canvas, cut_top(&mut area, rows), lines, cx);
    canvas.rows(cut_top(&mut area, explained_rows), &explained);
    if area.height > cx.crew().count() as u16 {
        return lobby::draw_crew_and_feed(canvas, area, cx);
    }
    canvas.rows(cut_bottom(&mut area, crew.len() as u16), &crew);
    feed::draw(canvas, area, cx);
}

/// Scrolls, where a recap or a notice has left too little room, to keep the cursor and the line after it in sight.
fn draw_list(canvas: &mut Canvas, area: Rect, lines: Vec<CampLine>, cx: &ScreenContext) {
    let cursor = cx.camp.cursor(cx.seated);
    let at = lines.iter().position(|line| matches!(line, CampLine::Choice(choice, _) if *choice == cursor));
    let skipped = (at.unwrap_or(0) + 2).min(lines.len()).saturating_sub(area.height.into());
    let pointer = |this| choice(this == cursor, "");
    for (place, line) in area.rows().zip(lines.into_iter().skip(skipped)) {
        match line {
            CampLine::Heading(title) => canvas.heading(place, title.cut(area.width)),
            CampLine::Choice(this @ CampChoice::Ready, text) => {
                canvas.heading(place, pointer(this).join(text).cut(area.width));
            }
            CampLine::Choice(this, text) => canvas.row(place, &pointer(this).join(text).cut(area.width)),
            CampLine::Note(text) => canvas.row(place, &TextRow::default().gap(2).join(text).cut(area.width)),
        }
    }
}

fn pick(cx: &ScreenContext, width: u16) -> Vec<CampLine> {
    let Some(build) = cx.hero().map(|hero| &hero.build) else { return Vec::new() };
    let Some(offer) = build.offer else {
        let held = TextRow::flowing(relics::titles(build), width.saturating_sub(2));
        let heading = CampLine::Heading(row(ColourRole::Dim, "Your relics"));
        return [heading].into_iter().chain(held.into_iter().take(3).map(CampLine::Note)).collect();
    };
    let choices = offer.into_iter().zip(0..).map(|(relic, place)| {
        let rank = build.next_rank(relic);
        let name = bold(ColourRole::Ember, place + 1)
            .gap(1)
            .join(relics::title(relic, rank))
            .fitted(relics::TITLE_COLUMNS + 2);
        let line = name.then(ColourRole::Text, relic.offer_line(rank));
        let combo = relics::combo(relic, cx, width.saturating_sub(line.width() + 3));
        CampLine::Choice(CampChoice::Relic(place), line.gap(1).join(combo.unwrap_or_default()))
    });
    [CampLine::Heading(relics::offer_heading(build))].into_iter().chain(choices).collect()
}

fn vote(camp: &CampState, cx: &ScreenContext, width: u16) -> Vec<CampLine> {
    let favourite = camp.favourite(cx.view().progress.leader);
    let mut lines = vec![CampLine::Heading(bold(ColourRole::Gold, "Vote for the next gallery"))];
    for (&Gallery { job, ground, twist, reward }, place) in camp.galleries.iter().zip(0..=u8::MAX) {
        let line = bold(ColourRole::Text, job.title()).fitted(10).then(ColourRole::Text, job.blurb());
        let leads = if usize::from(place) == favourite { "✓ next" } else { "" };
        lines.push(CampLine::Choice(CampChoice::Gallery(place), line.gap(2).bold(ColourRole::Good, leads)));
        let prize = row(ColourRole::Dim, format!("  {}, ", ground.title()))
            .then(ColourRole::Violet, twist.title())
            .then(ColourRole::Dim, ". Earns: ")
            .then(ColourRole::Gold, reward.title())
            .fitted(43);
        let voters = camp.votes.iter().filter(|&&(_, chosen)| chosen == place).map(|&(voter, _)| voter);
        let badge = |voter| sprites::hero(voter, voter == cx.seated.seat).row();
        let named = |voter| badge(voter).gap(1).then(ColourRole::Seat(voter), cx.name(voter));
        let in_full = TextRow::fitting(voters.clone().map(named), u16::MAX);
        let fits = prize.width() + in_full.width() + 2 <= width;
        let voters = if fits { in_full } else { TextRow::fitting(voters.map(badge), u16::MAX) };
        lines.push(CampLine::Note(prize.join(voters)));
    }
    lines
}

fn shop(mine: &MineState, cx: &ScreenContext) -> Vec<CampLine> {
    let heading = bold(ColourRole::Gold, "Shop").then(ColourRole::Text, format!(": the crew has {} ore", mine.purse));
    let fitted: Vec<_> = mine.fittings.iter().map(|fitting| fitting.title()).collect();
    let fitted = if fitted.is_empty() { String::new() } else { format!(". On the cart: {}", fitted.join(", ")) };
    let on_sale = on_sale(cx.seated);
    let goods = cx.camp.goods().iter().map(|&purchase| {
        let (title, blurb, gone) = match purchase {
            Purchase::Fitting(fitting) => (fitting.title(), fitting.blurb(), "✓ fitted"),
            Purchase::Repair => ("Repair", "Mends one broken segment of the cart.", "✓ mended"),
            Purchase::Reroll => ("Reroll", "Three other relics for you to pick from.", "no offer"),
        };
        let is_on_sale = on_sale.contains(&purchase);
        let price = if is_on_sale { format!("{:>3} ore", purchase.price()) } else { gone.to_owned() };
        let line = bold(ColourRole::Text, title)
            .fitted(NAME)
            .then(ColourRole::Gold, format!("{price:<9}"))
            .then(ColourRole::Text, blurb);
        let can_buy = is_on_sale && purchase.price() <= mine.purse;
        CampLine::Choice(CampChoice::Buy(purchase), if can_buy { line } else { line.recoloured(ColourRole::Dim) })
    });
    let has_fittings = cx.camp.goods().iter().any(|purchase| matches!(purchase, Purchase::Fitting(_)));
    let sold_out = (!has_fittings).then(|| CampLine::Note(row(ColourRole::Dim, "No fittings are left.")));
    [CampLine::Heading(heading.then(ColourRole::Dim, fitted))].into_iter().chain(sold_out).chain(goods).collect()
}

fn ready(mine: &MineState, cx: &ScreenContext) -> TextRow {
    if cx.is_ready() {
        return lobby::call_to_action(cx, "set off");
    }
    let mut stock = mine.camp.iter().flat_map(|camp| &camp.stock);
    let can_buy = stock.any(|&fitting| Purchase::Fitting(fitting).price() <= mine.purse);
    let unspent = if can_buy { format!("  with {} ore unspent", mine.purse) } else { String::new() };
    bold(ColourRole::Good, "Ready to set off").then(ColourRole::Dim, unspent)
}

/// What the line under the cursor had no room to say.
fn explanation(mine: &MineState, lines: &[CampLine], width: u16, cx: &ScreenContext) -> TextRow {
    let in_full = lines.iter().find_map(|line| match line {
        CampLine::Choice(choice, text) if *choice == cx.camp.cursor(cx.seated) => Some(text.clone().trimmed()),
        _ => None,
    });
    if let Some(text) = in_full.filter(|text| width < 76 && text.width() + 2 > width) {
        return text;
    }
    let dim = |text: &str| row(ColourRole::Dim, text);
    let text = match cx.camp.cursor(cx.seated) {
        CampChoice::Relic(place) => {
            let relic = cx.hero().and_then(|hero| hero.build.offer?.get(usize::from(place)).copied());
            let combo =
                relic.and_then(|relic| Some(relics::title(relic, 1).gap(1).join(relics::combo(relic, cx, u16::MAX)?)));
            combo.unwrap_or_else(|| dim("A relic is yours for the rest of the run."))
        }
        CampChoice::Gallery(place) if own_vote(cx.seated) == Some(place) => {
            dim("You have voted for this. The shop is below, or Enter again skips it.")
        }
        CampChoice::Gallery(place) => {
            let gallery = mine.camp.as_ref().and_then(|camp| camp.galleries.get(usize::from(place)));
            gallery.map(|it| dim(&format!("{} {}", it.twist.blurb(), it.reward.blurb()))).unwrap_or_default()
        }
        CampChoice::Buy(_) | CampChoice::Ready if cx.is_solo() => dim("Picks and ore that you do not use carry over."),
        CampChoice::Buy(_) => dim("The ore is the whole crew's, and anyone can spend it."),
        CampChoice::Ready => dim("The crew sets off when everyone is ready. Picks and ore carry over."),
    };
    row(ColourRole::Cold, "? ").join(text)
}
