//! Random bodies that are valid as a formula function, as an inline formula and as plain Rust. Their names collide with
//! each other and with ours, and their arithmetic rounds alike in all three.

const VARIABLES: [&str; 16] = [
    "math",
    "constants",
    "matrix",
    "vector",
    "cost",
    "sum",
    "I3",
    "T",
    "Matrix",
    "f64",
    "r#type",
    "arithmetic",
    "receiver",
    "x",
    "y",
    "helper",
];
const CONSTANTS: [&str; 6] = ["PI", "E", "TAU", "I2", "HALF", "SCALE"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Float,
    /// An integer that is known at compile time.
    Known,
    /// An integer that may depend on an `if`.
    Count,
    Bool,
    Vector,
    Matrix,
    Tagged,
}
use Kind::*;

struct Generator {
    /// Each name, its kind, and whether it may be assigned to.
    names: Vec<(&'static str, Kind, bool)>,
    /// Whether it may call plain Rust that has effects.
    has_effects: bool,
}

fn pick<T: Clone>(choices: &[T]) -> T {
    choices[fastrand::usize(..choices.len())].clone()
}

impl Generator {
    fn visible(&self, wanted: impl Fn(Kind, bool) -> bool) -> Option<(&'static str, Kind)> {
        let is_visible = |k: usize| self.names[k + 1..].iter().all(|later| later.0 != self.names[k].0);
        let found = self
            .names
            .iter()
            .enumerate()
            .filter(|&(k, &(_, kind, is_mutable))| is_visible(k) && wanted(kind, is_mutable));
        fastrand::choice(found.map(|(_, &(name, kind, _))| (name, kind)).collect::<Vec<_>>())
    }

    fn leaf(&self, kind: Kind) -> String {
        match (self.visible(|found, _| found == kind).filter(|_| fastrand::u8(..5) > 0), kind) {
            (Some((name, _)), _) => name.into(),
            (_, Float) => pick(&["s", "s", "0.3_f64", "(0.1_f32 as f64)", "std::f64::consts::PI", "v.x"]).into(),
            (_, Known | Count) => format!("({})", fastrand::i8(-7..8)),
            (_, Bool) => pick(&["true", "false", "(s > v.y)"]).into(),
            (_, Vector) => "v".into(),
            (_, Matrix) => "m".into(),
            (_, Tagged) => "t".into(),
        }
    }

    fn value(&mut self, kind: Kind, depth: usize) -> String {
        let Some(below) = depth.checked_sub(1) else { return self.leaf(kind) };
        if fastrand::u8(..9) == 0 {
            return format!("({})", self.block(below, Some(kind)));
        } else if fastrand::u8(..9) == 0 && !matches!(kind, Known | Tagged) {
            return format!(
                "(if {} {} else {})",
                self.value(Bool, below),
                self.block(below, Some(kind)),
                self.block(below, Some(kind))
            );
        } else if self.has_effects && matches!(kind, Float | Bool) && fastrand::u8(..4) == 0 {
            let (float, known) = (self.leaf(Float), self.leaf(Known));
            return match kind {
                Float => format!("noted(&mut log, {float}, {known} / 2)"),
                _ => format!("is_odd(&mut log, {float})"),
            };
        }
        let forms: &[&str] = match kind {
            Float => &[
                "(F + F)",
                "(F - F)",
                "(F * F)",
                "(F / (F.abs() + 1.0))",
                "(-F)",
                "F.min(F)",
                "f64::max(F, F)",
                "math::sqrt(F.abs())",
                "(K as f64)",
                "(C as f64)",
                "((K / 2) as f64)",
                "V.dot(V)",
                "V.magnitude()",
                "M.trace()",
                "V[((K % 3 + 3) % 3) as usize]",
                "G.x",
                "(G + G).x",
                "(-G).y",
                "[F, F][1]",
                "(F, K).0",
                "F.floor()",
                "self::helper(F, V)",
            ],
            Known => &[
                "(K + K)",
                "(K - K)",
                "(K * K % 11)",
                "(K / 2)",
                "(K / -3)",
                "(-K)",
                "(K as i32).max(2)",
                "(K as i32).abs()",
            ],
            Count => &["(C + C)", "(C - K as i32)", "(2 * C)", "(K as i32)"],
            Bool => &["(F < F)", "(F >= F)", "(K <= K)", "(K != K)", "(C > K as i32)", "(B && B)", "(B || B)", "(!B)"],
            Vector => &[
                "(V + V)",
                "(V * F)",
                "(M * V)",
                "V.cross(V)",
                "vector![F, 0.0, F]",
                "(V + vector![9.5, 0.0, 0.0]).normalize()",
            ],
            Matrix => {
                &["(M * M)", "M.transpose()", "(M - M)", "Matrix::<f64, 3, 3>::from_diagonal(V)", "(V * V.transpose())"]
            }
            Tagged => {
                &["(G + G)", "(G * F)", "(Tagged { y: F, ..G })", "(Tagged { x: F, y: F, ..G })", "self::moved(G, F)"]
            }
        };
        let form = pick(forms);
        let is_word = |k: usize| form.get(k..k + 1).is_some_and(|letter| letter.chars().all(char::is_alphabetic));
        let part = |(k, letter): (usize, char)| match "FKCBVMG".find(letter).filter(|_| !is_word(k + 1)) {
            Some(position) => {
                self.value([Float, Known, Count, Bool, Vector, Matrix, Tagged][position], fastrand::usize(..depth))
            }
            None => letter.into(),
        };
        form.char_indices().map(part).collect()
    }

    fn block(&mut self, depth: usize, result: Option<Kind>) -> String {
        let (outer, mut text) = (self.names.len(), String::new());
        // The first constant needs the second, which may hide one from further out.
        if fastrand::u8(..5) == 0 {
            let k = fastrand::usize(..CONSTANTS.len() - 1);
            let (first, second) = (CONSTANTS[k], CONSTANTS[k + 1]);
            text += &format!("const {first}: f64 = {second} * 3.0; const {second}: f64 = 0.{};", fastrand::u8(1..));
            self.names.extend([(first, Float, false), (second, Float, false)]);
        }
        // Rust's own operators may not assign to what they have borrowed, so only a statement's block changes what is outside it.
        let frozen = self.names.clone();
        if result.is_some() {
            self.names.iter_mut().for_each(|name| name.2 &= name.1 == Float && !self.has_effects);
        }
        (0..fastrand::usize(..=depth + 1)).for_each(|_| text += &self.statement(depth));
        text.extend(result.map(|kind| self.value(kind, depth)));
        self.names = frozen[..outer].to_vec();
        format!("{{ {text} }}")
    }

    fn statement(&mut self, depth: usize) -> String {
        match (fastrand::u8(..8), depth.checked_sub(1), self.visible(|_, is_mutable| is_mutable)) {
            (0, Some(below), _) => {
                // A struct's skipped fields cannot depend on an `if`.
                let tagged: Vec<usize> =
                    (0..self.names.len()).filter(|&k| self.names[k].1 == Tagged && self.names[k].2).collect();
                tagged.iter().for_each(|&k| self.names[k].2 = false);
                let text = format!(
                    "if {} {} else {}",
                    self.value(Bool, depth),
                    self.block(below, None),
                    self.block(below, None)
                );
                tagged.iter().for_each(|&k| self.names[k].2 = true);
                text
            }
            (1, Some(below), _) => {
                let counter = pick(&VARIABLES);
                self.names.push((counter, Known, false));
                let text = format!(
                    "for {counter} in {} {}",
                    pick(&["-1..2", "(0..5).step_by(3).rev()", "[3, -5]"]),
                    self.block(below, None)
                );
                self.names.pop();
                text
            }
            (2..5, _, Some((name, kind))) => match (kind, fastrand::u8(..3)) {
                (Float | Count | Vector | Matrix | Tagged, 0) => {
                    format!("{name} {} {};", pick(&["+=", "-="]), self.value(kind, depth))
                }
                (Vector | Tagged, 1) => format!("{name}.y *= {};", self.value(Float, depth)),
                _ => format!("{name} = {};", self.value(kind, depth)),
            },
            _ => {
                let (name, kind) =
                    (pick(&VARIABLES), pick(&[Float, Float, Known, Count, Bool, Vector, Matrix, Tagged]));
                let value = self.value(kind, depth);
                self.names.push((name, kind, kind != Known));
                format!("let mut {name} {} = {value};", if kind == Bool { ": bool" } else { "" })
            }
        }
    }
}

pub fn source(number: usize) -> String {
    let names = vec![("y", Float, true), ("vector", Vector, true), ("sum", Tagged, true), ("cost", Count, true)];
    let mut generator = Generator { names, has_effects: number % 3 == 2 };
    let statements: String = (0..5).map(|_| generator.statement(2)).collect();
    let [float, count, vector, tagged] = [Float, Count, Vector, Tagged].map(|kind| generator.value(kind, 2));
    let body = format!(
        "let (mut y, mut vector, mut sum, mut cost) = (s, v, t, 0); {statements}
        let result: Output = ({float} + {count} as f64, {vector}, {tagged}); result"
    )
    .replace("Output", "(f64, Vector<f64, 3>, Tagged)");
    let signature = "(s: f64, v: Vector<f64, 3>, m: Matrix3x3<f64>, t: Tagged";
    // An inline formula expands a function only after a `use` of it.
    let imported = body.replace("self::helper", "imported");
    let inline = format!("use self::helper as imported; let v: Vector<f64, 3> = v; let m: Matrix3x3<f64> = m; let t: Tagged = t; {imported}")
        .replace("self::moved", "moved")
        .replacen("use ", "use self::moved; use ", 1);
    let function = if generator.has_effects {
        "let function = None;".into()
    } else {
        format!(
            "#[formula] fn function{signature}) -> (f64, Vector<f64, 3>, Tagged) {{ {body} }} let function = Some(function as _);"
        )
    };
    format!(
        "#[test] fn body{number}() {{
            fn plain{signature}, mut log: &mut Vec<f64>) -> Output {{ {body} }}
            fn inline{signature}, mut log: &mut Vec<f64>) -> Output {{ matrix! {{ {inline} }} }}
            {function}
            agree(plain, inline, function);
        }}\n"
    )
}
