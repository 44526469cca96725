//! Where things stand for one player, and what is most urgent. Screens ask again at every view.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::time::Duration;

use super::source::{is_kind, list};
use crate::client::event_text::enemies;
use crate::client::{EventLine, LineTone, SeatView, capitalised, greatest_threat, objective_sentence};
use crate::game::{
    Control, Enemy, GameEventKind, GameTime, Hero, Item, Life, Map, Objective, Phase, Pos, SeatId, View, interaction,
};
use crate::protocol::HaltReason;

/// An enemy within this many steps is on a hero or the cart.
const ON_STEPS: u16 = 2;
/// One within this many is part of their fight.
const NEAR_STEPS: u16 = 10;
/// This many on the player are more urgent than a boss.
const SWARM: usize = 3;
/// Farther than this from the cart, a hero should go back to it.
const STRAYED_STEPS: u16 = 6;
/// How long a wave takes to come into sight.
const WAVE_ARRIVES_WITHIN: Duration = Duration::from_secs(8);
/// How long a broken segment leads.
const BREAK_SHOWS: Duration = Duration::from_secs(4);

pub struct Situation {
    pub lead: Concern,
    /// The player's own state: "Now: you have 62 of 90 health."
    pub status: String,
    /// The other dangers in brief, those that must not be missed first.
    pub also: Vec<String>,
    /// `None` if it is the lead.
    pub objective: Option<String>,
}

/// Something that needs the player.
pub struct Concern {
    pub text: String,
    pub tone: LineTone,
    /// Where it is, and a word for the map.
    pub place: Option<(Pos, String)>,
    pub remedy: Option<Remedy>,
    /// The same in a few words, for when something else leads. `None` if that would be noise.
    brief: Option<String>,
    /// Enemies are on the player or the cart.
    is_attack: bool,
}

/// What to do about a [`Concern`]. The screen knows the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    Revive,
    GetUp,
    Attack,
    UseItem(u8),
    PickRelic,
    FollowCart,
}

impl Concern {
    fn new(tone: LineTone, text: String) -> Self {
        Self { text, tone, place: None, remedy: None, brief: None, is_attack: false }
    }

    fn danger(text: String) -> Self {
        Self::new(LineTone::Danger, text)
    }

    fn at(self, pos: Pos, label: impl Into<String>) -> Self {
        Self { place: Some((pos, label.into())), ..self }
    }

    fn remedy(self, remedy: impl Into<Option<Remedy>>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }

    fn brief(self, brief: String) -> Self {
        Self { brief: Some(brief), ..self }
    }
}

impl Situation {
    pub fn of(seated: &SeatView, feed: &VecDeque<EventLine>) -> Self {
        let (scene, view) = (&seated.scene, &seated.scene.view);
        let objective = objective_sentence(scene, seated.seat);
        let Some(me) = view.hero(seated.seat) else {
            let (lead, status) = (Concern::new(LineTone::Plain, objective), "Now: you have no character.".to_owned());
            return Self { lead, status, also: Vec::new(), objective: None };
        };
        let around = HeroSurroundings { seated, view, me };
        let is_gathering = scene.roster.halt == Some(HaltReason::Gathering);
        let mut concerns = match view.progress.phase {
            Phase::Ended(_) | Phase::Lobby => Vec::new(),
            _ if scene.roster.is_paused_by_vote => {
                vec![Concern::new(LineTone::Plain, "The crew has paused. Get ready to go on.".to_owned())]
            }
            _ if is_gathering => {
                vec![Concern::new(LineTone::Plain, "The crew is gathering. Get ready to go on.".to_owned())]
            }
            Phase::Camp => around.picks().into_iter().collect(),
            Phase::Hauling | Phase::Extraction => around.concerns(feed),
        };
        let status = around.status();
        if concerns.is_empty() {
            return Self { lead: around.objective(objective), status, also: Vec::new(), objective: None };
        }
        let lead = concerns.remove(0);
        concerns.sort_by_key(|concern| !concern.is_attack);
        let also = concerns.into_iter().filter_map(|concern| concern.brief).collect();
        Self { lead, status, also, objective: Some(objective) }
    }

    /// A recap's last line.
    pub fn summary(&self) -> String {
        let sentences = std::iter::once(&self.status).chain(&self.also).chain(&self.objective);
        sentences.map(String::as_str).collect::<Vec<_>>().join(" ")
    }
}

/// What is more urgent than the objective, for the top line of the screen.
pub fn alarm(seated: &SeatView, feed: &VecDeque<EventLine>) -> Option<Concern> {
    let view = &seated.scene.view;
    let around = HeroSurroundings { seated, view, me: view.hero(seated.seat)? };
    let first_down = around.mates().filter(|mate| mate.life != Life::Standing).min_by_key(|mate| match mate.life {
        Life::Down { dies_at } => dies_at.0,
        Life::Pinned { .. } => u32::MAX - 1,
        Life::Standing | Life::Dead => u32::MAX,
    });
    let is_unhurried = match view.progress.objective {
        Objective::Visit { site } => !site.is_passing(),
        objective => objective == Objective::Haul && !view.mine.is_collapse_near(),
    };
    (around.own_plight().filter(|_| around.me.life != Life::Dead))
        .or_else(|| around.last_standing())
        .or_else(|| around.cart_breaking(feed))
        .or_else(|| around.mate_in_trouble(first_down?))
        .or_else(|| around.own_weakness().filter(|_| is_in_fight(view, seated.seat)))
        .or_else(|| is_unhurried.then(|| around.threat().or_else(|| around.attackers()[1].take())).flatten())
}

/// Whether enemies are close to this player or the cart.
pub fn is_in_fight(view: &View, me: SeatId) -> bool {
    let places = || view.hero(me).map(|hero| hero.pos).into_iter().chain([view.cart.pos]);
    view.progress.phase.is_under_way()
        && view.enemies.iter().any(|enemy| places().any(|pos| pos.steps_to(enemy.pos) <= NEAR_STEPS))
}

#[derive(Clone, Copy)]
struct HeroSurroundings<'a> {
    seated: &'a SeatView,
    view: &'a View,
    me: &'a Hero,
}

impl<'a> HeroSurroundings<'a> {
    /// The most urgent first.
    fn concerns(self, feed: &VecDeque<EventLine>) -> Vec<Concern> {
        let mut mates: Vec<_> = self.mates().collect();
        mates.sort_by_key(|mate| match mate.life {
            Life::Down { dies_at } => (0, dies_at.0),
            Life::Pinned { .. } => (1, 0),
            Life::Standing | Life::Dead => (2, mate.health.into()),
        });
        let in_trouble = mates.iter().filter_map(|mate| self.mate_in_trouble(mate));
        let is_fighting = is_in_fight(self.view, self.me.seat);
        let weak = mates.iter().find(|mate| mate.is_low_on_health() && is_fighting).map(|mate| self.weak_mate(mate));
        let [mut on_me, on_cart] = self.attackers();
        let nearby = self.nearby_enemies().filter(|_| on_me.is_none() && on_cart.is_none());
        let swarm = on_me.take_if(|_| self.enemies_within(ON_STEPS, self.seated.predicted).len() >= SWARM);
        let rest = [
            self.own_weakness(),
            swarm,
            self.boss(),
            on_me,
            on_cart,
            weak,
            nearby,
            self.wave(feed),
            self.picks(),
            self.strayed(),
        ];
        self.own_plight().into_iter().chain(in_trouble).chain(rest.into_iter().flatten()).collect()
    }

    fn mates(self) -> impl Iterator<Item = &'a Hero> {
        self.view.heroes.iter().filter(move |hero| hero.seat != self.me.seat && hero.is_on_map())
    }

    fn name(self, hero: &Hero) -> &'a str {
        self.seated.scene.roster.member(hero.seat).map_or("Someone", |member| &member.name)
    }

    /// "6 m west".
    fn way_to(self, pos: Pos) -> String {
        let from = if self.me.life == Life::Dead { self.view.cart.pos } else { self.seated.predicted };
        let (dx, dy) = (i32::from(pos.x) - i32::from(from.x), i32::from(pos.y) - i32::from(from.y));
        let side = |along: i32, across: i32, names: [&'static str; 2]| {
            (along.abs() * 5 >= across.abs() * 2 && along != 0).then(|| names[usize::from(along > 0)])
        };
        let compass: Vec<_> =
            side(dy, dx, ["north", "south"]).into_iter().chain(side(dx, dy, ["west", "east"])).collect();
        match from.distance_squared(pos).isqrt() {
            0 => "right here".to_owned(),
            metres => format!("{metres} m {}", compass.join("-")),
        }
    }

    fn seconds_until(self, time: GameTime) -> u32 {
        self.view.progress.now.seconds_until(time)
    }

    fn own_plight(self) -> Option<Concern> {
        let is_left_by = |mate: &Hero| self.me.is_down() && self.me.build.is_left_down && mate.control == Control::Bot;
        let will_help = |mate: &&Hero| mate.can_act() && !is_left_by(mate);
        let helper = self.mates().filter(will_help).min_by_key(|mate| mate.pos.distance_squared(self.me.pos));
        let with_helper = |text: String| match helper {
            Some(mate) => Concern::danger(format!("{text} {} is {}.", self.name(mate), self.way_to(mate.pos)))
                .at(mate.pos, self.name(mate)),
            None => Concern::danger(text),
        };
        Some(match (self.me.life, self.me.build.returns_at) {
            (Life::Standing, _) => return None,
            (Life::Pinned { .. }, _) => with_helper("A Snatcher has you, until someone hits it.".to_owned()),
            (Life::Down { dies_at }, _) => {
                let can_get_up = interaction(self.view, self.me.seat).is_some();
                with_helper(format!("You are down. {} s left.", self.seconds_until(dies_at)))
                    .remedy(can_get_up.then_some(Remedy::GetUp))
            }
            (Life::Dead, Some(back)) => Concern::danger(format!(
                "You are dead, and ride the cart as a wisp for {} s.",
                self.seconds_until(back)
            ))
            .remedy(Remedy::Attack),
            (Life::Dead, None) => {
                Concern::danger("You are dead until the cart reaches the next checkpoint.".to_owned())
            }
        })
    }

    fn mate_in_trouble(self, mate: &Hero) -> Option<Concern> {
        let (name, way, can_help) = (self.name(mate), self.way_to(mate.pos), self.me.can_act());
        let (text, brief, remedy) = match mate.life {
            Life::Down { dies_at } => {
                (format!("{name} is down, {way}. {} s left.", self.seconds_until(dies_at)), "is down", Remedy::Revive)
            }
            Life::Pinned { .. } => (format!("{name} is pinned, {way}. Hit the Snatcher."), "is pinned", Remedy::Attack),
            Life::Standing | Life::Dead => return None,
        };
        Some(
            Concern::danger(text)
                .at(mate.pos, name)
                .remedy(can_help.then_some(remedy))
                .brief(format!("{name} {brief}.")),
        )
    }

    /// Once nobody else can act, a teammate who is down matters more than anything.
    fn last_standing(self) -> Option<Concern> {
        let fallen = self.mates().filter(|mate| mate.is_down());
        let nearest = fallen.min_by_key(|mate| mate.pos.distance_squared(self.seated.predicted))?;
        let text = "You are the last one standing. Get someone back up.".to_owned();
        (self.me.can_act() && !self.mates().any(Hero::can_act))
            .then(|| Concern::danger(text).at(nearest.pos, self.name(nearest)))
    }

    /// A segment has just broken, or one is half gone and still under attack.
    fn cart_breaking(self, feed: &VecDeque<EventLine>) -> Option<Concern> {
        let cart = &self.view.cart;
        let mut recent =
            feed.iter().rev().take_while(|told| self.seated.scene.tick.since(told.event.tick) < BREAK_SHOWS);
        let has_broken = recent.any(|told| is_kind(told, |kind| matches!(kind, GameEventKind::SegmentBroke { .. })));
        let on_cart = self.enemies_within(ON_STEPS, cart.pos);
        let is_marked = self.view.warnings.iter().any(|mark| mark.harm.is_some() && mark.area.contains(cart.pos));
        let is_failing = cart.damage() > cart.segment_health / 2 && (is_marked || !on_cart.is_empty());
        let news = if has_broken { "The cart lost a segment!" } else { "The cart is breaking!" };
        let cause = if on_cart.is_empty() { String::new() } else { format!(" {} on it.", group_is(&on_cart)) };
        (has_broken || is_failing).then(|| Concern::danger(format!("{news}{cause}")).at(cart.pos, "cart"))
    }

    fn threat(self) -> Option<Concern> {
        let near = self.enemies_within(NEAR_STEPS, self.seated.predicted);
        let Enemy { kind, pos, .. } = *greatest_threat(near, self.seated.predicted)?;
        Some(Concern::danger(format!("{}! {}", kind.title(), kind.answer())).at(pos, kind.title()))
    }

    fn weak_mate(self, mate: &Hero) -> Concern {
        let (name, health) = (self.name(mate), mate.health);
        let text = format!("{name} has {health} health left, {}. Cover them.", self.way_to(mate.pos));
        Concern::danger(text).at(mate.pos, name).remedy(Remedy::Attack).brief(format!("{name} has {health} health."))
    }

    /// Without a bandage it leads only in a fight, since there is nothing else to do about it.
    fn own_weakness(self) -> Option<Concern> {
        let bandage = (0..).zip(self.me.items).find(|&(_, item)| item == Some(Item::Bandage));
        let text = format!("You have only {} health.", self.me.health);
        match bandage {
            _ if !self.me.is_low_on_health() => None,
            Some((slot, _)) => Some(Concern::danger(text).remedy(Remedy::UseItem(slot))),
            None => {
                let nearest = self.enemies_within(NEAR_STEPS, self.seated.predicted).into_iter().next()?;
                let text = format!("{text} Keep away from the enemy {}.", self.way_to(nearest.pos));
                Some(Concern::danger(text).at(nearest.pos, nearest.kind.title()))
            }
        }
    }

    /// The nearest first.
    fn enemies_within(self, steps: u16, pos: Pos) -> Vec<&'a Enemy> {
        let mut close: Vec<_> = self.view.enemies.iter().filter(|enemy| enemy.pos.steps_to(pos) <= steps).collect();
        close.sort_by_key(|enemy| enemy.pos.distance_squared(pos));
        close
    }

    /// The enemies on the player, and the enemies on the cart.
    fn attackers(self) -> [Option<Concern>; 2] {
        let is_there = self.me.is_on_map() && self.me.life != Life::Dead;
        let on_me = if is_there { self.enemies_within(ON_STEPS, self.seated.predicted) } else { Vec::new() };
        let on_cart = self.enemies_within(ON_STEPS, self.view.cart.pos);
        let concern = |group: &[&Enemy], victim: &str, pos: Option<Pos>| {
            let nearest = group.first()?;
            let (pos, label) = pos.map_or((nearest.pos, nearest.kind.title()), |cart| (cart, "cart"));
            let count =
                if group.len() == 1 { "An enemy is".to_owned() } else { format!("{} enemies are", group.len()) };
            let way = if pos == self.seated.predicted { String::new() } else { format!(", {}", self.way_to(pos)) };
            let text = format!("{} on {victim}{way}.", group_is(group));
            let concern =
                Concern::danger(text).at(pos, label).remedy(Remedy::Attack).brief(format!("{count} on {victim}."));
            Some(Concern { is_attack: true, ..concern })
        };
        [concern(&on_me, "you", None), concern(&on_cart, "the cart", Some(self.view.cart.pos))]
    }

    fn boss(self) -> Option<Concern> {
        let boss = self.view.enemies.iter().find(|enemy| enemy.kind.is_boss())?;
        let (title, way) = (boss.kind.title(), self.way_to(boss.pos));
        let text = format!("The {title} is {way}. {}", boss.kind.answer());
        Some(Concern::danger(text).at(boss.pos, title).brief(format!("The {title} is {way}.")))
    }

    fn nearby_enemies(self) -> Option<Concern> {
        let mut near = self.enemies_within(NEAR_STEPS, self.seated.predicted);
        if near.is_empty() {
            near = self.enemies_within(NEAR_STEPS, self.view.cart.pos);
        }
        near.retain(|enemy| !enemy.kind.is_boss());
        let (nearest, who) = (near.first()?, group_is(&near));
        let text = format!("{who} closing in, {}.", self.way_to(nearest.pos));
        Some(
            Concern::danger(text)
                .at(nearest.pos, nearest.kind.title())
                .remedy(Remedy::Attack)
                .brief(format!("{who} near.")),
        )
    }

    fn wave(self, feed: &VecDeque<EventLine>) -> Option<Concern> {
        let wave = feed.iter().rfind(|told| is_kind(told, |kind| matches!(kind, GameEventKind::WaveComing { .. })))?;
        let is_coming = self.seated.scene.tick.since(wave.event.tick) < WAVE_ARRIVES_WITHIN
            && !is_in_fight(self.view, self.me.seat);
        is_coming.then(|| Concern::danger(format!("{} Stand by the cart.", wave.text)).at(self.view.cart.pos, "cart"))
    }

    /// "2 relics", if any pick is waiting.
    fn owed(self) -> Option<String> {
        match self.me.build.owed {
            0 => None,
            1 => Some("a relic".to_owned()),
            relics => Some(format!("{relics} relics")),
        }
    }

    fn picks(self) -> Option<Concern> {
        let concern = Concern::new(LineTone::Good, format!("You have {} to pick.", self.owed()?));
        Some(concern.remedy(self.view.progress.phase.is_under_way().then_some(Remedy::PickRelic)))
    }

    fn strayed(self) -> Option<Concern> {
        let cart = self.view.cart.pos;
        let has_errand = self.view.progress.waypoint.is_some_and(|goal| goal != cart);
        let text = format!("The cart is {}. Get back to it.", self.way_to(cart));
        (cart.steps_to(self.seated.predicted) > STRAYED_STEPS && self.me.can_act() && !has_errand)
            .then(|| Concern::new(LineTone::Plain, text).at(cart, "cart").remedy(Remedy::FollowCart))
    }

    fn objective(self, sentence: String) -> Concern {
        let goal = self.view.progress.waypoint.filter(|&goal| goal != self.view.cart.pos);
        let is_quiet = self.view.enemies.is_empty() && self.view.warnings.iter().all(|mark| mark.harm.is_none());
        match goal {
            _ if !self.view.progress.phase.is_under_way() => Concern::new(LineTone::Plain, sentence),
            Some(goal) => Concern::new(LineTone::Plain, format!("{sentence} ({})", self.way_to(goal))).at(goal, "goal"),
            None if is_quiet && self.view.progress.objective == Objective::Haul => {
                Concern::new(LineTone::Plain, format!("All quiet. {sentence}")).remedy(Remedy::FollowCart)
            }
            None => Concern::new(LineTone::Plain, sentence).remedy(Remedy::FollowCart),
        }
    }

    fn status(self) -> String {
        let Hero { health, max_health, tally, .. } = self.me;
        let you = match (self.view.progress.phase, self.me.life) {
            (Phase::Ended(_), _) => {
                let has_score = !Map::is_training(&self.seated.terrain.name);
                let points = if has_score { format!(", with {} points", self.view.score()) } else { String::new() };
                return format!(
                    "Now: the run is over{points}. Your share is {} ore.",
                    tally.share.saturating_add(tally.bonus)
                );
            }
            (Phase::Lobby, _) => "you are in the lobby".to_owned(),
            (Phase::Camp, _) => "you are at camp".to_owned(),
            (_, Life::Standing) => format!("you have {health} of {max_health} health"),
            (_, Life::Pinned { .. }) => format!("you are pinned, with {health} health"),
            (_, Life::Down { .. }) => "you are down".to_owned(),
            (_, Life::Dead) => "you are dead".to_owned(),
        };
        let is_standing = self.view.progress.phase.is_under_way() && self.me.life == Life::Standing;
        let joint = if is_standing { "and" } else { "and have" };
        format!("Now: {you}{}.", self.owed().map(|owed| format!(", {joint} {owed} to pick")).unwrap_or_default())
    }
}

/// "A Brute and 4 spitters are". Of more than two kinds, only the greatest is named.
fn group_is(group: &[&Enemy]) -> String {
    let mut kinds: Vec<_> = group.iter().map(|enemy| enemy.kind).collect();
    kinds.sort_by_key(|&kind| (Reverse(kind.rank()), kind));
    let mut parts: Vec<_> =
        kinds.chunk_by(|a, b| a == b).map(|same| (enemies(same[0], same.len() as u32), same.len())).collect();
    if parts.len() > 2 {
        let others = group.len() - parts[0].1;
        parts.splice(1.., [(format!("{others} others"), others)]);
    }
    let names: Vec<_> = parts.into_iter().map(|(name, _)| name).collect();
    format!("{} {}", capitalised(list(&names)), if group.len() == 1 { "is" } else { "are" })
}
