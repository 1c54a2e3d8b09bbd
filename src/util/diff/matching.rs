//! Algorithms that pair the elements of two lists, given their fingerprints and a test for a match.

use std::collections::VecDeque;
use std::ops::Range;

use crate::hash::HashMap;
use crate::stack;

/// Pairs of indexes into the left and the right list. `None` stands for a missing partner.
pub(in crate::util) type Pairs = Vec<(Option<usize>, Option<usize>)>;

/// The fingerprints of the left and of the right elements.
type Fingerprints = [Vec<u64>; 2];

/// Tests whether the left element at one index matches the right element at another.
type Test<'t> = &'t mut dyn FnMut(usize, usize) -> bool;

/// Pairs as many elements as possible, in any order. The result has every left element, and then
/// the unpaired right ones.
pub(super) fn pair(fingerprints: &Fingerprints, is_transitive: bool, matches: Test<'_>) -> Pairs {
    let [left, right] = fingerprints.each_ref().map(|fingerprints| 0..fingerprints.len());
    let mut owners = claim_first_match(fingerprints, left.clone(), right.clone(), matches);
    let partners_by = |owners: &[Option<usize>]| {
        let mut partners = vec![None; left.len()];
        for (theirs, ours) in owners.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
            partners[ours] = Some(theirs);
        }
        partners
    };
    // With a tolerance, a greedy match may take the only possible partner of another element.
    if !is_transitive {
        let candidates = by_print(&fingerprints[1], right.clone());
        let partners = partners_by(&owners);
        let mut search =
            Search { fingerprints, candidates: &candidates, matches, tried: Vec::new() };
        search.tried.resize(right.len(), false);
        for ours in left.clone().filter(|&ours| partners[ours].is_none()) {
            if search.find_partner(ours, &mut owners) {
                search.tried.fill(false);
            }
        }
    }
    let added = right.filter(|&theirs| owners[theirs].is_none()).map(|theirs| (None, Some(theirs)));
    left.clone().map(Some).zip(partners_by(&owners)).chain(added).collect()
}

/// The indexes in `range`, grouped by their fingerprints.
fn by_print(fingerprints: &[u64], range: Range<usize>) -> HashMap<u64, VecDeque<usize>> {
    let mut buckets = HashMap::<_, VecDeque<_>>::default();
    range.for_each(|index| buckets.entry(fingerprints[index]).or_default().push_back(index));
    buckets
}

/// Pairs each left element greedily with the first free right one that matches. Gives the left
/// partner of each right element.
fn claim_first_match(
    fingerprints: &Fingerprints,
    left: Range<usize>,
    right: Range<usize>,
    matches: Test<'_>,
) -> Vec<Option<usize>> {
    let mut free = by_print(&fingerprints[1], right);
    let mut owners = vec![None; fingerprints[1].len()];
    for ours in left {
        if let Some(candidates) = free.get_mut(&fingerprints[0][ours])
            && let Some(position) = candidates.iter().position(|&theirs| matches(ours, theirs))
            && let Some(theirs) = candidates.remove(position)
        {
            owners[theirs] = Some(ours);
        }
    }
    owners
}

/// The search for an augmenting path, which pairs one more element by moving others to new
/// partners.
struct Search<'a, 't> {
    fingerprints: &'a Fingerprints,
    candidates: &'a HashMap<u64, VecDeque<usize>>,
    matches: Test<'t>,
    tried: Vec<bool>,
}

impl Search<'_, '_> {
    fn find_partner(&mut self, ours: usize, owners: &mut [Option<usize>]) -> bool {
        for &theirs in self.candidates.get(&self.fingerprints[0][ours]).into_iter().flatten() {
            if self.tried[theirs] || !(self.matches)(ours, theirs) {
                continue;
            }
            self.tried[theirs] = true;
            let owner = owners[theirs];
            if owner.is_none_or(|owner| stack::descend(|| self.find_partner(owner, owners))) {
                owners[theirs] = Some(ours);
                return true;
            }
        }
        false
    }
}

/// Lines up matching elements in order, as diff(1) does. Gives the elements between the matches,
/// paired by position.
pub(in crate::util) fn align(fingerprints: &Fingerprints, matches: Test<'_>) -> Pairs {
    let (left_len, right_len) = (fingerprints[0].len(), fingerprints[1].len());
    let shorter = left_len.min(right_len);
    let mut same = |ours: usize, theirs: usize| {
        fingerprints[0][ours] == fingerprints[1][theirs] && matches(ours, theirs)
    };
    let head = (0..shorter).take_while(|&index| same(index, index)).count();
    let tail = (1..=shorter - head).take_while(|&back| same(left_len - back, right_len - back));
    let tail = tail.count();
    let end = (left_len - tail, right_len - tail);
    let owners = claim_first_match(fingerprints, head..end.0, head..end.1, matches);
    let claimed = owners.into_iter().enumerate().filter_map(|(theirs, ours)| Some((ours?, theirs)));
    let mut next = (head, head);
    let mut pairs = Pairs::new();
    for anchor in longest_rising(claimed.collect()).into_iter().chain([end]) {
        let (mut left, mut right) = (next.0..anchor.0, next.1..anchor.1);
        let between = std::iter::repeat_with(|| (left.next(), right.next()));
        pairs.extend(between.take_while(|&pair| pair != (None, None)));
        next = (anchor.0 + 1, anchor.1 + 1);
    }
    pairs
}

/// The longest subsequence of `pairs` whose left indexes increase. Their right indexes must
/// already.
fn longest_rising(pairs: Vec<(usize, usize)>) -> Vec<(usize, usize)> {
    // `ends[n]` is the last pair of the subsequence of length `n + 1` that ends lowest.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (position, pair) in pairs.iter().enumerate() {
        let len = ends.partition_point(|&end| pairs[end].0 < pair.0);
        previous.push(len.checked_sub(1).map(|shorter| ends[shorter]));
        if len == ends.len() { ends.push(position) } else { ends[len] = position }
    }
    let backwards = std::iter::successors(ends.last().copied(), |&position| previous[position]);
    let mut selection: Vec<_> = backwards.map(|position| pairs[position]).collect();
    selection.reverse();
    selection
}

/// Looks for the left list as a subsequence of the right one. Gives the left elements that are
/// missing.
pub(super) fn embed(fingerprints: &Fingerprints, matches: Test<'_>) -> Pairs {
    let candidates = by_print(&fingerprints[1], 0..fingerprints[1].len());
    let mut next = 0;
    let is_missing = |&ours: &usize| {
        let found = candidates.get(&fingerprints[0][ours]).and_then(|candidates| {
            let later = candidates.range(candidates.partition_point(|&theirs| theirs < next)..);
            later.copied().find(|&theirs| matches(ours, theirs))
        });
        found.inspect(|theirs| next = theirs + 1).is_none()
    };
    (0..fingerprints[0].len()).filter(is_missing).map(|ours| (Some(ours), None)).collect()
}
