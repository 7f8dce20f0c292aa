//! Disjoint sets of small numbers, also known as union-find.

/// Each number points towards the lowest one of its set, which is the set's *root*.
#[derive(Clone)]
pub struct DisjointSets(Vec<u32>);

impl DisjointSets {
    /// The numbers below `count`, each in a set of its own.
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    #[inline]
    pub fn root(&mut self, mut number: u32) -> u32 {
        while self.0[number as usize] != number {
            let further = self.0[self.0[number as usize] as usize];
            self.0[number as usize] = further;
            number = further;
        }
        number
    }

    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// The root of each set, from the lowest.
    pub fn roots(&self) -> impl Iterator<Item = u32> {
        (0..self.0.len() as u32).filter(|&number| self.0[number as usize] == number)
    }

    /// Hands `visit` the `things` of each set, in their order. There is one thing for each number.
    pub fn visit_sets<T: Copy>(mut self, things: &[T], mut visit: impl FnMut(&[T])) {
        let mut order: Vec<(u32, u32)> =
            (0..things.len() as u32).map(|number| (self.root(number), number)).collect();
        order.sort_unstable();
        let mut members = Vec::new();
        for set in order.chunk_by(|a, b| a.0 == b.0) {
            members.clear();
            members.extend(set.iter().map(|&(_, number)| things[number as usize]));
            visit(&members);
        }
    }
}
