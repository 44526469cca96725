//! The game's content as data. Each table is an enum with one row for each variant, and the variant's name in
//! snake case is its id on the wire, in saves and in files.

macro_rules! table {
    ($(#[$doc:meta])* $name:ident: $row:ident { $($rows:tt)* }) => {
        titled_table! { $(#[$doc])* $name: $row { $($rows)* } }

        impl $name {
            /// The one line that explains it.
            pub fn blurb(self) -> &'static str {
                self.row().blurb
            }
        }
    };
}

/// A table whose rows have no fixed line.
macro_rules! titled_table {
    ($(#[$doc:meta])* $name:ident: $row:ident { $($(#[$attribute:meta])* $variant:ident => $data:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, strum::Display, strum::EnumIter, strum::EnumString)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case", ascii_case_insensitive)]
        pub enum $name { $($(#[$attribute])* $variant,)* }

        impl $name {
            pub fn row(self) -> &'static $row {
                static ROWS: &[$row] = &[$($data,)*];
                &ROWS[self as usize]
            }

            pub fn title(self) -> &'static str {
                self.row().title
            }
        }
    };
}

mod abilities;
mod bosses;
mod carts;
mod deeds;
mod enemies;
mod fittings;
mod galleries;
mod jobs;
mod relics;
mod rule;
mod sites;
mod weapons;

pub use self::bosses::*;
pub use self::carts::*;
pub use self::deeds::*;
pub use self::enemies::*;
pub use self::fittings::*;
pub use self::galleries::*;
pub use self::jobs::*;
pub use self::relics::*;
pub use self::rule::*;
pub use self::sites::*;
pub use self::weapons::*;
