//! Gives a kernel's arrays their shapes, and lays them out for each call.
//!
//! Buffers are no longer than the footprint needs, so that a stray access meets a guard page.

use crate::affine::{Affine, SIZE_COUNT};
use crate::footprint::{Footprint, measure};
use crate::kernel::{Kernel, Language, Layout};

/// How far a row length written as `size + constant` may exceed the size.
const LARGEST_MARGIN: i16 = 4;
/// Exceeds every constant subscript, since flang checks those even in code that no call reaches.
const SHORTEST_FORTRAN_CONSTANT: i64 = 4;

#[derive(Clone, Copy, Debug)]
pub enum Extent {
    Constant(i64),
    Size(usize, i16),
    /// A parameter of its own, this much longer than needed.
    Passed(i64),
}

pub struct Memory<'a> {
    kernel: &'a Kernel,
    /// By call, then by array.
    footprints: Vec<Vec<Footprint>>,
    /// By array, then by dimension. Empty for an array that is never named.
    pub shapes: Vec<Vec<Extent>>,
}

impl<'a> Memory<'a> {
    /// `None` if there is no call or one is unsafe.
    pub fn plan(kernel: &'a Kernel) -> Option<Self> {
        let footprints =
            kernel.calls.iter().map(|call| measure(kernel, call.sizes)).collect::<Option<_>>()?;
        let mut memory = Self { kernel, footprints, shapes: Vec::new() };
        memory.shapes = (memory.footprints.first()?.iter().enumerate())
            .map(|(array, used)| (0..used.extents.len()).map(|at| memory.choose_extent(array, at)).collect())
            .collect();
        Some(memory)
    }

    fn choose_extent(&self, array: usize, dimension: usize) -> Extent {
        let needed = || self.footprints.iter().map(|call| call[array].extents[dimension]);
        let declared = self.kernel.arrays[array];
        if matches!(declared.layout, Layout::Constant | Layout::Global) || declared.layout.is_local() {
            let least = if self.kernel.language == Language::Fortran { SHORTEST_FORTRAN_CONSTANT } else { 1 };
            return Extent::Constant(needed().fold(least, i64::max));
        }
        if let Some(padding) = declared.padding {
            return Extent::Passed(padding);
        }
        // C forbids a variable-length array of length zero.
        let least = i64::from(declared.layout == Layout::VariableLength);
        let fits = |&(size, margin): &(usize, i16)| {
            let mut calls = self.kernel.calls.iter().zip(needed());
            calls.all(|(call, needed)| call.sizes[size] + i64::from(margin) >= needed.max(least))
        };
        (0..=LARGEST_MARGIN)
            .flat_map(|margin| (0..SIZE_COUNT).map(move |size| (size, margin)))
            .find(fits)
            .map_or(Extent::Passed(0), |(size, margin)| Extent::Size(size, margin))
    }

    pub fn extent_text(&self, array: usize, dimension: usize) -> String {
        match self.shapes[array][dimension] {
            Extent::Constant(length) => length.to_string(),
            Extent::Size(size, margin) => (Affine::variable(size) + margin).to_string(),
            Extent::Passed(_) => format!("a{}_length{dimension}", self.kernel.companions(array)[0]),
        }
    }

    fn extent_value(&self, call: usize, array: usize, dimension: usize) -> i64 {
        match self.shapes[array][dimension] {
            Extent::Constant(length) => length,
            Extent::Size(size, margin) => self.kernel.calls[call].sizes[size] + i64::from(margin),
            Extent::Passed(padding) => self.footprints[call][array].extents[dimension].max(1) + padding,
        }
    }

    /// The arrays that the harness supplies, in its order.
    pub fn supplied(&self) -> Vec<usize> {
        (0..self.shapes.len())
            .filter(|&array| !self.shapes[array].is_empty() && !self.kernel.arrays[array].layout.is_local())
            .collect()
    }

    pub fn is_written(&self, array: usize) -> bool {
        self.footprints[0][array].written
    }

    /// The (array, dimension) pairs whose lengths follow the sizes in the parameter list.
    pub fn passed_extents(&self) -> Vec<(usize, usize)> {
        // C does not declare the slowest dimension.
        let first = usize::from(self.kernel.language == Language::C);
        (self.supplied().into_iter())
            .filter(|&array| self.kernel.companions(array)[0] == array)
            .filter(|&array| self.kernel.arrays[array].layout != Layout::RowPointers)
            .flat_map(|array| (first..self.shapes[array].len()).map(move |dimension| (array, dimension)))
            .filter(|&(array, dimension)| matches!(self.shapes[array][dimension], Extent::Passed(_)))
            .collect()
    }

    fn element_count(&self, call: usize, array: usize) -> i64 {
        let used = &self.footprints[call][array].extents;
        let length = |dimension| self.extent_value(call, array, dimension);
        match self.kernel.arrays[array].layout {
            Layout::Global => (0..used.len()).map(length).product(),
            Layout::RowPointers => used.iter().product(),
            _ if used.contains(&0) => 0,
            _ => 1 + (0..used.len()).fold(0, |last, at| last * length(at) + used[at] - 1),
        }
    }

    /// One call in the form that `run_call` in harness.c reads.
    pub fn describe_call(&self, position: usize) -> Vec<i64> {
        let call = self.kernel.calls[position];
        let supplied = self.supplied();
        let slot = |array| supplied.iter().position(|&other| other == array);
        let overlap = call.overlap.filter(|pair| slot(pair.host).and(slot(pair.guest)).is_some());
        let mut sizes = call.sizes.to_vec();
        sizes.extend(self.passed_extents().iter().map(|&(array, at)| self.extent_value(position, array, at)));
        let mut words = [vec![sizes.len() as i64], sizes, vec![supplied.len() as i64]].concat();
        for &array in &supplied {
            let declared = self.kernel.arrays[array];
            let mut count = self.element_count(position, array);
            let mut writable = self.is_written(array);
            if let Some(pair) = overlap.filter(|pair| pair.host == array) {
                count = count.max(pair.offset + self.element_count(position, pair.guest));
                writable |= self.is_written(pair.guest);
            }
            let (owner, offset) = match overlap {
                Some(pair) if pair.guest == array => (pair.host, pair.offset),
                _ => (array, 0),
            };
            let used = &self.footprints[position][array].extents;
            let [rows, row_length] =
                if declared.layout == Layout::RowPointers { [used[0], used[1]] } else { [-1, 0] };
            let at_end = (call.guard_at_end >> (array % 64) & 1) as i64;
            let owner = slot(owner).expect("both arrays of an overlap are supplied") as i64;
            words.extend([declared.element as i64, count, at_end, writable.into(), owner, offset]);
            words.extend([rows, row_length, call.row_order as i64]);
        }
        words
    }
}
