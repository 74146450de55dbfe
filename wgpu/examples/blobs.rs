//! A shader that is written by hand marches rays through a distance field from Rust, and shades it by the field's gradient.

use smallmatrix::batch::Device;
use smallmatrix::{Real, Vector, formula, kernel, wgsl};
use smallmatrix_wgpu::{WebGpu, wgpu};
use std::error::Error;

const SIDE: u32 = 512;

/// A ring that melts into a ball. Returns the distance to them, and the normal.
#[kernel]
#[formula]
fn field<T: Real>(point: Vector<T, 3>, #[uniform] softness: T) -> (T, Vector<T, 3>) {
    let ring = vector![vector![point.x, point.z].magnitude() - 1, point.y].magnitude() - 0.25;
    let ball = point.distance(vector![0.6, 0.55, 0.3]) - 0.45;
    let distance = -softness * ((-ring / softness).exp() + (-ball / softness).exp()).ln();
    (distance, distance.gradient(point))
}

const SHADER: &str = "
@group(0) @binding(0) var<storage, read_write> pixels: array<f32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) pixel: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let across = vec2f(pixel.xy) / vec2f(8 * groups.xy) - 0.5;
    let ray = normalize(vec3f(0, -0.6, -0.8) + across.x * vec3f(1, 0, 0) + across.y * vec3f(0, -0.8, 0.6));
    var point = vec3f(0, 2.0, 2.6);
    var shade = 1.0;
    for (var k = 0; k < 80 && length(point) < 4; k++) {
        let here = field(point, 0.1);
        if here.item0 < 0.001 {
            shade = 0.15 + 0.7 * max(dot(normalize(here.item1), normalize(vec3f(-1, 2, 1))), 0);
            break;
        }
        point += here.item0 * ray;
    }
    pixels[pixel.y * 8 * groups.x + pixel.x] = shade;
}";

fn render(gpu: &WebGpu) -> Result<Vec<f32>, Box<dyn Error>> {
    let ((device, queue), pixels) = (gpu.device_and_queue(), gpu.buffer(SIDE.pow(2) as usize, 0.0)?);
    let source = wgpu::ShaderSource::Wgsl((wgsl::function(field::entry::<f32>())? + SHADER).into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: pixels.as_wgpu().as_entire_binding() }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(SIDE / 8, SIDE / 8, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
    Ok(gpu.download(&pixels)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let bytes = Vec::from_iter(render(&WebGpu::open()?)?.iter().map(|shade| (255.0 * shade) as u8));
    png::Encoder::new(std::fs::File::create("blobs.png")?, SIDE, SIDE).write_header()?.write_image_data(&bytes)?;
    println!("wrote blobs.png");
    Ok(())
}
