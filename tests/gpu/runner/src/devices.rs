//! Runs programs that are written on `Device` on the GPU and on the host, and compares all that they leave.

use crate::Outcome;
use crate::newton::{projections, solves};
use crate::particles::{indices as built, large_scatters, loops, pairs, tables};
use crate::runs::{indices, random};
use conformance_kernels::runs::*;
use smallmatrix::batch::*;
use smallmatrix::{Real, Vector, f16};
use smallmatrix_cuda::{Error, Gpu, Module};
use std::fmt::Debug;

/// Each result as text, in which every NaN is the same and the zeros differ.
pub(crate) type Record = Vec<String>;

pub(crate) fn note(record: &mut Record, result: impl Debug) {
    record.push(format!("{result:?}"));
}

fn extremes<T: Real + Debug + Send + Sync, D: Device>(device: &D, length: usize) -> Result<Record, D::Error> {
    let mut record = Record::new();
    // Few different numbers, so that there are ties.
    let mut items: Vec<Vector<T, 3>> =
        (0..length).map(|_| Vector::from_fn(|_, _| T::from_f64(fastrand::i16(-900..900).into()))).collect();
    for odd in [0.0, f64::INFINITY, f64::NAN] {
        for item in items.iter_mut().skip(length / 3).step_by(length / 4 + 1) {
            item[1] = T::from_f64(odd);
        }
        let (mut low, mut high, mut first, mut last) =
            (device.value(Vector::ones())?, Vector::ones(), 7, device.value(7)?);
        let sinks = (minimum(&mut low), maximum(&mut high), arg_minimum(&mut first), arg_maximum(&mut last));
        device.run(spread::entry::<T>(), (&device.upload(&items)?,), sinks)?;
        note(&mut record, (device.read(&low)?, high, first, device.read(&last)?));
    }
    Ok(record)
}

/// A total steers the next run, in a group whose uniforms, buffers and lengths change.
fn steered<T: Real + Debug + Send + Sync, D: Device>(device: &D, length: usize) -> Result<Record, D::Error> {
    let (mut record, mut shift) = (Record::new(), device.value(Vector::<T, 3>::ones())?);
    let (mut total, mut spare) = (device.value(T::ZERO)?, device.upload(&random(length))?);
    let (mut a, mut b) = (device.upload(&vec![T::ONE; length])?, device.upload(&random(length))?);
    for step in 0..6 {
        device.group(|| {
            let own = Vector::uniform(T::from_f64(f64::from(step / 2) / 8.0));
            device.run(exchanged::entry(), (InPlace, InPlace, own), (&mut a, &mut b))?;
            device.run(exchanged::entry(), (&a, &b, own), (sum(&mut total), maximum(&mut shift)))?;
            device.run(exchanged::entry(), (InPlace, &b, &shift), (&mut a, &mut spare))?;
            if step == 4 {
                note(&mut record, device.read(&total)?);
                device.copy(&b, &mut spare)?;
            }
            let (one, mut other) = (device.value(own)?, device.value(own)?);
            device.run(exchanged::entry(), (InPlace, &one, &shift), (&mut total, &mut other))?;
            device.copy(&other, &mut shift)
        })?;
        std::mem::swap(&mut b, &mut spare);
    }
    note(&mut record, (device.download(&a)?, device.download(&b)?, device.read(&total)?, device.read(&shift)?));
    Ok(record)
}

/// Stores items with padding and a skipped field, and moves items of odd sizes.
fn stores<D: Device>(device: &D, length: usize) -> Result<Record, D::Error> {
    let (mut record, table) = (Record::new(), std::array::from_fn(|_| fastrand::f32()));
    let (x, tag) = (device.upload(&Vec::from_iter((0..length).map(|_| fastrand::f32())))?, device.value(9)?);
    let (places, blank) = (device.upload_indices(&indices::<1>(length, 300)?)?, Tagged { value: [0.0; 2], tag: 1 });
    let (mut entries, mut each, mut total) = (device.upload(&[blank; 300])?, device.upload(&vec![blank; length])?, 0.0);
    device.run(tagged::entry(), (&x, &tag, table), (places.scatter(&mut entries), sum(&mut total)))?;
    let mut sums = device.upload(&[0.0; 300])?;
    device.run(tagged::entry(), (&x, 3, &device.value(table)?), (&mut each, places.scatter_add(&mut sums)))?;
    note(&mut record, (device.download(&entries)?, device.download(&each)?, device.download(&sums)?, total));
    let mut counts = device.upload(&vec![0.0; length])?;
    device.run(halvings::entry(), (&x,), (maximum(&mut total), &mut counts))?;
    note(&mut record, (device.download(&counts)?, total));

    let (ends, nodes) = (device.upload_indices(&indices::<2>(length, 90)?)?, device.upload(&random::<f32, 4, 1>(90))?);
    let mut halved = device.upload(&random(90))?;
    device.run(halves::entry(), (ends.gather(&nodes),), ends.scatter(&mut halved))?;
    note(&mut record, device.download(&halved)?);
    device.run(halves::entry(), (ends.gather(&nodes),), ends.scatter_add(&mut halved))?;
    note(&mut record, device.download(&halved)?);

    let (mut bytes, mut copies) = (device.upload(&vec![[0_u8; 3]; length])?, device.upload(&vec![[0_u8; 3]; length])?);
    let mut long = device.upload(&[[0.0; 100]; 5])?;
    device.fill(&mut bytes, [1, 2, 3])?;
    device.copy(&bytes, &mut copies)?;
    device.fill(&mut long, table)?;
    note(&mut record, (device.download(&copies)?, device.download(&long)?));
    note(&mut record, device.copy(&[[4; 3]; 2], &mut copies).map_err(|error| error.to_string()));
    Ok(record)
}

/// Returns the number of programs.
pub fn check_programs(module: &Module) -> Outcome<usize> {
    let mut count = 0;
    macro_rules! check {
        ($length:expr, $($program:ident [$($number:ty)?])*) => {$(
            fastrand::seed(1);
            let expected = $program::<$($number,)? _>(&Cpu, $length)?;
            fastrand::seed(1);
            assert!($program::<$($number,)? _>(&Threads, $length)? == expected);
            fastrand::seed(1);
            let found = $program::<$($number,)? _>(module, $length)?;
            let differs = found.iter().zip(&expected).position(|(a, b)| a != b);
            assert_eq!(differs, None, "{} with {} items", stringify!($program $($number)?), $length);
            count += 1;
        )*};
    }
    for length in [0, 1, 33, 1025, 4096, 4097, 70_001] {
        check!(length, extremes[f16] extremes[f32] extremes[f64] steered[f16] steered[f32] steered[f64] stores[]);
        check!(length, loops[f16] loops[f32] loops[f64] tables[f32] tables[f64] built[] pairs[f32] pairs[f64]);
        if crate::IS_REPRODUCIBLE {
            check!(length, projections[] solves[]);
        }
    }
    check!((1 << 18) + 77, large_scatters[]);
    check!((1 << 21) + 1025, extremes[f32] built[]);
    Ok(count)
}

/// Work on one stream is seen on another, however the two were made and whenever they are dropped.
pub fn check_streams(gpu: &Gpu, module: &Module) -> Outcome {
    const STEPS: u8 = 50;
    let (entry, length, ones) = (exchanged::entry::<f32>(), 1 << 22, Vector::<f32, 3>::ones());
    let (context, b) = (gpu.stream().context(), module.upload(&vec![ones; length])?);
    let others: [&dyn Fn() -> Result<Gpu, Error>; 3] =
        [&|| Ok(context.new_stream()?.into()), &|| Gpu::open(0), &|| Ok(context.per_thread_stream().into())];
    for other in others {
        let (mut theirs, mut ours) = (gpu.upload(&vec![0.0; length])?, module.upload(&vec![0.0; length])?);
        let (side, mut unused) = (module.on(&other()?)?, module.value(ones)?);
        for _ in 0..STEPS {
            side.run(entry, (InPlace, &b, ones), (&mut theirs, sum(&mut unused)))?;
            side.run(entry, (InPlace, &b, ones), (&mut ours, sum(&mut unused)))?;
        }
        drop(side);
        assert!(gpu.download(&theirs)?.iter().chain(&module.download(&ours)?).all(|&x| x == f32::from(STEPS)));
    }

    // Threads that share a module also share its scratch space.
    let shared = module.on(&context.per_thread_stream().into())?;
    let count = |own: f32| -> Result<bool, Error> {
        let (a, mut totals) = (shared.upload(&vec![own; length])?, (0.0, ones));
        (0..STEPS).try_fold(true, |is_right, _| {
            shared.run(entry, (&a, &b, ones), (maximum(&mut totals.0), sum(&mut totals.1)))?;
            Ok(is_right && totals == (own + 1.0, Vector::zero()))
        })
    };
    let outcomes = std::thread::scope(|scope| {
        [1.0, 2.0, 3.0].map(|own| scope.spawn(move || count(own))).map(|thread| thread.join().ok())
    });
    assert_eq!(outcomes, [const { Some(Ok(true)) }; 3]);

    let mut adopted = module.adopt(gpu.upload(&[1.0_f32, 2.0])?)?;
    module.group(|| {
        module
            .fill(&mut adopted, 5.0)
            .and_then(|()| gpu.download(&adopted.as_view()))
            .map(|found| assert_eq!(found, [5.0; 2]))
    })?;
    Ok(())
}

/// The GPU is of no more use to this process afterwards.
pub fn check_panic(module: &Module) -> Outcome {
    assert_eq!(module.sum(panics::entry(), (&[1.0_f32], false)), Ok(1.0));
    assert_eq!(module.sum(panics::entry(), (&[1.0_f32], true)), Err(Error::Panicked));
    Ok(())
}
