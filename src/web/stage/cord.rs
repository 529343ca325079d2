//! The line that follows a drag from a client, and the destination that it is dropped on.

use wasm_bindgen::JsCast;
use web_sys::{Element, PointerEvent};

use super::layout::Point;
use jms_sandbox_core::domain::{Kind, ResourceKey};

/// A client, and the name of a member of the destination that it is to use.
pub(super) type Connection = (ResourceKey, String);

/// It leaves no trace when it is dropped.
pub(super) struct Cord {
    client: ResourceKey,
    from: Point,
    line: Element,
    target: Option<Element>,
}

impl Cord {
    /// None unless the press is on a client.
    pub fn from_press(event: &PointerEvent, frame: &Element, from: Point) -> Option<Self> {
        let card = event.target()?.unchecked_ref::<Element>().closest("[data-client]").ok()??;
        let client =
            ResourceKey::new(Kind::from_key(&card.get_attribute("data-kind")?)?, &card.get_attribute("data-client")?);
        Some(Self { client, from, line: frame.query_selector(".cord > path").ok()??, target: None })
    }

    pub fn pull(&mut self, event: &PointerEvent, to: Point) {
        self.line.set_attribute("d", &format!("M{} {}L{} {}", self.from.x, self.from.y, to.x, to.y)).ok();
        let under = gloo::utils::document().element_from_point(event.client_x() as f32, event.client_y() as f32);
        self.aim_at(under.and_then(|under| under.closest("[data-member]").ok()?));
    }

    fn aim_at(&mut self, target: Option<Element>) {
        for (member, is_aimed_at) in [(&self.target, false), (&target, true)] {
            member.iter().for_each(|member| drop(member.toggle_attribute_with_force("data-aimed-at", is_aimed_at)));
        }
        self.target = target;
    }

    pub fn connection(&self) -> Option<Connection> {
        Some((self.client.clone(), self.target.as_ref()?.get_attribute("data-member")?))
    }
}

impl Drop for Cord {
    fn drop(&mut self) {
        self.line.remove_attribute("d").ok();
        self.aim_at(None);
    }
}
