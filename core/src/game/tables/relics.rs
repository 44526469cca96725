//! The relics.

use strum::IntoEnumIterator;

use super::RuleAim::*;
use super::RuleCondition::{self, *};
use super::RuleEffect::{self, *};
use super::Trigger::*;
use super::{Rule, Stat};
use crate::game::EnemyStatus::{Burning, Chilled, Dazed, Marked};
use crate::game::{EnemyStatus, PatchKind, ShotKind, Throttle};

pub const MAX_RANK: u8 = 3;

/// What a [`Relic`] is called and does at its first rank.
pub struct RelicRow {
    pub title: &'static str,
    /// Each `#` is the next of its [amounts](RuleEffect::amount), and then of its bonuses.
    line: &'static str,
    pub rules: &'static [Rule],
    pub bonuses: &'static [(Stat, i16)],
    /// What a bot expects of it once its conditions can be met, from 1 to 9.
    pub worth: u8,
    pub origin: RelicOrigin,
}

/// Where a [`Relic`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelicOrigin {
    Plain,
    /// It has a price as well as a power. Only shrines offer these.
    Cursed,
    /// It is offered to a hero who has both of these, and gives their attack this look.
    Fusion([Relic; 2], ShotKind),
}

const fn row(title: &'static str, line: &'static str, worth: u8, rules: &'static [Rule]) -> RelicRow {
    RelicRow { title, line, rules, bonuses: &[], worth, origin: RelicOrigin::Plain }
}

/// A relic with no rule, which only raises stats.
const fn stats(title: &'static str, line: &'static str, worth: u8, bonuses: &'static [(Stat, i16)]) -> RelicRow {
    row(title, line, worth, &[]).with(bonuses)
}

impl RelicRow {
    const fn with(self, bonuses: &'static [(Stat, i16)]) -> Self {
        Self { bonuses, ..self }
    }

    const fn cursed(self) -> Self {
        Self { origin: RelicOrigin::Cursed, ..self }
    }

    const fn fuses(self, one: Relic, other: Relic, shot: ShotKind) -> Self {
        Self { origin: RelicOrigin::Fusion([one, other], shot), ..self }
    }
}

titled_table! {
    /// A find that changes a rule for one hero, for the rest of a run. A second name is that of a released relic
    /// that was folded into this one, and which saves and records still hold.
    Relic: RelicRow {
        // Burning
        CinderBoots => row("Cinder Boots", "Your dodge leaves fire, and scorches for #.", 3,
            &[Rule::on(Dodge, &[Leave(PatchKind::Fire), Afflict(AroundTarget(3), Burning), Damage(AroundTarget(3), 40)])]),
        Tinderbox => row("Tinderbox", "Your hits set fire, and deal # more.", 6,
            &[Rule::on(Hit, &[Afflict(Target, Burning), Damage(Target, 8)])]),
        StokersGlove => row("Stoker's Glove", "With a stoked fire, hits burn a pack for #.", 3,
            &[Rule::on(Hit, &[Afflict(AroundTarget(1), Burning), Damage(AroundTarget(1), 24)]).when(&[Fire(Throttle::Stoked)])]),
        HotBlood => row("Hot Blood", "When you are hurt, foes near burn for #.", 4,
            &[Rule::on(Hurt, &[Afflict(AroundOwner(3), Burning), Damage(AroundOwner(3), 20)]).rest(1)]),
        PowderKeg => row("Powder Keg", "Burning enemies explode for # as they die.", 8,
            &[Rule::on(Death, &[Blast(AroundTarget(2), 22)]).when(&[Is(Burning)])]),
        Bellows => row("Bellows", "Hit a burning foe: three more burn for #.", 7,
            &[Rule::on(Hit, &[Afflict(Others(3), Burning), Damage(Others(3), 14)]).when(&[Is(Burning)])]),
        Hearthstone => row("Hearthstone", "Burning enemies heal you # as they die.", 4,
            &[Rule::on(Death, &[Heal(0, 4)]).when(&[Is(Burning)])]),
        CoalHeart => row("Coal Heart", "Burning enemies feed the cart as they die.", 4,
            &[Rule::on(Death, &[Coal(2)]).when(&[Is(Burning)]).rest(2)]),
        BrandingIron => row("Branding Iron", "Hits on burning foes mark, and deal # more.", 6,
            &[Rule::on(Hit, &[Afflict(AroundTarget(2), Marked), Damage(Target, 18)]).when(&[Is(Burning)])]),

        // Chilled
        RimePick => row("Rime Pick", "Your hits chill, and deal # more.", 6,
            &[Rule::on(Hit, &[Afflict(Target, Chilled), Damage(Target, 8)])]),
        FrostStep => row("Frost Step", "Your dodge leaves frost, and bites for #.", 3,
            &[Rule::on(Dodge, &[Leave(PatchKind::Frost), Afflict(AroundTarget(4), Chilled), Damage(AroundTarget(4), 30)])]),
        ColdSnap => row("Cold Snap", "Your abilities chill all near, for #.", 5,
            &[Rule::on(Cast, &[Afflict(AroundOwner(6), Chilled), Damage(AroundOwner(6), 24)])]),
        ColdHearth => row("Cold Hearth", "A banked fire freezes foes near you for #.", 2,
            &[Rule::on(Timer, &[Afflict(AroundOwner(4), Chilled), Damage(AroundOwner(4), 40)])
                .when(&[Fire(Throttle::Banked), Facing(1)]).rest(1)]),
        StillBreath => row("Still Breath", "A revive freezes the room and heals all #.", 3,
            &[Rule::on(Revive, &[Afflict(AroundOwner(9), Chilled), Afflict(AroundOwner(9), Dazed), Heal(9, 30)])]),
        IceHammer => row("Ice Hammer", "Your hits shatter chilled enemies for #.", 8,
            &[Rule::on(Hit, &[Damage(AroundTarget(1), 26)]).when(&[Is(Chilled)])]),
        Hailstone => row("Hailstone", "Chilled foes die in chilling shards of #.", 6,
            &[Rule::on(Death, &[Afflict(Others(3), Chilled), Damage(Others(3), 22)]).when(&[Is(Chilled)])]),
        Meltwater => row("Meltwater", "Chilled deaths heal everyone near you #.", 4,
            &[Rule::on(Death, &[Heal(4, 3)]).when(&[Is(Chilled)]).rest(1)]),
        IceCoat => row("Ice Coat", "Hit a chilled enemy: gain # barrier.", 5,
            &[Rule::on(Hit, &[Barrier(0, 3)]).when(&[Is(Chilled)])]),
        SteamValve => row("Steam Valve", "Hit a chilled, burning foe: a blast of #.", 8,
            &[Rule::on(Hit, &[Blast(AroundTarget(2), 20)]).when(&[Is(Burning), Is(Chilled)])]),

        // Marked
        #[serde(alias = "chalk")]
        #[strum(to_string = "canary", serialize = "chalk")]
        Canary => row("Canary", "Marks foes near. The toughest takes #.", 6,
            &[Rule::on(Timer, &[Damage(Toughest, 60), Afflict(Toughest, Marked), Afflict(AroundOwner(3), Marked)])
                .when(&[Facing(1)]).rest(3)]),
        PlumbLine => row("Plumb Line", "Hits on marked foes leap to two, for #.", 6,
            &[Rule::on(Hit, &[Damage(Others(2), 34)]).when(&[Is(Marked)])]),
        IllOmen => row("Ill Omen", "A marked foe's death marks a pack, for #.", 6,
            &[Rule::on(Death, &[Afflict(AroundTarget(3), Marked), Damage(AroundTarget(3), 14)]).when(&[Is(Marked)])]),
        Guillotine => row("Guillotine", "Marked foes under half health take #.", 5,
            &[Rule::on(Hit, &[Damage(Target, 150)]).when(&[Is(Marked), Below(50)])]),
        Hourglass => row("Hourglass", "Marked deaths take 1 s off your cooldowns.", 6,
            &[Rule::on(Death, &[Recharge(20)]).when(&[Is(Marked)])]),
        TallyStick => row("Tally Stick", "Marked enemies drop # ore.", 1,
            &[Rule::on(Death, &[Ore(1)]).when(&[Is(Marked)]).rest(1)]),

        // The dark
        SplitPrism => row("Split Prism", "In the dark, hits leap to three, for #.", 4,
            &[Rule::on(Hit, &[Damage(Others(3), 44)]).when(&[Dark])]),
        OwlEye => row("Owl Eye", "The dark is safe. Hits there mark, for #.", 3,
            &[Rule::on(Hit, &[Afflict(AroundTarget(1), Marked), Damage(Target, 24)]).when(&[Dark])])
            .with(&[(Stat::NightSight, 1)]),
        GlowMoss => row("Glow Moss", "In the dark you heal # a second.", 3,
            &[Rule::on(Timer, &[Heal(0, 6)]).when(&[Dark, Wounded(100)]).rest(1)]),
        NightCloak => row("Night Cloak", "Kills in the dark give you # barrier.", 3,
            &[Rule::on(Kill, &[Barrier(0, 12)]).when(&[Dark])]),

        // The light
        SunLens => row("Sun Lens", "In the light, a beam burns the toughest: #.", 6,
            &[Rule::on(Timer, &[Afflict(Toughest, Burning), Damage(Toughest, 90)]).when(&[Lit, Facing(1)]).rest(4)]),
        TinkersKit => row("Tinker's Kit", "Your kills in the light mend the cart by #.", 3,
            &[Rule::on(Kill, &[Repair(5)]).when(&[Lit])]),
        Footplate => row("Footplate", "A rolling cart's light gives you # barrier.", 3,
            &[Rule::on(Timer, &[Barrier(0, 10)]).when(&[Lit, Rolling]).rest(4)]),

        // Staying alive
        BrimmingCup => row("Brimming Cup", "Casts heal you #. Spare healing is barrier.", 4,
            &[Rule::on(Cast, &[Heal(0, 8)])]).with(&[(Stat::Overheal, 1)]),
        SharedFlask => row("Shared Flask", "Your abilities heal everyone near #.", 5, &[Rule::on(Cast, &[Heal(5, 6)])]),
        IronLung => row("Iron Lung", "Your dodge gives you # barrier.", 3, &[Rule::on(Dodge, &[Barrier(0, 14)])]),
        ThornCoat => row("Thorn Coat", "When you are hurt, thorns hit all near: #.", 4,
            &[Rule::on(Hurt, &[Damage(AroundOwner(2), 50)]).rest(1)]),
        AlarmBell => row("Alarm Bell", "Near death, hurl foes back: gain # barrier.", 4,
            &[Rule::on(Hurt, &[Shove(AroundOwner(4)), Barrier(0, 25)]).when(&[Wounded(35)]).rest(25)]),
        SpareLamp => row("Spare Lamp", "Revives explode. Rise alone once a gallery.", 6,
            &[Rule::on(Revive, &[Blast(AroundOwner(4), 120)])]).with(&[(Stat::SelfRevives, 1)]),

        // Hitting harder
        #[serde(alias = "giants_bane")]
        #[strum(to_string = "copper_wire", serialize = "giants_bane")]
        CopperWire => row("Copper Wire", "Every third hit dazes, and arcs to four: #.", 7,
            &[Rule::on(Hit, &[Damage(Others(4), 36), Afflict(Target, Dazed)]).when(&[Nth(3)])]),
        LongDrill => row("Long Drill", "Hits bore through shields and lines, for #.", 7,
            &[Rule::on(Hit, &[Damage(Line, 12)])]).with(&[(Stat::Piercing, 1)]),
        EchoHorn => row("Echo Horn", "Your abilities blast your target for #.", 6,
            &[Rule::on(Cast, &[Blast(AroundTarget(2), 50)])]),
        BlastingCap => row("Blasting Cap", "Your dodge leaves an explosion of #.", 4,
            &[Rule::on(Dodge, &[Blast(AroundTarget(3), 60)])]),
        #[serde(alias = "leech")]
        #[strum(to_string = "war_drum", serialize = "leech")]
        WarDrum => row("War Drum", "Kills haste you for # s, and heal you #.", 5, &[Rule::on(Kill, &[Haste(2), Heal(0, 4)])]),
        Mainspring => row("Mainspring", "Dodge: # s of haste, and sooner abilities.", 3,
            &[Rule::on(Dodge, &[Haste(3), Recharge(30)])]),
        Tripod => row("Tripod", "Stand still in a fight: a turret for # s.", 3,
            &[Rule::on(Timer, &[Turret(10)]).when(&[Still, Facing(1)]).rest(10)]),

        // Plain gains
        Vigour => stats("Vigour", "# more health.", 5, &[(Stat::MaxHealth, 30)]),
        Edge => stats("Edge", "Deal #% more damage.", 7, &[(Stat::DamagePercent, 25)]),
        Quickness => stats("Quickness", "Walk a third faster.", 3, &[(Stat::Speed, 1)]),
        Pockets => stats("Pockets", "Carry # more coal, and more ammo.", 1, &[(Stat::CoalCarried, 2), (Stat::Ammo, 1)]),
        Focus => stats("Focus", "Abilities come back #% faster.", 5, &[(Stat::RechargePercent, 35)]),
        Medic => stats("Medic", "Revive #% faster, and to more health.", 2, &[(Stat::RevivePercent, 100)]),
        Lamp => stats("Lamp", "See # tiles farther. The dark hurts no extra.", 2,
            &[(Stat::Light, 2), (Stat::NightSight, 1)]),
        Shoulder => stats("Shoulder", "Push and repair the cart for # more.", 1, &[(Stat::Strength, 1)]),

        // With a price
        GlassPick => row("Glass Pick", "Hits burst for #. You take #% more damage.", 7,
            &[Rule::on(Hit, &[Blast(AroundTarget(1), 40)])]).with(&[(Stat::DamageTakenPercent, 50)]).cursed(),
        BloodPact => row("Blood Pact", "Cast #% faster, hit #% harder. Casts hurt.", 8,
            &[Rule::on(Cast, &[Bleed(6)])]).with(&[(Stat::RechargePercent, 80), (Stat::DamagePercent, 30)]).cursed(),
        GreedyPurse => row("Greedy Purse", "Your kills drop # ore, and wake the mine.", 1,
            &[Rule::on(Kill, &[Ore(5), Noise(1)]).rest(4)]).cursed(),
        WildfireCrown => row("Wildfire Crown", "All near burn for #. So does the coal.", 4,
            &[Rule::on(Timer, &[Afflict(AroundOwner(5), Burning), Damage(AroundOwner(5), 50), Coal(-1)])
                .when(&[Facing(3)]).rest(3)]).cursed(),
        LeadBoots => row("Lead Boots", "Gain # barrier every 2 s. You walk slower.", 5,
            &[Rule::on(Timer, &[Barrier(0, 8)]).rest(2)]).with(&[(Stat::Speed, -1)]).cursed(),
        BlackCandle => row("Black Candle", "Always in the dark. Your hits chill, for #.", 4,
            &[Rule::on(Hit, &[Afflict(AroundTarget(1), Chilled), Damage(Target, 24)])])
            .with(&[(Stat::Shadow, 1)]).cursed(),

        // Fusions
        DragonsBreath => row("Dragon's Breath", "You breathe a line of fire, for #.", 9,
            &[Rule::on(Hit, &[Afflict(Line, Burning), Damage(Line, 60)])])
            .fuses(Relic::Tinderbox, Relic::Bellows, ShotKind::Flame),
        Blizzard => row("Blizzard", "Hits burst in frost that chills a pack: #.", 9,
            &[Rule::on(Hit, &[Afflict(AroundTarget(2), Chilled), Damage(AroundTarget(2), 50)])])
            .fuses(Relic::RimePick, Relic::IceHammer, ShotKind::Frost),
        StormCoil => row("Storm Coil", "Lightning dazes one and leaps to five: #.", 9,
            &[Rule::on(Hit, &[Damage(Others(5), 60), Afflict(Target, Dazed)])])
            .fuses(Relic::CopperWire, Relic::PlumbLine, ShotKind::Lightning),
        Bombard => row("Bombard", "Shells blast for #, and hurl the pack back.", 9,
            &[Rule::on(Hit, &[Blast(AroundTarget(2), 60), Shove(AroundTarget(2))])])
            .fuses(Relic::PowderKeg, Relic::EchoHorn, ShotKind::Shell),
        Reaper => row("Reaper", "Mark and cut a line for #. Cooldowns race.", 9,
            &[Rule::on(Hit, &[Afflict(Line, Marked), Damage(Line, 50), Recharge(12)])])
            .fuses(Relic::Canary, Relic::Guillotine, ShotKind::Lightning),
        Whirlwind => row("Whirlwind", "Cut all around you for #. Gain # barrier.", 9,
            &[Rule::on(Hit, &[Damage(AroundOwner(4), 55), Barrier(0, 3)])])
            .fuses(Relic::ThornCoat, Relic::WarDrum, ShotKind::Shell),
        Geyser => row("Geyser", "Steam scalds a pack for #, and heals all #.", 9,
            &[Rule::on(Hit, &[Afflict(AroundTarget(2), Burning), Damage(AroundTarget(2), 45), Heal(5, 2)])])
            .fuses(Relic::HotBlood, Relic::ColdSnap, ShotKind::Frost),
        Sunbeam => row("Sunbeam", "Each hit beams the toughest foe, for #.", 9,
            &[Rule::on(Hit, &[Damage(Toughest, 150), Afflict(Toughest, Burning)])])
            .fuses(Relic::SunLens, Relic::LongDrill, ShotKind::Flame),
        Eclipse => row("Eclipse", "Darkness marks a wide ring, for #.", 9,
            &[Rule::on(Hit, &[Afflict(AroundTarget(3), Marked), Damage(AroundTarget(3), 40)])])
            .fuses(Relic::SplitPrism, Relic::OwlEye, ShotKind::Lightning),
        Meteor => row("Meteor", "Fireballs blast and burn a wide ring: #.", 9,
            &[Rule::on(Hit, &[Blast(AroundTarget(3), 35), Afflict(AroundTarget(3), Burning)])])
            .fuses(Relic::CinderBoots, Relic::BlastingCap, ShotKind::Flame),
    }
}

/// A state through which relics feed each other, across players too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SharedState {
    Enemy(EnemyStatus),
    Dark,
}

impl RuleEffect {
    pub fn makes(self) -> Option<SharedState> {
        if let Afflict(_, status) = self { Some(SharedState::Enemy(status)) } else { None }
    }
}

impl Rule {
    /// The states that it brings about.
    pub fn makes(&self) -> impl Iterator<Item = SharedState> {
        self.does.iter().filter_map(|effect| effect.makes())
    }

    /// The states without which it does nothing.
    pub fn needs(&self) -> impl Iterator<Item = SharedState> {
        self.when.iter().filter_map(|condition: &RuleCondition| match *condition {
            Is(status) => Some(SharedState::Enemy(status)),
            Dark => Some(SharedState::Dark),
            _ => None,
        })
    }
}

impl Relic {
    /// What it does at a rank, with its numbers.
    pub fn line(self, rank: u8) -> String {
        self.line_with(|number| (number * u32::from(rank)).to_string())
    }

    /// The same for a pick that gives this rank, with the numbers that it replaces: "8→16".
    pub fn offer_line(self, rank: u8) -> String {
        match u32::from(rank) {
            ..=1 => self.line(1),
            rank => self.line_with(|number| format!("{}→{}", number * (rank - 1), number * rank)),
        }
    }

    fn line_with(self, words: impl Fn(u32) -> String) -> String {
        let RelicRow { line, rules, bonuses, .. } = self.row();
        let amounts = rules.iter().flat_map(|rule| rule.does).filter_map(|effect| effect.amount());
        let mut numbers = amounts.chain(bonuses.iter().map(|(_, bonus)| bonus.unsigned_abs()));
        let mut next = || words(numbers.next().unwrap_or(0).into());
        line.chars().map(|letter| if letter == '#' { next() } else { letter.into() }).collect()
    }

    /// Its title, with a numeral from the second rank.
    pub fn ranked_title(self, rank: u8) -> String {
        format!("{}{}", self.title(), ["", "", " II"].get(usize::from(rank)).unwrap_or(&" III"))
    }

    /// Only a plain relic with a number to raise can be picked again.
    pub fn top_rank(self) -> u8 {
        if self.row().origin == RelicOrigin::Plain && self.row().line.contains('#') { MAX_RANK } else { 1 }
    }

    /// The two relics that it is a fusion of.
    pub fn parts(self) -> Option<[Self; 2]> {
        if let RelicOrigin::Fusion(parts, _) = self.row().origin { Some(parts) } else { None }
    }

    /// The relic that it fuses with, and what they make.
    pub fn fuses_with(self) -> Option<(Self, Self)> {
        Self::iter().find_map(|fusion| match fusion.parts()? {
            [one, other] | [other, one] if one == self => Some((other, fusion)),
            _ => None,
        })
    }

    /// The states that it brings about, other than those that it needs.
    pub fn makes(self) -> impl Iterator<Item = SharedState> {
        let shadow = self.row().bonuses.iter().filter(|(stat, _)| *stat == Stat::Shadow).map(|_| SharedState::Dark);
        let made = self.row().rules.iter().flat_map(Rule::makes).chain(shadow);
        made.filter(move |&state| !self.needs().any(|needed| needed == state))
    }

    pub fn needs(self) -> impl Iterator<Item = SharedState> {
        self.row().rules.iter().flat_map(Rule::needs)
    }

    /// Whether this brings about a state that `other` needs.
    pub fn feeds(self, other: Self) -> bool {
        self.makes().any(|state| other.needs().any(|needed| needed == state))
    }
}
