//! The real program as a player's client, in a large true-colour terminal.

use std::io::{Read, Write};
use std::net::SocketAddr;
use std::num::NonZeroU16;
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use tempfile::TempDir;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};

use super::straight_map;
use crate::app::AppError;
use crate::app::rig::temporary_home;

pub const COLUMNS: NonZeroU16 = NonZeroU16::new(160).unwrap();
pub const ROWS: NonZeroU16 = NonZeroU16::new(48).unwrap();
const END_OF_FRAME: &[u8] = b"\x1b[?2026l";
const DRAWN_WITHIN: Duration = Duration::from_secs(20);

/// `emberline join` in a pseudo-terminal.
pub struct BenchTerminalClient {
    program: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    /// What the program printed, and when each piece was read.
    output: mpsc::Receiver<(Instant, Vec<u8>)>,
    emulator: vt100::Parser,
    _pty: Box<dyn MasterPty + Send>,
    _home: TempDir,
}

impl BenchTerminalClient {
    /// `movement` is the value for the setting of that name.
    pub async fn join(host: SocketAddr, movement: &str) -> Result<Self, AppError> {
        let home = temporary_home()?;
        let settings = format!("colour = \"truecolor\"\nmovement = \"{movement}\"\n");
        std::fs::write(home.path().join("settings.toml"), settings)?;
        let size = PtySize { cols: COLUMNS.get(), rows: ROWS.get(), ..PtySize::default() };
        let pty = native_pty_system().openpty(size).map_err(AppError::failed)?;
        let mut command = CommandBuilder::new(std::env::current_exe()?);
        command.args(["join", &host.to_string()]);
        command.env("EMBERLINE_HOME", home.path());
        command.env("TERM", "xterm-256color");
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
        let mut client = Self { program, keyboard, output, emulator, _pty: pty.master, _home: home };
        client.until(|client| client.emulator.screen().contents().contains(straight_map::NAME)).await?;
        // The character is pointed out for the first few seconds.
        client.watch_for(Duration::from_secs(4)).await;
        Ok(client)
    }

    pub fn id(&self) -> Option<u32> {
        self.program.process_id()
    }

    pub fn press(&mut self, key: u8) -> Result<(), AppError> {
        Ok(self.keyboard.write_all(&[key]).and_then(|()| self.keyboard.flush())?)
    }

    /// The cells in which the screen shows a player's character.
    pub fn characters(&self) -> Vec<(u16, u16)> {
        let cells = (0..ROWS.get()).flat_map(|row| (0..COLUMNS.get()).map(move |column| (row, column)));
        let screen = self.emulator.screen();
        cells.filter(|&(row, column)| screen.cell(row, column).is_some_and(|cell| cell.contents() == "@")).collect()
    }

    /// The moment at which the last byte of the first frame that satisfies `shows` was read.
    pub async fn until(&mut self, shows: impl Fn(&Self) -> bool) -> Result<Instant, AppError> {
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

    pub async fn watch_for(&mut self, span: Duration) {
        _ = timeout(span, self.until(|_| false)).await;
    }
}

impl Drop for BenchTerminalClient {
    fn drop(&mut self) {
        _ = self.program.kill();
        _ = self.program.wait();
    }
}
