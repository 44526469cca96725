//! What the menu's keys choose.

use emberline::client::{CloseReason, Codex, CodexEntry, LinkState};
use emberline::game::{Difficulty, Map, Outcome, Peril, Phase, Relic};
use emberline::protocol::{Name, RulesPreset};
use emberline::ui::{
    GameChoices, HostChoices, InputEvent, JoinRequest, Menu, MenuChoice, MenuData, MenuGame, PlayScreen,
    PlayScreenOutput, PlayerRole, Settings,
};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use strum::IntoEnumIterator;

use crate::catalogue::*;
use crate::scenes::{CODE, NOW, in_phase};

fn choices(facts: &MenuData, events: impl IntoIterator<Item = InputEvent>) -> Vec<MenuChoice> {
    choices_with(Settings { name: Some(Name::new("Ana")), ..Settings::default() }, facts, events)
}

fn choices_with(settings: Settings, facts: &MenuData, events: impl IntoIterator<Item = InputEvent>) -> Vec<MenuChoice> {
    let mut menu = Menu::new(settings.clone(), theme(&settings));
    events.into_iter().filter_map(|event| menu.handle(&event, facts)).collect()
}

fn text(facts: &MenuData, typed: &str) -> String {
    let (mut menu, area) = (Menu::new(without_colour(), theme(&without_colour())), Rect::new(0, 0, 80, 24));
    keys(typed).for_each(|key| drop(menu.handle(&key, facts)));
    let mut buffer = Buffer::empty(area);
    menu.draw(&mut buffer, area, facts, NOW);
    lines(&buffer).join("\n")
}

#[test]
fn enter_returns_to_a_seat_or_else_plays_solo() {
    assert_eq!(choices(&facts(), keys("\n")), [MenuChoice::Return(0)]);
    assert_eq!(
        choices(&MenuData::default(), keys("\n→S")),
        [Difficulty::Normal, Difficulty::Hard]
            .map(|difficulty| MenuChoice::Solo(GameChoices { difficulty, ..GameChoices::solo() }))
    );
}

#[test]
fn a_seat_in_use_is_offered_but_not_taken_by_enter() {
    let mut facts = facts();
    facts.seats[0].in_use = true;
    assert_eq!(choices(&facts, keys("\nr")), [MenuChoice::Solo(GameChoices::solo()), MenuChoice::Return(0)]);
}

#[test]
fn hosting_never_asks_for_more_bots_than_there_are_seats() {
    let options = HostChoices {
        game: GameChoices { game: MenuGame::Daily, difficulty: Difficulty::Hard, peril: 1.into(), bots: 1 },
        rules: RulesPreset::Strict,
        seats: 2,
        password: Some("a b".into()),
        ssh: false,
        open_port: true,
    };
    assert_eq!(choices(&facts(), keys("h→↓→↓→↓←↓←←↓→↓a b↓→↓→\n")), [MenuChoice::Host(options)]);
}

#[test]
fn joining_takes_a_listed_game_or_an_invite_copied_from_two_lines() {
    let join =
        |address: &str| [MenuChoice::Join(JoinRequest { address: address.into(), password: None, recovery: None })];
    assert_eq!(choices(&facts(), keys("j\n")), join("192.168.1.20"));
    let pasted = InputEvent::Paste("\u{feff} emberline://cave:7717/main#abc\r\ndef \n".to_owned());
    assert_eq!(
        choices(&facts(), keys("j").chain([pasted]).chain(keys("\n"))),
        join("emberline://cave:7717/main#abcdef")
    );
}

#[test]
fn a_password_is_masked_and_a_bad_code_is_explained() {
    let text = Screen::Menu("j\ncave\tsecret\t1 amber fox lanturn moss\n").text(80, 24);
    assert!(
        text.contains("Word 3 of the recovery code") && text.contains("••••••") && !text.contains("secret"),
        "{text}"
    );
    let request = JoinRequest { address: "cave".into(), password: Some("secret".into()), recovery: CODE.parse().ok() };
    assert!(request.recovery.is_some());
    assert_eq!(choices(&facts(), keys(&format!("jcave\tsecret\t{CODE}\n"))), [MenuChoice::Join(request)]);
}

#[test]
fn settings_are_saved_on_the_way_out() {
    let changed = Settings { name: Some(Name::new("Zoë")), light: true, ..Settings::default() };
    assert_eq!(choices_with(Settings::default(), &facts(), keys("oZoë↓↓↓→\u{1b}")), [MenuChoice::Settings(changed)]);
}

#[test]
fn a_solo_run_is_a_descent_until_it_is_set_up_otherwise_and_the_daily_mine_never_changes() {
    let usual = GameChoices { game: MenuGame::Descent, difficulty: Difficulty::Normal, peril: 0.into(), bots: 3 };
    let campaign = GameChoices { game: MenuGame::Campaign, bots: 2, peril: 1.into(), ..usual };
    let daily = GameChoices { game: MenuGame::Daily, ..usual };
    let chosen = choices(&facts(), keys("su↓↓→↓←↓↓←\n\u{1b}sd"));
    assert_eq!(chosen, [usual, campaign, campaign, daily].map(MenuChoice::Solo));
}

#[test]
fn only_the_perils_that_wins_have_opened_can_be_chosen() {
    for (peril_won, highest) in [(None, 0), (Some(0.into()), 1), (Some(Peril::HIGHEST), Peril::HIGHEST.level())] {
        let facts = MenuData { codex: Codex { peril_won, ..Codex::default() }, ..MenuData::default() };
        let chosen = GameChoices { peril: highest.into(), ..GameChoices::solo() };
        assert_eq!(choices(&facts, keys("u↓↓←\n")), [MenuChoice::Solo(chosen)]);
    }
}

#[test]
fn a_new_peril_is_announced_with_its_rule_until_it_has_been_tried() {
    for won in 0..Peril::HIGHEST.level() {
        let mut facts = facts();
        let open = Peril::from(won + 1);
        let news = format!("Peril {open} is open. {} U sets it up.", open.rules()[usize::from(won)].blurb());
        facts.codex.peril_won = Some(won.into());
        facts.records[1].details.peril = won.into();
        assert!(text(&facts, "").contains(&news), "{news}");
        facts.records[1].details.peril = open;
        assert!(!text(&facts, "").contains("is open"));
    }
    assert!(!text(&MenuData::default(), "").contains("is open"));
}

#[test]
fn the_codex_names_only_what_was_met_and_has_room_for_every_line() {
    let total = CodexEntry::all().count();
    assert!(text(&MenuData::default(), "c↓→↑").contains(&format!("Codex, 0 of {total}")));
    for entry in CodexEntry::all() {
        let (page, words) = match entry {
            CodexEntry::Enemy(enemy) => ("c", [enemy.title(), enemy.blurb(), enemy.answer()]),
            CodexEntry::Relic(relic) => {
                ("c→", [relic.title(), &relic.line(1), if relic.parts().is_some() { "fusion" } else { "relic" }])
            }
            CodexEntry::Site(site) => ("c→→", [site.title(), site.blurb(), site.row().verb]),
            CodexEntry::Fitting(fitting) => ("c←", [fitting.title(), fitting.blurb(), " ore"]),
        };
        let facts = MenuData { codex: Codex { met: [entry].into(), peril_won: None }, ..MenuData::default() };
        let shown = text(&facts, page);
        assert!(words.iter().all(|words| shown.contains(words)) && shown.contains(&format!("1 of {total}")), "{shown}");
        assert!(!text(&MenuData::default(), page).contains(words[1]));
    }
}

#[test]
fn a_full_codex_scrolls_to_its_last_relic() {
    let facts = MenuData { codex: Codex { met: CodexEntry::all().collect(), peril_won: None }, ..MenuData::default() };
    let last = Relic::iter().map(|relic| relic.title()).max().unwrap();
    let shown = text(&facts, "c→↑");
    assert!(shown.contains(&format!("▶ {last}")) && shown.contains("You have met them all."), "{shown}");
}

#[test]
fn unfinished_training_is_offered_under_the_same_key() {
    let facts = MenuData { is_training_under_way: true, ..MenuData::default() };
    assert!(text(&facts, "").contains("L  Go on learning"));
    assert_eq!(choices(&facts, keys("l")), [MenuChoice::Training]);
}

#[test]
fn enter_leads_from_the_end_of_solo_training_into_a_descent() {
    let leads_on = |role, map, phase| {
        let mut state = in_phase(phase);
        state.seated.as_mut().unwrap().terrain = Map::built_in(map).unwrap().terrain().clone();
        if matches!(phase, Phase::Ended(_)) {
            state.link = LinkState::Closed(CloseReason::RunEnded);
        }
        let mut screen = PlayScreen::new(Settings::default(), theme(&Settings::default()), role);
        let outputs: Vec<_> = keys("\n").flat_map(|key| screen.handle(key, &state, NOW)).collect();
        let is_offered = Screen::Play(role, state, "").text(80, 24).contains("starts a real Descent");
        assert_eq!(outputs == [PlayScreenOutput::StartDescent], is_offered);
        is_offered
    };
    let won = Phase::Ended(Outcome::Won);
    assert!(leads_on(PlayerRole::Solo, "tutorial-lift", won));
    assert!(!leads_on(PlayerRole::Solo, "tutorial-lift", Phase::Hauling));
    assert!(!leads_on(PlayerRole::Guest, "tutorial-lift", won) && !leads_on(PlayerRole::Solo, "furnace", won));
}

#[test]
fn a_name_is_asked_for_once_before_a_game_with_others() {
    let named = |name| MenuChoice::Settings(Settings { name: Some(Name::new(name)), ..Settings::default() });
    let chosen = |typed| choices_with(Settings::default(), &facts(), keys(typed));
    let join = MenuChoice::Join(JoinRequest { address: "192.168.1.20".into(), password: None, recovery: None });
    assert_eq!(chosen("jZoë\n\u{1b}j\n"), [named("Zoë"), join]);
    assert_eq!(chosen("h\n"), [named("ana")]);
    assert_eq!(chosen("s"), [MenuChoice::Solo(GameChoices::solo())]);
}
