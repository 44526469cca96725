//! MessagePack of any shape, for comparing what two releases make of the same bytes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::decoder::{decode, encode};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Nil(()),
    Bool(bool),
    Number(i64),
    LargeNumber(u64),
    List(Vec<Value>),
    Text(String),
    Binary(ByteBuf),
    Map(BTreeMap<String, Value>),
}

impl Value {
    pub fn of(value: &impl Serialize) -> Self {
        decode(&encode(value)).unwrap()
    }

    /// Sets the field at `path`. It is for binary values, which `json!` cannot write.
    pub fn with(mut self, path: &[&str], value: &impl Serialize) -> Self {
        let field = path.iter().fold(&mut self, |parent, &name| {
            let Self::Map(fields) = parent else { panic!("{name} is not inside a map") };
            fields.entry(name.to_owned()).or_insert(Self::Nil(()))
        });
        *field = Self::of(value);
        self
    }

    /// The place of the first thing in this value that `today` lacks or gives otherwise. `today` may have more fields.
    fn first_loss(&self, today: Option<&Self>) -> Option<String> {
        let is_fallback = |kind: &Self| matches!(kind, Self::Text(kind) if kind == "unknown" || kind == "refused");
        match (self, today) {
            // The release is built to meet later kinds of event and refusal.
            (Self::Map(fields), Some(_)) if fields.get("kind").is_some_and(is_fallback) => None,
            (Self::Map(fields), Some(Self::Map(today))) => {
                fields.iter().find_map(|(name, field)| Some(format!(".{name}{}", field.first_loss(today.get(name))?)))
            }
            (Self::List(items), Some(Self::List(today))) if items.len() == today.len() => {
                items.iter().zip(today).find_map(|(item, today)| Some(format!("[]{}", item.first_loss(Some(today))?)))
            }
            _ => (Some(self) != today).then(|| format!(" is {self:?} in the release and {today:?} today")),
        }
    }
}

/// A renamed field or variant often decodes without an error, as a default or a fallback. This finds it.
#[track_caller]
pub fn assert_same_meaning(released: &[u8], today: &[u8]) {
    if let Some(loss) = decode::<Value>(released).unwrap().first_loss(Some(&decode(today).unwrap())) {
        panic!("value{loss}");
    }
}
