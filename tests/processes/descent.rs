//! The Descent through a real host, as a script sees and plays it.

use serde_json::json;

use crate::rig::*;

#[test]
fn a_script_sets_up_a_descent_and_plays_it() {
    let host = Host::start(&[]);
    let mut ana = Bot::start(&Home::new(), host.addr(), "Ana", &[]);
    ana.frame();
    ana.order(json!({"type": "difficulty", "difficulty": "hard"}));
    ana.order(json!({"type": "bots", "count": 2}));
    ana.order(json!({"type": "peril", "level": 1}));
    let settings = json!({"mode": "descent", "difficulty": "easy", "bots": 2, "peril": 1, "cart": "hauler",
        "daily": false, "private": false});
    wait_until("the settings, with the difficulty that the host fixed", || ana.view()["lobby"]["settings"] == settings);

    ana.order(json!({"type": "ready"}));
    ana.told("entered");
    wait_until("the fire to be stoked", || {
        ana.order(json!({"type": "throttle", "to": "stoked"}));
        ana.view()["descent"]["mine"]["throttle"] == "stoked"
    });
    wait_until("a dodge", || {
        ana.order(json!({"type": "dodge"}));
        ana.view()["heroes"][0]["build"]["dodge_ready_at"].as_u64() > Some(0)
    });
    let status = host.status();
    assert_eq!([&status["mode"], &status["peril"], &status["seed"]], [&json!("descent"), &json!(1), &json!("1")]);
}

#[test]
fn a_campaign_takes_the_same_orders() {
    let host = Host::start(&["--mode", "campaign", "--peril", "1", "--autostart", "1"]);
    let mut ana = Bot::playing(host.addr(), "Ana");
    assert_eq!((&ana.view()["mode"], &ana.view()["descent"]["mine"]["peril"]), (&json!("campaign"), &json!(1)));
    ana.order(json!({"type": "throttle", "to": "banked"}));
    wait_until("the fire is banked", || ana.view()["descent"]["mine"]["throttle"] == "banked");
}
