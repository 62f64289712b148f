//! Finds where the members of one object or array lie, 64 bytes at a time.
//!
//! Each block becomes bit masks of its quotes, backslashes and punctuation, as in Langdale and
//! Lemire, "Parsing Gigabytes of JSON per Second". Nested values cost only the counting of their
//! brackets, and nothing recurses, so depth is no danger.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};
use smallvec::SmallVec;

/// Offsets of the opening bracket, of each `:` and `,` directly inside, and of the closing one.
pub type Outline = SmallVec<[u32; 32]>;

/// Outlines the container that opens at `bytes[0]`. False if `bytes` ends before it does.
#[inline]
pub fn outline(bytes: &[u8], marks: &mut Outline) -> bool {
    static LEVEL: LazyLock<Level> = LazyLock::new(Level::new);
    u32::try_from(bytes.len()).is_ok() && dispatch!(*LEVEL, simd => walk(simd, bytes, marks))
}

#[inline(always)]
fn walk<S: Simd>(simd: S, bytes: &[u8], marks: &mut Outline) -> bool {
    let mut walker = Walker::default();
    marks.push(0);
    let (blocks, rest) = bytes.as_chunks::<64>();
    for (index, block) in blocks.iter().enumerate() {
        if walker.step(simd, block, 0, index * 64, marks) {
            return true;
        }
    }
    let start = bytes.len() - rest.len();
    match bytes.last_chunk::<64>() {
        _ if rest.is_empty() => false,
        // Reading some bytes again and shifting them out is cheaper than a copy.
        Some(block) => walker.step(simd, block, 64 - rest.len(), start, marks),
        None => {
            let mut block = [b' '; 64];
            block[..rest.len()].copy_from_slice(rest);
            walker.step(simd, &block, 0, start, marks)
        }
    }
}

/// What one block hands on to the next.
#[derive(Default)]
struct Walker {
    depth: u32,
    /// All ones inside a string.
    in_string: u64,
    /// One if the next byte is escaped.
    escape: u64,
}

impl Walker {
    /// Takes in `block` but for its first `seen` bytes. True once the container has closed.
    #[inline(always)]
    fn step<S: Simd>(
        &mut self,
        simd: S,
        block: &[u8; 64],
        seen: usize,
        start: usize,
        marks: &mut Outline,
    ) -> bool {
        let block = u8x64::from_slice(simd, block);
        macro_rules! bits {
            ($bytes:expr, $byte:literal) => {
                $bytes.simd_eq(u8x64::splat(simd, $byte)).to_bitmask() >> seen
            };
        }
        let quotes = bits!(block, b'"') & !self.escaped(bits!(block, b'\\'));
        if quotes == 0 && self.in_string != 0 {
            return false;
        }
        let strings = prefix_xor(quotes) ^ self.in_string;
        self.in_string = ((strings as i64) >> 63) as u64;

        // Square and curly brackets differ in this one bit.
        let folded = block | u8x64::splat(simd, 0x20);
        let opening = bits!(folded, b'{') & !strings;
        let mut brackets = opening | (bits!(folded, b'}') & !strings);
        let mut top_level = if self.depth == 1 { u64::MAX } else { 0 };
        let mut end = None;
        while brackets != 0 {
            let at = brackets.trailing_zeros();
            brackets &= brackets - 1;
            self.depth = (self.depth + 2 * (opening >> at & 1) as u32).saturating_sub(1);
            let onward = u64::MAX << at;
            top_level = (top_level & !onward) | if self.depth == 1 { onward } else { 0 };
            if self.depth == 0 {
                end = Some(start as u32 + at);
                break;
            }
        }
        let mut separators = (bits!(block, b':') | bits!(block, b',')) & !strings & top_level;
        while separators != 0 {
            marks.push(start as u32 + separators.trailing_zeros());
            separators &= separators - 1;
        }
        end.is_some_and(|end| {
            marks.push(end);
            true
        })
    }

    /// The bytes that follow a run of an odd number of backslashes.
    #[inline(always)]
    fn escaped(&mut self, backslashes: u64) -> u64 {
        const ODD: u64 = 0xAAAA_AAAA_AAAA_AAAA;
        let leading = backslashes & !self.escape;
        // Subtracting makes each run borrow along its length, which leaves its parity at its end.
        let pairs = ((leading << 1) | ODD).wrapping_sub(leading) ^ ODD;
        let escaped = pairs ^ (backslashes | self.escape);
        self.escape = (pairs & backslashes) >> 63;
        escaped
    }
}

/// Sets each bit that has an odd number of set bits at or below it.
#[inline(always)]
fn prefix_xor(mut bits: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}
