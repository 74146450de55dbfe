use smallmatrix::*;

type Square = Matrix2x2<f32>;

fn main() {
    let m = Matrix::ones();
    let _ = matrix! {
        let m: Square = m;
        m.transpose()
    };
}
