use smallmatrix::*;

#[formula]
fn shrink(mut x: f32) -> f32 {
    'outer: loop {
        x /= 2;
        if x < 1 {
            break 'outer;
        }
    }
    x
}

fn main() {}
