/// Many short lists in one allocation.
pub struct JaggedArray<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> JaggedArray<T> {
    /// `pairs` is called twice, and must pass the same list numbers and items to its argument each
    /// time.
    pub fn gather(count: usize, pairs: impl Fn(&mut Sink<T>)) -> Self {
        let mut sink = Sink {
            cursors: vec![0; count + 2],
            items: Vec::new(),
            counting: true,
        };
        pairs(&mut sink);
        (2..count + 2).for_each(|at| sink.cursors[at] += sink.cursors[at - 1]);
        (sink.items, sink.counting) = (vec![T::default(); sink.cursors[count + 1] as usize], false);
        pairs(&mut sink);
        sink.cursors.pop();
        Self {
            starts: sink.cursors,
            items: sink.items,
        }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// In all the lists together.
    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    /// Where a list lies among all the items.
    #[inline]
    pub fn range(&self, list: usize) -> std::ops::Range<usize> {
        self.starts[list] as usize..self.starts[list + 1] as usize
    }

    #[inline]
    pub fn get(&self, list: usize) -> &[T] {
        &self.items[self.range(list)]
    }

    /// Sorts each list and drops its repeats.
    pub fn into_sets(mut self) -> Self
    where
        T: Ord,
    {
        let mut kept = 0;
        for list in 0..self.len() {
            let (start, end, first) = (
                self.starts[list] as usize,
                self.starts[list + 1] as usize,
                kept,
            );
            self.items[start..end].sort_unstable();
            for at in start..end {
                if kept == first || self.items[kept - 1] != self.items[at] {
                    self.items[kept] = self.items[at];
                    kept += 1;
                }
            }
            self.starts[list] = first as u32;
        }
        self.starts
            .last_mut()
            .into_iter()
            .for_each(|end| *end = kept as u32);
        self.items.truncate(kept);
        self.items.shrink_to_fit();
        self
    }
}

pub struct Sink<T> {
    cursors: Vec<u32>,
    items: Vec<T>,
    counting: bool,
}

impl<T> Sink<T> {
    #[inline]
    pub fn push(&mut self, list: usize, item: T) {
        if self.counting {
            self.cursors[list + 2] += 1;
        } else {
            self.items[self.cursors[list + 1] as usize] = item;
            self.cursors[list + 1] += 1;
        }
    }
}
