//! A digest of where an item's numbers lie, which the host and the GPU must agree on.

/// It covers the fields' names, types, offsets and sizes.
#[derive(Clone, Copy, Debug)]
pub struct Fingerprint {
    hash: u64,
    holds_pointers: bool,
}

impl Fingerprint {
    /// Starts from a hash of a type's text.
    #[must_use]
    pub const fn new(hash: u64) -> Self {
        Self { hash, holds_pointers: false }
    }

    /// Adds an offset, a size or a length.
    #[must_use]
    pub const fn and(self, number: usize) -> Self {
        self.and_part(Self::new(number as u64))
    }

    /// Adds an item inside this one.
    #[must_use]
    pub const fn and_part(self, part: Self) -> Self {
        let hash = (self.hash.rotate_left(23) ^ part.hash).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self { hash, holds_pointers: self.holds_pointers || part.holds_pointers }
    }

    /// Adds a field whose type is written with a reference or a pointer, and takes this many bytes.
    #[must_use]
    pub const fn and_pointer(self, size: usize) -> Self {
        self.and_part(Self { hash: size as u64, holds_pointers: size > 0 })
    }

    /// The digest as a number.
    #[must_use]
    pub const fn hash(self) -> u64 {
        self.hash
    }

    /// The same for an item that is about to be launched, in `const`.
    #[must_use]
    pub const fn for_launch(self) -> u64 {
        assert!(!self.holds_pointers, "an item that holds a reference or a pointer cannot go to a GPU; store an index");
        self.hash
    }
}
