//! The files that the docs show are ones that the program accepts.

use emberline::game::Map;
use emberline::playtest::Scenario;

fn first_example(page: &str) -> &str {
    page.split("```toml").nth(1).and_then(|rest| rest.split("```").next()).expect("the page has an example")
}

#[test]
fn the_example_map_is_sound() {
    Map::parse(first_example(include_str!("../docs/maps.md"))).unwrap();
}

#[test]
fn the_example_scenario_passes() {
    let text = first_example(include_str!("../docs/playtests.md"));
    if let Some(failure) = Scenario::read(text, |name| Err(format!("no map {name}"))).unwrap().play().failure {
        panic!("{failure}");
    }
}
