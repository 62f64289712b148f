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

/// The widest vector instructions that this processor has.
#[inline(always)]
pub fn simd_level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(Level::new);
    *LEVEL
}

/// Outlines the container that opens at `bytes[0]`. False if `bytes` ends before it does.
#[inline]
pub fn outline(bytes: &[u8], marks: &mut Outline) -> bool {
    marks.push(0);
    u32::try_from(bytes.len()).is_ok()
        && dispatch!(simd_level(), simd => find_marks(simd, bytes, marks))
}

/// Whether every string ends and every bracket closes, which is never so in a value that was cut
/// short, whatever was written after the cut.
#[inline]
pub fn is_balanced(bytes: &[u8]) -> bool {
    dispatch!(simd_level(), simd => count_brackets(simd, bytes))
}

#[inline(always)]
fn count_brackets<S: Simd>(simd: S, bytes: &[u8]) -> bool {
    let (mut strings, mut depth) = (Strings::default(), 0u32);
    walk(
        simd,
        bytes,
        #[inline(always)]
        |block| {
            let outside = !strings.mask(&block);
            let (opening, closing) = block.brackets();
            depth = depth
                .wrapping_add((opening & outside).count_ones())
                .wrapping_sub((closing & outside).count_ones());
            false
        },
    );
    depth == 0 && strings.inside == 0
}

#[inline(always)]
fn find_marks<S: Simd>(simd: S, bytes: &[u8], marks: &mut Outline) -> bool {
    let (mut strings, mut depth) = (Strings::default(), 0u32);
    walk(
        simd,
        bytes,
        #[inline(always)]
        |block| {
            let outside = !strings.mask(&block);
            if outside == 0 {
                return false;
            }
            let (opening, closing) = block.brackets();
            let mut brackets = (opening | closing) & outside;
            let mut top_level = if depth == 1 { u64::MAX } else { 0 };
            let mut end = None;
            while brackets != 0 {
                let at = brackets.trailing_zeros();
                brackets &= brackets - 1;
                depth = (depth + 2 * (opening >> at & 1) as u32).saturating_sub(1);
                let onward = u64::MAX << at;
                top_level = (top_level & !onward) | if depth == 1 { onward } else { 0 };
                if depth == 0 {
                    end = Some(block.start + at);
                    break;
                }
            }
            let mut separators = (block.bits(b':') | block.bits(b',')) & outside & top_level;
            while separators != 0 {
                marks.push(block.start + separators.trailing_zeros());
                separators &= separators - 1;
            }
            end.inspect(|&end| marks.push(end)).is_some()
        },
    )
}

/// Calls `visit` with each block until it returns true, and says whether it did.
#[inline(always)]
fn walk<S: Simd>(simd: S, bytes: &[u8], mut visit: impl FnMut(Block<S>) -> bool) -> bool {
    let (blocks, rest) = bytes.as_chunks::<64>();
    for (index, block) in blocks.iter().enumerate() {
        if visit(Block {
            simd,
            bytes: u8x64::from_slice(simd, block),
            seen: 0,
            start: index as u32 * 64,
        }) {
            return true;
        }
    }
    let (last, seen) = match bytes.last_chunk::<64>() {
        _ if rest.is_empty() => return false,
        // Reading some bytes again and shifting them out is cheaper than a copy.
        Some(block) => (u8x64::from_slice(simd, block), 64 - rest.len()),
        None => {
            let mut block = [b' '; 64];
            block[..rest.len()].copy_from_slice(rest);
            (u8x64::from_slice(simd, &block), 0)
        }
    };
    visit(Block { simd, bytes: last, seen, start: blocks.len() as u32 * 64 })
}

struct Block<S: Simd> {
    simd: S,
    bytes: u8x64<S>,
    /// So many of its first bytes were in the block before.
    seen: usize,
    start: u32,
}

impl<S: Simd> Block<S> {
    #[inline(always)]
    fn bits(&self, byte: u8) -> u64 {
        self.bytes.simd_eq(u8x64::splat(self.simd, byte)).to_bitmask() >> self.seen
    }

    /// Those that open and those that close. Square and curly ones differ in a single bit.
    #[inline(always)]
    fn brackets(&self) -> (u64, u64) {
        let folded = Self { bytes: self.bytes | u8x64::splat(self.simd, 0x20), ..*self };
        (folded.bits(b'{'), folded.bits(b'}'))
    }
}

/// What one block hands on to the next.
#[derive(Default)]
struct Strings {
    /// All ones inside a string.
    inside: u64,
    /// One if the next byte is escaped.
    escape: u64,
}

impl Strings {
    /// The bytes from each opening quote up to its closing one.
    #[inline(always)]
    fn mask<S: Simd>(&mut self, block: &Block<S>) -> u64 {
        let mut strings = block.bits(b'"') & !self.escaped(block.bits(b'\\'));
        // This sets each bit that has an odd number of quotes at or below it.
        for shift in [1, 2, 4, 8, 16, 32] {
            strings ^= strings << shift;
        }
        strings ^= self.inside;
        self.inside = ((strings as i64) >> 63) as u64;
        strings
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
