//! Times formula functions, their derivatives, the elementary functions and meshes. `benches/run formulas` runs it.

mod derivatives;
mod elementary;
mod filters;
mod meshes;
#[cfg(feature = "factrs")]
mod pose_graph;

fn main() {
    filters::compare_all();
    derivatives::compare_all();
    #[cfg(feature = "factrs")]
    pose_graph::compare_all();
    elementary::compare_all();
    meshes::compare_all();
}
