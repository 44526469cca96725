//! Saving the settings page into a file that its owner has edited.

use std::fs;

use emberline::protocol::Name;
use emberline::store::UserFiles;
use emberline::ui::{ColourMode, Settings};

/// The file's text after `change`, which must then read back.
fn saved(text: &str, change: impl FnOnce(&mut Settings)) -> String {
    let folder = tempfile::tempdir().unwrap();
    let home = UserFiles::at(folder.path());
    fs::write(home.settings_path(), text).unwrap();
    let before: Settings = home.settings().unwrap();
    let mut after = before.clone();
    change(&mut after);
    home.save_settings(&before, &after).unwrap();
    assert_eq!(home.settings::<Settings>().unwrap(), after);
    fs::read_to_string(home.settings_path()).unwrap()
}

#[test]
fn only_the_changed_values_are_rewritten() {
    let text = "# Mine\nmouse = false\ncolor  =  16 # eyes\n\n# Thumbs\n[keys]\nfollow = 'X'\n";
    let expected = "# Mine\nmouse = false\ncolor  =  \"none\" # eyes\nlight = true\n\n# Thumbs\n[keys]\nfollow = 'X'\n";
    let change = |settings: &mut Settings| (settings.colour, settings.light) = (ColourMode::None, true);
    assert_eq!(saved(text, change), expected);
    let as_notepad = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(saved(&as_notepad(text), change), as_notepad(expected));
    assert_eq!(saved(text, |_| {}), text);
    assert_eq!(saved("# Nothing yet", |settings| settings.ascii = true), "# Nothing yet\nascii = true\n");
}

#[test]
fn a_cleared_value_leaves_its_comments() {
    let clear = |settings: &mut Settings| settings.name = None;
    assert_eq!(saved("name = 'Ana'\nlight = true\n", clear), "light = true\n");
    assert_eq!(saved("# Mine\nname = \"\"\"\nAna\"\"\" # short\n", clear), "# Mine\n# name = \"Ana\" # short\n");
}

#[test]
fn edits_made_while_the_menu_was_open_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let home = UserFiles::at(folder.path());
    let named = Settings { name: Some(Name::new("Ana")), ..Settings::default() };
    fs::write(home.settings_path(), "later = 1\nlight = true\n").unwrap();
    home.save_settings(&Settings::default(), &named).unwrap();
    assert_eq!(fs::read_to_string(home.settings_path()).unwrap(), "later = 1\nlight = true\nname = \"Ana\"\n");

    fs::write(home.settings_path(), "\nlight = ").unwrap();
    assert!(home.save_settings(&Settings::default(), &named).unwrap_err().to_string().contains("line 2"));
    assert_eq!(fs::read_to_string(home.settings_path()).unwrap(), "\nlight = ");
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (home, target) = (UserFiles::at(folder.path()), folder.path().join("dotfiles/emberline.toml"));
    symlink("dotfiles/emberline.toml", home.settings_path()).unwrap();
    let (plain, light) = (Settings::default(), Settings { light: true, ..Settings::default() });
    home.save_settings(&plain, &plain).unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o664)).unwrap();
    home.save_settings(&plain, &light).unwrap();
    assert!(home.settings_path().is_symlink() && fs::read_to_string(&target).unwrap().contains("light = true"));
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o664);

    fs::set_permissions(&target, fs::Permissions::from_mode(0o444)).unwrap();
    assert!(home.save_settings(&light, &plain).unwrap_err().to_string().contains("read-only"));
}
