//! Every view of one start of the host, against which replays are checked.

use std::rc::Rc;

use crate::game::View;
use crate::protocol::{Tick, view_hash};

/// Few views are ever replayed, so they are hashed only when asked for, or to save memory once they are this old.
const KEPT_WHOLE: usize = 2_048;

#[derive(Default)]
pub(super) struct PastViews(Vec<(Tick, PastView)>);

enum PastView {
    Whole(Rc<dyn AsRef<View>>),
    Hashed(u64),
}

impl PastView {
    fn hash(&self) -> u64 {
        match self {
            Self::Whole(view) => view_hash((**view).as_ref()),
            Self::Hashed(hash) => *hash,
        }
    }
}

impl PastViews {
    pub fn push(&mut self, tick: Tick, view: Rc<dyn AsRef<View>>) {
        self.0.push((tick, PastView::Whole(view)));
        if let Some((_, old)) = self.0.iter_mut().nth_back(KEPT_WHOLE) {
            *old = PastView::Hashed(old.hash());
        }
    }

    pub fn hash_at(&self, tick: Tick) -> Option<u64> {
        self.0.binary_search_by_key(&tick, |(tick, _)| *tick).ok().map(|place| self.0[place].1.hash())
    }
}
