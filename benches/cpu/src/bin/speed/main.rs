//! Times work up to 6x6 beside glam, nalgebra, Eigen and ultraviolet. `benches/run` makes the table.

/// One row: what makes each of the two inputs, our work, and what reads its result. Then for each peer its name, its types
/// for those inputs, and its form of the work.
macro_rules! row {
    ($title:expr, $a:expr, $b:expr, $ours:expr, $read:expr; $($name:literal: $left:ty, $right:ty, $work:expr);*) => {
        harness::compare(&$title, 1e-4, || {
            use {cpu_benches::convert, harness::Contender};
            let (a, b) = (harness::items($a), harness::items($b));
            vec![
                Contender::each("ours", (a.clone(), b.clone()), $ours, $read),
                $(Contender::each($name, (convert::<_, $left>(&a), convert::<_, $right>(&b)), $work, |result| $read(result.into())),)*
            ]
        })
    };
}

mod batch;
mod dense;
mod eigen;
mod factor;
mod graphics;
mod quaternions;

fn main() {
    if std::env::args().nth(1).is_some_and(|argument| argument == "scaling") {
        return batch::print_scaling();
    }
    dense::run();
    factor::run();
    graphics::run();
    quaternions::run();
    batch::run();
}
