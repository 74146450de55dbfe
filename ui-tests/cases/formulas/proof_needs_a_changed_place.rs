use smallmatrix::*;

#[derive(Clone, Copy, SmallMatrix)]
#[matrix(layout = [a, b; b, c])]
struct Sym {
    a: f32,
    b: f32,
    c: f32,
}

fn main() {
    let mut dt = 1.0;
    let _ = matrix! {
        let upper = dt;
        let old = std::mem::replace(&mut dt, 2.0);
        let s: Sym = matrix![old, upper; dt, 1];
        s
    };
}
