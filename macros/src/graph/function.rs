//! The functions of one or two numbers that are nodes.

use super::{Words, words};

#[derive(PartialEq)]
enum Symmetry {
    Odd,
    Even,
    Neither,
}

macro_rules! functions {
    ($($variant:ident $name:literal $arity:literal $symmetry:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function { $($variant),* }
        words! { enum Function { $($variant),* } }

        const TABLE: &[(Function, &str, usize, Symmetry)] = &[$((Function::$variant, $name, $arity, Symmetry::$symmetry)),*];
    };
}

// Each has its name as a method and in the runtime's `math`, and its number of operands.
functions! {
    Sqrt "sqrt" 1 Neither,
    Abs "abs" 1 Even,
    Sin "sin" 1 Odd,
    Cos "cos" 1 Even,
    Tan "tan" 1 Odd,
    Asin "asin" 1 Odd,
    Acos "acos" 1 Neither,
    Atan2 "atan2" 2 Neither,
    Exp "exp" 1 Neither,
    Ln "ln" 1 Neither,
    Tanh "tanh" 1 Odd,
    Floor "floor" 1 Neither,
    Minimum "minimum" 2 Neither,
    Maximum "maximum" 2 Neither,
    ExpM1 "exp_m1" 1 Neither,
    Ln1p "ln_1p" 1 Neither,
    Powf "powf" 2 Neither,
    Cbrt "cbrt" 1 Odd,
    Signum "signum" 1 Neither,
    Detach "detach" 1 Odd,
}

impl Function {
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|entry| entry.0)
    }

    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn arity(self) -> usize {
        TABLE[self as usize].2
    }

    pub fn is_odd(self) -> bool {
        TABLE[self as usize].3 == Symmetry::Odd
    }

    pub fn is_even(self) -> bool {
        TABLE[self as usize].3 == Symmetry::Even
    }
}
