//! Real files in temporary folders.

mod damage;
mod files;
mod records;
mod recreate;
mod saves;
