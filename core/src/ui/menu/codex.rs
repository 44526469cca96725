//! The codex: the enemies, relics, sites and fittings that this player has met.

use strum::{Display, EnumIter, IntoEnumIterator};

use super::form::{FormKey, form_key};
use crate::client::{Codex, CodexEntry};
use crate::game::{EnemyRank, Relic, RelicOrigin};
use crate::ui::input::{InputEvent, cycled, turned};
use crate::ui::map::sprites;
use crate::ui::paint::{Dialog, TextRow, bold, chip, choice, key, labelled, row};
use crate::ui::theme::ColourRole;

const WIDTH: u16 = 78;
const TEXT_WIDTH: u16 = WIDTH - 4;
const TITLE_WIDTH: u16 = 19;
const LIST_LINES: usize = 12;
const DETAIL_LINES: usize = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq, Display, EnumIter)]
enum CodexSection {
    #[default]
    Enemies,
    Relics,
    Sites,
    Fittings,
}

impl CodexSection {
    fn of(entry: CodexEntry) -> Self {
        match entry {
            CodexEntry::Enemy(_) => Self::Enemies,
            CodexEntry::Relic(_) => Self::Relics,
            CodexEntry::Site(_) => Self::Sites,
            CodexEntry::Fitting(_) => Self::Fittings,
        }
    }

    fn entries(self) -> impl Iterator<Item = CodexEntry> {
        CodexEntry::all().filter(move |&entry| Self::of(entry) == self)
    }

    /// In alphabetical order, so that one is easy to find.
    fn met(self, codex: &Codex) -> Vec<CodexEntry> {
        let mut met: Vec<_> = self.entries().filter(|entry| codex.met.contains(entry)).collect();
        met.sort_by_key(|&entry| words(entry).0);
        met
    }

    fn where_to_look(self) -> &'static str {
        match self {
            Self::Enemies => "Deeper galleries have stranger things in them.",
            Self::Relics => "Geodes and sites hold them.",
            Self::Sites => "Look down the side passages.",
            Self::Fittings => "Each camp has a few for sale.",
        }
    }
}

#[derive(Default)]
pub struct CodexPage {
    section: CodexSection,
    cursor: usize,
}

impl CodexPage {
    pub fn handle(&mut self, event: &InputEvent, codex: &Codex) {
        match form_key(event) {
            Some(FormKey::Move(dir)) => self.cursor = turned(self.cursor, self.section.met(codex).len(), dir),
            Some(FormKey::Change(dir)) => {
                *self = Self { section: cycled(CodexSection::iter(), self.section, dir), cursor: 0 }
            }
            Some(FormKey::Confirm) | None => {}
        }
    }

    pub fn dialog(&self, codex: &Codex) -> Dialog {
        let met = self.section.met(codex);
        let mut details = met.get(self.cursor).map(|&entry| details(entry, codex)).unwrap_or_default();
        details.resize(DETAIL_LINES, TextRow::default());
        Dialog::new(ColourRole::Ember, format!("Codex, {}", progress(codex)), WIDTH)
            .body([self.tabs(codex), TextRow::default()])
            .body(self.list(&met))
            .body([TextRow::default()])
            .body(details.into_iter().map(|line| line.cut(TEXT_WIDTH)))
            .keys([key("←→", "page"), key("↑↓", "choose"), key("Esc", "back")])
    }

    fn tabs(&self, codex: &Codex) -> TextRow {
        CodexSection::iter().fold(TextRow::default(), |tabs, section| {
            let label = format!("{section} {}/{}", section.met(codex).len(), section.entries().count());
            let tab = match section == self.section {
                true => chip(ColourRole::Ember, label),
                false => row(ColourRole::Dim, format!(" {label} ")),
            };
            tabs.join(tab).gap(2)
        })
    }

    /// Always the same number of lines. The last of the list says how many are left to meet.
    fn list(&self, met: &[CodexEntry]) -> Vec<TextRow> {
        let entries = met.iter().enumerate().map(|(place, &entry)| {
            let (title, blurb) = words(entry);
            let role = if place == self.cursor { ColourRole::Text } else { ColourRole::Dim };
            choice(place == self.cursor, title)
                .fitted(TITLE_WIDTH)
                .join(symbol(entry))
                .then(role, blurb)
                .cut(TEXT_WIDTH)
        });
        let ending = match self.section.entries().count() - met.len() {
            0 => bold(ColourRole::Good, "  You have met them all."),
            left => row(ColourRole::Cold, format!("  {left} still to meet. {}", self.section.where_to_look())),
        };
        let first = self.cursor.saturating_sub(LIST_LINES / 2).min((met.len() + 1).saturating_sub(LIST_LINES));
        entries.chain([ending]).skip(first).chain(std::iter::repeat(TextRow::default())).take(LIST_LINES).collect()
    }
}

/// "12 of 54".
pub fn progress(codex: &Codex) -> String {
    let met = CodexEntry::all().filter(|entry| codex.met.contains(entry));
    format!("{} of {}", met.count(), CodexEntry::all().count())
}

/// Its title and its line.
fn words(entry: CodexEntry) -> (&'static str, String) {
    match entry {
        CodexEntry::Enemy(enemy) => (enemy.title(), enemy.blurb().to_owned()),
        CodexEntry::Relic(relic) => (relic.title(), relic.line(1)),
        CodexEntry::Site(site) => (site.title(), site.blurb().to_owned()),
        CodexEntry::Fitting(fitting) => (fitting.title(), fitting.blurb().to_owned()),
    }
}

/// How it looks in the mine. Relics are not drawn there.
fn symbol(entry: CodexEntry) -> TextRow {
    let sprite = match entry {
        CodexEntry::Enemy(enemy) => sprites::enemy(enemy),
        CodexEntry::Site(site) => sprites::site(site),
        CodexEntry::Fitting(fitting) => sprites::fitting(fitting),
        CodexEntry::Relic(_) => return TextRow::default(),
    };
    sprite.row().gap(1)
}

fn details(entry: CodexEntry, codex: &Codex) -> Vec<TextRow> {
    let (kind, facts) = match entry {
        CodexEntry::Enemy(enemy) => {
            let rank = match enemy.rank() {
                EnemyRank::Common => "comes in waves",
                EnemyRank::Special => "comes in ones and twos",
                EnemyRank::Elite => "an elite",
                EnemyRank::Boss => "a boss",
            };
            (rank, vec![("Answer", enemy.answer().to_owned()), ("Heard as", enemy.row().cue.to_owned())])
        }
        CodexEntry::Relic(relic) => {
            let titles = |is_paired: &dyn Fn(Relic) -> bool| {
                let known = Relic::iter().filter(|&other| codex.met.contains(&CodexEntry::Relic(other)));
                known.filter(|&other| is_paired(other)).map(Relic::title).collect::<Vec<_>>().join(", ")
            };
            let (kind, fusion) = match relic.row().origin {
                RelicOrigin::Plain => {
                    let fusion = relic
                        .fuses_with()
                        .map(|(other, fusion)| format!("with {}, into {}", other.title(), fusion.title()));
                    ("a relic", fusion.unwrap_or_default())
                }
                RelicOrigin::Cursed => ("a cursed relic, from shrines", String::new()),
                RelicOrigin::Fusion([one, other], _) => ("a fusion", format!("{} and {}", one.title(), other.title())),
            };
            let feeds =
                [("Feeds", titles(&|other| relic.feeds(other))), ("Fed by", titles(&|other| other.feeds(relic)))];
            (kind, [("Fuses", fusion)].into_iter().chain(feeds).collect())
        }
        CodexEntry::Site(site) => {
            ("a site", vec![("Work", format!("{}: {} s", site.row().verb, site.row().work_seconds))])
        }
        CodexEntry::Fitting(fitting) => {
            ("a fitting for the cart", vec![("Price", format!("{} ore", fitting.row().price))])
        }
    };
    let heading = bold(ColourRole::Gold, words(entry).0).then(ColourRole::Dim, format!(", {kind}"));
    let facts = facts.into_iter().filter(|(_, text)| !text.is_empty());
    [heading].into_iter().chain(facts.map(|(label, text)| labelled(label, 10, row(ColourRole::Text, text)))).collect()
}
