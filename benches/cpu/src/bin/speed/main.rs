//! Times work up to 6x6 beside glam, nalgebra, Eigen and ultraviolet. `benches/run` makes the table.

mod batch;
mod dense;
mod eigen;
mod factor;
mod graphics;

fn main() {
    if std::env::args().nth(1).is_some_and(|argument| argument == "scaling") {
        return batch::print_scaling();
    }
    dense::run();
    factor::run();
    graphics::run();
    batch::run();
}
