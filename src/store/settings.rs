//! Reading and saving the settings file.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::UserFiles;
use super::file::{self, Durability, FileError, unless_missing};

impl UserFiles {
    pub fn settings<T: DeserializeOwned + Default>(&self) -> Result<T, FileError> {
        Ok(unless_missing(file::read_toml(&self.settings_path()))?.unwrap_or_default())
    }

    pub fn save_settings(&self, settings: &impl Serialize) -> Result<(), FileError> {
        file::write_toml(&self.settings_path(), settings, Durability::PowerCut)
    }
}
