use smallmatrix::batch::{Cpu, Device};
use smallmatrix::{Real, kernel};

#[kernel]
fn scaled<T: Real>(x: T, #[uniform] factor: T) -> T {
    x * factor
}

fn main() {
    let (x, mut out) = (vec![1.0_f32], vec![0.0_f32]);
    let _ = Cpu.run(scaled::entry::<f32>(), (&x, &x), &mut out);
}
