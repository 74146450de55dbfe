//! `#[kernel]` on the CPU: every level gives the plain call's bits.

use behaviour_tests::{bits, random};
use example_kernels::splat::{Sym2, project};
use example_kernels::tracking::{Cov6, step};
use smallmatrix::batch::{Level, Soa};
use smallmatrix::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt::Debug;
use std::sync::Mutex;

const LENGTHS: [usize; 16] = [0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 100];

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it forwards to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The limit is for the whole process, so tests take turns.
fn at_every_level(test: impl Fn(usize)) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(|failed| failed.into_inner());
    fastrand::seed(1);
    for level in Level::available() {
        level.set_limit();
        assert_eq!(Level::current(), level);
        LENGTHS.into_iter().for_each(&test);
    }
}

fn items<I>(length: usize, item: impl FnMut() -> I) -> Vec<I> {
    std::iter::repeat_with(item).take(length).collect()
}

/// Debug text tells the zeros apart and makes every NaN alike.
#[track_caller]
fn assert_same<O: Debug>(found: impl IntoIterator<Item = O>, expected: impl IntoIterator<Item = O>) {
    let text = |items: Vec<O>| format!("{items:?}");
    assert_eq!(text(found.into_iter().collect()), text(expected.into_iter().collect()), "at {:?}", Level::current());
}

#[kernel]
fn lane_width<T: Real>(_item: T) -> T {
    T::from_f64(size_of::<T>() as f64)
}

#[test]
fn each_level_uses_its_registers() {
    at_every_level(|length| {
        let mut out = vec![0.0_f32; length];
        lane_width::map(&out.clone(), &mut out).unwrap();
        let bytes =
            [(Level::Sse2, 16), (Level::Neon, 16), (Level::Simd128, 16), (Level::Avx2, 32), (Level::Avx512, 64)]
                .iter()
                .find(|(level, _)| *level == Level::current())
                .map_or(4, |pair| pair.1);
        assert!(
            out.iter()
                .enumerate()
                .all(|(k, &size)| size as usize == if k < length / (bytes / 4) * (bytes / 4) { bytes } else { 4 })
        );
    });
    let has_vectors = cfg!(all(
        any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128"),
        not(feature = "portable")
    ));
    assert_eq!(Level::available().count() > 1, has_vectors);
}

type Everything<T> = (Matrix3x3<T>, Vector<T, 2>, T, [T; 4], Matrix<T, 5, 5>);

#[kernel]
fn everything<T: Real>(
    a: Matrix3x3<T>,
    (x, v): (T, Vector<T, 2>),
    large: Matrix<T, 5, 5>,
    #[uniform] turns: u32,
) -> Everything<T> {
    let (inverse, valid) = a.try_inverse_masked();
    let turned = (0..turns).fold(v, |v, _| Matrix::rotation(x) * v);
    let scalars = [x.minimum(a[0]), x.abs().sqrt(), functional::multiply_add(x, a[1], a[2]), large.determinant()];
    (
        Matrix::select(valid, inverse, a.svd().u),
        turned,
        a.symmetric_eigen().values.magnitude(),
        scalars,
        large.inverse(),
    )
}

fn check_everything<T: Real + Debug>(length: usize) {
    let hard = || random::<T, 3, 3>() * T::from_f64([1.0, 1.0, 1e-20, 0.0, -0.0, f64::NAN][fastrand::usize(..6)]);
    let (a, pairs, large) = (items(length, hard), items(length, || (hard()[0], random())), items(length, random));
    let expected: Vec<_> = (0..length).map(|k| everything(a[k], pairs[k], large[k], 2)).collect();
    let mut out = vec![(Matrix::zero(), Matrix::zero(), T::ZERO, [T::ZERO; 4], Matrix::zero()); length];
    let before = ALLOCATIONS.get();
    everything::map(&a, &pairs, &large, 2, &mut out).unwrap();
    assert_eq!(ALLOCATIONS.get(), before);
    assert_same(out, expected);
}

#[test]
fn tuples_masks_and_factorisations() {
    at_every_level(check_everything::<f32>);
    at_every_level(check_everything::<f64>);
}

#[test]
fn a_bank_of_filters_in_every_container() {
    at_every_level(|length| {
        let (filters, z, r) =
            (items(length, || (random::<f32, 6, 1>(), Cov6::from_matrix(random()))), items(length, random), random());
        let expected = || filters.iter().zip(&z).map(|(&filter, &z)| step(filter, z, 0.1, [0.1, 0.2, 0.3], r));
        let (mut updated, mut soa, z_soa) =
            (filters.clone(), filters.iter().copied().collect::<Soa<_>>(), z.iter().copied().collect());
        let mut out = Soa::zeroed(length);
        step::update(&mut updated, &z, 0.1, [0.1, 0.2, 0.3], r).unwrap();
        step::map_soa(&soa, &z_soa, 0.1, [0.1, 0.2, 0.3], r, &mut out).unwrap();
        step::update_soa(&mut soa, &z_soa, 0.1, [0.1, 0.2, 0.3], r).unwrap();
        assert_same(updated, expected());
        assert_same(out.iter(), expected());
        assert_same(soa.iter(), expected());
    });
}

#[derive(Clone, Copy, Debug)]
struct Pair<T> {
    y: T,
    x: T,
}

#[derive(Clone, Copy, Debug, SmallMatrix)]
#[matrix(layout = [a.x, -b[1]; a.y, b[0]], element = T)]
struct Nested<T: Real> {
    b: [T; 2],
    a: Pair<T>,
}

#[derive(Clone, Copy, Debug, SmallMatrix)]
#[matrix(rows = 1, columns = 1)]
struct Labelled<T> {
    value: T,
    #[matrix(skip)]
    label: u8,
}

#[kernel]
fn inverted<T: Real>(m: Nested<T>) -> Nested<T> {
    m.inverse()
}

#[kernel]
fn relabelled<T: Real>(item: Labelled<T>) -> Labelled<T> {
    Labelled { label: item.label + 1, ..item * item }
}

#[kernel]
fn product<T: Real>(a: Matrix4x4<T>, b: Matrix4x4<T>) -> Matrix4x4<T> {
    a * b
}

#[test]
fn other_kinds_of_item() {
    at_every_level(|length| {
        let mut nested = items(length, || Nested::<f64>::from_matrix(random()));
        let expected: Vec<_> = nested.iter().map(|&item| inverted(item)).collect();
        inverted::update(&mut nested).unwrap();
        assert_same(nested, expected);

        assert!(!relabelled::runs_on_lanes::<f32>());
        let mut labelled = vec![Labelled { value: 3.0_f32, label: 7 }; length];
        relabelled::update(&mut labelled).unwrap();
        assert!(labelled.iter().all(|item| (item.value, item.label) == (9.0, 8)));

        let (a, b, mut out) = (items(length, random::<f32, 4, 4>), items(length, random), vec![Matrix::zero(); length]);
        product::map(&a, &b, &mut out).unwrap();
        assert_same(out, a.iter().zip(&b).map(|(a, b)| a * b));

        let splats = items(length, || (Quaternion::rotation_about(f16::ONE, random()), random(), random()));
        let (view, mut out) = (random(), vec![Sym2::default(); length]);
        project::map(&splats, view, [f16::ONE; 2], &mut out).unwrap();
        assert_same(out, splats.iter().map(|&splat| project(splat, view, [f16::ONE; 2])));
    });
}

#[kernel]
fn steps_to_one<T: Real>(x: T) -> (T, Vector<T, 2>) {
    let (_, steps) = T::repeat((x, T::ZERO), |(x, mut steps)| {
        steps += T::ONE;
        ((x * T::HALF, steps), x.greater(T::TWO))
    });
    (steps, x.greater(T::ONE).when(|| x.ln() * vector![<T> 1, 2], Vector::zero()))
}

#[test]
fn loops_and_branches_treat_each_item_alone() {
    at_every_level(|length| {
        let inputs = items(length, || 2_f32.powi(fastrand::i32(-3..20)));
        let mut out = vec![Default::default(); length];
        steps_to_one::map(&inputs, &mut out).unwrap();
        assert_same(out, inputs.iter().map(|x| (x.log2().max(1.0), vector![1.0, 2.0] * math::ln(x.max(1.0)))));
    });
    assert_eq!(Array::new([false; 4]).when(|| unreachable!(), Array::uniform(1.0)), Array::uniform(1.0));
}

#[test]
fn threads_split_at_any_length() {
    for length in [0, 2047, 2048, 2049, 10_000] {
        let (a, mut b, mut out) =
            (items(length, random::<f32, 4, 4>), items(length, random), vec![Matrix::zero(); length]);
        product::par_map(&b, &a, &mut out).unwrap();
        assert!(out.iter().zip(&a).zip(&b).all(|((&out, a), b)| bits(out) == bits(b * a)));
        product::par_update(&mut b, &a).unwrap();
        assert!(b == out);
    }
}

#[test]
fn unequal_lengths_write_nothing() {
    let (a, mut out) = ([Matrix4x4::<f32>::identity(); 40], [Matrix::ones(); 40]);
    let error = product::map(&a, &a[1..], &mut out).unwrap_err();
    assert_eq!(error.to_string(), "an input has 39 items, but the output has 40");
    assert!(product::par_map(&a, &a, &mut out[1..]).is_err() && product::update(&mut out, &a[..3]).is_err());
    assert_eq!(out, [Matrix::ones(); 40]);
}

/// Without `unsafe`, nothing can claim that a type is only numbers.
#[test]
fn an_item_written_by_hand_is_never_read_as_numbers() {
    #[derive(Clone, Copy)]
    struct Borrowed<T>(&'static u64, std::marker::PhantomData<T>);
    impl<T: Real> batch::Item for Borrowed<T> {
        type Number = T;
        type With<U: Real> = Borrowed<U>;
        const WORDS: usize = 1;
    }
    #[kernel]
    fn read<T: Real>(item: Borrowed<T>) -> T {
        T::from_f64(*item.0 as f64)
    }
    let mut out = [0.0_f64; 40];
    read::map(&[Borrowed(&7, std::marker::PhantomData); 40], &mut out).unwrap();
    assert_eq!(out, [7.0; 40]);
}

/// The other tests cover each level that passes here. One that is ignored here is not tested at all.
macro_rules! levels {
    ($($name:ident $level:ident: $condition:meta,)*) => {$(
        #[test]
        #[cfg_attr(any(feature = "portable", not($condition)), ignore = "this processor or this build lacks the level")]
        fn $name() {
            assert!(Level::available().any(|level| level == Level::$level));
        }
    )*};
}

levels! {
    sse2_is_tested Sse2: target_arch = "x86_64",
    avx2_is_tested Avx2: all(target_arch = "x86_64", processor = "avx2"),
    avx512_is_tested Avx512: all(target_arch = "x86_64", processor = "avx512"),
    neon_is_tested Neon: target_arch = "aarch64",
    simd128_is_tested Simd128: target_feature = "simd128",
}

#[test]
fn a_step_over_a_mesh_allocates_nothing() {
    use example_kernels::meshes::{Tetrahedron, forces, grid, grid_nodes, point_to_plane};
    let x: Vec<_> = grid_nodes(8).collect();
    let (corners, mut totals) = (batch::Indices::new(grid(8).collect(), x.len()).unwrap(), x.clone());
    let elements = vec![Tetrahedron { rest: Matrix::identity(), volume: 1.0 }; corners.len()];
    let step = |_| {
        let before = ALLOCATIONS.get();
        forces::run(corners.gather(&x), &elements, 1.0, 2.0, corners.scatter_add(&mut totals)).unwrap();
        forces::par_run(corners.gather(&x), &elements, 1.0, 2.0, corners.scatter_add(&mut totals)).unwrap();
        let _ = point_to_plane::sum(&x, &x, &totals).unwrap();
        ALLOCATIONS.get() - before
    };
    // The first step makes the scratch space, and rayon's queue grows now and then.
    let counts: Vec<usize> = (0..5).map(step).collect();
    assert!(counts[0] > 0 && counts[1..].contains(&0), "{counts:?}");
}
