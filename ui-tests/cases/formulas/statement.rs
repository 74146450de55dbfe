use smallmatrix::*;

fn main() {
    let m = Matrix::ones();
    let _ = matrix! {
        let m: Matrix2x2<f32> = m;
        println!("{m}");
        m
    };
}
