//! What the Descent adds to the crew's view, and the questions that the rules, the AI and the screen ask of it.

mod prompts;
mod view;

pub use self::prompts::{is_borer_charging, is_running_late, throttle_prompt};
pub use self::view::*;
