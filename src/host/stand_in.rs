//! The Descent's events, as a client of version 0.1 can tell them. Each keeps its number, so cursors mean the same.

use crate::game::{DamageSource, GameEventKind, SeatId, Throttle};
use crate::protocol::{CrewEventKind, Event, EventKind};

/// Such a client keeps this out of its feed, and it adds nothing to a recap.
const NO_NEWS: GameEventKind = GameEventKind::CartRolled { metres: 0 };

const NEWER_SHOWS_MORE: &str =
    "This is the Descent. A newer Emberline shows its relics, sites and enemies. Meanwhile the host picks for you.";

/// `reader` is the seat of the client that gets it.
pub(super) fn stand_in(event: Event, reader: SeatId) -> Event {
    let is_mine = event.who.as_ref().is_some_and(|who| who.seat == reader);
    let name = if is_mine { "You" } else { event.who.as_ref().map_or("The crew", |who| &who.name) };
    let what = match event.what {
        EventKind::Crew(CrewEventKind::Assisted) if is_mine => EventKind::Game(hint(NEWER_SHOWS_MORE)),
        EventKind::Crew(CrewEventKind::Assisted) => EventKind::Game(NO_NEWS),
        EventKind::Crew(news) => EventKind::Crew(news),
        EventKind::Game(kind) => EventKind::Game(game_stand_in(kind, name, is_mine)),
    };
    Event { what, ..event }
}

fn hint(text: impl Into<String>) -> GameEventKind {
    GameEventKind::Hint { text: text.into() }
}

/// A hint lies over the map for some seconds, so only what the player can use becomes one.
fn game_stand_in(kind: GameEventKind, name: &str, is_mine: bool) -> GameEventKind {
    use GameEventKind::*;
    match kind {
        Slew { enemy, count, by } => Slew { enemy: enemy.stand_in(), count, by },
        EliteAppeared { enemy } => EliteAppeared { enemy: enemy.stand_in() },
        Downed { by: DamageSource::Enemy { enemy } } => Downed { by: DamageSource::Enemy { enemy: enemy.stand_in() } },
        Downed { by: DamageSource::Gas } => Downed { by: DamageSource::Fire },
        RelicPicked { relic } if is_mine => hint(format!("You have a new relic, {}. {}", relic.title(), relic.blurb())),
        SiteWorked { site } => hint(format!("{name} worked the {}. {}", site.title(), site.blurb())),
        ThrottleSet { throttle: Throttle::Banked } => {
            hint(format!("{name} banked the fire: the cart creeps in the dark."))
        }
        MineWoke { level } => hint(format!("The mine is now {}.", level.title().to_lowercase())),
        GalleryChosen { gallery } => hint(format!("Next: {}. {}", gallery.twist.title(), gallery.twist.blurb())),
        Fitted { fitting } => hint(format!("The cart has a new fitting, {}. {}", fitting.title(), fitting.blurb())),
        SegmentMended { left } => hint(format!("A segment of the cart was mended: it has {left}.")),
        CoalStolen { percent } => hint(format!("A thief took {percent}% of the coal. Kill it to get that back.")),
        BossScalded => hint("The stoked fire turned the boss's charge."),
        RelicsOffered | RelicPicked { .. } | SiteSeen { .. } | ThrottleSet { .. } | EnemyHeard { .. } => NO_NEWS,
        known => known,
    }
}
