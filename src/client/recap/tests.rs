use super::*;
use crate::client::tell;
use crate::game::{Control, DamageSource, Difficulty, EnemyKind, GameEventKind, Item, Map, World, WorldSetup};
use crate::protocol::{CrewEventKind, Event, EventKind, EventSeq, HostHealth, Name, NamedSeat, Roster, Tick};

const ME: u8 = 1;
const ANA: u8 = 2;
const CY: u8 = 3;

fn person(seat: u8) -> Option<NamedSeat> {
    let name = Name::new(["Bo", "Ana", "Cy"].get(usize::from(seat).checked_sub(1)?)?);
    Some(NamedSeat { seat: seat.try_into().unwrap(), name })
}

/// Each event is its second, what happened, and the two seats involved (0 for none).
fn recap_of(events: &[(u32, EventKind, u8, u8)]) -> Recap {
    let me = ME.try_into().unwrap();
    let mut world = World::new(WorldSetup::campaign(1, Difficulty::Normal, Map::campaign()));
    world.add_hero(me, None);
    world.start();
    let roster = Roster { capacity: 4, ..Roster::default() };
    let scene = Scene { tick: Tick(1_000), view: world.view(), roster, links: HostHealth::default() };
    let lines = (1..).zip(events.iter().cloned()).map(|(seq, (second, what, who, other))| {
        let event = Event { seq: EventSeq(seq), tick: Tick(second * 20), what, who: person(who), other: person(other) };
        tell(&event, Some(me))
    });
    compose(lines.collect(), Duration::from_secs(47), Tick(1)..=Tick(999), &scene, me, Moment::default())
}

fn body(recap: &Recap) -> Vec<&str> {
    recap.lines[1..recap.lines.len() - 1].iter().map(|line| &*line.text).collect()
}

fn slew(count: u16) -> EventKind {
    EventKind::Game(GameEventKind::Slew { enemy: EnemyKind::Crawler, count, by: Control::Autopilot })
}

const DOWNED: EventKind =
    EventKind::Game(GameEventKind::Downed { by: DamageSource::Enemy { enemy: EnemyKind::Brute } });

#[test]
fn it_tells_of_you_then_the_objective_then_the_crew() {
    let recap = recap_of(&[
        (1, DOWNED, CY, 0),
        (2, EventKind::Game(GameEventKind::CartRolled { metres: 10 }), 0, 0),
        (3, slew(2), ME, 0),
        (4, DOWNED, ME, 0),
        (10, EventKind::Game(GameEventKind::Revived), ME, ANA),
        (11, slew(3), ME, 0),
        (12, EventKind::Game(GameEventKind::CheckpointPassed { name: "the winch".into() }), 0, 0),
        (13, EventKind::Game(GameEventKind::CartRolled { metres: 7 }), 0, 0),
    ]);
    assert_eq!(recap.lines[0].text, "While you were gone (47 s)");
    let expected = [
        "A Brute knocked you down. Ana got you back up 6 s later.",
        "The autopilot killed 5 crawlers and spent none of your supplies.",
        "The cart rolled 17 m and passed the winch.",
        "Cy went down.",
    ];
    assert_eq!(body(&recap), expected);
    assert_eq!(recap.lines[1].sources, [EventSeq(4), EventSeq(5)]);
    assert!(recap.lines[5].text.starts_with("Now: you have "), "{:?}", recap.lines[5]);
}

#[test]
fn a_busy_absence_keeps_to_seven_lines_and_drops_the_least_important() {
    let recap = recap_of(&[
        (1, EventKind::Crew(CrewEventKind::Said { text: "hello".to_owned().into() }), ANA, 0),
        (2, EventKind::Crew(CrewEventKind::Joined), CY, 0),
        (3, DOWNED, ME, 0),
        (4, DOWNED, ANA, 0),
        (5, slew(1), ME, 0),
        (6, EventKind::Game(GameEventKind::CartRolled { metres: 10 }), 0, 0),
        (7, EventKind::Game(GameEventKind::CampReached { ore: 9 }), 0, 0),
        (8, EventKind::Crew(CrewEventKind::HostRestarted { whole: true, older_save: false }), 0, 0),
    ]);
    assert_eq!((recap.lines.len(), recap.events.len()), (7, 8));
    assert_eq!(body(&recap)[4], "The host restarted. Nothing was lost.");
    assert!(!body(&recap).concat().contains("hello"));
}

#[test]
fn it_never_claims_that_supplies_are_untouched_when_one_was_used() {
    let recap =
        recap_of(&[(1, slew(1), ME, 0), (2, EventKind::Game(GameEventKind::ItemUsed { item: Item::Bandage }), ME, 0)]);
    assert_eq!(body(&recap), ["Your character killed a crawler and used a bandage."]);
}

#[test]
fn with_no_missed_events_there_is_only_the_heading_and_the_present() {
    assert_eq!(recap_of(&[]).lines.len(), 2);
}
