//! Lists that hold each item once, in the order in which they came.

/// Adds those of `items` that `list` did not have before.
pub fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    let new = Vec::from_iter(items.into_iter().filter(|item| !list.contains(item)));
    list.extend(new);
}
