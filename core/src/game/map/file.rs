//! The keys of a map file. Each value is checked as it is read, so that an error has its line.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::limits::FORMAT_VERSION;
use super::{MapError, MapProblem};
use crate::game::keyword::{CaseInsensitiveEnum, keyword};
use crate::game::{EnemyKind, Lesson, Look, is_printable};
use crate::toml_reader::from_toml_text;

/// A map file's TOML, before its grid is checked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MapFile {
    #[serde(rename = "version")]
    _version: i64,
    pub name: BoundedText<32>,
    #[serde(default = "timber", deserialize_with = "keyword")]
    pub look: Look,
    #[serde(default = "BoundedNumber::of::<100>")]
    pub threat: BoundedNumber<400>,
    #[serde(default = "BoundedNumber::of::<100>")]
    pub burn: BoundedNumber<400>,
    pub elites: Option<Vec<EliteKind>>,
    #[serde(default = "yes")]
    pub boss: bool,
    #[serde(default = "BoundedNumber::of::<30>")]
    pub lift_seconds: BoundedNumber<600>,
    #[serde(default)]
    pub checkpoints: Vec<BoundedText<32>>,
    #[serde(default, rename = "sign")]
    pub signs: Vec<Spanned<MapHintSign>>,
    pub grid: Spanned<String>,
}

/// Text that the crew is shown when the cart has rolled `metres`. It may start an ambush or a lesson.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MapHintSign {
    pub metres: u16,
    pub text: BoundedText<160>,
    #[serde(default)]
    pub ambush: Vec<CaseInsensitiveEnum<EnemyKind>>,
    pub lesson: Option<CaseInsensitiveEnum<Lesson>>,
}

/// A map file of any format, read for its version alone.
#[derive(Deserialize)]
struct MapVersion {
    version: Spanned<i64>,
}

impl MapFile {
    pub fn read(text: &str) -> Result<Self, MapError> {
        // Check the version first, or a later format's new keys would be reported as misspellings.
        if let Ok(MapVersion { version }) = from_toml(text)
            && *version.get_ref() != FORMAT_VERSION
        {
            return Err(MapError::at_byte(text, version.span().start, MapProblem::Version(*version.get_ref())));
        }
        from_toml(text)
    }
}

fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T, MapError> {
    from_toml_text(text).map_err(|error| {
        let message = error.message().chars().map(|c| if is_printable(c) { c } else { '?' }).take(300).collect();
        MapError::at_byte(text, error.span().map_or(0, |span| span.start), MapProblem::Toml(message))
    })
}

fn timber() -> Look {
    Look::Timber
}

fn yes() -> bool {
    true
}

/// One printable line of up to `CHARS` characters.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct BoundedText<const CHARS: usize>(pub String);

impl<const CHARS: usize> TryFrom<String> for BoundedText<CHARS> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim();
        let fits = (1..=CHARS).contains(&text.chars().count()) && text.chars().all(is_printable);
        fits.then(|| Self(text.to_owned())).ok_or_else(|| format!("expected one line of 1 to {CHARS} characters"))
    }
}

/// A whole number from 0 to `MOST`.
#[derive(Deserialize)]
#[serde(try_from = "u32")]
pub struct BoundedNumber<const MOST: u32>(pub u32);

impl<const MOST: u32> BoundedNumber<MOST> {
    fn of<const VALUE: u32>() -> Self {
        Self(VALUE)
    }
}

impl<const MOST: u32> TryFrom<u32> for BoundedNumber<MOST> {
    type Error = String;

    fn try_from(value: u32) -> Result<Self, String> {
        (value <= MOST).then_some(Self(value)).ok_or_else(|| format!("expected 0 to {MOST}, not {value}"))
    }
}

/// An enemy kind that is known to be an elite.
#[derive(Deserialize)]
#[serde(try_from = "CaseInsensitiveEnum<EnemyKind>")]
pub struct EliteKind(pub EnemyKind);

impl TryFrom<CaseInsensitiveEnum<EnemyKind>> for EliteKind {
    type Error = String;

    fn try_from(CaseInsensitiveEnum(kind): CaseInsensitiveEnum<EnemyKind>) -> Result<Self, String> {
        EnemyKind::ELITES.contains(&kind).then_some(Self(kind)).ok_or_else(|| format!("a {kind} is not an elite"))
    }
}
