//! Guards the table in `docs/architecture.md`: who may use whom, and who may touch the outside world.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const MAY_USE: [(&str, &[&str]); 9] = [
    ("game", &[]),
    ("protocol", &["game"]),
    ("host", &["protocol", "game"]),
    ("client", &["protocol", "game"]),
    ("ui", &["client", "protocol", "game"]),
    ("net", &["protocol"]),
    ("store", &["host", "client", "protocol", "game"]),
    ("playtest", &["store", "ui", "host", "client", "protocol", "game"]),
    ("app", &["playtest", "store", "net", "ui", "host", "client", "protocol", "game"]),
];

const PURE: [&str; 5] = ["game", "protocol", "host", "client", "ui"];

/// Sockets, files, clocks, tasks and the system's randomness, which is also what orders a `HashMap`.
const IMPURE: [&str; 19] = [
    "UdpSocket",
    "TcpStream",
    "TcpListener",
    "fs",
    "env",
    "stdin",
    "stdout",
    "println",
    "eprintln",
    "Instant",
    "SystemTime",
    "thread",
    "tokio",
    "quinn",
    "rusqlite",
    "getrandom",
    "OsRng",
    "HashMap",
    "HashSet",
];

/// Each file's code, without comments, strings and tests.
fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.file_stem().is_some_and(|stem| stem == "tests") {
            continue;
        } else if path.is_dir() {
            found.extend(sources(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let outside_strings =
                lines.flat_map(|line| line.split("//").take(1)).flat_map(|code| code.split('"').step_by(2));
            found.push((path, outside_strings.collect::<Vec<_>>().join("\n")));
        }
    }
    found
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first name after each `crate::`, or every name in a group after it.
fn modules_named(code: &str) -> BTreeSet<&str> {
    let paths = code.split("crate::").skip(1);
    let names = paths.flat_map(|path| {
        words(path.split(';').next().unwrap_or(path)).take(if path.starts_with('{') { usize::MAX } else { 1 })
    });
    names.filter(|name| MAY_USE.iter().any(|(module, _)| module == name)).collect()
}

fn src() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

#[test]
fn the_table_covers_every_module() {
    let entries = fs::read_dir(src()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let modules: BTreeSet<_> = entries.filter(|name| name != "lib.rs" && name != "main.rs").collect();
    assert_eq!(modules, MAY_USE.iter().map(|(module, _)| module.to_string()).collect());
}

#[test]
fn modules_use_only_what_the_table_allows() {
    for (module, allowed) in MAY_USE {
        for (path, code) in sources(&src().join(module)) {
            for used in modules_named(&code) {
                assert!(used == module || allowed.contains(&used), "{} uses {used}", path.display());
            }
        }
    }
}

#[test]
fn the_core_never_touches_the_outside_world() {
    for (path, code) in PURE.iter().flat_map(|module| sources(&src().join(module))) {
        let impure: Vec<_> = words(&code).filter(|word| IMPURE.contains(word)).collect();
        assert!(impure.is_empty(), "{} uses {impure:?}", path.display());
    }
}

#[test]
fn the_rules_use_no_floating_point() {
    for (path, code) in sources(&src().join("game")) {
        assert!(!words(&code).any(|word| matches!(word, "f32" | "f64")), "{} uses floats", path.display());
    }
}

#[test]
fn imports_are_found_however_they_are_written() {
    let code = "use crate::host::Host; use crate::{net::Link, ui}; fn f() { crate::store::open(game); }";
    assert_eq!(modules_named(code), ["host", "net", "store", "ui"].into());
}
