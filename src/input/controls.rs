//! Finds the control characters in a text, of which nearly all are line ends.
//!
//! memchr would be called once a line, and would leave the processor waiting for memory at the
//! start of each. This goes a stretch at a time and asks for the next meanwhile, so that the text
//! arrives while the lines before it are being parsed.

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::mapped::prefetch;
use crate::json::simd_level;

pub const STRETCH: usize = 1024;
const LOOKAHEAD: usize = 4 * STRETCH;
const LAST_CONTROL: u8 = 0x1f;

/// Offsets within a stretch, with room for one that is written and not counted.
pub type Offsets = [u16; STRETCH + 1];

/// The offsets of the control characters in `stretch`, which is at most [`STRETCH`] long.
#[inline]
pub fn find<'a>(stretch: &[u8], offsets: &'a mut Offsets) -> &'a [u16] {
    let count = dispatch!(simd_level(), simd => scan(simd, stretch, offsets));
    &offsets[..count]
}

#[inline(always)]
fn scan<S: Simd>(simd: S, stretch: &[u8], offsets: &mut Offsets) -> usize {
    let (blocks, rest) = stretch.as_chunks::<64>();
    let mut count = 0;
    for (index, block) in blocks.iter().enumerate() {
        prefetch(block.as_ptr().wrapping_add(LOOKAHEAD));
        let mut controls =
            u8x64::from_slice(simd, block).simd_le(u8x64::splat(simd, LAST_CONTROL)).to_bitmask();
        // Whether a block has a line end cannot be predicted, so the first is written regardless.
        loop {
            offsets[count] = (index as u32 * 64 + controls.trailing_zeros()) as u16;
            count += usize::from(controls != 0);
            controls &= controls.wrapping_sub(1);
            if controls == 0 {
                break;
            }
        }
    }
    for (at, _) in rest.iter().enumerate().filter(|(_, byte)| **byte <= LAST_CONTROL) {
        offsets[count] = (blocks.len() * 64 + at) as u16;
        count += 1;
    }
    count
}
