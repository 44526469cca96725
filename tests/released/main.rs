//! Today's code against bytes that earlier releases wrote: their files, and their side of the version check.

mod files;
mod pair;
mod saves;
mod versions;
