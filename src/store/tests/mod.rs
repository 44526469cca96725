//! Real files in temporary folders.

mod files;
mod saves;
