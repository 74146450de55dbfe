//! What the conformance cases read and write, for any element.

pub trait MadeOf<T>: Copy {}

impl<T, V: Copy> MadeOf<T> for V {}

pub struct Tape<T> {
    pub input: Vec<T>,
    pub output: Vec<T>,
}

impl<T> Tape<T> {
    pub fn take<V: Copy>(&mut self) -> V {
        let numbers = Vec::from_iter(self.input.drain(..size_of::<V>() / size_of::<T>()));
        // SAFETY: the cases take only what is laid out as an array of `T`.
        unsafe { numbers.as_ptr().cast::<V>().read() }
    }

    pub fn put<V: Copy>(&mut self, value: V) {
        // SAFETY: they also put nothing else.
        self.output.extend(
            (0..size_of::<V>() / size_of::<T>()).map(|k| unsafe { (&raw const value).cast::<T>().add(k).read() }),
        );
    }
}

macro_rules! put {
    ($tape:ident: $($value:expr),* $(,)?) => {{ $(let value = $value; $tape.put(value);)* }};
}
pub(crate) use put;
