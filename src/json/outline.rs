//! Finds where the members of one object or array lie, 64 bytes at a time.
//!
//! Each block becomes bit masks of its quotes, backslashes and punctuation, as in Langdale and
//! Lemire, "Parsing Gigabytes of JSON per Second". Nested values cost only the counting of their
//! brackets, and nothing recurses, so depth is no danger.

use std::{ops::Deref, sync::LazyLock};

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

/// Room for an object of 16 members, and for the writes past its end that [`Outline::add`] makes.
const FEW: usize = 36;

/// Offsets of the opening bracket, of each `:` and `,` directly inside, and of the closing one.
pub struct Outline {
    length: usize,
    few: [u32; FEW],
    /// All of them, once they do not fit.
    many: Vec<u32>,
}

impl Default for Outline {
    #[inline(always)]
    fn default() -> Self {
        Self { length: 0, few: [0; FEW], many: Vec::new() }
    }
}

impl Deref for Outline {
    type Target = [u32];

    #[inline(always)]
    fn deref(&self) -> &[u32] {
        self.few.get(..self.length).unwrap_or(&self.many)
    }
}

impl Outline {
    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// Adds an offset for each bit that is set. Writing four at a time spares most of the branches.
    #[inline(always)]
    fn add(&mut self, start: u32, mut bits: u64) {
        while bits != 0 {
            let Some(slots) =
                self.few.get_mut(self.length..).and_then(<[u32]>::first_chunk_mut::<4>)
            else {
                return self.add_many(start, bits);
            };
            self.length += bits.count_ones().min(4) as usize;
            for slot in slots {
                *slot = start + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
        }
    }

    #[cold]
    fn add_many(&mut self, start: u32, bits: u64) {
        if let Some(few) = self.few.get(..self.length) {
            (self.many, self.length) = (few.to_vec(), usize::MAX);
        }
        self.many.extend((0..64).filter(|bit| bits >> bit & 1 == 1).map(|bit| start + bit));
    }
}

/// The widest vector instructions that this processor has.
#[inline(always)]
pub fn simd_level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(Level::new);
    *LEVEL
}

/// Outlines, in new `marks`, the container that opens at `bytes[0]`.
/// False if `bytes` ends before it does.
#[inline]
pub fn outline(bytes: &[u8], marks: &mut Outline) -> bool {
    marks.length = 1;
    i32::try_from(bytes.len()).is_ok()
        && dispatch!(simd_level(), simd => find_marks(simd, bytes, marks))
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
            let mut end = 0;
            while brackets != 0 {
                let at = brackets.trailing_zeros();
                brackets &= brackets - 1;
                depth = (depth + 2 * (opening >> at & 1) as u32).saturating_sub(1);
                let onward = u64::MAX << at;
                top_level = (top_level & !onward) | if depth == 1 { onward } else { 0 };
                if depth == 0 {
                    end = 1 << at;
                    break;
                }
            }
            let separators = (block.bits(b':') | block.bits(b',')) & outside & top_level;
            marks.add(block.start, separators | end);
            end != 0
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
        if strings == 0 {
            return self.inside;
        }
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
