//! The steps before a scenario's first: the host starts, the crew is seated, and the run begins.

use std::time::Duration;

use super::scenario::{
    ExpectedPhrase, LinkWord, Scenario, ScenarioPlayerName, ScenarioStart, ScenarioStep, StepAction, StepCheck,
    StepWait, TimeSpan,
};
use crate::game::{CaseInsensitiveEnum, StagedWorldChange};

const OPENING_PATIENCE: TimeSpan = TimeSpan(Duration::from_secs(5));

impl Scenario {
    pub(super) fn opening(&self) -> Vec<ScenarioStep> {
        let step = |text: &str, who: &[ScenarioPlayerName], when: Option<StepCheck>, action: Option<StepAction>| {
            ScenarioStep {
                line: 0,
                text: text.to_owned(),
                who: who.to_vec(),
                wait: when.map_or(StepWait::After(TimeSpan::default()), |check| StepWait::When {
                    checks: vec![check],
                    within: OPENING_PATIENCE,
                }),
                throughout: Vec::new(),
                actions: action.into_iter().collect(),
                expect: Vec::new(),
                optional: false,
            }
        };
        let crew: Vec<_> =
            self.players.iter().filter(|part| !part.late).map(|part| ScenarioPlayerName(part.name().clone())).collect();
        let mut steps =
            Vec::from_iter(self.is_headless.then(|| step("the host starts", &[], None, Some(StepAction::StartHost))));
        // One at a time, so that seats follow the order of the file. Nobody gets ready before all are in.
        for who in crew.chunks(1) {
            steps.push(step("a player joins", who, None, Some(StepAction::Start)));
            steps.push(step("a player joins", who, Some(StepCheck::Link(CaseInsensitiveEnum(LinkWord::Live))), None));
        }
        if self.begins != ScenarioStart::Lobby && !crew.is_empty() {
            let calm = (self.begins == ScenarioStart::Calm).then_some(StepAction::Stage(StagedWorldChange::Calm));
            steps.push(step("the run starts", &[], None, calm));
            steps.push(step("the run starts", &crew, None, Some(StepAction::Ready)));
            steps.push(step("the run starts", &crew, Some(StepCheck::Told(ExpectedPhrase("entered".into()))), None));
        }
        for part in &self.players {
            let who = [ScenarioPlayerName(part.name().clone())];
            steps.push(step(
                "play begins",
                &who,
                None,
                Some(StepAction::Plays(CaseInsensitiveEnum(part.plays.style()))),
            ));
        }
        steps
    }
}
