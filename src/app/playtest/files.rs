//! Finding and reading the scenarios that the command names, with their maps and traces.

use std::cell::RefCell;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::app::AppError;
use crate::app::args::path_in_file;
use crate::app::map_check::find_map;
use crate::app::trace_file::read_trace;
use crate::playtest::Scenario;
use crate::store::{self, FileProblem};

pub struct NamedScenario {
    pub file: PathBuf,
    pub scenario: Scenario,
}

struct ScenarioReader {
    allows_commands: bool,
    /// The map files that scenarios have named. In a folder they lie among the scenarios.
    maps: RefCell<Vec<PathBuf>>,
}

/// Reports every bad file at once, and before any is played.
pub fn read_all(paths: &[PathBuf], allows_commands: bool) -> Result<Vec<NamedScenario>, AppError> {
    let reader = ScenarioReader { allows_commands, maps: RefCell::default() };
    let (mut scenarios, mut faults) = (Vec::new(), Vec::new());
    for path in paths {
        let files = if path.is_dir() { files_in_folder(path) } else { Ok(vec![path.clone()]) };
        for file in files.map_err(|fault| faults.push((None, fault))).into_iter().flatten() {
            match reader.read(&file) {
                Ok(scenario) => scenarios.push(NamedScenario { file, scenario }),
                Err(fault) => faults.push((file.canonicalize().ok().filter(|_| file != *path), fault)),
            }
        }
    }
    faults.retain(|(found, _)| found.as_ref().is_none_or(|file| !reader.maps.borrow().contains(file)));
    AppError::if_any(&faults.into_iter().map(|(_, fault)| fault).collect::<Vec<_>>()).map(|()| scenarios)
}

fn files_in_folder(folder: &Path) -> Result<Vec<PathBuf>, AppError> {
    let mut files = Vec::new();
    add_toml_files(folder, &mut files)?;
    files.sort();
    if files.is_empty() { Err(AppError::bad_file(folder, "this folder has no .toml file in it")) } else { Ok(files) }
}

/// Passes over hidden entries, and follows no link to a folder.
fn add_toml_files(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), AppError> {
    let unreadable = |error: io::Error| FileProblem::Read(error).at(folder);
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let path = entry.path();
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        } else if entry.file_type().map_err(unreadable)?.is_dir() {
            add_toml_files(&path, files)?;
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            files.push(path);
        }
    }
    Ok(())
}

impl ScenarioReader {
    fn read(&self, file: &Path) -> Result<Scenario, AppError> {
        let map = |name: &str| {
            let path = path_in_file(file, name)?;
            self.maps.borrow_mut().extend(path.canonicalize());
            find_map(&path)
        };
        let mut scenario =
            Scenario::read(&store::read_text(file)?, |name| map(name).map_err(|error| error.to_string()))
                .map_err(|error| AppError::bad_file(file, error))?;
        let trace = |name: &str| read_trace(&path_in_file(file, name)?);
        scenario
            .load_traces(&|name| trace(name).map_err(|error| error.to_string()))
            .map_err(|error| AppError::bad_file(file, error))?;
        let commands: Vec<_> = scenario.commands().iter().map(|words| format!("{words:?}")).collect();
        if self.allows_commands {
            let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
            scenario.program_folder = Some(folder.unwrap_or(Path::new(".")).to_owned());
        } else if !commands.is_empty() {
            let commands = commands.join(" and ");
            let advice = "if you trust that, add --allow-commands";
            return Err(AppError::bad_file(file, format!("this scenario would run {commands} as you; {advice}")));
        }
        Ok(scenario)
    }
}
