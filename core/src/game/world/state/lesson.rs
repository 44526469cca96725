//! The hidden state of signs and lessons.

use serde::{Deserialize, Serialize};

use crate::game::{GameTime, Lesson};

/// Progress through this map's signs and lessons.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LessonState {
    pub signs_read: usize,
    /// What the cart waits for, and until when.
    pub lesson: Option<(Lesson, GameTime)>,
}
