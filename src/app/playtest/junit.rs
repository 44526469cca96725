//! A report in the JUnit XML that CI servers read.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::app::AppError;
use crate::protocol::escape_controls;
use crate::store::FileProblem;

pub struct JunitFile {
    path: PathBuf,
    file: File,
}

pub struct JunitCase {
    /// CI servers group cases by it.
    pub class: String,
    pub name: String,
    pub took: Duration,
    pub result: JunitResult,
    pub output: String,
}

pub enum JunitResult {
    Passed,
    Failed { message: String, details: String },
}

impl JunitFile {
    /// Call it before playing, so that a bad path is reported at once and no older report is left.
    pub fn create(path: &Path) -> Result<Self, AppError> {
        // As in `--junit first.toml second.toml`, where the report's name was forgotten.
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            return Err(AppError::bad_file(path, "--junit would overwrite this; give it a name such as report.xml"));
        }
        let file = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| File::create(path));
        Ok(Self { path: path.to_owned(), file: file.map_err(|error| FileProblem::Write(error).at(path))? })
    }

    pub fn write(mut self, cases: &[JunitCase]) -> Result<(), AppError> {
        Ok(self.file.write_all(document(cases).as_bytes()).map_err(|error| FileProblem::Write(error).at(&self.path))?)
    }
}

fn document(cases: &[JunitCase]) -> String {
    let failures = cases.iter().filter(|case| matches!(case.result, JunitResult::Failed { .. })).count();
    let (tests, seconds) = (cases.len(), cases.iter().map(|case| case.took).sum::<Duration>().as_secs_f64());
    let totals = format!(r#"tests="{tests}" failures="{failures}" errors="0" skipped="0" time="{seconds:.3}""#);
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  \
         <testsuite name=\"emberline playtest\" {totals}>\n"
    );
    for JunitCase { class, name, took, result, output } in cases {
        let (class, name, seconds) = (escaped(class), escaped(name), took.as_secs_f64());
        xml += &format!("    <testcase classname=\"{class}\" name=\"{name}\" time=\"{seconds:.3}\">\n");
        match result {
            JunitResult::Passed => {}
            JunitResult::Failed { message, details } => {
                xml += &format!("      <failure message=\"{}\">{}</failure>\n", escaped(message), escaped(details));
            }
        }
        if !output.is_empty() {
            xml += &format!("      <system-out>{}</system-out>\n", escaped(output));
        }
        xml += "    </testcase>\n";
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

/// XML cannot hold most control characters, or U+FFFE and U+FFFF, even as references.
fn escaped(text: &str) -> String {
    let text = escape_controls(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
