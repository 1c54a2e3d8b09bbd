//! Data of ours that stock rust-protobuf wants to see as a type of its own.
//!
//! Stock reflection takes only a `HashMap`, and stock unknown-field calls only `UnknownFields`.
//! Neither can hold all that we do, so the stock form is made when it is first asked for, and edits
//! to it are folded back when ours is next used. A program that never asks pays for an empty cell.

use std::sync::OnceLock;

/// The way between our form of some data and its stock form `S`.
pub(crate) trait Mirror<S> {
    fn to_stock(&self) -> S;

    /// The contents of `edited`, with what only `self` knows (order, groups) carried over.
    fn updated_from(&self, edited: &S) -> Self;
}

pub(crate) struct Mirrored<T, S> {
    ours: T,
    image: OnceLock<Box<Image<T, S>>>,
}

struct Image<T, S> {
    stock: S,
    /// There once `stock` has been lent mutably, which makes it the truth.
    edit: Option<Edit<T, S>>,
}

struct Edit<T, S> {
    /// [`Mirror::updated_from`], kept here so that reading needs none of its bounds.
    update: fn(&T, &S) -> T,
    updated: OnceLock<T>,
}

impl<T, S> Mirrored<T, S> {
    pub(crate) const fn new(ours: T) -> Self {
        Self { ours, image: OnceLock::new() }
    }

    #[inline]
    pub(crate) fn get(&self) -> &T {
        match self.image.get().map(|image| &**image) {
            Some(Image { stock, edit: Some(edit) }) => {
                edit.updated.get_or_init(|| (edit.update)(&self.ours, stock))
            }
            _ => &self.ours,
        }
    }

    #[inline]
    pub(crate) fn get_mut(&mut self) -> &mut T {
        if self.image.get().is_some() {
            self.drop_image();
        }
        &mut self.ours
    }

    #[cold]
    fn drop_image(&mut self) {
        if let Some(Image { stock, edit: Some(edit) }) = self.image.take().map(|image| *image) {
            let updated = edit.updated.into_inner();
            self.ours = updated.unwrap_or_else(|| (edit.update)(&self.ours, &stock));
        }
    }
}

impl<T: Mirror<S>, S> Mirrored<T, S> {
    fn new_image(&self) -> Box<Image<T, S>> {
        Box::new(Image { stock: self.ours.to_stock(), edit: None })
    }

    pub(crate) fn stock(&self) -> &S {
        &self.image.get_or_init(|| self.new_image()).stock
    }

    pub(crate) fn stock_mut(&mut self) -> &mut S {
        let mut image = self.image.take().unwrap_or_else(|| self.new_image());
        image.edit = Some(Edit { update: T::updated_from, updated: OnceLock::new() });
        self.image = OnceLock::from(image);
        &mut self.image.get_mut().expect("the image was just put there").stock
    }
}

impl<T: Default, S> Default for Mirrored<T, S> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Clone, S> Clone for Mirrored<T, S> {
    fn clone(&self) -> Self {
        Self::new(self.get().clone())
    }
}
