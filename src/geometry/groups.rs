//! Sorts numbered items into groups, by joining two groups at a time.

pub struct Groups {
    /// Each item's way to the one that stands for its group.
    next: Vec<usize>,
}

impl Groups {
    /// Each item starts in a group of its own.
    pub fn new(count: usize) -> Self {
        Self {
            next: (0..count).collect(),
        }
    }

    /// The item that stands for the group of this one.
    pub fn leader(&mut self, mut item: usize) -> usize {
        while self.next[item] != item {
            self.next[item] = self.next[self.next[item]];
            item = self.next[item];
        }
        item
    }

    /// Returns whether the two were in different groups.
    pub fn join(&mut self, one: usize, other: usize) -> bool {
        let [one, other] = [one, other].map(|item| self.leader(item));
        self.next[one] = other;
        one != other
    }
}
