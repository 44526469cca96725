//! What a run earned, won or lost: its score, what it opened, and the daily mine's lines.

use super::context::ScreenContext;
use crate::client::{CloseReason, RunRecord};
use crate::game::Map;
use crate::ui::paint::{TextRow, bold, labelled, row};
use crate::ui::theme::ColourRole;

/// The lines after `label`, at most `most` of them.
fn block(label: &str, columns: u16, parts: impl Iterator<Item = TextRow>, width: u16, most: usize) -> Vec<TextRow> {
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    let lines = TextRow::flowing(parts, width.saturating_sub(columns)).into_iter().take(most);
    lines.zip(labels).map(|(line, label)| labelled(label, columns, line)).collect()
}

/// The score and what made it, and then the deeds. Training earns neither.
pub fn score_and_deeds(cx: &ScreenContext, columns: u16, width: u16) -> Vec<TextRow> {
    if Map::is_training(&cx.seated.terrain.name) {
        return Vec::new();
    }
    let mut parts = cx.view().score_parts();
    parts.sort_by_key(|&(_, points)| std::cmp::Reverse(points));
    let parts = parts
        .into_iter()
        .map(|(part, points)| row(ColourRole::Dim, part.title()).gap(1).then(ColourRole::Text, points));
    let total = bold(ColourRole::Gold, format!("{} points:", cx.view().score()));
    let mut rows = block("Score", columns, [total].into_iter().chain(parts), width, 2);
    let Some((before, hero)) = cx.state.feats.zip(cx.hero()).filter(|_| !cx.is_watching()) else { return rows };
    let after = before.with_run(&hero.tally, &hero.build.relics);
    let (done_before, unfinished) = (before.deeds(), after.unfinished());
    let opened = after.deeds().iter().filter(|&deed| !done_before.has(deed));
    rows.extend(block(
        "Opened",
        columns,
        opened.map(|deed| bold(ColourRole::Good, deed.row().opens.words() + ".")),
        width,
        3,
    ));
    let nearly = unfinished.iter().take(2).map(|&deed| {
        let count = format!("{} of {} {}", after.toward(deed), deed.row().goal, deed.row().feat.words());
        row(ColourRole::Text, count)
            .then(ColourRole::Dim, " for ")
            .then(ColourRole::Cold, deed.row().opens.words() + ".")
    });
    let most = if rows.len() > 3 || width < 76 { 1 } else { 2 };
    let is_near = unfinished.first().is_some_and(|&deed| 2 * after.toward(deed) >= deed.row().goal);
    rows.into_iter().chain(block(if is_near { "Nearly" } else { "Next" }, columns, nearly, width, most)).collect()
}

/// They have no label beside them, so that selecting them picks up nothing else.
pub fn daily_lines(cx: &ScreenContext) -> Option<Vec<TextRow>> {
    let lines = RunRecord::of(&CloseReason::RunEnded, Some(cx.seated), None, 0)?.daily_lines()?;
    Some(lines.map(|line| row(ColourRole::Cold, line)).into())
}
