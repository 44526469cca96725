//! What the terminal can show, and the colour of each meaning within that.

use ratatui::style::{Color, Modifier, Style};

use super::{ColourMode, Settings, TerminalKind};
use crate::game::SeatId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Theme {
    depth: ColourDepth,
    pub(super) ascii: bool,
    /// The Linux console's font has only the symbols of the IBM PC.
    pub(super) console_font: bool,
    light: bool,
    /// What the terminal itself offers, for when the settings go back to `auto`.
    native_depth: ColourDepth,
    native_ascii: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum ColourDepth {
    #[default]
    True,
    Indexed,
    Basic,
    Mono,
}

/// What a piece of text means. The theme chooses how that looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColourRole {
    Text,
    Dim,
    /// Rules, borders and the empty part of a meter.
    Faint,
    Ember,
    Gold,
    Good,
    Danger,
    Cold,
    Violet,
    /// A player's name.
    Seat(SeatId),
    /// In the mine, these four mean one thing each: the player's hero, the rest of the crew, enemies, and floor that is
    /// about to be struck.
    You,
    Crew,
    Foe,
    Strike,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgb(pub u8, pub u8, pub u8);

impl Rgb {
    pub const fn hex(value: u32) -> Self {
        let [_, r, g, b] = value.to_be_bytes();
        Self(r, g, b)
    }

    /// `percent` of the way to `other`.
    pub fn toward(self, other: Self, percent: u32) -> Self {
        let percent = percent.min(100);
        let mix = |a: u8, b: u8| ((u32::from(a) * (100 - percent) + u32::from(b) * percent) / 100) as u8;
        Self(mix(self.0, other.0), mix(self.1, other.1), mix(self.2, other.2))
    }

    /// This surface under a light of these strengths, where 1 leaves a channel as it is.
    pub fn under(self, [r, g, b]: [f32; 3]) -> Self {
        let lit = |channel: u8, strength: f32| (f32::from(channel) * strength) as u8;
        Self(lit(self.0, r), lit(self.1, g), lit(self.2, b))
    }

    pub fn grey(self) -> Self {
        let grey = ((3 * u32::from(self.0) + 6 * u32::from(self.1) + u32::from(self.2)) / 10) as u8;
        Self(grey, grey, grey)
    }

    /// Drained of colour and of half its light.
    pub fn faded(self) -> Self {
        self.grey().under([0.55, 0.58, 0.68])
    }

    /// The nearest of xterm's colour cube and grey ramp that keeps firelight warm.
    fn index(self) -> u8 {
        let step = |value: u8| if value < 48 { 0 } else { (value.max(75) - 35) / 40 };
        let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
        let channels = [self.0, self.1, self.2];
        let error = |to: [u8; 3]| channels.iter().zip(to).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>();
        let mut cube = channels.map(step);
        let mean = channels.iter().map(|&value| u32::from(value)).sum::<u32>() / 3;
        let grey = (mean.saturating_sub(3) / 10).min(23) as u8;
        // The cube has no dark brown: the nearest are olive and mustard, and the nearest to orange is pink.
        let is_brown = cube[0] == cube[1] && cube[1] > cube[2] && self.0.saturating_sub(self.1) > 12 && cube[0] < 5;
        let is_dim_and_warm = self.0 < 0x9b && self.0 > self.1 && self.1 > self.2 && self.1 > self.0 / 3;
        let is_grey = is_dim_and_warm || !is_brown && error([8 + 10 * grey; 3]) < error(cube.map(level));
        cube[0] += u8::from(is_brown);
        if self.2 < 80 && self.0.saturating_sub(self.2) > 100 {
            // A dark red must not turn orange either.
            (cube[1], cube[2]) = (if self.1 <= self.2 { 0 } else { cube[1] }, 0);
        }
        if is_grey { 232 + grey } else { 16 + 36 * cube[0] + 6 * cube[1] + cube[2] }
    }
}

/// The mine with no light in it.
pub const DARKNESS: Rgb = Rgb::hex(0x07070b);

/// A role's colour on a dark and on a light background: first as RGB, then among the sixteen named colours.
type RoleColours = (u32, u32, Color, Color);

const SEATS: [RoleColours; 8] = [
    (0x6fd3ff, 0x00679a, Color::LightCyan, Color::Blue),
    (0xff9ad5, 0xa8246f, Color::LightMagenta, Color::Magenta),
    (0xfff08a, 0x7a6500, Color::LightYellow, Color::Black),
    (0xa9b4ff, 0x3c48b8, Color::LightBlue, Color::Blue),
    (0x63e6c6, 0x00705a, Color::Cyan, Color::Cyan),
    (0xffc9a3, 0x96501c, Color::White, Color::Red),
    (0xdcb0ff, 0x7233ab, Color::Magenta, Color::Magenta),
    (0x9be564, 0x33740a, Color::LightGreen, Color::Green),
];

impl ColourRole {
    fn shades(self) -> RoleColours {
        match self {
            Self::Text => (0xece2d0, 0x2a231c, Color::White, Color::Black),
            Self::Dim => (0x9d9488, 0x6a6055, Color::Gray, Color::DarkGray),
            Self::Faint => (0x4f4a4c, 0xb5aa98, Color::DarkGray, Color::DarkGray),
            Self::Ember => (0xff9a3c, 0xb04a00, Color::Yellow, Color::Red),
            Self::Gold => (0xffd75f, 0x856000, Color::LightYellow, Color::Magenta),
            Self::Good => (0x8fd67a, 0x26722a, Color::LightGreen, Color::Green),
            Self::Danger => (0xff5f56, 0xc01c1c, Color::LightRed, Color::Red),
            Self::Cold => (0x7fb8e6, 0x1c5f99, Color::LightCyan, Color::Blue),
            Self::Violet => (0xd29bff, 0x7b35b5, Color::LightMagenta, Color::Magenta),
            Self::Seat(seat) => SEATS[seat.index()],
            Self::You => (0xf2fbff, 0x10202c, Color::White, Color::Black),
            Self::Crew => (0x52b0ff, 0x00579a, Color::LightCyan, Color::Blue),
            Self::Foe => (0xff4a55, 0xc01c1c, Color::LightRed, Color::Red),
            Self::Strike => (0xffee30, 0x7a6500, Color::LightYellow, Color::Magenta),
        }
    }

    /// This role's colour in the mine.
    pub fn rgb(self) -> Rgb {
        Rgb::hex(self.shades().0)
    }
}

impl Theme {
    /// Follows the settings, and the environment where they say `auto`.
    pub fn choose(settings: &Settings, variable: impl Fn(&str) -> Option<String>) -> Self {
        let var =
            |name: &str| variable(name).map(|value| value.trim().to_lowercase()).filter(|value| !value.is_empty());
        let kind = TerminalKind::from_variables(var);
        let (is_plain, console_font) =
            (matches!(kind, TerminalKind::Vt100 | TerminalKind::Dumb), kind == TerminalKind::LinuxConsole);
        let native_depth = match var("TERM").as_deref() {
            _ if is_plain || var("NO_COLOR").is_some() => ColourDepth::Mono,
            // These inherit COLORTERM from the terminal that they were started in.
            Some(term) if kind != TerminalKind::Xterm => {
                if term.contains("256") {
                    ColourDepth::Indexed
                } else {
                    ColourDepth::Basic
                }
            }
            _ if matches!(var("COLORTERM").as_deref(), Some("truecolor" | "24bit")) => ColourDepth::True,
            // Windows consoles set no TERM.
            None => ColourDepth::True,
            Some(term) if term.ends_with("direct") => ColourDepth::True,
            Some(term) if term.contains("256") => ColourDepth::Indexed,
            Some(_) => ColourDepth::Basic,
        };
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(var);
        let native_ascii = is_plain || locale.is_some_and(|locale| !locale.replace('-', "").contains("utf8"));
        Self { native_depth, native_ascii, console_font, ..Self::default() }.following(settings)
    }

    /// The terminal has answered that it has true colour. `NO_COLOR` and the settings still win.
    pub fn with_true_colour(self, settings: &Settings) -> Self {
        let native_depth = if self.native_depth == ColourDepth::Mono { ColourDepth::Mono } else { ColourDepth::True };
        Self { native_depth, ..self }.following(settings)
    }

    /// The theme of the same terminal under other settings.
    pub fn following(self, settings: &Settings) -> Self {
        let depth = match settings.colour {
            ColourMode::Auto => self.native_depth,
            ColourMode::TrueColor => ColourDepth::True,
            ColourMode::Indexed => ColourDepth::Indexed,
            ColourMode::Basic => ColourDepth::Basic,
            ColourMode::None => ColourDepth::Mono,
        };
        Self { depth, ascii: settings.ascii || self.native_ascii, light: settings.light, ..self }
    }

    /// Whether there are enough colours to paint light into the background.
    pub(super) fn has_shades(self) -> bool {
        matches!(self.depth, ColourDepth::True | ColourDepth::Indexed)
    }

    /// Whether colours are rounded to xterm's 256.
    pub(super) fn is_indexed(self) -> bool {
        self.depth == ColourDepth::Indexed
    }

    /// Whether pictures can be painted in half blocks, two pixels to a cell.
    pub(super) fn has_pixels(self) -> bool {
        self.has_shades() && !self.ascii
    }

    /// The mine is dark on every theme.
    pub(super) fn dark(self) -> Self {
        Self { light: false, ..self }
    }

    pub(super) fn colour(self, rgb: Rgb) -> Color {
        match self.depth {
            ColourDepth::True => Color::Rgb(rgb.0, rgb.1, rgb.2),
            ColourDepth::Indexed => Color::Indexed(rgb.index()),
            ColourDepth::Basic | ColourDepth::Mono => Color::Reset,
        }
    }

    fn pick(self, (on_dark, on_light, basic_on_dark, basic_on_light): RoleColours) -> Color {
        match (self.depth, self.light) {
            (ColourDepth::Basic, false) => basic_on_dark,
            (ColourDepth::Basic, true) => basic_on_light,
            (_, light) => self.colour(Rgb::hex(if light { on_light } else { on_dark })),
        }
    }

    /// Every coloured mode paints its own background, so the terminal's does not matter.
    pub(super) fn background(self) -> Color {
        self.pick((0x131116, 0xf6efe0, Color::Black, Color::White))
    }

    pub(super) fn style(self, role: ColourRole) -> Style {
        let style = Style::new().fg(self.pick(role.shades()));
        if self.depth == ColourDepth::Mono && role == ColourRole::Faint {
            style.add_modifier(Modifier::DIM)
        } else {
            style
        }
    }

    /// Text in the background's colour, on a block of the role's.
    pub(super) fn chip(self, role: ColourRole) -> Style {
        match self.depth {
            ColourDepth::Mono => Style::new().add_modifier(Modifier::REVERSED | Modifier::BOLD),
            // Bold would turn black to grey.
            ColourDepth::Basic => Style::new().fg(self.background()).bg(self.pick(role.shades())),
            _ => Style::new().fg(self.background()).bg(self.pick(role.shades())).add_modifier(Modifier::BOLD),
        }
    }
}
