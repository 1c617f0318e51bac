//! Prints a kernel as a Fortran module, with a `bind(C)` subroutine that has the C kernel's parameters.
//!
//! Dimensions are reversed, so that arrays lie in memory as they do in C.

use super::sections::{self, Section};
use super::{role_name, size_parameters};
use crate::affine::{Affine, SIZE_COUNT, VARIABLE_COUNT};
use crate::kernel::{
    Array, Binary, Condition, Handle, Kernel, Layout, Loop, LoopForm, Place, Ring, Statement, Subscript,
    Type, Unary, Value,
};
use crate::memory::Memory;

pub fn print(kernel: &Kernel, memory: &Memory) -> String {
    let (printer, number) = (Printer { kernel, memory, triplets: &[] }, kernel.number);
    let (entry, work) = (printer.entry(), printer.work());
    format!("module module_{number}\nimplicit none\ncontains\n{entry}{work}end module\n\n")
}

fn kind(element: Type) -> u8 {
    match element {
        Type::SignedChar | Type::UnsignedChar => 1,
        Type::Short | Type::UnsignedShort => 2,
        Type::Float | Type::Int | Type::Unsigned => 4,
        Type::Double | Type::Long | Type::UnsignedLong => 8,
    }
}

fn type_name(element: Type) -> String {
    format!("{}({})", if element.is_real() { "real" } else { "integer" }, kind(element))
}

struct Printer<'a> {
    kernel: &'a Kernel,
    memory: &'a Memory<'a>,
    /// The loops that subscripts stand for, inside a section assignment.
    triplets: &'a [Loop],
}

impl Printer<'_> {
    fn dimensions(&self, array: usize, dimension: impl Fn(usize, i16) -> String) -> String {
        let declared = self.kernel.arrays[array];
        let each = (0..declared.rank).rev().map(|at| dimension(at, declared.lower_bounds[at]));
        each.collect::<Vec<_>>().join(", ")
    }

    fn explicit_shape(&self, array: usize) -> String {
        self.dimensions(array, |at, low| format!("{low}:{}{:+}", self.memory.extent_text(array, at), low - 1))
    }

    fn arguments(&self, array: impl Fn(usize) -> String) -> String {
        let sizes = size_parameters(self.kernel, self.memory).into_iter().map(|(_, name)| name);
        let all: Vec<_> = sizes.chain(self.memory.supplied().into_iter().map(array)).collect();
        format!("({}, alpha, beta, escaped)", all.join(", "))
    }

    /// The entry has explicit shapes for all arrays, and takes scalars by value.
    fn heading(&self, is_entry: bool) -> String {
        let (name, binding, passing) =
            if is_entry { ("kernel", " bind(C)", "value") } else { ("work", "", "intent(in)") };
        let arguments = self.arguments(|array| format!("a{array}"));
        let mut text = format!("subroutine {name}_{}{arguments}{binding}\n", self.kernel.number);
        for (size_type, name) in size_parameters(self.kernel, self.memory) {
            text += &format!("  {}, {passing} :: {name}\n", type_name(size_type));
        }
        for array in self.memory.supplied() {
            let declared = self.kernel.arrays[array];
            let shape = match declared.layout {
                Layout::AssumedShape if !is_entry => self.dimensions(array, |_, low| format!("{low}:")),
                _ => self.explicit_shape(array),
            };
            let target = if self.kernel.role(array).is_some() { ", target" } else { "" };
            text += &format!("  {}{target} :: a{array}({shape})\n", type_name(declared.element));
        }
        let arithmetic = type_name(self.kernel.arithmetic);
        text + &format!("  {arithmetic}, {passing} :: alpha, beta\n  {arithmetic} :: escaped(0:*)\n")
    }

    /// The call stays a call, or the optimizer would see through the descriptors.
    fn entry(&self) -> String {
        let arguments = self.arguments(|array| match self.kernel.arrays[array] {
            Array { layout: Layout::AssumedShape, padding: Some(padding), .. } => {
                let unpadded =
                    |at, _| format!(":ubound(a{array}, {}) - {padding}", self.kernel.arrays[array].rank - at);
                format!("a{array}({})", self.dimensions(array, unpadded))
            }
            _ => format!("a{array}"),
        });
        let (heading, number) = (self.heading(true), self.kernel.number);
        format!("{heading}  !dir$ noinline\n  call work_{number}{arguments}\nend subroutine\n")
    }

    fn work(&self) -> String {
        let kernel = self.kernel;
        let index_type = type_name(kernel.counter_type);
        let counters: Vec<_> =
            (SIZE_COUNT..VARIABLE_COUNT).map(|at| Affine::variable(at).to_string()).collect();
        let mut locals = format!("  {index_type} :: {}\n", counters.join(", "));
        let (mut setup, mut results) = (String::new(), String::new());
        for (array, declared) in kernel.arrays.iter().enumerate() {
            if declared.layout.is_local() && !self.memory.shapes[array].is_empty() {
                locals += &format!(
                    "  {} :: a{array}({})\n",
                    type_name(declared.element),
                    self.explicit_shape(array)
                );
                setup += &format!("  a{array} = 0\n");
            }
        }
        for (ring, Ring { handle, arrays }) in kernel.rings.iter().enumerate() {
            let is_pointer = *handle == Handle::Pointer;
            let shape = self.dimensions(arrays[0], |_, _| ":".into());
            let pointer =
                format!("{}, pointer, dimension({shape})", type_name(kernel.arrays[arrays[0]].element));
            locals += &format!("  {} :: held{ring}", if is_pointer { &pointer } else { &index_type });
            for (role, &array) in arrays.iter().enumerate() {
                let (name, first) =
                    (role_name(ring, role), role as i16 + kernel.arrays[array].lower_bounds[0]);
                locals += &format!(", {name}");
                setup += &if is_pointer {
                    format!("  {name} => a{array}\n")
                } else {
                    format!("  {name} = {first}\n")
                };
            }
            locals += "\n";
        }
        for (scalar, &escapes) in kernel.escapes.iter().enumerate() {
            locals += &format!("  {} :: s{scalar}\n", type_name(kernel.arithmetic));
            setup += &format!("  s{scalar} = {scalar}\n");
            results.extend(escapes.then(|| format!("  escaped({scalar}) = s{scalar}\n")));
        }
        format!(
            "{}{locals}{setup}{}{results}end subroutine\n",
            self.heading(false),
            self.block(&kernel.body, 1)
        )
    }

    fn block(&self, block: &[Statement], depth: usize) -> String {
        let indent = "  ".repeat(depth);
        let inner = |block| format!("\n{}{indent}", self.block(block, depth + 1));
        let line = |statement| match statement {
            &Statement::Loop(header, ref body) => match sections::recognize(statement) {
                Some(section) if self.kernel.sections => self.section(&section),
                _ => format!("do {}{}end do", Self::header(header), inner(body)),
            },
            Statement::Branch(condition, taken, otherwise) => {
                let rest =
                    if otherwise.is_empty() { String::new() } else { format!("else{}", inner(otherwise)) };
                format!("if ({}) then{}{rest}end if", self.condition(condition), inner(taken))
            }
            Statement::Assign(place, value) => format!("{} = {}", self.place(place), self.value(value)),
            &Statement::Swap(ring, roles) => {
                let [left, right] = roles.map(|role| role_name(ring, role));
                let gets = if self.kernel.rings[ring].handle == Handle::Pointer { "=>" } else { "=" };
                format!("held{ring} {gets} {left}; {left} {gets} {right}; {right} {gets} held{ring}")
            }
        };
        block.iter().map(|statement| indent.clone() + &line(statement) + "\n").collect()
    }

    fn section(&self, section: &Section) -> String {
        let printer = Printer { triplets: &section.loops, ..*self };
        let assignment = format!("{} = {}", printer.place(section.target), printer.value(section.value));
        if !section.reads_element {
            return assignment;
        }
        let runs: Vec<_> =
            section.loops.iter().map(|each| format!("{} < {}", each.start, each.end)).collect();
        format!("if ({}) {assignment}", runs.join(" .and. "))
    }

    fn header(Loop { counter, start, end, cap, step, form }: Loop) -> String {
        let last = cap.map_or((end - 1).to_string(), |cap| format!("min({}, {})", end - 1, cap - 1));
        match form {
            LoopForm::Downward => format!("{counter} = {last}, {start}, -{step}"),
            _ => format!("{counter} = {start}, {last}, {step}"),
        }
    }

    fn condition(&self, condition: &Condition) -> String {
        match condition {
            Condition::Indices(left, relation, right) => {
                format!("{left} {} {right}", relation.replace('!', "/"))
            }
            Condition::Multiple(index, divisor) => format!("mod({index}, {divisor}) == 0"),
            Condition::Within(limits) => {
                let test =
                    |(index, limit): &(Affine, Affine)| format!("{index} >= 0 .and. {index} < {limit}");
                limits.iter().map(test).collect::<Vec<_>>().join(" .and. ")
            }
            Condition::Less(left, right) => format!("{} < {}", self.value(left), self.value(right)),
        }
    }

    fn place(&self, place: &Place) -> String {
        let (array, subscripts) = match place {
            Place::Scalar(scalar) => return format!("s{scalar}"),
            Place::Element(array, subscripts) => (*array, subscripts),
        };
        let inside = self.dimensions(array, |at, low| match subscripts[at] {
            Subscript::Plain(index) => self.triplet(index + low),
            Subscript::Clamped(index, limit) => {
                format!("max({low}, min({}, {}))", index + low, limit + low - 1)
            }
            Subscript::Wrapped(index, limit) => format!("mod({index}, {limit}){low:+}"),
            Subscript::Role(ring, role) => role_name(ring, role),
        });
        let name = self.kernel.role(array).map_or(format!("a{array}"), |(ring, role)| role_name(ring, role));
        format!("{name}({inside})")
    }

    fn triplet(&self, index: Affine) -> String {
        let Some(along) = self.triplets.iter().find(|each| index.coefficient(each.counter) != 0) else {
            return index.to_string();
        };
        let [first, last] = [along.start, along.end - 1].map(|end| index.substitute(along.counter, end));
        match along.step * i64::from(index.coefficient(along.counter)) {
            1 => format!("{first}:{last}"),
            stride => format!("{first}:{last}:{stride}"),
        }
    }

    fn value(&self, value: &Value) -> String {
        let arithmetic = self.kernel.arithmetic;
        let (conversion, kind) = (if arithmetic.is_real() { "real" } else { "int" }, kind(arithmetic));
        match value {
            Value::Load(place @ Place::Element(array, _))
                if self.kernel.arrays[*array].element != arithmetic =>
            {
                format!("{conversion}({}, {kind})", self.place(place))
            }
            Value::Load(place) => self.place(place),
            Value::Constant(eighths) if arithmetic.is_real() => {
                format!("{:?}_{kind}", f64::from(*eighths) / 8.0)
            }
            Value::Constant(number) => format!("{number}_{kind}"),
            Value::Alpha => "alpha".into(),
            Value::Beta => "beta".into(),
            Value::Index(index) => format!("{conversion}({index}, {kind})"),
            Value::Unary(operator, operand) => match operator {
                Unary::Negate => format!("(-{})", self.value(operand)),
                Unary::Absolute => format!("abs({})", self.value(operand)),
                Unary::SquareRoot => format!("sqrt({})", self.value(operand)),
            },
            Value::Binary(operator, left, right) => {
                self.binary(*operator, &self.value(left), &self.value(right))
            }
            Value::Select(condition, taken, otherwise) => {
                format!(
                    "merge({}, {}, {})",
                    self.value(taken),
                    self.value(otherwise),
                    self.condition(condition)
                )
            }
        }
    }

    fn binary(&self, operator: Binary, left: &str, right: &str) -> String {
        match operator {
            Binary::Add => format!("({left} + {right})"),
            Binary::Subtract => format!("({left} - {right})"),
            Binary::Multiply => format!("({left} * {right})"),
            Binary::Divide if self.kernel.arithmetic.is_real() => format!("({left} / {right})"),
            Binary::Minimum => format!("min({left}, {right})"),
            Binary::Maximum | Binary::SignedMaximum => format!("max({left}, {right})"),
            Binary::ShiftRight => format!("shifta({left}, modulo({right}, 8))"),
            Binary::Divide | Binary::ExclusiveOr => unreachable!("integers come only in products"),
        }
    }
}
