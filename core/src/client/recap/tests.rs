use strum::IntoEnumIterator;

use super::*;
use crate::client::{MoveMode, tell};
use crate::game::GameEventKind::{self, *};
use crate::game::{
    AttackArea, Control, DamageSource, Difficulty, Enemy, EnemyKind, EntityId, GameTime, Item, Life, Map, Objective,
    Pos, Relic, SiteKind, Telegraph, View, World, WorldSetup,
};
use crate::protocol::{
    CrewEventKind, Event, EventKind, EventSeq, HostHealth, Millis, Name, NamedSeat, Presence, Roster, RosterEntry,
    Scene,
};

const ME: u8 = 1;
const ANA: u8 = 2;
const CY: u8 = 3;
const BRUTE: DamageSource = DamageSource::Enemy { enemy: EnemyKind::Brute };
const HERE: Pos = Pos::new(40, 20);

fn person(seat: u8) -> Option<NamedSeat> {
    let name = Name::new(["Bo", "Ana", "Cy"].get(usize::from(seat).checked_sub(1)?)?);
    Some(NamedSeat { seat: seat.try_into().unwrap(), name })
}

/// Three healthy heroes on the cart, until `change` says otherwise.
fn seated(change: impl FnOnce(&mut View)) -> SeatView {
    let mut world = World::new(WorldSetup::on_maps(Map::campaign(), 1, Difficulty::Normal));
    let member = |NamedSeat { seat, name }| {
        world.add_hero(seat, None);
        let (presence, allowance) = (Presence::Connected, Millis(0));
        RosterEntry { seat, name, presence, ready: false, opener: false, allowance, briefing: None }
    };
    let members = [ME, ANA, CY].into_iter().filter_map(person).map(member).collect();
    world.start();
    let mut view = world.view();
    view.heroes.iter_mut().for_each(|hero| (hero.pos, hero.health, hero.max_health) = (HERE, 90, 90));
    (view.cart.pos, view.progress.waypoint, view.progress.now) = (HERE, None, GameTime(0));
    change(&mut view);
    SeatView {
        seat: ME.try_into().unwrap(),
        scene: Scene {
            tick: Tick(1_000),
            view,
            roster: Roster { members, ..Roster::default() },
            links: HostHealth::default(),
        },
        terrain: world.terrain().clone(),
        sent: Moment::default(),
        predicted: HERE,
        course: MoveMode::Still,
        recovery_code: String::new(),
        invite: None,
    }
}

/// Each event is its second, what happened, and the two seats involved (0 for none).
fn recap_of(events: &[(u32, EventKind, u8, u8)]) -> Recap {
    let seated = seated(|_| {});
    let lines = (1..).zip(events.iter().cloned()).map(|(seq, (second, what, who, other))| {
        let event = Event { seq: EventSeq(seq), tick: Tick(second * 20), what, who: person(who), other: person(other) };
        tell(&event, Some(seated.seat))
    });
    let (away, ticks) = (Duration::from_secs(50), Tick(1)..=Tick(999));
    let gap = MissedPlay {
        away,
        ticks,
        events: lines.collect(),
        played: Default::default(),
        was_in_fight: Some(false),
        was_following: false,
    };
    Recap::compose(gap, &seated, &VecDeque::new(), Moment::default())
}

fn story(recap: &Recap) -> Vec<&str> {
    recap.lines[2..recap.lines.len() - 1].iter().map(|line| &*line.text).collect()
}

fn game(kind: GameEventKind) -> EventKind {
    EventKind::Game(kind)
}

fn slew(count: u16) -> EventKind {
    game(Slew { enemy: EnemyKind::Crawler, count, by: Control::Autopilot })
}

fn said(text: &str) -> EventKind {
    EventKind::Crew(CrewEventKind::Said { text: text.to_owned().into() })
}

fn enemies_at(kinds: &[EnemyKind], dx: i16) -> impl Iterator<Item = Enemy> {
    kinds.iter().map(move |&kind| Enemy::new(EntityId(1), kind, Pos::new(HERE.x + dx, HERE.y), 100))
}

#[test]
fn the_story_has_a_line_for_each_topic_and_the_gravest_comes_first() {
    let mut recap = recap_of(&[
        (1, game(Downed { by: BRUTE }), CY, 0),
        (2, game(CartRolled { metres: 10 }), 0, 0),
        (2, game(WaveComing { from_behind: true }), 0, 0),
        (3, slew(2), ME, 0),
        (4, game(Downed { by: BRUTE }), ME, 0),
        (10, game(Revived), ME, ANA),
        (11, slew(3), ME, 0),
        (12, game(SegmentBroke { left: 2 }), 0, 0),
        (13, game(CartRolled { metres: 7 }), 0, 0),
    ]);
    let wound = |tick, by, amount| Wound { tick: Tick(tick), by, amount };
    let crawlers = DamageSource::Enemy { enemy: EnemyKind::Crawler };
    recap.add_wounds(&[wound(0, BRUTE, 50), wound(50, crawlers, 24), wound(70, BRUTE, 33), wound(80, BRUTE, 33)]);
    let expected = [
        "A Brute knocked you down. Ana got you back up 6 s later. You lost 90 health: 66 to a Brute, 24 to crawlers. \
         The autopilot killed 5 crawlers and spent none of your supplies.",
        "Cy went down.",
        "A segment of the cart broke: 2 left. The crew beat off a wave from behind. The cart rolled 17 m.",
    ];
    assert_eq!((&*recap.lines[0].text, story(&recap)), ("While you were gone (50 s)", expected.to_vec()));
    assert_eq!(recap.moments.iter().map(|moment| moment.tick.0).collect::<Vec<_>>(), [20, 40, 70, 80, 200, 240]);
}

#[test]
fn one_report_of_distance_is_not_told_as_the_gaps() {
    assert_eq!(story(&recap_of(&[(2, game(CartRolled { metres: 10 }), 0, 0)])), [""; 0]);
}

#[test]
fn the_most_urgent_thing_leads_and_says_where_it_is() {
    let situation = |change: fn(&mut View)| Situation::of(&seated(change), &VecDeque::new());
    let down = situation(|view| {
        (view.heroes[1].life, view.heroes[1].pos.x) = (Life::Down { dies_at: GameTime(360) }, HERE.x - 6);
        view.heroes[2].health = 9;
        view.enemies.extend(enemies_at(&[EnemyKind::Crawler; 2], 1));
    });
    assert_eq!(down.lead.text, "Ana is down, 6 m west. 18 s left.");
    assert_eq!((down.lead.place, down.lead.remedy), (Some((Pos::new(34, 20), "Ana".to_owned())), Some(Remedy::Revive)));
    assert_eq!(down.also, ["2 enemies are on you.", "2 enemies are on the cart.", "Cy has 9 health."]);

    let threat = situation(|view| {
        view.enemies.extend(enemies_at(&[EnemyKind::Spitter, EnemyKind::Brute, EnemyKind::Spitter], 5))
    });
    assert_eq!(threat.lead.text, "A Brute and 2 spitters are closing in, 5 m east.");
    let calm = situation(|view| view.heroes[0].build.owed = 2);
    assert_eq!(
        (&*calm.lead.text, &*calm.status),
        ("You have 2 relics to pick.", "Now: you have 90 of 90 health, and 2 relics to pick.")
    );
}

#[test]
fn a_deputy_is_news_only_for_what_they_did() {
    let lent = (1, EventKind::Crew(CrewEventKind::LeadLent), ANA, ME);
    assert_eq!(recap_of(std::slice::from_ref(&lent)).lines.len(), 3);
    assert_eq!(
        story(&recap_of(&[lent, (5, game(ExtractionBegan), ANA, 0)])),
        ["Ana led in your place.", "The extraction began."]
    );
}

#[test]
fn chat_that_names_the_player_is_not_lost_behind_later_chat() {
    let recap =
        recap_of(&[(1, said("bo, take the left"), ANA, 0), (2, said("a bomb"), CY, 0), (3, said("ha"), ANA, 0)]);
    assert_eq!(story(&recap), ["Ana: bo, take the left · 3 lines of chat, ending with Ana: ha"]);
}

#[test]
fn it_tells_what_the_crew_chose_in_a_descent() {
    let relic = Relic::iter().next().unwrap();
    let recap = recap_of(&[
        (1, game(SiteWorked { site: SiteKind::Vault }), ANA, 0),
        (2, game(RelicPicked { relic, rank: 1 }), CY, 0),
        (3, game(Slew { enemy: EnemyKind::RailBorer, count: 1, by: Control::Player }), CY, 0),
    ]);
    let told = story(&recap).join(" ");
    assert!(
        told.starts_with("The Rail Borer was killed. Ana ") && told.ends_with(&format!("Cy took {}.", relic.title())),
        "{told}"
    );
}

#[test]
fn it_never_claims_that_supplies_are_untouched_when_one_was_used() {
    let recap = recap_of(&[(1, slew(1), ME, 0), (2, game(ItemUsed { item: Item::Bandage }), ME, 0)]);
    assert_eq!(story(&recap), ["Your character killed a crawler and used a bandage."]);
}

#[test]
fn the_autopilots_revive_is_not_the_players() {
    let mut told = recap_of(&[(1, game(Revived), ANA, ME)]).events.remove(0);
    reword_missed(&mut told, &[], ME.try_into().unwrap(), Some(AbsencePolicy::Autopilot));
    assert_eq!(told.text, "Your autopilot got Ana back up.");
}

#[test]
fn time_in_which_the_host_was_down_counts_as_time_ago() {
    let restart = EventKind::Crew(CrewEventKind::HostRestarted { whole: true, older_save: false });
    let recap = Recap { away: Duration::from_secs(650), ..recap_of(&[(20, restart, 0, 0)]) };
    assert_eq!([200, 799].map(|tick| recap.time_since(Tick(tick), Moment::default()).as_secs()), [640, 10]);
    assert_eq!(recap.time_since_event(&recap.events[0].event, Moment::default()).as_secs(), 29);
}

#[test]
fn a_return_to_a_run_that_stood_still_was_just_now() {
    let back = EventKind::Crew(CrewEventKind::Returned { away: Millis(650_000) });
    let recap = Recap { away: Duration::from_secs(650), ..recap_of(&[(40, back, ME, 0)]) };
    let back = Event { tick: *recap.gap.end(), ..recap.events[0].event.clone() };
    assert_eq!(recap.time_since_event(&back, Moment::default()), Duration::ZERO);
}

#[test]
fn a_grab_that_ends_in_its_own_tick_is_not_told() {
    for victim in [ME, ANA] {
        let is_told = |end: GameEventKind, second| {
            let recap =
                recap_of(&[(5, game(Pinned), victim, 0), (5, game(Pinned), CY, 0), (second, game(end), victim, 0)]);
            let story = story(&recap).concat();
            assert!(story.contains("Cy."), "{story}");
            story.contains("grabbed you") || story.contains("grabbed Ana")
        };
        for end in [Freed, Downed { by: BRUTE }] {
            assert_eq!([5, 6].map(|second| is_told(end.clone(), second)), [false, true]);
        }
    }
}

#[test]
fn falling_rock_is_not_all_quiet() {
    let lead = |change: fn(&mut View)| Situation::of(&seated(change), &VecDeque::new()).lead.text;
    assert!(lead(|view| view.progress.objective = Objective::Haul).starts_with("All quiet"));
    let under_rock = lead(|view| {
        view.progress.objective = Objective::Haul;
        let (area, harm) = (AttackArea::Disc { centre: HERE, radius: 1 }, Some(DamageSource::Rockfall));
        view.warnings.push(Telegraph { id: EntityId(1), area, harm, marked: GameTime(0), strikes: GameTime(20) });
    });
    assert!(under_rock.starts_with("Stay by the cart"), "{under_rock}");
}
