//! A program in a pseudo-terminal, seen through a terminal emulator.

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use rustix::process::{Pid, Signal, kill_process};

use super::process::BINARY;
use super::{Home, wait_for, wait_until};

const PUSH_KEYBOARD_FLAGS: &str = "\x1b[>";
const POP_KEYBOARD_FLAGS: &str = "\x1b[<";

/// Killed when dropped.
pub struct Running(Box<dyn Child + Send + Sync>);

impl Running {
    #[track_caller]
    pub fn exit(&mut self) -> u32 {
        let status = wait_for("the program to end", || self.0.try_wait().unwrap());
        assert_eq!(status.signal(), None);
        status.exit_code()
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.0.process_id().unwrap().cast_signed()).unwrap(), signal).unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            self.signal(Signal::KILL);
            _ = self.0.wait();
        }
    }
}

/// It is read only while a test waits on it, so at other times it is a stalled terminal.
pub struct Pty {
    program: Running,
    master: Box<dyn MasterPty + Send>,
    /// Taken late, because dropping it types a line.
    keyboard: Option<Box<dyn Write + Send>>,
    chunks: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    first_line_modes: String,
    output: Vec<u8>,
}

impl Pty {
    pub fn command(program: impl AsRef<OsStr>, home: &Home, args: &[&str]) -> CommandBuilder {
        let mut command = CommandBuilder::new(program);
        command.args(args);
        command.env_clear();
        command.env("TERM", "xterm-256color");
        command.env("LANG", "C.UTF-8");
        command.env("EMBERLINE_HOME", home.path(""));
        command
    }

    pub fn emberline(home: &Home, args: &[&str]) -> Self {
        Self::start(Self::command(BINARY, home, args))
    }

    pub fn start(command: CommandBuilder) -> Self {
        Self::start_reporting(PtySize::default(), command)
    }

    /// The screen is 80×24, whatever size the terminal reports.
    pub fn start_reporting(size: PtySize, command: CommandBuilder) -> Self {
        let pair = native_pty_system().openpty(size).unwrap();
        let first_line_modes = line_modes(&*pair.master);
        let program = Running(pair.slave.spawn_command(command).unwrap());
        let mut reader = pair.master.try_clone_reader().unwrap();
        let (sender, chunks) = mpsc::sync_channel(8);
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut chunk)
                && sender.send(chunk[..length].to_vec()).is_ok()
            {}
        });
        let (emulator, output) = Default::default();
        Self { program, master: pair.master, keyboard: None, chunks, emulator, first_line_modes, output }
    }

    /// False once the program has let go of the terminal.
    fn read(&mut self) -> bool {
        loop {
            match self.chunks.try_recv() {
                Ok(chunk) => {
                    self.emulator.process(&chunk);
                    self.output.extend(chunk);
                }
                Err(why) => return why == TryRecvError::Empty,
            }
        }
    }

    /// Everything that the program has written, escape codes and all.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&self.output).into_owned()
    }

    #[track_caller]
    pub fn screen_where(&mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) {
        let mut shown = ShownOnFailure(String::new());
        wait_until(&format!("a screen with {what:?}"), || {
            let is_open = self.read();
            shown.0 = self.emulator.screen().contents();
            let found = holds(self.emulator.screen());
            assert!(found || is_open, "the program ended without showing {what:?}");
            found
        });
    }

    #[track_caller]
    pub fn rings_bell(&mut self) {
        wait_until("the bell", || self.read() && self.output.contains(&b'\x07'));
    }

    #[track_caller]
    pub fn shows(&mut self, words: &str) {
        self.screen_where(words, |screen| screen.contents().contains(words));
    }

    /// The rest of the first line that holds `words`.
    #[track_caller]
    pub fn line_after(&mut self, words: &str) -> String {
        self.shows(words);
        let screen = self.emulator.screen().contents();
        screen.lines().find_map(|line| line.split_once(words)).unwrap().1.trim().to_owned()
    }

    pub fn press(&mut self, keys: &str) {
        self.keyboard.get_or_insert_with(|| self.master.take_writer().unwrap()).write_all(keys.as_bytes()).unwrap();
    }

    pub fn signal(&self, signal: Signal) {
        self.program.signal(signal);
    }

    /// Signals the job that a shell in this terminal is running.
    pub fn signal_job(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.master.process_group_leader().unwrap()).unwrap(), signal).unwrap();
    }

    pub fn is_raw(&self) -> bool {
        !line_modes(&*self.master).contains("ICANON")
    }

    /// Waits for the program to end, and returns its exit status.
    #[track_caller]
    pub fn ends(&mut self) -> u32 {
        wait_until("the program's last output", || !self.read());
        self.program.exit()
    }

    /// Waits until the program has begun to draw at the new size.
    #[track_caller]
    pub fn resize(&mut self, cols: u16, rows: u16) {
        self.read();
        let before = self.output.len();
        let side = |cells| NonZeroU16::new(cells).unwrap_or(NonZeroU16::MIN);
        self.emulator.set_size(side(rows), side(cols));
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        wait_until(&format!("a redraw at {cols}×{rows}"), || {
            assert!(self.read(), "the program ended at {cols}×{rows}:\n{}", self.emulator.screen().contents());
            self.output[before..].windows(4).any(|code| code == b"\x1b[2J")
        });
    }

    /// As closing its window does.
    pub fn close(self) -> Running {
        drop(self.chunks);
        // The redraw wakes the reading thread, which holds the terminal open too.
        self.master.resize(PtySize { rows: 30, ..PtySize::default() }).unwrap();
        self.program
    }

    /// The program took the terminal over, has ended, and left it as it was. Returns its exit status.
    #[track_caller]
    pub fn ends_restored(&mut self) -> u32 {
        wait_until("the program's last output", || !self.read());
        let (output, screen) = (self.output(), self.emulator.screen());
        assert_eq!(line_modes(&*self.master), self.first_line_modes);
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        assert_eq!((screen.fgcolor(), screen.bgcolor(), screen.bold()), Default::default());
        // Those that the emulator does not follow: keyboard flags, focus reports and line wrap.
        for (set, reset) in
            [(PUSH_KEYBOARD_FLAGS, POP_KEYBOARD_FLAGS), ("\x1b[?1004h", "\x1b[?1004l"), ("\x1b[?7l", "\x1b[?7h")]
        {
            assert!(output.contains(set) && output.rfind(reset) > output.rfind(set), "{set:?} is still in force");
        }
        // Each screen has its own stack of keyboard flags.
        assert!(output.rfind(POP_KEYBOARD_FLAGS) < output.rfind("\x1b[?1049l"));
        self.program.exit()
    }
}

fn line_modes(master: &dyn MasterPty) -> String {
    let modes = master.get_termios().unwrap();
    format!("{:?} {:?} {:?}", modes.input_flags, modes.output_flags, modes.local_flags)
}

struct ShownOnFailure(String);

impl Drop for ShownOnFailure {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("---- the screen\n{}", self.0);
        }
    }
}
