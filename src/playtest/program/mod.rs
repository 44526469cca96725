//! A player who is played by a program that speaks the bot's JSON lines.
//!
//! The virtual clock stands still from the end of the program's `wait` order until its next one. So the run does not
//! depend on how fast the program is, and a program that gives the same orders for the same lines repeats exactly.

mod child;

use std::path::Path;
use std::time::{Duration, Instant};

pub use self::child::kill_programs_then;
use self::child::{MAX_ORDERS_AT_ONCE, ProgramChild, ProgramFault};
use super::scenario::{ProgramSpec, Scenario, StepAction};
use super::sim::{Sim, StepActionError};
use crate::client::{ClientReport, LinkState};
use crate::protocol::Moment;
use crate::script::{ScriptEffect, ScriptLine, ScriptSession};

/// Of what a program writes to its standard error at one moment, the timeline gets the last lines.
const LOG_LINES_NOTED: usize = 30;
const CHARACTERS_SHOWN: usize = 200;

pub struct ProgramPlayer<'a> {
    player: usize,
    name: &'a str,
    spec: &'a ProgramSpec,
    /// `None` unless commands are allowed.
    folder: Option<&'a Path>,
    /// A program runs for as long as its player's client does.
    running: Option<RunningProgram>,
}

struct RunningProgram {
    child: ProgramChild,
    script: ScriptSession,
    /// Lines that the program gets when its turn comes.
    unsent: Vec<u8>,
    /// The simulator's time at which the program's clock read 0.
    born: Duration,
}

/// Why a program's turn ended the scenario.
pub enum ProgramError {
    /// What the program did, in a sentence.
    Fault(String),
    Action(StepActionError),
}

enum TurnError {
    Fault(ProgramFault),
    Action(StepActionError),
}

impl From<ProgramFault> for TurnError {
    fn from(fault: ProgramFault) -> Self {
        Self::Fault(fault)
    }
}

impl From<StepActionError> for TurnError {
    fn from(error: StepActionError) -> Self {
        Self::Action(error)
    }
}

impl<'a> ProgramPlayer<'a> {
    pub fn all_of(scenario: &'a Scenario) -> Vec<Self> {
        let folder = scenario.program_folder.as_deref();
        let players = scenario.players.iter().enumerate().filter_map(|(player, spec)| {
            Some(Self { player, name: spec.name(), spec: spec.plays.program()?, folder, running: None })
        });
        players.collect()
    }

    /// When the program's `wait` ends, if that is still to come.
    pub fn wake_at(&self, now: Duration) -> Option<Duration> {
        let running = self.running.as_ref()?;
        Some(running.born + running.script.waits_until()?.0).filter(|&due| due > now)
    }

    /// Call it whenever the simulator has done anything. The program gets no turn unless it `may_act`.
    pub fn follow(&mut self, sim: &mut Sim, may_act: bool) -> Result<(), ProgramError> {
        let followed = self.take_turn(sim, may_act);
        self.explain(followed, sim)
    }

    /// Ends the program's input, as the end of the scenario does.
    pub fn finish(&mut self, sim: &mut Sim) -> Result<(), ProgramError> {
        let finished = self.end_input(sim);
        self.explain(finished, sim)
    }

    fn take_turn(&mut self, sim: &mut Sim, may_act: bool) -> Result<(), TurnError> {
        let (now, mut turn_began) = (sim.now, None);
        for _ in 0..=MAX_ORDERS_AT_ONCE {
            self.hear_client(sim)?;
            let is_awake = sim.is_awake(self.player);
            let (Some(process), Some(running)) = (sim.client_process(self.player), &mut self.running) else {
                return Ok(());
            };
            if !may_act || !is_awake {
                return Ok(());
            }
            let (state, clock) = (process.client.state(), Moment(now - running.born));
            running.unsent.extend(running.script.end_wait(clock).iter().flat_map(ScriptLine::bytes));
            if !running.script.takes_orders(state) {
                return Ok(());
            }
            let since = *turn_began.get_or_insert_with(Instant::now);
            running.child.write(std::mem::take(&mut running.unsent), since)?;
            let line = running.child.next_order(since)?;
            let text = shortened(&line.text);
            if let Err(cause) = line.order {
                return Err(ProgramFault::Garbage { line: line.number, text, cause }.into());
            }
            let effects = running.script.handle_order(line, state, clock);
            // Only after a `wait` is the program known to have written all that it will at this moment.
            if running.script.waits_until().is_some() {
                self.note_log(sim)?;
            }
            effects.into_iter().try_for_each(|effect| self.carry_out(effect, &text, sim))?;
        }
        Err(ProgramFault::Flooded.into())
    }

    fn carry_out(&mut self, effect: ScriptEffect, order: &str, sim: &mut Sim) -> Result<(), StepActionError> {
        let action = match effect {
            ScriptEffect::Intend(intent) => return sim.intend(self.player, intent),
            ScriptEffect::Print(answer) => {
                if let ScriptLine::Error { message, .. } = &answer {
                    sim.note(self.name, format!("orders {order} in vain: {message}"));
                }
                self.running.iter_mut().for_each(|running| running.unsent.extend(answer.bytes()));
                return Ok(());
            }
            ScriptEffect::Cut => StepAction::Cut,
            ScriptEffect::Heal => StepAction::Heal,
        };
        sim.note(self.name, format!("orders {}", <&str>::from(&action)));
        sim.act(&action, Some(self.player))
    }

    /// Turns the client's reports into lines, and starts or ends the program with the client.
    fn hear_client(&mut self, sim: &mut Sim) -> Result<(), TurnError> {
        let now = sim.now;
        loop {
            let Some(process) = sim.client_process(self.player) else {
                self.running = None;
                return Ok(());
            };
            let reports = process.take_tapped();
            let (state, moment) = (process.client.state(), process.moment(now));
            let has_stopped = matches!(state.link, LinkState::Closed(_));
            let running = match &mut self.running {
                Some(running) => running,
                None if has_stopped => return Ok(()),
                empty => empty.insert(RunningProgram {
                    child: ProgramChild::start(self.spec, self.folder.ok_or(ProgramFault::NotAllowed)?)?,
                    script: ScriptSession::default(),
                    unsent: Vec::new(),
                    born: now,
                }),
            };
            let lines = reports.iter().filter_map(|report| running.script.line_for(report, state, moment));
            running.unsent.extend(lines.flat_map(|line| line.bytes()));
            if has_stopped {
                return self.end_input(sim);
            }
            let has_new_view = reports.iter().any(|report| matches!(report, ClientReport::Frame(_)));
            let intents = if has_new_view { running.script.play(state) } else { Vec::new() };
            if intents.is_empty() {
                return Ok(());
            }
            intents.into_iter().try_for_each(|intent| sim.intend(self.player, intent))?;
        }
    }

    fn end_input(&mut self, sim: &mut Sim) -> Result<(), TurnError> {
        if let Some(running) = &mut self.running {
            running.child.write(std::mem::take(&mut running.unsent), Instant::now())?;
            running.child.finish()?;
            self.note_log(sim)?;
        }
        self.running = None;
        Ok(())
    }

    fn note_log(&mut self, sim: &mut Sim) -> Result<(), ProgramFault> {
        let Some(running) = &mut self.running else { return Ok(()) };
        let log = running.child.take_log()?;
        for line in log.lines().skip(log.lines().count().saturating_sub(LOG_LINES_NOTED)) {
            sim.note(self.name, format!("prints: {}", shortened(line)));
        }
        Ok(())
    }

    /// A program at fault is killed, and its last words go into the timeline.
    fn explain(&mut self, result: Result<(), TurnError>, sim: &mut Sim) -> Result<(), ProgramError> {
        result.map_err(|error| match error {
            TurnError::Action(error) => ProgramError::Action(error),
            TurnError::Fault(fault) => {
                _ = self.note_log(sim);
                self.running = None;
                ProgramError::Fault(format!("{}'s program {fault}", self.name))
            }
        })
    }
}

fn shortened(text: &str) -> String {
    let ellipsis = text.chars().nth(CHARACTERS_SHOWN).map(|_| '…');
    text.chars().take(CHARACTERS_SHOWN).chain(ellipsis).collect()
}
