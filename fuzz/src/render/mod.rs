//! Prints a batch of kernels, all in one language, as the files that link against harness.c.

mod c;
mod fortran;
mod sections;

use std::path::Path;
use std::{fs, io};

use crate::affine::{Affine, SIZE_COUNT};
use crate::kernel::{Kernel, Language, Type};
use crate::memory::Memory;

pub struct Source {
    /// Names and texts.
    pub files: Vec<(&'static str, String)>,
    /// The line on which each kernel starts, in the file of its language.
    pub first_lines: Vec<usize>,
}

impl Source {
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        self.files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
    }
}

pub fn render(kernels: &[Kernel]) -> Source {
    let (mut c, mut fortran) = (c::PRELUDE.to_string(), String::new());
    let mut first_lines = Vec::new();
    for kernel in kernels {
        let memory = Memory::plan(kernel).expect("only safe kernels are printed");
        let is_fortran = kernel.language == Language::Fortran;
        first_lines.push(if is_fortran { &fortran } else { &c }.lines().count() + 1);
        c += &c::print(kernel, &memory);
        fortran.extend(is_fortran.then(|| fortran::print(kernel, &memory)));
    }
    let mut files = vec![("kernels.c", c + &c::table(kernels))];
    files.extend((!fortran.is_empty()).then_some(("kernels.f90", fortran)));
    Source { files, first_lines }
}

/// The integers with which a kernel's parameter list starts.
fn size_parameters(kernel: &Kernel, memory: &Memory) -> Vec<(Type, String)> {
    let length_type = if kernel.size_type.index_limit() > 255 { kernel.size_type } else { Type::Int };
    let sizes = (0..SIZE_COUNT).map(|size| (kernel.size_type, Affine::variable(size).to_string()));
    let lengths = memory.passed_extents().into_iter();
    sizes.chain(lengths.map(|(array, at)| (length_type, memory.extent_text(array, at)))).collect()
}

fn role_name(ring: usize, role: usize) -> String {
    format!("ring{ring}_{role}")
}
