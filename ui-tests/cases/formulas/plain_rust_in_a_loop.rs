use smallmatrix::*;

fn halve(x: f32) -> f32 {
    x / 2.0
}

fn shrink(x: f32) -> f32 {
    matrix! {
        let mut x: f32 = x;
        while x > 1 {
            x = halve(x);
        }
        x
    }
}

fn main() {}
