//! Writes tests of seeded random layouts and formulas, which compare each expansion with the dense runtime.

mod bodies;
mod formulas;
mod functions;
mod layouts;

fn main() -> std::io::Result<()> {
    fastrand::seed(1);
    let layouts: Vec<layouts::Layout> = (0..40).map(layouts::Layout::random).collect();
    let mut source = include_str!("prelude.rs.in").to_owned();
    source.extend(layouts.iter().map(layouts::Layout::source));
    source.extend((0..60).map(|number| formulas::source(number, &layouts)));
    println!("cargo::rerun-if-changed=build");
    // So that the test of a level which this processor lacks is reported as ignored.
    println!("cargo::rustc-check-cfg=cfg(processor, values(\"avx2\", \"avx512\"))");
    #[cfg(target_arch = "x86_64")]
    for (level, is_present) in [
        ("avx2", is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")),
        ("avx512", is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512dq")),
    ] {
        if is_present {
            println!("cargo::rustc-cfg=processor=\"{level}\"");
        }
    }
    let folder = std::path::PathBuf::from(std::env::var("OUT_DIR").unwrap());
    std::fs::write(folder.join("functions.rs"), (0..functions::KINDS).map(functions::source).collect::<String>())?;
    println!("cargo::rerun-if-env-changed=RANDOM_BODIES");
    let bodies = std::env::var("RANDOM_BODIES").map_or(45, |count| count.parse().unwrap());
    std::fs::write(folder.join("bodies.rs"), (0..bodies).map(bodies::source).collect::<String>())?;
    std::fs::write(folder.join("formulas.rs"), source)
}
