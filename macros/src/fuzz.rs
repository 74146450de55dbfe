//! Any tokens give an expansion or an error, quickly and without a panic.

use crate::entry::{expand, parse_matrix};
use crate::literal::{self, block};
use crate::{derive, formula, kernel};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::time::{Duration, Instant};

type Macro = fn(TokenStream) -> syn::Result<TokenStream>;

const MATRIX: Macro = |input| expand(parse_matrix, quote::quote!([krate] #input));
const DERIVE: Macro = |input| expand(derive::expand, input);
const FUNCTION: Macro = |input| Ok(formula::function::expand(quote::quote!(regroup), input));

const SEEDS: [(Macro, &str); 18] = [
    (MATRIX, "<f32, 2, 2> 1, -0.5e3; x, f(y)"),
    (
        MATRIX,
        "let a: Matrix<T, 2, 3> = self.a; let (s, c) = t.sin_cos(); let r = matrix![c, -s; s, c]; (r * a / 2, a[(1, 2)].sqrt(), cost!())",
    ),
    (
        MATRIX,
        "#[matrix(rows = 3, symmetric = lower)] let p: Self = p; let f = block![I3, dt * I3; 0, 1]; f.slice::<0, 3, 3, 3>() * p.inverse()",
    ),
    (
        MATRIX,
        "let v: Vector<f64, 3> = v; let d = Matrix::from_diagonal(v.cross(vector![1, 0, k])); d.hcat(v).vcat(I4.row(3)).determinant()",
    ),
    (|input| expand(literal::vector, quote::quote!([krate] #input)), "<f16> 1, 0x10, 1e-400"),
    (|input| expand(block::expand, quote::quote!([krate] #input)), "a, b; 0, -1; 2.5, c"),
    (
        DERIVE,
        "#[matrix(rows = 2, columns = 3, column_major, stride = 4)] pub struct M<T: Copy = f32>([[T; 4]; 3], #[matrix(skip)] u8);",
    ),
    (DERIVE, "#[matrix(layout = [a, -b.x; m[0], 1], element = T)] struct M<T> { a: T, b: V<T>, m: [T; 1] }"),
    (
        FUNCTION,
        "fn f<T: Real>(mut m: Matrix<T, 3, 3>, (a, b): (T, [Vector<T, 3>; 2])) -> (Matrix3x3<T>, Cost) { const N: usize = 2; \
         for k in (0..=N).rev() { m[(k, N - k)] += b[k % 2][k] * a.powi(3); if k > 0 && a < 1 { m.set_row(k, b[0]); } } (m, cost!()) }",
    ),
    (
        FUNCTION,
        "fn f(p: &Matrix2x2<f64>, h: RowVector<f64, 2>, t: f64) -> Matrix2x2<f64> { let a = I2 - p.solve_symmetric(h.transpose()) * h; \
         let mut r = Matrix2x2::rotation(t.clamp(0, 1)); r.set_slice::<0, 1, 2, 1>(r.column(0).normalize()); a * p * -a.transpose() + r.cholesky_lower() }",
    ),
    (
        FUNCTION,
        "fn f<F: Real>(v: Vector<F, 2>, s: F) -> (Vector<F, 2>, Matrix<F, 3, 3>) { \
         let e = if !(s > 0) || s == v[0] { v.magnitude().atan2(s) } else { (s / v[1]).exp() }; (e.gradient(v), e.hessian((v, s))) }",
    ),
    (
        FUNCTION,
        "fn f(q: Quaternion<f32>, m: Matrix<f32, 2, 1>) -> Matrix<f32, 1, 2> { let [x, _] = [(q * q).w, f32::EPSILON]; \
         (m.svd().values * x + Matrix::<f32, 1, 1>::identity()).jacobian(m) }",
    ),
    (
        FUNCTION,
        "fn f(m: Matrix2x2<f64>, x: f64) -> (Matrix2x2<f64>, Matrix<f64, 1, 1>) { let k = m * x; let d = k.symmetric_eigen(); \
         let e = (d.vectors * Matrix::from_diagonal(d.values * x.detach()) * d.vectors.transpose())[1] / (1 + x.exp()); \
         ((e + k.polar().orthogonal[0].powf(x)).gradient(k), e.semidefinite_hessian(x)) }",
    ),
    (
        MATRIX,
        "const N: usize = 2; let x: T = x; let mut y = x; for k in 0..N { y *= data[k] * x; } if y < 0 { y.ln().gradient(x) } else { x }",
    ),
    (
        DERIVE,
        "#[matrix(layout = [r, t; -t.transpose(), 1])] struct M<T> { #[matrix(rows = 2, triangular = lower)] r: L<T>, t: Vector<T, 2> }",
    ),
    (
        |input| expand(crate::item::expand, input),
        "#[item(crate = a)] pub struct P<T: Real> { x: [Vector<T, 3>; 2], m: (T, Q<T>), #[item(skip)] id: u32 }",
    ),
    (DERIVE, "#[matrix(symmetric = upper, rows = 2)] struct M([f32; 3]);"),
    (
        |input| Ok(kernel::expand(quote::quote!(gpu(f32)), input)),
        "fn k<T: Real>((a, b): (T, M<T>), #[uniform] n: u32) -> (T, M<T>) { (a, b) }",
    ),
];

const WORDS: &str = "0 1 2 5 32 33 65535 99999999999999999999999999999999999999999 1e999999999999 0.0 1.5f32 - + * / , ; . : < > = ! # & \
    () [] {} _ self let I0 I2 I99 r#type 'a \"text\" matrix rows layout stride transpose inverse slice f32 Matrix Self T \
    for in if else mut const .. += && k N x v jacobian hessian semidefinite_hessian powi solve_lower set_slice_at zero rotation_z as usize";

fn tokens(text: &str) -> TokenStream {
    text.parse().unwrap()
}

fn mutate(stream: TokenStream, words: &[TokenTree], odds: u32) -> TokenStream {
    let mutated = stream.into_iter().flat_map(|token| match (fastrand::u32(..odds), &token) {
        (0, _) => vec![],
        (1, _) => vec![token.clone(), token],
        (2 | 3, _) => vec![fastrand::choice(words).unwrap().clone()],
        (4, _) => {
            vec![Group::new(fastrand::choice([Delimiter::None, Delimiter::Parenthesis]).unwrap(), token.into()).into()]
        }
        (_, TokenTree::Group(group)) => vec![Group::new(group.delimiter(), mutate(group.stream(), words, odds)).into()],
        // Sizes and indices are where the arithmetic is.
        (5..25, TokenTree::Literal(_)) => vec![fastrand::choice(&words[..8]).unwrap().clone()],
        _ => vec![token],
    });
    mutated.collect()
}

#[test]
fn mutated_and_random_tokens() {
    fastrand::seed(1);
    let words: Vec<TokenTree> = tokens(WORDS).into_iter().collect();
    for (run, seed) in SEEDS {
        assert!(!run(tokens(seed)).unwrap().to_string().contains("compile_error"));
        let mut refused = 0;
        for trial in 0..1500 {
            let random = || (0..fastrand::usize(..12)).map(|_| fastrand::choice(&words).unwrap().clone()).collect();
            let input = if trial % 5 == 0 { random() } else { mutate(tokens(seed), &words, 40 << (trial % 3)) };
            let outcome = std::panic::catch_unwind(|| run(input.clone())).unwrap_or_else(|_| panic!("on: {input}"));
            refused += usize::from(outcome.map_or(true, |expansion| expansion.to_string().contains("compile_error")));
        }
        assert!((300..1500).contains(&refused), "{seed}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let square = "let m: Matrix<f32, 32, 32> = m;";
    for (run, input, reason) in [
        (MATRIX, "-".repeat(100_000) + "x", "longer than"),
        (MATRIX, "x + ".repeat(100_000) + "x", "longer than"),
        (MATRIX, "(".repeat(300) + &")".repeat(300), "nested"),
        (MATRIX, format!("let m: {} = m; m", "A<B, ".repeat(10_000)), "nested"),
        (MATRIX, format!("{square} {} m", "let m = m * m;".repeat(1000)), "terms"),
        (MATRIX, format!("{square} {} m", "let m = m.inverse();".repeat(1000)), "terms"),
        (MATRIX, format!("let m = I1; {} m", "let m = m.hcat(m);".repeat(100)), "out of range"),
        (MATRIX, format!("{square} ({})", "m,".repeat(2000)), "results"),
        (MATRIX, format!("{square} {} m", "let _ = f(m);".repeat(2000)), "results"),
        (MATRIX, "let m: Matrix<f32, 52, 52> = m; m * m".into(), "operations"),
        (MATRIX, "let mut x: i64 = x; for k in 0..1000000000 { x *= x; } x".into(), "terms"),
        (MATRIX, format!("let mut x: f32 = x; {} {} x", "for k in 0..9 {".repeat(20), "}".repeat(20)), "terms"),
        (MATRIX, "let mut x: i64 = x; for k in 0..100000 { x = matrix![x, 1; 2, x].sum(); } x".into(), "terms"),
        (MATRIX, "let mut x: f32 = x; let y = [[[x; 60000]; 60000]; 60000]; x".into(), "terms"),
        (MATRIX, format!("let x: f32 = x; let y = x.tan(); {} y", "let y = y.gradient(x).tan();".repeat(200)), "terms"),
        (DERIVE, "#[matrix(rows = 2, columns = 2)] struct M([[[f32; 60000]; 60000]; 60000]);".into(), "too many"),
    ] {
        let (input, start) = (tokens(&input), Instant::now());
        let message = run(input.clone()).map(drop).expect_err(&input.to_string()[..40]).to_string();
        assert!(message.contains(reason), "{message}");
        // Only a guard against a hang, on a busy machine. The chain of derivatives takes seconds, and the rest less than one.
        assert!(start.elapsed() < Duration::from_secs(60));
    }
}
