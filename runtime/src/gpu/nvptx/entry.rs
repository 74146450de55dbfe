//! The entry points of a kernel.

/// Whether these parameters, and the two that end an entry point, are within what the assembler takes. One
/// function past that makes the whole module invalid.
#[doc(hidden)]
#[must_use]
pub const fn fits_parameters(mut layouts: &[core::alloc::Layout]) -> bool {
    let (mut bytes, limit): (usize, usize) = (0, if cfg!(target_feature = "sm_100") { 32_764 } else { 4352 });
    while let [first, rest @ ..] = layouts {
        (bytes, layouts) = (bytes.next_multiple_of(first.align()) + first.size(), rest);
    }
    bytes.next_multiple_of(8) + 16 <= limit
}

/// A kernel's plain entry point, its general one for gathers and values, one that sums, one for pairs, and one that adds up lists.
/// Each is safe under the promises that `smallmatrix-cuda` keeps: blocks of `BLOCK_THREADS`, and buffers of the stated lengths.
///
/// All inputs are requested before any is waited for. The comment in the assembly tells the host which layouts the function was compiled for.
#[doc(hidden)]
#[macro_export]
#[allow_internal_unstable(abi_ptx, asm_experimental_arch)]
#[allow_internal_unsafe]
macro_rules! __gpu_entry {
    ($symbol:literal, $function:expr, $kernel:ident<$element:ident = $number:ty>($($role:ident $name:ident: $type:ty),*) -> $output:ty, $has_tables:literal, $($updated:ident)?) => {
        const _: () = {
            type $element = $number;
            ::core::assert!(
                $crate::device::fits_parameters(&[$($crate::__private::Layout::new::<$crate::__gpu_entry!(@type $role $type)>()),*]),
                ::core::concat!(
                    "the uniforms of `", ::core::stringify!($kernel), "` are past a GPU's limit of about 4 KiB; pass the large one ",
                    "as a table through `Indices<1>`, or keep the kernel off the GPU with `#[kernel(gpu())]`"
                )
            );

            #[allow(improper_ctypes_definitions)]
            #[unsafe(export_name = $symbol)]
            unsafe extern "ptx-kernel" fn __entry($($name: $crate::__gpu_entry!(@type $role $type),)* results: *mut $output, length: $crate::__private::usize) {
                $($crate::__gpu_entry!(@describe $symbol $role $type);)*
                $crate::__gpu_entry!(@describe $symbol each $output);
                let warp = $crate::device::Warp::new(length);
                if warp.is_idle() {
                    return;
                }
                let is_in_place = false $(|| ::core::ptr::eq($updated, results))?;
                $(let $name = $crate::__gpu_entry!(@request $role warp $name);)*
                $(let $name = $crate::__gpu_entry!(@wait $role warp $name);)*
                let result = $function($($name),*);
                $(let result = if is_in_place { $crate::__private::updated($updated, result) } else { result };)?
                let (result, _) = ($crate::__private::MaybeUninit::new(result), is_in_place);
                // SAFETY: the launch gives `length` results and blocks of `BLOCK_THREADS`.
                unsafe { $crate::device::Warp::again(length).store::<$has_tables, _>(results, result) }
            }

            #[allow(improper_ctypes_definitions)]
            #[unsafe(export_name = ::core::concat!($symbol, "_run"))]
            unsafe extern "ptx-kernel" fn __run($($name: $crate::__gpu_entry!(@general $role $type),)* results: *mut $output, length: $crate::__private::usize) {
                let warp = $crate::device::Warp::new(length);
                if warp.is_idle() {
                    return;
                }
                let is_in_place = false $(|| $updated.is_at(results))?;
                $(let $name = $crate::__gpu_entry!(@share $role $name);)*
                $(let $name = $crate::__gpu_entry!(@find $role warp $name);)*
                $(let $name = $crate::__gpu_entry!(@wait $role warp $name);)*
                let result = $function($($name),*);
                $(let result = if is_in_place { $crate::__private::updated($updated, result) } else { result };)?
                let (result, _) = ($crate::__private::MaybeUninit::new(result), is_in_place);
                // SAFETY: the launch's promises.
                unsafe { $crate::device::Warp::again(length).store::<$has_tables, _>(results, result) }
            }

            #[allow(improper_ctypes_definitions)]
            #[unsafe(export_name = ::core::concat!($symbol, "_sum"))]
            unsafe extern "ptx-kernel" fn __sum($($name: $crate::__gpu_entry!(@general $role $type),)* partials: *mut <$element as $crate::Element>::Wide, length: $crate::__private::usize) {
                if const { !$has_tables && $crate::__private::tasks::sums_in_registers::<$output>() } {
                    $(let $name = $crate::__gpu_entry!(@share $role $name);)*
                    // SAFETY: the launch's promises.
                    unsafe {
                        $crate::device::sum_results::<$output>(length, partials.cast(), #[inline(always)] |warp| {
                            $(let $name = $crate::__gpu_entry!(@find $role warp $name);)*
                            $(let $name = $crate::__gpu_entry!(@wait $role warp $name);)*
                            $function($($name),*)
                        })
                    }
                }
            }

            #[allow(improper_ctypes_definitions)]
            #[unsafe(export_name = ::core::concat!($symbol, "_pairs"))]
            unsafe extern "ptx-kernel" fn __pairs($($name: $crate::__gpu_entry!(@paired $role $type),)* totals: *mut $output, walk: $crate::__private::tasks::Walk) {
                if const { $crate::__private::tasks::sums_in_registers::<$output>() && !<$element as $crate::Element>::IS_NARROW } {
                    // SAFETY: the launch's promises.
                    unsafe {
                        let $crate::__private::Option::Some(own) = walk.own() else { return };
                        $(let $name = $crate::__gpu_entry!(@start $role own $name);)*
                        walk.add_round(totals, #[inline(always)] |other| $function($($crate::__gpu_entry!(@at $role other $name)),*));
                    }
                }
            }

            #[allow(improper_ctypes_definitions)]
            #[unsafe(export_name = ::core::concat!($symbol, "_add"))]
            unsafe extern "ptx-kernel" fn __add($($name: $crate::__gpu_entry!(@general $role $type),)* task: $crate::__private::tasks::Task) {
                if const { !$has_tables && $crate::__private::tasks::adds_in_registers::<$output>(0 $(+ $crate::__gpu_entry!(@bytes $role $type))*) } {
                    $(let $name = $crate::__gpu_entry!(@share $role $name);)*
                    // SAFETY: the launch's promises.
                    unsafe {
                        $crate::device::add_results::<$output>(&task, #[inline(always)] |item| $function($($crate::__gpu_entry!(@item $role item $name)),*))
                    }
                }
            }
        };
    };
    (@describe $symbol:literal $role:ident $type:ty) => {
        // SAFETY: it is only a comment.
        unsafe {
            ::core::arch::asm!(
                ::core::concat!("// layout in ", $symbol, ": ", ::core::stringify!($role), " {} {} {}"),
                const $crate::__private::size_of::<$type>(),
                const $crate::__gpu_entry!(@fingerprint $role $type),
                const {
                    use $crate::device::Otherwise as _;
                    $crate::device::Contents::<$type>::HAS_ADDRESS
                },
                options(nomem, nostack),
            )
        }
    };
    (@fingerprint fixed $type:ty) => { 0 };
    (@fingerprint slice $type:ty) => { <$type as $crate::batch::Item>::FINGERPRINT.and($crate::batch::backend::SLICE_MARK).hash() };
    (@fingerprint $role:ident $type:ty) => { <$type as $crate::batch::Item>::FINGERPRINT.hash() };
    (@type each $type:ty) => { *const $type };
    (@type slice $type:ty) => { $crate::device::Table<$type> };
    (@type $role:ident $type:ty) => { $type };
    // SAFETY: the launch gives `length` items and blocks of `BLOCK_THREADS`.
    (@request each $warp:ident $name:ident) => { unsafe { $warp.request($name) } };
    (@request $role:ident $warp:ident $name:ident) => { $name };
    (@general each $type:ty) => { $crate::device::Origin<$type> };
    (@general slice $type:ty) => { $crate::device::Table<$type> };
    (@general $role:ident $type:ty) => {
        $crate::device::Shared<$type, { ($crate::__private::size_of::<$type>() <= $crate::__private::tasks::MAX_INLINE) as $crate::__private::usize }>
    };
    (@share each $name:ident) => { $name };
    (@share slice $name:ident) => { $name };
    // SAFETY: the launch's promises.
    (@share $role:ident $name:ident) => { unsafe { $name.get() } };
    // SAFETY: the launch's promises.
    (@find each $warp:ident $name:ident) => { unsafe { $name.request($warp) } };
    (@find $role:ident $warp:ident $name:ident) => { $name };
    (@wait each $warp:ident $name:ident) => { $name.wait() };
    // SAFETY: the launch's promises.
    (@wait slice $warp:ident $name:ident) => { unsafe { $name.for_item($warp.item()) } };
    (@wait $role:ident $warp:ident $name:ident) => { $name };
    (@bytes each $type:ty) => { $crate::__private::size_of::<$type>() };
    (@bytes $role:ident $type:ty) => { 0 };
    (@item each $item:ident $name:ident) => { $name.at($item) };
    (@item slice $item:ident $name:ident) => { $name.for_item($item) };
    (@item $role:ident $item:ident $name:ident) => { $name };
    (@paired each $type:ty) => { $crate::device::Side<$type> };
    (@paired $role:ident $type:ty) => { $crate::__gpu_entry!(@general $role $type) };
    (@start each $own:ident $name:ident) => { $name.start($own) };
    (@start slice $own:ident $name:ident) => { $name.for_item($own) };
    (@start $role:ident $own:ident $name:ident) => { $name.get() };
    (@at each $other:ident $name:ident) => { $crate::device::Side::at($name, $other) };
    (@at $role:ident $other:ident $name:ident) => { $name };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __gpu_panic_handler {
    () => {
        #[panic_handler]
        fn __smallmatrix_panic(_: &::core::panic::PanicInfo<'_>) -> ! {
            $crate::device::fail("")
        }
    };
}
