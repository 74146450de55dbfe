//! The text in which one expansion hands its results to another: words, separated by spaces.

use std::fmt::Write;
use std::rc::Rc;

pub type Reader<'a> = std::str::SplitAsciiWhitespace<'a>;

pub trait Words: Sized {
    fn write(&self, text: &mut String);
    fn read(reader: &mut Reader) -> Option<Self>;

    fn to_words(&self) -> String {
        let mut text = String::new();
        self.write(&mut text);
        text
    }
}

/// Implements [`Words`]. A struct's fields after `;` are not written, and neither are the variants that an enum omits.
macro_rules! words {
    (struct $type:ident { $($field:ident),* $(; $lost:ident)? }) => {
        $crate::graph::words!([] $type, |value, text| { $(value.$field.write(text);)* }, |reader| Self { $($field: Words::read(reader)?,)* $($lost: None)? });
    };
    (enum $type:ident { $($variant:ident $(($($field:ident),*))?),* } $(else $other:expr)?) => {
        const _: () = {
            enum Tag { $($variant),* }
            $crate::graph::words!([] $type, |value, text| match value {
                $(Self::$variant $(($($field),*))? => { (Tag::$variant as usize).write(text); $($($field.write(text);)*)? })*
                $(_ => $other.write(text),)?
            }, |reader| match usize::read(reader)? {
                $(tag if tag == Tag::$variant as usize => Self::$variant $(($({ let $field = Words::read(reader)?; $field }),*))?,)*
                _ => return None,
            });
        };
    };
    ([$($part:ident),*] $type:ty, |$value:ident, $text:ident| $write:expr, |$reader:ident| $read:expr) => {
        impl<$($part: Words),*> Words for $type {
            fn write(&self, $text: &mut String) {
                let $value = self;
                $write
            }

            fn read($reader: &mut $crate::graph::Reader) -> Option<Self> {
                Some($read)
            }
        }
    };
    ($($number:ty),*) => { $(words!([] $number, |number, text| _ = write!(text, "{number} "), |reader| reader.next()?.parse().ok()?);)* };
}
pub(crate) use words;

words!(usize, u32, u64, i64);
words!([] bool, |truth, text| usize::from(*truth).write(text), |reader| usize::read(reader)? == 1);
// Our strings are names and types, which need no spaces. The mark keeps an empty one a word.
words!([] String, |word, text| _ = write!(text, "_{} ", word.replace(char::is_whitespace, "")), |reader| reader.next()?.get(1..)?.into());
words!([A] Rc<A>, |shared, text| A::write(shared, text), |reader| Rc::new(A::read(reader)?));
words! { [A, B] (A, B), |pair, text| { pair.0.write(text); pair.1.write(text) }, |reader| (A::read(reader)?, B::read(reader)?) }
words!([A] Option<A>, |option, text| write_list(option.as_slice(), text), |reader| Vec::read(reader)?.pop());
words!([A] Vec<A>, |items, text| write_list(items, text), |reader| (0..usize::read(reader)?).map(|_| A::read(reader)).collect::<Option<_>>()?);

fn write_list(items: &[impl Words], text: &mut String) {
    items.len().write(text);
    items.iter().for_each(|item| item.write(text));
}
