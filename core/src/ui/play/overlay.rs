//! What a player can open over any screen. A crew's run goes on beneath it.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use strum::IntoEnumIterator;

use super::command::exit_after;
use super::context::ScreenContext;
use super::run_screen::RunScreen;
use super::{PlayScreenOutput, PlayerRole, footer, help, link, recap, relics, votes};
use crate::client::{Intent, LinkState};
use crate::game::Dir;
use crate::protocol::{ChatLine, OwnHostOrder, PlayerRequest, QuickChat, spoken};
use crate::ui::input::{InputEvent, KeyAction, KeyPhase, cycled, digit, turned};
use crate::ui::map::{MapRenderer, MinimapExtent, legend};
use crate::ui::paint::{Canvas, Dialog, TextRow, bold, centred, chip, cut_bottom, inset, key, row};
use crate::ui::text_field::TextField;
use crate::ui::theme::ColourRole;

#[derive(Debug, PartialEq, Eq)]
pub enum Overlay {
    Help {
        page: usize,
        scroll: usize,
    },
    Chat(TextField),
    Calls,
    /// Holds the motion and not its place, so a list that changes never moves the cursor to another.
    Votes {
        chosen: Option<votes::CrewAction>,
    },
    /// Your relics and the cart's fittings. Only drawing finds out whether they need another page.
    Build {
        page: usize,
        has_more: bool,
    },
    WholeMap,
    /// Everything that the latest recap covers.
    Missed {
        scroll: usize,
    },
    Quit,
}

pub enum OverlayReply {
    /// The event is for the screen beneath.
    Pass,
    Stay,
    Close(Vec<PlayScreenOutput>),
}

fn close_with(intent: Intent) -> OverlayReply {
    OverlayReply::Close(vec![PlayScreenOutput::Intent(intent)])
}

impl Overlay {
    pub fn chat() -> Self {
        Self::Chat(TextField::new(ChatLine::COLUMNS))
    }

    pub fn takes_direction_keys(&self) -> bool {
        !matches!(self, Self::Calls | Self::Build { .. } | Self::WholeMap)
    }

    /// Whether it stays open once the link has a dialog of its own. A half-typed chat line does.
    pub fn outlasts(&self, link: &LinkState) -> bool {
        match self {
            Self::Missed { .. } => true,
            Self::Help { .. } | Self::Chat(_) => !matches!(link, LinkState::Closed(_)),
            _ => false,
        }
    }

    pub fn handle(&mut self, event: &InputEvent, cx: &ScreenContext) -> OverlayReply {
        if let Self::Chat(field) = self {
            field.edit(event);
        }
        let Some(press) = event.pressed_alone() else { return OverlayReply::Stay };
        let key = cx.keys.resolve(press);
        if press.phase == KeyPhase::Repeat && cx.keys.navigation(key).is_none() {
            return OverlayReply::Stay;
        }
        let close = OverlayReply::Close(Vec::new());
        match (self, key.0, cx.keys.command(key)) {
            (_, KeyCode::Esc, _) => close,
            (Self::Chat(field), KeyCode::Enter, _) if field.text().is_empty() => close,
            (Self::Chat(field), KeyCode::Enter, _) if cx.is_live() => {
                close_with(Intent::Ask(PlayerRequest::Say(ChatLine::new(field.text()))))
            }
            (Self::Chat(_), ..) => OverlayReply::Stay,
            (Self::Quit, KeyCode::Enter, _) if cx.state.heir().is_some() => {
                close_with(Intent::OwnHost(OwnHostOrder::HandOver))
            }
            (Self::Quit, ..) if press.shortcut().0 == KeyCode::Char('x') && cx.state.heir().is_some() => {
                OverlayReply::Close(exit_after(Intent::StepAway))
            }
            (Self::Quit, KeyCode::Enter, _) => OverlayReply::Close(exit_after(Intent::StepAway)),
            (Self::Quit, ..) if press.shortcut().0 == KeyCode::Char('x') && cx.role == PlayerRole::Guest => {
                OverlayReply::Close(exit_after(Intent::Leave))
            }
            (Self::Quit, ..) => OverlayReply::Stay,
            (Self::Build { page, has_more: true }, _, Some(KeyAction::Build)) => {
                *page += 1;
                OverlayReply::Stay
            }
            (Self::Help { .. }, _, Some(KeyAction::Help))
            | (Self::Calls, _, Some(KeyAction::Calls))
            | (Self::Votes { .. }, _, Some(KeyAction::Votes))
            | (Self::Build { .. }, _, Some(KeyAction::Build))
            | (Self::WholeMap, _, Some(KeyAction::Map))
            | (Self::Missed { .. }, _, Some(KeyAction::Recap))
            | (Self::Help { .. } | Self::Missed { .. } | Self::Build { .. }, KeyCode::Enter, _) => close,
            (Self::Help { .. }, _, Some(KeyAction::Code)) | (Self::Missed { .. }, _, Some(KeyAction::Replay)) => {
                OverlayReply::Pass
            }
            (Self::Help { page, scroll }, code, _) => {
                match cx.keys.navigation(key) {
                    Some(Dir::N) if code != KeyCode::BackTab => *scroll = scroll.saturating_sub(1),
                    Some(Dir::S) if code != KeyCode::Tab => *scroll += 1,
                    Some(dir) => (*page, *scroll) = (turned(*page, help::pages(cx).len(), dir), 0),
                    None => {}
                }
                OverlayReply::Stay
            }
            (Self::Missed { scroll }, code, _) => {
                *scroll = scroll.saturating_add_signed(match (code, cx.keys.navigation(key)) {
                    (KeyCode::PageUp, _) | (_, Some(Dir::W)) => -10,
                    (KeyCode::PageDown, _) | (_, Some(Dir::E)) => 10,
                    (_, Some(Dir::N)) => -1,
                    (_, Some(_)) => 1,
                    (_, None) => 0,
                });
                OverlayReply::Stay
            }
            (Self::Votes { chosen }, code, _) => {
                let motions = votes::possible(cx);
                let current = chosen.filter(|motion| motions.contains(motion));
                match (current, code, cx.keys.navigation(key)) {
                    (Some(motion), KeyCode::Enter, _) => {
                        return close_with(motion.intent(cx));
                    }
                    (Some(motion), _, Some(dir)) => *chosen = Some(cycled(motions, motion, dir)),
                    (None, _, Some(_)) => *chosen = motions.first().copied(),
                    _ => {}
                }
                OverlayReply::Stay
            }
            (Self::Calls, ..) => match digit(key).and_then(|place| QuickChat::iter().nth(place)) {
                Some(call) => close_with(Intent::Ask(PlayerRequest::Call(call))),
                None => OverlayReply::Pass,
            },
            // At camp it hides the list that the other keys work on.
            (Self::Build { .. }, ..) if cx.screen() != RunScreen::Game => OverlayReply::Stay,
            (Self::Build { .. } | Self::WholeMap, ..) => OverlayReply::Pass,
        }
    }

    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        mut area: Rect,
        last_line: Rect,
        cx: &ScreenContext,
        map: &MapRenderer,
    ) {
        let last_line = inset(last_line, 1, 0);
        match self {
            Self::Chat(field) => {
                let keys = key("Enter", if cx.is_live() { "send" } else { "waits" }).gap(2).join(key("Esc", "close"));
                let typed = field.row(last_line.width.saturating_sub(keys.width() + 8), true);
                return canvas
                    .row(last_line, &chip(ColourRole::Cold, "Say").gap(1).join(typed).spread(keys, last_line.width));
            }
            Self::Calls => {
                let calls = QuickChat::iter().zip(1..).map(|(call, number)| key(number, call.words()));
                let dialog =
                    Dialog::new(ColourRole::Cold, "Call to the crew", 50).keys(calls.chain([key("Esc", "close")]));
                cut_bottom(&mut area, 2);
                dialog.draw(canvas, cut_bottom(&mut area, 4));
            }
            Self::Help { page, scroll } => help::draw(canvas, area, cx, *page, scroll, map.zoom),
            Self::Votes { chosen } => votes::dialog(cx, *chosen).draw(canvas, area),
            Self::Build { page, has_more } => {
                *has_more = relics::draw_build(canvas, area, cx, *page);
            }
            Self::Missed { scroll } => recap::draw_all(canvas, area, cx, scroll),
            Self::Quit => quit(cx).draw(canvas, area),
            Self::WholeMap => {
                let terrain = &cx.seated.terrain;
                let width = terrain.width().saturating_add(4).max(50).min(area.width);
                let rows = MinimapExtent::Whole.rows(terrain, width.saturating_sub(4), area.height.saturating_sub(3));
                let mut inner = canvas.frame(
                    centred(area, width, rows + 3),
                    ColourRole::Ember,
                    bold(ColourRole::Ember, &terrain.name),
                );
                let legend = legend::minimap().into_iter().chain([cx.key(KeyAction::Map, "close")]);
                canvas.row(cut_bottom(&mut inner, 1), &TextRow::fitting(legend, inner.width));
                map.draw_minimap(canvas, inner, MinimapExtent::Whole, cx.seated);
            }
        }
        canvas.row(last_line, &link::reminder(cx).unwrap_or_else(|| footer::beneath_overlay(cx)));
    }
}

fn quit(cx: &ScreenContext) -> Dialog {
    let stay = key("Esc", "stay");
    let is_over = matches!(cx.screen(), RunScreen::End(_));
    let saved = if is_over { "" } else { "The run is saved, and you can pick it up from the menu." };
    let give_up = format!("To give the run up, stay and press {}.", cx.keys.name(KeyAction::Votes));
    let dialog = Dialog::new(ColourRole::Ember, "Quit?", 62);
    match cx.role {
        PlayerRole::Tour => {
            dialog.body([row(ColourRole::Text, "Nothing of the tour is saved.")]).keys([key("Enter", "leave"), stay])
        }
        PlayerRole::Solo if is_over => {
            dialog.body([row(ColourRole::Text, "This run is over.")]).keys([key("Enter", "quit"), stay])
        }
        PlayerRole::Solo => dialog
            .body([row(ColourRole::Text, saved), row(ColourRole::Dim, give_up)])
            .keys([key("Enter", "save and quit"), stay]),
        PlayerRole::Host if is_over => dialog
            .body([
                bold(ColourRole::Danger, "You are hosting: quitting closes the room for everyone."),
                row(ColourRole::Text, "To play again with this crew, stay and press Enter."),
            ])
            .keys([key("Enter", "close the room"), stay]),
        PlayerRole::Host if let Some(heir) = cx.state.heir().map(|seat| cx.name(seat)) => dialog
            .body([
                row(
                    ColourRole::Text,
                    format!("You are hosting. The others can play on at {heir}'s computer, where your seat is held."),
                ),
                row(ColourRole::Dim, "If you stop the game instead, it is saved here for another day."),
            ])
            .body(super::hand_over::who_cannot_follow(cx))
            .keys([key("Enter", format!("Hand the game to {heir}")), key("X", "stop the game"), stay]),
        PlayerRole::Host => dialog
            .body([
                bold(ColourRole::Danger, "You are hosting: quitting stops the game for everyone."),
                row(ColourRole::Text, saved),
            ])
            .keys([key("Enter", "stop the game"), stay]),
        PlayerRole::Guest => {
            let held = cx.me().map_or(cx.roster().rules.grace, |member| member.allowance);
            let again = if cx.ssh.is_some() { "Connect" } else { "Start Emberline" };
            let held = if cx.state.moved_run.is_some() { "you".to_owned() } else { spoken(held.duration()) };
            let away = format!("Your seat is held for {held}. {again} again to return.");
            let choice =
                |name, text: &str| bold(ColourRole::Text, name).fitted(11).then(ColourRole::Dim, text).hanging(11);
            dialog
                .body([
                    choice("Step away", &away),
                    choice("Leave", "Your seat is released, and you cannot get it back."),
                ])
                .keys([key("Enter", "step away"), key("X", "leave"), stay])
        }
    }
}
