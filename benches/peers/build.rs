//! Compiles the C++ side of the peers for the same processor as the Rust side.

use std::env;

fn main() {
    // Lints link nothing, and Eigen takes many minutes to compile.
    if env::var_os("CLIPPY_ARGS").is_some() {
        return;
    }
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").debug(false).define("NDEBUG", None).warnings(false);
    build.include(env::var("EIGEN_INCLUDE").unwrap_or("/usr/include/eigen3".into()));
    if env::var("CARGO_ENCODED_RUSTFLAGS").is_ok_and(|flags| flags.contains("target-cpu=native")) {
        build.flag("-march=native");
    }
    build.file("eigen.cpp");
    if env::var_os("CARGO_FEATURE_ASSEMBLY").is_some() {
        let prefix = env::var("BLASFEO_PREFIX").unwrap_or("/usr".into());
        build.file("assembly.cpp").include(format!("{prefix}/include")).compile("sized_peers");
        println!("cargo::rustc-link-search={prefix}/lib");
        ["blasfeo", "xsmm", "xsmmnoblas"].iter().for_each(|library| println!("cargo::rustc-link-lib={library}"));
    } else {
        build.compile("sized_peers");
    }
    ["eigen.cpp", "assembly.cpp"].iter().for_each(|file| println!("cargo::rerun-if-changed={file}"));
    ["EIGEN_INCLUDE", "BLASFEO_PREFIX"].iter().for_each(|name| println!("cargo::rerun-if-env-changed={name}"));
}
