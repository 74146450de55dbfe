use smallmatrix::*;

#[allow(non_snake_case, unused_variables)]
pub fn momentum(w: Vector<f64, 3>, I3: f64) -> Vector<f64, 3> {
    matrix! {
        let w: Vector<f64, 3> = w;
        I3 * w
    }
}

fn main() {}
