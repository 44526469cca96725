//! What the screen says of harm and loss, when there is no room to say everything.

use emberline::client::{ClientState, CloseReason, EventLine, LinkState};
use emberline::game::{DamageSource, GameEventKind, Outcome, Phase};
use emberline::protocol::Moment;
use emberline::ui::{PlayScreen, PlayerRole};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::catalogue::*;
use crate::scenes::*;

fn shown(state: ClientState) -> String {
    Screen::Play(PlayerRole::Guest, state, "").text(80, 24)
}

/// Two losses, and then more trivia than fits.
fn losses_then_trivia(seconds_ago: u64) -> Vec<EventLine> {
    let losses = [GameEventKind::SegmentBroke { left: 2 }, GameEventKind::Downed { by: DamageSource::Hazard }];
    let trivia = (1..=20).map(|post| happened(1, GameEventKind::CheckpointPassed { name: format!("post {post}") }));
    losses.into_iter().map(|deed| happened(seconds_ago, deed)).chain(trivia).collect()
}

#[test]
fn the_feed_keeps_fresh_losses_over_newer_trivia() {
    let shown = |state| Screen::Play(PlayerRole::Guest, state, "").text(120, 36);
    let text = shown(ClientState { feed: losses_then_trivia(8).into(), ..fight() });
    let places = ["segment of the cart broke", "A surge of water knocked Cy", "post 20"].map(|it| text.find(it));
    assert!(places[0].is_some() && places.is_sorted() && !text.contains("post 12"), "{text}");
    let later = shown(ClientState { feed: losses_then_trivia(30).into(), ..fight() });
    assert!(later.contains("post 18") && !later.contains("segment"), "{later}");
}

#[test]
fn the_story_keeps_its_losses() {
    let text = shown(ClientState { story: losses_then_trivia(200), ..in_phase(Phase::Ended(Outcome::CrewFell)) });
    assert!(text.contains("segment of the cart broke") && text.contains("knocked Cy down"), "{text}");
}

#[test]
fn an_old_recap_does_not_come_back_to_crowd_the_result() {
    let shows_recap = |seconds_before_the_end| {
        let mut state = with_recap(in_phase(Phase::Ended(Outcome::CrewFell)));
        state.link = LinkState::Closed(CloseReason::RunEnded);
        state.recap.as_mut().unwrap().made = NOW - secs(seconds_before_the_end);
        shown(state).contains("While you were gone")
    };
    assert!(shows_recap(0) && !shows_recap(300));
}

#[test]
fn a_hazard_is_named_with_the_way_to_avoid_it() {
    let text = shown(fight_with(|seated| seated.scene.view.heroes[0].last_hurt = Some((DamageSource::Hazard, TIME))));
    assert!(text.contains("Hurt by a surge of water") && text.contains(DamageSource::Hazard.answer()), "{text}");
}

#[test]
fn a_hosting_player_reads_of_a_damaged_save_at_the_start() {
    let (settings, area) = (without_colour(), Rect::new(0, 0, 80, 24));
    let shows_at = |seconds| {
        let play = PlayScreen::new(settings.clone(), theme(&settings), PlayerRole::Host);
        let (mut play, mut buffer) = (play.warning_of(Some("state.toml: is empty".to_owned())), Buffer::empty(area));
        play.draw(&mut buffer, area, &fight(), Moment(secs(seconds)));
        lines(&buffer).concat().contains("state.toml: is empty")
    };
    assert!(shows_at(1) && !shows_at(600));
}
