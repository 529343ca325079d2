//! A script for online WLST. It creates what is missing and sets what the sandbox knows, so it can run twice.

use serde_json::Value;

use super::tree::{self, Item, Named, Setting};
use super::written;
use crate::domain::catalog::weblogic::{BEANS, Bean};
use crate::domain::{Kind, Model, Type};

/// Written for Jython 2.2, which older releases have.
const HEAD: &str = r#"# The JMS part of a domain, as a script for online WLST. Run it with wlst.sh; it asks where and as whom to connect.
# It creates what is missing, sets attributes and deletes nothing.
import jarray
from java.lang import String
from weblogic.management.configuration import ServerMBean, TargetMBean

def ensure(parent, kind, name):
    bean = getattr(parent, 'lookup' + kind)(name)
    if bean is None:
        bean = getattr(parent, 'create' + kind)(name)
    return bean

def find(parent, kinds, name):
    for kind in kinds:
        bean = getattr(parent, 'lookup' + kind)(name)
        if bean is not None:
            return bean
    raise ValueError('There is no ' + ' or '.join(kinds) + ' called ' + repr(name))

def findImported(module, kinds, name):
    for group in module.getSAFImportedDestinations():
        for kind in kinds:
            bean = getattr(group, 'lookup' + kind)(name)
            if bean is not None:
                return bean
    raise ValueError('There is no imported destination called ' + repr(name))

def mergeArguments(start, arguments):
    given = [argument.split('=')[0] for argument in arguments.split()]
    kept = [old for old in (start.getArguments() or '').split(' ') if old.split('=')[0] not in given]
    start.setArguments(' '.join(kept + [arguments]).strip())

connect()
edit()
startEdit()
root = getMBean('/')
"#;

/// `declared` tells which settings were taken back since import.
pub(super) fn write(model: &Model, declared: &Model) -> String {
    let beans = tree::of(model);
    let mut script = Script { text: HEAD.to_owned(), declared, is_creating: true };
    script.text += "\n# First every bean, so that they can refer to each other.\n";
    beans.iter().for_each(|bean| script.bean("root", bean));
    script.is_creating = false;
    script.text += "\n# Then their attributes.";
    beans.iter().for_each(|bean| script.bean("root", bean));
    script.text + "\nsave()\nactivate(block='true')\ndisconnect()\n"
}

struct Script<'a> {
    text: String,
    declared: &'a Model,
    is_creating: bool,
}

impl Script<'_> {
    fn bean(&mut self, parent: &str, bean: &Named) {
        let variable = match parent {
            "root" | "module" => "bean",
            _ => "child",
        };
        let variable = if bean.folder == "JMSSystemResource" { "resource" } else { variable };
        let gap = if self.is_creating || variable == "child" { "" } else { "\n" };
        self.text += &format!("{gap}{variable} = ensure({parent}, '{}', {})\n", bean.folder, literal(&bean.name));
        if !self.is_creating {
            self.unset(variable, bean);
        }
        self.items(variable, &bean.items);
    }

    fn unset(&mut self, variable: &str, bean: &Named) {
        let Some((now, before)) = bean.resource.and_then(|now| Some((now, self.declared.get(&now.key)?))) else {
            return;
        };
        for field in Bean::of(now).iter().flat_map(|bean| &bean.fields) {
            let is_taken_back = written(before, field.attribute).is_some() && written(now, field.attribute).is_none();
            if is_taken_back && !matches!(field.attribute.ty, Type::TextMap | Type::Weights(_)) {
                let group = field.group.as_ref().map(|group| format!(".get{group}()")).unwrap_or_default();
                self.text += &format!("{variable}{group}.unSet('{}')\n", field.name);
            }
        }
    }

    fn items(&mut self, owner: &str, items: &[Item]) {
        for item in items {
            match item {
                Item::Bean(bean) => self.bean(owner, bean),
                Item::Group(name, items) => self.items(&format!("{owner}.get{name}()"), items),
                Item::Descriptor(items) => {
                    self.text += &format!("module = {owner}.getJMSResource()\n");
                    self.items("module", items);
                }
                // A property's key is its name.
                Item::Setting(setting) if self.is_creating || setting.name == "Key" => {}
                Item::Setting(setting) => self.setting(owner, setting),
            }
        }
    }

    fn setting(&mut self, owner: &str, Setting { name, ty, value, .. }: &Setting) {
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), literal);
        let list = |item: &dyn Fn(&Value) -> String, class| {
            let items: Vec<_> = value.as_array().into_iter().flatten().map(item).collect();
            format!("jarray.array([{}], {class})", items.join(", "))
        };
        let argument = match *ty {
            _ if *name == "Arguments" => return self.text += &format!("mergeArguments({owner}, {})\n", plain(value)),
            _ if *name == "ServerTemplate" => format!("find(root, ['ServerTemplate'], {})", plain(value)),
            Type::Reference([Kind::Subdeployment]) => plain(value),
            Type::References([Kind::DestinationKey]) => list(&plain, "String"),
            Type::Reference(kinds) | Type::References(kinds) if value.is_array() => list(
                &|name| lookup(kinds, &plain(name)),
                if *name == "Targets" { "TargetMBean" } else { "ServerMBean" },
            ),
            Type::Reference(kinds) => lookup(kinds, &plain(value)),
            _ => plain(value),
        };
        let is_unfilled = value.as_str().is_some_and(|text| match ty {
            Type::Choice(allowed) => !allowed.contains(&text),
            _ => matches!(ty, Type::Flag | Type::Number { .. } | Type::Decimal { .. }),
        });
        let mark = if is_unfilled { "# Fill in the placeholder: " } else { "" };
        self.text += &format!("{mark}{owner}.set{name}({argument})\n");
    }
}

fn lookup(kinds: &[Kind], name: &str) -> String {
    let beans = BEANS.iter().filter(|bean| kinds.contains(&bean.kind) && !bean.is_weighted());
    let types = beans.map(|bean| format!("'{}'", bean.name)).collect::<Vec<_>>().join(", ");
    match kinds[0] {
        Kind::SafQueue => format!("findImported(module, [{types}], {name})"),
        kind => format!("find({}, [{types}], {name})", if kind.in_module() { "module" } else { "root" }),
    }
}

/// On one line and in ASCII, so that neither a name nor the file's encoding can change the script.
fn literal(text: &str) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ (b'\'' | b'\\')) => format!("\\{}", char::from(byte)),
        Ok(byte @ b' '..=b'~') => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    };
    let mark = if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) { "" } else { "u" };
    format!("{mark}'{}'", text.encode_utf16().map(unit).collect::<String>())
}
