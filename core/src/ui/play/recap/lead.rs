//! The one line that says what is most urgent, the key that answers it, and its mark on the map.

use ratatui::layout::Rect;

use crate::client::{Concern, LineTone, Remedy, Situation};
use crate::ui::input::KeyAction;
use crate::ui::map::MapPointer;
use crate::ui::paint::{Canvas, TextRow, cut_bottom, inset, key, solid};
use crate::ui::play::context::ScreenContext;
use crate::ui::play::suggestion::Suggestion;
use crate::ui::theme::ColourRole;

fn colour(concern: &Concern) -> ColourRole {
    match concern.tone {
        LineTone::Danger => ColourRole::Danger,
        LineTone::Good => ColourRole::Good,
        _ => ColourRole::Gold,
    }
}

/// A band of colour, with the key at its end if there is room.
pub fn rows(concern: &Concern, width: u16, cx: &ScreenContext) -> Vec<TextRow> {
    let role = colour(concern);
    let text = solid(role, format!(" ▶ {}", concern.text)).hanging(3);
    let answer = concern.remedy.map(|remedy| TextRow::default().gap(1).join(answer(remedy, cx)));
    let answer = answer.filter(|answer| text.width() + answer.width() < width).unwrap_or_default();
    let band = width.saturating_sub(answer.width());
    text.wrapped(band).into_iter().take(2).map(|line| line.fitted(band).on(role).join(answer.clone())).collect()
}

fn answer(remedy: Remedy, cx: &ScreenContext) -> TextRow {
    match remedy {
        Remedy::Revive => cx.key(KeyAction::Interact, "beside them revives"),
        Remedy::GetUp => cx.key(KeyAction::Interact, "get back up"),
        Remedy::Attack => key(KeyAction::ABILITIES.map(|ability| cx.keys.name(ability)).join(" "), "abilities"),
        Remedy::UseItem(slot) => {
            KeyAction::ITEMS.get(usize::from(slot)).map(|&item| cx.key(item, "use your bandage")).unwrap_or_default()
        }
        Remedy::PickRelic => cx.key(Suggestion::key_for_pick(cx.seated), "pick"),
        Remedy::FollowCart => cx.key(KeyAction::Follow, "follow it"),
    }
}

/// Draws it alone at the bottom of `area`, and shrinks that by one line.
pub fn draw_lead(canvas: &mut Canvas, area: &mut Rect, cx: &ScreenContext) {
    let line = inset(cut_bottom(area, 1), 1, 0);
    let mut lead = Situation::of(cx.seated, &cx.state.feed).lead;
    lead.text.insert_str(0, "Now: ");
    canvas.rows(line, &rows(&lead, line.width, cx));
}

pub fn pointer(cx: &ScreenContext) -> Option<MapPointer> {
    let lead = Situation::of(cx.seated, &cx.state.feed).lead;
    let role = colour(&lead);
    lead.place.map(|(pos, label)| MapPointer { pos, role, label })
}
