//! Evaluating a step's checks against what each machine's player can see.

use std::time::Duration;

use super::Mesh;
use super::machine::MeshSightings;
use crate::client::LinkState;
use crate::playtest::evaluate::{CheckMismatch, Observation, judge_all, same, says, within};
use crate::playtest::scenario::{LinkWord, StepCheck};
use crate::protocol::{HaltReason, OwnHostStatus};

const MOVES_AT_LEAST_EVERY: Duration = Duration::from_millis(250);
const ONE_HOST_ONLY: &str = "that cannot be checked with `hand_over = true`";

impl Mesh<'_> {
    pub fn set_mark(&mut self) {
        for (place, machine) in self.machines.iter_mut().enumerate() {
            machine.seen = MeshSightings { bytes_before: self.links.bytes_to(place), ..MeshSightings::default() };
        }
    }

    pub fn evaluate(&mut self, checks: &[StepCheck], players: &[usize]) -> Result<(), CheckMismatch> {
        judge_all(self.scenario, checks, players, &mut |check, player| self.look(check, player.ok_or(ONE_HOST_ONLY)?))
    }

    fn look(&mut self, check: &StepCheck, place: usize) -> Observation {
        let (now, machine) = (self.now, &self.machines[place]);
        let state = || machine.state().ok_or("that client is not running");
        let seated = || state()?.seated.as_ref().ok_or("that client has no view");
        let is_cut_off = || seated().map(|seated| seated.scene.roster.halt == Some(HaltReason::CutOff));
        let succession = || seated()?.scene.roster.succession.as_ref().ok_or("the run has no successors to show");
        match check {
            StepCheck::Link(wanted) => same(wanted.0, state().map_or(LinkWord::Off, |state| (&state.link).into())),
            StepCheck::Ending(wanted) => {
                same(&*wanted.0, if let LinkState::Closed(ending) = &state()?.link { ending.code() } else { "none" })
            }
            // A guest with no copy may never have heard of the machine that the run moved to.
            StepCheck::Settled(wanted) => {
                let is_settled = !machine.is_trying()
                    || state()?.link == LinkState::Live && !is_cut_off()?
                    || state()?.own_host == OwnHostStatus::NoCopy;
                same(*wanted, is_settled)
            }
            StepCheck::Seat(range) => within(*range, seated()?.seat.number()),
            StepCheck::Told(phrase) => says(phrase, &machine.seen.told.join("\n")),
            StepCheck::Recaps(range) => within(*range, machine.seen.recaps),
            StepCheck::BytesDown(range) => within(*range, self.links.bytes_to(place) - machine.seen.bytes_before),
            StepCheck::Hosts(wanted) => same(*wanted, machine.is_hosting()),
            StepCheck::Successors(range) => within(*range, succession()?.successors.len()),
            StepCheck::Armed(wanted) => same(*wanted, succession()?.armed),
            StepCheck::CutOff(wanted) => same(*wanted, is_cut_off()?),
            StepCheck::WorldMoves(wanted) => {
                let moved = machine.process.as_ref().and_then(|process| process.clock?.1);
                same(*wanted, moved.is_some_and(|moved| now < moved + MOVES_AT_LEAST_EVERY))
            }
            StepCheck::Moves(range) => within(*range, machine.seen.moves),
            StepCheck::UndoneMs(range) => {
                within(*range, machine.seen.undone.ok_or("there has been no move")?.as_millis())
            }
            StepCheck::Copies(range) => within(*range, machine.disk.read(now).runs.len()),
            StepCheck::Screen(phrase) => {
                says(phrase, &self.client_process(place).ok_or("that client is not running")?.screen_text(now))
            }
            _ => Err(ONE_HOST_ONLY),
        }
    }
}
