//! Decides what to teach: each thing once, when it first matters, and one at a time.

use crate::client::{MoveMode, SeatView};
use crate::game::{
    Class, Control, Effect, EliteTrait, EnemyKind, EnemyStatus, GameTime, Hero, Job, Objective, PatchKind, Relic,
    TICKS_PER_SECOND, Twist, View,
};

/// How near a thing must be for its tip to make sense.
const NEAR: u8 = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tip {
    Follow,
    Dodge,
    Detour,
    Throttle,
    SendBots,
    Wake,
    Enemy(EnemyKind),
    Status(EnemyStatus),
    Trait(EliteTrait),
    Twist(Twist),
    Patch(PatchKind),
    /// One of your relics has just fired for the first time at this rank.
    Relic(Relic, u8),
    Job(Job),
    CloseCall(Class),
}

impl Tip {
    /// A lesson stays longer, since it goes as soon as it is learnt.
    fn ticks(self) -> u32 {
        TICKS_PER_SECOND
            * if matches!(self, Self::Follow | Self::Dodge | Self::Throttle | Self::Job(_)) { 8 } else { 5 }
    }

    fn is_learnt(self, seated: &SeatView, hero: &Hero) -> bool {
        let view = &seated.scene.view;
        match self {
            Self::Follow => seated.course == MoveMode::FollowCart,
            Self::Dodge => hero.build.dodge_ready_at > GameTime(0),
            Self::Detour => hero.tally.sites > 1,
            Self::Throttle => view.mine.stoker == Some(hero.seat),
            Self::SendBots => view.mine.rally.is_some(),
            _ => false,
        }
    }
}

#[derive(Default)]
pub struct TipSchedule {
    given: Vec<Tip>,
    /// The last tip, and when it ends.
    current: Option<(Tip, GameTime)>,
}

impl TipSchedule {
    /// The tip to show now. Call it only while there is a place for one, so that none is used up unseen.
    pub fn advance(&mut self, seated: &SeatView) -> Option<Tip> {
        let view = &seated.scene.view;
        let (hero, now) = (view.hero(seated.seat)?, view.progress.now);
        let has_lapsed = |tip| tip == Tip::Detour && !points_to_relics(view);
        self.current.take_if(|(tip, ends)| *ends <= now || tip.is_learnt(seated, hero) || has_lapsed(*tip));
        if self.current.is_none() {
            let next = relevant(seated, hero)?.find(|tip| !self.given.contains(tip) && !tip.is_learnt(seated, hero))?;
            self.given.push(next);
            self.current = Some((next, now + next.ticks()));
        }
        self.current.map(|(tip, _)| tip)
    }
}

fn points_to_relics(view: &View) -> bool {
    matches!(view.progress.objective, Objective::Visit { site } if site.gives_relics())
}

/// The tips that would make sense now, the most pressing first. None while a map is giving a lesson of its own.
fn relevant<'a>(seated: &'a SeatView, hero: &'a Hero) -> Option<impl Iterator<Item = Tip> + 'a> {
    let view = &seated.scene.view;
    if matches!(view.progress.objective, Objective::Learn { .. }) {
        return None;
    }
    let is_near = |pos| seated.predicted.is_within(NEAR, pos);
    let enemies = view.enemies.iter().filter(move |enemy| is_near(enemy.pos));
    let is_calm = enemies.clone().next().is_none();
    let has_time = is_calm && hero.build.relics.len() > 2;
    let has_bots = view.heroes.iter().any(|hero| hero.control == Control::Bot);
    let lessons = [
        (
            Tip::Follow,
            hero.can_act() && seated.course == MoveMode::Still && !seated.can_throttle() && hero.task.is_none(),
        ),
        (Tip::Dodge, !is_calm && hero.can_act()),
        (Tip::Detour, points_to_relics(view)),
        (Tip::Twist(view.mine.gallery.twist), view.mine.gallery.twist != Twist::Quiet),
        // A newcomer has enough to learn before their first few relics.
        (Tip::Throttle, has_time && view.cart.rolling && seated.can_throttle()),
        (Tip::SendBots, has_time && has_bots && view.sites.iter().any(|site| !site.is_used)),
        (Tip::Wake, is_calm && view.mine.wake.level.0 > 0),
    ];
    // A boss's answer shows for as long as it lives.
    let kinds = enemies.clone().map(|enemy| enemy.kind).filter(|kind| !kind.is_boss());
    let fired = view.flashes.iter().filter(|flash| flash.seat == Some(hero.seat)).filter_map(|flash| flash.relic);
    let patches = view.patches.iter().filter(move |patch| patch.owner.is_none() && is_near(patch.pos));
    let job = Some(view.mine.gallery.job).filter(|&job| job != Job::Haul).map(Tip::Job);
    let tips = (job.into_iter().chain(hero.has_effect(Effect::Keen).then_some(Tip::CloseCall(hero.class))))
        .chain(kinds.clone().filter(|kind| !kind.is_common()).map(Tip::Enemy))
        .chain(enemies.clone().filter_map(|enemy| enemy.elite_trait).map(Tip::Trait))
        .chain(fired.map(|relic| Tip::Relic(relic, hero.build.rank(relic))))
        .chain(lessons.into_iter().filter_map(|(tip, is_due)| is_due.then_some(tip)))
        .chain(kinds.map(Tip::Enemy))
        .chain(enemies.flat_map(|enemy| enemy.statuses.iter()).map(Tip::Status))
        .chain(patches.map(|patch| Tip::Patch(patch.kind)));
    Some(tips)
}
