use smallmatrix::*;

#[formula]
fn f<T: Real>(a: Matrix3x3<T>, b: Vector<T, 3>) -> Vector<T, 3> {
    a.solve(b).unwrap()
}

fn main() {}
