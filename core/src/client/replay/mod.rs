//! Fetching the replay of a gap: which ticks to ask the host for, and the stream that brings them.

mod download;
mod plan;

pub(super) use self::download::ReplayDownload;
