//! A problem, from a file in the format of "Bundle Adjustment in the Large" or made up.

use example_kernels::bundle::{Camera, project};
use smallmatrix::{Matrix, Vector, random, vector};
use std::str::FromStr;

#[derive(Debug, Default, PartialEq)]
pub struct Scene {
    pub cameras: Vec<Camera<f32>>,
    pub points: Vec<Vector<f32, 3>>,
    /// For each observation: its camera, its point, and the pixel.
    pub observers: Vec<u32>,
    pub observed: Vec<u32>,
    pub pixels: Vec<Vector<f32, 2>>,
}

/// The words of a file, each with the number of its line.
struct Words<I> {
    rest: I,
    line: usize,
}

impl<'a, I: Iterator<Item = (usize, &'a str)>> Words<I> {
    fn next<N: FromStr>(&mut self, what: &str, is_valid: impl Fn(&N) -> bool) -> Result<N, String> {
        let (line, word) =
            self.rest.next().ok_or_else(|| format!("line {}: the file ends, but needs {what}", self.line))?;
        self.line = line;
        word.parse().ok().filter(is_valid).ok_or_else(|| {
            format!("line {line}: expected {what}, but found {:?}", String::from_iter(word.chars().take(40)))
        })
    }

    fn vector<const N: usize>(&mut self, what: &str) -> Result<Vector<f32, N>, String> {
        let mut vector = Vector::zero();
        (0..N).try_for_each(|k| self.next(what, |x: &f32| x.is_finite()).map(|x| vector[k] = x)).map(|()| vector)
    }
}

impl Scene {
    /// The numbers of cameras, points and observations; a line for each observation; and then the cameras and the points.
    pub fn parse(text: &str) -> Result<Self, String> {
        let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
        let rest = lines.flat_map(|(line, number)| line.split_whitespace().map(move |word| (number, word)));
        let (mut words, mut scene) = (Words { rest, line: 1 }, Self::default());
        let mut count = |what: &str| words.next::<u32>(&format!("the number of {what}"), |&count| count > 0);
        let (cameras, points, observations) = (count("cameras")?, count("points")?, count("observations")?);
        let wanted = [format!("a camera's index below {cameras}"), format!("a point's index below {points}")];
        for _ in 0..observations {
            scene.observers.push(words.next(&wanted[0], |&index| index < cameras)?);
            let line = words.line;
            scene.observed.push(words.next(&wanted[1], |&index| index < points)?);
            scene.pixels.push(words.vector("a pixel's finite coordinate")?);
            if words.line != line {
                return Err(format!("line {line}: expected an observation, which is a camera, a point and a pixel"));
            }
        }
        scene.cameras = (0..cameras).map(|_| words.vector("a camera's finite parameter")).collect::<Result<_, _>>()?;
        scene.points = (0..points).map(|_| words.vector("a point's finite coordinate")).collect::<Result<_, _>>()?;
        match words.rest.next() {
            Some((line, _)) => Err(format!("line {line}: the file goes on, past what its first line counts")),
            None => Ok(scene),
        }
    }

    /// Cameras in a ring around a fluted column, five of which see each point. One pixel in a hundred is far off.
    pub fn made_up(cameras: u32, points: u32) -> Self {
        fn noise<const N: usize>(seed: u32, index: u32) -> Vector<f32, N> {
            Matrix::from_fn(|k, _| random::normal(seed, index, k as u32))
        }
        let angle = |part: u32, whole: u32| std::f32::consts::TAU * (part as f32 / whole as f32 - 0.5);
        let camera = |k: u32| vector![0, angle(k, cameras), 0, 0, 0.3 * angle(7 * k, cameras).sin(), -4, 800, 0, 0];
        let mut scene = Self::default();
        for k in 0..points {
            let (around, height) = (angle(k, points), 2.0 * random::uniform::<f32>(0, k, 0) - 1.0);
            let point = vector![-around.sin(), height, around.cos()] * (1.0 + 0.2 * (9.0 * around).cos());
            scene.points.push(point + noise(1, k) * 0.05);
            for view in 0..5 {
                let (nearest, spacing) =
                    ((u64::from(k) * u64::from(cameras) / u64::from(points)) as u32, cameras.div_ceil(25));
                let observer = (nearest + cameras + view * spacing + k % spacing - 2 * spacing) % cameras;
                let spread = if (5 * k + view) % 101 == 0 { 30.0 } else { 0.5 };
                scene.observers.push(observer);
                scene.observed.push(k);
                scene.pixels.push(project(camera(observer), point) + noise(2 + view, k) * spread);
            }
        }
        let spread = vector![0.01, 0.01, 0.01, 0.03, 0.03, 0.03, 10, 0, 0];
        Self { cameras: (0..cameras).map(|k| camera(k) + noise(7, k).component_mul(spread)).collect(), ..scene }
    }
}
