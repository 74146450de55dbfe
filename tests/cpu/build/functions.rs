//! Random formula functions. The same text is valid in a formula, and as plain Rust on dual numbers.

pub const KINDS: usize = 28;

struct Generator {
    /// The functions before this one, which it may call.
    callable: usize,
    has_counter: bool,
}

impl Generator {
    fn scalar(&self, depth: usize) -> String {
        self.scalar_of_kind(depth, fastrand::usize(..KINDS))
    }

    fn scalar_of_kind(&self, depth: usize, kind: usize) -> String {
        let Some(below) = depth.checked_sub(1) else {
            let index =
                if self.has_counter && fastrand::bool() { "(k + 1) % 3".into() } else { fastrand::u8(..3).to_string() };
            return fastrand::choice([
                "s".into(),
                "t".into(),
                format!("v[{index}]"),
                format!("u[{index}]"),
                format!("m[(1, {index})]"),
            ])
            .unwrap();
        };
        let (a, b, v) = (self.scalar(below), self.scalar(fastrand::usize(..depth)), self.vector(below));
        let positive = format!("({b} * {b} + T::HALF)");
        match kind {
            0 => format!("({a} + {b})"),
            1 => format!("({a} - T::from_f64(0.3) * {b})"),
            2 | 3 => format!("({a} * {b})"),
            4 => format!("({a} / {positive})"),
            5 => format!("({positive}.sqrt() * {a} + {positive}.ln())"),
            6 => format!("((-{a}).sin() + (-{b}).cos())"),
            7 => format!("({a}.abs() + {b}.floor() * {b}.tanh())"),
            8 => format!("(({a}.tanh() * T::HALF).asin() + ({b}.tanh() * T::HALF).acos())"),
            9 => format!("({a}.tanh().tan() + {b}.tanh().exp())"),
            10 => format!("{a}.atan2(-{positive})"),
            11 => format!("({a}.minimum({b} + T::HALF) * {b}.maximum(T::from_f64(0.1)))"),
            12 => format!("{a}.clamp(-T::HALF, {positive})"),
            13 => format!("{positive}.powi({})", fastrand::i8(-3..4)),
            // The side that is not taken is NaN.
            14 => format!("(if {a} > T::from_f64(0.1) {{ {a}.sqrt() * {b} }} else {{ (T::HALF - {a}).ln() }})"),
            15 => format!("(if {} {{ {a} }} else {{ {b} }})", self.condition()),
            16 => format!("{v}.dot({})", self.vector(below)),
            17 => format!("({v} + vector![T::ZERO, T::from_f64(0.1), T::ZERO]).magnitude()"),
            18 => format!(
                "{}.{}()",
                self.matrix(below),
                fastrand::choice(["determinant", "trace", "norm_squared"]).unwrap()
            ),
            19 => format!("{}.symmetric_eigen().values[2]", self.definite(below)),
            20 => format!("({} + m).svd().values[0]", self.definite(below)),
            21 => format!("{}.determinant()", self.large(below)),
            22 => format!("{}.inverse()[(1, 4)]", self.large(below)),
            23 => format!("(Rotation2::exp({a}.tanh()) * Rotation2::exp(t.tanh()).inverse()).log()"),
            24 => format!("(Pose2::exp({v}) * Pose2::exp(v).inverse()).log()[1]"),
            _ if self.callable > 0 => format!("formula{}({v}, {a})", fastrand::usize(..self.callable.min(6))),
            _ => a,
        }
    }

    fn condition(&self) -> String {
        let test = || {
            format!(
                "{} {} {} + T::from_f64(0.1)",
                self.scalar(0),
                fastrand::choice(["<", "<=", ">", ">="]).unwrap(),
                self.scalar(0)
            )
        };
        [test(), format!("{} && !({})", test(), test()), format!("{} || {}", test(), test())][fastrand::usize(..3)]
            .clone()
    }

    fn vector(&self, depth: usize) -> String {
        let Some(below) = depth.checked_sub(1) else {
            return fastrand::choice(["v", "u", "m.column(1)"]).unwrap().into();
        };
        let (a, s) = (self.vector(below), self.scalar(below));
        match fastrand::u8(..11) {
            0 => format!("({a} * {s} - v)"),
            1 => format!("{a}.cross({})", self.vector(below)),
            2 => format!("({} * {a})", self.matrix(below)),
            3 => format!("vector![{s}, T::ZERO, {}]", self.scalar(below)),
            4 => format!("{}.solve_symmetric({a})", self.definite(below)),
            5 => format!("{}.cholesky_lower().solve_lower({a})", self.definite(below)),
            6 => format!("{}.solve_upper({a})", self.definite(below)),
            7 => format!("({} * {a})", self.rotation(below)),
            8 => format!("{}.log()", self.rotation(below)),
            9 => format!(
                "(Pose3::new({}, {a}).inverse() * Pose3::exp(v.vcat(u))).log().slice::<3, 0, 3, 1>()",
                self.rotation(below)
            ),
            _ => format!("({a} + vector![T::ZERO, T::from_f64(0.1), T::ZERO]).normalize()"),
        }
    }

    fn rotation(&self, depth: usize) -> String {
        match fastrand::u8(..4) {
            0 => format!("Rotation3::from_quaternion(Quaternion::new(v[0], {}, T::HALF, s))", self.scalar(depth)),
            1 => format!("Rotation3::exp(v).inverse().retract({})", self.vector(depth)),
            2 => format!("Rotation3::exp(v).interpolate(Rotation3::exp(u), {})", self.scalar(depth)),
            _ => format!("Rotation3::exp({})", self.vector(depth)),
        }
    }

    fn matrix(&self, depth: usize) -> String {
        let Some(below) = depth.checked_sub(1) else { return "m".into() };
        match fastrand::u8(..7) {
            0 => format!("({} * {}.transpose())", self.vector(below), self.vector(below)),
            1 => format!("{}.inverse()", self.definite(below)),
            2 => format!("(Matrix3x3::rotation_y({}) * m)", self.scalar(below)),
            3 => format!("Matrix3x3::rotation_about({}, v)", self.scalar(below)),
            4 => format!("{}.to_matrix()", self.rotation(below)),
            _ => format!(
                "({} + m).polar_rotation().{}",
                self.definite(below),
                fastrand::choice(["orthogonal", "symmetric"]).unwrap()
            ),
        }
    }

    fn definite(&self, depth: usize) -> String {
        let root = self.matrix(depth);
        format!(
            "({root} * {root}.transpose() + Matrix3x3::from_diagonal(vector![T::from_f64(3.0), T::from_f64(4.0), T::from_f64(5.0)]))"
        )
    }

    fn large(&self, depth: usize) -> String {
        format!("block![{}, m; m.transpose() * T::HALF, {}]", self.definite(depth), self.definite(0))
    }

    fn statement(&self) -> String {
        match fastrand::u8(..7) {
            0 => format!("t = {}.tanh();", self.scalar(2)),
            1 => format!("u += {} * T::HALF;", self.vector(1)),
            2 => format!("let factor = {}.cos(); u[1] *= factor;", self.scalar(1)),
            3 => format!("m.set_slice::<0, 2, 3, 1>({});", self.vector(1)),
            4 => format!(
                "if {} {{ t -= {}; }} else if t > s {{ u[0] = {}; }}",
                self.condition(),
                self.scalar(1),
                self.scalar(1)
            ),
            _ if self.has_counter => format!("if k > 0 {{ m[(k - 1, k)] = {}; }}", self.scalar(0)),
            _ => format!("for k in (0..3).rev() {{ {} }}", Self { has_counter: true, ..*self }.statement()),
        }
    }
}

pub fn source(number: usize) -> String {
    let generator = Generator { callable: if number < 6 { 0 } else { number }, has_counter: false };
    let (statements, result) = (
        generator.statement() + &generator.statement(),
        generator.scalar_of_kind(if number < 6 { 1 } else { 2 }, number),
    );
    let body = format!(
        "let (mut t, mut u) = (s * v[1], v.cross(vector![T::ONE, s, T::HALF]));
        let mut m = matrix![T::ONE, v[0], T::ZERO; s, v[2], u[0]; v[1], T::HALF, t];
        {statements} {result} + t * u.dot(m * v)"
    );
    // Clippy has nothing to say about generated code, and would take a minute to expand it all.
    let unlinted = if number < 6 { "" } else { "#[cfg(not(clippy))]" };
    format!(
        "#[formula] fn formula{number}<T: Real>(v: Vector<T, 3>, s: T) -> T {{ {body} }}
        fn plain{number}(v: Vector<T, 3>, s: T) -> T {{ {} }}
        {unlinted} #[formula] fn slopes{number}(x: Vector<f64, 4>) -> (f64, Vector<f64, 4>, Matrix4x4<f64>) {{
            let y = formula{number}(x.slice::<0, 0, 3, 1>(), x[3]);
            (y, y.gradient(x), y.hessian(x))
        }}
        {unlinted} #[test] fn function{number}() {{ agrees(slopes{number}, plain{number}); }}\n",
        (0..6).fold(body.clone(), |body, k| body.replace(&format!("formula{k}("), &format!("plain{k}("))),
    )
}
