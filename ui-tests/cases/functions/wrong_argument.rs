use smallmatrix::*;

#[formula]
fn first<T: Real>(v: Vector<T, 3>) -> T {
    v[0]
}

#[formula]
fn caller(v: Vector<f32, 2>) -> f32 {
    first(v)
}

fn main() {}
