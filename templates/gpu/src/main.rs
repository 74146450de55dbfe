use my_program::transform;
use smallmatrix::{Vector, matrix, vector};
use smallmatrix_cuda::{Gpu, include_ptx};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let points: Vec<Vector<f32, 3>> = (0..1000_u16).map(|k| vector![k.into(), 1.0, 0.0]).collect();
    let quarter_turn = matrix![<f32> 0, -1, 0; 1, 0, 0; 0, 0, 1];
    let mut turned = vec![Vector::zero(); points.len()];

    match Gpu::open(0) {
        Ok(gpu) => {
            println!("running on {}", gpu.name()?);
            let module = gpu.load(include_ptx!("kernels"))?;
            module.launch(transform::entry(), (&points, quarter_turn), &mut turned)?;
        }
        Err(reason) => {
            println!("running on the CPU: {reason}");
            transform::map(&points, quarter_turn, &mut turned)?;
        }
    }
    println!("{} becomes {}", points[999].transpose(), turned[999].transpose());
    Ok(())
}
