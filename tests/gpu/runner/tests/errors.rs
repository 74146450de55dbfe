//! What is missing gives an error that names the cure.

use smallmatrix_cuda::{Build, BuildError, Error, Gpu};

#[test]
fn no_driver_or_no_gpu() {
    match Gpu::open(9999).unwrap_err() {
        error @ Error::NoDriver => assert!(error.to_string().contains("install")),
        error @ Error::NoGpu => assert!(error.to_string().contains("nvidia-smi")),
        other => panic!("{other}"),
    }
}

#[test]
fn no_crate() {
    assert!(matches!(Build::new("no/such/directory").compile(), Err(BuildError::NoCrate(_))));
}

/// `echo` stands in for a rustc whose sysroot has no source.
#[test]
#[cfg(unix)]
fn no_rust_source() {
    let mut builder = std::process::Command::new(env!("CARGO_BIN_EXE_conformance"));
    let directory = concat!(env!("CARGO_TARGET_TMPDIR"), "/not/there/yet");
    let _ = std::fs::remove_dir(directory);
    let output = builder.args(["build", directory]).env("RUSTC", "echo").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(std::path::Path::new(directory).is_dir());
    assert!(String::from_utf8(output.stderr).unwrap().contains("rustup component add rust-src"));
}
