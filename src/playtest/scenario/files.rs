//! What a scenario needs from outside its own text: traces, and programs.

use super::{Scenario, ScenarioError, StepAction};
use crate::trace::NetworkTrace;

/// One for each direction of each player.
const MAX_TRACES: usize = 32;

impl Scenario {
    /// `find_trace` is asked once for each file that a `trace` action names.
    pub fn load_traces(
        &mut self,
        find_trace: &dyn Fn(&str) -> Result<NetworkTrace, String>,
    ) -> Result<(), ScenarioError> {
        for (step, action) in self.steps.iter().flat_map(|step| step.actions.iter().map(move |action| (step, action))) {
            let StepAction::Trace(spec) = action else { continue };
            let error = |problem| ScenarioError { line: step.line, problem };
            if spec.up.is_none() && spec.down.is_none() {
                return Err(error("a `trace` needs a file in `up`, in `down` or in both".to_owned()));
            }
            for name in [&spec.up, &spec.down].into_iter().flatten() {
                if self.traces.contains_key(name) {
                    continue;
                } else if self.traces.len() == MAX_TRACES {
                    return Err(error(format!("a scenario names at most {MAX_TRACES} traces")));
                }
                self.traces.insert(name.clone(), find_trace(name.trim()).map_err(error)?);
            }
        }
        Ok(())
    }

    /// The command of each player who is played by a program, as a list of its words.
    pub fn commands(&self) -> Vec<Vec<&str>> {
        let commands = self.players.iter().filter_map(|player| Some(&player.plays.program()?.command));
        commands.map(|it| [&it.program].into_iter().chain(&it.arguments).map(String::as_str).collect()).collect()
    }
}
