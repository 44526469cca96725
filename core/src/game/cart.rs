//! The cart's health and coal level, as the rules, the AI and the screen ask about them.

use super::{Cart, Pos};

pub(super) const SEGMENT_HEALTH: u16 = 200;
pub(super) const SEGMENTS: u8 = 3;
pub(super) const LOW_COAL_PERCENT: u8 = 30;

impl Cart {
    pub fn is_low_on_coal(&self) -> bool {
        self.coal_percent < LOW_COAL_PERCENT
    }

    pub fn has_broken_segment(&self) -> bool {
        self.segments < SEGMENTS
    }

    pub(super) fn new() -> Self {
        Self {
            pos: Pos::default(),
            metres: 0,
            route_metres: 0,
            health: SEGMENT_HEALTH * u16::from(SEGMENTS),
            segment_health: SEGMENT_HEALTH,
            segments: SEGMENTS,
            coal_percent: 100,
            light: 0,
            rolling: false,
            stalled: false,
            leaves_at: None,
            ore: 0,
            stash: Vec::new(),
        }
    }

    /// The most that repairs can restore: a broken segment stays broken.
    pub fn max_health(&self) -> u16 {
        self.segment_health.saturating_mul(self.segments.into())
    }

    /// The health that repairs could restore.
    pub fn damage(&self) -> u16 {
        self.max_health().saturating_sub(self.health)
    }

    pub(super) fn repair(&mut self, amount: u16) {
        self.health = self.health.saturating_add(amount).min(self.max_health());
    }
}
