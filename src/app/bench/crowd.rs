//! A crowd of enemies that keeps its size and keeps moving, arranged with the [`Staging`] that scenarios use.

use crate::game::{Dir, Effect, EnemyKind, Keyword, Phase, Pos, Staging, StagingPlace, World};

/// The lure stands this far from the cart, so that those who chase it stay in the cart's light.
const LURE_DISTANCE: i16 = 8;
/// It changes sides before the crowd can surround it and stop.
const LURE_MOVES_EVERY_TICKS: u32 = 24;

#[derive(Clone, Copy)]
pub struct Crowd {
    pub in_view: usize,
}

impl Crowd {
    /// Call it before every tick. The character in the first seat taunts the crowd from alternate sides of the cart.
    /// The others fight it, and nobody falls.
    pub fn stage(self, world: &mut World) {
        let view = world.view();
        let (Phase::Hauling, Some(lure)) = (view.progress.phase, view.heroes.first().map(|hero| hero.seat)) else {
            return;
        };
        let side = [Dir::E, Dir::W][(view.progress.now.0 / LURE_MOVES_EVERY_TICKS % 2) as usize];
        let spot = Pos::new(view.cart.pos.x + side.offset().0 * LURE_DISTANCE, view.cart.pos.y);
        let missing = self.in_view.saturating_sub(view.enemies.len()).try_into().unwrap_or(u8::MAX);
        let steps = [
            Staging::Place { who: lure, at: StagingPlace::Tile(spot) },
            Staging::Affect { who: lure, effect: Keyword(Effect::Taunting), seconds: 1 },
            Staging::Spawn { enemy: Keyword(EnemyKind::Crawler), near: lure, count: Some(missing) },
            Staging::SetCoal { percent: 100 },
            Staging::SetCartHealth { health: u16::MAX },
        ];
        let healing = view.heroes.iter().map(|hero| Staging::SetHealth { who: hero.seat, health: hero.max_health });
        // A step that cannot be staged shows in the figures, which count the enemies that players really see.
        steps.into_iter().chain(healing).for_each(|step| _ = world.stage(&step));
    }
}
