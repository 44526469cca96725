//! Parsers for the values that several commands take.

use std::ffi::OsStr;
use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use strum::IntoEnumIterator;

use super::AppError;
use crate::net::Address;
use crate::protocol::{Name, Password};

/// It must fit in a hello.
const MAX_PASSWORD_BYTES: usize = 1_024;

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

/// Unlike clap's own parsers it does not repeat a bad value, which may be most of an invite.
#[derive(Clone)]
pub struct AddressParser;

impl TypedValueParser for AddressParser {
    type Value = Address;

    fn parse_ref(&self, command: &clap::Command, _: Option<&clap::Arg>, text: &OsStr) -> Result<Address, clap::Error> {
        text.to_string_lossy().parse().map_err(|error| command.clone().error(ErrorKind::ValueValidation, error))
    }
}
