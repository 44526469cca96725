use std::collections::BTreeMap;

use serde::Deserialize;

use super::*;

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    number: u8,
    word: Option<Spanned<String>>,
    points: Vec<Spanned<Point>>,
    orders: Vec<Order>,
    counts: BTreeMap<Order, f64>,
    any: Option<toml::Value>,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Point {
    x: i8,
    y: i8,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Order {
    Stop,
    Say(String),
    Go(u8, u8),
    Wait { seconds: u8 },
}

fn line(text: &str, span: Option<Range<usize>>) -> usize {
    text[..span.unwrap().start].matches('\n').count()
}

#[test]
fn a_file_is_read_as_toml_reads_it() {
    let text = r#"
        number = 0x10
        word = "a\tb"
        points = [{ x = 1, y = -2, extra = [1] }, [3, 4]]
        orders = ["stop", { stop = {} }, { stop = [] }, { say = "hi" }, { go = [1, 2] }, { wait.seconds = 3 }]
        counts = { stop = 2 }
        any = [2030-01-02, { a = true }]"#;
    // Equality leaves the spans out.
    assert_eq!(
        format!("{:?}", from_toml_text::<File>(text).unwrap()),
        format!("{:?}", toml::from_str::<File>(text).unwrap())
    );
}

#[test]
fn a_fault_is_found_where_toml_finds_it() {
    let faults = ["number = 300", "number = 'a'", "nmber = 1", "word = 1", "points = 1", "points = [\n{ x = 1 }]"];
    let more = ["points = [\n'a']", "orders = [\n'run']", "counts = { run = 1 }", "counts = [1]", "number ="];
    for text in faults.iter().chain(&more).map(|fault| format!("\n\n{fault}")) {
        let (ours, theirs) = (from_toml_text::<File>(&text).unwrap_err(), toml::from_str::<File>(&text).unwrap_err());
        assert_eq!((ours.message(), line(&text, ours.span())), (theirs.message(), line(&text, theirs.span())));
    }
}

#[test]
fn a_variant_in_the_wrong_form_is_explained() {
    for (order, message) in [
        ("1", "invalid type: integer `1`, expected a name in quotes, or a table with one key"),
        ("{ stop = {}, say = 'a' }", "invalid length 2, expected a table with one key"),
        ("{ stop = 1 }", "invalid type: integer `1`, expected a table"),
        ("'say'", "invalid type: a name alone, expected a table that gives it a value"),
        ("{ wait = { seconds = 1, hours = 1 } }", "unknown field `hours`, expected `seconds`"),
    ] {
        let text = format!("orders = [\n{order}]");
        let error = from_toml_text::<File>(&text).unwrap_err();
        assert_eq!((error.message(), line(&text, error.span())), (message, 1));
    }
}
