//! A child process, and everything that it prints.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::wait_for;

pub const BINARY: &str = env!("CARGO_BIN_EXE_emberline");

/// One machine's `EMBERLINE_HOME`. It lasts as long as its clones.
#[derive(Clone)]
pub struct Home(Arc<TempDir>);

impl Home {
    pub fn new() -> Self {
        Self(Arc::new(tempfile::tempdir().unwrap()))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Returns its path, for a command line.
    pub fn write(&self, name: &str, text: &str) -> String {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
        self.path(name).display().to_string()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(args).env("EMBERLINE_HOME", self.0.path());
        command
    }

    /// Runs a command that must end with this status, and returns what it printed on standard error.
    #[track_caller]
    pub fn fails(&self, status: i32, args: &[&str]) -> String {
        let mut process = Process::start(self.command(args));
        assert_eq!(process.exit(), Some(status), "{args:?}");
        process.err.text()
    }

    /// The text of each ticket.
    pub fn tickets(&self) -> Vec<String> {
        let paths = std::fs::read_dir(self.path("tickets")).into_iter().flatten().map(|entry| entry.unwrap().path());
        let tickets = paths.filter(|path| path.extension().is_some_and(|extension| extension == "toml"));
        // A running client may delete one meanwhile.
        tickets.filter_map(|path| std::fs::read_to_string(path).ok()).collect()
    }
}

/// The lines of one stream, each with when it was read.
pub struct Lines {
    lines: Arc<Mutex<Vec<(Instant, String)>>>,
    reader: JoinHandle<()>,
}

impl Lines {
    fn gather(stream: impl Read + Send + 'static) -> Self {
        let lines = Arc::<Mutex<Vec<_>>>::default();
        let sink = lines.clone();
        let read = BufReader::new(stream).lines().map_while(Result::ok);
        let reader = thread::spawn(move || read.for_each(|line| sink.lock().unwrap().push((Instant::now(), line))));
        Self { lines, reader }
    }

    pub fn after(&self, count: usize) -> Vec<(Instant, String)> {
        self.lines.lock().unwrap()[count..].to_vec()
    }

    pub fn text(&self) -> String {
        self.after(0).into_iter().map(|(_, line)| line + "\n").collect()
    }

    pub fn has_ended(&self) -> bool {
        self.reader.is_finished()
    }

    /// When the first line that holds `words` came, and the rest of it after them.
    #[track_caller]
    pub fn find(&self, words: &str) -> (Instant, String) {
        let found = wait_for(words, || {
            let has_ended = self.has_ended();
            let found = self.after(0).into_iter().find_map(|(at, line)| Some((at, line.split_once(words)?.1.into())));
            (found.is_some() || has_ended).then_some(found)
        });
        found.unwrap_or_else(|| panic!("the process ended without printing {words:?}"))
    }
}

/// Killed when dropped. If its test is failing, its last lines are shown.
pub struct Process {
    child: Child,
    title: String,
    pub out: Lines,
    pub err: Lines,
}

impl Process {
    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (out, err) = (Lines::gather(child.stdout.take().unwrap()), Lines::gather(child.stderr.take().unwrap()));
        Self { child, title: format!("{:?}", command.get_args().collect::<Vec<_>>()), out, err }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    pub fn type_line(&mut self, line: &str) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn kill(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }

    /// Waits for it to end and for its last line. `None` if a signal ended it.
    #[track_caller]
    pub fn exit(&mut self) -> Option<i32> {
        let ended = || self.child.try_wait().unwrap().filter(|_| self.out.has_ended() && self.err.has_ended());
        wait_for(&format!("{} to end", self.title), ended).code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if thread::panicking() {
            eprintln!("---- {}", self.title);
            for text in [self.out.text(), self.err.text()] {
                let is_bulk = |line: &&str| line.contains(r#""type":"frame""#) || line.contains(r#""type":"view""#);
                let lines: Vec<_> = text.lines().filter(|line| !is_bulk(line)).collect();
                lines[lines.len().saturating_sub(20)..].iter().for_each(|line| eprintln!("{line}"));
            }
        }
    }
}
