//! The released saves were written by `rmp-serde`, so it is the reference.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize, Serializer};

use crate::protocol::{decode, encode};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Nothing;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pair(i8, char);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Bare,
    Full { number: i64, text: Option<String> },
}

/// Every shape in serde's data model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Unit,
    Numbers(u8, u16, u32, u64, u128, i16, i32, i64, i128),
    Floats(f32, f64),
    Fields { flag: bool, text: String, unit: (), nothing: Nothing, pair: Pair, address: SocketAddr },
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    Tagged(Tagged),
    Maybe(Option<Box<Shape>>),
    List(Vec<Shape>),
    Uncounted(#[serde(serialize_with = "without_length")] Vec<Shape>),
    Map(BTreeMap<u16, Shape>),
}

fn without_length<S: Serializer>(shapes: &[Shape], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(shapes.iter().filter(|_| true))
}

fn shapes() -> impl Strategy<Value = Shape> {
    // The shift makes numbers of every width.
    let number = || (any::<i64>(), 0..64).prop_map(|(number, shift)| number >> shift);
    let text = || prop::collection::vec(any::<char>(), 0..90).prop_map(String::from_iter);
    let leaf = prop_oneof![
        Just(Shape::Unit),
        Just(Shape::Tagged(Tagged::Bare)),
        number().prop_map(|n| Shape::Numbers(n as _, n as _, n as _, n as _, n as _, n as _, n as _, n, n.into())),
        number().prop_map(|n| Shape::Floats(n as f32 / 3.0, n as f64 / 3.0)),
        (any::<(bool, i8, char, [u8; 4], u16)>(), text()).prop_map(|((flag, small, letter, ip, port), text)| {
            let (pair, address) = (Pair(small, letter), (ip, port).into());
            Shape::Fields { flag, text, unit: (), nothing: Nothing, pair, address }
        }),
        prop::collection::vec(any::<u8>(), 0..300).prop_map(Shape::Bytes),
        (number(), prop::option::of(text())).prop_map(|(number, text)| Shape::Tagged(Tagged::Full { number, text })),
    ];
    leaf.prop_recursive(3, 60, 20, |inner| {
        prop_oneof![
            prop::option::of(inner.clone().prop_map(Box::new)).prop_map(Shape::Maybe),
            prop::collection::vec(inner.clone(), 0..20).prop_map(Shape::List),
            prop::collection::vec(inner.clone(), 0..20).prop_map(Shape::Uncounted),
            prop::collection::btree_map(any::<u16>(), inner, 0..20).prop_map(Shape::Map),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_shape_has_the_references_bytes_and_is_read_back(shape in shapes()) {
        let bytes = encode(&shape);
        prop_assert_eq!(&bytes[..], rmp_serde::to_vec_named(&shape).unwrap());
        prop_assert_eq!(decode::<Shape>(&bytes).unwrap(), shape.clone());
        prop_assert_eq!(decode::<(IgnoredAny, u8)>(&encode(&(shape, 7))).unwrap().1, 7);
    }

    #[test]
    fn damaged_bytes_are_refused_or_read_as_the_reference_does(shape in shapes(), at: prop::sample::Index, byte: u8) {
        let mut bytes = encode(&shape).to_vec();
        let at = at.index(bytes.len());
        prop_assert!(decode::<Shape>(&bytes[..at]).is_err());
        bytes[at] = byte;
        if let Ok(read) = decode::<Shape>(&bytes) {
            prop_assert_eq!(encode(&read), encode(&rmp_serde::from_slice::<Shape>(&bytes).unwrap()));
        }
    }
}

#[test]
fn lengths_of_32_bits_are_read() {
    let long = ("a".repeat(70_000), Shape::Bytes(vec![1; 70_000]), vec![2_u8; 70_000]);
    let long = (long, (0..70_000).zip(0..).collect::<BTreeMap<u32, u32>>());
    assert_eq!(encode(&long), rmp_serde::to_vec_named(&long).unwrap());
    assert_eq!(decode(&encode(&long)).ok(), Some(long));
}

#[test]
fn deep_nesting_and_false_lengths_are_refused() {
    let error = |bytes: &[u8]| decode::<Shape>(bytes).unwrap_err().to_string();
    assert_eq!(error(&b"\x81\xa5Maybe".repeat(100_000)), "nested too deeply");
    assert_eq!(decode::<IgnoredAny>(&[0x91; 100_000]).unwrap_err().to_string(), "nested too deeply");
    assert_eq!(error(b"\x81\xa4List\xdd\xff\xff\xff\xff"), "the data ends too soon");
    assert_eq!(error(b"\x81\xa6Floats\x93\x01\x02\x03"), "more items than expected");
}
