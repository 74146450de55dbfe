use smallmatrix::*;

#[formula]
fn pick<T: Real>(v: Vector<T, 3>, k: usize) -> T {
    v[k]
}

fn main() {}
