//! One fight, seen from Ana's seat, and ways to vary it.

use std::sync::Arc;
use std::time::Duration;

use emberline::client::*;
use emberline::game::*;
use emberline::protocol::*;

pub const NOW: Moment = Moment(Duration::from_secs(600));
pub const TICK_NOW: Tick = Tick(6000);
pub const TIME: GameTime = GameTime(5000);
pub const CODE: &str = "1 amber fox lantern moss";

const GRID: [&str; 19] = [
    "########################################################",
    "##################......################################",
    "#################........###############.....###########",
    "##.......########...~~~...#############........#########",
    "##........######...~~~~~..###....#####..........########",
    "##...............#..~~~..........................#######",
    "##...............#...........#..........^^..........####",
    "##..................................................####",
    "##..................................................####",
    "##..================================..........:::...####",
    "##.................................=..........:::...####",
    "##.........#.......#...............=................####",
    "###.......###.....###.....##.......================.####",
    "####.....#####...#####...####.......................####",
    "##############...#####...#####...^^.......##############",
    "############.......###.......###.^^^.....###############",
    "############.......####......####.......################",
    "#############.....######################################",
    "########################################################",
];

pub fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

pub fn seat(number: u8) -> SeatId {
    number.try_into().unwrap()
}

fn terrain() -> Arc<Terrain> {
    let fields = serde_json::json!({ "name": "The Test Drift", "look": "timber", "width": 56, "tiles": GRID.concat() });
    Arc::new(serde_json::from_value(fields).unwrap())
}

pub fn hero(number: u8, class: Class, pos: Pos) -> Hero {
    Hero {
        seat: seat(number),
        class,
        control: Control::Player,
        activity: None,
        whereabouts: Whereabouts::OnMap,
        pos,
        facing: Dir::E,
        step_ticks: 4,
        life: Life::Standing,
        health: 100 - 12 * u16::from(number),
        max_health: 100,
        ammo: 17,
        max_ammo: 30,
        ability_ready_at: [GameTime(0), TIME + 150],
        effects: Vec::new(),
        items: [Some(Item::Bandage), Some(Item::Firebomb), None],
        has_key: false,
        coal: 0,
        light: 3,
        target: None,
        task: None,
        last_hurt: None,
        self_revives: 0,
        build: Default::default(),
        tally: HeroStats {
            kills: 140 / u32::from(number),
            revives: 2,
            downs: 1,
            coal: 9,
            ore: 31,
            share: 24,
            ..HeroStats::default()
        },
    }
}

pub fn member(number: u8, name: &str, presence: Presence) -> RosterEntry {
    RosterEntry {
        seat: seat(number),
        name: Name::new(name),
        presence,
        ready: false,
        opener: false,
        allowance: Millis(180_000),
        briefing: None,
    }
}

pub fn away(seconds: u64) -> Presence {
    let since = TICK_NOW - secs(seconds);
    Presence::Away(Absence { since, deadline: Some(since + secs(180)), on_purpose: false, awaited: true })
}

pub fn told(seconds_ago: u64, tone: LineTone, text: &str) -> EventLine {
    let what = EventKind::Crew(CrewEventKind::Leads);
    let event = Event { seq: EventSeq(1), tick: TICK_NOW - secs(seconds_ago), what, who: None, other: None };
    EventLine { event, text: text.to_owned(), tone }
}

/// A real event about Cy, as Ana is told it.
pub fn happened(seconds_ago: u64, deed: GameEventKind) -> EventLine {
    let who = Some(NamedSeat { seat: seat(3), name: Name::new("Cy") });
    let event = Event { what: EventKind::Game(deed), who, ..told(seconds_ago, LineTone::Plain, "").event };
    tell(&event, Some(seat(1)))
}

fn view() -> View {
    let at = Pos::new;
    let enemy = |id, kind, pos| Enemy::new(EntityId(id), kind, pos, 70);
    let harm = DamageSource::Enemy { enemy: EnemyKind::Brute };
    let lane = AttackArea::Lane { from: at(29, 7), to: at(21, 7), half_width: 0 };
    View {
        progress: Progress {
            now: TIME,
            phase: Phase::Hauling,
            mode: Mode::Campaign,
            difficulty: Difficulty::Normal,
            map: 0,
            maps: 3,
            objective: Objective::FindKey,
            waypoint: Some(at(43, 3)),
            leader: Some(seat(1)),
            ore_banked: 96,
        },
        cart: Cart {
            stalled: false,
            pos: at(24, 9),
            metres: 87,
            route_metres: 240,
            health: 160,
            segment_health: 100,
            segments: 2,
            coal_percent: 62,
            light: 8,
            rolling: true,
            leaves_at: None,
            ore: 12,
            stash: Vec::new(),
        },
        heroes: vec![
            Hero { target: Some(EntityId(3)), last_hurt: Some((harm, TIME)), ..hero(1, Class::Scout, at(23, 11)) },
            Hero {
                control: Control::Autopilot,
                activity: Some(Activity::Dodging),
                ..hero(2, Class::Warden, at(26, 8))
            },
            hero(3, Class::Tender, at(21, 9)),
            Hero { control: Control::Bot, activity: Some(Activity::Fetching), ..hero(4, Class::Sapper, at(16, 14)) },
        ],
        enemies: vec![
            enemy(1, EnemyKind::Brute, at(30, 7)),
            enemy(2, EnemyKind::Spitter, at(18, 8)),
            enemy(3, EnemyKind::Crawler, at(28, 11)),
            enemy(4, EnemyKind::Crawler, at(30, 10)),
        ],
        pickups: vec![
            Pickup { id: EntityId(5), loot: Loot::Coal, pos: at(14, 16) },
            Pickup { id: EntityId(6), loot: Loot::Ore, pos: at(24, 3) },
        ],
        shots: vec![Shot {
            id: EntityId(7),
            kind: ShotKind::Bolt,
            from: at(23, 11),
            to: at(28, 11),
            fired: GameTime(TIME.0 - 2),
            lands: TIME + 2,
        }],
        warnings: vec![Telegraph { id: EntityId(8), area: lane, harm: Some(harm), marked: TIME, strikes: TIME + 16 }],
        mine: MineState::new(
            Peril::default(),
            CartKind::default(),
            Gallery { job: Job::Haul, ground: Ground::Workings, twist: Twist::Quiet, reward: GalleryReward::Ore },
        ),
        sites: Vec::new(),
        patches: Vec::new(),
        flashes: Vec::new(),
        fixtures: vec![Fixture { id: EntityId(9), kind: FixtureKind::Rubble, pos: at(32, 9) }],
    }
}

pub fn fight() -> ClientState {
    let members = vec![
        member(1, "Ana", Presence::Connected),
        member(2, "Bo", away(25)),
        member(3, "Cy", Presence::Connected),
        member(4, "Flint", Presence::Bot),
    ];
    let report = |number, millis| LinkStats { seat: seat(number), round_trip: Millis(millis), quiet: Millis(0) };
    let roster = Roster { capacity: 4, members, ..Roster::default() };
    let links = HostHealth { seats: vec![report(1, 23), report(3, 148)], not_saving: false };
    let seated = SeatView {
        seat: seat(1),
        scene: Scene { tick: TICK_NOW, view: view(), roster, links },
        terrain: terrain(),
        sent: NOW,
        predicted: Pos::new(23, 11),
        course: MoveMode::Still,
        recovery_code: CODE.to_owned(),
        invite: Some(ShownInvite {
            text: "emberline://192.168.1.20:7717/main#mfrggzdfmztwq2lknnwg23tpobyxe43u".to_owned(),
            reach: InviteReach::ThisNetwork,
        }),
    };
    let feed = [
        told(60, LineTone::Good, "The cart passed the lamp room."),
        told(25, LineTone::Link, "Bo dropped. The autopilot has them; seat held for 2 min 57 s."),
        told(6, LineTone::Chat, "Cy: watch the left"),
        told(2, LineTone::Danger, "A Brute is near."),
    ];
    let mut play_clock = PlayClock::default();
    play_clock.observe(TICK_NOW, TIME);
    let (story, feed) = (feed.to_vec(), feed.into());
    ClientState {
        name: Name::new("Ana"),
        hall: None,
        has_hall: false,
        prefers_watching: false,
        watch: None,
        muted: Vec::new(),
        moved_run: None,
        wait: None,
        feats: Some(Default::default()),
        failed_hand_over: None,
        link: LinkState::Live,
        seated: Some(seated),
        story,
        feed,
        recap: None,
        play_clock,
        own_host: Default::default(),
        first_host: HostLocation::Elsewhere,
    }
}

/// The fight, with a change to what the client holds.
pub fn fight_with(change: impl FnOnce(&mut SeatView)) -> ClientState {
    let mut state = fight();
    change(state.seated.as_mut().unwrap());
    state
}

pub fn in_phase(phase: Phase) -> ClientState {
    fight_with(|seated| {
        seated.scene.view.progress.phase = phase;
        seated.scene.roster.members[2].ready = true;
    })
}

/// The fight, after this long without the host.
pub fn cut_off(seconds: u64, state: fn(Outage) -> LinkState) -> ClientState {
    let since = NOW - secs(seconds);
    let outage = Outage {
        cause: OutageCause::NothingHeard,
        since,
        deadline: since + secs(180),
        attempts: 4 * seconds as u32,
        sees_play: seconds < 3,
    };
    ClientState { link: state(outage), ..fight_with(|seated| seated.sent = since) }
}

/// The fight goes on in sight, and the host has heard nothing for 5 s.
pub fn unheard() -> ClientState {
    let link = |outage| LinkState::Reserved(Outage { cause: OutageCause::HostCannotHearUs, sees_play: true, ..outage });
    ClientState { link: cut_off(5, link).link, ..fight() }
}

/// Back after 47 s, in which Ana fell, was revived, and the cart lost a segment.
pub fn with_recap(state: ClientState) -> ClientState {
    let (seated, ago) = (state.seated.as_ref().unwrap(), |seconds| TICK_NOW - secs(seconds));
    let person =
        |number| Some(NamedSeat { seat: seat(number), name: seated.scene.roster.member(seat(number))?.name.clone() });
    let [brute, crawler] = [EnemyKind::Brute, EnemyKind::Crawler].map(|enemy| DamageSource::Enemy { enemy });
    let happened = [
        (45, GameEventKind::WaveComing { from_behind: true }, None, None),
        (44, GameEventKind::CartRolled { metres: 31 }, None, None),
        (40, GameEventKind::CheckpointPassed { name: "the lamp room".to_owned() }, None, None),
        (38, GameEventKind::Slew { enemy: EnemyKind::Crawler, count: 5, by: Control::Autopilot }, person(1), None),
        (36, GameEventKind::Downed { by: brute }, person(1), None),
        (30, GameEventKind::Revived, person(1), person(3)),
        (30, GameEventKind::SegmentBroke { left: 2 }, None, None),
    ];
    let events = happened.into_iter().zip(1..).map(|((seconds, what, who, other), seq)| {
        tell(&Event { seq: EventSeq(seq), tick: ago(seconds), what: EventKind::Game(what), who, other }, Some(seat(1)))
    });
    let filler = (0..30).map(|n| told(29 - n, LineTone::Plain, &format!("Event number {}.", n + 1)));
    let (ticks, events) = (ago(47)..=TICK_NOW, events.chain(filler).collect());
    let gap = MissedPlay {
        away: secs(47),
        ticks,
        events,
        played: Default::default(),
        was_in_fight: None,
        was_following: false,
    };
    let mut recap = Recap::compose(gap, seated, &state.feed, NOW);
    recap.add_wounds(&[
        Wound { tick: ago(42), by: crawler, amount: 24 },
        Wound { tick: ago(36), by: brute, amount: 76 },
    ]);
    recap.strip = Some(RecapChart {
        health_percent: vec![100, 90, 60, 0, 0, 40, 60, 88],
        cart_metres: vec![56, 60, 64, 64, 64, 70, 80, 87],
        cart_percent: vec![100, 100, 90, 70, 66, 60, 60, 60],
    });
    ClientState { recap: Some(recap), ..state }
}

/// Every seat taken, by names that are awkward to lay out.
pub fn crowded(mut state: ClientState) -> ClientState {
    let names = [
        "一二三四五六七",
        "👩‍👩‍👧 family",
        "Zoe\u{308}",
        "\u{1b}[2JMallory",
        "Bo",
        "Bo",
        "WWWWWWWWWWWWWW",
        "🔥🔥🔥🔥🔥🔥🔥",
    ];
    let scene = &mut state.seated.as_mut().unwrap().scene;
    let presence = |number| if number == 2 { away(25) } else { Presence::Connected };
    scene.roster.capacity = 8;
    scene.roster.members = (1..).zip(names).map(|(number, name)| member(number, name, presence(number))).collect();
    scene.view.heroes.extend((5..=8).map(|number| hero(number, Class::Warden, Pos::new(15 + i16::from(number), 10))));
    state
}

/// The same with its replay fetched: a frame for every second, in which Ana has one health less than in the last.
pub fn with_replay(state: ClientState) -> ClientState {
    let mut state = with_recap(state);
    let (seated, recap) = (fight().seated.unwrap(), state.recap.as_mut().unwrap());
    let frame = |second: u16| {
        let mut scene = Scene { tick: *recap.gap.start() + secs(second.into()), ..seated.scene.clone() };
        scene.view.heroes[0].health = 100 - second;
        ReplayFrame { scene, terrain: seated.terrain.clone() }
    };
    recap.replay = Replay { frames: (0..=47).map(frame).collect(), missing: Vec::new(), is_complete: true };
    state
}
