//! `emberline playtest --watch`: a scenario on one player's screen.

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use tokio::time::MissedTickBehavior;

use crate::app::terminal::{Terminal, TerminalInput};
use crate::app::{AppError, print};
use crate::playtest::{self, Scenario, ScenarioRunner};
use crate::protocol::{TICK, escape_controls};
use crate::store::UserFiles;
use crate::ui::{InputEvent, KeyPhase, Settings, layout_advice};

const FASTEST: u32 = 64;

struct ScenarioViewer<'a> {
    scenario: &'a Scenario,
    runner: ScenarioRunner<'a>,
    player: usize,
    speed: u32,
    playback: WatchPlayback,
    /// Why the last key did nothing.
    advice: Option<String>,
    result: Option<Result<(), Box<playtest::ScenarioFailure>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum WatchPlayback {
    Running,
    Paused,
    /// One tick is played, and then it pauses.
    OneTick,
    /// It runs at its fastest until the next step is done, and then pauses.
    OneStep,
}

pub async fn run(scenario: &Scenario, name: Option<&str>) -> Result<(), AppError> {
    let first_named = scenario.steps.iter().find_map(|step| step.who.first()).map(|player| &*player.0);
    let player = name.or(first_named).map_or(Some(0), |name| scenario.place_of(name)).ok_or_else(|| {
        let names: Vec<_> = scenario.players.iter().map(|player| &**player.name()).collect();
        AppError::bad_input(format!("--as takes one of the scenario's players: {}", names.join(", ")))
    })?;
    let settings: Settings = UserFiles::find()?.settings()?;
    let theme = Terminal::theme(&settings);
    let runner = ScenarioRunner::new(scenario).with_theme(theme);
    let mut viewer = ScenarioViewer {
        scenario,
        runner,
        player,
        speed: 1,
        playback: WatchPlayback::Running,
        advice: None,
        result: None,
    };

    let mut terminal = Terminal::enter(false)?;
    let mut frames = tokio::time::interval(TICK);
    frames.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            _ = frames.tick() => viewer.play_on(),
            input = terminal.next() => match input {
                TerminalInput::Event(event) if viewer.stays_after(&event) => {}
                _ => break,
            },
        }
        terminal.draw(|buffer| viewer.draw(buffer));
    }
    drop(terminal);
    match viewer.result {
        None => print(format!("stopped before the end: {}\n", scenario.about)),
        Some(Ok(())) => print(format!("ok      {}\n", scenario.about)),
        Some(Err(failure)) => {
            print(format!("FAILED  {}\n{failure}", scenario.about))?;
            Err(AppError::failed("the scenario failed"))
        }
    }
}

impl ScenarioViewer<'_> {
    fn play_on(&mut self) {
        let (now, steps_done) = (self.runner.now(), self.runner.steps_done());
        self.result = match self.playback {
            _ if self.result.is_some() => return,
            WatchPlayback::Paused => return,
            WatchPlayback::Running => self.runner.play_until(now + TICK * self.speed),
            WatchPlayback::OneTick => self.runner.play_until(now + TICK),
            WatchPlayback::OneStep => self.runner.play_one_step(now + TICK * FASTEST),
        };
        let has_stepped = self.playback == WatchPlayback::OneStep && self.runner.steps_done() > steps_done;
        if has_stepped || self.playback == WatchPlayback::OneTick {
            self.playback = WatchPlayback::Paused;
        }
    }

    fn stays_after(&mut self, event: &InputEvent) -> bool {
        let Some(key) = event.pressed().filter(|key| key.phase != KeyPhase::Repeat) else { return true };
        self.advice = layout_advice(key);
        // The signs are matched as typed, since layouts put them in different places.
        match (key.code, key.shortcut().0) {
            _ if event.is_interrupt() => return false,
            (KeyCode::Char('+' | '='), _) => self.speed = FASTEST.min(self.speed * 2),
            (KeyCode::Char('-'), _) => self.speed = 1.max(self.speed / 2),
            (KeyCode::Char('.'), _) => self.playback = WatchPlayback::OneTick,
            (_, KeyCode::Esc | KeyCode::Char('q')) => return false,
            (_, KeyCode::Tab) => self.player = (self.player + 1) % self.scenario.players.len(),
            (_, KeyCode::Char(' ')) if self.playback == WatchPlayback::Paused => self.playback = WatchPlayback::Running,
            (_, KeyCode::Char(' ')) => self.playback = WatchPlayback::Paused,
            (_, KeyCode::Char('n') | KeyCode::Enter) => self.playback = WatchPlayback::OneStep,
            _ => {}
        }
        true
    }

    fn draw(&mut self, buffer: &mut Buffer) {
        buffer.reset();
        let (area, name) = (buffer.area, self.scenario.players[self.player].name());
        let Some(height) = area.height.checked_sub(2).filter(|&height| height > 0) else { return };
        if !self.runner.draw(self.player, buffer, Rect { height, ..area }) {
            buffer.set_string(1, height / 2, format!("{name}'s client is not running."), Style::new());
        }
        let (seconds, pace) = (self.runner.elapsed().as_secs_f32(), self.speed);
        let pace = if self.playback != WatchPlayback::Running { "paused".to_owned() } else { format!("{pace}x") };
        let status = format!(" {name} {seconds:.2} s {pace}  Tab who  Space pause  N step  . tick  +- speed  Esc");
        let next = match (&self.result, self.runner.step()) {
            (Some(Err(failure)), _) => format!(" FAILED. Expected {}", failure.expected),
            (None, Some(step)) => format!(" Next: {}", step.text),
            _ => format!(" Passed: {}", self.scenario.about),
        };
        buffer.set_style(Rect { y: height, height: 2, ..area }, Style::new().reversed());
        buffer.set_string(0, height, status, Style::new());
        let next = self.advice.as_ref().map_or(next, |advice| format!(" {advice}"));
        buffer.set_string(0, height + 1, escape_controls(&next), Style::new());
    }
}
