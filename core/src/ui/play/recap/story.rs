//! Fitting a recap's facts into a few rows.

use crate::client::{RecapFact, RecapTopic, by_topic};
use crate::ui::paint::{TextRow, row};
use crate::ui::theme::ColourRole;

/// `facts` come gravest first. Grave ones may take `most` rows, and the rest only fill up to `usual`.
pub fn rows(facts: &[RecapFact], width: u16, usual: usize, most: usize) -> Vec<TextRow> {
    let (mut shown, mut rows) = (Vec::new(), Vec::new());
    for fact in facts {
        let is_grave = fact.gravity.is_grave();
        let limit = if is_grave { most } else { usual.min(most).max(rows.len()) };
        shown.push(fact);
        let mut wanted: Vec<_> = by_topic(shown.clone()).iter().flat_map(|topic| flow(topic, width)).collect();
        // Topics share rows only when something grave would otherwise be left out.
        if is_grave && wanted.len() > limit {
            wanted = shown
                .iter()
                .fold(TextRow::default(), |all, fact| all.join(sentence(fact, width)).gap(1))
                .wrapped(width);
        }
        match wanted.len() <= limit {
            true => rows = wanted,
            false if is_grave && rows.is_empty() => return wanted.into_iter().take(limit).collect(),
            false if is_grave => break,
            false => _ = shown.pop(),
        }
    }
    rows
}

/// A sentence is broken only if it is longer than a row.
fn flow(facts: &[&RecapFact], width: u16) -> Vec<TextRow> {
    TextRow::wrap_all(TextRow::flowing(facts.iter().map(|fact| sentence(fact, width)), width), width)
}

fn sentence(fact: &RecapFact, width: u16) -> TextRow {
    match fact.gravity.topic() {
        _ if fact.gravity.is_grave() => TextRow::default().bold(ColourRole::Text, &fact.text),
        RecapTopic::Talk => row(ColourRole::Cold, &fact.text).cut(width.saturating_mul(2).saturating_sub(16)),
        _ => row(ColourRole::Text, &fact.text),
    }
}
