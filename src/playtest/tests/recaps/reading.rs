//! Reading a recap off the screen, and comparing what it says with the truth.

use strum::IntoEnumIterator;

use super::NAMES;
use super::truth::{GapTruth, Mishap};
use crate::game::{DamageSource, EnemyKind, Life, Outcome, Phase, Pos, SeatId, View};

/// The kinds of thing that a recap must tell.
pub const KINDS: usize = 10;

#[derive(Default)]
pub struct RecapReading {
    pub owed: Vec<&'static str>,
    pub faults: Vec<String>,
    sentences: Vec<String>,
}

/// `surely` holds what must be told. `possibly` adds what happened at the very edges of the gap.
pub fn read(screen: &str, me: SeatId, surely: &GapTruth, possibly: &GapTruth, now: &View) -> RecapReading {
    let mut reading = RecapReading { sentences: sentences(screen), ..RecapReading::default() };
    reading.wounds(surely, possibly, now.hero(me).unwrap().max_health);
    reading.mishaps(me, surely, possibly);
    reading.cart_and_bosses(surely, possibly);
    let is_lost = matches!(now.progress.phase, Phase::Ended(outcome) if outcome != Outcome::Won);
    let is_beset = now.progress.phase.is_under_way() && now.enemies.iter().any(|it| it.pos.steps_to(now.cart.pos) <= 5);
    for sentence in reading.find(&["beat off", "left is over"]) {
        reading.verify(!is_lost && !is_beset, &sentence);
    }
    if !matches!(now.progress.phase, Phase::Ended(_)) {
        reading.own_state(me, now);
    }
    if now.progress.phase.is_under_way() {
        reading.dangers(me, now);
    }
    reading
}

/// Those of the lead, which is above the heading, and of the rows beneath it.
fn sentences(screen: &str) -> Vec<String> {
    let rows: Vec<_> = screen.lines().map(str::trim).collect();
    let Some(heading) = rows.iter().position(|row| row.starts_with("While you were gone")) else { return Vec::new() };
    let lead = (heading - 2..heading).find(|&row| rows[row].starts_with('▶')).unwrap_or(heading);
    let story = rows[heading + 1..].iter().map_while(|row| row.strip_prefix('▌'));
    let text: Vec<_> =
        rows[lead..heading].iter().copied().chain(["."]).chain(story).flat_map(str::split_whitespace).collect();
    text.join(" ").split('.').map(|sentence| sentence.trim_start_matches([' ', '▶']).to_owned()).collect()
}

fn words(sentence: &str) -> impl Iterator<Item = &str> {
    sentence.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn numbers(text: &str) -> Vec<u32> {
    words(text).filter_map(|word| word.parse().ok()).collect()
}

fn names(sentence: &str, seat: SeatId, me: SeatId) -> bool {
    words(sentence).any(|word| if seat == me { word.eq_ignore_ascii_case("you") } else { word == NAMES[seat.index()] })
}

fn is_word_for(text: &str, source: DamageSource) -> bool {
    let word = match source {
        DamageSource::Enemy { enemy } => enemy.title(),
        DamageSource::Fire => "fire",
        DamageSource::Rockfall => "rock",
        DamageSource::Gas => "gas",
        DamageSource::Hazard => "water",
        DamageSource::Crash => "crash",
    };
    let (text, word) = (text.to_lowercase(), word.to_lowercase());
    text.contains(&word) && (word != "moth" || !text.contains("queen") && !text.contains("mother"))
}

impl RecapReading {
    fn find(&self, phrases: &[&str]) -> Vec<String> {
        self.sentences.iter().filter(|it| phrases.iter().any(|phrase| it.contains(phrase))).cloned().collect()
    }

    /// It must be said if it surely happened, and may be only if it possibly did.
    fn expect(&mut self, kind: &'static str, about: &str, is_said: bool, surely: bool, possibly: bool) {
        self.owed.extend(surely.then_some(kind));
        if surely && !is_said {
            self.faults.push(format!("missed: {kind} {about}"));
        }
        self.verify(possibly || !is_said, &format!("{kind} {about}"));
    }

    fn verify(&mut self, holds: bool, claim: &str) {
        self.faults.extend((!holds).then(|| format!("false: {claim}")));
    }

    fn wounds(&mut self, surely: &GapTruth, possibly: &GapTruth, max_health: u16) {
        let said = self.find(&["You lost "]);
        let total = |truth: &GapTruth| truth.damage.iter().map(|(_, amount)| amount).sum::<u32>();
        let is_grave = 4 * surely.health_fell >= max_health.into();
        self.expect("a quarter of health", "", !said.is_empty(), is_grave, total(possibly) + possibly.health_fell > 0);
        let Some(sentence) = said.first() else { return };
        let claimed = numbers(sentence)[0];
        let least = total(surely).max(surely.health_fell);
        self.verify(
            (least..=total(possibly)).contains(&claimed),
            &format!("{sentence}, of {least} to {}", total(possibly)),
        );
        let shares = sentence.split_once(": ").map_or(&**sentence, |(_, shares)| shares);
        for share in shares.split(", ").filter(|share| !share.ends_with("others")) {
            let from =
                |truth: &GapTruth| truth.damage.iter().find(|(by, _)| is_word_for(share, *by)).map_or(0, |it| it.1);
            self.verify((from(surely)..=from(possibly)).contains(&numbers(share)[0]), share);
        }
    }

    fn mishaps(&mut self, me: SeatId, surely: &GapTruth, possibly: &GapTruth) {
        let kinds: [(_, _, &[_]); 3] = [
            (Mishap::Downed, "downed", &["went down", "knocked you down"]),
            (Mishap::Pinned, "pinned", &["grabbed"]),
            (Mishap::Died, "died", &[" died", "bled out"]),
        ];
        for ((mishap, kind, phrases), seat) in
            kinds.into_iter().flat_map(|kind| SeatId::all().take(4).map(move |seat| (kind, seat)))
        {
            let is_said = self.find(phrases).iter().any(|sentence| names(sentence, seat, me));
            let happened = |truth: &GapTruth| truth.mishaps.contains_key(&(seat, mishap));
            self.expect(kind, NAMES[seat.index()], is_said, happened(surely), happened(possibly));
        }
        for sentence in self.find(&["You went down"]) {
            let claimed = if sentence.starts_with("You went down twice") { 2 } else { numbers(&sentence)[0] };
            let downs = |truth: &GapTruth| truth.mishaps.get(&(me, Mishap::Downed)).copied().unwrap_or(0);
            self.verify((downs(surely)..=downs(possibly)).contains(&claimed), &sentence);
        }
    }

    fn cart_and_bosses(&mut self, surely: &GapTruth, possibly: &GapTruth) {
        let said = self.find(&["of the cart broke"]);
        self.expect("segment broke", "", !said.is_empty(), surely.segments_broken > 0, possibly.segments_broken > 0);
        for sentence in said {
            let claimed = if sentence.starts_with("A ") { 1 } else { numbers(&sentence)[0] };
            self.verify((surely.segments_broken..=possibly.segments_broken).contains(&claimed), &sentence);
        }
        for boss in EnemyKind::iter().filter(|kind| kind.is_boss()) {
            let says = |reading: &Self, word| {
                reading.find(&[word]).iter().any(|it| it.starts_with(&format!("The {}", boss.title())))
            };
            let (came, fell) = (says(self, " came"), says(self, "was killed"));
            self.expect(
                "boss came",
                boss.title(),
                came,
                surely.bosses_came.contains(&boss),
                possibly.bosses_came.contains(&boss),
            );
            self.expect(
                "boss fell",
                boss.title(),
                fell,
                surely.bosses_fell.contains(&boss),
                possibly.bosses_fell.contains(&boss),
            );
        }
    }

    fn own_state(&mut self, me: SeatId, now: &View) {
        let hero = now.hero(me).unwrap();
        let owed = u32::from(hero.build.owed);
        let said = self.find(&[" to pick"]);
        self.expect("pick owed", "", !said.is_empty(), owed > 0, owed > 0);
        for sentence in said {
            let count = sentence.rsplit(' ').nth(3).and_then(|word| word.parse().ok()).unwrap_or(1);
            self.verify(count == owed, &sentence);
        }
        for sentence in self.find(&["Now: you have"]) {
            self.verify(numbers(&sentence)[..2] == [hero.health, hero.max_health].map(u32::from), &sentence);
        }
    }

    /// An enemy on the next tile must be told, and one that is said to be on someone is at most two steps away.
    fn dangers(&mut self, me: SeatId, now: &View) {
        let hero = now.hero(me).unwrap();
        let within = |steps, pos: Pos| now.enemies.iter().filter(|enemy| enemy.pos.steps_to(pos) <= steps).count();
        let is_there = hero.life != Life::Dead;
        for (kind, phrase, pos, counts) in
            [("on you", " on you", hero.pos, is_there), ("on the cart", " on the cart", now.cart.pos, true)]
        {
            let said = self.find(&[&format!("is{phrase}"), &format!("are{phrase}")]);
            self.expect(kind, "", !said.is_empty(), counts && within(1, pos) > 0, counts && within(2, pos) > 0);
            for sentence in said {
                let subject = sentence.split(phrase).next().unwrap();
                let ones = words(subject).filter(|word| ["a", "an", "the"].contains(&&*word.to_lowercase())).count();
                self.verify(ones + numbers(subject).iter().sum::<u32>() as usize == within(2, pos), &sentence);
            }
        }
        let here = if is_there { hero.pos } else { now.cart.pos };
        for mate in now.heroes.iter().filter(|mate| mate.seat != me) {
            let name = NAMES[mate.seat.index()];
            for sentence in self.find(&[&format!("{name} is down")]) {
                self.verify(matches!(mate.life, Life::Down { .. }) && leads_to(&sentence, here, mate.pos), &sentence);
            }
            for sentence in self.find(&[&format!("{name} is pinned")]) {
                self.verify(matches!(mate.life, Life::Pinned { .. }) && leads_to(&sentence, here, mate.pos), &sentence);
            }
        }
    }
}

/// Whether the distance and the direction in a sentence are right, if it has any.
fn leads_to(sentence: &str, from: Pos, to: Pos) -> bool {
    let (dx, dy) = (f64::from(to.x - from.x), f64::from(to.y - from.y));
    let ways = [("east", dx), ("west", -dx), ("south", dy), ("north", -dy)];
    let is_that_way = ways.iter().all(|&(word, along)| !sentence.contains(word) || along > 0.0);
    is_that_way && numbers(sentence).first().is_none_or(|&metres| (f64::from(metres) - dx.hypot(dy)).abs() < 1.0)
}
