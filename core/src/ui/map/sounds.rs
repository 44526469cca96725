//! Where enemies were heard that have yet to be seen.

use std::time::Duration;

use crate::game::{EnemyKind, GameEventKind, Pos, View};
use crate::protocol::{Event, EventKind, Moment};

const SOUND_SHOWS: Duration = Duration::from_secs(3);
const MOST_SOUNDS: usize = 2;
/// An enemy seen this near to where its kind was heard is taken to be the one.
const SAME_PLACE: u8 = 8;

#[derive(Default)]
pub struct HeardEnemies(Vec<(Moment, EnemyKind, Pos)>);

impl HeardEnemies {
    pub fn hear(&mut self, event: &Event, now: Moment) {
        if let EventKind::Game(GameEventKind::EnemyHeard { enemy, pos }) = event.what {
            self.0.insert(0, (now, enemy, pos));
            self.0.truncate(MOST_SOUNDS);
        }
    }

    pub fn unseen(&self, view: &View, now: Moment) -> impl Iterator<Item = (EnemyKind, Pos)> {
        let sounds = self.0.iter().filter(move |(began, ..)| now.since(*began) < SOUND_SHOWS);
        sounds.map(|&(_, kind, pos)| (kind, pos)).filter(|&(kind, pos)| {
            !view.enemies.iter().any(|enemy| enemy.kind == kind && enemy.pos.is_within(SAME_PLACE, pos))
        })
    }
}
