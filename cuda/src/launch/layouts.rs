//! The layouts that the PTX was compiled for, which each launch is checked against.
//!
//! An entry point has a comment for each argument and then one for the result: `// layout in SYMBOL:`,
//! the kind, the size, the fingerprint, and 1 if it holds an address.

use crate::Error;
use std::collections::HashMap;

/// How the host passes one argument, or takes the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passed {
    pub(crate) is_uniform: bool,
    pub(crate) size: usize,
}

impl Passed {
    pub(crate) const fn each<I>() -> Self {
        Self { is_uniform: false, size: size_of::<I>() }
    }
}

#[derive(Debug)]
struct Compiled {
    passed: Passed,
    fingerprint: u64,
    holds_address: bool,
}

#[derive(Debug)]
pub struct Layouts(HashMap<String, Vec<Compiled>>);

impl Layouts {
    pub fn read(ptx: &str) -> Self {
        let mut layouts = HashMap::<String, Vec<Compiled>>::new();
        for (symbol, text) in ptx.lines().filter_map(|line| line.trim().strip_prefix("// layout in ")?.split_once(':'))
        {
            layouts.entry(symbol.to_owned()).or_default().extend(Compiled::parse(text));
        }
        Self(layouts)
    }

    /// `passed` and `fingerprints` list the arguments, and then the result.
    pub fn check(&self, symbol: &'static str, passed: &[Passed], fingerprints: &[u64]) -> Result<(), Error> {
        let compiled = self.0.get(symbol).filter(|compiled| [passed.len(), fingerprints.len()] == [compiled.len(); 2]);
        for (position, compiled) in compiled.ok_or(Error::NoEntryPoint(symbol))?.iter().enumerate() {
            let argument = (position + 1 < passed.len()).then_some(position);
            if (compiled.passed, compiled.fingerprint) != (passed[position], fingerprints[position]) {
                let (host_bytes, gpu_bytes) = (passed[position].size, compiled.passed.size);
                return Err(Error::Layout { symbol, argument, host_bytes, gpu_bytes });
            }
            if compiled.holds_address {
                return Err(Error::HoldsAddress { symbol, argument });
            }
        }
        Ok(())
    }
}

impl Compiled {
    fn parse(text: &str) -> Option<Self> {
        let [kind, size, fingerprint, address] = text.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let passed = Passed { is_uniform: kind != "each", size: size.parse().ok()? };
        Some(Self { passed, fingerprint: fingerprint.parse().ok()?, holds_address: address != "0" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_difference_is_named() {
        let lines = ["k: each 12 7 0", "k: fixed 4 0 0", "k: each 64 9 0", "p: each 8 1 1", "p: each 4 2 0"];
        let layouts = Layouts::read(&lines.map(|line| format!("\t// layout in {line}\n")).concat());
        let (item, uniform, result) =
            (Passed::each::<[f32; 3]>(), Passed { is_uniform: true, size: 4 }, Passed::each::<[f32; 16]>());
        let layout =
            |argument, host_bytes, gpu_bytes| Err(Error::Layout { symbol: "k", argument, host_bytes, gpu_bytes });
        assert_eq!(layouts.check("k", &[item, uniform, result], &[7, 0, 9]), Ok(()));
        assert_eq!(layouts.check("k", &[item, uniform, item], &[7, 0, 9]), layout(None, 12, 64));
        assert_eq!(layouts.check("k", &[item, uniform, result], &[8, 0, 9]), layout(Some(0), 12, 12));
        assert_eq!(layouts.check("k", &[item, Passed::each::<f32>(), result], &[7, 0, 9]), layout(Some(1), 4, 4));
        assert_eq!(layouts.check("k", &[item, result], &[7, 9]), Err(Error::NoEntryPoint("k")));
        assert_eq!(
            layouts.check("p", &[Passed::each::<u64>(), Passed::each::<f32>()], &[1, 2]),
            Err(Error::HoldsAddress { symbol: "p", argument: Some(0) })
        );
    }
}
