//! What a new player can read off a Descent's screens at 80×24.

use emberline::client::{ClientState, LineTone, tell};
use emberline::game::*;
use emberline::protocol::Event;
use emberline::ui::PlayerRole;
use ratatui::layout::Rect;
use ratatui::style::Modifier;
use strum::IntoEnumIterator;

use crate::catalogue::*;
use crate::controls::Player;
use crate::run_scenes::*;
use crate::scenes::*;

fn shown(state: ClientState, typed: &'static str) -> String {
    Screen::Play(PlayerRole::Guest, state, typed).text(80, 24)
}

/// The words of the side panel at 120×36, with wrapped lines joined.
fn side_panel(state: ClientState) -> String {
    let buffer = Screen::Play(PlayerRole::Guest, state, "").draw(&without_colour(), 120, 36);
    let line = |y| (80..120).map(|x| buffer[(x, y)].symbol()).collect::<String>();
    (3..33).map(line).collect::<Vec<_>>().join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn flash(seat: SeatId, relic: Relic) -> Flash {
    let (id, pos) = (EntityId(40), Pos::new(28, 11));
    let (seat, relic) = (Some(seat), Some(relic));
    Flash { id, look: FlashLook::Fire, began: TIME, pos, radius: 0, reaches: Vec::new(), seat, relic, fitting: None }
}

#[test]
fn every_relic_can_be_read_in_full_in_the_corner_and_at_camp_with_eight_players() {
    for relic in Relic::iter() {
        let offering = |state| {
            changed(crowded(state), |seated| {
                build(seated).relics.retain(|&held| held != relic);
                build(seated).offer = Some([relic; 3]);
            })
        };
        let corner = side_panel(offering(deep_fight()));
        assert_eq!(corner.matches(&relic.line(1)).count(), 3, "{corner}");
        let strip = shown(offering(deep_fight()), "i").split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(strip.matches(&relic.line(1)).count(), 3, "{strip}");
        assert_eq!(shown(offering(camp()), "").matches(&relic.line(1)).count(), 3, "{relic}");
    }
}

#[test]
fn beside_a_side_panel_a_pick_covers_none_of_the_mine() {
    let map = Rect::new(0, 3, 80, 28);
    let mine = |state, typed| {
        let buffer = Screen::Play(PlayerRole::Guest, state, typed).draw(&without_colour(), 120, 36);
        map.positions().map(|cell| buffer[cell].clone()).collect::<Vec<_>>()
    };
    assert_eq!(mine(with_offer(deep_fight()), ""), mine(deep_fight(), ""));
    assert_eq!(mine(with_offer(deep_fight()), "i"), mine(deep_fight(), ""));
}

#[test]
fn a_pick_names_the_relics_that_it_works_with() {
    let corner = side_panel(with_offer(deep_fight()));
    assert!(corner.contains("fed by your Tinderbox") && corner.contains("fed by Cy's Rime Pick"), "{corner}");
    assert_eq!(corner.matches("fed by").count(), 2);
}

#[test]
fn a_pick_shows_on_request_while_a_recap_has_its_corner() {
    let text = shown(with_recap(with_offer(deep_fight())), "i");
    assert!(OFFER.iter().all(|relic| text.contains(&relic.line(1))), "{text}");
}

#[test]
fn your_relic_lights_up_only_when_it_fires_for_you() {
    let is_lit = |flashes| {
        let state = changed(deep_fight(), |seated| seated.scene.view.flashes = flashes);
        let buffer = Screen::Play(PlayerRole::Guest, state, "").draw(&without_colour(), 120, 36);
        let row = (0..36).find(|&y| (81..90).map(|x| buffer[(x, y)].symbol()).collect::<String>() == "Tinderbox");
        buffer[(81, row.unwrap())].modifier.contains(Modifier::REVERSED)
    };
    assert!(is_lit(vec![flash(seat(1), Relic::Tinderbox)]));
    assert!(!is_lit(vec![flash(seat(2), Relic::Tinderbox), flash(seat(1), Relic::WarDrum)]));
}

/// The lines under the mine, after `seconds` more of the world's time.
fn messages_after(ana: &mut Player, seconds: u32) -> String {
    let progress = &mut ana.state.seated.as_mut().unwrap().scene.view.progress;
    progress.now = progress.now + seconds * TICKS_PER_SECOND;
    ana.sees()[17..21].concat()
}

#[test]
fn each_enemy_is_explained_once_and_on_one_line() {
    for kind in EnemyKind::iter().filter(|kind| !kind.is_boss()) {
        let mut ana = Player::guest(changed(deep_fight(), |seated| {
            seated.scene.view.enemies = vec![Enemy::new(EntityId(1), kind, Pos::new(27, 11), 100)];
        }));
        let told = (0..8).filter(|_| messages_after(&mut ana, 9).contains(kind.blurb())).count();
        assert_eq!(told, 1, "{kind}");
    }
}

#[test]
fn a_lesson_goes_once_it_is_learnt_and_the_next_waits_for_calm() {
    let mut ana = Player::guest(changed(deep_fight(), |seated| {
        seated.scene.view.enemies.retain(|enemy| enemy.kind == EnemyKind::Crawler);
        mine(seated).gallery.twist = Twist::Quiet;
    }));
    assert!(messages_after(&mut ana, 0).contains("X  Dodge"));
    ana.state = changed(ana.state, |seated| build(seated).dodge_ready_at = TIME + 80);
    let fighting = messages_after(&mut ana, 1) + &messages_after(&mut ana, 9);
    assert!(!fighting.contains("Dodge") && !fighting.contains("Stoke"), "{fighting}");
    ana.state = changed(ana.state, |seated| seated.scene.view.enemies.clear());
    assert!(messages_after(&mut ana, 1).contains("+  Stoke the fire"));
}

#[test]
fn a_player_who_is_left_standing_is_told_to_follow_the_cart() {
    let mut ana = Player::guest(changed(deep_fight(), |seated| seated.predicted = Pos::new(5, 7)));
    assert!(messages_after(&mut ana, 0).contains("F  Follow the cart"));
    ana.types("f");
    assert!(!messages_after(&mut ana, 0).contains("Follow the cart"));
}

#[test]
fn a_relic_is_explained_when_it_first_fires() {
    let mut ana = Player::guest(changed(deep_fight(), |seated| {
        seated.scene.view.enemies.clear();
        seated.scene.view.flashes.push(flash(seat(1), Relic::WarDrum));
    }));
    assert!(messages_after(&mut ana, 0).contains(&Relic::WarDrum.line(1)));
    assert!(!messages_after(&mut ana, 9).contains(&Relic::WarDrum.line(1)));
}

#[test]
fn a_guardians_answer_and_trait_take_turns() {
    let mut ana = Player::guest(changed(deep_fight(), |seated| {
        seated.scene.view.enemies[0].elite_trait = Some(EliteTrait::Molten);
        mine(seated).guardian = Some((EntityId(1), EnemyKind::Brute));
    }));
    let read = messages_after(&mut ana, 0) + &messages_after(&mut ana, 5);
    assert!(read.contains(EnemyKind::Brute.answer()) && read.contains(EliteTrait::Molten.blurb()), "{read}");
}

#[test]
fn a_site_gives_its_terms_before_it_is_in_reach() {
    for kind in SiteKind::iter() {
        let at = |x| {
            let site = Site { id: EntityId(30), kind, pos: Pos::new(x, 11), is_used: false };
            shown(changed(deep_fight(), |seated| seated.scene.view.sites = vec![site]), "")
        };
        let (nearing, beside) = (at(18), at(22));
        assert!(nearing.contains(kind.blurb()) && !nearing.contains(kind.row().verb), "{nearing}");
        assert!(beside.contains(kind.blurb()) && beside.contains(kind.row().verb), "{beside}");
    }
}

#[test]
fn a_boss_shows_its_answer_and_the_key_for_it() {
    let state = changed(deep_fight(), |seated| {
        seated.scene.view.enemies[0].kind = EnemyKind::MothQueen;
        mine(seated).guardian = Some((EntityId(1), EnemyKind::MothQueen));
    });
    let text = shown(state, "");
    assert!(text.contains(EnemyKind::MothQueen.answer()) && text.contains("E  Bank the fire"), "{text}");
}

#[test]
fn a_wisp_is_told_what_it_can_do_and_when_it_is_back() {
    let state = changed(deep_fight(), |seated| {
        seated.scene.view.heroes[0].life = Life::Dead;
        build(seated).returns_at = Some(TIME + 23 * TICKS_PER_SECOND);
    });
    let text = shown(state, "");
    assert!(text.contains("Back in 23 s") && text.contains("Q chill and mark") && !text.contains("Dash"), "{text}");
}

#[test]
fn a_ping_says_that_the_bots_are_going() {
    let state = changed(deep_fight(), |seated| mine(seated).rally = Some((Pos::new(14, 16), TIME + 160)));
    assert!(shown(state, "").contains("The bots go to the ping: 8 s"));
}

#[test]
fn a_fork_shows_who_chose_which_way() {
    let votes = vec![(seat(1), false), (seat(2), true), (seat(3), false)];
    let text = shown(fight_with(|seated| seated.scene.roster.fork = votes), "");
    assert!(text.contains("✓ Short 2 (you, Cy)  Long 1 (Bo)"), "{text}");
}

#[test]
fn a_camp_under_a_recap_keeps_its_cursor_in_sight() {
    for (typed, line) in [("", "▶ 1 Powder Keg"), ("↑", "▶ Ready to set off")] {
        let text = shown(with_recap(crowded(camp())), typed);
        assert!(text.contains(line), "{text}");
    }
}

#[test]
fn a_loss_says_what_ended_it_and_what_to_try() {
    for state in [fight(), with_many_relics(deep_fight(), 12)] {
        let text = shown(ended(crowded(state), Outcome::CrewFell), "");
        let wanted = ["A Leaper brought the crew down", EnemyKind::Leaper.answer(), "Ore was left unspent", "1234"];
        assert!(wanted.iter().all(|words| text.contains(words)), "{text}");
    }
}

#[test]
fn a_win_names_the_peril_that_it_opens() {
    let won_at = |peril| shown(changed(ended(deep_fight(), Outcome::Won), |seated| mine(seated).peril = peril), "");
    assert!(won_at(Peril::from(1)).contains(&format!("Peril 2 is open: {}", PerilRule::HungryFire.blurb())));
    assert!(won_at(Peril::HIGHEST).contains("the highest peril"));
}

#[test]
fn the_mines_events_are_told_in_both_persons() {
    let both = |deed| {
        let event: Event = happened(0, deed).event;
        [Some(seat(3)), None].map(|me| tell(&event, me).text)
    };
    let keg = Relic::PowderKeg;
    assert_eq!(
        both(GameEventKind::RelicPicked { relic: keg, rank: 1 }),
        [format!("You took Powder Keg: {}", keg.line(1)), "Cy took Powder Keg.".to_owned()]
    );
    let stoked = GameEventKind::ThrottleSet { throttle: Throttle::Stoked };
    assert_eq!(both(stoked), ["You stoked the fire.", "Cy stoked the fire."]);
    let worked = GameEventKind::SiteWorked { site: SiteKind::Nest };
    assert_eq!(both(worked), ["You burnt the nest.", "Cy burnt the nest."]);
}

#[test]
fn a_combo_at_camp_names_the_other_relic() {
    let text = shown(camp(), "↑");
    assert!(text.contains("as they die. + Tinderbox"), "{text}");
}

#[test]
fn the_objective_keeps_its_arrow_however_long_it_is() {
    let detours = SiteKind::iter().map(|site| (Objective::Visit { site }, site.row().call.unwrap_or(site.blurb())));
    for (objective, words) in detours {
        let state = changed(deep_fight(), |seated| {
            seated.scene.view.progress.objective = objective;
            seated.scene.view.enemies.clear();
        });
        let top = |screen: Screen, width| screen.text(width, 24).lines().next().unwrap().to_owned();
        let full = top(Screen::Play(PlayerRole::Guest, state.clone(), ""), 80);
        assert!(full.contains(words) && full.contains('↗'), "{full}");
        assert!(top(Screen::Play(PlayerRole::Guest, state, ""), 50).contains('↗'), "{objective:?}");
    }
}

#[test]
fn a_downed_player_is_not_told_to_carry_the_key() {
    let state = changed(deep_fight(), |seated| {
        seated.scene.view.progress.objective = Objective::BringKey { carrier: seat(1) };
        seated.scene.view.heroes[0].life = Life::Down { dies_at: TIME + 200 };
    });
    let text = shown(state, "");
    assert!(text.contains("You are down.") && !text.contains("Take it to the gate"), "{text}");
}

#[test]
fn the_detour_tip_goes_with_its_site() {
    let mut ana = Player::guest(changed(deep_fight(), |seated| {
        seated.scene.view.enemies.clear();
        seated.scene.view.progress.objective = Objective::Visit { site: SiteKind::Cache };
    }));
    assert!(messages_after(&mut ana, 0).contains("Relics lie off the rail"));
    ana.state = changed(ana.state, |seated| seated.scene.view.progress.objective = Objective::Haul);
    assert!(!messages_after(&mut ana, 1).contains("Relics lie off the rail"));
}

#[test]
fn the_storys_clock_leaves_out_a_pause() {
    let mut state = ended(deep_fight(), Outcome::Won);
    // The world stood still for 100 s of the last 110.
    state.play_clock = Default::default();
    state.play_clock.observe(TICK_NOW - secs(110), GameTime(TIME.0 - 10 * TICKS_PER_SECOND));
    state.play_clock.observe(TICK_NOW, TIME);
    state.story = [(120, "Before."), (5, "After.")].map(|(ago, text)| told(ago, LineTone::Plain, text)).into();
    let text = shown(state, "←");
    assert!(text.contains("3:50 · Before.") && text.contains("4:05 · After."), "{text}");
}

#[test]
fn the_objectives_arrow_leads_round_rock() {
    let state = fight_with(|seated| {
        (seated.predicted, seated.scene.view.progress.waypoint) = (Pos::new(17, 16), Some(Pos::new(24, 16)));
    });
    let screen = shown(state, "");
    assert!(screen.lines().next().unwrap().contains("↑ 7 m"), "{screen}");
}

#[test]
fn the_last_one_standing_is_told_to_revive_before_anything_else() {
    let with_down = |from: usize| {
        let fell = |hero: &mut Hero| hero.life = Life::Down { dies_at: TIME + 200 };
        shown(fight_with(|seated| seated.scene.view.heroes[from..].iter_mut().for_each(fell)), "")
    };
    assert_eq!([0, 1, 2].map(|from| with_down(from).contains("You are the last one standing")), [false, true, false]);
}
