//! What really happened in one run, and the invariants that the host alone must keep.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use super::past_views::PastViews;
use super::{Invariant, Verdict};
use crate::game::{GameEventKind, Hero, Life, Phase, SeatId, View, Whereabouts};
use crate::host::RunInspector;
use crate::protocol::{
    Absence, CrewEventKind, Event, EventKind, EventSeq, INTERRUPTED_AFTER, Presence, ReleaseCause, Roster, RosterEntry,
    TICK, Tick,
};

/// More than the oldest view that a client may accept, and than a power cut may undo.
const SAMPLES_KEPT: usize = 128;
const POWER_CUT_COSTS: Duration = Duration::from_secs(5);

/// How much a host's death is allowed to undo.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum AllowedLoss {
    Nothing,
    /// What a power cut may cost. The host must say that it may have happened.
    LastSeconds,
    /// The disk was failing, under a warning, or the saves are gone.
    Anything,
}

/// What a run really was at one moment.
pub struct CheckedRunSample {
    pub tick: Tick,
    pub made: Duration,
    pub view: View,
    pub roster: Roster,
    pub last_event: EventSeq,
    pub metres_hauled: u16,
}

/// A run as one start of the host had it.
pub(super) struct CheckedEpochHistory {
    began: Duration,
    /// Restarts so far that may have undone something.
    pub losses: u32,
    log: Vec<Event>,
    samples: VecDeque<Rc<CheckedRunSample>>,
    pub past: PastViews,
}

/// What really happened in one run, over every start of the host.
pub struct CheckedRunHistory {
    pub present: Rc<CheckedRunSample>,
    epochs: Vec<CheckedEpochHistory>,
    /// Each other view that the run has had at its last two ticks. Staging makes them, and any may be what was saved.
    staged: Vec<Rc<CheckedRunSample>>,
    /// Set from the host's death until the run is seen again.
    at_risk: Option<AllowedLoss>,
    /// When the run was last resumed from a disk that had been failing.
    pub(super) resumed_unsaved: Option<Duration>,
    /// The furthest that any client has been shown, and told.
    last_shown: Tick,
    last_told: EventSeq,
    /// By what each player was last shown, their seat lasts at least until then.
    held_until: BTreeMap<SeatId, Tick>,
}

impl CheckedRunSample {
    pub fn absence(&self, seat: SeatId) -> Option<Absence> {
        match self.roster.member(seat)?.presence {
            Presence::Away(absence) => Some(absence),
            _ => None,
        }
    }

    pub fn gallery_vote(&self, seat: SeatId) -> Option<u8> {
        self.view.mine.camp.as_ref()?.votes.iter().find(|(voter, _)| *voter == seat).map(|&(_, choice)| choice)
    }

    fn of(probe: RunInspector, made: Duration) -> Rc<Self> {
        let (world, roster, last_event) = (probe.world(), probe.roster(), probe.last_event());
        Rc::new(Self {
            tick: probe.tick(),
            made,
            view: world.view(),
            roster,
            last_event,
            metres_hauled: world.metres_hauled(),
        })
    }
}

impl AsRef<View> for CheckedRunSample {
    fn as_ref(&self) -> &View {
        &self.view
    }
}

impl CheckedEpochHistory {
    pub fn event(&self, seq: EventSeq) -> Option<&Event> {
        self.log.get((seq.0 as usize).checked_sub(1)?)
    }

    pub fn sample(&self, tick: Tick) -> Option<&CheckedRunSample> {
        self.samples.get(tick.0.checked_sub(self.samples.front()?.tick.0)? as usize).map(|sample| &**sample)
    }
}

fn has_player(member: &RosterEntry) -> bool {
    matches!(member.presence, Presence::Connected | Presence::Away(_))
}

/// What a drop, a return or a restart must leave alone.
fn vitals(hero: &Hero) -> impl PartialEq + std::fmt::Debug {
    let holdings = (hero.class, hero.items, hero.has_key, &hero.build);
    (hero.life, hero.health, hero.ammo, hero.ability_ready_at, &hero.effects, holdings)
}

fn has_same_vitals(earlier: &CheckedRunSample, probe: RunInspector) -> Result<(), String> {
    // Classes change in the lobby, and the end of a run frees the pinned.
    let is_at_stake = earlier.view.progress.phase != Phase::Lobby && !matches!(probe.world().phase(), Phase::Ended(_));
    let heroes = earlier.view.heroes.iter().filter(|_| is_at_stake);
    for before in heroes {
        let after =
            probe.world().hero(before.seat).ok_or_else(|| format!("seat {} lost its character", before.seat))?;
        if vitals(before) != vitals(after) || before.is_on_map() && before.pos != after.pos {
            let (was, is) = ((before.pos, vitals(before)), (after.pos, vitals(after)));
            return Err(format!("seat {} went from {was:?} to {is:?}", before.seat));
        }
    }
    Ok(())
}

impl CheckedRunHistory {
    pub(super) fn new(probe: RunInspector, now: Duration) -> Self {
        let (present, mut past) = (CheckedRunSample::of(probe, now), PastViews::default());
        past.push(present.tick, present.clone());
        Self {
            epochs: vec![CheckedEpochHistory {
                began: now,
                losses: 0,
                log: Vec::new(),
                samples: [present.clone()].into(),
                past,
            }],
            present,
            staged: Vec::new(),
            at_risk: None,
            resumed_unsaved: None,
            last_shown: Tick::default(),
            last_told: EventSeq::default(),
            held_until: BTreeMap::new(),
        }
    }

    /// The epoch that the host was in at this time.
    pub(super) fn epoch_at(&self, time: Duration) -> &CheckedEpochHistory {
        self.epochs.iter().rfind(|epoch| epoch.began <= time).unwrap_or(&self.epochs[0])
    }

    fn epoch(&self) -> &CheckedEpochHistory {
        self.epoch_at(Duration::MAX)
    }

    pub(super) fn losses(&self) -> u32 {
        self.epoch().losses
    }

    pub(super) fn was_ever_unsaved(&self) -> bool {
        self.resumed_unsaved.is_some() || self.at_risk == Some(AllowedLoss::Anything)
    }

    pub(super) fn is_hosted(&self) -> bool {
        self.at_risk.is_none()
    }

    pub(super) fn joins(&self) -> usize {
        self.epoch().log.iter().filter(|event| event.what == EventKind::Crew(CrewEventKind::Joined)).count()
    }

    pub(super) fn host_died(&mut self, loss: AllowedLoss) {
        self.at_risk = self.at_risk.max(Some(loss));
    }

    /// A client holds this, from a message of that time.
    pub(super) fn was_shown(&mut self, tick: Tick, sent: Duration) {
        if sent >= self.epoch().began {
            self.last_shown = self.last_shown.max(tick);
        }
    }

    pub(super) fn was_told(&mut self, seq: EventSeq, sent: Duration) {
        if sent >= self.epoch().began {
            self.last_told = self.last_told.max(seq);
        }
    }

    pub(super) fn was_in_touch(&mut self, member: &RosterEntry, tick: Tick, sent: Duration) {
        if member.presence == Presence::Connected && sent >= self.epoch().began {
            self.held_until.insert(member.seat, tick + member.allowance.duration() - INTERRUPTED_AFTER);
        }
    }

    pub(super) fn audit(&mut self, probe: RunInspector, now: Duration) -> Verdict {
        match self.at_risk.take() {
            Some(loss) => self.resume(probe, loss, now),
            None => has_same_vitals(&self.present, probe).map_err(|change| Invariant::NoProfit.broken(change)),
        }
    }

    fn resume(&mut self, probe: RunInspector, loss: AllowedLoss, now: Duration) -> Verdict {
        let (old, shown_tick, shown_seq) = (self.epoch(), self.last_shown, self.last_told);
        let log = probe.events_after(EventSeq(0)).zip(&old.log).take_while(|(new, old)| new == *old);
        let log: Vec<_> = log.map(|(event, _)| event).collect();
        let (undone, lost_events) = (shown_tick.since(probe.tick()), (log.len() as u32) < shown_seq.0);
        let is_whole = undone.is_zero() && !lost_events;
        let is_allowed = match loss {
            AllowedLoss::Nothing => is_whole,
            AllowedLoss::LastSeconds => {
                let is_admission =
                    |what| matches!(what, EventKind::Crew(CrewEventKind::HostRestarted { whole: false, .. }));
                let admits = probe.events_after(EventSeq(log.len() as u32)).any(|event| is_admission(event.what));
                is_whole || undone <= POWER_CUT_COSTS && (admits || matches!(probe.world().phase(), Phase::Ended(_)))
            }
            AllowedLoss::Anything => true,
        };
        Invariant::NoRewind.demand(is_allowed, || {
            let (tick, kept) = (probe.tick().0, log.len());
            format!(
                "players saw tick {} and event {}; the host resumed at {tick} and {kept}",
                shown_tick.0, shown_seq.0
            )
        })?;
        if let Some(then) = old.sample(probe.tick()).filter(|_| loss == AllowedLoss::Nothing) {
            let is_staged = self.staged.iter().any(|it| it.tick == probe.tick() && has_same_vitals(it, probe).is_ok());
            let same = if is_staged { Ok(()) } else { has_same_vitals(then, probe) };
            let same = same.or_else(|change| has_same_vitals(&self.present, probe).map_err(|_| change));
            same.map_err(|change| Invariant::NoRewind.broken(format!("over the restart, {change}")))?;
        }
        let losses = old.losses + u32::from(loss != AllowedLoss::Nothing);
        if loss != AllowedLoss::Nothing {
            self.held_until.clear();
        }
        if loss == AllowedLoss::Anything {
            self.resumed_unsaved = Some(now);
        }
        (self.last_shown, self.last_told) = (shown_tick.min(probe.tick()), shown_seq.min(EventSeq(log.len() as u32)));
        self.present = CheckedRunSample::of(probe, now);
        self.epochs.push(CheckedEpochHistory {
            began: now,
            losses,
            log,
            samples: VecDeque::new(),
            past: PastViews::default(),
        });
        Ok(())
    }

    fn is_ahead_of(&self, probe: RunInspector) -> bool {
        let log = &self.epoch().log;
        probe.tick() < self.present.tick || probe.events_after(EventSeq(0)).take(log.len()).ne(log.iter().cloned())
    }

    /// Takes in the run as it is now, and adds its new events to `happened`.
    pub(super) fn observe(&mut self, probe: RunInspector, now: Duration, happened: &mut Vec<Event>) -> Verdict {
        // An order can wake a dormant run between two audits, and its restart is judged as any other.
        if let Some(loss) = self.at_risk.filter(|_| self.is_ahead_of(probe)) {
            self.at_risk = None;
            self.resume(probe, loss, now)?;
        }
        let before = std::mem::replace(&mut self.present, CheckedRunSample::of(probe, now));
        let (after, is_tick) = (self.present.clone(), before.tick != probe.tick());
        let epoch = self.epochs.last_mut().expect("a history begins with an epoch");
        let known = happened.len();
        if (epoch.log.len() as u32) < after.last_event.0 {
            happened.extend(probe.events_after(EventSeq(epoch.log.len() as u32)));
            epoch.log.extend_from_slice(&happened[known..]);
        }
        if !is_tick && before.view != after.view {
            self.staged.push(after.clone());
        } else if is_tick {
            // The newest tick may yet be lost, and the run resume from the one before it.
            self.staged.retain(|staged| staged.tick == before.tick);
            epoch.samples.push_back(after.clone());
            epoch.past.push(after.tick, after.clone());
            epoch.samples.drain(..epoch.samples.len().saturating_sub(SAMPLES_KEPT));
        }
        let news = &happened[known..];
        Invariant::NoRewind.demand(after.tick == before.tick || after.tick == before.tick.next(), || {
            format!("the run went from tick {} to {}", before.tick.0, after.tick.0)
        })?;
        let characters = || after.view.heroes.iter().map(|hero| hero.seat);
        let is_matched = characters().eq(after.roster.members.iter().map(|member| member.seat));
        Invariant::OneCharacterASeat.demand(is_matched, || {
            format!("{} seats have the characters {:?}", after.roster.members.len(), characters().collect::<Vec<_>>())
        })?;
        let ledger = probe.world().ledger();
        Invariant::ItemsConserved.demand(ledger.is_balanced(), || format!("{ledger:?}"))?;
        if is_tick {
            check_autopilots(&before, &after, news)?;
            check_picks(&before, &after, news)?;
        }
        self.check_seats(&before, news)
    }

    fn check_seats(&mut self, before: &CheckedRunSample, news: &[Event]) -> Verdict {
        let (after, mut released) = (&self.present, Vec::new());
        for event in news {
            let (EventKind::Crew(CrewEventKind::Released { cause, .. }), Some(who)) = (&event.what, &event.who) else {
                continue;
            };
            released.push(who.seat);
            let announced = before.absence(who.seat).and_then(|absence| absence.deadline);
            let earliest = self.held_until.remove(&who.seat).max(announced).unwrap_or_default();
            Invariant::SeatKept.demand(*cause != ReleaseCause::Expired || event.tick >= earliest, || {
                format!("{}'s seat expired {:?} early", who.name, earliest.since(event.tick).max(TICK))
            })?;
        }
        // Nothing is logged after the result.
        let is_over = matches!(after.view.progress.phase, Phase::Ended(_));
        for member in before.roster.members.iter().filter(|member| has_player(member) && !is_over) {
            let is_kept = after.roster.member(member.seat).is_some_and(has_player) || released.contains(&member.seat);
            Invariant::SeatKept.demand(is_kept, || format!("{}'s seat vanished without a word", member.name))?;
        }
        Ok(())
    }
}

fn check_autopilots(before: &CheckedRunSample, after: &CheckedRunSample, news: &[Event]) -> Verdict {
    for hero in after.view.heroes.iter().filter(|hero| !hero.control.is_present()) {
        let Some(earlier) = before.view.hero(hero.seat) else { continue };
        let decision = news.iter().find(|event| {
            let is_choice = matches!(
                event.what,
                EventKind::Game(
                    GameEventKind::ItemUsed { .. }
                        | GameEventKind::ExtractionBegan
                        | GameEventKind::RelicPicked { .. }
                        | GameEventKind::SiteWorked { .. }
                        | GameEventKind::ThrottleSet { .. }
                        | GameEventKind::Fitted { .. }
                        | GameEventKind::SegmentMended { .. }
                )
            );
            is_choice && event.who.as_ref().is_some_and(|who| who.seat == hero.seat)
        });
        let vote = after.gallery_vote(hero.seat);
        Invariant::AutopilotSpendsNothing.demand(vote.is_none() || vote == before.gallery_vote(hero.seat), || {
            format!("with nobody at seat {}: a vote for a gallery", hero.seat)
        })?;
        let has_pockets = hero.life != Life::Dead && hero.whereabouts != Whereabouts::Retired;
        let lost_item = earlier.items.iter().zip(hero.items).any(|(&was, is)| was.is_some() && was != is);
        let just_died = || news.iter().any(|event| event.what == EventKind::Game(GameEventKind::Died));
        Invariant::AutopilotSpendsNothing.demand(
            decision.is_none() && !(has_pockets && lost_item && !just_died()),
            || {
                let deed = decision.map(|event| &event.what);
                format!("with nobody at seat {}: {deed:?}, items {:?} to {:?}", hero.seat, earlier.items, hero.items)
            },
        )?;
    }
    Ok(())
}

/// Each offer adds one to what every character has or is owed, whether or not anyone is at their seat.
fn check_picks(before: &CheckedRunSample, after: &CheckedRunSample, news: &[Event]) -> Verdict {
    let is_offer = |event: &&Event| event.what == EventKind::Game(GameEventKind::RelicsOffered);
    let offers = news.iter().filter(is_offer).count();
    let picks = |hero: &Hero| hero.build.relics.len() + usize::from(hero.build.owed);
    for hero in &after.view.heroes {
        let Some(had) = before.view.hero(hero.seat).map(picks) else { continue };
        Invariant::PicksOwed.demand(picks(hero) >= had + offers, || {
            format!("seat {} went from {had} picks to {} over {offers} offers", hero.seat, picks(hero))
        })?;
    }
    Ok(())
}
