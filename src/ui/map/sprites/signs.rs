//! What is drawn on the floor or beside a creature: patches, statuses, traits and flashes.

use super::Sprite;
use crate::game::{EliteTrait, EnemyStatus, FlashLook, PatchKind};
use crate::ui::theme::ColourRole::{self, Cold, Danger, Dim, Ember, Gold, Good, Text, Violet};

pub const DANGER: Sprite = Sprite::line(['╱', '╱'], Danger);

/// One glyph in one colour.
#[derive(Clone, Copy, Debug)]
pub struct Pip(pub char, pub ColourRole);

pub fn patch(kind: PatchKind) -> Sprite {
    match kind {
        PatchKind::Oil => Sprite::line(['_', '_'], Violet),
        PatchKind::Gas => Sprite::line(['s', 's'], Good),
        PatchKind::Fire => Sprite::line(['^', ','], Gold),
        PatchKind::Frost => Sprite::line(['*', '.'], Cold),
    }
}

/// Its name, and what it does.
pub fn patch_words(kind: PatchKind) -> (&'static str, &'static str) {
    match kind {
        PatchKind::Oil => ("oil", "Fire or a blast lights it."),
        PatchKind::Gas => ("gas", "Fire or a blast sets it off, on anyone."),
        PatchKind::Fire => ("your fire", "Burns enemies, and not the crew."),
        PatchKind::Frost => ("frost", "Chills enemies, and not the crew."),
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

pub fn trait_colour(elite_trait: EliteTrait) -> ColourRole {
    match elite_trait {
        EliteTrait::Swift => Cold,
        EliteTrait::Molten => Ember,
        EliteTrait::Mending => Good,
        EliteTrait::Volatile => Gold,
        EliteTrait::Stony => Dim,
    }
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
