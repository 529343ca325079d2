//! WLST's own commands. `library.py` gives them their named arguments, and has those that do nothing here.

use super::beans::BeanVerb;
use super::calls::Arguments;
use super::interpreter::{Interpreter, Outcome, Stop};
use super::paths::{Location, part_of};
use super::python::syntax::Place;
use super::schema::{APPLICATION, BeanType, Role};
use super::tree::{BeanId, ROOT};
use super::value::{Origin, Value};
use crate::domain::Type;
use crate::weblogic::ImportNoteKind;

#[derive(Clone, Copy, Debug, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", prefix = "_")]
pub enum WlstCommand {
    Cd,
    Pwd,
    Ls,
    Find,
    Get,
    Set,
    Create,
    Delete,
    Assign,
    Unassign,
    ObjectName,
    Connect,
    Edit,
    Config,
    Runtime,
    ReadDomain,
    ReadTemplate,
    StartEdit,
    Save,
    Activate,
    UndoUnsaved,
    UndoUnactivated,
}

/// Which of WLST's trees the script is in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum View {
    Config,
    Edit,
    Runtime,
    Offline,
}

/// The tree's mark, and the number of changes, at some moment.
#[derive(Clone, Copy)]
struct Moment {
    tree: usize,
    changes: usize,
}

#[derive(Clone)]
pub struct Session {
    view: View,
    /// `edit()` returns to it.
    left_edit_at: [Value; 2],
    saved: Moment,
    activated: Moment,
    /// Where the changes that are not yet activated or written began.
    open_since: Option<Place>,
    /// It starts from a template, so it has no servers but those that it names.
    pub is_new_domain: bool,
}

impl Session {
    pub fn new(tree: usize) -> Self {
        let (start, left_edit_at) = (Moment { tree, changes: 0 }, [Value::Bean(ROOT), Value::None]);
        Self {
            view: View::Config,
            left_edit_at,
            saved: start,
            activated: start,
            open_since: None,
            is_new_domain: false,
        }
    }
}

impl Interpreter<'_> {
    pub fn command(&mut self, command: WlstCommand, arguments: &Arguments) -> Outcome {
        let [first, second] = arguments.first();
        let now = Moment { tree: self.tree.mark(), changes: self.changes };
        match command {
            WlstCommand::Cd => return self.cd(&first),
            WlstCommand::Pwd => return self.pwd(),
            WlstCommand::Ls => return self.ls(&first),
            WlstCommand::Find => return self.bean_at(&first),
            WlstCommand::Get => return self.attribute_at(&first).and_then(|(bean, name)| self.get(bean, &name)),
            WlstCommand::ObjectName => return self.object_name(&first),
            WlstCommand::Set
            | WlstCommand::Create
            | WlstCommand::Delete
            | WlstCommand::Assign
            | WlstCommand::Unassign => {
                let result = match command {
                    WlstCommand::Create => self.create_here(&first, &second),
                    WlstCommand::Delete => self.delete_here(&first, &second),
                    WlstCommand::Assign => self.assign_to(arguments.first(), BeanVerb::Add),
                    WlstCommand::Unassign => self.assign_to(arguments.first(), BeanVerb::Remove),
                    _ => self
                        .attribute_at(&first)
                        .and_then(|(bean, name)| self.set(bean, &name, &second))
                        .map(|()| Value::None),
                };
                return self.listing(result);
            }
            WlstCommand::Connect => {
                self.show(View::Config);
                self.session.left_edit_at = [Value::Bean(ROOT), Value::None];
                self.go_to_root();
            }
            WlstCommand::Edit => self.show(View::Edit),
            WlstCommand::Config => self.show(View::Config),
            WlstCommand::Runtime => self.show(View::Runtime),
            WlstCommand::ReadDomain | WlstCommand::ReadTemplate => {
                self.session.is_new_domain = matches!(command, WlstCommand::ReadTemplate);
                (self.session.view, self.session.open_since) = (View::Offline, Some(self.place));
                self.go_to_root();
            }
            WlstCommand::StartEdit => self.session.open_since = self.session.open_since.or(Some(self.place)),
            WlstCommand::Save => self.session.saved = now,
            WlstCommand::Activate => {
                (self.session.saved, self.session.activated, self.session.open_since) = (now, now, None)
            }
            WlstCommand::UndoUnsaved => self.undo(self.session.saved),
            WlstCommand::UndoUnactivated => self.undo(self.session.activated),
        }
        Ok(Value::None)
    }

    fn show(&mut self, view: View) {
        let old = std::mem::replace(&mut self.session.view, view);
        if old == View::Edit {
            self.session.left_edit_at = self.whereabouts();
        }
        match view {
            _ if view == old => {}
            View::Config | View::Offline => self.go_to_root(),
            View::Edit => self.go(self.session.left_edit_at.clone()),
            View::Runtime => {
                let runtime = self.runtime();
                self.go([Value::Unknown(runtime), Value::None]);
            }
        }
    }

    /// Code that may not run takes nothing back.
    fn undo(&mut self, to: Moment) {
        if self.heap.is_on_trial() {
            return;
        }
        if self.tree.mark() > to.tree && self.changes > to.changes {
            self.note(ImportNoteKind::Problem, "The script takes back its changes here.".to_owned());
        }
        self.tree.take_back(to.tree);
        let now = Moment { changes: self.changes, ..to };
        self.session.saved = now;
        if to.tree == self.session.activated.tree {
            self.session.activated = now;
        }
    }

    pub fn end_session(&mut self) {
        let is_pending =
            self.tree.mark() > self.session.activated.tree && self.changes > self.session.activated.changes;
        if let Some(place) = self.session.open_since.filter(|_| is_pending) {
            let text = "The changes that begin here count, though the script never activates or writes them.";
            self.note_at(ImportNoteKind::Assumed, place, text.to_owned());
        }
    }

    fn bean_at(&mut self, path: &Value) -> Outcome {
        Ok(self.resolve(path)?.map_or(Value::None, |location| Value::Bean(location.bean)))
    }

    fn existing(&mut self, path: &Value) -> Outcome<Location> {
        self.resolve(path)?.ok_or_else(|| self.error("WLSTException", "there is no such folder or bean"))
    }

    /// `get` and `set` take a path to the attribute too.
    fn attribute_at(&mut self, path: &Value) -> Outcome<(BeanId, String)> {
        let text = path.spelled().ok_or_else(|| self.mismatch(path, "a name"))?;
        let (folder, name) = text.split_at(text.rfind('/').map_or(0, |at| at + 1));
        let name = self.known_text(&part_of(path, name))?;
        Ok((self.existing(&part_of(path, folder))?.bean, name.to_string()))
    }

    /// The names in a folder. For a bean, offline WLST gives the types of which it has children.
    fn ls(&mut self, path: &Value) -> Outcome {
        let Location { bean, folder } = self.existing(path)?;
        let names = match folder {
            Some(folder) => {
                let types = self.tree[bean].role.children(&folder);
                return self.list_children(bean, types, true);
            }
            None if self.session.view == View::Offline => {
                self.spend(self.tree.child_count(bean))?;
                let children = self.tree.children(bean).into_iter().map(|child| &self.tree[child]);
                let folders: indexmap::IndexSet<_> =
                    children.filter(|child| child.is_alive()).map(|child| &child.folder).collect();
                folders.into_iter().cloned().map(Value::Text).collect()
            }
            None => return Ok(self.unknown("the listing of a bean", Origin::Library)),
        };
        Ok(self.list(names))
    }

    /// The nearest bean, from here upwards, that holds beans of a type.
    fn holder_of(&mut self, word: &str) -> Outcome<BeanId> {
        let here = self.here()?.bean;
        let holds = |&bean: &BeanId| self.tree[bean].role.child(word).is_some();
        let is_modelled = |bean: &BeanId| self.tree[*bean].role.child(word).is_some_and(|ty| ty.role.bean().is_some());
        let upwards = || self.tree.lineage(here).chain([ROOT]);
        let is_apart = self
            .tree
            .lineage(here)
            .any(|bean| ["Partition", "ResourceGroup"].iter().any(|start| self.tree[bean].folder.starts_with(start)));
        Ok(upwards().find(|bean| !is_apart && is_modelled(bean)).or_else(|| upwards().find(holds)).unwrap_or(here))
    }

    fn create_here(&mut self, name: &Value, word: &Value) -> Outcome {
        let word = self.known_text(word)?;
        let parent = self.holder_of(&word)?;
        let ty = self.type_in(parent, &word)?;
        let result = self.create(parent, &ty, name);
        // The command wraps what the bean throws.
        if let Err(Stop::Raised(Value::Object(error))) = result {
            let class = self.heap.named(self.library, "WLSTException").cloned().unwrap_or(Value::None);
            self.heap.bind(error, &"__class__".into(), class);
        }
        result
    }

    /// Online, the type may be left out in the folder of the bean.
    fn delete_here(&mut self, name: &Value, word: &Value) -> Outcome {
        let folder = self.here()?.folder.filter(|_| matches!(word, Value::None));
        let word = folder.map_or_else(|| self.known_text(word), Ok)?;
        let parent = self.holder_of(&word)?;
        let types = self.tree[parent].role.children(&word);
        match self.look_up(parent, &types, name)? {
            Some(bean) => self.destroy(&Value::Bean(bean)).map(|()| Value::None),
            None => Err(self.error("WLSTException", "there is no such bean to delete")),
        }
    }

    fn assign_to(&mut self, [word, names, attribute, values]: [Value; 4], verb: BeanVerb) -> Outcome {
        let (word, attribute) = (self.known_text(&word)?, self.known_text(&attribute)?);
        let values = self.plain_items(&values, true)?;
        if values.iter().any(|value| value.is(&"*".into())) {
            return Err(Stop::Needs(self.fresh(&["every target of the real domain".into()], Origin::Data)));
        }
        for name in self.plain_items(&names, true)? {
            for bean in self.assigned(&word, &name)? {
                let is_one = self
                    .tree
                    .field(bean, &attribute)
                    .1
                    .is_some_and(|field| matches!(field.attribute.ty, Type::Reference(_)));
                match (is_one, verb) {
                    (true, BeanVerb::Add) if values.len() == 1 => self.set(bean, &attribute, &values[0])?,
                    (true, BeanVerb::Remove) => self.set(bean, &attribute, &Value::None)?,
                    _ => self.change_list(bean, &attribute, &values, verb)?,
                }
            }
        }
        Ok(Value::None)
    }

    fn all_of(&mut self, parent: BeanId, types: Vec<BeanType>) -> Outcome<Vec<BeanId>> {
        let list = self.list_children(parent, types, false)?;
        let bean = |item| if let Value::Bean(bean) = item { Some(bean) } else { None };
        Ok(self.items(&list)?.into_iter().filter_map(bean).collect())
    }

    /// A subdeployment is `module.name`, and both names may have dots.
    fn assigned(&mut self, word: &str, name: &Value) -> Outcome<Vec<BeanId>> {
        let (outer, inner) = word.split_once('.').map_or((word, None), |(outer, inner)| (outer, Some(inner)));
        let (types, text) = (Role::Domain.children(outer), name.spelled().map_or("", |text| text));
        let found = match inner {
            _ if types.iter().all(|ty| ty.role.bean().is_none() && &*ty.folder != APPLICATION) => return Ok(Vec::new()),
            None if text == "*" => return self.all_of(ROOT, types),
            None => self.look_up(ROOT, &types, name)?,
            Some(inner) => {
                self.scan(text.len() * 16)?;
                let splits = || text.match_indices('.').take(16).map(|(at, _)| (&text[..at], &text[at + 1..]));
                let is_known = |(module, _): &(&str, &str)| self.tree.entry(ROOT, &types[0], module).is_some();
                let (module, own) = splits().filter(is_known).last().or(splits().next()).unwrap_or((text, ""));
                let Some(module) = self.look_up(ROOT, &types, &part_of(name, module))?.filter(|_| !own.is_empty())
                else {
                    return Err(self.error("WLSTException", "there is no such bean to assign"));
                };
                let types = self.tree[module].role.children(inner);
                if own == "*" {
                    return self.all_of(module, types);
                }
                self.look_up(module, &types, &part_of(name, own))?
            }
        };
        found.map(|bean| vec![bean]).ok_or_else(|| self.error("WLSTException", "there is no such bean to assign"))
    }

    /// Such as `com.bea:Name=c1,Type=Cluster`. It serves as the bean, even if there is none.
    fn object_name(&mut self, written: &Value) -> Outcome {
        let text = written.spelled().ok_or_else(|| self.mismatch(written, "text"))?;
        self.scan(text.len() * 4)?;
        let properties = text.split_once(':').map_or("", |(_, properties)| properties);
        let property = |key: &str| properties.split(',').find_map(|pair| pair.trim_start().strip_prefix(key));
        let Some((name, word)) = property("Name=").zip(property("Type=")) else {
            return Ok(written.unknown().map_or_else(|| Value::Unknown(self.runtime()), |_| written.clone()));
        };
        let name = part_of(written, name.trim().trim_matches('"'));
        let Some(ty) = Role::Domain.child(word.trim()) else { return Ok(name) };
        let found = match self.look_up(ROOT, std::slice::from_ref(&ty), &name) {
            Err(Stop::Needs(_)) => None,
            found => found?,
        };
        Ok(Value::Bean(found.unwrap_or_else(|| self.tree.detached(ROOT, &ty, name))))
    }
}
