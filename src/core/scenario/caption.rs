//! What a presenter says at a moment of the run.

use crate::domain::{Kind, Model, ResourceKey};

pub const MAX_CAPTIONS: usize = 200;
pub const MAX_CAPTION_CHARS: usize = 400;

#[derive(Clone, Debug, PartialEq)]
pub struct Caption {
    pub at_ms: u64,
    pub text: String,
    /// The kind and name of what it speaks of.
    pub focus: Option<(Kind, String)>,
}

impl Caption {
    /// None if the model has no such resource.
    pub fn subject<'a>(&self, model: &'a Model) -> Option<&'a ResourceKey> {
        let (kind, name) = self.focus.as_ref()?;
        model.of_kind(*kind).map(|resource| &resource.key).find(|key| *key.name == **name)
    }
}
