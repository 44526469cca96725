//! What the player should know or do right now.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::hand_over;
use super::suggestion::{Suggestion, urgent_throttle};
use super::{hud, votes, watching};
use crate::client::{MoveMode, damage_source_name};
use crate::game::{
    Control, DODGE_TICKS, DamageSource, Hero, Interaction, Lesson, Life, Objective, REACH, Throttle, Whereabouts,
    throttle_prompt,
};
use crate::protocol::{HaltReason, Presence, RosterEntry};
use crate::ui::input::KeyAction;
use crate::ui::paint::{Canvas, Dialog, TextRow, big, bold, chip, cut_bottom, inset, meter, row, seconds};
use crate::ui::theme::ColourRole;

/// From this far a site says what it costs and gives.
const SITE_EXPLAINED_WITHIN: u8 = 6;

/// Votes, waits and warnings, which show on every screen. Draws at the bottom of `area`, and shrinks it by the lines used.
pub fn draw_notices(canvas: &mut Canvas, area: &mut Rect, cx: &ScreenContext) {
    let unsaved = cx.seated.scene.links.not_saving.then(|| {
        chip(ColourRole::Danger, "Not saving")
            .then(ColourRole::Danger, " The host's disk is failing. A crash now would lose progress.")
    });
    let barrier = cx.roster().barrier_ends.map(|ends| {
        let expected = cx.roster().lobby.iter().flat_map(|lobby| &lobby.expected).map(|player| &*player.name);
        let is_unready = |member: &&RosterEntry| member.presence == Presence::Connected && !member.ready;
        let unready = cx.crew().filter(is_unready).filter(|_| cx.roster().is_paused_by_vote);
        let awaited = cx.absent().map(|(member, _)| member).chain(unready);
        let names: Vec<_> = awaited.map(|member| &*member.name).chain(expected).collect();
        let words = format!(" for {}: going on in {}.", names.join(", "), seconds(cx.time_until(ends)));
        chip(ColourRole::Gold, "Waiting").then(ColourRole::Gold, words)
    });
    let notices = [
        watching::notice(cx),
        hand_over::notice(cx).filter(|_| !cx.is_watching()),
        unsaved,
        cx.save_warning.map(|words| chip(ColourRole::Gold, "Warning").then(ColourRole::Text, format!(" {words}"))),
        super::invite::notice(cx).filter(|_| cx.screen() != super::run_screen::RunScreen::Lobby),
        barrier,
        votes::fork_notice(cx),
        votes::notice(cx),
    ]
    .into_iter()
    .flatten();
    let rows = TextRow::wrap_all(notices, area.width.saturating_sub(2));
    canvas.rows(inset(cut_bottom(area, rows.len() as u16), 1, 0), &rows);
}

pub fn draw_halt(canvas: &mut Canvas, area: Rect, cx: &ScreenContext) {
    match cx.roster().halt {
        Some(HaltReason::CountIn { until }) => {
            let left = cx.time_until(until).as_millis().div_ceil(1000).max(1);
            let digits = big(&left.to_string()).into_iter().map(|line| row(ColourRole::Gold, line).centred());
            let dialog = Dialog::new(ColourRole::Gold, "Get ready", 20).body(digits);
            // Above the middle, where the player's character is.
            let top = (area.height / 2).max(7);
            let corner = if area.height < 18 { 20 } else { area.width };
            dialog.draw(canvas, Rect { width: corner.min(area.width), height: top.min(area.height), ..area });
        }
        Some(HaltReason::Paused) => paused(cx).draw(canvas, area),
        Some(HaltReason::CutOff | HaltReason::Gathering | HaltReason::Resting) | None => {}
    }
}

fn paused(cx: &ScreenContext) -> Dialog {
    let awaited = cx.absent().filter(|(_, absence)| absence.awaited).map(|(member, absence)| {
        let left = absence.time_left(cx.seated.scene.tick).map(|left| format!(": {} left", seconds(left)));
        row(ColourRole::Text, "Waiting for ")
            .bold(ColourRole::Seat(member.seat), &member.name)
            .then(ColourRole::Text, left.unwrap_or_default())
    });
    Dialog::new(ColourRole::Gold, "Paused", 44)
        .body(awaited)
        .keys((!cx.is_watching()).then(|| cx.key(KeyAction::Votes, "vote to go on, or to wait longer")))
}

/// The most pressing thing, in phrases that share a line if they fit.
pub fn prompt(hero: &Hero, cx: &ScreenContext) -> Vec<TextRow> {
    let now = cx.view().progress.now;
    let offer = cx.suggestion().map(|suggestion| press(KeyAction::Interact, &suggestion_text(suggestion, cx), cx));
    let over_me =
        cx.view().warnings.iter().filter(|mark| mark.harm.is_some() && mark.area.contains(cx.seated.predicted));
    if let Some(strikes) = over_me.map(|mark| mark.strikes).min()
        && hero.can_act()
        && hero.control == Control::Player
    {
        let can_dodge = hero.build.dodge_ready_at <= now;
        let warning = chip(ColourRole::Danger, "Move!").then(ColourRole::Text, " Striped floor is about to be struck.");
        let throttle = offer.filter(|_| matches!(cx.suggestion(), Some(Suggestion::SetThrottle(_))));
        let dodge = can_dodge.then(|| match now.until(strikes) {
            ..=DODGE_TICKS => press(KeyAction::Dodge, "Dodge now!", cx),
            _ => cx.key(KeyAction::Dodge, "dodge"),
        });
        return [warning].into_iter().chain(dodge).chain(throttle).collect();
    }
    if let Some(task) = hero.task {
        let bar = meter(ColourRole::Good, task.began.until(now), task.began.until(task.done_at), 10);
        return vec![
            bar.gap(1).bold(ColourRole::Good, interaction_text(task.doing, cx)).then(ColourRole::Dim, ": stay put"),
        ];
    }
    let cause = hero.last_hurt.map(|(harm, _)| format!(" by {}", damage_source_name(harm))).unwrap_or_default();
    let phrase = match (hero.whereabouts, hero.life) {
        (Whereabouts::Withdrawn, _) => {
            Some(bold(ColourRole::Cold, "You are off the map, and re-enter beside the leader."))
        }
        (Whereabouts::Retired, _) => Some(bold(ColourRole::Dim, "Your character has retired.")),
        _ if cx.view().is_wisp(hero) => return wisp(hero, offer, cx),
        (_, Life::Dead) => {
            Some(chip(ColourRole::Danger, "Dead").then(ColourRole::Text, " You return at the next checkpoint."))
        }
        (_, Life::Pinned { .. }) => {
            Some(chip(ColourRole::Violet, "Pinned").then(ColourRole::Text, " A teammate must hit the Snatcher."))
        }
        (_, Life::Down { dies_at }) => {
            let plight = chip(ColourRole::Danger, format!("Downed{cause}: {} s", cx.seconds_until(dies_at)));
            let offer = offer.filter(|_| cx.suggestion() != Some(Suggestion::PickRelic));
            let wait =
                if hero.build.is_left_down { "Bots revive you only twice a gallery." } else { "Wait for a revive." };
            return vec![plight, offer.unwrap_or_else(|| row(ColourRole::Text, wait))];
        }
        // After a hiccup the course takes the character back by itself, and a move would end it.
        _ if hero.control != Control::Player && cx.seated.course != MoveMode::Still => None,
        _ if hero.control != Control::Player => {
            Some(chip(ColourRole::Cold, "Autopilot").then(ColourRole::Text, " Move to take over."))
        }
        _ => match cx.suggestion() {
            Some(Suggestion::Interact(Interaction::WorkSite { site })) => {
                return offer.into_iter().chain([row(ColourRole::Gold, site.blurb())]).collect();
            }
            None | Some(Suggestion::PickRelic | Suggestion::Interact(Interaction::Repair)) => {
                let advice = advice(hero, cx).map_or_else(|| in_passing(offer.is_none(), cx), |advice| vec![advice]);
                return offer.into_iter().chain(advice).collect();
            }
            Some(_) => offer,
        },
    };
    phrase.into_iter().collect()
}

fn press(command: KeyAction, does: &str, cx: &ScreenContext) -> TextRow {
    chip(ColourRole::Ember, cx.keys.name(command)).gap(1).bold(ColourRole::Text, does)
}

fn wisp(hero: &Hero, offer: Option<TextRow>, cx: &ScreenContext) -> Vec<TextRow> {
    let back = hero
        .build
        .returns_at
        .map_or_else(|| "at the next checkpoint".to_owned(), |at| format!("in {} s", cx.seconds_until(at)));
    let plight = chip(ColourRole::Cold, "Wisp").then(ColourRole::Text, format!(" You ride the cart. Back {back}."));
    vec![plight, offer.unwrap_or_else(|| cx.key(KeyAction::Ability1, "chill and mark an enemy"))]
}

fn suggestion_text(suggestion: Suggestion, cx: &ScreenContext) -> String {
    match suggestion {
        Suggestion::Interact(doing) => interaction_text(doing, cx),
        Suggestion::SetThrottle(Throttle::Stoked) => "Stoke the fire, now!".to_owned(),
        Suggestion::SetThrottle(Throttle::Banked) => "Bank the fire".to_owned(),
        Suggestion::SetThrottle(Throttle::Steady) => "Ease the fire: coal is low".to_owned(),
        Suggestion::UseItem(_, item) => format!("Use your {item}"),
        Suggestion::PickRelic => "Pick a relic".to_owned(),
    }
}

/// With nothing pressing: the site that you are nearing, the bots' errand, or coal to spare if nothing else is asked.
fn in_passing(is_idle: bool, cx: &ScreenContext) -> Vec<TextRow> {
    let here = cx.seated.predicted;
    let sites = cx.view().sites.iter().filter(|site| !site.is_used && here.is_within(SITE_EXPLAINED_WITHIN, site.pos));
    let rally = cx.view().mine.rally.filter(|_| cx.has_bots());
    let errand = rally
        .map(|(_, until)| row(ColourRole::Cold, format!("The bots go to the ping: {} s", cx.seconds_until(until))));
    match sites.min_by_key(|site| here.distance_squared(site.pos)) {
        Some(site) if here.is_within(REACH, site.pos) && !cx.view().has_hands_for(site) => {
            let call = cx.key(KeyAction::Ping, if cx.has_bots() { "calls the bots" } else { "calls the crew" });
            let wanted = format!("{}: {} must stand here.", site.kind.title(), site.kind.row().hands);
            vec![bold(ColourRole::Text, wanted), errand.unwrap_or(call)]
        }
        Some(site) => vec![bold(ColourRole::Text, site.kind.title()), row(ColourRole::Gold, site.kind.blurb())],
        None => {
            let has_spare_coal = throttle_prompt(cx.view()) == Some(Throttle::Stoked) && cx.seated.can_throttle();
            // A new crew has enough to learn in its first gallery, and so has one in a fight.
            let has_time =
                is_idle && cx.view().enemies.is_empty() && cx.hero().is_some_and(|me| me.build.relics.len() > 2);
            let stoke = (has_spare_coal && has_time)
                .then(|| cx.key(KeyAction::Stoke, "stoke the fire: there is coal to spare"));
            errand.or(stoke).into_iter().collect()
        }
    }
}

/// What the player should do that the interact key cannot do here.
fn advice(hero: &Hero, cx: &ScreenContext) -> Option<TextRow> {
    let words = match (urgent_throttle(cx.view()), cx.view().progress.objective) {
        (Some(Throttle::Stoked), _) => "Get to the cart and stoke its fire, now!",
        (Some(Throttle::Banked), _) => "Get to the cart and bank its fire.",
        (_, Objective::Learn { lesson: Lesson::Dodge }) => return Some(press(KeyAction::Dodge, "Dodge", cx)),
        (_, Objective::Learn { lesson: Lesson::Ability | Lesson::Status }) => {
            let now = cx.view().progress.now;
            let abilities = KeyAction::ABILITIES.into_iter().zip(hero.class.abilities()).zip(hero.ability_ready_at);
            let ((command, ability), _) = abilities.min_by_key(|&(_, ready_at)| ready_at.max(now))?;
            return Some(press(command, ability.title(), cx).gap(1).then(ColourRole::Text, ability.blurb()));
        }
        _ if let Some(hazard) = hazard_advice(hero, cx) => return Some(hazard),
        _ if hero.coal >= hero.max_coal() => "Your arms are full. Take the coal to the cart.",
        _ => return None,
    };
    Some(row(ColourRole::Text, words))
}

/// A hazard has no body to look up in the legend, so it is explained when it hurts.
fn hazard_advice(hero: &Hero, cx: &ScreenContext) -> Option<TextRow> {
    let hazard =
        hud::fresh_hurt(hero, cx.view().progress.now).filter(|harm| !matches!(harm, DamageSource::Enemy { .. }))?;
    Some(chip(ColourRole::Danger, "!").gap(1).then(ColourRole::Text, hazard.answer()))
}

fn interaction_text(doing: Interaction, cx: &ScreenContext) -> String {
    match doing {
        Interaction::Revive { seat } => format!("Revive {}", cx.name(seat)),
        Interaction::TakeKey { from } => format!("Take the key from {}", cx.name(from)),
        Interaction::SelfRevive => "Get back up".to_owned(),
        Interaction::PullLever => "Pull the lever".to_owned(),
        Interaction::SwitchTrack => {
            format!("Vote for the {} way", if cx.view().takes_long_way() { "short, hard" } else { "long, rich" })
        }
        Interaction::ClearRubble => "Clear the rubble".to_owned(),
        Interaction::TakeStash => "Take gear from the cart".to_owned(),
        Interaction::StartExtraction => "Start the extraction".to_owned(),
        Interaction::WorkSite { site } => site.row().verb.to_owned(),
        Interaction::Repair => "Repair the cart with coal".to_owned(),
    }
}
