//! How release 0.1.0 reads a host's messages. It is frozen: never edit it to make a test pass.
//!
//! It uses no type of the library. Its types have the release's field names, integer widths, defaults and fallback
//! variants, so it rejects what the release rejects. Text stays a `String`, since the release cleans text and never
//! rejects it.

/// Declares structs with the derives that every wire type needs.
macro_rules! structs {
    ($($(#[$attribute:meta])* $name:ident { $($(#[$field_attribute:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        $(#[$attribute])*
        pub struct $name { $($(#[$field_attribute])* pub $field: $type),* }
    )*};
}

/// The same for enums. `EnumIter` gives an example of each variant, with default fields.
macro_rules! enums {
    ($($(#[$attribute:meta])* $name:ident { $($variants:tt)* })*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, strum::EnumIter)]
        #[serde(rename_all = "snake_case")]
        $(#[$attribute])*
        pub enum $name { $($variants)* }

        impl Default for $name {
            fn default() -> Self {
                <Self as strum::IntoEnumIterator>::iter().next().unwrap()
            }
        }
    )*};
}

mod codec;
mod delta;
mod event;
mod kinds;
mod message;
mod roster;
mod view;

pub use self::codec::*;
pub use self::delta::*;
pub use self::event::*;
pub use self::kinds::*;
pub use self::message::*;
pub use self::roster::*;
pub use self::view::*;
