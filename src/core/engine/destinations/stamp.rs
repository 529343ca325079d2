//! The fields of a message's content that the provider sets.

use std::rc::Rc;

use crate::jms::{Content, USER_ID_PROPERTY};

/// It remembers the last result, so that equal messages go on sharing one content.
#[derive(Clone, Default)]
pub struct ContentStamp(Option<(Rc<Content>, Rc<Content>)>);

impl ContentStamp {
    #[inline(always)]
    pub fn apply(&mut self, content: &mut Rc<Content>, unit: Option<&Rc<str>>, user: Option<&Rc<str>>) {
        let is_bare = content.unit_of_order.is_none() && content.user_id.is_none() && content.properties.is_empty();
        if !(is_bare && unit.is_none() && user.is_none()) {
            self.set(content, unit, user);
        }
    }

    fn set(&mut self, content: &mut Rc<Content>, unit: Option<&Rc<str>>, user: Option<&Rc<str>>) {
        // PROD-10: a JMSXUserID that the application set is ignored.
        let has_them = |content: &Content| {
            content.unit_of_order.as_ref() == unit
                && content.user_id.as_ref() == user
                && (content.properties.is_empty() || content.properties.get(USER_ID_PROPERTY).is_none())
        };
        if has_them(content) {
            return;
        }
        match &self.0 {
            Some((plain, stamped)) if Rc::ptr_eq(plain, content) && has_them(stamped) => *content = stamped.clone(),
            _ => {
                let mut stamped =
                    Content { unit_of_order: unit.cloned(), user_id: user.cloned(), ..Content::clone(content) };
                stamped.properties.remove(USER_ID_PROPERTY);
                let plain = std::mem::replace(content, Rc::new(stamped));
                self.0 = Some((plain, content.clone()));
            }
        }
    }
}
