//! The settings file, and the theme that follows from it and the environment.

use emberline::game::Class;
use emberline::ui::{ColourMode, MovementStyle, PlayScreen, PlayerRole, Settings, Theme};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;

use crate::catalogue::{lines, screens};
use crate::scenes::{NOW, fight};

fn refusal(text: &str) -> String {
    toml::from_str::<Settings>(text).unwrap_err().to_string()
}

#[test]
fn saved_settings_read_back_the_same() {
    for colour in [ColourMode::Auto, ColourMode::TrueColor, ColourMode::Indexed, ColourMode::Basic, ColourMode::None] {
        let settings = Settings { colour, class: Some(Class::Tender), ..Settings::default() };
        assert_eq!(toml::from_str(&toml::to_string(&settings).unwrap()), Ok(settings));
    }
}

#[test]
fn settings_may_be_written_loosely() {
    let loose = "\u{feff}color = 256\r\nmovement = ' STEP '\r\n[keys]\r\nStop = ['X', ' ']\r\nitem1 = 7\r\n";
    let clean = "colour = '256'\nmovement = 'step'\n[keys]\nstop = ['x', 'space']\nitem1 = ['7']";
    let settings: Settings = toml::from_str(loose).unwrap();
    assert_eq!((settings.colour, settings.movement), (ColourMode::Indexed, MovementStyle::Step));
    assert_eq!(toml::from_str(clean), Ok(settings));
}

#[test]
fn a_file_that_already_uses_a_newer_commands_key_keeps_it() {
    let settings: Settings = toml::from_str("[keys]\nfollow = 'x'\nup = ['i', '+']").unwrap();
    let written = toml::to_string(&settings).unwrap();
    for line in [r#"follow = ["x"]"#, r#"dodge = [";"]"#, r#"pick = ["`"]"#, r#"stoke = ["=", "]"]"#] {
        assert!(written.contains(line), "{line} in {written}");
    }
    assert!(refusal("[keys]\ndodge = 'f'").contains("F is bound to both follow and dodge"));
}

#[test]
fn a_bad_setting_is_refused_with_its_cause() {
    assert!(refusal("version = 2").contains("update Emberline"));
    assert!(refusal("mose = true").contains("unknown field `mose`"));
    assert!(refusal("colour = 'lots'").contains("auto, truecolor, 256, 16, none"));
    assert!(refusal("[keys]\nstop = 'w'").contains("W is bound to both up and stop"));
    assert!(refusal("[keys]\nstop = 'esc'").contains("cannot be rebound"));
    assert!(refusal("[keys]\nstop = 'spacebar'").contains("\"spacebar\" is not a key"));
    assert!(refusal("[keys]\njump = 'z'").contains("\"jump\" is not one of"));
}

#[test]
fn the_environment_chooses_colours_and_symbols_unless_the_settings_do() {
    let first_symbol = |settings: Settings, env: &[(&str, &str)]| {
        let theme = Theme::choose(&settings, |name| env.iter().find(|var| var.0 == name).map(|var| var.1.to_owned()));
        let area = Rect::new(0, 0, 80, 24);
        let mut buffer = Buffer::empty(area);
        PlayScreen::new(settings, theme, PlayerRole::Guest).draw(&mut buffer, area, &fight(), NOW);
        buffer[(1, 0)].clone()
    };
    let under = |env| first_symbol(Settings::default(), env);
    assert!(matches!(under(&[("TERM", "xterm"), ("COLORTERM", "truecolor")]).fg, Color::Rgb(..)));
    assert!(matches!(under(&[("TERM", "tmux-256color"), ("NO_COLOR", "")]).fg, Color::Indexed(_)));
    assert_eq!(under(&[("TERM", "linux")]).fg, Color::LightYellow);
    assert_eq!(under(&[("COLORTERM", "truecolor"), ("NO_COLOR", "1")]).fg, Color::Reset);
    assert_eq!(under(&[("LANG", "en_GB.UTF-8")]).symbol(), "◆");
    assert_eq!(under(&[("LANG", "en_GB.UTF-8"), ("LC_ALL", "C")]).symbol(), "*");
    let basic = Settings { colour: ColourMode::Basic, ..Settings::default() };
    assert_eq!(first_symbol(basic, &[("NO_COLOR", "1")]).fg, Color::LightYellow);
}

#[test]
fn the_linux_console_and_a_vt100_get_only_the_symbols_that_they_have() {
    const CODE_PAGE_437: &str = "¬─═╪▄│▌├┤╬╔╦╗╚╩╝█▓■▒░·▀•→←▲↑▼↓≈┌┐└┘♦►";
    for (term, symbols) in [("linux", CODE_PAGE_437), ("vt100", "")] {
        let theme = Theme::choose(&Settings::default(), |name| (name == "TERM").then(|| term.to_owned()));
        // The others show what players typed, in their own scripts.
        let own_symbols =
            screens().into_iter().filter(|(name, _)| !name.contains("crowded") && *name != "other_layout");
        for (name, screen) in own_symbols {
            for (width, height) in [(80, 24), (160, 50)] {
                let text = lines(&screen.draw_in(theme, &Settings::default(), width, height)).concat();
                let missing: String = text.chars().filter(|&c| !c.is_ascii() && !symbols.contains(c)).collect();
                assert_eq!(missing, "", "{name} on {term}");
            }
        }
    }
}
