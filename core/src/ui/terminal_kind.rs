//! The families of terminals, by the escape codes and symbols that they have.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TerminalKind {
    /// xterm and the emulators that follow it, which ignore the codes that they lack.
    #[default]
    Xterm,
    /// GNU Screen.
    Screen,
    LinuxConsole,
    /// A serial terminal, or any other of which nothing is known: no colour, and only ASCII.
    Vt100,
    /// It cannot move its cursor, so it cannot show the game.
    Dumb,
}

impl TerminalKind {
    /// Windows consoles set no `TERM`, and follow xterm.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let term = variable("TERM").unwrap_or_default().trim().to_lowercase();
        match term.split(['-', '.']).next().unwrap_or_default() {
            "dumb" | "unknown" => Self::Dumb,
            "linux" => Self::LinuxConsole,
            // Older versions of tmux call themselves screen.
            "screen" if variable("TMUX").is_none() => Self::Screen,
            "ansi" | "vt100" | "vt102" | "vt220" | "vt320" | "vt420" | "vt520" => Self::Vt100,
            _ => Self::Xterm,
        }
    }
}
