//! What is drawn on the floor or beside a creature: patches, statuses and flashes.

use super::Sprite;
use crate::game::{EnemyStatus, FlashLook, PatchKind};
use crate::ui::theme::ColourRole::{self, Cold, Ember, Foe, Gold, Good, Strike, Text, Violet};

pub const DANGER: Sprite = Sprite::line(['╱', '╱'], Strike);

/// Over the most dangerous enemy in sight.
pub const THREAT: Pip = Pip('▼', Foe);

/// One glyph in one colour.
#[derive(Clone, Copy, Debug)]
pub struct Pip(pub char, pub ColourRole);

pub fn patch(kind: PatchKind) -> Sprite {
    match kind {
        PatchKind::Oil => Sprite::line(['_', '_'], Violet),
        PatchKind::Gas => Sprite::line(['s', 's'], Good),
        PatchKind::Fire => Sprite::line(['^', ','], Ember),
        PatchKind::Frost => Sprite::line(['*', '.'], Cold),
    }
}

/// Drawn over an enemy's head. A burrowed enemy is a mound instead.
pub fn status(status: EnemyStatus) -> Option<Pip> {
    Some(match status {
        EnemyStatus::Burning => Pip('^', Ember),
        EnemyStatus::Marked => Pip('×', Gold),
        EnemyStatus::Chilled => Pip('*', Cold),
        EnemyStatus::Dazed => Pip('z', Text),
        EnemyStatus::Laden => Pip('●', Text),
        EnemyStatus::Burrowed => return None,
    })
}

/// A relic needs no entry of its own: the rules give its flash one of these looks.
pub fn flash(look: FlashLook) -> Pip {
    match look {
        FlashLook::Fire => Pip('^', Ember),
        FlashLook::Frost => Pip('*', Cold),
        FlashLook::Mark => Pip('×', Gold),
        FlashLook::Daze => Pip('z', Text),
        FlashLook::Blast => Pip('#', Gold),
        FlashLook::Heal => Pip('+', Good),
        FlashLook::Barrier => Pip('o', Cold),
        FlashLook::Haste => Pip('›', Good),
        FlashLook::Ore => Pip('$', Gold),
        FlashLook::Coal => Pip('●', Ember),
        FlashLook::Dodge => Pip('≈', Text),
        FlashLook::Block => Pip('¬', Text),
        FlashLook::Howl => Pip('O', Violet),
        FlashLook::Mend => Pip('+', Violet),
        FlashLook::Arc => Pip('*', Text),
    }
}
