//! Reads positions from CSV.

use smallmatrix::{Vector, vector};
use std::io::Read;

/// In order of preference, since a field between tabs or semicolons may hold a comma.
const SEPARATORS: [(char, &str); 3] = [('\t', "tabs"), (';', "semicolons"), (',', "commas")];
/// Any other word in place of a number may stand for a missing one.
const UNITS: [&str; 13] =
    ["m", "mm", "cm", "km", "ft", "in", "px", "metre", "metres", "meter", "meters", "feet", "pixels"];

/// A heading without the unit in `x (m)`, `x [m]` or `x/m`.
fn heading(field: &str) -> String {
    field.split(['(', '[', '/']).next().unwrap_or_default().trim().to_lowercase()
}

/// A comma is a decimal one, since it did not separate the fields.
fn number(field: &str) -> Option<f64> {
    field.replace(',', ".").parse().ok()
}

/// The number of lines above the header, and the separator. Without a header, the first line with one decides.
fn title_and_separator(text: &str) -> (usize, (char, &'static str)) {
    let count = |line: &str, separator: char, test: fn(&str) -> bool| {
        line.split(separator).filter(|field| test(field.trim_matches(['"', ' ', '\u{feff}']))).count()
    };
    let found =
        |line: &str, test: fn(&str) -> bool| SEPARATORS.into_iter().find(|&(mark, _)| count(line, mark, test) >= 2);
    // A title stops at the first row of numbers, so that none is dropped.
    let mut above_numbers =
        text.lines().take_while(|line| found(line, |field| number(field).is_some()).is_none()).enumerate();
    let header =
        above_numbers.find_map(|(k, line)| Some((k, found(line, |field| ["x", "y"].contains(&&*heading(field)))?)));
    header.unwrap_or_else(|| (0, text.lines().find_map(|line| found(line, |_| true)).unwrap_or(SEPARATORS[2])))
}

/// The columns are the ones named `x` and `y`, or the only two of a file without a header. Units may follow the header.
pub fn read(mut file: impl Read) -> Result<Vec<Vector<f64, 2>>, String> {
    let mut text = String::new();
    file.read_to_string(&mut text).map_err(|error| format!("{error}; expected a CSV file in UTF-8"))?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (title, (separator, separators)) = title_and_separator(&text);
    let text = &text[text.split_inclusive('\n').take(title).map(str::len).sum()..];
    let mut format = csv::ReaderBuilder::new();
    let mut reader = format
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .delimiter(separator as u8)
        .from_reader(text.as_bytes());
    let (mut positions, mut header, mut may_be_units, mut marks) = (Vec::new(), None, false, Marks::default());
    for record in reader.records() {
        let record = record.map_err(|error| error.to_string())?;
        if record.iter().all(str::is_empty) {
            continue;
        }
        // The reader's position is before any blank lines that it skipped.
        let (line, byte) =
            record.position().map_or((1, 0), |position| (position.line() as usize, position.byte() as usize));
        let line = title + line + text[byte..].chars().take_while(|&letter| letter == '\n').count();
        let column = |name: &str| record.iter().position(|field| heading(field) == name);
        if positions.is_empty()
            && header.is_none()
            && let Some((x, y)) = column("x").zip(column("y"))
        {
            (header, may_be_units) = (Some((x, y, record.len())), true);
            continue;
        }
        let (x, y, width) = header.unwrap_or((0, 1, 2));
        if record.len() != width {
            let found = record.len();
            return Err(format!("line {line}: expected {width} fields separated by {separators}, found {found}"));
        }
        let is_unit = |field: &str| UNITS.contains(&&*field.trim_matches(['(', ')', '[', ']']).to_lowercase());
        if std::mem::take(&mut may_be_units) && is_unit(&record[x]) && record[x] == record[y] {
            continue;
        }
        let mut coordinate = |field: &str| {
            marks.note(field, line);
            number(field).filter(|value| value.is_finite()).ok_or_else(|| {
                format!("line {line}: `{field}` is not a number like -12.5, nor part of a header with `x` and `y`")
            })
        };
        positions.push(vector![coordinate(&record[x])?, coordinate(&record[y])?]);
    }
    marks.check()?;
    if positions.is_empty() { Err("there are no positions; expected rows of `x,y`".into()) } else { Ok(positions) }
}

/// What the numbers show about whether their commas are decimal ones.
#[derive(Default)]
struct Marks {
    first_comma: Option<(usize, String)>,
    has_point: bool,
    /// Whether some comma cannot be one between thousands.
    is_decimal: bool,
}

impl Marks {
    fn note(&mut self, field: &str, line: usize) {
        self.has_point |= field.contains('.');
        if let Some((whole, rest)) = field.trim_start_matches(['-', '+']).split_once(',') {
            self.is_decimal |= rest.len() != 3 || whole.len() > 3 || whole.starts_with('0');
            self.first_comma.get_or_insert_with(|| (line, field.into()));
        }
    }

    fn check(self) -> Result<(), String> {
        match self.first_comma.filter(|_| self.has_point || !self.is_decimal) {
            Some((line, field)) => Err(format!(
                "line {line}: the comma in `{field}` may be a decimal one or separate thousands; write numbers like -1234.5"
            )),
            None => Ok(()),
        }
    }
}

#[test]
fn finds_the_columns() {
    for text in [
        "x,y\n1,2\n",
        "1,2",
        "\u{feff}t, Y, X\r\n\r\n0, 2, 1\r\n,,\r\n",
        "x;y\n1;2",
        "1\t2",
        "Run 7, \"wet; cold\n\nnote;x;y\na,b;1;2",
        "x;y\n1,0;2,00\n",
        "t,x,y\ns,m,m\n0,1,2\n",
        "x (m),Y [m],vx (m/s)\n1,2,0",
        "Run 7\r\rx,y\r1,2\r",
    ] {
        assert_eq!(read(text.as_bytes()), Ok(vec![vector![1.0, 2.0]]), "{text:?}");
    }
}

#[test]
fn names_the_bad_line() {
    for (text, line) in [
        ("x,y\n1,2\n3,oops\n", 3),
        ("x,y\r\n\r\n1,2\r\n3\r\n", 4),
        ("x,y\n\n\nNaN,1", 4),
        ("x,y\n1,5,2,5", 2),
        ("Run\nx;y\n1,500;2", 3),
        ("x;y\r1.5;2\r1,5;2", 3),
        ("x,y\nNA,NA\n1,2", 2),
        ("x,y\nm,km\n1,2", 2),
        ("x,y\n1,2\nm,m", 3),
        ("1,2\nx,y\n3,4", 2),
    ] {
        let message = read(text.as_bytes()).unwrap_err();
        assert!(message.starts_with(&format!("line {line}:")), "{message}");
    }
    assert!(read("x,y\n".as_bytes()).unwrap_err().contains("no positions"));
}
