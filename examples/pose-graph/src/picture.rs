//! Draws tracks from above.

use smallmatrix::geometry::Pose3;

/// The side of a panel, and the margin within it.
const SIDE: f64 = 500.0;
const MARGIN: f64 = 30.0;

/// An SVG with a titled panel for each track, all at one scale.
#[must_use]
pub fn svg(tracks: &[(&str, &[Pose3<f64>])]) -> String {
    let range = |axis: usize| {
        let all = tracks.iter().flat_map(|(_, poses)| *poses).map(|pose| pose.translation[axis]);
        all.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)))
    };
    let ((left, right), (bottom, top)) = (range(0), range(1));
    let scale = (SIDE - 2.0 * MARGIN) / (right - left).max(top - bottom).max(f64::EPSILON);
    let panels = tracks.iter().zip(0..).map(|((title, poses), panel)| {
        let start = f64::from(panel) * SIDE + MARGIN;
        let point = |pose: &Pose3<f64>| {
            format!(
                "{:.1},{:.1} ",
                start + (pose.translation[0] - left) * scale,
                MARGIN + (top - pose.translation[1]) * scale
            )
        };
        let points: String = poses.iter().map(point).collect();
        format!("<text x='{start}' y='20'>{title}</text><polyline points='{points}' fill='none' stroke='steelblue'/>\n")
    });
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {} {SIDE}' font-family='sans-serif' style='background:white'>\n{}</svg>\n",
        SIDE * tracks.len() as f64,
        panels.collect::<String>(),
    )
}
