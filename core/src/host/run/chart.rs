//! Each second's health, of the crew and the cart, and the cart's progress, for the recap's chart.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::game::{MAX_SEATS, SeatId, TICKS_PER_SECOND, World};
use crate::protocol::{RecapChart, Tick};

/// Two bytes of metres, then a health percentage for each seat.
const SAMPLE: usize = 10;
const _: () = assert!(SAMPLE == 2 + MAX_SEATS as usize, "saved samples need a migration");
const SECONDS_KEPT: usize = 20 * 60;
const CHART_POINTS: usize = 48;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct RecapChartSamples(#[serde(with = "serde_bytes")] Vec<u8>);

impl RecapChartSamples {
    pub fn record(&mut self, tick: Tick, world: &World) {
        if !tick.0.is_multiple_of(TICKS_PER_SECOND) {
            return;
        }
        self.0.extend(world.metres_hauled().to_le_bytes());
        self.0.extend(SeatId::all().map(|seat| {
            let percent = world.hero(seat).map(|hero| u32::from(hero.health) * 100 / u32::from(hero.max_health.max(1)));
            percent.unwrap_or(0).min(100) as u8
        }));
        self.0.drain(..self.0.len().saturating_sub(SECONDS_KEPT * SAMPLE));
    }

    /// Each point is the lowest health of its stretch, so a short spell on the floor still shows.
    pub fn chart(&self, seat: SeatId, span: Duration) -> RecapChart {
        let (samples, _) = self.0.as_chunks::<SAMPLE>();
        let gap = &samples[samples.len().saturating_sub(span.as_secs() as usize + 1)..];
        let point = |stretch: &[[u8; SAMPLE]]| {
            let (lowest, last) = (stretch.iter().map(|sample| sample[2 + seat.index()]).min()?, stretch.last()?);
            Some((lowest, u16::from_le_bytes([last[0], last[1]])))
        };
        let (health_percent, cart_metres) =
            gap.chunks(gap.len().div_ceil(CHART_POINTS).max(1)).filter_map(point).unzip();
        RecapChart { health_percent, cart_metres, cart_percent: Vec::new() }
    }
}

/// The cart's health in percent. It is apart from the other samples because saves fix their shape.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct CartHealthSamples(#[serde(with = "serde_bytes")] Vec<u8>);

impl CartHealthSamples {
    pub fn record(&mut self, tick: Tick, world: &World) {
        if tick.0.is_multiple_of(TICKS_PER_SECOND) {
            let cart = &world.as_view().cart;
            self.0.push((u32::from(cart.health) * 100 / (3 * u32::from(cart.segment_health)).max(1)).min(100) as u8);
            self.0.drain(..self.0.len().saturating_sub(SECONDS_KEPT));
        }
    }

    pub fn chart(&self, span: Duration) -> Vec<u8> {
        let gap = &self.0[self.0.len().saturating_sub(span.as_secs() as usize + 1)..];
        gap.chunks(gap.len().div_ceil(CHART_POINTS).max(1)).flat_map(|stretch| stretch.iter().min()).copied().collect()
    }
}
