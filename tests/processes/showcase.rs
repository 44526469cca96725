//! The commands that start hosts and crews of their own.

use serde_json::Value;

use crate::rig::*;

#[test]
fn the_tour_recovers_from_a_cut_and_from_a_crash_of_its_host() {
    let mut pty = Pty::emberline(&Home::new(), &["tour"]);
    pty.shows("entered");
    for (fault, mended) in [("6", "after the cable went in"), ("9", "after the host was started again")] {
        pty.press(fault);
        pty.shows("Seat reserved");
        pty.press("0");
        pty.shows(mended);
        pty.shows("While you were gone");
    }
    pty.shows("Your view has matched");
    pty.press("\x03");
    assert_eq!(pty.ends_restored(), 0);
}

#[test]
fn a_quick_bench_reports_its_figures_as_json() {
    let home = Home::new();
    let mut bench = Process::start(home.command(&["bench", "storm", "bandwidth", "--quick", "--json"]));
    assert_eq!(bench.exit(), Some(0));
    let report: Value = serde_json::from_str(&bench.out.text()).unwrap();
    let figures = report["figures"].as_array().unwrap();
    let value = |id: &str| figures.iter().find(|figure| figure["id"] == id).and_then(|figure| figure["value"].as_f64());
    assert_eq!(value("storm_lost"), Some(0.0));
    assert!(value("storm_worst") > Some(0.0) && value("crowd_down") > Some(0.0), "{report}");
}
