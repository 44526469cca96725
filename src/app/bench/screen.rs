//! The client as a player meets it: the real program, in a large true-colour terminal.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use tempfile::TempDir;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};

use super::Scale;
use super::arena::Arena;
use super::crews::{self, CREW, Spans};
use super::gauge::Reading;
use super::report::{Figure, Unit, seconds_at};
use crate::app::AppError;
use crate::app::rig::BotClient;
use crate::game::World;

const COLUMNS: NonZeroU16 = NonZeroU16::new(160).unwrap();
const ROWS: NonZeroU16 = NonZeroU16::new(48).unwrap();
const END_OF_FRAME: &[u8] = b"\x1b[?2026l";
const DRAWN_WITHIN: Duration = Duration::from_secs(20);
/// Longer than a step takes, so that no key has to wait for the step before it.
const BETWEEN_STEPS: std::ops::Range<Duration> = Duration::from_millis(350)..Duration::from_millis(450);

pub async fn measure(scale: Scale) -> Result<Vec<Figure>, AppError> {
    let mut figures = fight(scale).await?;
    let mut window = Window::open(|_| {}, "step").await?;
    let (mut spans, mut delays) = (Spans::new(0), Vec::new());
    // Away from the crew, then to and fro.
    for key in b"www".iter().chain(b"da".iter().cycle().take(scale.pick(60, 2))) {
        window.watch_for(spans.within(&BETWEEN_STEPS)).await;
        let (before, pressed) = (window.characters(), Instant::now());
        window.press(*key)?;
        delays.push(window.until(|window| window.characters() != before).await? - pressed);
    }
    let figure = |id, rank, percent| {
        let title = format!("Key press to drawn movement, {} presses: {rank}", delays.len());
        Figure::new(id, title, seconds_at(&delays, percent) * 1000.0, Unit::Milliseconds).at_most(20.0)
    };
    figures.extend([figure("key_median", "median", 50), figure("key_p95", "p95", 95)]);
    Ok(figures)
}

async fn fight(scale: Scale) -> Result<Vec<Figure>, AppError> {
    let mut window = Window::open(|world| super::crowd::Crowd { in_view: 30 }.stage(world), "heading").await?;
    let client = window.program.process_id().ok_or(AppError::failed("the client has ended"))?;
    let before = Reading::of(client)?;
    for key in b"daad".iter().cycle().take(scale.pick(32, 1)) {
        window.press(*key)?;
        // The opposite key only stops, so it takes two presses to turn round.
        window.watch_for(Duration::from_millis(30)).await;
        window.press(*key)?;
        window.watch_for(Duration::from_secs(1)).await;
    }
    let after = Reading::of(client)?;
    let title = format!("Client at {COLUMNS}×{ROWS}, walking among 30 enemies");
    Ok(vec![
        Figure::new("client_cpu", format!("{title}: CPU"), after.core_percent_since(&before), Unit::Percent)
            .at_most(5.0),
        Figure::new("client_memory", format!("{title}: memory"), after.resident_mib, Unit::Mebibytes),
    ])
}

/// `emberline join` in a pseudo-terminal, with a host and a crew of its own.
struct Window {
    program: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    /// Each with the moment at which it was read.
    output: mpsc::Receiver<(Instant, Vec<u8>)>,
    emulator: vt100::Parser,
    _rest: (Box<dyn MasterPty + Send>, JoinSet<()>, Arena, TempDir),
}

impl Window {
    async fn open(arrange: fn(&mut World), movement: &str) -> Result<Self, AppError> {
        let (arena, home) = (Arena::open(arrange)?, tempfile::Builder::new().prefix("emberline-").tempdir()?);
        let settings = format!("colour = \"truecolor\"\nmovement = \"{movement}\"\n");
        std::fs::write(home.path().join("settings.toml"), settings)?;
        let idle = |_| Ok::<_, AppError>(BotClient { player: None, ..crews::join(arena.addr, 0)? });
        let crew = crews::in_background((1..CREW).map(idle).collect::<Result<Vec<_>, _>>()?);

        let size = PtySize { cols: COLUMNS.get(), rows: ROWS.get(), ..PtySize::default() };
        let pty = native_pty_system().openpty(size).map_err(AppError::failed)?;
        let mut command = CommandBuilder::new(std::env::current_exe()?);
        command.args(["join", &arena.addr.to_string()]);
        command.env("EMBERLINE_HOME", home.path());
        let mut reader = pty.master.try_clone_reader().map_err(AppError::failed)?;
        let keyboard = pty.master.take_writer().map_err(AppError::failed)?;
        let program = pty.slave.spawn_command(command).map_err(AppError::failed)?;
        let (sender, output) = mpsc::channel(256);
        std::thread::spawn(move || {
            let mut chunk = vec![0; 64 << 10];
            while let Ok(length @ 1..) = reader.read(&mut chunk)
                && sender.blocking_send((Instant::now(), chunk[..length].to_vec())).is_ok()
            {}
        });
        let emulator = vt100::Parser::new(ROWS, COLUMNS, 0);
        let mut window = Self { program, keyboard, output, emulator, _rest: (pty.master, crew, arena, home) };
        window.until(|window| window.emulator.screen().contents().contains("The Gallery")).await?;
        // The character is pointed out for the first few seconds.
        window.watch_for(Duration::from_secs(4)).await;
        Ok(window)
    }

    fn press(&mut self, key: u8) -> Result<(), AppError> {
        Ok(self.keyboard.write_all(&[key]).and_then(|()| self.keyboard.flush())?)
    }

    /// Where the screen shows a character.
    fn characters(&self) -> Vec<(u16, u16)> {
        let cells = (0..ROWS.get()).flat_map(|row| (0..COLUMNS.get()).map(move |column| (row, column)));
        let screen = self.emulator.screen();
        cells.filter(|&(row, column)| screen.cell(row, column).is_some_and(|cell| cell.contents() == "@")).collect()
    }

    /// The moment at which the last byte of the first frame that satisfies `shows` was read.
    async fn until(&mut self, shows: impl Fn(&Self) -> bool) -> Result<Instant, AppError> {
        let watching = async {
            loop {
                let (read_at, bytes) = self.output.recv().await?;
                self.emulator.process(&bytes);
                if bytes.ends_with(END_OF_FRAME) && shows(self) {
                    return Some(read_at);
                }
            }
        };
        let shown = timeout(DRAWN_WITHIN, watching).await.ok().flatten();
        shown.ok_or_else(|| AppError::failed(format!("the client stopped at:\n{}", self.emulator.screen().contents())))
    }

    async fn watch_for(&mut self, span: Duration) {
        _ = timeout(span, self.until(|_| false)).await;
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        _ = self.program.kill();
        _ = self.program.wait();
    }
}
