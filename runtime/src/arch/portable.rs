//! Targets without vector code.

use super::Vectorised;

impl Vectorised for f32 {
    type Widest = Self;
    type Middle = Self;
    type Baseline = Self;

    const ENABLED: bool = false;
}

impl Vectorised for f64 {
    type Widest = Self;
    type Middle = Self;
    type Baseline = Self;

    const ENABLED: bool = false;
}
