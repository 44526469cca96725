//! Relics in words: their titles, how they combine, and the lists of those that you hold.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use crate::game::{Build, CartKind, Class, Gallery, Relic, RelicOrigin, Twist};
use crate::ui::input::KeyAction;
use crate::ui::paint::{Canvas, Dialog, TextRow, bold, cut_top, key, row, solid};
use crate::ui::theme::ColourRole;

/// Room for the longest title of a relic or a fitting, and a gap.
pub const TITLE_COLUMNS: u16 = 19;
/// More lines than this, and the side panel's titles are cut short.
const SHELF_ROWS: usize = 7;

pub fn title(relic: Relic, rank: u8) -> TextRow {
    match relic.row().origin {
        RelicOrigin::Plain => bold(ColourRole::Gold, relic.ranked_title(rank)),
        RelicOrigin::Cursed => bold(ColourRole::Violet, relic.title()),
        RelicOrigin::Fusion(..) => solid(ColourRole::Gold, relic.title()),
    }
}

/// The rank that picking it would give you.
pub fn rank_on_offer(relic: Relic, cx: &ScreenContext) -> u8 {
    cx.hero().map_or(1, |hero| hero.build.next_rank(relic))
}

/// The titles of a build, with their ranks.
pub fn titles(build: &Build) -> impl Iterator<Item = TextRow> {
    build.ranked().map(|(relic, rank)| title(relic, rank))
}

/// What picking it would do toward a fusion, in the most words first.
fn fusion_hints(relic: Relic, build: &Build) -> Option<[String; 2]> {
    if let Some([one, other]) = relic.parts() {
        return Some([format!("fuses {} and {}", one.title(), other.title()), "fusion".to_owned()]);
    }
    let (other, fusion) = relic.fuses_with().filter(|_| build.fusion().is_none())?;
    match (build.rank(other), build.next_rank(relic)) {
        (0, 1) | (1.., 3) => None,
        (0, _) => Some([format!("would fuse with {}", other.title()), "can fuse".to_owned()]),
        (2.., 2) => Some([format!("opens the fusion {}", fusion.title()), "fuses".to_owned()]),
        _ => Some([format!("fuses with {}, both at II", other.title()), "can fuse".to_owned()]),
    }
}

pub fn offer_heading(build: &Build) -> TextRow {
    let more = if build.owed > 1 { format!(" (1 of {})", build.owed) } else { String::new() };
    bold(ColourRole::Gold, "Pick a relic").then(ColourRole::Text, more)
}

/// How `relic` would fuse or work with one that you hold, or else a teammate, in the most words that fit in `width`.
pub fn combo(relic: Relic, cx: &ScreenContext, width: u16) -> Option<TextRow> {
    if let Some(hints) = fusion_hints(relic, &cx.hero()?.build) {
        let [long, short] = hints.map(|hint| bold(ColourRole::Good, format!("+ {hint}")));
        return [long, short].into_iter().find(|hint| hint.width() <= width);
    }
    let teammates = cx.view().heroes.iter().filter(|hero| hero.seat != cx.seated.seat && hero.is_on_map());
    let mut held = cx
        .hero()
        .into_iter()
        .chain(teammates)
        .flat_map(|hero| hero.build.relics.iter().map(move |&held| (hero.seat, held)));
    let (holder, other) = held.find(|&(_, held)| relic.feeds(held) || held.feeds(relic))?;
    let verb = if relic.feeds(other) { "feeds" } else { "fed by" };
    let whose = if holder == cx.seated.seat { "your".to_owned() } else { format!("{}'s", cx.name(holder)) };
    let worded = |lead: &str| row(ColourRole::Good, format!("+ {lead}{}", other.title()));
    let mut wordings = [format!("{verb} {whose} "), format!("{verb} ")].into_iter().map(|lead| worded(&lead));
    Some(wordings.find(|line| line.width() <= width).unwrap_or_else(|| worded("").cut(width)))
}

/// The titles of your relics, each lit while it fires. Empty until you hold one.
pub fn shelf(cx: &ScreenContext, width: u16) -> Vec<TextRow> {
    let Some(hero) = cx.hero() else { return Vec::new() };
    let is_firing = |relic| {
        cx.is_live()
            && cx.view().flashes.iter().any(|flash| (flash.seat, flash.relic) == (Some(hero.seat), Some(relic)))
    };
    let flowing = |most: u16| {
        let titles = hero.build.ranked().map(|(relic, rank)| {
            let title = row(ColourRole::Text, relic.ranked_title(rank)).cut(most);
            if is_firing(relic) { title.on(ColourRole::Gold) } else { title }
        });
        TextRow::flowing(titles, width)
    };
    let in_full = flowing(width);
    if in_full.len() <= SHELF_ROWS { in_full } else { flowing(width.saturating_sub(4) / 3) }
}

pub fn draw_shelf(canvas: &mut Canvas, mut area: Rect, shelf: &[TextRow], cx: &ScreenContext) {
    let heading = row(ColourRole::Dim, "Relics  ").join(cx.key(KeyAction::Build, "explains"));
    canvas.heading(cut_top(&mut area, 1), heading);
    canvas.rows(area, shelf);
}

pub fn close_call_line(class: Class) -> String {
    format!("A last-moment dodge doubles the damage of all near. It {}.", class.close_call().0)
}

/// Your weapon and relics, the cart's fittings and this gallery's rules, each with its line. Says whether another page follows.
pub fn draw_build(canvas: &mut Canvas, area: Rect, cx: &ScreenContext, page: usize) -> bool {
    const WIDTH: u16 = 70;
    let mine = &cx.view().mine;
    let entry =
        |title: TextRow, blurb: &str| title.fitted(TITLE_COLUMNS).then(ColourRole::Text, blurb).hanging(TITLE_COLUMNS);
    let mut rows = Vec::new();
    if let Some(hero) = cx.hero() {
        let armed = format!("{} It deals {}, and more with each pick.", hero.weapon().blurb(), hero.weapon_damage());
        rows.push(entry(bold(ColourRole::Text, hero.weapon().title()), &armed));
        rows.push(entry(bold(ColourRole::Text, "Close call"), &close_call_line(hero.class)));
        rows.extend(hero.build.ranked().map(|(relic, rank)| entry(title(relic, rank), &relic.line(rank))));
    }
    let cart = (mine.cart != CartKind::default())
        .then(|| entry(bold(ColourRole::Ember, mine.cart.title()), mine.cart.blurb()));
    let fittings = mine.fittings.iter().map(|fitting| entry(bold(ColourRole::Ember, fitting.title()), fitting.blurb()));
    let Gallery { job, twist, reward, .. } = mine.gallery;
    let job = entry(bold(ColourRole::Text, job.title()), job.blurb());
    let twist = (twist != Twist::Quiet).then(|| entry(bold(ColourRole::Violet, twist.title()), twist.blurb()));
    let reward = entry(bold(ColourRole::Gold, "Reward"), reward.blurb());
    let perils = mine.peril.rules().iter().map(|rule| row(ColourRole::Text, rule.blurb()));
    let sections: [(&str, Vec<TextRow>); 3] = [
        ("On the cart", cart.into_iter().chain(fittings).collect()),
        ("This gallery", [job].into_iter().chain(twist).chain([reward]).filter(|_| mine.camp.is_none()).collect()),
        ("Peril", perils.collect()),
    ];
    for (heading, entries) in sections.into_iter().filter(|(_, entries)| !entries.is_empty()) {
        rows.extend([TextRow::default(), row(ColourRole::Dim, heading)].into_iter().chain(entries));
    }

    let rows = TextRow::wrap_all(rows, WIDTH.min(area.width).saturating_sub(4));
    let mut pages = rows.chunks(area.height.saturating_sub(4).max(1).into());
    let shown = pages.nth(page).unwrap_or_default().to_vec();
    let has_more = pages.next().is_some();
    Dialog::new(ColourRole::Gold, "Your build", WIDTH)
        .body(shown)
        .keys(has_more.then(|| cx.key(KeyAction::Build, "more")))
        .keys([key("Esc", "close")])
        .draw(canvas, area);
    has_more
}
