//! Today's code against release 0.1.0, without its binary: a frozen copy of its decoder, and bytes that it wrote.

mod decoder;
mod descent;
mod files;
mod guest;
mod host_driver;
mod messages;
mod reader;
mod refusals;
mod session;
mod value;
mod variants;
