//! Reads the 3D poses and edges of a `.g2o` file.

use crate::{Edge, Graph};
use smallmatrix::geometry::{Pose3, Rotation3};
use smallmatrix::{Matrix, Quaternion, SmallMatrix, vector};
use std::collections::HashMap;

const VERTEX: &str = "VERTEX_SE3:QUAT";
const EDGE: &str = "EDGE_SE3:QUAT";

/// What the rotation block of an information matrix weighs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The vector part of a quaternion, as the format defines it. That is half of a small rotation vector.
    G2o,
    /// The rotation vector, as GTSAM reads it, which weighs rotations four times as much.
    Gtsam,
}

/// The vertex that `FIX` names is held, or else the first.
///
/// # Errors
/// A message that names the line.
pub fn parse(text: &str, reading: Reading) -> Result<Graph, String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let lines = text.trim_start_matches('\u{feff}').lines().map(|line| line.split('#').next().unwrap_or_default());
    let mut records: Vec<(usize, Vec<&str>)> = (1..).zip(lines.map(|line| line.split_whitespace().collect())).collect();
    records.retain(|(_, words)| !words.is_empty());
    // An edge may come before its vertices.
    records.sort_by_key(|(_, words)| [VERTEX, "FIX"].iter().position(|tag| *tag == words[0]).unwrap_or(2));
    let mut reader = Reader {
        graph: Graph { poses: Vec::new(), edges: Vec::new() },
        positions: HashMap::new(),
        is_fixed: false,
        reading,
    };
    for (line, words) in records {
        reader.read(words[0], &words[1..]).map_err(|problem| format!("line {line}: {problem}"))?;
    }
    if reader.graph.edges.is_empty() { Err(format!("there is no `{EDGE}` line")) } else { Ok(reader.graph) }
}

struct Reader {
    graph: Graph,
    positions: HashMap<u64, usize>,
    is_fixed: bool,
    reading: Reading,
}

impl Reader {
    fn read(&mut self, tag: &str, fields: &[&str]) -> Result<(), String> {
        match (tag, fields.len()) {
            (VERTEX, 8) => {
                if self.positions.insert(id(fields[0])?, self.graph.poses.len()).is_some() {
                    return Err(format!("vertex {} is defined twice", fields[0]));
                }
                self.graph.poses.push(pose(&numbers(&fields[1..])?)?);
            }
            (EDGE, 30) => {
                let (ends, numbers) = ([self.position(fields[0])?, self.position(fields[1])?], numbers(&fields[2..])?);
                // The file has the upper triangle, translation first.
                let information = Matrix::<f64, 6, 6>::from_fn(|i, j| {
                    let (i, j) = ((i + 3) % 6, (j + 3) % 6);
                    let unit = |k: usize| if k >= 3 && self.reading == Reading::G2o { 0.5 } else { 1.0 };
                    numbers[7 + i.min(j) * (11 - i.min(j)) / 2 + i.max(j)] * unit(i) * unit(j)
                });
                let root = information.cholesky().ok_or("the information matrix is not positive definite")?.lower();
                self.graph.edges.push(Edge { ends, measured: pose(&numbers)?, root: SmallMatrix::from_matrix(root) });
            }
            ("FIX", 1) if !self.is_fixed => {
                let held = self.position(fields[0])?;
                self.graph.poses.swap(0, held);
                self.positions
                    .values_mut()
                    .filter(|position| [0, held].contains(position))
                    .for_each(|position| *position = held - *position);
                self.is_fixed = true;
            }
            ("FIX", _) => return Err("only one vertex can be held".into()),
            (VERTEX | EDGE, found) => {
                return Err(format!(
                    "`{tag}` takes {} numbers, but this has {found}",
                    if tag == EDGE { 30 } else { 8 }
                ));
            }
            _ => return Err(format!("expected `{VERTEX}`, `{EDGE}` or `FIX`, found `{tag}`")),
        }
        Ok(())
    }

    fn position(&self, field: &str) -> Result<usize, String> {
        self.positions.get(&id(field)?).copied().ok_or(format!("there is no vertex {field}"))
    }
}

fn id(field: &str) -> Result<u64, String> {
    field.parse().map_err(|_| format!("`{field}` is not the number of a vertex"))
}

fn numbers(fields: &[&str]) -> Result<Vec<f64>, String> {
    let number = |field: &&str| {
        field.parse().ok().filter(|x: &f64| x.is_finite()).ok_or(format!("`{field}` is not a finite number"))
    };
    fields.iter().map(number).collect()
}

fn pose(x: &[f64]) -> Result<Pose3<f64>, String> {
    let unit = Quaternion::new(x[3], x[4], x[5], x[6]).try_normalize().ok_or("the quaternion is zero")?;
    Ok(Pose3::new(Rotation3::from_quaternion(unit), vector![x[0], x[1], x[2]]))
}
