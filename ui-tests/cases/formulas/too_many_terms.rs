use smallmatrix::*;

fn main() {
    let m = Matrix::ones();
    let _ = matrix! {
        let m: Matrix<f32, 64, 64> = m;
        m.inverse() * m.determinant()
    };
}
