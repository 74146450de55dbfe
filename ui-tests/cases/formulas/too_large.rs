use smallmatrix::*;

fn main() {
    let m = Matrix::ones();
    let _ = matrix! {
        let m: Vector<f32, 65> = m;
        m
    };
}
