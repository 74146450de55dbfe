use smallmatrix::*;

fn main() {
    let m = Matrix::ones();
    let _ = matrix! {
        let m: Matrix<f32, 52, 52> = m;
        m * m
    };
}
