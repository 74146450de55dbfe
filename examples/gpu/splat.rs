//! Projects a million Gaussian splats from `f16` storage, on a GPU if there is one, and draws them.
//!
//! The picture goes to `splats.png`, or to the path in the first argument.

use example_kernels::splat::{Splat, Sym2, project};
use smallmatrix::{Cast, Matrix3x3, Quaternion, SmallMatrix, Vector, f16, vector};
use std::error::Error;
use std::f32::consts::TAU;

const COUNT: usize = 1_000_000;
const SIDE: usize = 768;
const FOCAL: f32 = 900.0;

type Colour = Vector<f32, 3>;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).unwrap_or("splats.png".into());
    let view = Matrix3x3::rotation_x(0.5) * Matrix3x3::rotation_y(0.3);
    let (splats, colours) = knot(view);

    let (view, focal, mut covariances) = (view.cast(), [FOCAL.cast(); 2], vec![Sym2::default(); COUNT]);
    match gpu_examples::open_or_explain() {
        Some(module) => module.launch(project::entry(), (&splats, view, focal), &mut covariances)?,
        None => project::par_map(&splats, view, focal, &mut covariances)?,
    }

    let mut order: Vec<usize> = (0..COUNT).collect();
    order.sort_by(|&a, &b| splats[b].2[2].total_cmp(&splats[a].2[2]));
    let mut image = vec![Colour::uniform(0.04); SIDE * SIDE];
    for k in order {
        draw(&mut image, splats[k].2.cast(), covariances[k], colours[k]);
    }

    let mut encoder = png::Encoder::new(std::fs::File::create(&path)?, SIDE as u32, SIDE as u32);
    encoder.set_color(png::ColorType::Rgb);
    let bytes: Vec<u8> = image.iter().flat_map(|colour| (colour * 255.0).cast::<u8>()).collect();
    encoder.write_header()?.write_image_data(&bytes)?;
    println!("projected {COUNT} splats and wrote {}", path.display());
    Ok(())
}

/// Thin splats on a tube around a trefoil knot, in front of a camera that is turned by `view`.
fn knot(view: Matrix3x3<f32>) -> (Vec<Splat<f16>>, Vec<Colour>) {
    let mut random = fastrand::Rng::with_seed(1);
    let curve = |t: f32| vector![t.sin() + 2.0 * (2.0 * t).sin(), t.cos() - 2.0 * (2.0 * t).cos(), -(3.0 * t).sin()];
    let splat = |_| {
        let (t, around) = (random.f32() * TAU, random.f32() * TAU);
        let along = (curve(t + 1e-3) - curve(t)).try_normalize().unwrap_or_default();
        let normal = Matrix3x3::rotation_about(around, along)
            * along.cross(vector![0.0, 0.0, 1.0]).try_normalize().unwrap_or_default();
        let orientation =
            Quaternion::from_rotation_matrix(Matrix3x3::from_columns([along, normal.cross(along), normal]));
        let centre = view * (curve(t) + normal * (0.45 + 0.06 * random.f32())) + vector![0.0, 0.0, 10.0];
        let light = 0.25 + 0.75 * (view * normal).dot(vector![-0.4, -0.5, -0.77]).max(0.0);
        let colour = Colour::from_fn(|k, _| 0.55 + 0.45 * (t + k as f32 * TAU / 3.0).cos()) * light;
        ((orientation.cast(), vector![<f16> 0.03, 0.004, 0.001], centre.cast()), colour)
    };
    (0..COUNT).map(splat).unzip()
}

fn draw(image: &mut [Colour], centre: Vector<f32, 3>, covariance: Sym2<f16>, colour: Colour) {
    // A third of a square pixel keeps a thin splat from falling between pixels.
    let covariance = Sym2::from_matrix(covariance.to_matrix().cast::<f32>()) + Sym2 { xx: 0.3, xy: 0.0, yy: 0.3 };
    let (centre, conic) =
        (centre.slice::<0, 0, 2, 1>() * (FOCAL / centre[2]) + Vector::uniform(SIDE as f32 / 2.0), covariance.inverse());
    let span = |middle: f32, variance: f32| {
        (middle - 2.5 * variance.sqrt()) as usize..SIDE.min((middle + 2.5 * variance.sqrt()) as usize + 1)
    };
    for y in span(centre[1], covariance.yy) {
        for x in span(centre[0], covariance.xx) {
            let offset = vector![x as f32, y as f32] - centre;
            let pixel = &mut image[y * SIDE + x];
            *pixel += (colour - *pixel) * (0.8 * (-0.5 * offset.dot(conic * offset)).exp());
        }
    }
}
