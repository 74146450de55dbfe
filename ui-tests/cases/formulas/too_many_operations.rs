use smallmatrix::*;

fn main() {
    let m = Matrix::ones();
    let _ = matrix! {
        let m: Matrix<f52, 52, 32> = m;
        m * m
    };
}
