//! A small set of an enum's variants.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::IntoEnumIterator;

/// An enum of at most 32 variants. Saves hold their places, so a new variant goes last.
pub trait Flag: Copy + IntoEnumIterator {
    fn place(self) -> u32;
}

/// One number on the wire, and a list of names in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlagSet<T>(u32, PhantomData<T>);

impl<T> FlagSet<T> {
    pub const NONE: Self = Self(0, PhantomData);
}

impl<T> Default for FlagSet<T> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<T: Flag> FlagSet<T> {
    pub fn all() -> Self {
        T::iter().collect()
    }

    pub fn has(self, flag: T) -> bool {
        self.0 >> flag.place() & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = T> {
        T::iter().filter(move |&flag| self.has(flag))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0, PhantomData)
    }
}

impl<T: Flag> FromIterator<T> for FlagSet<T> {
    fn from_iter<I: IntoIterator<Item = T>>(flags: I) -> Self {
        Self(flags.into_iter().fold(0, |bits, flag| bits | 1 << flag.place()), PhantomData)
    }
}

impl<T: Flag + Serialize> Serialize for FlagSet<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_seq(self.iter()) } else { self.0.serialize(serializer) }
    }
}

impl<'de, T: Flag + DeserializeOwned> Deserialize<'de> for FlagSet<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            Vec::deserialize(deserializer).map(Self::from_iter)
        } else {
            u32::deserialize(deserializer).map(|bits| Self(bits, PhantomData))
        }
    }
}
