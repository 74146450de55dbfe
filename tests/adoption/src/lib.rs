//! Compiles and runs every Rust sample in the README and the manual.

macro_rules! pages {
    ($($name:ident $path:literal)*) => { $(#[cfg(doctest)] #[doc = include_str!(concat!("../../../", $path))] mod $name {})* };
}

pages! {
    readme "README.md"
    architecture "docs/architecture.md"
    coming_from "docs/coming-from.md"
    cutlass "docs/cutlass.md"
    derivatives "docs/derivatives.md"
    devices "docs/devices.md"
    elements "docs/elements.md"
    factorisations "docs/factorisations.md"
    formulas "docs/formulas.md"
    gpu "docs/gpu.md"
    graphics "docs/graphics.md"
    integrations "docs/integrations.md"
    kernels "docs/kernels.md"
    newton "docs/newton.md"
    performance "docs/performance.md"
    structure "docs/structure.md"
    tutorial "docs/tutorial.md"
    webgpu "docs/webgpu.md"
}
