//! What host and client say to each other. `docs/protocol.md` describes the bytes.

mod call;
mod codec;
mod delta;
mod duration_text;
mod event;
mod fingerprint;
mod hand_over;
mod link;
mod lobby;
mod message;
mod message_codec;
mod named_seat;
mod rate;
mod record;
mod recovery;
mod refusal;
mod replay;
mod request;
mod roster;
mod rules;
mod run_id;
mod secret;
mod snapshot;
mod text;
mod time;
mod voters;

pub use call::*;
pub use codec::*;
pub use delta::DeltaEncoding;
pub use duration_text::*;
pub use event::*;
pub use fingerprint::*;
pub use hand_over::*;
pub use link::*;
pub use lobby::*;
pub use message::*;
pub use named_seat::*;
pub use rate::*;
pub use record::*;
pub use recovery::*;
pub use refusal::*;
pub use replay::*;
pub use request::*;
pub use roster::*;
pub use rules::*;
pub use run_id::RunId;
pub use secret::*;
pub use snapshot::*;
pub use text::*;
pub use time::*;
pub use voters::*;

pub const VERSION: u16 = 1;
pub const DEFAULT_PORT: u16 = 7717;
/// Where a guest that is willing to host listens, if that port is free.
pub const SUCCESSOR_PORT: u16 = 7718;
