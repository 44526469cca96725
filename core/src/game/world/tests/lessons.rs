use super::*;
use crate::game::Class::*;

fn lesson_map(lesson: &str, crew: &[Class]) -> World {
    let first = format!("{{ metres = 0, text = 'Try it.', lesson = '{lesson}', ambush = ['crawler'] }}");
    let signs = format!("sign = [{first}, {{ metres = 0, text = 'Good.' }}]");
    begin(vec![hall(LONG_RAIL, &[(2, 0, 'c')], &signs)], crew)
}

fn has_passed(world: &World) -> bool {
    world.events.iter().any(|event| event.deed == GameEventKind::Hint { text: "Good.".into() })
}

#[test]
fn the_cart_and_the_next_sign_wait_until_the_lesson_is_done() {
    type Try = fn(&mut World);
    let lessons: [(&str, Try); 6] = [
        ("walk", |world| world.step(&[(seat(1), Input { step: Some(Dir::E), action: None })])),
        ("ability", |world| world.press(1, Action::Ability(AbilitySlot::Second))),
        ("item", |world| world.press(1, Action::UseItem(1))),
        ("repair", |world| world.press(1, Action::Interact)),
        ("coal", |world| world.view.heroes[0].coal = 1),
        ("fight", |world| world.hurt_enemy(0, Blow::by(None, 100))),
    ];
    for (lesson, try_it) in lessons {
        let mut world = lesson_map(lesson, &[Warden]);
        world.enemies[0].acts_at = GameTime(u32::MAX);
        world.wait(seconds(10));
        assert!(world.view.cart.metres == 0 && !has_passed(&world), "{lesson}");
        try_it(&mut world);
        world.wait(seconds(6));
        assert!(world.view.cart.metres > 0 && has_passed(&world), "{lesson}");
    }
}

#[test]
fn a_bot_does_not_take_a_players_lesson_and_an_ignored_one_lapses() {
    let mut world = lesson_map("walk", &[Warden, Scout]);
    world.set_control(seat(2), Control::Bot);
    world.wait(seconds(40));
    assert_eq!(world.view.progress.objective, Objective::Learn { lesson: Lesson::Walk });
    world.wait_for(6, has_passed);
}

#[test]
fn no_lesson_waits_for_an_absent_player() {
    let mut world = lesson_map("ability", &[Warden]);
    world.set_control(seat(1), Control::Autopilot);
    world.wait_for(1, has_passed);
}

#[test]
fn a_map_sets_how_fast_the_fire_burns() {
    let left = ["burn = 0", "burn = 50", "", "burn = 200"].map(|keys| {
        let mut world = begin(vec![hall(LONG_RAIL, &[], keys)], &[Warden]);
        world.wait(seconds(38));
        world.view.cart.coal_percent
    });
    assert_eq!(left, [100, 90, 80, 60]);
}
