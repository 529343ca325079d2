//! The paths of a deployment plan, and what an assignment does to the element at one (PLAN-4 to PLAN-6).

use crate::document::xml::XmlNode;

const MAX_STEPS: usize = 32;
const MAX_CONDITIONS: usize = 8;
/// How many elements all assignments together may look at.
pub(super) const MAX_VISITS: usize = 20_000_000;
/// The one element that a JMS descriptor repeats to make a list of values.
const LIST: &str = "destination-key";

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub(super) enum Operation {
    Add,
    Replace,
    Remove,
}

pub(super) struct Step<'a> {
    pub tag: &'a str,
    /// Keys with their values.
    pub conditions: Vec<(&'a str, &'a str)>,
}

/// Never empty, and without the root element.
pub(super) struct Path<'a>(pub Vec<Step<'a>>);

pub(super) enum Miss {
    NoMatch,
    /// PLAN-6.
    ChangesResources,
}

/// Splits at a mark that stands outside quotes.
fn split_unquoted<'a>(text: &'a str, marks: &'static [char]) -> impl Iterator<Item = &'a str> {
    let mut quote = None;
    text.split(move |letter| {
        match quote {
            Some(open) if open == letter => quote = None,
            None if matches!(letter, '"' | '\'') => quote = Some(letter),
            _ => {}
        }
        quote.is_none() && marks.contains(&letter)
    })
}

fn unquoted(text: &str) -> Option<&str> {
    let text = text.trim();
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

/// PLAN-2: a comma list of quoted items, or else one value as it stands.
pub(super) fn items(value: &str) -> Vec<&str> {
    let items = split_unquoted(value, &[',']).map(|item| item.trim().strip_prefix('"')?.strip_suffix('"'));
    items.collect::<Option<_>>().unwrap_or(vec![value])
}

impl<'a> Path<'a> {
    pub fn parse(text: &'a str, root: &str) -> Option<Self> {
        let mut steps = Vec::<Step>::new();
        for part in split_unquoted(text, &['/', '[']).map(str::trim).filter(|part| !part.is_empty()) {
            let Some(conditions) = part.strip_suffix(']') else {
                let tag =
                    part.rsplit(':').next().filter(|tag| tag.chars().all(|it| it.is_alphanumeric() || it == '-'))?;
                steps.push(Step { tag, conditions: Vec::new() });
                continue;
            };
            for condition in split_unquoted(conditions, &[',']) {
                let (key, value) = condition.split_once('=')?;
                steps.last_mut()?.conditions.push((key.trim().trim_start_matches('@'), unquoted(value)?));
            }
        }
        if steps.first()?.tag == root {
            steps.remove(0);
        }
        let is_short = steps.len() <= MAX_STEPS && steps.iter().all(|step| step.conditions.len() <= MAX_CONDITIONS);
        (is_short && !steps.is_empty()).then_some(Self(steps))
    }

    pub fn last(&self) -> &Step<'a> {
        &self.0[self.0.len() - 1]
    }

    /// The value that some step wants of this key.
    pub fn wanted(&self, key: &str) -> Option<&'a str> {
        self.0.iter().flat_map(|step| &step.conditions).find(|(own, _)| *own == key).map(|&(_, value)| value)
    }

    /// Gives the values at the path, before and after. On a miss nothing has changed.
    pub fn apply(
        &self,
        root: &mut XmlNode,
        operation: Operation,
        value: &str,
        visits: &mut usize,
    ) -> Result<[Vec<String>; 2], Miss> {
        let (is_jms, last) = (root.tag == "weblogic-jms", self.last());
        let is_resource = |step: &Step| is_jms && step.conditions.iter().any(|(key, _)| *key == "name");
        let (mut node, above) = (root, &self.0[..self.0.len() - 1]);
        if is_resource(last) || (is_jms && (above.is_empty() || last.tag == "name")) {
            return Err(Miss::ChangesResources);
        }
        for (index, step) in above.iter().enumerate() {
            let found = node.children.iter().position(|child| step.matches(child, visits));
            if found.is_none() && operation != Operation::Add {
                return Err(Miss::NoMatch);
            } else if found.is_none() && ((is_jms && index == 0) || above[index..].iter().any(is_resource)) {
                return Err(Miss::ChangesResources);
            }
            let index = found.unwrap_or_else(|| {
                node.children.push(step.create("", node));
                node.children.len() - 1
            });
            node = &mut node.children[index];
        }
        let values = |node: &XmlNode, visits: &mut usize| -> Vec<String> {
            node.children
                .iter()
                .filter(|child| last.matches(child, visits))
                .map(|it| it.text.trim().to_owned())
                .collect()
        };
        let before = values(node, visits);
        if before.is_empty() && operation != Operation::Add {
            return Err(Miss::NoMatch);
        }
        let items = if operation == Operation::Remove { Vec::new() } else { items(value) };
        *visits += items.len();
        let appends = operation == Operation::Add && (last.tag == LIST || items.len() > 1);
        if !appends {
            node.children.retain(|child| !last.matches(child, visits));
        }
        for item in items {
            node.children.push(last.create(item, node));
        }
        Ok([before, values(node, visits)])
    }
}

impl Step<'_> {
    fn matches(&self, element: &XmlNode, visits: &mut usize) -> bool {
        *visits += 1;
        element.tag.eq_ignore_ascii_case(self.tag)
            && self.conditions.iter().all(|&(key, wanted)| {
                *visits += element.children.len();
                // In a JMS descriptor, `name` is an attribute.
                let own = element.value(key).or(element.name.as_deref().filter(|_| key.ends_with("name")));
                own.is_some_and(|own| {
                    own == wanted || (key.ends_with("property-name") && own.eq_ignore_ascii_case(wanted))
                })
            })
    }

    /// It has the place of its parent, being in no file.
    fn create(&self, text: &str, parent: &XmlNode) -> XmlNode {
        let children = self.conditions.iter().map(|(key, value)| XmlNode::new(key, value, parent.place)).collect();
        XmlNode { children, ..XmlNode::new(self.tag, text, parent.place) }
    }
}
