//! What a run earns, and the choices that it opens.

use emberline::client::{ClientState, Intent};
use emberline::game::*;
use emberline::protocol::PlayerRequest;
use emberline::ui::PlayScreenOutput;

use crate::catalogue::choosing;
use crate::controls::Player;
use crate::run_scenes::*;
use crate::scenes::*;

fn text(state: ClientState) -> String {
    Player::guest(state).sees().join("\n")
}

fn lost_with(seed: u64) -> ClientState {
    let fought = changed(deep_fight(), |seated| {
        let view = &mut seated.scene.view;
        (view.progress.mode, view.progress.map) = (Mode::Descent, 1);
        view.heroes[0].tally = HeroStats { bosses: 1, kills: 120, ..HeroStats::default() };
        view.mine.route = [Job::Siege, Job::DeadFire].map(|job| GalleryVisit { job, boss: None }).into();
        seated.scene.roster.seed = Some(seed);
    });
    ended(fought, Outcome::CrewFell)
}

#[test]
fn a_loss_shows_its_score_what_it_opened_and_what_is_nearly_open() {
    let state = lost_with(7);
    let (score, read) = (state.seated.as_ref().unwrap().scene.view.score(), text(state));
    for shown in
        [&format!("{score} points"), "Bosses 400", "the Warden's Pike", "120 of 150 kills for the Tender's Arc Rod"]
    {
        assert!(read.contains(shown), "{shown}: {read}");
    }
    assert!(!read.contains("Emberline daily"));
}

#[test]
fn the_daily_mine_gives_lines_to_paste() {
    let read = text(lost_with(20_270_131));
    for shown in ["Emberline daily 2027-01-31 (normal): ", "Siege ✓  Dead Fire ×", ", as a Scout with Crossbow"] {
        assert!(read.contains(shown), "{shown}: {read}");
    }
}

#[test]
fn the_lobby_offers_a_weapon_and_a_cart_once_anyone_has_opened_one() {
    let lobby = |deeds: &[Deed]| {
        Player::guest(changed(choosing(in_phase(Phase::Lobby)), |seated| {
            mine(seated).opened = deeds.iter().copied().collect()
        }))
    };
    let knives = PlayScreenOutput::Intent(Intent::Ask(PlayerRequest::Weapon(Weapon::Knives)));
    let (mut new, mut old) = (lobby(&[]), lobby(&[Deed::NearMiss, Deed::NestEgg]));
    assert!(!new.sees().concat().contains("Hauler") && !new.types("\t").contains(&knives));
    assert!(old.sees().concat().contains("Hauler") && old.types("\t") == [knives]);
}
