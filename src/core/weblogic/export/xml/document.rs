//! One XML file, and how an edit of a bean changes its elements.

use std::collections::BTreeSet;

use serde_json::Value;

use super::element::{Element, XmlStyle};
use super::order::rank;
use crate::domain::catalog::weblogic::xml_name;
use crate::domain::catalog::{destination, environment as env};
use crate::weblogic::export::beans::{
    BeanAction, BeanEdit, BeanId, BeanSetting, JNDI_PROPERTY, SERVER_TEMPLATE, option,
};

const ROOTS: [&str; 2] = ["domain", "weblogic-jms"];
/// What the size of a dynamic cluster was called before 12.2.1.
const OLD_SIZE: &str = "maximum-dynamic-server-count";

pub(super) struct XmlFile {
    pub path: String,
    content: Element,
    editor: ElementEditor,
}

struct ElementEditor {
    style: XmlStyle,
    /// The elements that were put beside one whose place in the schema is not known.
    guesses: BTreeSet<String>,
}

impl XmlFile {
    pub fn parse(path: String, text: &str, is_unicode: bool) -> Option<Self> {
        let mut content = Element::parse(text)?;
        let style = XmlStyle::of(text, root(&mut content), is_unicode);
        Some(Self { path, content, editor: ElementEditor { style, guesses: BTreeSet::new() } })
    }

    pub fn new(path: String, empty: &str) -> Self {
        Self::parse(path, empty, true).expect("an empty file is well-formed")
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        self.content.write(&mut text);
        text
    }

    pub fn guesses(&self) -> impl Iterator<Item = &String> {
        self.editor.guesses.iter()
    }

    /// Each module's `descriptor-file-name`, in a config.xml.
    pub fn descriptor_paths(&mut self) -> Vec<String> {
        let named = root(&mut self.content).children.iter().filter_map(|bean| bean.child("descriptor-file-name"));
        named.map(|path| path.text().replace('\\', "/")).collect()
    }

    /// Gives the bean of this edit another name. None if it is not in this file.
    pub fn rename(&mut self, edit: &BeanEdit, new_name: &str) -> Option<()> {
        let (BeanId { folder, name }, (parent, _)) = (edit.bean(), parent_of(&mut self.content, edit)?);
        let tag = xml_name(folder);
        parent.children.iter_mut().rfind(|child| child.is(&tag, name))?.rename(new_name, &self.editor.style)
    }

    /// None if a bean on its path is not in this file.
    pub fn apply(&mut self, edit: &BeanEdit) -> Option<()> {
        let (is_descriptor, editor) = (edit.descriptor().is_some(), &mut self.editor);
        let inherited = inherited_arguments(root(&mut self.content), edit);
        let (BeanId { folder, name }, (parent, parent_tag)) = (edit.bean(), parent_of(&mut self.content, edit)?);
        let tag = xml_name(folder);
        let find = || parent.children.iter().rposition(|child| child.is(&tag, name));
        let found = match edit.action {
            // Only a server template can be there without being in the baseline.
            BeanAction::Create | BeanAction::Ensure => (*folder == SERVER_TEMPLATE).then(find).flatten(),
            BeanAction::Update => Some(find()?),
            BeanAction::Destroy => return find().map(|_| parent.remove(|child| child.is(&tag, name))),
        };
        let bean = match found {
            Some(at) => &mut parent.children[at],
            None => {
                let attribute = (is_descriptor && *folder != JNDI_PROPERTY).then_some(&**name);
                let at = editor.place(parent, &parent_tag, &tag);
                let bean = parent.insert(at, &tag, attribute, &editor.style);
                if !is_descriptor {
                    bean.insert(0, "name", None, &editor.style).set_text(name, &editor.style);
                }
                bean
            }
        };
        edit.settings.iter().for_each(|setting| editor.setting(bean, setting, inherited.as_deref()));
        Some(())
    }
}

/// Elements cut out of a file have no root but the document.
fn root(document: &mut Element) -> &mut Element {
    let has_root = document.children.first().is_some_and(|first| ROOTS.contains(&first.tag()));
    if has_root { &mut document.children[0] } else { document }
}

/// The element that holds the bean of an edit, and its tag.
fn parent_of<'a>(document: &'a mut Element, edit: &BeanEdit) -> Option<(&'a mut Element, String)> {
    let depth = usize::from(edit.descriptor().is_some());
    let (mut parent, mut tag) = (root(document), ROOTS[depth].to_owned());
    for holder in &edit.path[depth..edit.path.len() - 1] {
        tag = xml_name(holder.folder);
        parent = parent.children.iter_mut().rfind(|child| child.is(&tag, &holder.name))?;
    }
    Some((parent, tag))
}

/// A server's own arguments replace its template's, so they must start from those.
fn inherited_arguments(domain: &Element, edit: &BeanEdit) -> Option<String> {
    edit.settings.iter().find(|setting| edit.action == BeanAction::Update && setting.is(&env::SYSTEM_PROPERTIES))?;
    let bean = |tag: &str, name: &str| domain.children.iter().rfind(|child| child.is(tag, name));
    let template = bean(&xml_name(edit.bean().folder), &edit.bean().name)?.child("server-template")?.text();
    Some(bean("server-template", template)?.child("server-start")?.child("arguments")?.tail.clone())
}

impl ElementEditor {
    /// Right after the last sibling that is known to come before it.
    fn place(&mut self, parent: &Element, parent_tag: &str, tag: &str) -> usize {
        let own = rank(parent_tag, tag).unwrap_or(usize::MAX);
        let precedes = |sibling: &Element| rank(parent_tag, sibling.tag()).is_some_and(|other| other <= own);
        let at = parent.children.iter().rposition(precedes).map_or(0, |before| before + 1);
        let follows_its_like = parent.children[..at].last().is_some_and(|before| before.tag() == tag);
        if !follows_its_like && parent.children.get(at).is_some_and(|next| rank(parent_tag, next.tag()).is_none()) {
            self.guesses.insert(format!("<{tag}> in <{parent_tag}>"));
        }
        at
    }

    fn add<'a>(&mut self, parent: &'a mut Element, tag: &str) -> &'a mut Element {
        let at = self.place(parent, parent.tag(), tag);
        parent.insert(at, tag, None, &self.style)
    }

    fn child<'a>(&mut self, parent: &'a mut Element, tag: &str) -> &'a mut Element {
        match parent.children.iter().rposition(|child| child.tag() == tag) {
            Some(at) => &mut parent.children[at],
            None => self.add(parent, tag),
        }
    }

    fn setting(&mut self, bean: &mut Element, setting: &BeanSetting, inherited_arguments: Option<&str>) {
        let (tag, group) = (xml_name(setting.singular), setting.group.map(xml_name));
        let had_content = |group: &str| bean.child(group).is_none_or(|group| !group.is_blank());
        let may_go = group.as_deref().filter(|group| had_content(group));
        let holder = match &group {
            Some(group) => self.child(bean, group),
            None => &mut *bean,
        };
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let texts: Vec<_> = match &setting.new {
            Some(Value::Array(items)) => items.iter().map(text).collect(),
            value => value.iter().map(text).collect(),
        };
        if setting.is(&env::SYSTEM_PROPERTIES) {
            let own = holder.child(&tag).map(|arguments| &*arguments.tail);
            let arguments = self.merged_arguments(own.or(inherited_arguments).unwrap_or_default(), setting);
            if arguments.is_empty() && inherited_arguments.is_none() {
                holder.remove(|child| child.tag() == tag);
            } else {
                self.child(holder, &tag).set_content(arguments);
            }
        } else if setting.is(&destination::DESTINATION_KEYS) {
            holder.remove(|child| child.tag() == tag);
            texts.iter().for_each(|key| self.add(holder, &tag).set_text(key, &self.style));
        } else {
            let mut tags = vec![&*tag];
            if setting.is(&env::DYNAMIC_CLUSTER_SIZE) && holder.child(OLD_SIZE).is_some() {
                tags = [&*tag, OLD_SIZE].into_iter().filter(|tag| holder.child(tag).is_some()).collect();
            }
            for tag in tags {
                if texts.is_empty() {
                    holder.remove(|child| child.tag() == tag);
                } else {
                    self.child(holder, tag).set_text(&texts.join(","), &self.style);
                }
            }
        }
        if let Some(group) = may_go {
            bean.remove(|child| child.tag() == group && child.is_blank());
        }
    }

    /// Works on the text as it is written, so that the other arguments keep their spelling and their spaces.
    fn merged_arguments(&self, written: &str, setting: &BeanSetting) -> String {
        let written = written.replace("&quot;", "\0");
        let (dropped, mut new) = setting.arguments();
        let mut is_quoted = false;
        let pieces = written.split_inclusive(|letter: char| {
            is_quoted ^= matches!(letter, '"' | '\0');
            letter.is_whitespace() && !is_quoted
        });
        let mut merged = String::new();
        for piece in pieces {
            let (argument, space) = piece.split_at(piece.trim_end().len());
            let name = option(argument.trim_start_matches('\0'));
            if let Some(at) = new.iter().position(|new| option(new) == name) {
                merged.extend([&*self.style.escaped(&new.remove(at)), space]);
            } else if !dropped.iter().any(|dropped| dropped == name) {
                merged += piece;
            } else if space.is_empty() {
                merged.truncate(merged.trim_end().len());
            }
        }
        for argument in new {
            let space = if merged.is_empty() || merged.ends_with(char::is_whitespace) { "" } else { " " };
            merged.extend([space, &self.style.escaped(&argument)]);
        }
        merged.replace('\0', "&quot;")
    }
}
