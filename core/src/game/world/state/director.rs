//! The wave director's state.

use serde::{Deserialize, Serialize};

use crate::game::{GameTime, seconds};

const MAX_EASING: u32 = 45;

/// Paces the enemies: it times waves, packs and hazards, and eases them after a setback.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WaveDirector {
    #[serde(rename = "mood")]
    pub phase: WavePhase,
    /// When the present phase is due to end.
    pub until: GameTime,
    pub pack_at: GameTime,
    pub hazard_at: GameTime,
    /// Damage that the crew took. It decays by a tenth each second.
    #[serde(rename = "strain")]
    pub recent_damage: u32,
    pub waves: u32,
    /// Percent off the number of enemies and the health of elites. Setbacks raise it, and each wave lowers it.
    #[serde(rename = "mercy")]
    pub easing: u32,
}

/// Where the director is in its cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum WavePhase {
    #[default]
    Calm,
    BuildUp,
    Peak,
    /// For playtests only: no waves, nests or hazards.
    Off,
}

impl WaveDirector {
    pub fn is_off(&self) -> bool {
        self.phase == WavePhase::Off
    }

    pub fn switch_off(&mut self) {
        self.phase = WavePhase::Off;
    }

    pub fn begin_map(&mut self, now: GameTime) {
        if !self.is_off() {
            *self =
                Self { until: now + seconds(4), hazard_at: now + seconds(25), easing: self.easing, ..Self::default() };
        }
    }

    pub fn begin_extraction(&mut self, now: GameTime) {
        self.pack_at = now + seconds(6);
    }

    /// Ends a calm phase within 4 s.
    pub fn end_calm_soon(&mut self, now: GameTime) {
        if self.phase == WavePhase::Calm {
            self.until = self.until.min(now + seconds(4));
        }
    }

    /// Has the next wave come now, unless one is under way.
    pub fn bring_wave_forward(&mut self, now: GameTime) {
        if matches!(self.phase, WavePhase::Calm | WavePhase::BuildUp) {
            (self.phase, self.until) = (WavePhase::BuildUp, now);
        }
    }

    /// Makes the coming enemies easier, after a setback.
    pub fn ease(&mut self, percent: u32) {
        self.easing = self.easing.saturating_add(percent).min(MAX_EASING);
    }

    /// `percent`, less the present easing.
    pub fn eased(&self, percent: u32) -> u32 {
        percent * 100_u32.saturating_sub(self.easing) / 100
    }

    pub fn record_damage(&mut self, damage: u32) {
        self.recent_damage = self.recent_damage.saturating_add(damage);
    }
}
