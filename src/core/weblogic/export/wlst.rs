//! Scripts for online WLST: one that takes the steps in one edit session, and one that takes them back.
//!
//! They keep to the syntax of Jython 2.2, which older releases have.

use std::fmt::Write;

use serde_json::Value;

use super::baseline::Domains;
use super::beans::{BeanAction, BeanEdit, BeanId, BeanSetting, SERVER_TEMPLATE};
use super::changes::{NOTHING, action};
use super::plan::{Transition, kinds_of};
use crate::domain::catalog::weblogic::BEANS;
use crate::domain::catalog::{environment as env, module};
use crate::domain::{Kind, Type, is_placeholder};
use crate::sort::OrderBy;

pub(super) const FILE: &str = "configure-jms.py";
pub(super) const UNDO_FILE: &str = "undo-jms.py";

/// They follow the steps, so that a reader meets those first.
const FUNCTIONS: &str = include_str!("wlst_functions.py");
const USE: &str = "# Run it with wlst.sh; it asks where and as whom to connect. On any error it cancels its edit.";

/// Jython compiles a function to one JVM method, and a text to one constant. Neither can be larger than 64 kB.
const PART_BYTES: usize = 8000;
const PIECE_BYTES: usize = 1000;
/// One method also sets up all the constants of a file, so a longer script has each part compiled on its own.
const MOST_PARTS_COMPILED_TOGETHER: usize = 4;

pub(super) fn write(domains: &Domains) -> String {
    let purpose = if domains.is_whole {
        "The JMS part of a domain, for online WLST. It creates what is missing, sets attributes and deletes nothing."
    } else {
        &format!("What has changed since import, for online WLST. {UNDO_FILE} takes it back.")
    };
    script(domains, purpose, &cautions_as_comments(domains), &domains.steps())
}

pub(super) fn undo(domains: &Domains) -> String {
    let purpose = format!("Takes back {FILE}, for online WLST: what that changed is again as it was imported.");
    script(domains, &purpose, &cautions_as_comments(&domains.reversed()), &domains.undo_steps())
}

fn script(domains: &Domains, purpose: &str, cautions: &str, steps: &[Transition]) -> String {
    if steps.is_empty() && !domains.is_whole {
        return format!("print '{NOTHING}'\n");
    }
    let mut script = WlstScript::default();
    for (step, number) in steps.iter().zip(1_usize..) {
        let title: String = action(step).chars().take(200).collect();
        let restart = if step.needs_restart() { "; needs a restart" } else { "" };
        script.line(&format!("# {number}. {}{restart}", comment(&title)));
        script.step(domains.edits(step));
    }
    let mut text = format!("# {purpose}\n{USE}\n{cautions}\nparts = []\n");
    for (index, lines) in script.parts.iter().enumerate() {
        let function = format!("def part{0}():\n    global bean\n{lines}parts.append(part{0})\n", index + 1);
        let is_apart = script.parts.len() > MOST_PARTS_COMPILED_TOGETHER;
        text += &if is_apart { format!("\nexec r\"\"\"\n{function}\"\"\"\n") } else { format!("\n{function}") };
    }
    text + "\n" + FUNCTIONS
}

#[derive(Default)]
struct WlstScript {
    /// The bodies of its functions.
    parts: Vec<String>,
    long_values: usize,
}

impl WlstScript {
    fn line(&mut self, line: &str) {
        if self.parts.last().is_none_or(|part| part.len() > PART_BYTES) {
            self.parts.push(String::new());
        }
        self.parts.last_mut().into_iter().for_each(|part| part.extend(["    ", line, "\n"]));
    }

    fn step(&mut self, mut edits: Vec<BeanEdit>) {
        // A cluster and its server template name each other, so the template comes or lets go before the cluster.
        let is_removal = edits.first().is_some_and(|own| own.action == BeanAction::Destroy);
        for template in edits.iter_mut().filter(|edit| edit.bean().folder == SERVER_TEMPLATE) {
            if matches!(template.action, BeanAction::Create | BeanAction::Ensure) {
                self.edit(&BeanEdit { path: template.path.clone(), action: template.action, settings: Vec::new() });
                template.action = BeanAction::Update;
            } else if is_removal {
                let found = self.find(template, template.path.len());
                self.line(&format!("{found}.unSet('Cluster')"));
                template.settings.clear();
            }
        }
        edits.retain(|edit| edit.action != BeanAction::Update || !edit.settings.is_empty());
        edits.iter().for_each(|edit| self.edit(edit));
    }

    fn edit(&mut self, edit: &BeanEdit) {
        let BeanId { folder, name } = edit.bean();
        let (parent, name) = (self.find(edit, edit.path.len() - 1), self.text(name));
        self.line(&match edit.action {
            BeanAction::Create => format!("bean = addBean({parent}, '{folder}', {name})"),
            BeanAction::Ensure => format!("bean = ensureBean({parent}, '{folder}', {name})"),
            BeanAction::Update => format!("bean = findBean({parent}, ['{folder}'], {name})"),
            BeanAction::Destroy => format!("removeBean({parent}, '{folder}', {name})"),
        });
        let is_weighted = BEANS.iter().any(|bean| bean.name == *folder && bean.is_weighted());
        // A property's key is its name, and a weighted destination has no setter for a local name.
        let has_setter =
            |setting: &&BeanSetting| setting.name != "Key" && !(is_weighted && setting.is(&module::LOCAL_JNDI_NAME));
        let mut settings: Vec<_> = edit.settings.iter().filter(has_setter).collect();
        // Never both ways of targeting at once (TGT-15), and never a size above the ceiling.
        settings.order_by_key(|setting| {
            let amount = |value: &Option<Value>| {
                value.clone().or(setting.attribute.default_value()).and_then(|value| value.as_u64())
            };
            let raises_ceiling =
                setting.is(&env::MAX_DYNAMIC_CLUSTER_SIZE) && amount(&setting.new) > amount(&setting.old);
            let goes_first =
                raises_ceiling || (setting.is(&module::DEFAULT_TARGETING) && setting.new == Some(false.into()));
            (!goes_first, setting.is(&env::MAX_DYNAMIC_CLUSTER_SIZE))
        });
        settings.into_iter().for_each(|setting| self.setting(edit, setting));
    }

    /// The bean at this depth of the path. The domain is at 0.
    fn find(&mut self, edit: &BeanEdit, depth: usize) -> String {
        let mut found = "root".to_owned();
        for (index, BeanId { folder, name }) in edit.path[..depth].iter().enumerate() {
            let name = self.text(name);
            let is_descriptor = index == 0 && edit.descriptor().is_some();
            found = if is_descriptor {
                format!("jmsModule({name})")
            } else {
                format!("findBean({found}, ['{folder}'], {name})")
            };
        }
        found
    }

    fn setting(&mut self, edit: &BeanEdit, setting: &BeanSetting) {
        let (name, owner) =
            (setting.name, setting.group.map_or("bean".to_owned(), |group| format!("bean.get{group}()")));
        let statement = match &setting.new {
            _ if setting.is(&env::SYSTEM_PROPERTIES) => {
                let (dropped, arguments) = setting.arguments();
                let options =
                    dropped.iter().map(String::as_str).chain(arguments.iter().map(|new| super::beans::option(new)));
                let options = options.map(|option| self.text(option)).collect();
                let arguments = arguments.iter().map(|argument| self.text(argument)).collect();
                format!("mergeArguments({owner}, {}, {})", self.list(options), self.list(arguments))
            }
            None if name == "Targets" => format!("{owner}.setTargets(jarray.array([], TargetMBean))"),
            None => format!("{owner}.unSet('{name}')"),
            Some(Value::Array(names)) => {
                let items = names.iter().map(|item| self.value(edit, setting, item)).collect();
                let class = match name {
                    "Targets" => "TargetMBean",
                    "DestinationKeys" => "String",
                    _ if kinds_of(setting.attribute) == [Kind::Machine] => "MachineMBean",
                    _ => "ServerMBean",
                };
                format!("{owner}.set{name}(jarray.array({}, {class}))", self.list(items))
            }
            Some(value) => format!("{owner}.set{name}({})", self.value(edit, setting, value)),
        };
        self.line(&statement);
    }

    fn value(&mut self, edit: &BeanEdit, setting: &BeanSetting, value: &Value) -> String {
        let Some(text) = value.as_str() else { return value.to_string() };
        let (literal, ty, kinds) = (self.text(text), setting.attribute.ty, kinds_of(setting.attribute));
        let is_unfilled = matches!(ty, Type::Flag | Type::Number { .. } | Type::Decimal { .. })
            || (kinds.is_empty() && is_placeholder(text))
            || matches!(ty, Type::Choice(allowed) if !allowed.contains(&text));
        if is_unfilled {
            return format!("fillIn({literal})");
        } else if setting.is(&env::SERVER_TEMPLATE) {
            return format!("findBean(root, ['{SERVER_TEMPLATE}'], {literal})");
        } else if setting.is(&env::DATA_SOURCE) || setting.is(&env::LEASING_DATA_SOURCE) {
            return format!("findBean(root, ['JDBCSystemResource'], {literal})");
        } else if matches!(kinds, [] | [Kind::Subdeployment | Kind::DestinationKey]) {
            // These two are plain names in WebLogic too.
            return literal;
        }
        let beans = BEANS.iter().filter(|bean| kinds.contains(&bean.kind) && !bean.is_weighted());
        let types = beans.map(|bean| format!("'{}'", bean.name)).collect::<Vec<_>>().join(", ");
        let function = if kinds[0] == Kind::SafQueue { "findImported" } else { "findBean" };
        format!("{function}({}, [{types}], {literal})", self.find(edit, usize::from(kinds[0].in_module())))
    }

    /// In ASCII, so that neither a name nor the file's encoding can change the script.
    fn text(&mut self, text: &str) -> String {
        let literal = |text: &str| {
            let mark = if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) { "" } else { "u" };
            format!("{mark}'{}'", escaped(text))
        };
        if text.len() <= PIECE_BYTES {
            return literal(text);
        }
        let letters: Vec<_> = text.chars().collect();
        self.sum(letters.chunks(PIECE_BYTES).map(|piece| literal(&String::from_iter(piece))).collect())
    }

    fn list(&mut self, items: Vec<String>) -> String {
        let whole = format!("[{}]", items.join(", "));
        if whole.len() <= PIECE_BYTES {
            whole
        } else {
            self.sum(items.iter().map(|item| format!("[{item}]")).collect())
        }
    }

    /// Builds a long text or list in a variable, a piece to a statement.
    fn sum(&mut self, pieces: Vec<String>) -> String {
        self.long_values += 1;
        let variable = format!("globals()['long{}']", self.long_values);
        for (index, piece) in pieces.iter().enumerate() {
            self.line(&format!("{variable} {} {piece}", if index == 0 { "=" } else { "+=" }));
        }
        variable
    }
}

/// For a script or a model, which is passed on without the notes.
pub(super) fn cautions_as_comments(domains: &Domains) -> String {
    super::notes::cautions(domains)
        .iter()
        .flat_map(|caution| ["# ".to_owned(), comment(caution), "\n".to_owned()])
        .collect()
}

fn comment(text: &str) -> String {
    escaped(text).replace("\\'", "'")
}

/// Also the double quote, which would end a part that is compiled on its own.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        match letter {
            '\'' | '\\' => write!(escaped, "\\{letter}"),
            '"' => write!(escaped, "\\x22"),
            ' '..='~' => write!(escaped, "{letter}"),
            '\u{10000}'.. => write!(escaped, "\\U{:08x}", u32::from(letter)),
            _ => write!(escaped, "\\u{:04x}", u32::from(letter)),
        }
        .expect("a string takes any text");
    }
    escaped
}
