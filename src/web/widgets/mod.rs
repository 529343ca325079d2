//! The controls that every part of the page shares. Their looks are in `static/css/base.css`.

mod button;
mod dialog;
mod icon;
mod menu;
mod note;
mod tabs;

pub(crate) use button::{Button, IconButton, Look};
pub(crate) use dialog::Dialog;
pub(crate) use icon::{Glyph, Icon};
pub(crate) use menu::{Menu, MenuItem};
pub(crate) use note::{Badge, Note, Tone, rule_tag};
pub(crate) use tabs::Tabs;
