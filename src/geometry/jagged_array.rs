//! Many short lists in one allocation, as in a compressed sparse row matrix.

/// List `n` is `items[starts[n]..starts[n + 1]]`.
pub struct JaggedArray<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> JaggedArray<T> {
    /// Builds `count` lists. `pairs` is called twice, to count and then to fill, and must push the
    /// same list numbers and items each time.
    pub fn gather(count: usize, pairs: impl Fn(&mut Sink<T>)) -> Self {
        let mut sink = Sink {
            cursors: vec![0; count + 2],
            items: Vec::new(),
            counting: true,
        };
        pairs(&mut sink);
        for at in 2..count + 2 {
            sink.cursors[at] += sink.cursors[at - 1];
        }
        sink.items = vec![T::default(); sink.cursors[count + 1] as usize];
        sink.counting = false;
        pairs(&mut sink);
        sink.cursors.pop();
        Self {
            starts: sink.cursors,
            items: sink.items,
        }
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of items in all the lists together.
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
            let range = self.range(list);
            let first = kept;
            self.items[range.clone()].sort_unstable();
            for at in range {
                if kept == first || self.items[kept - 1] != self.items[at] {
                    self.items[kept] = self.items[at];
                    kept += 1;
                }
            }
            self.starts[list] = first as u32;
        }
        if let Some(end) = self.starts.last_mut() {
            *end = kept as u32;
        }
        self.items.truncate(kept);
        self.items.shrink_to_fit();
        self
    }
}

/// Takes the items of a [`JaggedArray`] while it is built.
pub struct Sink<T> {
    /// The first pass counts list `n` at `n + 2`. A running sum then leaves its start at `n + 1`,
    /// and the second pass advances that to its end, which is where the next list starts.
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
