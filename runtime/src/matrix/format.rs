//! `Display`, with aligned columns and no allocation.

use crate::Matrix;
use core::fmt::{self, Display, Formatter, Write};

/// One line per row, with each column aligned on the right. A precision applies to every entry,
/// and a width is the least that a column takes.
///
/// ```
/// # use smallmatrix::matrix;
/// assert_eq!(format!("{:.1}", matrix![1.0, -20.0; 30.0, 4.0]), "[ 1.0  -20.0]\n[30.0    4.0]");
/// ```
impl<T: Display, const R: usize, const C: usize> Display for Matrix<T, R, C> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let precision = formatter.precision();
        let mut widths = [formatter.width().unwrap_or(0); C];
        for (k, entry) in self.iter().enumerate() {
            widths[k % C] = widths[k % C].max(width_of(entry, precision)?);
        }
        for (i, row) in self.0.iter().enumerate() {
            formatter.write_str(if i == 0 { "[" } else { "\n[" })?;
            for (j, entry) in row.iter().enumerate() {
                let padding = widths[j] - width_of(entry, precision)? + if j == 0 { 0 } else { 2 };
                write!(formatter, "{:padding$}", "")?;
                write_entry(formatter, entry, precision)?;
            }
            formatter.write_char(']')?;
        }
        Ok(())
    }
}

fn write_entry(out: &mut impl Write, entry: &impl Display, precision: Option<usize>) -> fmt::Result {
    match precision {
        Some(precision) => write!(out, "{entry:.precision$}"),
        None => write!(out, "{entry}"),
    }
}

fn width_of(entry: &impl Display, precision: Option<usize>) -> Result<usize, fmt::Error> {
    struct Counter(usize);

    impl Write for Counter {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 += text.chars().count();
            Ok(())
        }
    }

    let mut counter = Counter(0);
    write_entry(&mut counter, entry, precision)?;
    Ok(counter.0)
}
