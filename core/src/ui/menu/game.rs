//! The lines that choose a game, and the solo page that consists of them. The host's page has them too.

use strum::{EnumIter, IntoEnumIterator};

use super::data::{GameChoices, MenuChoice, MenuData, MenuGame};
use super::form::{FormKey, WIDTH, about, form_key, line, selector};
use crate::game::{Ability, Class, Difficulty, Dir, MAX_SEATS, Mode, Peril};
use crate::ui::Settings;
use crate::ui::input::{InputEvent, cycled};
use crate::ui::paint::{Dialog, TextRow, counted, key};
use crate::ui::theme::ColourRole;

#[derive(Clone, Copy, PartialEq, Eq, EnumIter)]
pub enum GameFormItem {
    Game,
    Difficulty,
    Peril,
    Bots,
}

impl MenuGame {
    fn title(self) -> &'static str {
        match self {
            Self::Descent => "The Descent",
            Self::Daily => "The daily mine",
            Self::Campaign => "The campaign",
        }
    }

    fn blurb(self) -> &'static str {
        match self {
            Self::Descent => Mode::Descent.blurb(),
            Self::Daily => "Today's Descent, the same for everyone until midnight UTC.",
            Self::Campaign => Mode::Campaign.blurb(),
        }
    }
}

impl GameChoices {
    /// One line, for the title screen.
    pub(super) fn sentence(self) -> String {
        let peril = if self.peril == Peril::default() { String::new() } else { format!(" at peril {}", self.peril) };
        let crew = if self.bots == 0 { "alone".to_owned() } else { format!("with {}", counted(self.bots, "bot")) };
        format!("{}{peril}, {crew}. About 20 minutes.", self.game.title())
    }
}

/// The rule that a peril adds to the one below it.
pub fn added_rule(peril: Peril) -> &'static str {
    peril.rules().last().map_or("No extra rules.", |rule| rule.blurb())
}

impl GameFormItem {
    pub fn change(self, choices: &mut GameChoices, dir: Dir, seats: u8, data: &MenuData) {
        let open_perils = (0..=data.codex.peril_open().level()).map(Peril::from);
        match self {
            Self::Game => choices.game = cycled(MenuGame::iter(), choices.game, dir),
            Self::Difficulty => choices.difficulty = cycled(Difficulty::iter(), choices.difficulty, dir),
            Self::Peril => choices.peril = cycled(open_perils, choices.peril, dir),
            Self::Bots => choices.bots = cycled(0..seats, choices.bots, dir),
        }
    }

    pub fn line(self, choices: GameChoices, is_focused: bool, data: &MenuData) -> TextRow {
        match self {
            Self::Game => line("Game", is_focused, selector(choices.game.title(), is_focused)),
            Self::Difficulty => line("Difficulty", is_focused, selector(choices.difficulty, is_focused)),
            Self::Peril => {
                let is_newest = choices.peril == data.codex.peril_open() && choices.peril != Peril::default();
                let role = if is_newest { ColourRole::Gold } else { ColourRole::Dim };
                let level = selector(choices.peril, is_focused).fitted(7);
                line("Peril", is_focused, level.then(role, added_rule(choices.peril)))
            }
            Self::Bots => line("Bots", is_focused, selector(choices.bots, is_focused)),
        }
    }

    pub fn hint(self, choices: GameChoices, data: &MenuData) -> String {
        let open = data.codex.peril_open();
        match (self, open.next()) {
            (Self::Game, _) => choices.game.blurb().to_owned(),
            (Self::Difficulty, _) => "The mine also scales to the size of the crew.".to_owned(),
            (Self::Bots, _) => "Bots fight beside you, and leave the choices to the players.".to_owned(),
            (Self::Peril, None) => "Each peril adds one rule to those below it. All are open.".to_owned(),
            (Self::Peril, Some(next)) => format!(
                "Each peril adds one rule to those below it. Win at peril {open} to open peril {next}: {}",
                added_rule(next)
            ),
        }
    }
}

/// The class is one of the settings, so it is remembered.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SoloFormItem {
    Game(GameFormItem),
    Class,
}

impl SoloFormItem {
    fn all() -> impl Iterator<Item = Self> {
        GameFormItem::iter().map(Self::Game).chain([Self::Class])
    }
}

pub struct SoloForm {
    focus: SoloFormItem,
}

impl Default for SoloForm {
    fn default() -> Self {
        Self { focus: SoloFormItem::Game(GameFormItem::Game) }
    }
}

/// The first to sit down gets the first class, unless they ask for another.
fn solo_class(settings: &Settings) -> Class {
    settings.class.unwrap_or(Class::Warden)
}

impl SoloForm {
    pub fn handle(
        &mut self,
        event: &InputEvent,
        choices: &mut GameChoices,
        settings: &mut Settings,
        data: &MenuData,
    ) -> Option<MenuChoice> {
        match (form_key(event)?, self.focus) {
            (FormKey::Confirm, _) => return Some(MenuChoice::Solo(*choices)),
            (FormKey::Move(dir), focus) => self.focus = cycled(SoloFormItem::all(), focus, dir),
            (FormKey::Change(dir), SoloFormItem::Game(item)) => item.change(choices, dir, MAX_SEATS, data),
            (FormKey::Change(dir), SoloFormItem::Class) => {
                settings.class = Some(cycled(Class::iter(), solo_class(settings), dir));
                return Some(MenuChoice::Settings(settings.clone()));
            }
        }
        None
    }

    pub fn dialog(&self, choices: GameChoices, settings: &Settings, data: &MenuData) -> Dialog {
        let class = solo_class(settings);
        let rows = SoloFormItem::all().map(|each| match each {
            SoloFormItem::Game(item) => item.line(choices, each == self.focus, data),
            SoloFormItem::Class => line("Class", each == self.focus, selector(class.title(), each == self.focus)),
        });
        let hint = match self.focus {
            SoloFormItem::Game(item) => item.hint(choices, data),
            SoloFormItem::Class => {
                format!("{} Abilities: {}.", class.blurb(), class.abilities().map(Ability::title).join(" and "))
            }
        };
        Dialog::new(ColourRole::Ember, "Set up a solo run", WIDTH)
            .body([TextRow::default()])
            .body(rows)
            .body(about(hint))
            .keys([key("Enter", "start"), key("↑↓", "choose"), key("←→", "change"), key("Esc", "back")])
    }
}
