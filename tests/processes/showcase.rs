//! The commands that start hosts and bots of their own.

use serde_json::Value;

use crate::rig::*;

#[test]
fn the_tour_recovers_from_a_cut_and_from_a_crash_of_its_host() {
    let mut pty = Pty::emberline(&Home::new(), &["tour"]);
    pty.shows("entered");
    for (fault, recovery) in [("6", "after the cable went in"), ("9", "after the host was started again")] {
        pty.press(fault);
        pty.shows("Seat reserved");
        pty.press("0");
        pty.shows(recovery);
        pty.shows("While you were gone");
        if fault == "6" {
            pty.shows("Press Backspace to watch");
            pty.press("\x7f");
            pty.shows("You then");
            pty.press("f");
        }
    }
    pty.shows("Your view has matched");
    pty.press("\x03");
    assert_eq!(pty.ends_restored(), 0);
}

/// Runs one part of the benchmark, and returns a way to look up its figures by id.
fn quick_bench(part: &str) -> impl Fn(&str) -> f64 {
    let home = Home::new();
    let mut bench = Process::start(home.command(&["bench", part, "--quick", "--json"]));
    assert_eq!(bench.exit(), Some(0));
    let report: Value = serde_json::from_str(&bench.out.text()).unwrap();
    move |id| {
        let figure = report["figures"].as_array().unwrap().iter().find(|figure| figure["id"] == id);
        figure.and_then(|figure| figure["value"].as_f64()).unwrap_or_else(|| panic!("no {id} in {report}"))
    }
}

#[test]
fn the_storm_loses_no_seat_while_its_worlds_run() {
    let figure = quick_bench("storm");
    assert_eq!(figure("storm_lost"), 0.0);
    assert!(figure("storm_worst") > 0.0);
    // A world that everyone has left stops after 0.75 s.
    assert!(figure("storm_played") > 1.5);
}

#[test]
fn an_outage_of_the_host_loses_no_seat() {
    let figure = quick_bench("host_outage");
    assert_eq!(figure("host_outage_lost"), 0.0);
    assert!(figure("host_outage_worst") > 0.0);
}

#[test]
fn the_bandwidth_bench_reports_the_crowd_that_it_saw() {
    let figure = quick_bench("bandwidth");
    assert!(figure("crowd_down") > 0.0 && figure("crowd_in_view") > 50.0 && figure("crowd_moving") > 10.0);
    assert!(figure("descent_down") > 0.0 && figure("descent_down_busiest") >= figure("descent_down"));
}
