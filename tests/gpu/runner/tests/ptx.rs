//! What can be checked about the GPU code without a GPU.

use conformance::{SMS, compile, compile_batched};
use smallmatrix_cuda::{Build, BuildError};
use std::fs;
use std::process::Command;

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

#[test]
#[ignore = "needs rust-src, and ptxas on the PATH"]
fn assembles_without_stack_frames() {
    let kernels = SMS.map(|sm| (sm, compile(sm).unwrap(), 100));
    for (sm, ptx, at_least) in kernels.into_iter().chain([(80, compile_batched(80).unwrap(), 19)]) {
        let path = format!("{SCRATCH}/conformance_{sm}.ptx");
        assert!(!ptx.replace(".extern .shared", "").contains(".extern"), "an unresolved symbol for sm_{sm}");
        fs::write(&path, &ptx).unwrap();
        let output = Command::new("ptxas")
            .args(["-v", "--split-compile=2", &format!("-arch=sm_{sm}"), &path, "-o", &format!("{path}.cubin")])
            .output()
            .unwrap();
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{log}");
        let functions: Vec<&str> = log.split("Function properties for ").skip(1).collect();
        assert!(functions.len() >= ptx.matches(".entry").count() && functions.len() > at_least);
        // These are past the sizes that the promise reaches. Their algorithms are functions of their own, or their result,
        // a 12x12 matrix of `f64`, is more than the registers hold.
        let is_exempt = |text: &str| {
            ["huge", "large_", "strain_terms_f64"].iter().any(|name| text.starts_with(name))
                || text.contains("factor5large")
        };
        let framed = functions.iter().filter(|text| !is_exempt(text) && !text.contains(" 0 bytes stack frame"));
        let framed: Vec<&str> = framed.map(|text| text.split(',').next().unwrap()).collect();
        assert!(framed.is_empty(), "sm_{sm}: {framed:#?}");
    }
}

#[test]
#[ignore = "needs rust-src"]
fn seven_lanes_take_four_packed_instructions() {
    // add, sub, mul, neg, fma, fma.relu, min, max; a relu also takes a max, for NaN.
    for (sm, f16, bf16) in [
        (75, [4, 4, 4, 4, 4, 0, 0, 0], [0; 8]),
        (80, [4, 4, 4, 4, 4, 4, 4, 8], [0, 0, 0, 4, 16, 4, 4, 8]),
        (90, [4, 4, 4, 4, 4, 4, 4, 8], [4, 4, 4, 4, 4, 4, 4, 8]),
    ] {
        let ptx = compile(sm).unwrap();
        let body = |name: &str| ptx.split(".entry ").find(|entry| entry.starts_with(&format!("{name}("))).unwrap();
        for (number, expected) in [("f16", f16), ("bf16", bf16)] {
            let count =
                |operation| body(&format!("packed_{number}")).matches(&format!("{operation}.{number}x2 ")).count();
            let found = ["add.rn", "sub.rn", "mul.rn", "neg", "fma.rn", "fma.rn.relu", "min", "max"].map(count);
            assert_eq!(found, expected, "{number} on sm_{sm}");
        }
        assert!(
            body("casts_f32").contains("cvt.rn.f16.f32")
                && body("dense4_f32").contains("fma.rn.f32") != conformance::IS_REPRODUCIBLE
        );
        assert!(!body("elementary_f32").contains(".f64") && body("elementary_f64").contains(".f64"));
        for conversion in ["cvt.rn.bf16.f32", "cvt.rna.tf32.f32"] {
            assert_eq!(body("casts_f32").contains(conversion), sm >= 80);
        }
    }
}

#[test]
#[ignore = "needs rust-src"]
fn an_entry_point_states_its_layouts() {
    use conformance_kernels::staging::{borrowing, mix3x3};
    let ptx = compile(80).unwrap();
    let stated = |symbol: &str| -> Vec<&str> {
        ptx.lines().filter_map(|line| line.trim().strip_prefix(&format!("// layout in {symbol}: "))).collect()
    };
    let entry = mix3x3::entry::<f64>();
    let hash = smallmatrix::batch::backend::Layout::of::<smallmatrix::Matrix3x3<f64>>().fingerprint;
    assert_eq!(stated(entry.symbol()), vec![format!("each 72 {hash} 0"); 3]);
    assert_eq!(stated(borrowing::entry::<f32>().symbol())[1], "fixed 8 0 1");
}

#[test]
#[ignore = "needs rust-src"]
fn a_kernel_that_does_not_compile_is_an_error() {
    let directory = format!("{SCRATCH}/broken");
    fs::create_dir_all(format!("{directory}/src")).unwrap();
    fs::write(format!("{directory}/Cargo.toml"), "[package]\nname = 'broken'\nedition = '2024'\n[workspace]").unwrap();
    fs::write(format!("{directory}/src/lib.rs"), "pub fn needs_std() {}").unwrap();
    let error = Build::new(directory).target_directory(format!("{SCRATCH}/../ptx")).compile().unwrap_err();
    assert!(matches!(error, BuildError::Compile(_)));
    assert!(
        error.to_string().contains("can't find crate for `std`") && error.to_string().contains("#![no_std]"),
        "{error}"
    );
}

#[test]
#[ignore = "needs rust-src"]
fn a_uniform_past_the_limit_on_parameters_is_refused() {
    let error = conformance::build("../batched", 80).feature("oversized").compile().unwrap_err().to_string();
    assert!(
        error.contains("the uniforms of `oversized` are past a GPU's limit") && !error.contains("no_std"),
        "{error}"
    );
}

#[test]
#[ignore = "needs rust-src and a GPU"]
fn the_gpu_agrees_with_the_host() {
    assert!(Command::new(env!("CARGO_BIN_EXE_conformance")).status().unwrap().success());
}
