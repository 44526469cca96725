//! `docs/bot.md` is true: its names are the program's own, and real lines have the shapes that it gives.

mod schema;

use std::collections::BTreeSet;

use emberline::client::{CloseReason, OutageCause};
use emberline::script::{OrderReader, ScriptLine};
use emberline::{game, protocol};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use strum::VariantNames;

use self::schema::Schema;
use crate::rig::Home;

const PAGE: &str = include_str!("../../../docs/bot.md");

/// What tells each alternative of a type from the others: its word, its tag, or its only key.
fn documented(schema: &Schema, name: &str) -> BTreeSet<String> {
    let label = |sample: &Value| match sample.get("type").or(sample.get("kind")).unwrap_or(sample) {
        Value::Object(fields) => fields.keys().next().unwrap().clone(),
        word => word.as_str().unwrap().to_owned(),
    };
    schema.samples(&schema.0[name]).iter().map(label).collect()
}

/// Serde answers an unknown name with all that it knows, each in backticks.
fn choices(error: &str) -> Option<BTreeSet<String>> {
    Some(error.strip_prefix("unknown variant `?`")?.split('`').skip(1).step_by(2).map(str::to_owned).collect())
}

/// Each documented value is read and written back unchanged, so no field is missing or made up.
fn assert_fields<T: Serialize + DeserializeOwned>(schema: &Schema, name: &str) {
    for mut sample in schema.samples(&schema.0[name]) {
        let read = T::deserialize(&sample).unwrap_or_else(|error| panic!("{name}: {error}: {sample}"));
        // A sample's lists hold one item three times, and this one is a set.
        if let Some(Value::Array(deeds)) = sample.get_mut("opened") {
            deeds.dedup();
        }
        assert_eq!(json!(read), sample, "{name}");
    }
}

fn assert_enum<T: Serialize + DeserializeOwned>(schema: &Schema, name: &str) {
    assert_fields::<T>(schema, name);
    let known =
        [json!("?"), json!({"kind": "?"})].iter().find_map(|odd| choices(&T::deserialize(odd).err()?.to_string()));
    // A name that is read as another is one that old files hold.
    let is_current = |word: &String| T::deserialize(json!(word)).ok().is_none_or(|read| json!(read) == json!(word));
    let known = known.map(|known| known.into_iter().filter(is_current).collect());
    assert_eq!(Some(documented(schema, name)), known, "{name}");
}

macro_rules! assert_enums {
    ($schema:expr, $module:ident: $($name:ident),*) => { $(assert_enum::<$module::$name>($schema, stringify!($name));)* };
}

fn words<'a>(lists: impl IntoIterator<Item = &'a [&'a str]>) -> BTreeSet<String> {
    lists.into_iter().flatten().map(|&word| word.to_owned()).collect()
}

#[test]
fn the_reference_has_every_name_and_no_other() {
    let schema = &Schema::of_page(PAGE);
    assert_enums!(schema, game: Activity, Advice, Class, Control, DamageOrigin, DamageSource, Difficulty, Dir, Effect);
    assert_enums!(schema, game: EliteTrait, EnemyKind, EnemyStatus, Fitting, FixtureKind, FlashLook, GalleryReward);
    assert_enums!(schema, game: GateLock, Ground, Interaction, Item, Lesson, Life, Loot, Mode, Objective, Outcome);
    assert_enums!(schema, game: PatchKind, Phase, Relic, SiteKind, Throttle, Twist, Whereabouts);
    assert_enums!(schema, game: CartHold, CartKind, Deed, Job, Incident, ScorePart, Weapon);
    assert_enums!(schema, protocol: AbsencePolicy, ExpiryPolicy, ReleaseCause);
    assert_enum::<game::AttackArea>(schema, "Area");
    assert_enum::<game::GameEventKind>(schema, "GameEvent");
    assert_enum::<protocol::CrewEventKind>(schema, "CrewEvent");
    assert_enum::<protocol::HaltReason>(schema, "Halt");
    assert_enum::<protocol::QuickChat>(schema, "Call");
    assert_enum::<protocol::RunSettingKind>(schema, "Setting");
    assert_enum::<protocol::VoteTopic>(schema, "Motion");
    assert_fields::<game::MineState>(schema, "Mine");
    assert_fields::<game::RunReport>(schema, "Report");
    assert_fields::<protocol::LobbyStatus>(schema, "Lobby");

    assert_eq!(documented(schema, "Line"), words([ScriptLine::VARIANTS]));
    assert_eq!(documented(schema, "OutageCause"), words([OutageCause::VARIANTS]));
    // `CloseReason::Refused` is printed as the refusal that it holds.
    assert_eq!(
        &documented(schema, "ClosedReason") | &documented(schema, "FailedReason"),
        &words([CloseReason::VARIANTS, protocol::Refusal::VARIANTS, &["overdue"]]) - &words([&["refused"][..]])
    );
}

#[test]
fn the_reference_has_every_order_and_no_other() {
    let schema = Schema::of_page(PAGE);
    let read = |order: &Value| OrderReader::new(order.to_string().as_bytes()).next().unwrap().order;
    assert_eq!(Some(documented(&schema, "Order")), choices(&read(&json!({"type": "?"})).unwrap_err()));
    for mut order in schema.samples(&schema.0["Order"]) {
        assert!(read(&order).is_ok(), "{order}");
        let fields: BTreeSet<_> = order.as_object().unwrap().keys().filter(|&key| key != "type").cloned().collect();
        order["?"] = json!(1);
        assert_eq!(choices(&read(&order).unwrap_err().replace("unknown field", "unknown variant")), Some(fields));
    }
}

#[test]
fn real_lines_have_the_shapes_of_the_reference() {
    let home = Home::new();
    let turns = r#"echo '{"type":"view"}'; echo '{"type":"wait","ms":2000}'; echo '{"type":"play"}'
        echo '{"type":"dodge"}'; echo '{"type":"recovery_code"}'
        (while echo '{"type":"view"}' && echo '{"type":"wait","ms":400}'; do :; done) &
        cat >lines"#;
    home.write("bot.sh", turns);
    let file = home.write("play.toml", include_str!("whole_game.toml"));
    let played = home.command(&["playtest", "--allow-commands", &file]).output().unwrap();
    assert!(played.status.success(), "{played:?}");

    let (schema, mut seen) = (Schema::of_page(PAGE), BTreeSet::new());
    for line in std::fs::read_to_string(home.path("lines")).unwrap().lines() {
        let fits = schema.check(&schema.0["Line"], &serde_json::from_str(line).unwrap());
        seen.extend(fits.unwrap_or_else(|why| panic!("{why}\n{line}")));
    }
    // An empty list fits any shape.
    let fields = ["View", "Descent"].into_iter().flat_map(|name| schema.0[name].field_names());
    let unseen: Vec<_> = fields.filter(|&field| !seen.contains(field)).collect();
    assert!(unseen.is_empty(), "no view had anything in {unseen:?}");
}

#[test]
fn the_pages_program_passes_the_pages_scenario() {
    let block = |language: &str| PAGE.split(&format!("```{language}")).nth(1).unwrap().split("```").next().unwrap();
    let home = Home::new();
    home.write("bot.py", block("python"));
    let played =
        home.command(&["playtest", "--allow-commands", &home.write("play.toml", block("toml"))]).output().unwrap();
    assert!(played.status.success(), "{played:?}");
}
