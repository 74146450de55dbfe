//! Conversions and packed arithmetic of the narrow floats, where the target SM has them.

use crate::Tf32;
use crate::arch::ViaSingle;
use core::arch::asm;

/// `instruction!("name", reg32 u32; reg32 a, reg32 b)` is the result of one instruction.
macro_rules! instruction {
    ($name:expr, $class:ident $type:ty; $($operand_class:ident $operand:expr),+) => {{
        let result: $type;
        // SAFETY: it only computes on registers, and each use checks that the target SM has it.
        unsafe {
            asm!(concat!($name, " {}" $(, instruction!(@slot $operand_class))+, ";"), out($class) result, $(in($operand_class) $operand,)+ options(pure, nomem, nostack));
        }
        result
    }};
    (@slot $class:ident) => { ", {}" };
}

const SM_80: bool = cfg!(target_feature = "sm_80");

impl ViaSingle for Tf32 {
    #[inline(always)]
    fn to_single(value: Self) -> f32 {
        value.to_f32()
    }

    #[inline(always)]
    fn from_single(value: f32) -> Self {
        // The instruction can cut a NaN's payload down to an infinity.
        if SM_80 && !value.is_nan() {
            Self::from_bits(instruction!("cvt.rna.tf32.f32", reg32 u32; reg32 value))
        } else {
            Self::from_f32(value)
        }
    }
}

#[cfg(feature = "half")]
mod sixteen_bits {
    use super::{SM_80, ViaSingle, asm};
    use crate::grid::entrywise::Operation;
    use half::{bf16, f16};

    const SM_90: bool = cfg!(target_feature = "sm_90");

    /// The instructions whose names differ only in the type.
    macro_rules! pair {
        ($type:literal, $operation:expr, $a:expr, $b:expr, $c:expr) => {
            match $operation {
                Operation::Add => instruction!(concat!("add.rn.", $type), reg32 u32; reg32 $a, reg32 $b),
                Operation::Subtract => instruction!(concat!("sub.rn.", $type), reg32 u32; reg32 $a, reg32 $b),
                Operation::Multiply => instruction!(concat!("mul.rn.", $type), reg32 u32; reg32 $a, reg32 $b),
                Operation::Negate => instruction!(concat!("neg.", $type), reg32 u32; reg32 $a),
                Operation::MultiplyAdd => instruction!(concat!("fma.rn.", $type), reg32 u32; reg32 $a, reg32 $b, reg32 $c),
                Operation::MultiplyAddRelu if SM_80 => {
                    // The fused relu lets NaN through, and ours gives 0.
                    let rectified = instruction!(concat!("fma.rn.relu.", $type), reg32 u32; reg32 $a, reg32 $b, reg32 $c);
                    instruction!(concat!("max.", $type), reg32 u32; reg32 rectified, reg32 0_u32)
                }
                Operation::Minimum if SM_80 => instruction!(concat!("min.", $type), reg32 u32; reg32 $a, reg32 $b),
                Operation::Maximum if SM_80 => instruction!(concat!("max.", $type), reg32 u32; reg32 $a, reg32 $b),
                _ => return None,
            }
        };
    }

    /// The operation on two values in each word, if the target has an instruction for it.
    #[inline(always)]
    fn f16_pair(operation: Operation, [a, b, c]: [u32; 3]) -> Option<u32> {
        Some(pair!("f16x2", operation, a, b, c))
    }

    #[inline(always)]
    fn bf16_pair(operation: Operation, [a, b, c]: [u32; 3]) -> Option<u32> {
        let twice = |value: bf16| u32::from(value.to_bits()) * 0x1_0001;
        // Before sm_90 these three are a multiply-add with an exact extra step.
        let (operation, [a, b, c]) = match operation {
            _ if !SM_80 => return None,
            Operation::Add if !SM_90 => (Operation::MultiplyAdd, [a, twice(bf16::ONE), b]),
            Operation::Subtract if !SM_90 => (Operation::MultiplyAdd, [b, twice(bf16::NEG_ONE), a]),
            Operation::Multiply if !SM_90 => (Operation::MultiplyAdd, [a, b, twice(bf16::NEG_ZERO)]),
            _ => (operation, [a, b, c]),
        };
        Some(pair!("bf16x2", operation, a, b, c))
    }

    /// Pairs the entries in reading order; an odd last one is paired with itself. Words are put
    /// together in registers, so the alignment of the grid does not matter.
    #[inline(always)]
    fn in_pairs<T: Copy, const R: usize, const C: usize>(
        operation: Operation,
        operands: [&[[T; C]; R]; 3],
        pair: impl Fn(Operation, [u32; 3]) -> Option<u32>,
        (to_bits, from_bits): (impl Fn(T) -> u16, impl Fn(u16) -> T),
    ) -> Option<[[T; C]; R]> {
        // Asking first, with any operands, keeps the code below out of kernels that cannot use it.
        pair(operation, [0; 3])?;
        let mut result = *operands[0];
        each!(i < R, j < C, {
            let (low, high) = (i * C + j, (i * C + j + 1).min(R * C - 1));
            if low.is_multiple_of(2) {
                let words = build!(k < 3, {
                    let entries = operands[k].as_flattened();
                    u32::from(to_bits(entries[low])) | u32::from(to_bits(entries[high])) << 16
                });
                let word = pair(operation, words).unwrap_or(0);
                result.as_flattened_mut()[high] = from_bits((word >> 16) as u16);
                result.as_flattened_mut()[low] = from_bits(word as u16);
            }
        });
        Some(result)
    }

    impl ViaSingle for f16 {
        #[inline(always)]
        fn to_single(value: Self) -> f32 {
            instruction!("cvt.f32.f16", reg32 f32; reg16 value.to_bits())
        }

        #[inline(always)]
        fn from_single(value: f32) -> Self {
            Self::from_bits(instruction!("cvt.rn.f16.f32", reg16 u16; reg32 value))
        }

        #[inline(always)]
        fn packed<const R: usize, const C: usize>(
            operation: Operation,
            operands: [&[[Self; C]; R]; 3],
        ) -> Option<[[Self; C]; R]> {
            in_pairs(operation, operands, f16_pair, (Self::to_bits, Self::from_bits))
        }
    }

    impl ViaSingle for bf16 {
        #[inline(always)]
        fn to_single(value: Self) -> f32 {
            f32::from_bits(u32::from(value.to_bits()) << 16)
        }

        #[inline(always)]
        fn from_single(value: f32) -> Self {
            if SM_80 {
                Self::from_bits(instruction!("cvt.rn.bf16.f32", reg16 u16; reg32 value))
            } else {
                Self::from_f32(value)
            }
        }

        #[inline(always)]
        fn packed<const R: usize, const C: usize>(
            operation: Operation,
            operands: [&[[Self; C]; R]; 3],
        ) -> Option<[[Self; C]; R]> {
            in_pairs(operation, operands, bf16_pair, (Self::to_bits, Self::from_bits))
        }
    }
}
