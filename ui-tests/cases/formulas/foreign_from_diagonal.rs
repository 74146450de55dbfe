use smallmatrix::*;

struct Noise;

impl Noise {
    fn from_diagonal(sigma: Vector<f32, 2>) -> Matrix2x2<f32> {
        Matrix::from_diagonal(sigma * 2.0)
    }
}

fn main() {
    let v = Vector::ones();
    let _ = matrix! {
        let v: Vector<f32, 2> = v;
        Noise::from_diagonal(v) * v
    };
}
