//! Each event in a sentence.

use std::time::Duration;

use super::{EventLine, HostLocation, LineTone, SeenBeforeHostRestart, outcome_sentence};
use crate::game::{
    BossWeakness, Control, DamageSource, EnemyKind, EnemyRank, GameEventKind, GateLock, Incident, Item, Outcome,
    SeatId, SiteKind, Throttle,
};
use crate::protocol::{
    AbsencePolicy, CrewEventKind, Event, EventKind, ExpiryPolicy, NamedSeat, ReleaseCause, VoteTopic, spoken,
};

/// Someone in a sentence: "you" to themselves, and their name to everyone else.
#[derive(Clone, Copy)]
pub(super) enum PlayerInSentence<'a> {
    You,
    Named(&'a str),
}

impl<'a> PlayerInSentence<'a> {
    pub fn of(person: Option<&'a NamedSeat>, me: Option<SeatId>) -> Option<Self> {
        person.map(|person| if Some(person.seat) == me { Self::You } else { Self::Named(&person.name) })
    }

    fn either(self, yours: &'a str, theirs: &'a str) -> &'a str {
        if matches!(self, Self::You) { yours } else { theirs }
    }

    /// The name as it reads at the start of a sentence.
    pub fn subject(self) -> &'a str {
        if let Self::Named(name) = self { name } else { "You" }
    }

    pub fn object(self) -> &'a str {
        if let Self::Named(name) = self { name } else { "you" }
    }

    fn is(self) -> String {
        format!("{} {}", self.subject(), self.either("are", "is"))
    }

    fn whose(self) -> String {
        if let Self::Named(name) = self { format!("{name}'s") } else { "your".to_owned() }
    }

    fn whose_first(self) -> String {
        self.either("Your", &self.whose()).to_owned()
    }
}

/// Speaks to the player in seat `me`, or without one in the third person.
pub fn tell(event: &Event, me: Option<SeatId>) -> EventLine {
    let (who, other) = (PlayerInSentence::of(event.who.as_ref(), me), PlayerInSentence::of(event.other.as_ref(), me));
    let (text, tone) = match &event.what {
        EventKind::Game(deed) => tell_game_event(deed, who, other),
        EventKind::Crew(news @ CrewEventKind::HostMoved { .. }) if who.is_none() => {
            tell_crew_event(news, PlayerInSentence::Named("The first host"), None)
        }
        EventKind::Crew(news @ CrewEventKind::Said { .. }) if who.is_none() => {
            tell_crew_event(news, PlayerInSentence::Named("The host"), None)
        }
        EventKind::Crew(news) => tell_crew_event(news, who.unwrap_or(PlayerInSentence::Named("Someone")), other),
    };
    // Names and chat cannot hold a control character, but a host's map text can.
    EventLine { event: event.clone(), text: text.chars().filter(|&c| crate::game::is_printable(c)).collect(), tone }
}

/// Words for a restart, where this client knows more than the event says: what it saw before, or that its own process
/// is the host.
pub(super) fn tell_restart(
    event: &Event,
    seen: Option<SeenBeforeHostRestart>,
    host: HostLocation,
) -> Option<EventLine> {
    let EventKind::Crew(CrewEventKind::HostRestarted { whole, older_save }) = event.what else { return None };
    let undone = seen.map(|seen| seen.undone_by(event)).unwrap_or_default();
    let went_on = if host == HostLocation::Here { "The run goes on" } else { "The host restarted" };
    let (text, tone) = if !undone.is_zero() {
        let span = spoken(undone.max(Duration::from_secs(1)));
        (format!("{went_on} from its last save, so about {span} of play was undone."), LineTone::Danger)
    } else if seen.is_some_and(|seen| seen.lost_events && (whole || seen.tick.is_none())) {
        (format!("{went_on} from its last save, so some play was undone."), LineTone::Danger)
    } else if host == HostLocation::Elsewhere {
        return None;
    } else if whole {
        (format!("{went_on} from its save."), LineTone::Link)
    } else if older_save {
        (format!("{went_on} from an older copy of its save, so some play may be undone."), LineTone::Danger)
    } else {
        (format!("{went_on} from its last checkpoint, so up to 5 s of play may be undone."), LineTone::Danger)
    };
    Some(EventLine { event: event.clone(), text, tone })
}

/// Adds to the line about a move what it cost this player. Any other line stays as it is.
pub(super) fn with_loss_in_move(told: EventLine, undone: Duration) -> EventLine {
    if undone.is_zero() || !matches!(told.event.what, EventKind::Crew(CrewEventKind::HostMoved { .. })) {
        return told;
    }
    let tenths = undone.as_millis().div_ceil(100);
    let span = if tenths < 100 { format!("{}.{} s", tenths / 10, tenths % 10) } else { spoken(undone) };
    EventLine { text: format!("{} {span} of play was undone.", told.text), tone: LineTone::Danger, ..told }
}

pub(super) fn enemies(enemy: EnemyKind, count: u32) -> String {
    let name = match enemy {
        _ if enemy.is_boss() => return format!("the {}", enemy.title()),
        _ if enemy.is_common() => enemy.title().to_lowercase(),
        _ => enemy.title().to_owned(),
    };
    if count == 1 { format!("a {name}") } else { format!("{count} {name}s") }
}

pub(super) fn an_item(item: Item) -> String {
    format!("a {}", item.title().to_lowercase())
}

pub fn capitalised(phrase: impl ToString) -> String {
    let phrase = phrase.to_string();
    let mut letters = phrase.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The source's name as it reads in the middle of a sentence.
pub fn damage_source_name(harm: DamageSource) -> String {
    match harm {
        DamageSource::Enemy { enemy } => enemies(enemy, 1),
        DamageSource::Fire => "fire".to_owned(),
        DamageSource::Rockfall => "a rockfall".to_owned(),
        DamageSource::Gas => "exploding gas".to_owned(),
        DamageSource::Hazard => "a surge of water".to_owned(),
        DamageSource::Crash => "a crash".to_owned(),
    }
}

/// The same for all the harm of one kind, where common enemies are many.
pub fn damage_sources_name(harm: DamageSource) -> String {
    match harm {
        DamageSource::Enemy { enemy } if enemy.is_common() => format!("{}s", enemy.title().to_lowercase()),
        _ => damage_source_name(harm),
    }
}

/// What working a site comes to, after the worker's name.
fn site_worked(site: SiteKind) -> &'static str {
    match site {
        SiteKind::Cache => "opened the cache",
        SiteKind::Seam => "dug the ore out of the seam",
        SiteKind::Shrine => "paid the shrine in blood",
        SiteKind::TrappedMiner => "freed a miner, who now guards the cart",
        SiteKind::Nest => "burnt the nest",
        SiteKind::Vault => "opened the vault",
        SiteKind::Lair => "robbed the lair",
        SiteKind::Bunker => "filled the fire from the bunker",
        SiteKind::Spring => "healed the crew at the spring",
        SiteKind::Forge => "mended the cart at the forge",
        SiteKind::HushStone => "struck the stone, and the mine grew calmer",
        SiteKind::Geode => "cracked a geode",
        SiteKind::Points => "threw the points",
        SiteKind::Breach => "sealed the breach",
        SiteKind::Beacon => "lit a beacon",
        SiteKind::Prop => "propped the roof up",
        SiteKind::Egg => "smashed an egg",
    }
}

fn site_seen(site: SiteKind) -> String {
    match site {
        SiteKind::Geode => "A geode fell from the roof.".to_owned(),
        SiteKind::Points => "Points lie ahead.".to_owned(),
        SiteKind::Breach => "A breach opened in the rock.".to_owned(),
        SiteKind::Beacon => "Beacons stand in the dark.".to_owned(),
        SiteKind::Egg => "The Grub Mother laid eggs, and dug in.".to_owned(),
        _ => format!("A {} lies off the rail.", site.title().to_lowercase()),
    }
}

fn incident_line(incident: Incident) -> (&'static str, LineTone) {
    match incident {
        Incident::CartCrashed => ("The cart crashed at the points.", LineTone::Danger),
        Incident::DrillBegan => ("The cart stopped to drill.", LineTone::Danger),
        Incident::BrokeThrough => ("The drill broke through.", LineTone::Good),
        Incident::FireDied => ("A draught killed the fire.", LineTone::Danger),
        Incident::FireRelit => ("The fire is burning again.", LineTone::Good),
        Incident::RubbleFell => ("Rubble fell on the rail ahead.", LineTone::Plain),
        Incident::RoofCaughtUp => ("The collapse caught up with the cart.", LineTone::Danger),
        Incident::CartButted => ("The Iron Ox butted the cart back up the rail.", LineTone::Danger),
        Incident::EggsHatched => ("The eggs hatched.", LineTone::Danger),
        Incident::GeodeCrumbled => ("A geode crumbled, with its relics.", LineTone::Plain),
    }
}

fn boss_staggered(boss: EnemyKind) -> String {
    match boss.weakness() {
        Some(BossWeakness::Ram) => format!("The cart rammed the {}.", boss.title()),
        Some(BossWeakness::Coal) => format!("The flare burnt the {}.", boss.title()),
        _ => format!("The {} reels.", boss.title()),
    }
}

fn tell_game_event(
    deed: &GameEventKind,
    actor: Option<PlayerInSentence>,
    other: Option<PlayerInSentence>,
) -> (String, LineTone) {
    use LineTone::{Danger, Good, Hint, Link, Minor, Plain};
    let who = actor.unwrap_or(PlayerInSentence::Named("The crew"));
    let (name, them) = (who.subject(), who.object());
    let if_mine = if matches!(who, PlayerInSentence::You) { Plain } else { Minor };
    match *deed {
        GameEventKind::MapBegan { ref name } => (format!("The crew entered {name}."), Good),
        GameEventKind::CampReached { ore } => (format!("The crew made camp and banked {ore} ore."), Good),
        GameEventKind::Slew { enemy, count, by } => {
            let killer =
                if by == Control::Autopilot { format!("{} autopilot", who.whose_first()) } else { name.into() };
            (
                format!("{killer} killed {}.", enemies(enemy, count.into())),
                if enemy.rank() < EnemyRank::Elite { Minor } else { Good },
            )
        }
        GameEventKind::Downed { by } => {
            (format!("{} knocked {them} down.", capitalised(damage_source_name(by))), Danger)
        }
        GameEventKind::Revived => match other {
            Some(helper) => (format!("{} got {them} back up.", helper.subject()), Good),
            None => (format!("{name} got back up."), Good),
        },
        GameEventKind::Died => (format!("{name} bled out."), Danger),
        GameEventKind::Respawned => (format!("{name} rejoined the crew at the cart."), Good),
        GameEventKind::Pinned => (format!("A Snatcher grabbed {them}."), Danger),
        GameEventKind::Freed => match other {
            Some(helper) => (format!("{} freed {them}.", helper.subject()), Good),
            None => (format!("{name} broke free."), Good),
        },
        GameEventKind::ItemFound { item } => (format!("{name} found {}.", an_item(item)), if_mine),
        GameEventKind::ItemUsed { item } => (format!("{name} used {}.", an_item(item)), if_mine),
        GameEventKind::KeyFound => (format!("{name} picked up the key."), Good),
        GameEventKind::KeyTaken => {
            (format!("{name} took the key from {}.", other.map_or("the floor", PlayerInSentence::object)), Plain)
        }
        GameEventKind::KeyDropped => (format!("{name} dropped the key."), Danger),
        GameEventKind::GateOpened { lock: GateLock::Key } => (format!("{name} unlocked the gate."), Good),
        GameEventKind::GateOpened { lock: GateLock::Levers } => ("The levers opened the gate.".to_owned(), Good),
        GameEventKind::TrackChosen { long_way: true } => ("The cart took the long, rich way.".to_owned(), Plain),
        GameEventKind::TrackChosen { long_way: false } => ("The cart took the short, hard way.".to_owned(), Plain),
        GameEventKind::RailCleared => (format!("{name} cleared the rail."), Good),
        GameEventKind::CoalDelivered { lumps } => (format!("{name} fed the fire {lumps} coal."), if_mine),
        GameEventKind::CoalLow => ("The fire is low on coal.".to_owned(), Danger),
        GameEventKind::CartRolled { metres } => (format!("The cart rolled {metres} m."), Minor),
        GameEventKind::CheckpointPassed { ref name } => (format!("The cart passed {name}."), Good),
        GameEventKind::SegmentBroke { left } => (format!("A segment of the cart broke: {left} left."), Danger),
        GameEventKind::WaveComing { from_behind: true } => ("A wave is coming from behind.".to_owned(), Danger),
        GameEventKind::WaveComing { from_behind: false } => ("A wave is coming from ahead.".to_owned(), Danger),
        GameEventKind::EliteAppeared { enemy } => (format!("{} is near.", capitalised(enemies(enemy, 1))), Danger),
        GameEventKind::BossPhase { phase } => (format!("The boss grows fiercer: phase {phase}."), Danger),
        GameEventKind::ExtractionBegan => (format!("{name} called the lift. Hold out."), Danger),
        GameEventKind::Withdrew => (format!("{name} withdrew from the map."), Link),
        GameEventKind::Reentered => (format!("{name} came back onto the map."), Link),
        GameEventKind::Retired => (format!("{} character retired. Its gear is on the cart.", who.whose_first()), Link),
        GameEventKind::Hint { ref text } => (text.clone(), Hint),
        GameEventKind::RunEnded { outcome } => {
            (outcome_sentence(outcome).to_owned(), if outcome == Outcome::Won { Good } else { Danger })
        }
        GameEventKind::RelicsOffered => ("Everyone has a relic to pick.".to_owned(), Good),
        GameEventKind::RelicPicked { relic, rank } => match who {
            PlayerInSentence::You => (format!("You took {}: {}", relic.ranked_title(rank), relic.line(rank)), Good),
            PlayerInSentence::Named(_) if relic.parts().is_some() => (format!("{name} fused {}.", relic.title()), Good),
            // Each of the crew picks once a minute, which would fill the feed.
            PlayerInSentence::Named(_) => {
                (format!("{name} took {}.", relic.ranked_title(rank)), if rank > 1 { Minor } else { Plain })
            }
        },
        GameEventKind::SiteSeen { site } => (site_seen(site), Plain),
        GameEventKind::SiteWorked { site } => (format!("{name} {}.", site_worked(site)), Good),
        GameEventKind::ThrottleSet { throttle } => {
            let did = match throttle {
                Throttle::Banked => "banked",
                Throttle::Steady => "steadied",
                Throttle::Stoked => "stoked",
            };
            // The gauge shows it, and who set it.
            (format!("{name} {did} the fire."), Minor)
        }
        GameEventKind::MineWoke { level } => {
            (format!("The mine is {}. Enemies grow stronger.", level.title().to_lowercase()), Danger)
        }
        // Another event names an elite.
        GameEventKind::EnemyHeard { enemy, .. } if enemy.rank() >= EnemyRank::Elite => {
            (format!("{}, somewhere in the dark.", enemy.row().cue), Danger)
        }
        GameEventKind::EnemyHeard { enemy, .. } => {
            (format!("{}: {} is coming.", enemy.row().cue, enemies(enemy, 1)), Danger)
        }
        GameEventKind::GalleryChosen { gallery } => {
            let (ground, twist) = (gallery.ground.title(), gallery.twist.title().to_lowercase());
            (format!("The crew chose {} in the {ground} ({twist}).", gallery.job.title()), Plain)
        }
        GameEventKind::Fitted { fitting } => {
            let got = actor.map_or_else(|| "The crew earned".to_owned(), |_| format!("{name} bought"));
            (format!("{got} the {}: {}", fitting.title(), fitting.blurb()), Good)
        }
        GameEventKind::SegmentMended { left } => (format!("{name} mended a segment of the cart: {left} of 3."), Good),
        GameEventKind::CoalStolen { percent } => (format!("A thief ran off with {percent}% of the coal."), Danger),
        GameEventKind::BossScalded => ("The fire scalded the boss, and fell to steady.".to_owned(), Good),
        GameEventKind::BossStaggered { enemy } => (boss_staggered(enemy), Good),
        GameEventKind::Incident { incident } => (incident_line(incident).0.to_owned(), incident_line(incident).1),
    }
}

fn tell_crew_event(news: &CrewEventKind, who: PlayerInSentence, other: Option<PlayerInSentence>) -> (String, LineTone) {
    use LineTone::{Chat, Link, Minor, Plain};
    let (name, other) = (who.subject(), other.unwrap_or(PlayerInSentence::Named("someone")));
    match *news {
        CrewEventKind::Joined => (format!("{name} joined."), Link),
        CrewEventKind::Dropped { on_purpose, meanwhile, time_left } => {
            let went = if on_purpose { "stepped away" } else { "dropped" };
            if matches!(who, PlayerInSentence::You) {
                return (format!("You {went}."), Minor);
            }
            let meanwhile = match meanwhile {
                AbsencePolicy::Autopilot => "The autopilot has them",
                AbsencePolicy::Stand => "They stand still and can be hurt",
                AbsencePolicy::Withdraw => "They will withdraw",
                AbsencePolicy::Pause => "The game is paused",
            };
            let held = time_left.map(|left| format!(" for {}", spoken(left.duration()))).unwrap_or_default();
            (format!("{name} {went}. {meanwhile}; seat held{held}."), Link)
        }
        CrewEventKind::Returned { away } => (format!("{} back after {}.", who.is(), spoken(away.duration())), Link),
        CrewEventKind::Released { cause, character } => {
            let went = match cause {
                ReleaseCause::Expired => format!("{} seat expired.", who.whose_first()),
                ReleaseCause::Kicked => format!("{name} {} removed.", who.either("were", "was")),
                ReleaseCause::Left => format!("{name} left."),
            };
            let fate = match character {
                Some(ExpiryPolicy::Keep) => " A bot plays on with their gear.",
                Some(ExpiryPolicy::Retire) => " Their character retires, and its gear goes on the cart.",
                None => "",
            };
            (went + fate, Link)
        }
        CrewEventKind::LeadLent => (format!("{} leading in {} place.", who.is(), other.whose()), Plain),
        CrewEventKind::Leads => (format!("{} leading now.", who.is()), Plain),
        CrewEventKind::VoteOpened { motion } => (format!("{name} called a vote to {}.", purpose(motion, other)), Plain),
        CrewEventKind::VoteClosed { motion, passed } => {
            (format!("The vote to {} {}.", purpose(motion, other), if passed { "passed" } else { "failed" }), Plain)
        }
        CrewEventKind::SeatExtended { by } => {
            (format!("{} seat is held {} longer.", who.whose_first(), spoken(by.duration())), Link)
        }
        CrewEventKind::WatchersAllowed { allowed } => {
            (format!("{name} turned watchers {}.", if allowed { "on" } else { "off" }), Link)
        }
        CrewEventKind::Said { ref text } => (format!("{name}: {text}"), Chat),
        CrewEventKind::Called { call } => (format!("{name}: {}", call.words()), Chat),
        CrewEventKind::HostRestarted { older_save: true, .. } => (
            "The host restarted from an older copy of its save, so some play may be undone.".to_owned(),
            LineTone::Danger,
        ),
        CrewEventKind::HostRestarted { whole: true, .. } => ("The host restarted. Nothing was lost.".to_owned(), Link),
        CrewEventKind::HostRestarted { whole: false, .. } => (
            "The host restarted from its last checkpoint, so up to 5 s of play may be undone.".to_owned(),
            LineTone::Danger,
        ),
        CrewEventKind::HostMoved { .. } => (format!("{} hosting now.", who.is()), Link),
    }
}

fn purpose(motion: VoteTopic, subject: PlayerInSentence) -> String {
    match motion {
        VoteTopic::StopWaiting { .. } => format!("stop waiting for {}", subject.object()),
        VoteTopic::Hold { .. } => format!("hold {} seat longer", subject.whose()),
        VoteTopic::Kick { .. } => format!("remove {}", subject.object()),
        VoteTopic::GiveUp => "give up".to_owned(),
        VoteTopic::Pause => "pause".to_owned(),
    }
}
