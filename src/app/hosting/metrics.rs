//! The host's figures, in Prometheus's text format.
//!
//! To add one, give [`Metrics`] a field and register it in `default`. Set a gauge in [`Metrics::page`].

use std::time::Duration;

use prometheus_client::encoding::text::encode_registry;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

use super::admin_message::HostStatus;
use crate::host::{HostNotice, SaveTrouble};
use crate::protocol::{Presence, ReleaseCause};
use crate::store::SaveWriterReport;

const TICK_BOUNDS: [f64; 9] = [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05];
const TRIP_BOUNDS: [f64; 8] = [0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1.0];
const AWAY_BOUNDS: [f64; 7] = [1.0, 3.0, 10.0, 30.0, 60.0, 180.0, 600.0];

/// A metric with one label, given as its name and value.
type Labelled<M> = Family<[(&'static str, &'static str); 1], M>;

pub(super) struct Metrics {
    rooms: Gauge,
    seats: Labelled<Gauge>,
    ssh_guests: Gauge,
    watchers: Gauge,
    runs_ended: Family<[(&'static str, String); 1], Counter>,
    round_trips: Histogram,
    joins: Counter,
    drops: Counter,
    returns: Counter,
    expiries: Counter,
    refusals: Labelled<Counter>,
    room_faults: Counter,
    save_failures: Counter,
    save_stalls: Counter,
    runs_deleted: Counter,
    saving: Gauge,
    closed_runs: Gauge,
    build: Labelled<Gauge>,
    recovery: Histogram,
    tick_time: Histogram,
    tick_delay: Histogram,
    tick_finish: Histogram,
    registry: Registry,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut registry = Registry::with_prefix("emberline");
        let r = &mut registry;
        // The library adds `_total` to a counter's name, and a full stop to the help.
        Self {
            rooms: register(r, "rooms", "Rooms with a run in memory"),
            seats: register(r, "seats", "Seats by who sits in them"),
            ssh_guests: register(r, "ssh_guests", "Players and watchers who are connected by ssh"),
            watchers: register(r, "watchers", "Clients that watch a room"),
            runs_ended: register(r, "runs_ended", "Runs that were played to an end, by outcome"),
            round_trips: histogram(
                r,
                "round_trip_seconds",
                "Each installed player's round trip, once a second",
                &TRIP_BOUNDS,
            ),
            joins: register(r, "joins", "Players given a new seat"),
            drops: register(r, "drops", "Players who dropped or stepped away"),
            returns: register(r, "returns", "Players who came back to their seat"),
            expiries: register(r, "expiries", "Seats released at their deadline"),
            refusals: register(r, "refusals", "Clients turned away"),
            room_faults: register(r, "room_faults", "Rooms stopped by a bug or a bad save"),
            save_failures: register(r, "save_failures", "Writes and syncs that failed, and saves found deleted"),
            save_stalls: register(r, "save_stalls", "Times that the disk stalled"),
            runs_deleted: register(r, "runs_deleted", "Runs removed from the save"),
            saving: register(r, "saving", "1 while the host is saving, and 0 while it is not"),
            closed_runs: register(r, "closed_runs", "Runs in the save that nobody is playing"),
            build: register(r, "build_info", "The version of this host"),
            recovery: histogram(r, "recovery_seconds", "Time from a drop to the return", &AWAY_BOUNDS),
            tick_time: histogram(r, "tick_seconds", "Time that one tick of all rooms takes", &TICK_BOUNDS),
            tick_delay: histogram(r, "tick_delay_seconds", "How late a tick begins", &TICK_BOUNDS),
            tick_finish: histogram(r, "tick_finish_seconds", "How long after it was due a tick ends", &TICK_BOUNDS),
            registry,
        }
    }
}

fn register<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

fn histogram(registry: &mut Registry, name: &str, help: &str, bounds: &[f64]) -> Histogram {
    let histogram = Histogram::new(bounds.iter().copied());
    registry.register(name, help, histogram.clone());
    histogram
}

impl Metrics {
    pub fn count(&self, notice: &HostNotice) {
        match notice {
            HostNotice::Joined { .. } => _ = self.joins.inc(),
            HostNotice::Dropped { .. } => _ = self.drops.inc(),
            HostNotice::Returned { away, .. } => {
                self.returns.inc();
                self.recovery.observe(away.as_secs_f64());
            }
            HostNotice::Released { cause: ReleaseCause::Expired, .. } => _ = self.expiries.inc(),
            HostNotice::Refused { refusal, .. } => _ = self.refusals.get_or_create(&[("reason", refusal.into())]).inc(),
            HostNotice::RoomFailed { .. } | HostNotice::UnreadableSave { .. } => _ = self.room_faults.inc(),
            HostNotice::NotSaving(SaveTrouble::Stalled) => _ = self.save_stalls.inc(),
            HostNotice::RunEnded(result) if result.was_played() => {
                self.runs_ended.get_or_create(&[("outcome", result.outcome.to_string())]).inc();
            }
            HostNotice::RunDeleted { .. } => _ = self.runs_deleted.inc(),
            _ => {}
        }
    }

    pub fn ticked(&self, delay: Duration, took: Duration) {
        self.tick_delay.observe(delay.as_secs_f64());
        self.tick_time.observe(took.as_secs_f64());
        self.tick_finish.observe((delay + took).as_secs_f64());
    }

    pub fn note_round_trip(&self, round_trip: Duration) {
        self.round_trips.observe(round_trip.as_secs_f64());
    }

    pub fn saved(&self, report: &SaveWriterReport) {
        let has_failed = !matches!(report, SaveWriterReport::Written(_, Ok(())) | SaveWriterReport::Synced(_, Ok(())));
        self.save_failures.inc_by(has_failed.into());
    }

    pub fn page(&self, HostStatus { not_saving, rooms, closed_runs, ssh_guests, .. }: &HostStatus) -> String {
        self.saving.set(not_saving.is_none().into());
        self.closed_runs.set(closed_runs.len() as i64);
        self.build.get_or_create(&[("version", env!("CARGO_PKG_VERSION"))]).set(1);
        self.rooms.set(rooms.len() as i64);
        self.ssh_guests.set(*ssh_guests as i64);
        self.watchers.set(rooms.iter().map(|room| room.watchers.len() as i64).sum());
        let count_seats = |state, is: fn(Presence) -> bool| {
            let count = rooms.iter().flat_map(|room| &room.seats).filter(|seat| is(seat.presence)).count();
            self.seats.get_or_create(&[("state", state)]).set(count as i64);
        };
        count_seats("connected", |presence| presence == Presence::Connected);
        count_seats("reserved", |presence| matches!(presence, Presence::Away(_)));
        count_seats("bot", |presence| presence == Presence::Bot);
        let mut page = String::new();
        // Writing to a string cannot fail.
        _ = encode_registry(&mut page, &self.registry);
        to_prometheus_text(&page)
    }
}

/// The library writes OpenMetrics, which differs in two ways that a scraper's queries would notice.
/// It describes the counter `joins_total` as `joins`, and it labels the bucket `le="1"` as `le="1.0"`.
fn to_prometheus_text(open_metrics: &str) -> String {
    let counters = open_metrics.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.strip_suffix(" counter"));
    let page = counters
        .fold(open_metrics.to_owned(), |page, name| page.replace(&format!(" {name} "), &format!(" {name}_total ")));
    let lines = page.split_inclusive('\n');
    lines.map(|line| if line.contains("_bucket{le=") { line.replace(".0\"}", "\"}") } else { line.into() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::{Peer, Refusal};

    fn assert_has(page: &str, line: &str) {
        assert!(page.lines().any(|written| written == line), "{line} is not in\n{page}");
    }

    #[test]
    fn every_released_series_and_type_is_still_on_the_page() {
        let metrics = Metrics::default();
        metrics.count(&HostNotice::Refused { peer: Peer::Local, refusal: Refusal::InviteNeeded });
        let page = metrics.page(&HostStatus::default()).replace(" 0.0\n", " 0\n");
        include_str!("released_metrics.txt").lines().for_each(|line| assert_has(&page, line));
    }

    #[test]
    fn a_return_is_counted_in_every_bucket_that_holds_it() {
        let metrics = Metrics::default();
        let (room, seat) = (Default::default(), 1.try_into().unwrap());
        metrics.count(&HostNotice::Returned { room, seat, away: Duration::from_millis(12_500) });
        let page = metrics.page(&HostStatus::default());
        assert_has(&page, "emberline_returns_total 1");
        assert_has(&page, "emberline_recovery_seconds_bucket{le=\"10\"} 0");
        assert_has(&page, "emberline_recovery_seconds_bucket{le=\"30\"} 1");
        assert_has(&page, "emberline_recovery_seconds_bucket{le=\"600\"} 1");
        assert_has(&page, "emberline_recovery_seconds_sum 12.5");
    }
}
