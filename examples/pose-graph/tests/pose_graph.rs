use pose_graph::g2o::{self, Reading};
use pose_graph::simulation;

#[test]
fn the_cost_ends_where_the_noise_says_it_should() {
    let mut graph = simulation::ramp();
    let (start, mut costs) = (graph.cost(), Vec::new());
    graph.optimise(|_, cost| costs.push(cost)).unwrap();
    // Twice the cost is chi-squared, with six degrees of freedom for each edge that closes a loop.
    let freedom = 6.0 * (graph.edges.len() + 1 - graph.poses.len()) as f64;
    assert!(start > 50.0 * freedom && (2.0 * graph.cost() - freedom).abs() < 4.0 * (2.0 * freedom).sqrt(), "{costs:?}");
    assert!(costs.len() < 12 && costs.is_sorted_by(|a, b| a >= b));
}

#[test]
fn a_file_is_read_translation_first_and_a_bad_line_is_named() {
    let edge = "EDGE_SE3:QUAT 7 3 1 0 0 0 0 0 2  4 0 0 0 0 0 1 0 0 0 0 1 0 0 0 9 0 0 9 0 9";
    let file = format!("{edge}\r\n\nVERTEX_SE3:QUAT 7 0 0 0 0 0 0 1 # start\nVERTEX_SE3:QUAT 3 4 0 0 0 0 0 1\nFIX 3\n");
    let mut graph = g2o::parse(&file, Reading::G2o).unwrap();
    assert_eq!(graph.cost(), 4.0 * 9.0 / 2.0);
    graph.optimise(|_, _| ()).unwrap();
    assert!(graph.poses[0].translation[0] == 4.0 && (graph.poses[1].translation[0] - 3.0).abs() < 1e-12);
    for (from, to, message) in [
        (" 7 3 ", " 7 5 ", "line 1: there is no vertex 5"),
        (" 0 2 ", " 0 0 ", "line 1: the quaternion is zero"),
        (" 0 9\r", " 0 -9\r", "line 1: the information matrix is not positive definite"),
        ("3 4 0", "3 4,5 0", "line 4: `4,5` is not a finite number"),
        ("3 4 0", "7 4 0", "line 4: vertex 7 is defined twice"),
        ("3 4 0", "3 4", "line 4: `VERTEX_SE3:QUAT` takes 8 numbers, but this has 7"),
        ("FIX", "EDGE_SE2", "line 5: expected `VERTEX_SE3:QUAT`, `EDGE_SE3:QUAT` or `FIX`, found `EDGE_SE2`"),
    ] {
        assert_eq!(g2o::parse(&file.replace(from, to), Reading::G2o).err().as_deref(), Some(message));
    }
    assert!(
        g2o::parse(&(file + "VERTEX_SE3:QUAT 9 0 0 0 0 0 0 1"), Reading::G2o).unwrap().optimise(|_, _| ()).is_err()
    );
}

#[test]
fn the_rotation_block_weighs_the_quaternions_vector_part() {
    let edge = "EDGE_SE3:QUAT 0 1 0 0 0 0 0 0 1  1 0 0 0 0 0 1 0 0 0 0 1 0 0 0 9 0 0 9 0 9";
    let file = format!("VERTEX_SE3:QUAT 0 0 0 0 0 0 0 1\rVERTEX_SE3:QUAT 1 0 0 0 0.001 0 0 1\r{edge}\r");
    let [cost, gtsam] = [Reading::G2o, Reading::Gtsam].map(|reading| g2o::parse(&file, reading).unwrap().cost());
    assert!((cost / (9.0 * 0.001 * 0.001 / 2.0) - 1.0).abs() < 1e-5 && gtsam == 4.0 * cost);
}
