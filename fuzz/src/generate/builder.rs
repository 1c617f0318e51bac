//! What all families of nests share: random choices, fresh arrays and scalars, and short
//! constructors for the tree.

use std::ops::{Add, Div, Mul, Sub};

use fastrand::Rng;

use crate::affine::{Affine, M, N, P, ZERO};
use crate::kernel::{
    Array, Binary, Condition, Kernel, Language, Layout, Loop, LoopForm, Place, Statement, Subscript, Type,
    Unary, Value,
};

pub struct Builder {
    pub random: Rng,
    pub kernel: Kernel,
    /// Most arrays of a kernel have this layout, as in code that one person wrote.
    pub usual_layout: Layout,
    /// The chance in percent of each oddity. Low in most kernels, since one oddity can be enough
    /// for a nest to be declined, and a declined nest tests little.
    pub oddness: u32,
}

impl Builder {
    pub fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    pub fn odd(&mut self) -> bool {
        self.chance(self.oddness)
    }

    pub fn pick<Item: Clone>(&mut self, items: &[Item]) -> Item {
        items[self.random.u32(..items.len() as u32) as usize].clone()
    }

    pub fn is_fortran(&self) -> bool {
        self.kernel.language == Language::Fortran
    }

    pub fn size(&mut self) -> Affine {
        self.pick(&[N, M, P])
    }

    pub fn scalar(&mut self) -> Place {
        let escapes = self.chance(25);
        self.kernel.escapes.push(escapes);
        Place::Scalar(self.kernel.escapes.len() - 1)
    }

    /// An array that may be written. Real results never go to integers, which could overflow.
    pub fn array(&mut self, rank: usize) -> usize {
        use Type::*;
        let arithmetic = self.kernel.arithmetic;
        let element = match arithmetic {
            Double | Float if self.odd() => self.pick(&[Double, Float]),
            Unsigned | UnsignedLong if self.chance(40) => {
                self.pick(&[SignedChar, UnsignedChar, Short, UnsignedShort, Int, Long])
            }
            _ => arithmetic,
        };
        self.declare(element, rank)
    }

    /// An array that is only read, perhaps of a narrower type.
    pub fn input(&mut self, rank: usize) -> usize {
        if self.odd() || (!self.kernel.arithmetic.is_real() && self.chance(40)) {
            let element = self.pick(&[Type::SignedChar, Type::UnsignedChar, Type::Short]);
            return self.declare(element, rank);
        }
        self.array(rank)
    }

    pub fn work_array(&mut self) -> usize {
        let array = self.array(1);
        if self.chance(50) {
            self.kernel.arrays[array].layout = Layout::Local;
        }
        array
    }

    pub fn layout(&mut self) -> Layout {
        use Layout::*;
        if self.is_fortran() {
            return self.pick(&[Constant, VariableLength, VariableLength, AssumedShape, AssumedShape]);
        }
        self.pick(&[
            Constant,
            Global,
            RowPointers,
            VariableLength,
            VariableLength,
            Flattened,
            Flattened,
            Flattened,
        ])
    }

    fn declare(&mut self, element: Type, rank: usize) -> usize {
        let layout = match if self.odd() { self.layout() } else { self.usual_layout } {
            Layout::RowPointers if rank != 2 => Layout::Flattened,
            // The longest extents of several calls multiply to too much memory.
            Layout::Constant | Layout::Global if rank > 3 => Layout::VariableLength,
            layout => layout,
        };
        let padding = self.chance(30).then(|| self.pick(&[0, 0, 1, 3, 8]));
        let is_usual = self.chance(60);
        let lower_bounds =
            std::array::from_fn(|_| if is_usual { 1 } else { self.pick(&[-3, -1, 0, 0, 1, 2]) });
        self.kernel.arrays.push(Array { element, rank, layout, padding, lower_bounds });
        self.kernel.arrays.len() - 1
    }

    /// A loop over `start..end`, now and then downward, strided or with another exit test.
    pub fn span(&mut self, counter: Affine, start: Affine, end: Affine, body: Vec<Statement>) -> Statement {
        let step = if self.odd() { self.pick(&[2, 2, 3, 5]) } else { 1 };
        let form = match () {
            () if self.odd() => LoopForm::Downward,
            () if self.chance(10) => LoopForm::LessOrEqual,
            () if start == ZERO && step == 1 && self.chance(5) => LoopForm::NotEqual,
            () => LoopForm::Less,
        };
        Statement::Loop(Loop { counter, start, end, cap: None, step, form }, body)
    }

    /// A perfect nest of loops from zero, given as (counter, end) from the outside in.
    pub fn nest(&mut self, loops: &[(Affine, Affine)], body: Vec<Statement>) -> Vec<Statement> {
        loops.iter().rev().fold(body, |body, &(counter, end)| vec![self.span(counter, ZERO, end, body)])
    }

    pub fn shuffled_nest(&mut self, loops: &[(Affine, Affine)], body: Vec<Statement>) -> Vec<Statement> {
        let loops = self.shuffled(loops);
        self.nest(&loops, body)
    }

    pub fn shuffled<Item: Clone>(&mut self, items: &[Item]) -> Vec<Item> {
        let mut items = items.to_vec();
        self.random.shuffle(&mut items);
        items
    }

    /// An element of a new input array, whose dimensions come in any order.
    pub fn operand(&mut self, indices: &[Affine]) -> Value {
        let indices = self.shuffled(indices);
        load(self.input(indices.len()), &indices)
    }

    pub fn constant(&mut self) -> Value {
        Value::Constant(self.random.u8(1..8))
    }

    pub fn factor(&mut self) -> Value {
        let constant = self.constant();
        self.pick(&[Value::Alpha, Value::Beta, constant])
    }

    /// A square root in real arithmetic, sometimes of a negative number; a shift otherwise.
    pub fn root(&mut self, value: Value) -> Value {
        if !self.kernel.arithmetic.is_real() {
            return binary(Binary::ShiftRight, value, self.constant());
        }
        let operand = if self.odd() { value } else { Value::Unary(Unary::Absolute, value.into()) };
        Value::Unary(Unary::SquareRoot, operand.into())
    }

    /// Folds `term` into `target`, most often by addition.
    pub fn reduce(&mut self, target: &Place, term: Value) -> Statement {
        use Binary::*;
        let old = Value::Load(target.clone());
        if self.odd() {
            let improves = Condition::Less(term.clone().into(), old.into());
            return Statement::Branch(improves, vec![assign(target, term)], Vec::new());
        }
        let operator = self.pick(&[Add, Add, Add, Add, Add, Add, Subtract, Minimum, Maximum, SignedMaximum]);
        assign(
            target,
            if self.chance(20) { binary(operator, term, old) } else { binary(operator, old, term) },
        )
    }
}

pub fn element(array: usize, indices: &[Affine]) -> Place {
    Place::Element(array, indices.iter().copied().map(Subscript::Plain).collect())
}

pub fn load(array: usize, indices: &[Affine]) -> Value {
    Value::Load(element(array, indices))
}

pub fn read(place: &Place) -> Value {
    Value::Load(place.clone())
}

pub fn assign(place: &Place, value: Value) -> Statement {
    Statement::Assign(place.clone(), value)
}

pub fn binary(operator: Binary, left: Value, right: Value) -> Value {
    Value::Binary(operator, left.into(), right.into())
}

macro_rules! value_operator {
    ($name:ident, $method:ident, $operator:ident) => {
        impl $name for Value {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                binary(Binary::$operator, self, other)
            }
        }
    };
}
value_operator!(Add, add, Add);
value_operator!(Sub, sub, Subtract);
value_operator!(Mul, mul, Multiply);
value_operator!(Div, div, Divide);
