//! Which local arrays go on the stack, and where the others lie in a heap block.

use super::Program;
use crate::algebra::Poly;
use crate::model::Storage;

/// The most scratch memory that comes from the stack.
pub const STACK_BYTES: i128 = 4096;
pub const ALIGNMENT: i128 = 64;

/// Arrays are listed by index.
pub struct Layout {
    /// With their sizes.
    pub stack: Vec<(usize, i128)>,
    /// With their offsets in the block.
    pub heap: Vec<(usize, Poly)>,
    pub heap_bytes: Poly,
}

impl Program {
    /// For the arrays that all threads share, and for those that each has its own copy of.
    pub fn layouts(&self) -> (Layout, Layout) {
        let is_private = |index: usize| self.reused.iter().any(|id| id.0 == index);
        (self.layout(|index| !is_private(index)), self.layout(is_private))
    }

    pub fn needs_heap(&self) -> bool {
        let (shared, private) = self.layouts();
        !(shared.heap.is_empty() && private.heap.is_empty())
    }

    fn layout(&self, include: impl Fn(usize) -> bool) -> Layout {
        let mut layout = Layout { stack: Vec::new(), heap: Vec::new(), heap_bytes: Poly::default() };
        let mut room = STACK_BYTES;
        for (index, array) in
            self.arrays.iter().enumerate().filter(|(index, _)| include(*index) && self.uses(*index))
        {
            let Storage::Local(bytes) = &array.storage else { continue };
            if let Some(bytes) = bytes.as_constant().filter(|bytes| (0..=room).contains(bytes)) {
                room -= bytes;
                layout.stack.push((index, bytes));
            } else {
                layout.heap.push((index, layout.heap_bytes.clone()));
                layout.heap_bytes = &layout.heap_bytes + bytes.ceil_div(ALIGNMENT) * ALIGNMENT;
            }
        }
        layout
    }
}
