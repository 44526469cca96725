//! Numbers and words that rise from a hero or the cart: wounds, healing, loot and who came to the rescue.

use std::time::Duration;

use super::placement::ActorId;
use super::steps::StepAnimations;
use super::tile_painter::TilePainter;
use crate::client::SeatView;
use crate::game::{Ability, DamageSource, Dir, GameEventKind, Hero, Life, SeatId, View};
use crate::protocol::{Event, EventKind, Moment, NamedSeat};
use crate::ui::paint::{TextRow, bold, chip};
use crate::ui::theme::ColourRole;

/// Less healing than this at once is a trickle, which would bury the map in numbers.
const LEAST_HEALING: u16 = 4;

/// An actor has one caption of each topic at a time. The earlier topics get the first choice of room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum CaptionTopic {
    Rescue,
    Wound,
    Healing,
    Loot,
}

impl CaptionTopic {
    fn lasts(self) -> Duration {
        Duration::from_millis(match self {
            Self::Rescue => 2500,
            Self::Healing => 1400,
            Self::Wound | Self::Loot => 800,
        })
    }
}

struct Caption {
    topic: CaptionTopic,
    actor: ActorId,
    /// The sum of the wounds or the healing that it stands for.
    amount: u32,
    text: TextRow,
    began: Moment,
}

impl Caption {
    fn is_running(&self, now: Moment) -> bool {
        now.since(self.began) < self.topic.lasts()
    }
}

#[derive(Default)]
pub struct Captions(Vec<Caption>);

impl Captions {
    pub fn compare(&mut self, old: &View, seated: &SeatView, now: Moment) {
        let new = &seated.scene.view;
        let healer = healer(old, new).and_then(|seat| seated.scene.roster.member(seat));
        for (was, is) in new.heroes.iter().filter_map(|is| Some((old.hero(is.seat)?, is))) {
            let (actor, is_mine) = (ActorId::Hero(is.seat), is.seat == seated.seat);
            let (lost, gained) = (was.health.saturating_sub(is.health), is.health.saturating_sub(was.health));
            if lost > 0 {
                let cause = is.last_hurt.filter(|_| is_mine).map(|(harm, _)| cause(harm)).unwrap_or_default();
                self.add(CaptionTopic::Wound, actor, lost, now, |sum| {
                    bold(ColourRole::Danger, format!("-{sum}{cause}"))
                });
            }
            if (gained >= LEAST_HEALING || gained > 0 && healer.is_some()) && was.life == is.life {
                let thanks = healer.filter(|healer| is_mine && healer.seat != is.seat);
                self.add(CaptionTopic::Healing, actor, gained, now, |sum| {
                    let from =
                        thanks.map(|healer| bold(ColourRole::Seat(healer.seat), format!(" from {}", healer.name)));
                    bold(ColourRole::Good, format!("+{sum}")).join(from.unwrap_or_default())
                });
            }
            if is_mine && is.life == Life::Standing {
                self.add_loot(was, is, now);
            }
        }
        match i32::from(new.cart.health) - i32::from(old.cart.health) {
            0 => {}
            change @ ..0 => self.add(CaptionTopic::Wound, ActorId::Cart, change.unsigned_abs(), now, |sum| {
                bold(ColourRole::Ember, format!("-{sum} cart"))
            }),
            change => self.add(CaptionTopic::Healing, ActorId::Cart, change.unsigned_abs(), now, |sum| {
                bold(ColourRole::Good, format!("+{sum} cart"))
            }),
        }
    }

    fn add_loot(&mut self, was: &Hero, is: &Hero, now: Moment) {
        let (topic, actor) = (CaptionTopic::Loot, ActorId::Hero(is.seat));
        if is.tally.ore > was.tally.ore {
            self.add(topic, actor, is.tally.ore - was.tally.ore, now, |sum| {
                bold(ColourRole::Gold, format!("+{sum} ore"))
            });
        } else if is.coal > was.coal {
            self.add(topic, actor, 0_u32, now, |_| bold(ColourRole::Text, "+coal"));
        }
    }

    /// Names whoever revived or freed a hero.
    pub fn credit_rescue(&mut self, event: &Event, me: SeatId, now: Moment) {
        let deed = match event.what {
            EventKind::Game(GameEventKind::Revived) => "revived",
            EventKind::Game(GameEventKind::Freed) => "freed",
            _ => return,
        };
        let (Some(saved), Some(rescuer)) = (&event.who, &event.other) else { return };
        let name = |who: &NamedSeat, you: &str| if who.seat == me { you.to_owned() } else { who.name.to_string() };
        let words = format!("{} {deed} {}", name(rescuer, "You"), name(saved, "you"));
        self.add(CaptionTopic::Rescue, ActorId::Hero(saved.seat), 0_u32, now, |_| chip(ColourRole::Good, words));
    }

    /// Replaces the actor's caption on this topic, adding to its amount if it still shows.
    fn add(
        &mut self,
        topic: CaptionTopic,
        actor: ActorId,
        amount: impl Into<u32>,
        now: Moment,
        text: impl FnOnce(u32) -> TextRow,
    ) {
        self.0.retain(|caption| caption.is_running(now));
        let earlier = self.0.extract_if(.., |caption| (caption.topic, caption.actor) == (topic, actor)).next();
        let amount = earlier.map_or(0, |caption| caption.amount).saturating_add(amount.into());
        self.0.push(Caption { topic, actor, amount, text: text(amount), began: now });
        self.0.sort_by_key(|caption| (caption.topic, caption.actor));
    }

    pub fn is_running(&self, now: Moment) -> bool {
        self.0.iter().any(|caption| caption.is_running(now))
    }

    /// Rescues and the player's own health always show. The rest need bare ground.
    pub fn draw(&self, painter: &mut TilePainter, steps: &StepAnimations, me: SeatId, now: Moment) {
        for caption in self.0.iter().filter(|caption| caption.is_running(now)) {
            let Some(pos) = steps.pos(caption.actor).filter(|&pos| painter.viewport.shows(pos)) else { continue };
            let has_risen =
                caption.topic != CaptionTopic::Rescue && now.since(caption.began) > caption.topic.lasts() / 2;
            let above = pos.toward(Dir::N);
            let above = if has_risen { above.toward(Dir::N) } else { above };
            match caption.topic {
                CaptionTopic::Rescue => painter.tag(above, &caption.text),
                CaptionTopic::Wound | CaptionTopic::Healing if caption.actor == ActorId::Hero(me) => {
                    painter.tag(above, &caption.text)
                }
                _ => painter.tag_if_room(above, &caption.text),
            }
        }
    }
}

/// The hero who used their Heal between two views.
fn healer(old: &View, new: &View) -> Option<SeatId> {
    let has_healed = |is: &&Hero| {
        let slot = is.class.abilities().iter().position(|&ability| ability == Ability::Heal);
        slot.zip(old.hero(is.seat)).is_some_and(|(slot, was)| is.ability_ready_at[slot] > was.ability_ready_at[slot])
    };
    new.heroes.iter().find(has_healed).map(|hero| hero.seat)
}

fn cause(harm: DamageSource) -> String {
    match harm {
        DamageSource::Enemy { enemy } => format!(" {}", enemy.title()),
        DamageSource::Fire => " fire".to_owned(),
        DamageSource::Rockfall => " rock".to_owned(),
        DamageSource::Gas => " gas".to_owned(),
        DamageSource::Hazard => String::new(),
    }
}
