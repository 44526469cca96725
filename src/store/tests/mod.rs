//! Real files in temporary folders.

mod damage;
mod files;
mod saves;
