//! One player's page of the result: their build, what dealt their damage, and what hurt them.

use super::relics::{self, TITLE_COLUMNS};
use crate::client::damage_sources_name;
use crate::game::{DamageOrigin, Hero, HeroReport};
use crate::ui::paint::{TextRow, bold, labelled, pips, row};
use crate::ui::theme::ColourRole;

pub fn total_dealt(report: &HeroReport) -> u64 {
    report.dealt.iter().map(|&(_, amount)| u64::from(amount)).sum()
}

/// Each source of damage and each relic, with its share and its line.
pub fn page(hero: &Hero, report: &HeroReport, width: u16) -> Vec<TextRow> {
    let dealt = &report.dealt;
    let most = dealt.iter().map(|&(_, amount)| amount).max().unwrap_or(0);
    let harmless = hero.build.ranked().map(|(relic, _)| DamageOrigin::Relic { relic });
    let harmless = harmless.filter(|relic| dealt.iter().all(|(origin, _)| origin != relic)).map(|relic| (relic, 0));
    let sources = dealt.iter().copied().chain(harmless).map(|(origin, amount)| {
        let (title, blurb) = match origin {
            DamageOrigin::Relic { relic } => {
                let rank = hero.build.rank(relic).max(1);
                (relics::title(relic, rank), relic.line(rank))
            }
            DamageOrigin::Weapon => (bold(ColourRole::Text, hero.weapon().title()), String::new()),
            other => (bold(ColourRole::Text, other.title()), String::new()),
        };
        let share = match amount {
            0 => TextRow::default(),
            _ => pips(ColourRole::Ember, amount, most, 6).then(ColourRole::Text, format!("{amount:>7}")),
        };
        title.fitted(TITLE_COLUMNS).join(share.fitted(15)).then(ColourRole::Dim, blurb).cut(width)
    });
    let hurt = (!report.taken.is_empty()).then(|| {
        let worst = report.taken.iter().map(|&(harm, amount)| {
            row(ColourRole::Text, damage_sources_name(harm)).then(ColourRole::Danger, format!(" {amount}"))
        });
        labelled("Hurt most by", TITLE_COLUMNS, TextRow::fitting(worst.take(3), width.saturating_sub(TITLE_COLUMNS)))
    });
    let heading = (!dealt.is_empty()).then(|| row(ColourRole::Dim, "Damage dealt"));
    hurt.into_iter().chain(heading).chain(sources).collect()
}

/// The sources that dealt the most, as percents, on one line.
pub fn damage_line(report: &HeroReport, width: u16) -> TextRow {
    let total = total_dealt(report).max(1);
    let shares = report.dealt.iter().map(|&(origin, amount)| (origin, u64::from(amount) * 100 / total));
    let shares = shares
        .filter(|&(_, percent)| percent > 0)
        .map(|(origin, percent)| row(ColourRole::Text, origin.title()).then(ColourRole::Dim, format!(" {percent}%")));
    TextRow::flowing(shares, width).into_iter().next().unwrap_or_default()
}
