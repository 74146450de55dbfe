//! Times contenders in turn on the same inputs, and checks that they agree.

use smallmatrix::{Cast, Matrix};
use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::time::{Duration, Instant};

/// Items per pass: few enough to stay in cache.
pub const COUNT: usize = 1024;
const ROUNDS: usize = 61;
/// A processor takes about this long to settle after a change in the width of its vectors.
const SAMPLE: Duration = Duration::from_millis(1);

/// Starts every large buffer on a page, so that no contender is luckier with the cache.
struct PageAligned;

#[global_allocator]
static ALLOCATOR: PageAligned = PageAligned;

fn aligned(layout: Layout) -> Layout {
    layout.align_to(if layout.size() >= 4096 { 4096 } else { 1 }).unwrap_or(layout)
}

// SAFETY: it forwards to the system's allocator, with the same change to both layouts.
unsafe impl GlobalAlloc for PageAligned {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { System.alloc(aligned(layout)) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, aligned(layout)) }
    }
}

pub fn items<I>(item: impl FnMut() -> I) -> Vec<I> {
    std::iter::repeat_with(item).take(COUNT).collect()
}

pub fn numbers<T: Cast<f64>, const R: usize, const C: usize>(matrix: Matrix<T, R, C>) -> Vec<f64> {
    matrix.cast().as_slice().to_vec()
}

pub struct Contender {
    name: &'static str,
    pass: Box<dyn FnMut()>,
    /// The numbers of each item's result.
    results: Vec<Vec<f64>>,
}

impl Contender {
    /// `pass` does all the items.
    pub fn new<Out: 'static>(
        name: &'static str,
        mut out: Out,
        mut pass: impl FnMut(&mut Out) + 'static,
        read: impl Fn(&Out) -> Vec<Vec<f64>>,
    ) -> Self {
        pass(&mut out);
        Self { name, results: read(&out), pass: Box::new(move || pass(black_box(&mut out))) }
    }

    pub fn renamed(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Nanoseconds per item.
    fn sample(&mut self) -> f64 {
        let (start, mut passes) = (Instant::now(), 0);
        while passes == 0 || start.elapsed() < SAMPLE {
            (0..4).for_each(|_| (self.pass)());
            passes += 4;
        }
        start.elapsed().as_secs_f64() * 1e9 / (passes * COUNT) as f64
    }

    /// A loop that calls `work` on each pair of inputs.
    pub fn each<A: 'static, B: 'static, Out: Copy + 'static>(
        name: &'static str,
        (a, b): (Vec<A>, Vec<B>),
        work: impl Fn(&A, &B) -> Out + 'static,
        read: impl Fn(Out) -> Vec<f64>,
    ) -> Self {
        #[inline(never)]
        fn pass<A, B, Out>(a: &[A], b: &[B], out: &mut [Out], work: &impl Fn(&A, &B) -> Out) {
            for ((a, b), out) in a.iter().zip(b).zip(out) {
                *out = work(a, b);
            }
        }
        let out = vec![work(&a[0], &b[0]); a.len()];
        Self::new(
            name,
            out,
            move |out| pass(black_box(&a), black_box(&b), out, &work),
            |out| out.iter().map(|&result| read(result)).collect(),
        )
    }
}

/// Prints one row: our time, each peer's, and how many times as fast we are as the best of them.
///
/// A peer whose name ends in `*` is shown but not ranked, since its storage differs.
pub fn compare(title: &str, tolerance: f64, contenders: impl FnOnce() -> Vec<Contender>) {
    if std::env::args().nth(1).is_some_and(|filter| !title.contains(&filter)) {
        return;
    }
    fastrand::seed(1);
    let mut contenders = contenders();
    for peer in &contenders[1..] {
        assert_eq!(peer.results.len(), COUNT);
        for (ours, theirs) in contenders[0].results.iter().zip(&peer.results) {
            let size = ours.iter().fold(1.0, |size: f64, number| size.max(number.abs()));
            // The error of an inverse grows with the square of its size.
            let agrees = ours.len() == theirs.len()
                && ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() <= tolerance * size * size);
            assert!(agrees, "{title}: {} gives {theirs:?}, and we give {ours:?}", peer.name);
        }
    }
    let mut samples = vec![Vec::new(); contenders.len()];
    for _ in 0..ROUNDS {
        for (contender, samples) in contenders.iter_mut().zip(&mut samples) {
            contender.sample();
            samples.push(contender.sample());
        }
    }
    samples.iter_mut().for_each(|samples| samples.sort_by(f64::total_cmp));
    let times: Vec<(&str, f64)> =
        contenders.iter().zip(&samples).map(|(contender, samples)| (contender.name, samples[ROUNDS / 2])).collect();
    let best =
        times[1..].iter().filter(|(name, _)| !name.ends_with('*')).map(|&(_, time)| time).fold(f64::INFINITY, f64::min);
    let peers: Vec<String> = times[1..].iter().map(|(name, time)| format!("{name} {time:.1}")).collect();
    println!("| {title} | {:.1} | {} | {:.2} |", times[0].1, peers.join(", "), best / times[0].1);
}
