//! Arithmetic modulo two large primes, in which identities are proved.
//!
//! Two different polynomials of degree d agree at a random point with probability d / p, so
//! values with equal residues in both fields are equal as algebra.

use std::array::from_fn;
use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

/// Both leave 3 when divided by 4, so -1 has no root, and a root is a single power.
const PRIMES: [u64; 2] = [(1 << 61) - 1, (1 << 62) - 57];

/// The value of an expression at the fixed pseudo-random point, in each field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Residue([u64; 2]);

impl Residue {
    pub const ZERO: Self = Self([0; 2]);
    pub const ONE: Self = Self([1; 2]);
    pub const HALF: Self = Self([PRIMES[0] / 2 + 1, PRIMES[1] / 2 + 1]);

    /// A value about which nothing is known; equal seeds give equal values.
    pub fn unknown(seed: u64) -> Self {
        Self(PRIMES.map(|prime| scramble(scramble(seed) ^ prime) % prime))
    }

    pub fn integer(value: u64) -> Self {
        Self(PRIMES.map(|prime| value % prime))
    }

    /// Whether it is zero in either field.
    pub fn is_zero(self) -> bool {
        self.0[0] == 0 || self.0[1] == 0
    }

    /// `None` for zero.
    pub fn reciprocal(self) -> Option<Self> {
        (!self.is_zero()).then(|| Self(from_fn(|k| by_euclid(self.0[k], PRIMES[k]))))
    }

    /// Unknowns whose squares sum to one, by stereographic projection.
    pub fn on_unit_sphere(count: usize, seed: u64) -> Vec<Self> {
        let point: Vec<Self> = (1..count as u64).map(|k| Self::unknown(scramble(seed) ^ k)).collect();
        let square = point.iter().fold(Self::ZERO, |sum, &x| sum + x * x);
        let scale = (Self::ONE + square).reciprocal().unwrap_or(Self::ZERO);
        point.iter().map(|&x| x + x).chain([Self::ONE - square]).map(|x| x * scale).collect()
    }

    /// The entries of a product of so many reflections in `n` dimensions.
    pub fn reflections(n: usize, count: usize, seed: u64) -> Vec<Self> {
        let mut entries = Vec::from_iter((0..n * n).map(|k| Self::integer(u64::from(k / n == k % n))));
        for normal in (seed..).take(count).map(|seed| Self::on_unit_sphere(n, !seed)) {
            for row in entries.chunks_mut(n) {
                let overlap = row.iter().zip(&normal).fold(Self::ZERO, |sum, (&a, &b)| sum + a * b);
                row.iter_mut().zip(&normal).for_each(|(entry, &b)| *entry = *entry - (overlap + overlap) * b);
            }
        }
        entries
    }
}

/// What a proof can evaluate a graph on.
pub trait Number:
    Copy + PartialEq + From<Residue> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    fn inverse(self) -> Option<Self>;
    fn digest(self) -> u64;

    /// Stands for a function, named by `tag`, of which only its dependence on the operands is known.
    fn opaque(tag: u64, operands: impl Iterator<Item = Self>) -> Self {
        Residue::unknown(operands.fold(tag, |hash, operand| scramble(hash) ^ operand.digest())).into()
    }

    /// Like `opaque`, for an odd function.
    fn odd(self, tag: u64) -> Self {
        match self.digest().cmp(&(-self).digest()) {
            Ordering::Equal => self,
            Ordering::Less => Self::opaque(tag, [self].into_iter()),
            Ordering::Greater => -Self::opaque(tag, [-self].into_iter()),
        }
    }
}

impl Number for Residue {
    fn inverse(self) -> Option<Self> {
        self.reciprocal()
    }

    fn digest(self) -> u64 {
        self.0[0] ^ self.0[1].rotate_left(31)
    }
}

/// A residue plus `i` times another. Every residue has a square root here.
#[derive(Clone, Copy, PartialEq)]
pub struct Gaussian(Residue, Residue);

impl Gaussian {
    /// `None` unless it is a plain residue.
    pub fn root(self) -> Option<Self> {
        let Self(Residue(x), imaginary) = self;
        let root: [u64; 2] = from_fn(|k| power(x[k], PRIMES[k] / 4 + 1, PRIMES[k]));
        let part = |is_real: bool| {
            Residue(from_fn(|k| if (multiply(root[k], root[k], PRIMES[k]) == x[k]) == is_real { root[k] } else { 0 }))
        };
        (imaginary == Residue::ZERO).then(|| Self(part(true), part(false)))
    }
}

impl Number for Gaussian {
    fn inverse(self) -> Option<Self> {
        let scale = (self.0 * self.0 + self.1 * self.1).reciprocal()?;
        Some(Self(self.0 * scale, -self.1 * scale))
    }

    fn digest(self) -> u64 {
        self.0.digest() ^ self.1.digest().rotate_left(17)
    }
}

impl From<Residue> for Gaussian {
    fn from(real: Residue) -> Self {
        Self(real, Residue::ZERO)
    }
}

impl Add for Gaussian {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Neg for Gaussian {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl Sub for Gaussian {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Gaussian {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0 - self.1 * other.1, self.0 * other.1 + self.1 * other.0)
    }
}

impl Add for Residue {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.0, other.0);
        Self([(a + c) % PRIMES[0], (b + d) % PRIMES[1]])
    }
}

impl Neg for Residue {
    type Output = Self;
    fn neg(self) -> Self {
        let ([a, b], [p, q]) = (self.0, PRIMES);
        Self([(p - a) % p, (q - b) % q])
    }
}

impl Sub for Residue {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Residue {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.0, other.0);
        Self([multiply(a, c, PRIMES[0]), multiply(b, d, PRIMES[1])])
    }
}

fn multiply(a: u64, b: u64, prime: u64) -> u64 {
    (a as u128 * b as u128 % prime as u128) as u64
}

fn by_euclid(value: u64, prime: u64) -> u64 {
    let (mut rest, mut next_rest, mut factor, mut next_factor) = (prime as i64, value as i64, 0_i64, 1_i64);
    while next_rest != 0 {
        let quotient = rest / next_rest;
        (rest, next_rest) = (next_rest, rest - quotient * next_rest);
        (factor, next_factor) = (next_factor, factor - quotient * next_factor);
    }
    factor.rem_euclid(prime as i64) as u64
}

fn power(base: u64, exponent: u64, prime: u64) -> u64 {
    (0..u64::BITS).rev().fold(1, |result, bit| {
        let factor = if exponent >> bit & 1 == 1 { base } else { 1 };
        multiply(multiply(result, result, prime), factor, prime)
    })
}

/// The output function of SplitMix64.
pub fn scramble(seed: u64) -> u64 {
    let mut x = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// A hash that is the same in every run of the compiler.
pub fn stable_hash(text: &str) -> u64 {
    text.bytes().fold(0, |hash, byte| scramble(hash ^ u64::from(byte)))
}
