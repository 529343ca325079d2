//! The controls that every part of the page shares. Their looks are in `static/css/base.css`.

mod attribute_field;
mod button;
mod dialog;
mod entries;
mod field;
mod icon;
mod menu;
mod names;
mod note;
mod select;
mod selector_field;
mod size;
mod speed;
mod tabs;
mod text_box;

pub(crate) use attribute_field::AttributeField;
pub(crate) use button::{Button, IconButton, Look};
pub(crate) use dialog::{Dialog, confirm_buttons};
pub(crate) use field::{Field, finding_note, use_id};
pub(crate) use icon::{Glyph, Icon};
pub(crate) use jms_sandbox_web::numbers::{counted, grouped, seconds};
pub(crate) use menu::{Menu, MenuItem};
pub(crate) use names::{destination_choices, factory_choices, resource_choices};
pub(crate) use note::{Badge, Note, Tone, rule_tag};
pub(crate) use select::{Checklist, Choice, Select, Switch, tick_box};
pub(crate) use selector_field::SelectorField;
pub(crate) use size::use_size;
pub(crate) use speed::speed_select;
pub(crate) use tabs::Tabs;
pub(crate) use text_box::{TextBox, typed};
