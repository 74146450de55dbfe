use smallmatrix::*;

fn main() {
    let m = Matrix::ones();
    let _ = matrix! {
        let m: Matrix<f64, 64, 32> = m;
        m.inverse() * m.determinant()
    };
}
