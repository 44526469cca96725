//! A mobile link in both directions, recorded or made up.

use std::time::Duration;

use super::NetworkTrace;
use crate::game::SeededRng;

/// The milliseconds between deliveries in the open, and while a link recovers from a stall.
const OPEN_GAP_MS: (u32, u32) = (2, 40);
const TRICKLE_GAP_MS: (u32, u32) = (400, 1_000);

#[derive(Clone)]
pub struct Ride {
    pub up: NetworkTrace,
    pub down: NetworkTrace,
    /// Where in the traces it begins.
    pub from: Duration,
}

/// Each in milliseconds: the stall of each direction, then the trickle, then open road.
struct Tunnel {
    up: u32,
    down: u32,
    trickle: u32,
    open: u32,
}

/// A hiccup, a stall of the uplink alone, a long tunnel with a slow end, and another hiccup.
const TUNNELS: [Tunnel; 5] = [
    Tunnel { up: 0, down: 0, trickle: 0, open: 3_000 },
    Tunnel { up: 1_800, down: 1_500, trickle: 0, open: 4_200 },
    Tunnel { up: 5_000, down: 0, trickle: 0, open: 4_000 },
    Tunnel { up: 7_000, down: 6_500, trickle: 4_000, open: 5_000 },
    Tunnel { up: 2_000, down: 2_200, trickle: 0, open: 3_800 },
];

impl Ride {
    /// It repeats after 40 s.
    pub fn through_tunnels() -> Self {
        let trace = |seed, stall: fn(&Tunnel) -> u32| {
            let (mut rng, mut times_ms, mut began) = (SeededRng::new(seed), Vec::new(), 0);
            for tunnel in &TUNNELS {
                let trickles_until = began + tunnel.up.max(tunnel.down) + tunnel.trickle;
                let mut time = began + stall(tunnel);
                began = trickles_until + tunnel.open;
                while time < began {
                    times_ms.push(time);
                    let is_trickle = tunnel.trickle > 0 && time < trickles_until;
                    let (least, most) = if is_trickle { TRICKLE_GAP_MS } else { OPEN_GAP_MS };
                    time += rng.between(least, most);
                }
            }
            times_ms.push(began);
            NetworkTrace { times_ms: times_ms.into() }
        };
        Self { up: trace(1, |tunnel| tunnel.up), down: trace(2, |tunnel| tunnel.down), from: Duration::ZERO }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tunnels_last_as_long_as_is_said_and_one_stalls_only_the_uplink() {
        let Ride { up, down, .. } = Ride::through_tunnels();
        assert_eq!([&up, &down].map(NetworkTrace::period_ms), [40_000; 2]);
        let next = |trace: &NetworkTrace| trace.next_after(Duration::from_secs(10)).as_secs();
        assert_eq!((next(&up), next(&down)), (14, 10));
    }
}
