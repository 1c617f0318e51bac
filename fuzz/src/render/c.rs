//! Prints a kernel as C that includes no header, with the entry and the calls that harness.c expects.
//! For a Fortran kernel there is a declaration in place of the function.

use super::{role_name, size_parameters};
use crate::affine::Affine;
use crate::kernel::{
    Binary, Condition, Handle, Kernel, Language, Layout, Loop, LoopForm, Place, Statement, Subscript, Type,
    Unary, Value,
};
use crate::memory::Memory;

pub const PRELUDE: &str = "\
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(index, limit) ((int)(index) < 0 ? 0 : (int)(index) >= (int)(limit) ? (limit) - 1 : (index))
typedef void entry(const long *sizes, void **arrays, void *scalars);
struct kernel { long number; entry *enter; long scalar_type, call_count; const long *calls; };
";

pub fn print(kernel: &Kernel, memory: &Memory) -> String {
    let printer = Printer { kernel, memory };
    printer.function() + &printer.entry() + &printer.calls()
}

/// The list through which the harness finds the kernels.
pub fn table(kernels: &[Kernel]) -> String {
    let row = |kernel: &Kernel| {
        let (number, scalar_type, calls) = (kernel.number, kernel.arithmetic as u8, kernel.calls.len());
        format!("  {{{number}, enter_{number}, {scalar_type}, {calls}, calls_{number}}},\n")
    };
    format!(
        "\nconst struct kernel kernels[] = {{\n{}  {{0}}\n}};\n",
        kernels.iter().map(row).collect::<String>()
    )
}

struct Printer<'a> {
    kernel: &'a Kernel,
    memory: &'a Memory<'a>,
}

impl Printer<'_> {
    fn array_name(&self, array: usize) -> String {
        match self.kernel.arrays[array].layout {
            Layout::Global => format!("a{array}_of_{}", self.kernel.number),
            _ => format!("a{array}"),
        }
    }

    fn dimensions(&self, array: usize, first: usize) -> String {
        let dimensions = first..self.memory.shapes[array].len();
        dimensions.map(|at| format!("[{}]", self.memory.extent_text(array, at))).collect::<Vec<_>>().concat()
    }

    fn function(&self) -> String {
        let kernel = self.kernel;
        let arithmetic = kernel.arithmetic.name();
        let restrict = if kernel.restrict { "restrict " } else { "" };
        let sizes = size_parameters(kernel, self.memory).into_iter();
        let mut parameters: Vec<_> = sizes.map(|(kind, name)| format!("{} {name}", kind.name())).collect();
        let (mut globals, mut locals, mut results) = (String::new(), String::new(), String::new());
        for (array, declared) in kernel.arrays.iter().enumerate() {
            let (element, name) = (declared.element.name(), self.array_name(array));
            match declared.layout {
                _ if self.memory.shapes[array].is_empty() => {}
                Layout::Global => globals += &format!("{element} {name}{};\n", self.dimensions(array, 0)),
                Layout::Local | Layout::Tuple => locals += &format!("  {}", self.local(array)),
                Layout::Flattened | Layout::AssumedShape => {
                    parameters.push(format!("{element} *{restrict}{name}"))
                }
                Layout::RowPointers => parameters.push(format!("{element} **{restrict}{name}")),
                Layout::Constant | Layout::VariableLength => {
                    parameters.push(format!("{element} {name}[{restrict}]{}", self.dimensions(array, 1)));
                }
            }
        }
        let signature = format!(
            "\n{globals}__attribute__((noinline)) void kernel_{}(\n    {},\n    \
             {arithmetic} alpha, {arithmetic} beta, {arithmetic} *escaped)",
            kernel.number,
            parameters.join(", "),
        );
        if kernel.language == Language::Fortran {
            return signature + ";\n";
        }
        locals.extend((0..kernel.rings.len()).map(|ring| self.roles(ring)));
        for (scalar, &escapes) in kernel.escapes.iter().enumerate() {
            locals += &format!("  {arithmetic} s{scalar} = {scalar};\n");
            if escapes {
                results += &format!("  escaped[{scalar}] = s{scalar};\n");
            }
        }
        format!("{signature} {{\n{locals}{}{results}}}\n", self.block(&kernel.body, 1))
    }

    fn roles(&self, ring: usize) -> String {
        let handle = self.kernel.rings[ring].handle;
        let arrays = self.kernel.rings[ring].arrays.iter();
        let starts: Vec<_> = arrays.map(|&array| format!("&{}[0]", self.array_name(array))).collect();
        let mut text = String::new();
        if handle == Handle::TableIndex {
            text += &format!("  __typeof__({}) table{ring}[] = {{{}}};\n", starts[0], starts.join(", "));
        }
        for (role, start) in starts.iter().enumerate() {
            text += &match handle {
                Handle::Pointer => format!("  __auto_type {} = {start};\n", role_name(ring, role)),
                _ => format!("  {} {} = {role};\n", self.kernel.counter_type.name(), role_name(ring, role)),
            };
        }
        text
    }

    fn entry(&self) -> String {
        let size_count = size_parameters(self.kernel, self.memory).len();
        let mut arguments: Vec<_> = (0..size_count).map(|size| format!("sizes[{size}]")).collect();
        let (mut before, mut after) = (String::new(), String::new());
        for (slot, array) in self.memory.supplied().into_iter().enumerate() {
            if self.kernel.arrays[array].layout != Layout::Global {
                arguments.push(format!("arrays[{slot}]"));
                continue;
            }
            let name = self.array_name(array);
            before += &format!("  __builtin_memcpy({name}, arrays[{slot}], sizeof {name});\n");
            if self.memory.is_written(array) {
                after += &format!("  __builtin_memcpy(arrays[{slot}], {name}, sizeof {name});\n");
            }
        }
        let factors = if self.kernel.arithmetic.is_real() { "0.7, -0.3" } else { "3, 2" };
        let (number, arguments) = (self.kernel.number, arguments.join(", "));
        format!(
            "static void enter_{number}(const long *sizes, void **arrays, void *scalars) {{\n\
             {before}  kernel_{number}({arguments}, {factors}, scalars);\n{after}}}\n"
        )
    }

    fn calls(&self) -> String {
        let row =
            |call| self.memory.describe_call(call).iter().map(i64::to_string).collect::<Vec<_>>().join(",");
        let rows: Vec<_> = (0..self.kernel.calls.len()).map(row).collect();
        format!("static const long calls_{}[] = {{\n  {}\n}};\n", self.kernel.number, rows.join(",\n  "))
    }

    fn local(&self, array: usize) -> String {
        let element = self.kernel.arrays[array].element.name();
        format!("{element} {}{} = {{0}};\n", self.array_name(array), self.dimensions(array, 0))
    }

    fn block(&self, block: &[Statement], depth: usize) -> String {
        let indent = "  ".repeat(depth);
        let braced = |inner| format!("{{\n{}{indent}}}", self.block(inner, depth + 1));
        let line = |statement| match statement {
            &Statement::Loop(header, ref body) => format!("for ({}) {}", self.header(header), braced(body)),
            Statement::Branch(condition, taken, otherwise) if otherwise.is_empty() => {
                format!("if ({}) {}", self.condition(condition), braced(taken))
            }
            Statement::Branch(condition, taken, otherwise) => {
                format!("if ({}) {} else {}", self.condition(condition), braced(taken), braced(otherwise))
            }
            Statement::Assign(place, value) => format!("{} = {};", self.place(place), self.value(value)),
            &Statement::Swap(ring, roles) => {
                let [left, right] = roles.map(|role| role_name(ring, role));
                format!("{{ __auto_type held = {left}; {left} = {right}; {right} = held; }}")
            }
        };
        let stores = |array| {
            let is_store =
                |each: &_| matches!(each, &Statement::Assign(Place::Element(to, _), _) if to == array);
            block.iter().any(is_store)
        };
        let tuples = (0..self.kernel.arrays.len())
            .filter(|&array| self.kernel.arrays[array].layout == Layout::Tuple && stores(array));
        let lines =
            tuples.map(|array| self.local(array)).chain(block.iter().map(|statement| line(statement) + "\n"));
        lines.map(|line| indent.clone() + &line).collect()
    }

    fn header(&self, Loop { counter, start, end, cap, step, form }: Loop) -> String {
        let bound = |less: i16| match cap {
            Some(cap) => format!("MIN({}, {})", end - less, cap - less),
            None => (end - less).to_string(),
        };
        let declared = format!("{} {counter}", self.kernel.counter_type.name());
        let advance = format!("{counter} += {step}");
        match form {
            LoopForm::Less => format!("{declared} = {start}; {counter} < {}; {advance}", bound(0)),
            LoopForm::LessOrEqual => format!("{declared} = {start}; {counter} <= {}; {advance}", bound(1)),
            LoopForm::NotEqual => format!("{declared} = {start}; {counter} != {}; {advance}", bound(0)),
            // An unsigned comparison cannot see the counter pass zero.
            LoopForm::Downward if self.kernel.has_unsigned_indices() => {
                format!("{declared} = {}; {counter}-- > {start};", bound(0))
            }
            LoopForm::Downward => {
                format!("{declared} = {}; {counter} >= {start}; {counter} -= {step}", bound(1))
            }
        }
    }

    fn condition(&self, condition: &Condition) -> String {
        match condition {
            Condition::Indices(left, relation, right) => format!("{left} {relation} {right}"),
            Condition::Multiple(index, divisor) => format!("({index}) % {divisor} == 0"),
            Condition::Within(limits) => {
                let test = |(index, limit): &(Affine, Affine)| format!("{index} >= 0 && {index} < {limit}");
                limits.iter().map(test).collect::<Vec<_>>().join(" && ")
            }
            Condition::Less(left, right) => format!("{} < {}", self.value(left), self.value(right)),
        }
    }

    fn place(&self, place: &Place) -> String {
        let (array, subscripts) = match place {
            Place::Scalar(scalar) => return format!("s{scalar}"),
            Place::Element(array, subscripts) => (*array, subscripts),
        };
        let indices = subscripts.iter().map(|subscript| match subscript {
            Subscript::Plain(index) => index.to_string(),
            Subscript::Clamped(index, limit) => format!("CLAMP({index}, {limit})"),
            Subscript::Wrapped(index, limit) => format!("({index}) % ({limit})"),
            Subscript::Role(ring, role) => role_name(*ring, *role),
        });
        let inside = if self.kernel.arrays[array].layout == Layout::Flattened {
            indices.enumerate().fold(String::new(), |outer, (dimension, index)| match dimension {
                0 => index,
                _ => format!("({outer}) * ({}) + ({index})", self.memory.extent_text(array, dimension)),
            })
        } else {
            indices.collect::<Vec<_>>().join("][")
        };
        let name = match self.kernel.role(array) {
            None => self.array_name(array),
            Some((ring, role)) if self.kernel.rings[ring].handle == Handle::Pointer => role_name(ring, role),
            Some((ring, role)) => format!("table{ring}[{}]", role_name(ring, role)),
        };
        format!("{name}[{inside}]")
    }

    fn value(&self, value: &Value) -> String {
        let arithmetic = self.kernel.arithmetic;
        let name = arithmetic.name();
        let suffix = if arithmetic == Type::Float { "f" } else { "" };
        match value {
            Value::Load(place @ Place::Element(array, _))
                if self.kernel.arrays[*array].element != arithmetic =>
            {
                format!("({name}){}", self.place(place))
            }
            Value::Load(place) => self.place(place),
            Value::Constant(eighths) if arithmetic.is_real() => {
                format!("{:?}{suffix}", f64::from(*eighths) / 8.0)
            }
            Value::Constant(number) => format!("({name}){number}"),
            Value::Alpha => "alpha".into(),
            Value::Beta => "beta".into(),
            Value::Index(index) => format!("({name})({index})"),
            Value::Unary(operator, operand) => match operator {
                Unary::Negate => format!("-({})", self.value(operand)),
                Unary::Absolute => format!("__builtin_fabs{suffix}({})", self.value(operand)),
                Unary::SquareRoot => format!("__builtin_sqrt{suffix}({})", self.value(operand)),
            },
            Value::Binary(operator, left, right) => {
                self.binary(*operator, &self.value(left), &self.value(right))
            }
            Value::Select(condition, taken, otherwise) => {
                format!("({} ? {} : {})", self.condition(condition), self.value(taken), self.value(otherwise))
            }
        }
    }

    fn binary(&self, operator: Binary, left: &str, right: &str) -> String {
        let arithmetic = self.kernel.arithmetic;
        match operator {
            Binary::Add => format!("({left} + {right})"),
            Binary::Subtract => format!("({left} - {right})"),
            Binary::Multiply => format!("({left} * {right})"),
            Binary::Divide if arithmetic.is_real() => format!("({left} / {right})"),
            Binary::Divide => format!("({left} / ({right} | 1))"),
            Binary::Minimum => format!("MIN({left}, {right})"),
            Binary::SignedMaximum if arithmetic.is_unsigned() => {
                let signed = if arithmetic == Type::Unsigned { "int" } else { "long" };
                format!("({})MAX(({signed}){left}, ({signed}){right})", arithmetic.name())
            }
            Binary::Maximum | Binary::SignedMaximum => format!("MAX({left}, {right})"),
            Binary::ExclusiveOr => format!("({left} ^ {right})"),
            Binary::ShiftRight => format!("({left} >> ({right} & 7))"),
        }
    }
}
