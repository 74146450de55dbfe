//! The types of untyped numbers that change in a loop. As in Rust a later use tells them, so the formula is evaluated again.

use crate::model::IntegerType;
use std::cell::RefCell;
use std::collections::HashMap;

/// `None` stands for a real number.
#[derive(Default)]
pub struct Hints {
    known: RefCell<HashMap<usize, Option<IntegerType>>>,
    new: RefCell<HashMap<usize, Option<IntegerType>>>,
}

impl Hints {
    pub fn type_of(&self, number: usize) -> Option<IntegerType> {
        self.known.borrow().get(&number).copied().unwrap_or(Some(IntegerType::Open(number)))
    }

    /// Returns whether that is news.
    pub fn tell(&self, number: usize, ty: Option<IntegerType>) -> bool {
        let is_news = !self.known.borrow().contains_key(&number);
        if is_news {
            self.new.borrow_mut().entry(number).or_insert(ty);
        }
        is_news
    }

    pub fn until_settled<O>(&self, mut evaluate: impl FnMut() -> O) -> O {
        loop {
            let (outcome, new) = (evaluate(), self.new.take());
            if new.is_empty() {
                return outcome;
            }
            self.known.borrow_mut().extend(new);
        }
    }
}
