//! Cuts PTX into its functions, so that the driver compiles only those that run.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

#[derive(Debug)]
pub struct Sections {
    text: String,
    /// They cover the text, in order.
    sections: Vec<Range<usize>>,
    /// The sections that declare or define each function.
    functions: HashMap<String, Vec<usize>>,
    /// The others: the header and the variables.
    common: Vec<usize>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && !matches!(letter, '_' | '$'))
        .filter(|word| !word.is_empty())
}

fn code(line: &str) -> &str {
    line.split("//").next().unwrap_or(line)
}

/// The name of the function that starts on this line, if one does. What it returns comes before its name.
fn function_name(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once(".entry ").or_else(|| line.split_once(".func "))?;
    let rest = rest.trim_start();
    words(if rest.starts_with('(') { rest.split_once(')')?.1 } else { rest }).next()
}

impl Sections {
    pub fn new(text: String) -> Self {
        let (mut sections, mut common, mut functions) = (Vec::new(), Vec::new(), HashMap::<String, Vec<usize>>::new());
        let (mut start, mut at, mut depth, mut open) = (0, 0, 0_usize, None);
        for line in text.split_inclusive('\n') {
            let instructions = code(line);
            if open.is_none()
                && let Some(name) = function_name(instructions)
            {
                common.push(sections.len());
                sections.push(start..at);
                (start, open) = (at, Some(name));
            }
            at += line.len();
            let Some(name) = open else { continue };
            depth = (depth + instructions.matches('{').count()).saturating_sub(instructions.matches('}').count());
            if depth == 0 && instructions.contains(['}', ';']) {
                functions.entry(name.to_owned()).or_default().push(sections.len());
                sections.push(start..at);
                (start, open) = (at, None);
            }
        }
        common.push(sections.len());
        sections.push(start..at);
        // Comments lie between the functions, and name them.
        common.retain(|&section| text[sections[section].clone()].lines().any(|line| !code(line).trim().is_empty()));
        Self { text, sections, functions, common }
    }

    pub fn whole(&self) -> &str {
        &self.text
    }

    pub fn has(&self, function: &str) -> bool {
        self.functions.contains_key(function)
    }

    /// A module of that function, if any, and all that it calls.
    pub fn module(&self, function: Option<&str>) -> String {
        let text = |section: usize| &self.text[self.sections[section].clone()];
        let named = |name: &str| self.functions.get(name).into_iter().flatten().copied();
        let (mut kept, mut waiting) = (BTreeSet::new(), self.common.clone());
        waiting.extend(function.into_iter().flat_map(named));
        while let Some(section) = waiting.pop() {
            if kept.insert(section) {
                waiting.extend(text(section).lines().flat_map(|line| words(code(line))).flat_map(named));
            }
        }
        kept.into_iter().map(text).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_has_one_entry_and_what_that_calls() {
        let parts = [
            ".version 7.0\n.target sm_80\n",
            ".func (.param .b32 out) inner\n(\n\t.param .b32 in\n)\n;\n",
            ".global .b8 table[2] = {1, 2}; // second\n",
            ".func outer()\n{\n\t{ // }\n\tcall inner;\n\t}\n}\n",
            ".visible .entry first(\n)\n{\n\tcall outer; // second\n}\n",
            "\t// .globl second\n",
            ".visible .entry second()\n{\n\tld.v2.u32 {%r1, %r2}, [table];\n}\n",
            ".func (.param .b32 out) inner(\n\t.param .b32 in\n)\n{\n\tret;\n}\n",
        ];
        let (sections, of) =
            (Sections::new(parts.concat()), |kept: &[usize]| String::from_iter(kept.iter().map(|&k| parts[k])));
        assert_eq!(sections.module(Some("first")), of(&[0, 1, 2, 3, 4, 7]));
        assert_eq!(sections.module(Some("second")), of(&[0, 2, 6]));
        assert_eq!(sections.module(None), of(&[0, 2]));
        assert!(sections.has("second") && !sections.has("table"));
    }
}
