use smallmatrix::*;

#[formula]
fn offset(row: u32, step: i32) -> u32 {
    row + step
}

fn main() {}
