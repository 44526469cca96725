//! Reading and saving the settings file, which people also edit by hand and keep among their dotfiles.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use toml_edit::{DocumentMut, Item, RawString, Table, Value};

use super::UserFiles;
use super::file::{self, FileError, FileProblem, unless_empty};

const BOM: &str = "\u{feff}";
/// A setting's name, and another under which a file may have it.
const SPELLINGS: [(&str, &str); 1] = [("colour", "color")];
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

impl UserFiles {
    pub fn settings<T: DeserializeOwned + Default>(&self) -> Result<T, FileError> {
        Ok(unless_empty(file::read_toml(&self.settings_path()))?.unwrap_or_default())
    }

    /// Writes only the top-level values that differ between `before` and `after`. The rest of the file stays as it is,
    /// with any edits made since it was read. A new file gets every setting, to show what can be changed.
    pub fn save_settings<T: Serialize>(&self, before: &T, after: &T) -> Result<(), FileError> {
        let path = self.settings_path();
        let old = unless_empty(file::read_unless_blank(&path))?;
        if let Some(old) = &old {
            file::parse_toml::<IgnoredAny>(old).map_err(|problem| problem.at(&path))?;
        }
        let save = || {
            let text = |settings| toml::to_string(settings).map_err(io::Error::other);
            let new = match &old {
                Some(old) => edited(old, &text(before)?, &text(after)?).map_err(io::Error::other)?,
                None => text(after)?,
            };
            if old.as_ref() == Some(&new) { Ok(()) } else { replace(&link_target(&path), &new) }
        };
        save().map_err(|error| FileProblem::Write(error).at(&path))
    }
}

fn edited(old: &str, before: &str, after: &str) -> Result<String, toml_edit::TomlError> {
    if before == after {
        return Ok(old.to_owned());
    }
    let mut document: DocumentMut = old.trim_start_matches(BOM).parse()?;
    let (before, after): (DocumentMut, DocumentMut) = (before.parse()?, after.parse()?);
    // Comments in a file with no values belong above the first that is added.
    let heading = if document.is_empty() { document.to_string() } else { String::new() };
    if !heading.is_empty() {
        document = DocumentMut::new();
    }
    for (name, _) in before.iter().chain(after.iter().filter(|(name, _)| !before.contains_key(name))) {
        let [was, is] = [&before, &after].map(|settings| settings.get(name).and_then(Item::as_value));
        let other = SPELLINGS.iter().find(|&&(usual, other)| usual == name && document.contains_key(other));
        let name = other.map_or(name, |&(_, other)| other);
        match (was, is) {
            _ if was.map(Value::to_string) == is.map(Value::to_string) => {}
            (_, Some(value)) => set(&mut document, name, value),
            (Some(value), None) => unset(&mut document, name, value),
            (None, None) => {}
        }
    }
    // toml_edit ends every line with LF.
    let gap = if heading.is_empty() || heading.ends_with('\n') { "" } else { "\n" };
    let new = format!("{}{heading}{gap}{document}", if old.starts_with(BOM) { BOM } else { "" }).replace("\r\n", "\n");
    Ok(if old.contains("\r\n") { new.replace('\n', "\r\n") } else { new })
}

/// Keeps the comments above the line and at its end.
fn set(table: &mut Table, name: &str, value: &Value) {
    match table.get_mut(name).and_then(Item::as_value_mut) {
        Some(old) => {
            let comments = old.decor().clone();
            *old = value.clone();
            *old.decor_mut() = comments;
        }
        None => table[name] = value.clone().into(),
    }
}

/// A line that has comments is commented out and not removed, so that they stay.
fn unset(table: &mut Table, name: &str, last_value: &Value) {
    // The file's own spelling of the value could span several lines.
    set(table, name, last_value);
    let Some((mut key, item)) = table.get_key_value_mut(name) else { return };
    let text = |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or_default().to_owned();
    let (above, beside) = (text(key.leaf_decor().prefix()), text(item.as_value().and_then(|it| it.decor().suffix())));
    if above.contains('#') || beside.contains('#') {
        key.leaf_decor_mut().set_prefix(above + "# ");
    } else {
        table.remove(name);
    }
}

/// Where symbolic links lead, even if no file is there yet.
fn link_target(path: &Path) -> PathBuf {
    let next = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS).last().unwrap_or_default()
}

/// Whole or not at all, with the old file's permissions.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let permissions = path.metadata().map(|old| old.permissions()).ok();
    if permissions.as_ref().is_some_and(|old| old.readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    let draft = file::draft(path, text.as_bytes())?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.persist(path)?;
    file::sync_name(path);
    Ok(())
}
