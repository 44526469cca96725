//! Holding a step's checks against the simulation.

use std::fmt::Display;
use std::rc::Rc;
use std::time::Duration;

use super::scenario::{Check, EventKind, Facet, LinkWord, Message, Phrase, PresenceWord, Range};
use super::sim::{Counts, Leg, Machine, Side, Sim};
use super::witness::Still;
use crate::client::{LinkState, Outage, Seated, Situation};
use crate::game::{Hero, Phase, Pos, SeatId, TICKS_PER_SECOND};
use crate::protocol::{Event, Presence, TICK, ToClient, ToHost};

/// How far the view of a client that is in sync may trail the host, on a good network and on a bad one.
const LAG_ALLOWED: [Duration; 2] = [TICK.saturating_mul(2), Duration::from_secs(1)];
const CLOCKS_AGREE_WITHIN: Duration = Duration::from_secs(1);
const NONE: &str = "none";

/// The moment from which checks count and compare.
#[derive(Default)]
pub struct Mark {
    still: Option<Rc<Still>>,
    events: usize,
    players: Vec<PlayerMark>,
}

#[derive(Clone, Default)]
struct PlayerMark {
    seat: Option<SeatId>,
    counts: Counts,
    told: usize,
    predicted: Option<Pos>,
    screen: Option<String>,
}

impl Mark {
    pub fn of(sim: &mut Sim, with_screens: bool) -> Self {
        let now = sim.now;
        let player = |machine: &mut Machine| PlayerMark {
            seat: machine.seat.map(|(_, seat)| seat),
            counts: machine.counts,
            told: machine.told.len(),
            predicted: machine.seated().map(|seated| seated.predicted),
            screen: machine.process.as_mut().filter(|_| with_screens).map(|process| process.screen_text(now)),
        };
        Self {
            still: sim.witness.newest().map(|history| history.present.clone()),
            events: sim.witness.happened.len(),
            players: sim.machines.iter_mut().map(player).collect(),
        }
    }
}

/// A check that does not hold, in words.
pub struct Mismatch {
    pub expected: String,
    pub actual: String,
}

struct Finding {
    holds: bool,
    wanted: String,
    found: String,
}

/// `Err` says why there was nothing to look at. That satisfies neither a check nor its `not`.
type Sight<T = Finding> = Result<T, &'static str>;

fn same<T: PartialEq + Display>(wanted: T, found: T) -> Sight {
    Ok(Finding { holds: wanted == found, wanted: wanted.to_string(), found: found.to_string() })
}

fn within(range: Range, found: impl TryInto<u64>) -> Sight {
    let found = found.try_into().unwrap_or(u64::MAX);
    Ok(Finding { holds: range.contains(found), wanted: range.to_string(), found: found.to_string() })
}

fn says(phrase: &Phrase, text: &str) -> Sight {
    Ok(Finding {
        holds: phrase.is_in(text),
        wanted: format!("{:?}", phrase.0),
        found: format!("\n{}", text.trim_end()),
    })
}

fn unless(wanted: bool, fault: Option<impl Display>) -> Sight {
    let found = fault.as_ref().map_or("true".to_owned(), |fault| format!("false: {fault}"));
    Ok(Finding { holds: wanted == fault.is_none(), wanted: wanted.to_string(), found })
}

pub struct Examiner<'a, 'b> {
    pub sim: &'a mut Sim<'b>,
    pub mark: &'a Mark,
    /// How many events had happened when the step before acted.
    pub events_before: usize,
}

impl Examiner<'_, '_> {
    /// Each check must hold for each of `players`.
    pub fn examine(&mut self, checks: &[Check], players: &[usize]) -> Result<(), Mismatch> {
        for check in checks {
            if players.is_empty() {
                self.judge(check, None, true)?;
            }
            players.iter().try_for_each(|&player| self.judge(check, Some(player), true))?;
        }
        Ok(())
    }

    fn judge(&mut self, check: &Check, player: Option<usize>, should_hold: bool) -> Result<(), Mismatch> {
        if let Check::Not(checks) = check {
            return checks.iter().try_for_each(|check| self.judge(check, player, !should_hold));
        }
        let sight = match player {
            Some(player) if check.needs_player() => self.look_at_client(check, player),
            _ => self.look_at_run(check, player),
        };
        let (wanted, actual) = match sight {
            Ok(finding) if finding.holds == should_hold => return Ok(()),
            Ok(Finding { wanted, found, .. }) => (wanted, found),
            Err(why) => ("something to look at".to_owned(), why.to_owned()),
        };
        let whose = player.filter(|_| check.needs_player()).map(|player| self.sim.scenario.players[player].name());
        let whose = whose.map(|name| format!("{name}'s ")).unwrap_or_default();
        let (name, not): (&str, _) = (check.into(), if should_hold { "" } else { "not " });
        Err(Mismatch { expected: format!("{whose}{name}: {not}{wanted}"), actual })
    }

    fn look_at_client(&mut self, check: &Check, player: usize) -> Sight {
        let (machine, marked) = (&self.sim.machines[player], self.marked(player));
        let since_mark = |count: fn(&Counts) -> u64| count(&machine.counts) - count(&marked.counts);
        let recap = || self.situation(player)?.recap.as_ref().ok_or("there has been no recap");
        match check {
            Check::Link(wanted) => {
                same(wanted.0, machine.situation().map_or(LinkWord::Off, |situation| (&situation.link).into()))
            }
            Check::Silence(wanted) => {
                same(wanted.0, self.outage(player).map_or(NONE, |(outage, _)| outage.cause.into()))
            }
            Check::Ending(wanted) => match &self.situation(player)?.link {
                LinkState::Closed(ending) => same(&*wanted.0, ending.code()),
                _ => same(&*wanted.0, NONE),
            },
            Check::Countdown(range) => within(*range, self.outage(player)?.1.as_secs()),
            Check::ClocksAgree(wanted) => {
                let (own, hosts) = (self.outage(player)?.1, self.time_left(player)?);
                let differ = own.abs_diff(hosts) > CLOCKS_AGREE_WITHIN;
                unless(*wanted, differ.then(|| format!("the client has {own:?} and the host {hosts:?}")))
            }
            Check::InSync(wanted) => unless(*wanted, self.require_sync(player).err()),
            Check::Settled(wanted) => unless(*wanted, self.require_sync(player).err().filter(|_| machine.is_trying())),
            Check::Screen(phrase) => says(phrase, &self.screen(player)?),
            Check::CodeOnScreen(wanted) => {
                let code = self.seated(player)?.recovery_code.clone();
                same(*wanted, self.screen(player)?.contains(&code))
            }
            Check::Unchanged(facet) if facet.0 == Facet::Screen => {
                let before = marked.screen.clone().ok_or("there was no screen at the mark")?;
                same("as at the mark", if before == self.screen(player)? { "as at the mark" } else { "changed" })
            }
            Check::Told(phrase) => says(phrase, &machine.told[marked.told..].join("\n")),
            Check::Recap(phrase) => {
                says(phrase, &recap()?.lines.iter().map(|line| &*line.text).collect::<Vec<_>>().join("\n"))
            }
            Check::Strip(wanted) => same(*wanted, recap()?.strip.as_ref().is_some_and(|it| !it.cart_metres.is_empty())),
            Check::Ticket(wanted) => same(*wanted, machine.ticket.is_some()),
            Check::Recaps(range) => within(*range, since_mark(|counts| counts.recaps)),
            Check::Dials(range) => within(*range, since_mark(|counts| counts.dials)),
            Check::Welcomes(range) => within(*range, since_mark(|counts| counts.welcomes)),
            Check::Steps(range) => within(*range, since_mark(|counts| counts.steps)),
            Check::CorrectedPerMille(range) => {
                let rate =
                    (1_000 * since_mark(|counts| counts.corrections)).checked_div(since_mark(|counts| counts.steps));
                within(*range, rate.ok_or("no step was taken")?)
            }
            Check::Connections(range) => within(*range, self.sim.network.connections(player)),
            Check::Sent(kind) => self.look_at_traffic(player, Leg::Sent, kind.0),
            Check::Arrived(kind) => self.look_at_traffic(player, Leg::Arrived, kind.0),
            Check::SeesMoved(range) => {
                within(*range, self.seated(player)?.predicted.steps_to(marked.predicted.ok_or("no view at the mark")?))
            }
            Check::SeesLife(wanted) => {
                let Seated { scene, seat, .. } = self.seated(player)?;
                same(wanted.0, scene.view.hero(*seat).map_or(NONE, |hero| hero.life.into()))
            }
            Check::SeesMap(range) => within(*range, self.seated(player)?.scene.view.progress.map + 1),
            Check::SeesObjective(wanted) => same(wanted.0, self.seated(player)?.scene.view.progress.objective.into()),
            _ => self.look_at_seat(check, player),
        }
    }

    fn look_at_seat(&self, check: &Check, player: usize) -> Sight {
        let (still, seat) = self.seat(player)?;
        let hero = || still.view.hero(seat).ok_or("the seat has no character");
        match check {
            Check::Seat(range) => within(*range, seat.number()),
            Check::Presence(wanted) => same(
                wanted.0,
                match still.roster.member(seat).map(|member| member.presence) {
                    Some(Presence::Connected) => PresenceWord::Connected,
                    Some(Presence::Away(_)) => PresenceWord::Away,
                    Some(Presence::Bot) => PresenceWord::Bot,
                    Some(Presence::Vacant) | None => PresenceWord::Vacant,
                },
            ),
            Check::TimeLeft(range) => within(*range, self.time_left(player)?.as_secs()),
            Check::Leads(wanted) => same(*wanted, still.view.progress.leader == Some(seat)),
            Check::Control(wanted) => same(wanted.0, hero()?.control),
            Check::Life(wanted) => same(wanted.0, hero()?.life.into()),
            Check::Whereabouts(wanted) => same(wanted.0, hero()?.whereabouts.into()),
            Check::Doing(wanted) => same(wanted.0, hero()?.task.map_or(NONE, |task| task.doing.into())),
            Check::Health(range) => within(*range, hero()?.health),
            Check::Items(wanted) => {
                same(sorted(wanted.iter().map(|item| item.0)), sorted(hero()?.items.into_iter().flatten()))
            }
            Check::HasKey(wanted) => same(*wanted, hero()?.has_key),
            Check::Offers(range) => within(*range, hero()?.offers.len()),
            Check::Upgrades(range) => within(*range, hero()?.upgrades.len()),
            Check::Share(range) => within(*range, hero()?.tally.share),
            Check::Bonus(range) => within(*range, hero()?.tally.bonus),
            Check::Moved(range) => within(*range, hero()?.pos.steps_to(self.marked_hero(player)?.1.pos)),
            Check::FromCart(range) => within(*range, hero()?.pos.steps_to(still.view.cart.pos)),
            Check::FromLeader(range) => {
                within(*range, hero()?.pos.steps_to(still.view.leader().ok_or("nobody leads")?.pos))
            }
            Check::Unchanged(facet) => {
                let (then, earlier) = self.marked_hero(player)?;
                same(describe(facet.0, earlier, then), describe(facet.0, hero()?, still))
            }
            _ => self.look_at_run(check, Some(player)),
        }
    }

    fn look_at_run(&self, check: &Check, player: Option<usize>) -> Sight {
        let still = &self.sim.witness.newest().ok_or("no run has begun")?.present;
        let (view, then) = (&still.view, || self.mark.still.as_ref().ok_or("there was no run at the mark"));
        match check {
            Check::Phase(wanted) => same(wanted.0, view.progress.phase.into()),
            Check::Outcome(wanted) => match view.progress.phase {
                Phase::Ended(outcome) => same(wanted.0, outcome),
                _ => same(&*wanted.0.to_string(), NONE),
            },
            Check::Map(range) => within(*range, view.progress.map + 1),
            Check::Objective(wanted) => same(wanted.0, view.progress.objective.into()),
            Check::Halt(wanted) => same(wanted.0, still.roster.halt.map_or(NONE, Into::into)),
            Check::Characters(range) => within(*range, view.heroes.len()),
            Check::Enemies(range) => within(*range, view.enemies.len()),
            Check::Stash(range) => within(*range, view.cart.stash.len()),
            Check::Votes(range) => within(*range, still.roster.votes.len()),
            Check::Rolled(range) => within(*range, still.metres_hauled.saturating_sub(then()?.metres_hauled)),
            Check::Played(range) => {
                within(*range, then()?.view.progress.now.until(view.progress.now) / TICKS_PER_SECOND)
            }
            Check::SaveKib(range) => within(*range, self.sim.server.disk.checkpoint_bytes() / 1024),
            Check::Event(kind) => {
                let has_come = self.count(kind, self.events_before, player) > 0;
                same(&*kind.0, if has_come { &kind.0 } else { "no such event" })
            }
            Check::Events(ranges) => {
                let counts =
                    ranges.iter().map(|(kind, range)| (kind, range, self.count(kind, self.mark.events, player)));
                let list = |words: Vec<String>| words.join(", ");
                Ok(Finding {
                    holds: counts.clone().all(|(_, range, count)| range.contains(count)),
                    wanted: list(counts.clone().map(|(kind, range, _)| format!("{} {range}", kind.0)).collect()),
                    found: list(counts.map(|(kind, _, count)| format!("{} {count}", kind.0)).collect()),
                })
            }
            _ => Err("that check needs a player"),
        }
    }

    fn look_at_traffic(&self, player: usize, leg: Leg, kind: Message) -> Sight {
        let is_it = |to, bytes: &[u8]| match (to, kind) {
            (Side::Host, Message::Hello) => matches!(ToHost::decode(bytes), Ok(ToHost::Hello(_))),
            (Side::Host, _) | (_, Message::Hello) => false,
            (_, Message::Welcome) => matches!(ToClient::decode(bytes), Ok(ToClient::Welcome(_))),
            (_, Message::Events) => matches!(ToClient::decode(bytes), Ok(ToClient::Events(_))),
            (_, Message::Snapshot) => {
                matches!(ToClient::decode(bytes), Ok(ToClient::Frame(it)) if it.tick.is_some() && it.base_age.is_none())
            }
        };
        let holds = self.sim.traffic.iter().any(|it| it.leg == leg && it.player == player && is_it(it.to, &it.bytes));
        Ok(Finding { holds, wanted: kind.to_string(), found: if holds { kind.to_string() } else { NONE.to_owned() } })
    }

    fn count(&self, kind: &EventKind, from: usize, player: Option<usize>) -> u64 {
        let seat = player.map(|player| self.sim.machines[player].seat.map(|(_, seat)| seat));
        let is_theirs =
            |event: &Event| seat.is_none_or(|seat| seat.is_some() && seat == event.who.as_ref().map(|who| who.seat));
        self.sim.witness.happened[from..].iter().filter(|event| kind.covers(&event.what) && is_theirs(event)).count()
            as u64
    }

    fn require_sync(&self, player: usize) -> Sight<()> {
        let require = |holds: bool, otherwise: &'static str| holds.then_some(()).ok_or(otherwise);
        let link = &self.situation(player)?.link;
        require(*link == LinkState::Live, LinkWord::from(link).into())?;
        let (still, seat) = self.seat(player)?;
        let is_connected = still.roster.member(seat).is_some_and(|member| member.presence == Presence::Connected);
        require(is_connected && self.sim.server.host().is_some(), "the host does not count them as connected")?;
        let lag = still.tick.since(self.seated(player)?.scene.tick);
        require(lag <= LAG_ALLOWED[usize::from(!self.sim.network.paths[player].is_good())], "their view is old")?;
        self.sim.machines[player].account.as_ref().ok_or("they have no ticket")?.arrears().map_or(Ok(()), Err)
    }

    fn marked(&self, player: usize) -> PlayerMark {
        self.mark.players.get(player).cloned().unwrap_or_default()
    }

    fn marked_hero(&self, player: usize) -> Sight<(&Still, &Hero)> {
        let marked = self.mark.still.as_deref().zip(self.marked(player).seat);
        marked
            .and_then(|(still, seat)| Some((still, still.view.hero(seat)?)))
            .ok_or("they had no character at the mark")
    }

    fn situation(&self, player: usize) -> Sight<&Situation> {
        self.sim.machines[player].situation().ok_or("the client is not running")
    }

    fn seated(&self, player: usize) -> Sight<&Seated> {
        self.situation(player)?.seated.as_ref().ok_or("the client has no view")
    }

    fn screen(&mut self, player: usize) -> Sight<String> {
        let process = self.sim.machines[player].process.as_mut().ok_or("the client is not running")?;
        Ok(process.screen_text(self.sim.now))
    }

    /// With the time that its countdown shows.
    fn outage(&self, player: usize) -> Sight<(Outage, Duration)> {
        let process = self.sim.machines[player].process.as_ref().ok_or("the client is not running")?;
        let outage = process.outage().ok_or("the client has no countdown")?;
        Ok((outage, outage.time_left(process.moment(self.sim.now))))
    }

    fn seat(&self, player: usize) -> Sight<(&Still, SeatId)> {
        let (run, seat) = self.sim.machines[player].seat.ok_or("they have had no seat")?;
        Ok((&self.sim.witness.runs.get(&run).ok_or("their run is unknown")?.present, seat))
    }

    fn time_left(&self, player: usize) -> Sight<Duration> {
        let (still, seat) = self.seat(player)?;
        still
            .absence(seat)
            .and_then(|absence| absence.time_left(still.tick))
            .ok_or("the host has no countdown for them")
    }
}

fn sorted(items: impl Iterator<Item = crate::game::Item>) -> String {
    let mut names: Vec<_> = items.map(|item| item.to_string()).collect();
    names.sort();
    format!("[{}]", names.join(", "))
}

fn describe(facet: Facet, hero: &Hero, still: &Still) -> String {
    let value: &dyn std::fmt::Debug = match facet {
        Facet::Seat | Facet::Screen => &hero.seat.number(),
        Facet::Class => &hero.class,
        Facet::Position => &hero.pos,
        Facet::Health => &hero.health,
        Facet::Life => &hero.life,
        Facet::Ammo => &hero.ammo,
        Facet::Cooldowns => &hero.ability_ready_at,
        Facet::Effects => &hero.effects,
        Facet::Items => &hero.items,
        Facet::Key => &hero.has_key,
        Facet::Upgrades => &hero.upgrades,
        Facet::Deadline => &still.absence(hero.seat).and_then(|absence| absence.deadline),
    };
    format!("{facet} {value:?}")
}
