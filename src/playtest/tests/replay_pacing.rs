//! A replay must not hold up the live game. The same play is simulated with and without one, and each live frame's
//! arrival is compared.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::playtest::{Scenario, ScenarioRunner};
use crate::protocol::{TICK, Tick};

const LOOK_EVERY: Duration = Duration::from_millis(1);

#[derive(Default)]
struct WatchedReturn {
    /// When each live frame was first shown.
    shown: BTreeMap<Tick, Duration>,
    first_scene: Option<Duration>,
    scenes: u64,
    /// How long after its tick the view on show was, at each look, but for a constant.
    ages: Vec<Duration>,
}

/// Bo comes back to a fight on this path, and then takes `action`. Nothing that Bo sends changes the world.
fn watch(transport: &str, path: &str, action: &str) -> WatchedReturn {
    let text = format!(
        r#"version = 1
        about = "A replay behind live frames"
        difficulty = "easy"
        bots = 2
        players = [{{ name = "Ana", plays = "bot" }}, {{ name = "Bo", transport = "{transport}" }}]
        steps = [
          {{ who = "Bo", after = "1s", do = [{{ press = "p" }}, {{ stage = "wave" }}] }},
          {{ who = "Bo", after = "3.8s", do = "cut" }},
          {{ who = "Bo", after = "12s", do = ["heal", {{ stage = "wave" }}, {path}] }},
          {{ who = "Bo", after = "5s", do = "{action}" }},
          {{ who = "Bo", after = "8s", throughout = {{ link = "live" }} }},
        ]"#
    );
    let scenario = Scenario::read(&text, |name| Err(name.to_owned())).unwrap();
    let (mut runner, mut watched, mut asked) = (ScenarioRunner::new(&scenario), WatchedReturn::default(), None);
    loop {
        let next = runner.sim().now + LOOK_EVERY;
        if let Some(result) = runner.play_until(next) {
            result.unwrap_or_else(|failure| panic!("{failure}"));
            return watched;
        }
        if runner.step().is_some_and(|step| step.actions.is_empty()) && runner.elapsed() > Duration::from_secs(20) {
            let (now, bo) = (next, &runner.sim().machines[1]);
            let since_asked = now - *asked.get_or_insert(now);
            let tick = bo.seated().unwrap().scene.tick;
            watched.shown.entry(tick).or_insert(now);
            watched.ages.push(now.saturating_sub(tick.since(Tick(0))));
            watched.scenes = bo.counts.replay_frames;
            watched.first_scene = watched.first_scene.or((watched.scenes > 0).then_some(since_asked));
        }
    }
}

#[test]
fn a_replay_delays_no_live_frame_by_more_than_a_tick() {
    let limit = |kbit| format!("{{ limit = {{ up_kbit = {kbit}, down_kbit = {kbit} }} }}");
    let far = |kbit| format!("{{ network = {{ delay = \"75ms\" }} }}, {}", limit(kbit));
    let paths = [
        ("clean", "\"unlimit\"".to_owned(), 0.5),
        ("1 Mbit/s, 150 ms", far(1_000), 1.5),
        ("256 kbit/s", limit(256), 1.0),
        ("128 kbit/s, 150 ms", far(128), 4.0),
        ("64 kbit/s", limit(64), 6.0),
        // The fight alone nearly fills this, so the replay may wait for as long as it lasts.
        ("48 kbit/s", limit(48), f64::INFINITY),
    ];
    let mut faults = Vec::new();
    for (transport, (name, path, first_within)) in
        ["quic", "tcp"].iter().flat_map(|it| paths.iter().map(move |path| (it, path)))
    {
        let (without, with) = (watch(transport, path, "mark"), watch(transport, path, "replay"));
        // A frame that was skipped counts as shown with the next.
        let delay = |(tick, at): (&Tick, &Duration)| Some(with.shown.range(tick..).next()?.1.saturating_sub(*at));
        let worst = without.shown.iter().filter_map(delay).max().unwrap();
        println!(
            "{transport}, {name}: first scene {:?}, {} in 8 s, worst delay {worst:?}",
            with.first_scene, with.scenes
        );
        let is_prompt = with.first_scene.map_or(f64::INFINITY, |first| first.as_secs_f64()) <= *first_within;
        faults.extend((worst > TICK || without.shown.len() <= 75 || !is_prompt).then_some((transport, name)));
    }
    assert!(faults.is_empty(), "{faults:?}");
}

/// Such a path skips frames with or without a replay, and not the same ones, so the views' mean age is compared.
#[test]
fn a_replay_waits_while_the_fight_alone_overfills_the_path() {
    for transport in ["quic", "tcp"] {
        let [without, with] =
            ["mark", "replay"].map(|it| watch(transport, "{ limit = { up_kbit = 32, down_kbit = 32 } }", it));
        let mean_age = |watched: &WatchedReturn| watched.ages.iter().sum::<Duration>() / watched.ages.len() as u32;
        let added = mean_age(&with).saturating_sub(mean_age(&without));
        println!("{transport}, 32 kbit/s: {} scenes in 8 s, views older by {added:?}", with.scenes);
        assert!(added <= TICK, "{transport}");
    }
}
