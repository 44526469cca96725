//! The path between one machine and all the others: its delay and loss, its rate and queue, and what it blocks.

use std::collections::BTreeMap;
use std::time::Duration;

use super::queue::PathQueue;
use crate::game::SeededRng;
use crate::playtest::scenario::{PathLimit, PathQuality, TraceSpec};
use crate::protocol::Transport;
use crate::trace::NetworkTrace;

/// What a retransmission waits beyond a round trip.
const RETRANSMIT_SLACK: Duration = Duration::from_millis(40);

/// Up is away from the path's own machine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PathDirection {
    Up,
    Down,
}

impl PathDirection {
    pub const BOTH: [Self; 2] = [Self::Up, Self::Down];
}

/// Each array is indexed by direction.
#[derive(Default)]
pub struct SimPath {
    pub quality: PathQuality,
    pub blocks_udp: bool,
    pub blocks_tcp: bool,
    /// All that was put on the path, with headers, whether or not it arrived.
    pub bytes_sent: [u64; 2],
    queues: [PathQueue; 2],
    bursts: [Option<LossBursts>; 2],
}

/// The path loses everything for a while, then nothing for a while, so that it loses the given share in the end.
#[derive(Clone, Copy)]
struct LossBursts {
    /// What the spells were drawn for.
    quality: PathQuality,
    is_losing: bool,
    spell_ends: Duration,
}

impl SimPath {
    pub fn is_good(&self, now: Duration) -> bool {
        self.quality == PathQuality::default() && self.queues.iter().all(|queue| queue.is_clear(now))
    }

    pub fn stall(&mut self, ways: &[PathDirection], span: Duration, now: Duration) {
        ways.iter().for_each(|&way| self.queues[way as usize].stall(span, now));
    }

    /// Ends a stall, and makes the quality good. A limit or a trace stays.
    pub fn heal(&mut self, now: Duration) {
        self.quality = PathQuality::default();
        self.queues.iter_mut().for_each(|queue| queue.end_stall(now));
    }

    /// Takes the place of any limit or trace.
    pub fn set_limit(&mut self, limit: Option<PathLimit>) {
        let PathLimit { up_kbit, down_kbit, queue_bytes } = limit.unwrap_or_default();
        self.queues[PathDirection::Up as usize].set_rate(up_kbit, queue_bytes);
        self.queues[PathDirection::Down as usize].set_rate(down_kbit, queue_bytes);
    }

    /// Takes the place of any limit or trace.
    pub fn play_trace(
        &mut self,
        spec: &TraceSpec,
        loaded: &BTreeMap<String, NetworkTrace>,
        now: Duration,
    ) -> Result<(), &'static str> {
        for (way, name) in [(PathDirection::Up, &spec.up), (PathDirection::Down, &spec.down)] {
            let trace = name.as_ref().map(|name| loaded.get(name).ok_or("that trace was not loaded")).transpose()?;
            self.queues[way as usize].play_trace(trace, spec.from.0, spec.queue_bytes, now);
        }
        Ok(())
    }

    pub fn is_open(&self, transport: Transport) -> bool {
        !if transport == Transport::Tcp { self.blocks_tcp } else { self.blocks_udp }
    }

    /// How long a packet sent now would wait in the queue.
    pub fn queue_delay(&self, way: PathDirection, now: Duration) -> Duration {
        self.queues[way as usize].delay(now)
    }

    pub fn retransmit_after(&self, now: Duration) -> Duration {
        // One way after the other, so that a stall of both is counted once.
        let add = |took: Duration, way| took + self.delay(way) + self.queue_delay(way, now + took);
        let round_trip = PathDirection::BOTH.into_iter().fold(Duration::ZERO, add);
        round_trip + self.quality.jitter.0 + RETRANSMIT_SLACK
    }

    /// Sends one packet, and says when it arrives, if it does. It takes its turn in the queue even if it is lost later.
    pub fn carry(&mut self, way: PathDirection, bytes: usize, now: Duration, rng: &mut SeededRng) -> Option<Duration> {
        self.bytes_sent[way as usize] += bytes as u64;
        let leaves = self.queues[way as usize].push(bytes as u64, now)?;
        let transit = self.delay(way) + self.quality.jitter.0 * rng.below(1_000) / 1_000;
        (!self.loses(way, now, rng)).then_some(leaves + transit)
    }

    fn delay(&self, way: PathDirection) -> Duration {
        let PathQuality { delay, delay_up, delay_down, .. } = self.quality;
        if way == PathDirection::Up { delay_up } else { delay_down }.unwrap_or(delay).0
    }

    fn loses(&mut self, way: PathDirection, now: Duration, rng: &mut SeededRng) -> bool {
        let (quality, loss) = (self.quality, self.quality.loss.0);
        let Some(burst) = quality.burst.filter(|_| loss > 0) else { return rng.chance(loss) };
        let bursts = &mut self.bursts[way as usize];
        bursts.take_if(|bursts| bursts.quality != quality);
        let bursts =
            bursts.get_or_insert_with(|| LossBursts { quality, is_losing: !rng.chance(loss), spell_ends: now });
        while bursts.spell_ends <= now {
            bursts.is_losing = !bursts.is_losing;
            let mean = if bursts.is_losing { burst.0 } else { burst.0 * (100 - loss) / loss };
            bursts.spell_ends += mean * rng.between(0, 2_000) / 1_000;
        }
        bursts.is_losing
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How long each of 100,000 packets takes, when one is sent every 10 ms.
    fn transits(quality: &str, way: PathDirection) -> Vec<Option<u128>> {
        let (mut path, mut rng) = (SimPath::default(), SeededRng::new(1));
        path.quality = toml::from_str(quality).unwrap();
        let times = (0..100_000).map(|packet| Duration::from_millis(10) * packet);
        times.map(|now| path.carry(way, 100, now, &mut rng).map(|at| (at - now).as_millis())).collect()
    }

    #[test]
    fn each_direction_can_have_its_own_delay() {
        let delays = |quality| PathDirection::BOTH.map(|way| transits(quality, way)[0].unwrap());
        assert_eq!(delays("delay_up = '300ms'"), [300, 10]);
        assert_eq!(delays("delay = '70ms'\ndelay_down = '20ms'"), [70, 20]);
    }

    #[test]
    fn bursts_lose_the_same_share_in_long_runs() {
        for (quality, packets_in_a_run) in [("loss = 20", 1..2), ("loss = 20\nburst = '300ms'", 27..34)] {
            let transits = transits(quality, PathDirection::Down);
            let lost = transits.iter().filter(|transit| transit.is_none()).count();
            let runs = transits.windows(2).filter(|pair| pair[0].is_some() && pair[1].is_none()).count();
            assert!((18_000..22_000).contains(&lost), "{quality}: {lost}");
            assert!(packets_in_a_run.contains(&(lost / runs)), "{quality}: {lost} in {runs}");
        }
    }
}
