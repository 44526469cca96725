//! The steps before a scenario's first: the host starts, the crew is seated, and the run begins.

use std::time::Duration;

use super::scenario::{Action, Beginning, Check, LinkWord, Phrase, Player, Scenario, Span, Step, Wait};
use crate::game::{Spelt, Staging};

const OPENING_PATIENCE: Span = Span(Duration::from_secs(5));

impl Scenario {
    pub(super) fn opening(&self) -> Vec<Step> {
        let step = |text: &str, who: &[Player], when: Option<Check>, action: Option<Action>| Step {
            line: 0,
            text: text.to_owned(),
            who: who.to_vec(),
            wait: when.map_or(Wait::After(Span::default()), |check| Wait::When {
                checks: vec![check],
                within: OPENING_PATIENCE,
            }),
            throughout: Vec::new(),
            actions: action.into_iter().collect(),
            expect: Vec::new(),
            optional: false,
        };
        let crew: Vec<_> =
            self.players.iter().filter(|part| !part.late).map(|part| Player(part.name().clone())).collect();
        let mut steps = vec![step("the host starts", &[], None, Some(Action::StartHost))];
        // One at a time, so that seats follow the order of the file. Nobody gets ready before all are in.
        for who in crew.chunks(1) {
            steps.push(step("a player joins", who, None, Some(Action::Start)));
            steps.push(step("a player joins", who, Some(Check::Link(Spelt(LinkWord::Live))), None));
        }
        if self.begins != Beginning::Lobby && !crew.is_empty() {
            let calm = (self.begins == Beginning::Calm).then_some(Action::Stage(Staging::Calm));
            steps.push(step("the run starts", &[], None, calm));
            steps.push(step("the run starts", &crew, None, Some(Action::Ready)));
            steps.push(step("the run starts", &crew, Some(Check::Told(Phrase("entered".into()))), None));
        }
        for part in &self.players {
            let who = [Player(part.name().clone())];
            steps.push(step("play begins", &who, None, Some(Action::Plays(Spelt(part.plays)))));
        }
        steps
    }
}
