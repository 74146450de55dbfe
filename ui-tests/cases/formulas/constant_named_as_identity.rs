use smallmatrix::*;

const I1: f32 = 2.0;

fn main() {
    let w = Vector::ones();
    let _ = matrix! {
        let w: Vector<f32, 3> = w;
        w * I1
    };
}
