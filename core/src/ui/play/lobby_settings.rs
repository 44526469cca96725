//! The lobby's mode, difficulty, bots, peril and cart. Everyone sees them, and one player changes them.

use ratatui::layout::Rect;
use strum::IntoEnumIterator;

use super::context::ScreenContext;
use crate::client::SeatView;
use crate::game::{CartKind, Deeds, Difficulty, Dir, Mode, Peril};
use crate::protocol::{LobbyStatus, RunSetting, RunSettingKind};
use crate::ui::input::cycled;
use crate::ui::paint::{Canvas, TextRow, bold, capitalised, cut_top, key, row};
use crate::ui::theme::ColourRole;

/// The cart is no setting until there is a second one, nor privacy in a room that is listed for good.
fn shown(lobby: &LobbyStatus, open: Deeds) -> impl Iterator<Item = RunSettingKind> {
    let has_carts = carts(lobby, open).nth(1).is_some();
    let has_privacy = lobby.chooses_privacy || lobby.settings.private;
    RunSettingKind::iter().filter(move |&kind| match kind {
        RunSettingKind::Cart => has_carts,
        RunSettingKind::Private => has_privacy,
        _ => true,
    })
}

fn carts(lobby: &LobbyStatus, open: Deeds) -> impl Iterator<Item = CartKind> {
    CartKind::iter().filter(move |&cart| cart == lobby.settings.cart || open.opens_cart(cart))
}

/// The settings that this player may change.
fn changeable(seated: &SeatView) -> Vec<RunSettingKind> {
    let lobby = seated.scene.roster.lobby.iter().filter(|lobby| lobby.chooser == Some(seated.seat));
    lobby.flat_map(|lobby| shown(lobby, seated.scene.view.mine.opened).filter(|&kind| lobby.is_open(kind))).collect()
}

/// The focus lapses when its setting is hidden, or another player becomes the chooser.
fn focused(seated: &SeatView, focus: Option<RunSettingKind>) -> Option<RunSettingKind> {
    focus.filter(|kind| changeable(seated).contains(kind))
}

/// Up and down go round the class and the settings. True if the key was taken.
pub fn move_focus(dir: Dir, seated: &SeatView, focus: &mut Option<RunSettingKind>) -> bool {
    let kinds = changeable(seated);
    let is_taken = matches!(dir, Dir::N | Dir::S) && !kinds.is_empty();
    if is_taken {
        *focus = cycled([None].into_iter().chain(kinds.into_iter().map(Some)), focused(seated, *focus), dir);
    }
    is_taken
}

/// The next or previous value of the setting in focus.
pub fn turned(dir: Dir, seated: &SeatView, focus: Option<RunSettingKind>) -> Option<RunSetting> {
    let lobby = seated.scene.roster.lobby.as_ref()?;
    Some(match lobby.settings.get(focused(seated, focus)?) {
        RunSetting::Mode(mode) => RunSetting::Mode(cycled(Mode::iter(), mode, dir)),
        RunSetting::Difficulty(difficulty) => RunSetting::Difficulty(cycled(Difficulty::iter(), difficulty, dir)),
        RunSetting::Bots(bots) => RunSetting::Bots(cycled(0..=lobby.max_bots, bots, dir)),
        RunSetting::Peril(peril) => RunSetting::Peril(cycled(0..=Peril::HIGHEST.level(), peril.level(), dir).into()),
        RunSetting::Cart(cart) => RunSetting::Cart(cycled(carts(lobby, seated.scene.view.mine.opened), cart, dir)),
        RunSetting::Daily(is_daily) => RunSetting::Daily(!is_daily),
        RunSetting::Private(is_private) => RunSetting::Private(!is_private),
    })
}

/// For the footer.
pub fn keys(cx: &ScreenContext) -> Vec<TextRow> {
    match focused(cx.seated, cx.lobby_focus) {
        Some(_) => vec![key("←→", "change"), key("↑↓", "next setting")],
        None if changeable(cx.seated).is_empty() => vec![key("←→", "class")],
        None => vec![key("←→", "class"), key("↑↓", "settings")],
    }
}

/// Takes two lines off the top of `area`, in a lobby.
pub fn draw(canvas: &mut Canvas, area: &mut Rect, cx: &ScreenContext) {
    let Some(lobby) = &cx.roster().lobby else { return };
    let open = cx.view().mine.opened;
    let focus = focused(cx.seated, cx.lobby_focus);
    let cell = |kind, is_narrow| {
        let (label, value) = words(lobby.settings.get(kind));
        let value = if focus == Some(kind) {
            bold(ColourRole::Ember, "‹").bold(ColourRole::Gold, value).bold(ColourRole::Ember, "›")
        } else {
            bold(ColourRole::Text, format!(" {value} "))
        };
        // All but the numbers name themselves.
        let is_bare = is_narrow && !matches!(kind, RunSettingKind::Bots | RunSettingKind::Peril);
        if is_bare { value } else { row(ColourRole::Dim, label).gap(1).join(value) }
    };
    let line = |is_narrow, skipped| shown(lobby, open).skip(skipped).map(move |kind| cell(kind, is_narrow));
    let is_narrow = TextRow::flowing(line(false, 0), area.width).len() > 1;
    // The line scrolls to keep the focus in sight.
    let through_focus =
        focus.and_then(|focus| shown(lobby, open).position(|kind| kind == focus)).map_or(0, |it| it + 1);
    let fits = |&skipped: &usize| {
        TextRow::flowing(line(is_narrow, skipped).take(through_focus - skipped), area.width).len() <= 1
    };
    let skipped = (0..through_focus).find(fits).unwrap_or(0);
    canvas.row(cut_top(area, 1), &TextRow::fitting(line(is_narrow, skipped), area.width).centred());
    let note = match (focus, lobby.chooser) {
        (Some(kind), _) => row(ColourRole::Text, meaning(lobby.settings.get(kind))),
        _ if lobby.settings.daily => row(ColourRole::Gold, meaning(RunSetting::Daily(true))),
        (None, Some(seat)) if seat == cx.seated.seat && lobby.fixed.is_empty() => key("↑↓", "to change these"),
        (None, Some(seat)) if seat == cx.seated.seat => key("↑↓", "to change those that the host has not fixed"),
        (None, Some(seat)) => row(ColourRole::Dim, format!("{} chooses these.", cx.name(seat))),
        (None, None) => TextRow::default(),
    };
    canvas.row(cut_top(area, 1), &note.cut(area.width).centred());
}

fn words(setting: RunSetting) -> (&'static str, String) {
    match setting {
        RunSetting::Mode(mode) => ("Mode", capitalised(mode)),
        RunSetting::Difficulty(difficulty) => ("Difficulty", capitalised(difficulty)),
        RunSetting::Bots(bots) => ("Bots", bots.to_string()),
        RunSetting::Peril(peril) => ("Peril", peril.to_string()),
        RunSetting::Cart(cart) => ("Cart", cart.title().to_owned()),
        RunSetting::Daily(is_daily) => ("Mine", if is_daily { "Daily" } else { "New" }.to_owned()),
        RunSetting::Private(is_private) => ("Room", if is_private { "Private" } else { "Listed" }.to_owned()),
    }
}

fn meaning(setting: RunSetting) -> String {
    match setting {
        RunSetting::Mode(mode) => mode.blurb().to_owned(),
        RunSetting::Difficulty(_) => "The mine also scales to the size of the crew.".to_owned(),
        RunSetting::Bots(_) => "Bots fill seats, and give way to players.".to_owned(),
        RunSetting::Cart(cart) => cart.blurb().to_owned(),
        RunSetting::Daily(true) => "Today's mine and its settings are the same for all.".to_owned(),
        RunSetting::Daily(false) => "A new mine, or today's daily one.".to_owned(),
        RunSetting::Private(true) => "Unlisted. Only its new invite opens it.".to_owned(),
        RunSetting::Private(false) => "Anyone in the hall can join or watch.".to_owned(),
        RunSetting::Peril(peril) => match peril.rules() {
            [] => "Each peril adds one rule that makes the run harder.".to_owned(),
            [only] => only.blurb().to_owned(),
            [.., last] => format!("As peril {}, and: {}", peril.level() - 1, last.blurb()),
        },
    }
}
