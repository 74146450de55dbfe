//! Generated functions, pasted into a shader that is written by hand.

use crate::GPU;
use smallmatrix::batch::Device;
use smallmatrix::{Item, Matrix, Matrix3x3, Real, Vector, formula, kernel, matrix, vector, wgsl};
use smallmatrix_wgpu::wgpu;

/// What the body leaves in `out`.
fn evaluated(functions: &str, body: &str) -> Vec<f32> {
    let ((device, queue), out) = (GPU.device_and_queue(), GPU.buffer(8, 0.0).unwrap());
    let text = format!(
        "{functions}\n@group(0) @binding(0) var<storage, read_write> out: array<f32>;\n@compute @workgroup_size(1) fn main() {{ {body} }}"
    );
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(text.into()),
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: out.as_wgpu().as_entire_binding() }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
    GPU.download(&out).unwrap()
}

#[derive(Clone, Copy, Item)]
struct Spring<T> {
    target: Vector<T, 2>,
    turns: i32,
    is_on: bool,
}

#[kernel]
#[formula]
fn filter<T: Real>(v1: Matrix<T, 2, 3>, select: Vector<T, 3>, var: Spring<T>) -> (Vector<T, 2>, Matrix<T, 2, 3>, i32) {
    let y = v1 * select + if var.is_on { var.target } else { vector![0, 0] };
    (y, y.jacobian(select), var.turns - 5)
}

#[kernel]
#[formula]
fn sample<T: Real>(x: T, #[uniform] table: &[Vector<T, 2>]) -> T {
    let cell = x.floor() as u32;
    table[cell].lerp(table[cell + 1], x - cell as T).y * (x - x).exp()
}

const TABLE: &str =
    "fn sample_table(k: u32) -> vec2f { return vec2f(0, f32(k * k)); } fn sample_table_length() -> u32 { return 4; }";

#[kernel]
fn values<T: Real>(m: Matrix3x3<T>) -> Vector<T, 3> {
    m.svd().values * smallmatrix::math::exp(m[1])
}

#[test]
fn functions_stand_side_by_side_with_wgsls_types() {
    let texts = [
        wgsl::function(filter::entry::<f32>()),
        wgsl::function(sample::entry::<f32>()),
        wgsl::function(values::entry::<f32>()),
        wgsl::function_named(values::entry::<f32>(), "again"),
    ];
    let found = evaluated(
        &(String::from_iter(texts.map(Result::unwrap)) + TABLE),
        "let r = filter_(mat3x2f(1, 4, 2, 5, 3, 6), vec3f(1, 10, 100), filter__Spring(vec2f(0.5, 0.25), 2, true));
        out[0] = r.item0.x; out[1] = r.item0.y; out[2] = r.item1[2][0]; out[3] = f32(r.item2);
        out[4] = sample(2.5); out[5] = f32(sample_has_failed); _ = sample(3.5); out[6] = f32(sample_has_failed);
        let m = mat3x3f(0, 0, 2, 0, 7, 0, 3, 0, 0); out[7] = values(m).x + again(m).z;",
    );
    let m: Matrix3x3<f32> = matrix![0.0, 0.0, 3.0; 0.0, 7.0, 0.0; 2.0, 0.0, 0.0];
    assert_eq!(found[..7], [321.5, 654.25, 3.0, -3.0, 6.5, 0.0, 1.0]);
    assert!((found[7] - 9.0).abs() < 1e-5 && values(m).x == 7.0);
}

#[test]
fn no_name_can_break_the_text() {
    for name in ["", "_", "__x", "fn", "a b() {} //", "9", "größe", "$less", "f32", "v1"] {
        let text = wgsl::function_named(values::entry::<f32>(), name).unwrap();
        assert_eq!(evaluated(&text, "out[0] = 1.0;")[0], 1.0, "{name}");
    }
}

#[test]
#[ignore = "needs `chromium` on the PATH"]
fn chromium_accepts_the_text() {
    use conformance_kernels::{newton::*, particles::*};
    use example_kernels::{snow::*, solid::*, tracking::step};
    use std::io::BufRead;
    macro_rules! texts {
        ($($kernel:ident)*) => { [$(wgsl::function($kernel::entry::<f32>()).unwrap()),*].concat() };
    }
    let text =
        texts!(filter sample values escape normal tetrahedron eigen to_grid strain_terms motion_terms step) + TABLE;
    let script = format!(
        "<script>(async () => {{
            const device = await (await navigator.gpu.requestAdapter()).requestDevice();
            const info = await device.createShaderModule({{ code: {text:?} }}).getCompilationInfo();
            return JSON.stringify(info.messages.map(message => message.message));
        }})().catch(String).then(outcome => console.log('outcome: ' + outcome))</script>"
    );
    let page = concat!(env!("CARGO_TARGET_TMPDIR"), "/page.html");
    std::fs::write(page, script).unwrap();
    let flags = "60 chromium --headless --no-sandbox --disable-background-networking --enable-unsafe-webgpu --use-webgpu-adapter=swiftshader --enable-logging=stderr --remote-debugging-port=0";
    let mut browser = std::process::Command::new("timeout")
        .args(flags.split(' '))
        .arg(page)
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let outcome = std::io::BufReader::new(browser.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap)
        .find(|line| line.contains("outcome: "));
    std::process::Command::new("kill").arg(browser.id().to_string()).status().unwrap();
    browser.wait().unwrap();
    assert!(outcome.as_ref().is_some_and(|line| line.contains("outcome: []")), "{outcome:?}");
}
