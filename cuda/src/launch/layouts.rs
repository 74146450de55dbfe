//! The layouts that the PTX was compiled for, which each launch is checked against.
//!
//! An entry point has a comment for each argument and then one for the result: `// layout in SYMBOL:`,
//! the kind, the size, the fingerprint, and 1 if it holds an address.

use super::error::Error;
use smallmatrix::batch::backend::Layout;
use std::collections::HashMap;

#[derive(Debug)]
struct Compiled {
    is_uniform: bool,
    size: usize,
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

    /// `passed` lists the arguments, and then the result.
    pub fn check(&self, symbol: &'static str, passed: &[Layout]) -> Result<(), Error> {
        let compiled = self.0.get(symbol).filter(|compiled| compiled.len() == passed.len());
        for (position, (compiled, own)) in compiled.ok_or(Error::NoEntryPoint(symbol))?.iter().zip(passed).enumerate() {
            let argument = (position + 1 < passed.len()).then_some(position);
            if (compiled.is_uniform, compiled.size, compiled.fingerprint) != (own.is_uniform, own.size, own.fingerprint)
            {
                return Err(Error::Layout { symbol, argument, host_bytes: own.size, gpu_bytes: compiled.size });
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
        let (size, fingerprint) = (size.parse().ok()?, fingerprint.parse().ok()?);
        Some(Self { is_uniform: kind != "each", size, fingerprint, holds_address: address != "0" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_difference_is_named() {
        let lines = ["k: each 12 7 0", "k: fixed 4 0 0", "k: each 64 9 0", "p: each 8 1 1", "p: each 4 2 0"];
        let layouts = Layouts::read(&lines.map(|line| format!("\t// layout in {line}\n")).concat());
        let each = |size, fingerprint| Layout { is_uniform: false, size, alignment: 4, fingerprint };
        let (item, uniform, result) = (each(12, 7), Layout { is_uniform: true, ..each(4, 0) }, each(64, 9));
        let layout =
            |argument, host_bytes, gpu_bytes| Err(Error::Layout { symbol: "k", argument, host_bytes, gpu_bytes });
        assert_eq!(layouts.check("k", &[item, uniform, result]), Ok(()));
        assert_eq!(layouts.check("k", &[item, uniform, each(12, 9)]), layout(None, 12, 64));
        assert_eq!(layouts.check("k", &[each(12, 8), uniform, result]), layout(Some(0), 12, 12));
        assert_eq!(layouts.check("k", &[item, each(4, 0), result]), layout(Some(1), 4, 4));
        assert_eq!(layouts.check("k", &[item, result]), Err(Error::NoEntryPoint("k")));
        assert_eq!(
            layouts.check("p", &[each(8, 1), each(4, 2)]),
            Err(Error::HoldsAddress { symbol: "p", argument: Some(0) })
        );
    }
}
