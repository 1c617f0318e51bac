//! What planning and lowering know of the machine. It comes from the function's target attributes,
//! never from the machine that compiles.

use crate::model::Ty;

#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// Zero where there are no vectors.
    pub vector_bytes: usize,
    pub registers: usize,
    /// Whether loads and stores of 32-bit and wider lanes can be masked.
    pub masks_words: bool,
    pub masks_bytes: bool,
    pub has_fused_multiply_add: bool,
}

impl Target {
    pub fn masks(&self, ty: Ty) -> bool {
        if ty.bytes() >= 4 { self.masks_words } else { self.masks_bytes }
    }

    /// Whether lanes that are `stride` elements apart are best moved as whole vectors under a mask.
    pub fn interleaves(&self, ty: Ty, stride: i128) -> bool {
        (2..=4).contains(&stride) && self.masks(ty)
    }

    /// Whether one instruction takes a vector from the middle of two, faster than a load would.
    pub fn shifts_lanes(&self, ty: Ty, lanes: usize) -> bool {
        self.vector_bytes == 64 && ty.bytes() >= 4 && ty.bytes() as usize * lanes == 64
    }

    /// Whether the last cache delivers vectors as fast as a register tile uses them.
    pub fn streams_from_last_cache(&self) -> bool {
        self.vector_bytes < 64
    }

    /// How many lines of one set the first-level cache holds, if that is few.
    pub fn few_cache_ways(&self) -> Option<usize> {
        (self.vector_bytes < 64).then_some(8)
    }

    /// The second-level cache of one core: processors with 512-bit vectors have a megabyte or more.
    pub fn private_cache_bytes(&self) -> usize {
        if self.vector_bytes >= 64 { 1 << 20 } else { 1 << 19 }
    }
}
