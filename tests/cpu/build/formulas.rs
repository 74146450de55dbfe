//! Random formulas. The same text is valid in a formula and on dense matrices.

use crate::layouts::Layout;

/// Besides fractions and `i8`, each formula runs on one of these.
const KINDS: [&str; 9] = ["f32", "Complex<f32>", "f16", "Array<f64, 2>", "Dual", "bf16", "i128", "f64", "Tf32"];

struct Generator<'a> {
    layouts: &'a [Layout],
    /// The type of each input, which is named by its position.
    inputs: Vec<(String, (usize, usize))>,
    has_inverse: bool,
    has_division: bool,
}

fn size() -> usize {
    fastrand::usize(1..=4)
}

impl Generator<'_> {
    fn input(&mut self, shape: (usize, usize)) -> String {
        let earlier = self.inputs.iter().position(|(_, other)| *other == shape).filter(|_| fastrand::bool());
        let position = earlier.unwrap_or_else(|| {
            let fitting: Vec<&Layout> =
                self.layouts.iter().filter(|layout| (layout.rows, layout.columns) == shape).collect();
            let ty = fastrand::choice(fitting)
                .map_or(format!("Matrix<T, {}, {}>", shape.0, shape.1), |layout| format!("{}<T>", layout.name));
            self.inputs.push((ty, shape));
            self.inputs.len() - 1
        });
        format!("m{position}")
    }

    fn scalar(&mut self, depth: usize) -> String {
        let n = size();
        match if depth == 0 { 0 } else { fastrand::u8(..5) } {
            0 => "s".into(),
            1 => format!("{}.trace()", self.matrix((n, size()), depth - 1)),
            2 => format!("{}.determinant()", self.matrix((n, n), 0)),
            3 => format!("{}.dot({})", self.matrix((n, 1), depth - 1), self.matrix((n, 1), depth - 1)),
            _ => format!("{}[({}, 0)]", self.matrix((n, 2), depth - 1), n - 1),
        }
    }

    fn matrix(&mut self, shape @ (rows, columns): (usize, usize), depth: usize) -> String {
        let (Some(below), inner) = (depth.checked_sub(1), size()) else { return self.input(shape) };
        let Self { has_inverse, has_division, .. } = *self;
        let mut any = |shape: (usize, usize)| self.matrix(shape, below);
        match fastrand::u8(..16) {
            0 => format!("({} + {})", any(shape), any(shape)),
            1 => format!("({} - {})", any(shape), any(shape)),
            2 => format!("(-{})", any(shape)),
            3 => format!("{}.transpose()", any((columns, rows))),
            4 => format!("{}.component_mul({})", any(shape), any(shape)),
            5 => format!("({} * {})", any(shape), self.scalar(below)),
            6 if columns > 1 => format!("{}.hcat({})", any((rows, 1)), any((rows, columns - 1))),
            7 if rows > 1 => format!("block![{}; {}]", any((rows - 1, columns)), any((1, columns))),
            8 if rows < 4 => format!("{}.slice::<1, 0, {rows}, {columns}>()", any((rows + 1, columns))),
            9 | 10 if rows == 1 => format!("{}.row({})", any((inner, columns)), inner - 1),
            9 if columns == 1 => format!("{}.column({})", any((rows, inner)), inner - 1),
            10 if columns == 1 => format!("{}.diagonal()", any((rows, rows))),
            11 if shape == (3, 1) => format!("{}.cross({})", any(shape), any(shape)),
            9 if rows == columns => format!("Matrix::<T, {rows}, {rows}>::from_diagonal({})", any((rows, 1))),
            10..13 if rows == columns && has_inverse => {
                let root = self.input(shape);
                format!("({root} * {root}.transpose() + I{rows}).inverse()")
            }
            12 | 13 if has_division => format!("({} / s)", any(shape)),
            _ => format!("({} * {})", self.matrix((rows, inner), below), self.matrix((inner, columns), below)),
        }
    }
}

pub fn source(number: usize, layouts: &[Layout]) -> String {
    let (has_inverse, has_division) = (number.is_multiple_of(3), number % 3 == 1);
    let mut generator = Generator { layouts, inputs: Vec::new(), has_inverse, has_division };
    let (shape, n) = ((size(), size()), size());
    let (result, root) = (generator.matrix(shape, if has_inverse { 2 } else { 3 }), generator.matrix((n, size()), 1));
    let each = |line: &dyn Fn(usize, &str) -> String| {
        generator.inputs.iter().enumerate().map(|(k, (ty, _))| line(k, ty)).collect::<String>()
    };
    let (samples, annotated) =
        (each(&|k, ty| format!("let m{k}: {ty} = sample();")), each(&|k, ty| format!("let m{k}: {ty} = m{k};")));
    let (lifted, stored) = (each(&|k, _| format!("m{k}.to_matrix().map(T::lift),")), n * (n + 1) / 2);
    let matrices = generator.inputs.iter().enumerate().map(|(k, (_, (r, c)))| format!("m{k}: Matrix<T, {r}, {c}>,"));
    let (parameters, (rows, columns)) = (matrices.collect::<String>(), shape);
    // An entry of an inverse that is provably 0 or 1 is exact only in a formula, so inverses stay with fractions.
    let (bound, kinds) = if has_inverse {
        ("+ Field", vec!["Rational"])
    } else {
        ("", vec!["Rational", "i8", KINDS[number / 3 % KINDS.len()]])
    };
    let runs: String = kinds
        .iter()
        .map(|kind| format!("assert!((0..5000).filter(|_| run::<{kind}>()).take(20).count() > 0);"))
        .collect();
    format!(
        "#[test] #[allow(unused_parens, unused_variables, non_snake_case, clippy::all)] fn formula{number}() {{
            #[derive(Clone, Copy, SmallMatrix)] #[matrix(rows = {n}, symmetric = lower)] struct Gram<T>([T; {stored}]);
            fn dense<T: Signed {bound}>({parameters} s: T) -> (Matrix<T, {rows}, {columns}>, Matrix<T, {n}, {n}>) {{
                let (I1, I2, I3, I4): (Matrix1x1<T>, Matrix2x2<T>, Matrix3x3<T>, Matrix4x4<T>) = (Matrix::identity(), Matrix::identity(), Matrix::identity(), Matrix::identity());
                let root = {root};
                ({result}, root * root.transpose())
            }}
            fn run<T: Kind<Reference: Sized {bound}> {bound}>() -> bool {{
                let s: T = divisor(); {samples}
                let (result, gram) = dense({lifted} s.lift());
                let Some(expected) = lowered::<T, _, _>(result).zip(lowered::<T, _, _>(gram)) else {{ return false }};
                let (found, gram) = matrix! {{ {annotated} let root = {root}; let gram: Gram<T> = root * root.transpose(); ({result}, gram) }};
                assert_eq!((found.to_matrix(), gram.to_matrix()), expected);
                true
            }}
            fastrand::seed(1);
            {runs}
        }}\n"
    )
}
