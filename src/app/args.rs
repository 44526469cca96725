//! Parsers for the values that several commands take.

use std::ffi::OsStr;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser, ValueParser};
use clap::error::ErrorKind;
use strum::IntoEnumIterator;

use super::AppError;
use crate::net::Address;
use crate::protocol::{Name, Password};

/// It must fit in a hello.
const MAX_PASSWORD_BYTES: usize = 1_024;

/// A leading `~` means the home folder. No shell expands it in a file, or in `--flag=~/x`.
pub fn expand_home(path: PathBuf) -> Result<PathBuf, AppError> {
    let Ok(rest) = path.strip_prefix("~") else { return Ok(path) };
    let home = std::env::home_dir().filter(|home| home.is_absolute());
    home.map(|home| home.join(rest))
        .ok_or_else(|| AppError::bad_file(&path, "this user has no home folder; write the path in full"))
}

/// A path that is written in `file`, and so is relative to that file's folder.
pub fn path_in_file(file: &Path, written: impl Into<PathBuf>) -> Result<PathBuf, AppError> {
    Ok(file.parent().unwrap_or(Path::new("")).join(expand_home(written.into())?))
}

/// Applies [`expand_home`] to every path that the command and its subcommands take.
pub fn with_home_in_paths(command: clap::Command) -> clap::Command {
    command.mut_subcommands(with_home_in_paths).mut_args(|arg| {
        let takes_path = arg.get_value_parser().type_id() == ValueParser::path_buf().type_id();
        if takes_path { arg.value_parser(PathBufValueParser::new().try_map(expand_home)) } else { arg }
    })
}

pub fn read_password(path: &Path) -> Result<Password, AppError> {
    let password = Password::new(&crate::store::read_text(path)?);
    match password.reveal() {
        text if (1..=MAX_PASSWORD_BYTES).contains(&text.len()) && !text.contains(['\r', '\n']) => Ok(password),
        _ => Err(AppError::bad_file(
            path,
            format!(
                "a password file holds one line of 1 to {MAX_PASSWORD_BYTES} bytes; check that it is the right file"
            ),
        )),
    }
}

pub fn player_name(text: &str) -> Result<Name, &'static str> {
    Some(Name::new(text)).filter(|name| !name.is_empty()).ok_or("a name needs at least one visible character")
}

/// One of an enum's names, which the help and the completions then list.
pub fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = strum::ParseError> + Display + IntoEnumIterator + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::iter().map(|choice| &*choice.to_string().leak())).try_map(|word| word.parse::<T>())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum OnOrOff {
    On,
    Off,
}

/// Unlike clap's own parsers it does not repeat a bad value, which may be most of an invite.
#[derive(Clone)]
pub struct AddressParser;

impl TypedValueParser for AddressParser {
    type Value = Address;

    fn parse_ref(&self, command: &clap::Command, _: Option<&clap::Arg>, text: &OsStr) -> Result<Address, clap::Error> {
        text.to_string_lossy().parse().map_err(|error| command.clone().error(ErrorKind::ValueValidation, error))
    }
}
