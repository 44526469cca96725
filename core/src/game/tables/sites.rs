//! The places off the rail that are worth a detour.

use self::SiteEffect::*;

/// What a [`SiteKind`] is called, and what working it takes and gives.
pub struct SiteRow {
    pub title: &'static str,
    /// Its price and its reward.
    pub blurb: &'static str,
    /// What the interact key offers there.
    pub verb: &'static str,
    pub work_seconds: u32,
    /// How many must stand by it, in a crew that has so many.
    pub hands: u8,
    /// What happens when work first begins.
    pub begins: &'static [SiteEffect],
    pub gives: &'static [SiteEffect],
    /// Percent that it adds to every wave until it is worked.
    pub feeds_waves: u32,
    /// Set for a site that appears during play, and is gone once it is worked: what the objective says of it.
    pub call: Option<&'static str>,
}

/// One thing that a site does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteEffect {
    /// A pick for every hero, present or not.
    Relics,
    /// The same, from the relics that have a price.
    CursedRelics,
    Ore(u32),
    FillFire,
    HealCrew,
    MendCart,
    /// A miner rides the cart, and defends it.
    Miner,
    /// Takes this many seconds off the wake meter.
    Hush(u32),
    /// The worker loses this percent of their present health.
    Blood(u16),
    /// Enemies come for the site.
    Defenders,
    Elite,
    /// Stops a collapse for this many seconds.
    HoldRoof(u32),
}

const fn row(title: &'static str, verb: &'static str, blurb: &'static str, work_seconds: u32) -> SiteRow {
    SiteRow { title, blurb, verb, work_seconds, hands: 1, begins: &[], gives: &[], feeds_waves: 0, call: None }
}

table! {
    /// A kind of place that is worked with the interact key, once.
    SiteKind: SiteRow {
        Cache => SiteRow { gives: &[Relics], ..row("Cache", "Open the cache", "Everyone gets a relic.", 2) },
        Seam => SiteRow { begins: &[Defenders], gives: &[Ore(50)],
            ..row("Seam", "Dig the seam", "Gives 50 ore. Digging brings enemies.", 5) },
        Shrine => SiteRow { gives: &[Blood(50), CursedRelics],
            ..row("Shrine", "Take the bargain", "Costs half your health. Gives a relic to all.", 2) },
        TrappedMiner => SiteRow { begins: &[Defenders], gives: &[Miner],
            ..row("Trapped Miner", "Dig the miner out", "He guards the cart. Digging brings foes.", 5) },
        Nest => SiteRow { begins: &[Defenders], gives: &[Relics], feeds_waves: 20,
            ..row("Nest", "Burn the nest", "Burn it for smaller waves and a relic for all.", 4) },
        Vault => SiteRow { hands: 2, gives: &[Relics, Ore(30)],
            ..row("Vault", "Open the vault", "Needs two. Gives 30 ore, and a relic for all.", 5) },
        Lair => SiteRow { begins: &[Elite], gives: &[Relics],
            ..row("Lair", "Rob the lair", "A relic for all, but an elite comes for you.", 3) },
        Bunker => SiteRow { gives: &[FillFire, Ore(10)], ..row("Coal Bunker", "Open the chute", "Fills the cart with coal.", 3) },
        Spring => SiteRow { gives: &[HealCrew], ..row("Spring", "Draw water", "Heals the whole crew.", 2) },
        Forge => SiteRow { gives: &[MendCart, Ore(10)],
            ..row("Forge", "Work the forge", "Mends the cart, and one broken segment.", 4) },
        HushStone => SiteRow { gives: &[Hush(45)],
            ..row("Hush Stone", "Strike the stone", "Makes enemies as weak as they were 45 s ago.", 3) },

        Geode => SiteRow { gives: &[Relics], call: Some("A geode fell. Crack it, for a relic each."),
            ..row("Geode", "Crack the geode", "Everyone gets a relic.", 1) },
        Points => SiteRow { call: Some("Run ahead and throw the points, or the cart crashes."),
            ..row("Points", "Throw the points", "Unless they are thrown, the cart crashes.", 0) },
        Breach => SiteRow { call: Some("The cart drills. Seal the breach: enemies pour from it."),
            ..row("Breach", "Seal the breach", "Enemies pour from it until it is sealed.", 3) },
        Beacon => SiteRow { call: Some("The fire is dead. Light the beacons."),
            ..row("Beacon", "Light the beacon", "The fire returns once all are lit.", 2) },
        Prop => SiteRow { gives: &[HoldRoof(14)], call: Some("Set the prop, to hold the roof up."),
            ..row("Prop", "Set the prop", "Stops the collapse for 14 s.", 1) },
        Egg => SiteRow { call: Some("Smash the eggs, to bring the Grub Mother up."),
            ..row("Egg", "Smash the egg", "It hatches unless it is smashed.", 1) },
    }
}

impl SiteKind {
    /// Whether it appears during play, where other sites are part of a map.
    pub fn is_passing(self) -> bool {
        self.row().call.is_some()
    }

    /// Whether the job or the boss waits for it, so that it is no mere detour.
    pub fn is_needed(self) -> bool {
        matches!(self, Self::Points | Self::Beacon | Self::Egg)
    }

    pub fn gives_relics(self) -> bool {
        self.row().gives.iter().any(|effect| matches!(effect, Relics | CursedRelics))
    }
}
