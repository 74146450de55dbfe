//! Compiles Eigen's side of the benchmarks for the same processor as the Rust side.

use std::env;

fn main() {
    // Lints link nothing.
    if env::var_os("CLIPPY_ARGS").is_some() {
        return;
    }
    let is_native = env::var("CARGO_ENCODED_RUSTFLAGS").is_ok_and(|flags| flags.contains("target-cpu=native"));
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(3).debug(false).define("NDEBUG", None).warnings(false);
    build.include(env::var("EIGEN_INCLUDE").unwrap_or("/usr/include/eigen3".into()));
    if is_native {
        build.flag("-march=native");
    }
    build.file("eigen.cpp").compile("eigen_peers");
    println!("cargo::rerun-if-changed=eigen.cpp");
    println!("cargo::rerun-if-env-changed=EIGEN_INCLUDE");
}
