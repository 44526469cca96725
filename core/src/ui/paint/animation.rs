//! Frame counts and noise, for animations.

use crate::protocol::Moment;

/// Counts periods of `millis`, to drive an animation.
pub fn animation_frame(now: Moment, millis: u32) -> i32 {
    (now.0.as_millis() / u128::from(millis) % (1 << 30)) as i32
}

/// Cosmetic randomness: the same for the same arguments, so a still screen stays still.
pub fn noise(a: i32, b: i32) -> u32 {
    let mixed = a.cast_unsigned().wrapping_mul(0x9e37_79b1) ^ b.cast_unsigned().wrapping_mul(0x85eb_ca6b);
    (mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d) >> 12
}
