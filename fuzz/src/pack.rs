//! Mutations that keep MessagePack well formed, so that most inputs get past the decoder to the game.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use rmpv::Value;

const EDGES: [i128; 11] = [
    0,
    8,
    i8::MAX as _,
    u8::MAX as _,
    i16::MIN as _,
    i16::MAX as _,
    u16::MAX as _,
    i32::MIN as _,
    i32::MAX as _,
    u32::MAX as _,
    u64::MAX as _,
];

pub fn read(mut bytes: &[u8]) -> Option<Value> {
    rmpv::decode::read_value_with_max_depth(&mut bytes, 128).ok()
}

pub fn write(value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, value).unwrap();
    bytes
}

/// A binary value stands for its contents, which is how an input holds a malformed message.
pub fn bytes_of(value: &Value) -> Vec<u8> {
    if let Value::Binary(bytes) = value { bytes.clone() } else { write(value) }
}

/// One time in five, and for anything but a list, it is libFuzzer's own mutator.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    if let Some(mut root) = read(&data[..size]).filter(|root| root.is_array() && rng.u8(..5) > 0) {
        for _ in 0..rng.u8(1..4) {
            let donor = pick(&mut root, &mut rng).clone();
            alter(pick(&mut root, &mut rng), donor, &mut rng);
        }
        let bytes = write(&root);
        if bytes.len() <= max_size {
            data[..bytes.len()].copy_from_slice(&bytes);
            return bytes.len();
        }
    }
    fuzzer_mutate(data, size, max_size)
}

/// Each field is as likely as its neighbour, however long a list it holds.
fn pick<'a>(value: &'a mut Value, rng: &mut Rng) -> &'a mut Value {
    let children = value.as_array().map(Vec::len).or(value.as_map().map(Vec::len)).unwrap_or(0);
    if children == 0 || rng.u8(..16) == 0 {
        return value;
    }
    match value {
        Value::Array(items) => pick(&mut items[rng.usize(..children)], rng),
        Value::Map(fields) => pick(&mut fields[rng.usize(..children)].1, rng),
        leaf => leaf,
    }
}

fn alter(value: &mut Value, donor: Value, rng: &mut Rng) {
    let scramble = |bytes: &[u8]| {
        let mut buffer = [bytes, &[0; 64]].concat();
        let length = fuzzer_mutate(&mut buffer, bytes.len(), bytes.len() + 64);
        buffer[..length].to_vec()
    };
    match value {
        _ if rng.u8(..10) == 0 => *value = donor,
        Value::Integer(number) => {
            let near = if rng.u8(..4) == 0 { number.as_i64().unwrap_or(0).into() } else { rng.choice(EDGES).unwrap() };
            let number = near + if rng.bool() { 0 } else { rng.i128(-3..=3) };
            *value = i64::try_from(number).map_or(Value::from(number as u64), Value::from);
        }
        Value::Boolean(flag) => *flag = !*flag,
        Value::String(text) => *value = String::from_utf8_lossy(&scramble(text.as_bytes())).as_ref().into(),
        Value::Binary(bytes) => *bytes = scramble(bytes),
        Value::Array(items) if !items.is_empty() => {
            let (index, other) = (rng.usize(..items.len()), rng.usize(..items.len()));
            match rng.u8(..4) {
                0 => _ = items.remove(index),
                1 => items.truncate(index),
                2 => items.swap(index, other),
                _ => items.insert(other, items[index].clone()),
            }
        }
        Value::Map(fields) if !fields.is_empty() && rng.bool() => _ = fields.remove(rng.usize(..fields.len())),
        Value::Nil => *value = donor,
        _ => *value = Value::Nil,
    }
}
