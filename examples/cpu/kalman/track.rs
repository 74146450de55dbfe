//! Reads positions from CSV.

use smallmatrix::{Vector, vector};
use std::io::Read;

/// In order of preference, since a field between tabs or semicolons may hold a comma.
const SEPARATORS: [(char, &str); 3] = [('\t', "tabs"), (';', "semicolons"), (',', "commas")];

/// The number of lines above the header, and the separator. Without a header, the first line with one decides.
fn title_and_separator(text: &str) -> (usize, (char, &'static str)) {
    let count = |line: &str, separator: char, test: fn(&str) -> bool| {
        line.split(separator).filter(|field| test(field.trim_matches(['"', ' ', '\u{feff}']))).count()
    };
    let found =
        |line: &str, test: fn(&str) -> bool| SEPARATORS.into_iter().find(|&(mark, _)| count(line, mark, test) >= 2);
    // A title stops at the first row of numbers, so that none is dropped.
    let mut above_numbers =
        text.lines().take_while(|line| found(line, |field| field.parse::<f64>().is_ok()).is_none()).enumerate();
    let header =
        above_numbers.find_map(|(k, line)| Some((k, found(line, |field| ["x", "y", "X", "Y"].contains(&field))?)));
    header.unwrap_or_else(|| (0, text.lines().find_map(|line| found(line, |_| true)).unwrap_or(SEPARATORS[2])))
}

/// The columns are the ones named `x` and `y`, or the only two of a file without a header.
pub fn read(mut file: impl Read) -> Result<Vec<Vector<f64, 2>>, String> {
    let mut text = String::new();
    file.read_to_string(&mut text).map_err(|error| format!("{error}; expected a CSV file in UTF-8"))?;
    let (title, (separator, separators)) = title_and_separator(&text);
    let text = &text[text.split_inclusive('\n').take(title).map(str::len).sum()..];
    let mut format = csv::ReaderBuilder::new();
    let mut reader = format
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .delimiter(separator as u8)
        .from_reader(text.as_bytes());
    let (mut positions, mut header) = (Vec::new(), None);
    for record in reader.records() {
        let record = record.map_err(|error| error.to_string())?;
        if record.iter().all(str::is_empty) {
            continue;
        }
        // The reader's position is before any blank lines that it skipped.
        let (before, after) = text.split_at(record.position().map_or(0, |position| position.byte() as usize));
        let line = 1
            + title
            + before.matches('\n').count()
            + after.chars().take_while(char::is_ascii_whitespace).filter(|&letter| letter == '\n').count();
        let column = |name: &str| record.iter().position(|field| field.eq_ignore_ascii_case(name));
        if let (true, None, Some(x), Some(y)) = (positions.is_empty(), header, column("x"), column("y")) {
            header = Some((x, y, record.len()));
            continue;
        }
        let (x, y, width) = header.unwrap_or((0, 1, 2));
        if record.len() != width {
            return Err(format!(
                "line {line}: expected {width} fields separated by {separators}, found {}",
                record.len()
            ));
        }
        let number = |index: usize| {
            let value = record[index].parse().ok().filter(|value: &f64| value.is_finite());
            value.ok_or_else(|| {
                format!(
                    "line {line}: `{}` is not a number like -12.5, nor part of a header with `x` and `y`",
                    &record[index]
                )
            })
        };
        positions.push(vector![number(x)?, number(y)?]);
    }
    if positions.is_empty() { Err("there are no positions; expected rows of `x,y`".into()) } else { Ok(positions) }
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
        ("Run\nx;y\n1,5;2", 3),
        ("1,2\nx,y\n3,4", 2),
    ] {
        let message = read(text.as_bytes()).unwrap_err();
        assert!(message.starts_with(&format!("line {line}:")), "{message}");
    }
    assert!(read("x,y\n".as_bytes()).unwrap_err().contains("no positions"));
}
