//! Times contenders in turn on the same inputs, and checks that they agree.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::time::{Duration, Instant};

/// Items per pass: few enough to stay in cache.
pub const COUNT: usize = 1024;
const ROUNDS: usize = 31;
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

    /// `results` are those of an earlier pass.
    pub fn checked(name: &'static str, results: Vec<Vec<f64>>, pass: impl FnMut() + 'static) -> Self {
        Self { name, results, pass: Box::new(pass) }
    }

    pub fn results(&self) -> &[Vec<f64>] {
        &self.results
    }

    pub fn renamed(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// The plain loop that a user would write, which calls `work` on each pair of inputs.
    pub fn each<A: 'static, B: 'static, Out: Copy + 'static>(
        name: &'static str,
        inputs: (Vec<A>, Vec<B>),
        work: impl Fn(&A, &B) -> Out + 'static,
        read: impl Fn(Out) -> Vec<f64>,
    ) -> Self {
        // This is the only call of `work`, so it is inlined as a loop's own body is. A second would stop that for long bodies.
        #[inline(never)]
        fn pass<A, B, Out>(a: &[A], b: &[B], out: &mut [MaybeUninit<Out>], work: &impl Fn(&A, &B) -> Out) {
            // Zipping a slice of `()` would leave a test for null in the loop.
            let (a, b) = (&a[..out.len()], &b[..out.len()]);
            for k in 0..out.len() {
                out[k].write(work(&a[k], &b[k]));
            }
        }
        let out = vec![MaybeUninit::uninit(); inputs.0.len().min(inputs.1.len())];
        let all = move |out: &mut Vec<MaybeUninit<Out>>| pass(black_box(&inputs.0), &inputs.1, out, &work);
        // SAFETY: `new` reads only after a pass, which writes every item.
        Self::new(name, out, all, |out| out.iter().map(|result| read(unsafe { result.assume_init() })).collect())
    }
}

/// Nanoseconds per pass.
fn sample(pass: &mut dyn FnMut()) -> f64 {
    let (start, mut passes) = (Instant::now(), 0);
    while passes == 0 || start.elapsed() < SAMPLE {
        (0..4).for_each(|_| pass());
        passes += 4;
    }
    start.elapsed().as_secs_f64() * 1e9 / f64::from(passes)
}

/// Without an argument, prints the title. If the argument is the title, prints each contender's time.
pub fn compare(title: &str, tolerance: f64, contenders: impl FnOnce() -> Vec<Contender>) {
    match std::env::args().nth(1) {
        None => return println!("{title}"),
        Some(wanted) if wanted != title => return,
        Some(_) => fastrand::seed(1),
    }
    let mut contenders = contenders();
    let count = contenders[0].results.len();
    for peer in &contenders[1..] {
        assert_eq!(peer.results.len(), count);
        for (ours, theirs) in contenders[0].results.iter().zip(&peer.results) {
            let size = ours.iter().fold(1.0, |size: f64, number| size.max(number.abs()));
            // The error of an inverse grows with the square of its size.
            let agrees = ours.len() == theirs.len()
                && ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() <= tolerance * size * size);
            assert!(agrees, "{title}: {} gives {theirs:?}, and we give {ours:?}", peer.name);
        }
    }
    let mut samples: Vec<Vec<f64>> = vec![Vec::new(); contenders.len()];
    for _ in 0..ROUNDS {
        for (contender, samples) in contenders.iter_mut().zip(&mut samples) {
            sample(&mut contender.pass);
            samples.push(sample(&mut contender.pass));
        }
    }
    for (contender, samples) in contenders.iter().zip(&mut samples) {
        let median = *samples.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1;
        println!("{}\t{}", contender.name, median / count as f64);
    }
}
