//! The relics.

use super::RuleAim::*;
use super::RuleCondition::{self, *};
use super::RuleEffect::{self, *};
use super::Trigger::*;
use super::{Rule, Stat};
use crate::game::EnemyStatus::{Burning, Chilled, Dazed, Marked};
use crate::game::{EnemyStatus, PatchKind, Throttle};

/// What a [`Relic`] is called and does.
pub struct RelicRow {
    pub title: &'static str,
    pub blurb: &'static str,
    pub rules: &'static [Rule],
    pub bonuses: &'static [(Stat, i16)],
    /// What a bot expects of it once its conditions can be met, from 1 to 9.
    pub worth: u8,
    /// It has a price as well as a power. Shrines offer these, and nothing else does.
    pub is_cursed: bool,
}

const fn row(title: &'static str, blurb: &'static str, worth: u8, rules: &'static [Rule]) -> RelicRow {
    RelicRow { title, blurb, rules, bonuses: &[], worth, is_cursed: false }
}

/// A relic with no rule, which only raises stats.
const fn stats(title: &'static str, blurb: &'static str, worth: u8, bonuses: &'static [(Stat, i16)]) -> RelicRow {
    row(title, blurb, worth, &[]).with(bonuses)
}

impl RelicRow {
    const fn with(self, bonuses: &'static [(Stat, i16)]) -> Self {
        Self { bonuses, ..self }
    }

    const fn cursed(self) -> Self {
        Self { is_cursed: true, ..self }
    }
}

table! {
    /// A find that changes a rule for one hero, for the rest of a run.
    Relic: RelicRow {
        // Burning
        CinderBoots => row("Cinder Boots", "Your dodge leaves fire.", 4,
            &[Rule::on(Dodge, &[Leave(PatchKind::Fire), Afflict(AroundTarget(3), Burning)])]),
        Tinderbox => row("Tinderbox", "Every third hit sets a pack burning.", 4,
            &[Rule::on(Hit, &[Afflict(AroundTarget(2), Burning)]).when(&[Nth(3)])]),
        StokersGlove => row("Stoker's Glove", "While the fire is stoked, your hits burn.", 4,
            &[Rule::on(Hit, &[Afflict(AroundTarget(1), Burning), Damage(Target, 8)]).when(&[Fire(Throttle::Stoked)])]),
        HotBlood => row("Hot Blood", "When you are hurt, enemies near catch fire.", 5,
            &[Rule::on(Hurt, &[Afflict(AroundOwner(3), Burning)]).rest(1)]),
        PowderKeg => row("Powder Keg", "Burning enemies explode when they die.", 9,
            &[Rule::on(Death, &[Blast(AroundTarget(2), 17)]).when(&[Is(Burning)])]),
        Bellows => row("Bellows", "Hitting a burning enemy spreads its fire.", 6,
            &[Rule::on(Hit, &[Afflict(Others(3), Burning), Damage(Others(3), 10)]).when(&[Is(Burning)])]),
        Hearthstone => row("Hearthstone", "Burning enemies heal you when they die.", 4,
            &[Rule::on(Death, &[Heal(0, 4)]).when(&[Is(Burning)])]),
        CoalHeart => row("Coal Heart", "Burning enemies feed the cart as they die.", 6,
            &[Rule::on(Death, &[Coal(2)]).when(&[Is(Burning)]).rest(2)]),
        BrandingIron => row("Branding Iron", "Your hits mark burning enemies.", 4,
            &[Rule::on(Hit, &[Afflict(AroundTarget(2), Marked), Damage(Target, 14)]).when(&[Is(Burning)])]),

        // Chilled
        RimePick => row("Rime Pick", "Every third hit chills a pack.", 6,
            &[Rule::on(Hit, &[Afflict(AroundTarget(2), Chilled)]).when(&[Nth(3)])]),
        FrostStep => row("Frost Step", "Your dodge leaves frost that chills.", 3,
            &[Rule::on(Dodge, &[Leave(PatchKind::Frost), Afflict(AroundTarget(4), Chilled)])]),
        ColdSnap => row("Cold Snap", "Your abilities chill everything near.", 4,
            &[Rule::on(Cast, &[Afflict(AroundOwner(6), Chilled)])]),
        ColdHearth => row("Cold Hearth", "A banked fire freezes and hurts foes near.", 2,
            &[Rule::on(Timer, &[Afflict(AroundOwner(4), Chilled), Damage(AroundOwner(4), 30)])
                .when(&[Fire(Throttle::Banked), Facing(1)]).rest(1)]),
        StillBreath => row("Still Breath", "A revive freezes the room and heals you all.", 5,
            &[Rule::on(Revive, &[Afflict(AroundOwner(9), Chilled), Afflict(AroundOwner(9), Dazed), Heal(9, 30)])]),
        IceHammer => row("Ice Hammer", "Your hits shatter chilled enemies.", 7,
            &[Rule::on(Hit, &[Blast(AroundTarget(1), 14)]).when(&[Is(Chilled)])]),
        Hailstone => row("Hailstone", "Chilled enemies die in shards that chill.", 7,
            &[Rule::on(Death, &[Afflict(Others(3), Chilled), Damage(Others(3), 16)]).when(&[Is(Chilled)])]),
        Meltwater => row("Meltwater", "Chilled deaths near you heal everyone near.", 4,
            &[Rule::on(Death, &[Heal(4, 3)]).when(&[Is(Chilled)]).rest(1)]),
        IceCoat => row("Ice Coat", "Hitting chilled enemies gives you a barrier.", 6,
            &[Rule::on(Hit, &[Barrier(0, 4)]).when(&[Is(Chilled)])]),
        SteamValve => row("Steam Valve", "Hit a chilled, burning enemy: a steam blast.", 9,
            &[Rule::on(Hit, &[Blast(AroundTarget(2), 20)]).when(&[Is(Burning), Is(Chilled)])]),

        // Marked
        Chalk => row("Chalk", "Every second hit marks a pack.", 5,
            &[Rule::on(Hit, &[Afflict(AroundTarget(1), Marked)]).when(&[Nth(2)])]),
        Canary => row("Canary", "Marks and hurts the toughest enemy near.", 3,
            &[Rule::on(Timer, &[Afflict(Toughest, Marked), Damage(Toughest, 90)]).when(&[Facing(1)]).rest(3)]),
        PlumbLine => row("Plumb Line", "Hits on marked enemies leap to two more.", 5,
            &[Rule::on(Hit, &[Damage(Others(2), 38)]).when(&[Is(Marked)])]),
        IllOmen => row("Ill Omen", "A marked enemy's death marks those near.", 8,
            &[Rule::on(Death, &[Afflict(AroundTarget(3), Marked), Damage(AroundTarget(3), 7)]).when(&[Is(Marked)])]),
        Guillotine => row("Guillotine", "Marked foes at a third health take 900.", 4,
            &[Rule::on(Hit, &[Damage(Target, 900)]).when(&[Is(Marked), Below(34)])]),
        Hourglass => row("Hourglass", "Marked deaths hurry your cooldowns.", 8,
            &[Rule::on(Death, &[Recharge(16)]).when(&[Is(Marked)])]),
        TallyStick => row("Tally Stick", "Marked enemies drop ore.", 2,
            &[Rule::on(Death, &[Ore(2)]).when(&[Is(Marked)]).rest(1)]),

        // The dark
        SplitPrism => row("Split Prism", "In the dark, your hits split in four.", 5,
            &[Rule::on(Hit, &[Damage(Others(3), 44)]).when(&[Dark])]),
        OwlEye => row("Owl Eye", "No extra harm in the dark. Hits there mark.", 3,
            &[Rule::on(Hit, &[Afflict(AroundTarget(1), Marked)]).when(&[Dark])]).with(&[(Stat::NightSight, 1)]),
        GlowMoss => row("Glow Moss", "You heal in the dark.", 4,
            &[Rule::on(Timer, &[Heal(0, 6)]).when(&[Dark, Wounded(100)]).rest(1)]),
        NightCloak => row("Night Cloak", "Kills in the dark give you a barrier.", 5,
            &[Rule::on(Kill, &[Barrier(0, 12)]).when(&[Dark])]),

        // The light
        SunLens => row("Sun Lens", "In the light, a beam burns the toughest foe.", 5,
            &[Rule::on(Timer, &[Afflict(Toughest, Burning), Damage(Toughest, 110)]).when(&[Lit, Facing(1)]).rest(4)]),
        TinkersKit => row("Tinker's Kit", "Your kills in the light mend the cart.", 4,
            &[Rule::on(Kill, &[Repair(5)]).when(&[Lit])]),
        Footplate => row("Footplate", "While the cart rolls, its light shields you.", 3,
            &[Rule::on(Timer, &[Barrier(0, 12)]).when(&[Lit, Rolling]).rest(4)]),

        // Staying alive
        BrimmingCup => row("Brimming Cup", "Casts heal you. Spare healing is a barrier.", 4,
            &[Rule::on(Cast, &[Heal(0, 8)])]).with(&[(Stat::Overheal, 1)]),
        Leech => row("Leech", "Every fourth hit heals you.", 4, &[Rule::on(Hit, &[Heal(0, 8)]).when(&[Nth(4)])]),
        SharedFlask => row("Shared Flask", "Your abilities heal everyone near.", 5, &[Rule::on(Cast, &[Heal(5, 7)])]),
        IronLung => row("Iron Lung", "Your dodge gives you a barrier.", 4, &[Rule::on(Dodge, &[Barrier(0, 14)])]),
        ThornCoat => row("Thorn Coat", "When you are hurt, thorns hit all near.", 5,
            &[Rule::on(Hurt, &[Damage(AroundOwner(2), 50)]).rest(1)]),
        AlarmBell => row("Alarm Bell", "Near death, you hurl foes back and shield.", 6,
            &[Rule::on(Hurt, &[Shove(AroundOwner(4)), Barrier(0, 40)]).when(&[Wounded(35)]).rest(25)]),
        SpareLamp => row("Spare Lamp", "Revives explode. Rise alone once a gallery.", 8,
            &[Rule::on(Revive, &[Blast(AroundOwner(4), 80)])]).with(&[(Stat::SelfRevives, 1)]),

        // Hitting harder
        CopperWire => row("Copper Wire", "Every third hit arcs to four enemies.", 7,
            &[Rule::on(Hit, &[Damage(Others(4), 36)]).when(&[Nth(3)])]),
        LongDrill => row("Long Drill", "Your hits bore through shields and lines.", 5,
            &[Rule::on(Hit, &[Damage(Line, 11)])]).with(&[(Stat::Piercing, 1)]),
        EchoHorn => row("Echo Horn", "Your abilities also blast your target.", 7,
            &[Rule::on(Cast, &[Blast(AroundTarget(2), 38)])]),
        BlastingCap => row("Blasting Cap", "Your dodge leaves an explosion.", 6,
            &[Rule::on(Dodge, &[Blast(AroundTarget(2), 50)])]),
        WarDrum => row("War Drum", "Your kills haste you.", 4, &[Rule::on(Kill, &[Haste(3)])]),
        Mainspring => row("Mainspring", "Your dodge hastes you and hurries abilities.", 4,
            &[Rule::on(Dodge, &[Haste(3), Recharge(30)])]),
        Tripod => row("Tripod", "Stand still in a fight to set down a turret.", 4,
            &[Rule::on(Timer, &[Turret(14)]).when(&[Still, Facing(1)]).rest(10)]),
        GiantsBane => row("Giant's Bane", "Every fifth hit staggers a big enemy.", 5,
            &[Rule::on(Hit, &[Damage(Target, 100), Afflict(Target, Dazed)]).when(&[Nth(5), Big])]),

        // Plain gains
        Vigour => stats("Vigour", "30 more health.", 5, &[(Stat::MaxHealth, 30)]),
        Edge => stats("Edge", "Deal a quarter more damage.", 5, &[(Stat::DamagePercent, 25)]),
        Quickness => stats("Quickness", "Walk a third faster.", 4, &[(Stat::Speed, 1)]),
        Pockets => stats("Pockets", "Carry 2 more coal, and half again the ammo.", 1,
            &[(Stat::CoalCarried, 2), (Stat::Ammo, 1)]),
        Focus => stats("Focus", "Abilities are ready a quarter sooner.", 6, &[(Stat::Focus, 1)]),
        Medic => stats("Medic", "Revive twice as fast, and to more health.", 3, &[(Stat::Medic, 1)]),
        Lamp => stats("Lamp", "See 2 tiles farther. The dark hurts no extra.", 3,
            &[(Stat::Light, 2), (Stat::NightSight, 1)]),
        Shoulder => stats("Shoulder", "Push and repair the cart for two.", 2, &[(Stat::Strength, 1)]),

        // With a price
        GlassPick => row("Glass Pick", "Hits burst. You take half again the damage.", 7,
            &[Rule::on(Hit, &[Blast(AroundTarget(1), 22)])]).with(&[(Stat::DamageTakenPercent, 50)]).cursed(),
        BloodPact => row("Blood Pact", "Quicker, harder abilities. Each costs 6 HP.", 8,
            &[Rule::on(Cast, &[Bleed(6)])]).with(&[(Stat::Focus, 2), (Stat::DamagePercent, 20)]).cursed(),
        GreedyPurse => row("Greedy Purse", "Your kills drop ore, and wake the mine.", 1,
            &[Rule::on(Kill, &[Ore(5), Noise(1)]).rest(4)]).cursed(),
        WildfireCrown => row("Wildfire Crown", "All near you burn. So does the cart's coal.", 4,
            &[Rule::on(Timer, &[Afflict(AroundOwner(5), Burning), Damage(AroundOwner(5), 16), Coal(-1)]).when(&[Facing(3)]).rest(3)]).cursed(),
        LeadBoots => row("Lead Boots", "A barrier keeps growing. You walk slower.", 5,
            &[Rule::on(Timer, &[Barrier(0, 6)]).rest(2)]).with(&[(Stat::Speed, -1)]).cursed(),
        BlackCandle => row("Black Candle", "You are always in the dark, and hits chill.", 4,
            &[Rule::on(Hit, &[Afflict(AroundTarget(1), Chilled), Damage(Target, 12)])])
            .with(&[(Stat::Shadow, 1)]).cursed(),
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
