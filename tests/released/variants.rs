//! Every variant of every enum on the wire, including those that a session seldom meets.

use std::collections::BTreeSet;

use emberline::{game, protocol};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use strum::IntoEnumIterator;

use crate::decoder::{self as released, decode, encode};
use crate::value::assert_same_meaning;

/// The variants that `T` accepts, taken from serde's complaint about another. `None` if it has a fallback.
fn closed_set<T: DeserializeOwned>() -> Option<BTreeSet<String>> {
    let complaints = [json!("?"), json!({"kind": "?"})].map(|unknown| decode::<T>(&encode(&unknown)).err());
    let complaints: Vec<_> = complaints.into_iter().collect::<Option<_>>()?;
    let listing = complaints.iter().find(|complaint| complaint.starts_with("unknown variant `?`")).unwrap();
    Some(listing.split('`').skip(3).step_by(2).map(str::to_owned).collect())
}

fn assert_variants_kept<Released, Today>()
where
    Released: Serialize + DeserializeOwned + IntoEnumIterator,
    Today: Serialize + DeserializeOwned,
{
    let name = std::any::type_name::<Today>();
    for bytes in Released::iter().map(|variant| encode(&variant)) {
        let today: Today = decode(&bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_same_meaning(&bytes, &encode(&today));
    }
    if let Some(released) = closed_set::<Released>() {
        assert_eq!(closed_set::<Today>(), Some(released), "{name} has no fallback in the release, so it cannot grow");
    }
}

macro_rules! assert_each_kept {
    ($($released:ident => $today:ty),* $(,)?) => { $(assert_variants_kept::<released::$released, $today>();)* };
}

#[test]
fn the_enums_of_a_view_keep_their_variants() {
    assert_each_kept! {
        Activity => game::Activity, Area => game::AttackArea, Class => game::Class, Control => game::Control,
        Difficulty => game::Difficulty, Dir => game::Dir, Effect => game::Effect, EnemyKind => game::EnemyKind,
        FixtureKind => game::FixtureKind, Harm => game::DamageSource, Interaction => game::Interaction,
        Item => game::Item, Lesson => game::Lesson, Life => game::Life, Lock => game::GateLock, Look => game::Look,
        Loot => game::Loot, Objective => game::Objective, Outcome => game::Outcome, Phase => game::Phase,
        ShotKind => game::ShotKind, Upgrade => game::Upgrade, Whereabouts => game::Whereabouts,
    }
}

#[test]
fn the_enums_of_the_roster_events_and_refusals_keep_their_variants() {
    assert_each_kept! {
        AbsencePolicy => protocol::AbsencePolicy, Call => protocol::QuickChat, CrewNews => protocol::CrewEventKind,
        Deed => game::GameEventKind, ExpiryPolicy => protocol::ExpiryPolicy, Halt => protocol::HaltReason,
        Happening => protocol::EventKind, Motion => protocol::VoteTopic, Notation => protocol::DeltaEncoding,
        Presence => protocol::Presence, Refusal => protocol::Refusal, ReleaseCause => protocol::ReleaseCause,
        RuleSet => protocol::RulesPreset,
    }
}
