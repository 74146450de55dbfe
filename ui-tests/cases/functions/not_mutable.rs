use smallmatrix::*;

#[formula]
fn clear(v: Vector<f32, 3>) -> Vector<f32, 3> {
    v[0] = 0.0;
    v
}

fn main() {}
