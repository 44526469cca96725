//! Evaluating a step's checks against the simulation.

use std::fmt::Display;
use std::rc::Rc;
use std::time::Duration;

use super::checker::{CheckedEpoch, CheckedRunSample};
use super::scenario::{
    ComparedField, EventName, ExpectedPhrase, LinkWord, MessageWord, NumberRange, PresenceWord, StepCheck,
};
use super::sim::{PathDirection, Sim, SimClientCounts, SimDialler, SimHop, SimLinkEnd, SimMessageStage};
use crate::client::{ClientState, LinkState, Outage, SeatView};
use crate::game::{Hero, Phase, Pos, SeatId, TICKS_PER_SECOND};
use crate::protocol::{Event, HaltReason, Presence, TICK, ToClient, ToHost, view_hash};

/// How far the view of a client that is in sync may trail the host, on a good network and on a bad one.
const LAG_ALLOWED: [Duration; 2] = [TICK.saturating_mul(2), Duration::from_secs(1)];
const CLOCKS_AGREE_WITHIN: Duration = Duration::from_secs(1);
const MOVES_AT_LEAST_EVERY: Duration = Duration::from_millis(250);
pub const HOST_IS_CUT_OFF: &str = "their host is cut off";
const NONE: &str = "none";

/// The moment from which checks count and compare.
#[derive(Default)]
pub struct CheckBaseline {
    sample: Option<Rc<CheckedRunSample>>,
    events: usize,
    players: Vec<PlayerCheckBaseline>,
}

#[derive(Clone, Default)]
struct PlayerCheckBaseline {
    seat: Option<SeatId>,
    counts: SimClientCounts,
    bytes_sent: [u64; 2],
    told: usize,
    predicted: Option<Pos>,
    screen: Option<String>,
}

impl CheckBaseline {
    pub fn of(sim: &mut Sim) -> Self {
        let (count, with_screens) = (sim.scenario.players.len(), sim.scenario.reads_screens);
        let player = |player| PlayerCheckBaseline {
            screen: with_screens.then(|| sim.screen_text(player)).flatten(),
            bytes_sent: sim.network.routes.path(player).bytes_sent,
            seat: sim.machines[player].seat.map(|(_, seat)| seat),
            counts: sim.machines[player].counts,
            told: sim.machines[player].told.len(),
            predicted: sim.machines[player].seated().map(|seated| seated.predicted),
        };
        let players = (0..count).map(player).collect();
        Self {
            sample: sim.checker.newest().map(|epoch| epoch.present.clone()),
            events: sim.checker.happened.len(),
            players,
        }
    }
}

/// A check that does not hold, in words.
pub struct CheckMismatch {
    pub expected: String,
    pub actual: String,
}

struct CheckResult {
    holds: bool,
    wanted: String,
    found: String,
}

/// `Err` says why there was nothing to look at. That satisfies neither a check nor its `not`.
type Observation<T = CheckResult> = Result<T, &'static str>;

fn same<T: PartialEq + Display>(wanted: T, found: T) -> Observation {
    Ok(CheckResult { holds: wanted == found, wanted: wanted.to_string(), found: found.to_string() })
}

fn within(range: NumberRange, found: impl TryInto<u64>) -> Observation {
    let found = found.try_into().unwrap_or(u64::MAX);
    Ok(CheckResult { holds: range.contains(found), wanted: range.to_string(), found: found.to_string() })
}

fn says(phrase: &ExpectedPhrase, text: &str) -> Observation {
    Ok(CheckResult {
        holds: phrase.is_in(text),
        wanted: format!("{:?}", phrase.0),
        found: format!("\n{}", text.trim_end()),
    })
}

fn unless(wanted: bool, fault: Option<impl Display>) -> Observation {
    let found = fault.as_ref().map_or("true".to_owned(), |fault| format!("false: {fault}"));
    Ok(CheckResult { holds: wanted == fault.is_none(), wanted: wanted.to_string(), found })
}

pub struct CheckEvaluator<'a, 'b> {
    pub sim: &'a mut Sim<'b>,
    pub mark: &'a CheckBaseline,
    /// How many events had happened when the step before acted.
    pub events_before: usize,
}

impl CheckEvaluator<'_, '_> {
    /// Each check must hold for each of `players`.
    pub fn evaluate(&mut self, checks: &[StepCheck], players: &[usize]) -> Result<(), CheckMismatch> {
        for check in checks {
            if players.is_empty() {
                self.judge(check, None, true)?;
            }
            players.iter().try_for_each(|&player| self.judge(check, Some(player), true))?;
        }
        Ok(())
    }

    fn judge(&mut self, check: &StepCheck, player: Option<usize>, should_hold: bool) -> Result<(), CheckMismatch> {
        if let StepCheck::Not(checks) = check {
            return checks.iter().try_for_each(|check| self.judge(check, player, !should_hold));
        }
        let whose = player.filter(|_| check.needs_player());
        let observed = match whose {
            Some(player) => self.look_at_client(check, player),
            None => self.look_at_run(check, player),
        };
        let (wanted, actual) = match observed {
            Ok(result) if result.holds == should_hold => return Ok(()),
            Ok(CheckResult { wanted, found, .. }) => (wanted, found),
            Err(why) => ("something to look at".to_owned(), why.to_owned()),
        };
        let whose = whose.map(|player| format!("{}'s ", self.sim.scenario.players[player].name())).unwrap_or_default();
        let (name, not): (&str, _) = (check.into(), if should_hold { "" } else { "not " });
        Err(CheckMismatch { expected: format!("{whose}{name}: {not}{wanted}"), actual })
    }

    fn look_at_client(&mut self, check: &StepCheck, player: usize) -> Observation {
        let (machine, marked) = (&self.sim.machines[player], self.marked(player));
        let since_mark = |count: fn(&SimClientCounts) -> u64| count(&machine.counts) - count(&marked.counts);
        let path = self.sim.network.routes.path(player);
        let bytes_going = |way: PathDirection| path.bytes_sent[way as usize] - marked.bytes_sent[way as usize];
        let recap = || self.state(player)?.recap.as_ref().ok_or("there has been no recap");
        let succession =
            || self.seated(player)?.scene.roster.succession.as_ref().ok_or("the run has no successors to show");
        match check {
            StepCheck::Link(wanted) => {
                same(wanted.0, machine.state().map_or(LinkWord::Off, |state| (&state.link).into()))
            }
            StepCheck::Hosts(wanted) => same(*wanted, machine.is_hosting()),
            StepCheck::Successors(range) => within(*range, succession()?.successors.len()),
            StepCheck::Armed(wanted) => same(*wanted, succession()?.armed),
            StepCheck::CutOff(wanted) => {
                same(*wanted, self.seated(player)?.scene.roster.halt == Some(HaltReason::CutOff))
            }
            StepCheck::WorldMoves(wanted) => {
                let moved = machine.process.as_ref().and_then(|process| process.world_moved);
                same(*wanted, moved.is_some_and(|moved| self.sim.now < moved + MOVES_AT_LEAST_EVERY))
            }
            StepCheck::Moves(range) => within(*range, since_mark(|counts| counts.moves)),
            StepCheck::UndoneMs(range) => {
                let undone = machine.tickets.history().and_then(|history| history.undone_by_move);
                let undone = undone.filter(|_| since_mark(|counts| counts.moves) > 0);
                within(*range, undone.ok_or("there has been no move")?.as_millis())
            }
            StepCheck::Copies(range) => {
                within(*range, machine.saves.iter().map(|save| save.read(self.sim.now).runs.len()).sum::<usize>())
            }
            StepCheck::Silence(wanted) => {
                same(wanted.0, self.outage(player).map_or(NONE, |(outage, _)| outage.cause.into()))
            }
            StepCheck::Ending(wanted) if machine.ssh.is_some() && machine.process.is_none() => same(&*wanted.0, NONE),
            StepCheck::Ending(wanted) => match &self.state(player)?.link {
                LinkState::Closed(ending) => same(&*wanted.0, ending.code()),
                _ => same(&*wanted.0, NONE),
            },
            StepCheck::PictureMs(range) => {
                let process = machine.process.as_ref().ok_or("the client is not running")?;
                within(*range, self.seated(player)?.age(process.moment(self.sim.now)).as_millis())
            }
            StepCheck::Countdown(range) => within(*range, self.outage(player)?.1.as_secs()),
            StepCheck::ClocksAgree(wanted) => {
                let (own, hosts) = (self.outage(player)?.1, self.time_left(player)?);
                let differ = own.abs_diff(hosts) > CLOCKS_AGREE_WITHIN;
                unless(*wanted, differ.then(|| format!("the client has {own:?} and the host {hosts:?}")))
            }
            StepCheck::InSync(wanted) => unless(*wanted, self.require_sync(player).err()),
            StepCheck::Settled(wanted) => {
                let is_gone = || self.sim.scenario.hand_over && self.sim.has_nowhere_to_go(player);
                let is_halted = self.seat(player).is_ok_and(|(sample, _)| sample.is_cut_off());
                let fault = self.require_sync(player).err().or(is_halted.then_some(HOST_IS_CUT_OFF));
                unless(*wanted, fault.filter(|_| machine.is_trying() && !is_gone()))
            }
            StepCheck::Screen(phrase) => says(phrase, &self.screen(player)?),
            StepCheck::CodeOnScreen(wanted) => {
                let code = self.seated(player)?.recovery_code.clone();
                same(*wanted, self.screen(player)?.contains(&code))
            }
            StepCheck::Unchanged(field) if field.0 == ComparedField::Screen => {
                let before = marked.screen.clone().ok_or("there was no screen at the mark")?;
                same("as at the mark", if before == self.screen(player)? { "as at the mark" } else { "changed" })
            }
            StepCheck::Told(phrase) => says(phrase, &machine.told[marked.told..].join("\n")),
            StepCheck::Recap(phrase) => {
                says(phrase, &recap()?.lines.iter().map(|line| &*line.text).collect::<Vec<_>>().join("\n"))
            }
            StepCheck::Strip(wanted) => {
                same(*wanted, recap()?.strip.as_ref().is_some_and(|it| !it.cart_metres.is_empty()))
            }
            StepCheck::Ticket(wanted) => same(*wanted, machine.ssh.is_none() && machine.tickets.current.is_some()),
            StepCheck::Recaps(range) => within(*range, since_mark(|counts| counts.recaps)),
            StepCheck::Replays(range) => within(*range, since_mark(|counts| counts.replays)),
            StepCheck::ReplayFrames(range) => within(*range, since_mark(|counts| counts.replay_frames)),
            StepCheck::ReplayLacks(phrase) => says(phrase, &machine.replay_lacks.join("\n")),
            StepCheck::Dials(range) => within(*range, since_mark(|counts| counts.dials)),
            StepCheck::TcpDials(range) => within(*range, since_mark(|counts| counts.tcp_dials)),
            StepCheck::Transport(wanted) => {
                let transport = machine.process.as_ref().and_then(|process| process.client.transport());
                same(wanted.0.to_string(), transport.ok_or("no link holds the seat")?.to_string())
            }
            StepCheck::BytesUp(range) => within(*range, bytes_going(PathDirection::Up)),
            StepCheck::BytesDown(range) => within(*range, bytes_going(PathDirection::Down)),
            StepCheck::QueueMs(range) => {
                let waits = PathDirection::BOTH.map(|way| path.queue_delay(way, self.sim.now));
                within(*range, waits.iter().sum::<Duration>().as_millis())
            }
            StepCheck::Welcomes(range) => within(*range, since_mark(|counts| counts.welcomes)),
            StepCheck::Steps(range) => within(*range, since_mark(|counts| counts.steps)),
            StepCheck::CorrectedPerMille(range) => {
                let rate =
                    (1_000 * since_mark(|counts| counts.corrections)).checked_div(since_mark(|counts| counts.steps));
                within(*range, rate.ok_or("no step was taken")?)
            }
            StepCheck::Connections(range) => {
                let dialler = if machine.ssh.is_some() { SimDialler::Ssh(player) } else { SimDialler::Client(player) };
                within(*range, self.sim.network.open_connections(dialler))
            }
            StepCheck::Sent(kind) => self.look_at_traffic(player, SimMessageStage::Sent, kind.0),
            StepCheck::Arrived(kind) => self.look_at_traffic(player, SimMessageStage::Arrived, kind.0),
            StepCheck::SeesMoved(range) => {
                within(*range, self.seated(player)?.predicted.steps_to(marked.predicted.ok_or("no view at the mark")?))
            }
            StepCheck::SeesLife(wanted) => {
                let SeatView { scene, seat, .. } = self.seated(player)?;
                same(wanted.0, scene.view.hero(*seat).map_or(NONE, |hero| hero.life.into()))
            }
            StepCheck::Watching(wanted) => same(
                *wanted,
                machine.is_trying() && self.state(player).is_ok_and(|it| it.watch.is_some() && it.seated.is_some()),
            ),
            StepCheck::Watchers(range) => {
                within(*range, self.seated(player)?.scene.roster.audience.as_ref().map_or(0, |audience| audience.count))
            }
            StepCheck::SeesMap(range) => within(*range, self.seated(player)?.scene.view.progress.map + 1),
            StepCheck::SeesObjective(wanted) => {
                same(wanted.0, self.seated(player)?.scene.view.progress.objective.into())
            }
            _ => self.look_at_seat(check, player),
        }
    }

    fn look_at_seat(&self, check: &StepCheck, player: usize) -> Observation {
        let (sample, seat) = self.seat(player)?;
        let hero = || sample.view.hero(seat).ok_or("the seat has no character");
        match check {
            StepCheck::Seat(range) => within(*range, seat.number()),
            StepCheck::Presence(wanted) => same(
                wanted.0,
                match sample.roster.member(seat).map(|member| member.presence) {
                    Some(Presence::Connected) => PresenceWord::Connected,
                    Some(Presence::Away(_)) => PresenceWord::Away,
                    Some(Presence::Bot) => PresenceWord::Bot,
                    Some(Presence::Vacant) | None => PresenceWord::Vacant,
                },
            ),
            StepCheck::TimeLeft(range) => within(*range, self.time_left(player)?.as_secs()),
            StepCheck::Leads(wanted) => same(*wanted, sample.view.progress.leader == Some(seat)),
            StepCheck::Joining(wanted) => {
                same(*wanted, sample.roster.member(seat).is_some_and(|it| it.briefing.is_some()))
            }
            StepCheck::Class(wanted) => same(wanted.0, hero()?.class),
            StepCheck::Relics(range) => within(*range, hero()?.build.relics.len()),
            StepCheck::Owed(range) => within(*range, hero()?.build.owed),
            StepCheck::GalleryVote(range) => within(*range, sample.gallery_vote(seat).map_or(0, |choice| choice + 1)),
            StepCheck::Control(wanted) => same(wanted.0, hero()?.control),
            StepCheck::Life(wanted) => same(wanted.0, hero()?.life.into()),
            StepCheck::Whereabouts(wanted) => same(wanted.0, hero()?.whereabouts.into()),
            StepCheck::Doing(wanted) => same(wanted.0, hero()?.task.map_or(NONE, |task| task.doing.into())),
            StepCheck::Health(range) => within(*range, hero()?.health),
            StepCheck::Items(wanted) => {
                same(sorted(wanted.iter().map(|item| item.0)), sorted(hero()?.items.into_iter().flatten()))
            }
            StepCheck::HasKey(wanted) => same(*wanted, hero()?.has_key),
            StepCheck::Share(range) => within(*range, hero()?.tally.share),
            StepCheck::Bonus(range) => within(*range, hero()?.tally.bonus),
            StepCheck::Moved(range) => within(*range, hero()?.pos.steps_to(self.marked_hero(player)?.1.pos)),
            StepCheck::FromCart(range) => within(*range, hero()?.pos.steps_to(sample.view.cart.pos)),
            StepCheck::FromLeader(range) => {
                within(*range, hero()?.pos.steps_to(sample.view.leader().ok_or("nobody leads")?.pos))
            }
            StepCheck::Unchanged(field) => {
                let (then, earlier) = self.marked_hero(player)?;
                same(describe(field.0, earlier, then), describe(field.0, hero()?, sample))
            }
            _ => self.look_at_run(check, Some(player)),
        }
    }

    fn look_at_run(&self, check: &StepCheck, player: Option<usize>) -> Observation {
        let sample = &self.sim.checker.newest().ok_or("no run has begun")?.present;
        let (view, then) = (&sample.view, || self.mark.sample.as_ref().ok_or("there was no run at the mark"));
        match check {
            StepCheck::Mode(wanted) => same(wanted.0, view.progress.mode),
            StepCheck::Difficulty(wanted) => same(wanted.0, view.progress.difficulty),
            StepCheck::Peril(range) => within(*range, view.mine.peril.level()),
            StepCheck::Bots(range) => {
                within(*range, sample.roster.members.iter().filter(|member| member.presence == Presence::Bot).count())
            }
            StepCheck::Expected(range) => {
                within(*range, sample.roster.lobby.as_ref().ok_or("the run has left its lobby")?.expected.len())
            }
            StepCheck::Throttle(wanted) => same(wanted.0, view.mine.throttle),
            StepCheck::Wake(range) => within(*range, view.mine.wake.level.0),
            StepCheck::Purse(range) => within(*range, view.mine.purse),
            StepCheck::Fittings(range) => within(*range, view.mine.fittings.len()),
            StepCheck::Rally(wanted) => same(*wanted, view.mine.rally.is_some()),
            StepCheck::Orphaned(wanted) => same(*wanted, self.sim.is_orphaned()),
            StepCheck::SameWorld(wanted) => {
                let [was, is] =
                    [then()?, sample].map(|it| format!("tick {} is {:016x}", it.tick.0, view_hash(&it.view)));
                unless(*wanted, (was != is).then(|| format!("{was}, and {is}")))
            }
            StepCheck::Phase(wanted) => same(wanted.0, view.progress.phase.into()),
            StepCheck::Outcome(wanted) => match view.progress.phase {
                Phase::Ended(outcome) => same(wanted.0, outcome),
                _ => same(&*wanted.0.to_string(), NONE),
            },
            StepCheck::Map(range) => within(*range, view.progress.map + 1),
            StepCheck::Objective(wanted) => same(wanted.0, view.progress.objective.into()),
            StepCheck::Halt(wanted) => same(wanted.0, sample.roster.halt.map_or(NONE, Into::into)),
            StepCheck::Characters(range) => within(*range, view.heroes.len()),
            StepCheck::Enemies(range) => within(*range, view.enemies.len()),
            StepCheck::Stash(range) => within(*range, view.cart.stash.len()),
            StepCheck::Votes(range) => within(*range, sample.roster.votes.len()),
            StepCheck::Rolled(range) => within(*range, sample.metres_hauled.saturating_sub(then()?.metres_hauled)),
            StepCheck::Played(range) => {
                within(*range, then()?.view.progress.now.until(view.progress.now) / TICKS_PER_SECOND)
            }
            StepCheck::SaveKib(range) => {
                let saves = &self.sim.machines[self.sim.hosting_machine()].saves;
                within(*range, saves.iter().map(|save| save.checkpoint_bytes()).sum::<usize>() / 1024)
            }
            StepCheck::Event(kind) => {
                let has_come = self.count(kind, self.events_before, player) > 0;
                same(&*kind.0, if has_come { &kind.0 } else { "no such event" })
            }
            StepCheck::Events(ranges) => {
                let counts =
                    ranges.iter().map(|(kind, range)| (kind, range, self.count(kind, self.mark.events, player)));
                let list = |words: Vec<String>| words.join(", ");
                Ok(CheckResult {
                    holds: counts.clone().all(|(_, range, count)| range.contains(count)),
                    wanted: list(counts.clone().map(|(kind, range, _)| format!("{} {range}", kind.0)).collect()),
                    found: list(counts.map(|(kind, _, count)| format!("{} {count}", kind.0)).collect()),
                })
            }
            _ => Err("that check needs a player"),
        }
    }

    fn look_at_traffic(&self, player: usize, leg: SimMessageStage, kind: MessageWord) -> Observation {
        let is_it = |to, bytes: &[u8]| match (to, kind) {
            (SimLinkEnd::Host, MessageWord::Hello) => matches!(ToHost::decode(bytes), Ok(ToHost::Hello(_))),
            (SimLinkEnd::Host, _) | (_, MessageWord::Hello) => false,
            (_, MessageWord::Welcome) => matches!(ToClient::decode(bytes), Ok(ToClient::Welcome(_))),
            (_, MessageWord::Events) => matches!(ToClient::decode(bytes), Ok(ToClient::Events(_))),
            (_, MessageWord::Snapshot) => {
                matches!(ToClient::decode(bytes), Ok(ToClient::Frame(it)) if it.tick.is_some() && it.base_age.is_none())
            }
        };
        let holds = self.sim.traffic.iter().any(|it| it.leg == leg && it.player == player && is_it(it.to, &it.bytes));
        Ok(CheckResult {
            holds,
            wanted: kind.to_string(),
            found: if holds { kind.to_string() } else { NONE.to_owned() },
        })
    }

    fn count(&self, kind: &EventName, from: usize, player: Option<usize>) -> u64 {
        let seat = player.map(|player| self.sim.machines[player].seat.map(|(_, seat)| seat));
        let is_theirs =
            |event: &Event| seat.is_none_or(|seat| seat.is_some() && seat == event.who.as_ref().map(|who| who.seat));
        self.sim.checker.happened[from..].iter().filter(|event| kind.covers(&event.what) && is_theirs(event)).count()
            as u64
    }

    fn require_sync(&self, player: usize) -> Observation<()> {
        let require = |holds: bool, otherwise: &'static str| holds.then_some(()).ok_or(otherwise);
        let link = &self.state(player)?.link;
        require(*link == LinkState::Live, LinkWord::from(link).into())?;
        if self.state(player)?.watch.is_some() {
            return self.seated(player).map(drop);
        }
        let (epoch, seat) = self.epoch(player)?;
        let sample = &epoch.present;
        let is_connected = sample.roster.member(seat).is_some_and(|member| member.presence == Presence::Connected);
        require(is_connected && epoch.is_live, "the host does not count them as connected")?;
        let process = self.sim.machines[player].process.as_ref();
        require(process.is_some_and(|process| process.client.transport().is_some()), "their link has closed")?;
        let shown = self.seated(player)?.scene.tick;
        require(shown <= sample.tick, "their view is of play that was undone")?;
        let lag = sample.tick.since(shown);
        let is_good = self.sim.network.routes.is_good(SimHop { from: player, to: epoch.save.machine }, self.sim.now);
        require(lag <= LAG_ALLOWED[usize::from(!is_good)], "their view is old")?;
        self.sim.machines[player].tickets.history().ok_or("they have no ticket")?.lag().map_or(Ok(()), Err)
    }

    fn marked(&self, player: usize) -> PlayerCheckBaseline {
        self.mark.players.get(player).cloned().unwrap_or_default()
    }

    fn marked_hero(&self, player: usize) -> Observation<(&CheckedRunSample, &Hero)> {
        let marked = self.mark.sample.as_deref().zip(self.marked(player).seat);
        marked
            .and_then(|(sample, seat)| Some((sample, sample.view.hero(seat)?)))
            .ok_or("they had no character at the mark")
    }

    fn state(&self, player: usize) -> Observation<&ClientState> {
        self.sim.machines[player].state().ok_or("the client is not running")
    }

    fn seated(&self, player: usize) -> Observation<&SeatView> {
        self.state(player)?.seated.as_ref().ok_or("the client has no view")
    }

    fn screen(&mut self, player: usize) -> Observation<String> {
        self.sim.screen_text(player).ok_or("the client is not running")
    }

    /// With the time that its countdown shows.
    fn outage(&self, player: usize) -> Observation<(Outage, Duration)> {
        let process = self.sim.machines[player].process.as_ref().ok_or("the client is not running")?;
        let outage = process.outage().ok_or("the client has no countdown")?;
        Ok((outage, outage.time_left(process.moment(self.sim.now))))
    }

    /// The player's run as their host has it, and their seat.
    fn epoch(&self, player: usize) -> Observation<(&CheckedEpoch, SeatId)> {
        let machine = &self.sim.machines[player];
        let (run, seat) = machine.seat.ok_or("they have had no seat")?;
        let history = self.sim.checker.runs.get(&run).ok_or("their run is unknown")?;
        let own = history.live().find(|epoch| Some(epoch.save.machine) == machine.seated_by);
        Ok((own.unwrap_or(history.leading()), seat))
    }

    fn seat(&self, player: usize) -> Observation<(&CheckedRunSample, SeatId)> {
        self.epoch(player).map(|(epoch, seat)| (&*epoch.present, seat))
    }

    fn time_left(&self, player: usize) -> Observation<Duration> {
        let (sample, seat) = self.seat(player)?;
        sample
            .absence(seat)
            .and_then(|absence| absence.time_left(sample.tick))
            .ok_or("the host has no countdown for them")
    }
}

fn sorted(items: impl Iterator<Item = crate::game::Item>) -> String {
    let mut names: Vec<_> = items.map(|item| item.to_string()).collect();
    names.sort();
    format!("[{}]", names.join(", "))
}

fn describe(field: ComparedField, hero: &Hero, sample: &CheckedRunSample) -> String {
    let value: &dyn std::fmt::Debug = match field {
        ComparedField::Seat | ComparedField::Screen => &hero.seat.number(),
        ComparedField::Class => &hero.class,
        ComparedField::Position => &hero.pos,
        ComparedField::Health => &hero.health,
        ComparedField::Life => &hero.life,
        ComparedField::Ammo => &hero.ammo,
        ComparedField::Cooldowns => &hero.ability_ready_at,
        ComparedField::Effects => &hero.effects,
        ComparedField::Items => &hero.items,
        ComparedField::Key => &hero.has_key,
        ComparedField::Upgrades => &hero.build.relics,
        ComparedField::Relics => &(&hero.build.relics, hero.build.offer),
        ComparedField::Deadline => &sample.absence(hero.seat).and_then(|absence| absence.deadline),
    };
    format!("{field} {value:?}")
}
