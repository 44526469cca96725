//! Numbers and words that show for a moment: wounds, healing, loot, rescues, and the names of relics at work.

use std::collections::BTreeMap;
use std::time::Duration;

use super::placement::ActorId;
use super::sprites;
use super::steps::StepAnimations;
use super::tile_painter::{CellContent, LabelSpot, TilePainter};
use crate::client::SeatView;
use crate::game::{
    Ability, DamageSource, Dir, Fitting, Flash, FlashLook, GameEventKind, Hero, Life, Pos, Relic, SeatId, View,
};
use crate::protocol::{Event, EventKind, Moment, NamedSeat};
use crate::ui::paint::{TextRow, bold, chip};
use crate::ui::theme::ColourRole;

/// A thing is named again after this long, then twice as long, and so on: a relic may fire with every hit.
const NAMED_AFTER: Duration = Duration::from_secs(7);
const LONGEST_UNNAMED: Duration = Duration::from_secs(28);
/// More names than this at once would go unread.
const MOST_NAMES: usize = 2;
/// Less healing than this at once is a trickle, which would bury the map in numbers.
const LEAST_HEALING: u16 = 4;

/// An actor has one caption of each topic at a time. The earlier topics get the first choice of room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum CaptionTopic {
    Rescue,
    Wound,
    Healing,
    Name(NamedThing),
    Loot,
}

/// What a caption can teach the name of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum NamedThing {
    Relic(Relic),
    Fitting(Fitting),
    BlockedHit,
}

impl CaptionTopic {
    fn lasts(self) -> Duration {
        Duration::from_millis(match self {
            Self::Rescue => 2500,
            Self::Healing | Self::Name(_) => 1400,
            Self::Wound | Self::Loot => 800,
        })
    }
}

/// What a caption stays beside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum CaptionAnchor {
    Actor(ActorId),
    Tile(Pos),
}

struct Caption {
    topic: CaptionTopic,
    anchor: CaptionAnchor,
    /// The sum of the wounds or the healing that it stands for.
    amount: u32,
    text: TextRow,
    began: Moment,
    spot: LabelSpot,
}

impl Caption {
    fn is_running(&self, now: Moment) -> bool {
        now.since(self.began) < self.topic.lasts()
    }
}

#[derive(Default)]
pub struct Captions {
    showing: Vec<Caption>,
    /// When each thing was last named, and how long it then goes unnamed.
    named: BTreeMap<NamedThing, (Moment, Duration)>,
}

impl Captions {
    pub fn compare(&mut self, old: &View, seated: &SeatView, now: Moment) {
        let new = &seated.scene.view;
        self.add_names(old, new, seated.seat, now);
        for (was, is) in new.heroes.iter().filter_map(|is| Some((old.hero(is.seat)?, is))) {
            let (actor, is_mine) = (ActorId::Hero(is.seat), is.seat == seated.seat);
            let (lost, gained) = (was.health.saturating_sub(is.health), is.health.saturating_sub(was.health));
            if lost > 0 {
                let cause = is.last_hurt.filter(|_| is_mine).map(|(harm, _)| cause(harm)).unwrap_or_default();
                self.add(CaptionTopic::Wound, actor, lost, now, |sum| {
                    bold(ColourRole::Danger, format!("-{sum}{cause}"))
                });
            }
            let healer = healer(old, new, is).filter(|_| gained > 0).and_then(|seat| seated.scene.roster.member(seat));
            if (gained >= LEAST_HEALING || healer.is_some()) && was.life == is.life {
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

    /// Names the player's relics and the cart's fittings as they fire, and says when a shield stops a hit.
    fn add_names(&mut self, old: &View, new: &View, me: SeatId, now: Moment) {
        for flash in new_flashes(old, new) {
            let is_mine = flash.seat == Some(me);
            let (thing, title) = match (flash.relic, flash.fitting, flash.look) {
                (Some(relic), ..) if is_mine => (NamedThing::Relic(relic), relic.title()),
                (_, Some(fitting), _) => (NamedThing::Fitting(fitting), fitting.title()),
                (.., FlashLook::Block) => (NamedThing::BlockedHit, "blocked"),
                _ => continue,
            };
            self.name(thing, CaptionAnchor::Tile(flash.pos), bold(sprites::flash(flash.look).1, title), now);
        }
    }

    fn name(&mut self, thing: NamedThing, anchor: CaptionAnchor, text: TextRow, now: Moment) {
        self.showing.retain(|caption| caption.is_running(now));
        let topic = CaptionTopic::Name(thing);
        let names =
            || self.showing.iter().map(|caption| caption.topic).filter(|topic| matches!(topic, CaptionTopic::Name(_)));
        let is_due = self.named.get(&thing).is_none_or(|&(last, rest)| now.since(last) >= rest);
        if is_due && names().count() < MOST_NAMES && names().all(|shown| shown != topic) {
            self.show(Caption { topic, anchor, amount: 0, text, began: now, spot: LabelSpot::default() });
        }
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
        self.showing.retain(|caption| caption.is_running(now));
        let anchor = CaptionAnchor::Actor(actor);
        let earlier = self.showing.extract_if(.., |caption| (caption.topic, caption.anchor) == (topic, anchor)).next();
        let (sum, spot) = earlier.map(|caption| (caption.amount, caption.spot)).unwrap_or_default();
        let amount = sum.saturating_add(amount.into());
        self.show(Caption { topic, anchor, amount, text: text(amount), began: now, spot });
    }

    fn show(&mut self, caption: Caption) {
        self.showing.push(caption);
        self.showing.sort_by_key(|caption| (caption.topic, caption.anchor));
    }

    pub fn is_running(&self, now: Moment) -> bool {
        self.showing.iter().any(|caption| caption.is_running(now))
    }

    /// Rescues and the player's own health may cover enemies. The rest need bare ground.
    pub fn draw(&mut self, painter: &mut TilePainter, steps: &StepAnimations, me: SeatId, now: Moment) {
        for caption in self.showing.iter_mut().filter(|caption| caption.is_running(now)) {
            let pos = match caption.anchor {
                CaptionAnchor::Actor(actor) => steps.pos(actor),
                CaptionAnchor::Tile(pos) if painter.viewport.is_in_sight(pos) => Some(pos),
                // A relic that reaches out of sight is named beside its owner.
                CaptionAnchor::Tile(_) if matches!(caption.topic, CaptionTopic::Name(NamedThing::Relic(_))) => {
                    steps.pos(ActorId::Hero(me))
                }
                CaptionAnchor::Tile(_) => None,
            };
            let Some(pos) = pos.filter(|&pos| painter.viewport.shows(pos)) else { continue };
            let is_mine = caption.anchor == CaptionAnchor::Actor(ActorId::Hero(me));
            let (rises, may_hide) = match caption.topic {
                CaptionTopic::Rescue => (false, CellContent::Hero),
                CaptionTopic::Wound | CaptionTopic::Healing if is_mine => (true, CellContent::Thing),
                CaptionTopic::Wound | CaptionTopic::Healing | CaptionTopic::Loot => (true, CellContent::Ground),
                CaptionTopic::Name(_) => (false, CellContent::Ground),
            };
            let above = pos.toward(Dir::N);
            let has_risen = rises && now.since(caption.began) > caption.topic.lasts() / 2;
            let above = if has_risen { above.toward(Dir::N) } else { above };
            // A name that found no room has not been told, and is tried again the next time.
            if painter.tag_from(&mut caption.spot, above, &caption.text, may_hide)
                && let CaptionTopic::Name(thing) = caption.topic
            {
                let (last, rest) = self.named.entry(thing).or_insert((caption.began, NAMED_AFTER));
                if *last != caption.began {
                    (*last, *rest) = (caption.began, (*rest * 2).min(LONGEST_UNNAMED));
                }
            }
        }
    }
}

fn new_flashes<'a>(old: &View, new: &'a View) -> impl Iterator<Item = &'a Flash> {
    let last = old.flashes.last().map(|flash| flash.id);
    new.flashes.iter().filter(move |flash| Some(flash.id) > last)
}

/// Who healed `patient` between two views: whoever used their Heal, or has a relic that did.
fn healer(old: &View, new: &View, patient: &Hero) -> Option<SeatId> {
    let is_shared = |flash: &&Flash| flash.radius > 0 && flash.pos.is_within(flash.radius, patient.pos);
    let by_relic = || new_flashes(old, new).filter(|flash| flash.look == FlashLook::Heal).find(is_shared)?.seat;
    let has_healed = |is: &&Hero| {
        let slot = is.class.abilities().iter().position(|&ability| ability == Ability::Heal);
        slot.zip(old.hero(is.seat)).is_some_and(|(slot, was)| is.ability_ready_at[slot] > was.ability_ready_at[slot])
    };
    new.heroes.iter().find(has_healed).map(|hero| hero.seat).or_else(by_relic)
}

fn cause(harm: DamageSource) -> String {
    match harm {
        DamageSource::Enemy { enemy } => format!(" {}", enemy.title()),
        DamageSource::Fire => " fire".to_owned(),
        DamageSource::Rockfall => " rock".to_owned(),
        DamageSource::Gas => " gas".to_owned(),
        DamageSource::Hazard => " surge".to_owned(),
    }
}
