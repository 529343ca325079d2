//! Where a script stands in the tree, where a path leads from there, and whether a bean exists.

use std::rc::Rc;

use super::interpreter::{Interpreter, Outcome, Stop};
use super::schema::{BeanType, Role};
use super::tree::{BeanId, Presence, ROOT};
use super::value::{Origin, Unknown, Value};
use crate::domain::is_placeholder;

const MAX_SEGMENTS: usize = 64;
/// Variables of the library, so that a `cd` that may not happen leaves them unknown.
const BEAN: &str = "_bean";
const FOLDER: &str = "_folder";

/// At a bean, or in one of its folders.
pub struct Location {
    pub bean: BeanId,
    pub folder: Option<Rc<str>>,
}

impl Interpreter<'_> {
    pub fn go_to_root(&mut self) {
        self.go([Value::Bean(ROOT), Value::None]);
    }

    /// A script may have assigned to `cmo` itself.
    pub fn go(&mut self, [bean, folder]: [Value; 2]) {
        let cmo = Rc::<str>::from("cmo");
        for scope in [self.library, self.main, self.frame.globals()] {
            if scope == self.library || self.heap.named(scope, &cmo).is_some() {
                self.heap.bind(scope, &cmo, bean.clone());
            }
        }
        self.heap.bind(self.library, &BEAN.into(), bean);
        self.heap.bind(self.library, &FOLDER.into(), folder);
    }

    /// As `go` takes it.
    pub fn whereabouts(&self) -> [Value; 2] {
        [BEAN, FOLDER].map(|name| self.heap.named(self.library, name).cloned().unwrap_or(Value::None))
    }

    pub fn here(&mut self) -> Outcome<Location> {
        match self.whereabouts() {
            [_, Value::Unknown(unknown)] => Err(Stop::Needs(unknown)),
            [Value::Bean(bean), folder] => Ok(Location { bean, folder: folder.spelled().cloned() }),
            [other, _] => Err(self.mismatch(&other, "a bean")),
        }
    }

    pub fn runtime(&mut self) -> Rc<Unknown> {
        Unknown::new("${runtime}", "the state of a running server", Origin::Library)
    }

    /// A presumed bean does not exist, unless an earlier run showed that the script needs it.
    pub fn exists(&mut self, bean: BeanId) -> bool {
        let bean = self.tree.owner(bean);
        let exists = self.tree[bean].state.presence != Presence::Presumed || self.present.contains(&bean);
        if !exists {
            self.absent.insert(bean);
        }
        exists
    }

    pub fn cd(&mut self, path: &Value) -> Outcome {
        let location = match self.resolve(path) {
            Err(Stop::Needs(unknown)) => {
                let bean =
                    if unknown.origin == Origin::Library { Value::Unknown(unknown) } else { self.after(&unknown) };
                self.go([bean.clone(), Value::None]);
                return Ok(bean);
            }
            other => other?,
        };
        let mut lineage: Vec<_> = location.iter().flat_map(|location| self.tree.lineage(location.bean)).collect();
        lineage.retain(|&bean| !matches!(self.tree[bean].role, Role::Other | Role::Group));
        // Under `try`, it is how a script asks whether a bean exists.
        let is_there = self.open_tries == 0 || lineage.iter().rev().all(|&bean| self.exists(bean));
        let Some(Location { bean, folder }) = location.filter(|_| is_there) else {
            return Err(self.error("WLSTException", "cd finds no such folder or bean"));
        };
        self.present.extend(lineage);
        self.go([Value::Bean(bean), folder.map_or(Value::None, Value::Text)]);
        Ok(Value::Bean(bean))
    }

    pub fn pwd(&mut self) -> Outcome {
        let Location { bean, folder } = self.here()?;
        let mut parts = Vec::from_iter(folder.map(Value::Text));
        for bean in self.tree.lineage(bean) {
            parts.extend([self.tree[bean].name.clone(), Value::Text(self.tree[bean].folder.clone())]);
        }
        parts.reverse();
        let path = self.joined("/", &parts)?;
        self.joined("/", &["".into(), path])
    }

    /// None if there is nothing at this path.
    pub fn resolve(&mut self, path: &Value) -> Outcome<Option<Location>> {
        let text = path.spelled().ok_or_else(|| self.mismatch(path, "a path"))?;
        self.scan(text.len() * 4)?;
        let tree = text.split_once(":/").filter(|(tree, _)| tree.bytes().all(|letter| letter.is_ascii_alphabetic()));
        let is_at_runtime = self.whereabouts()[0].unknown().is_some_and(|place| place.origin == Origin::Library);
        if tree.map_or(is_at_runtime, |(tree, _)| tree.contains("Runtime")) {
            return Err(Stop::Needs(self.runtime()));
        }
        let mut at =
            if tree.is_some() || text.starts_with('/') { Location { bean: ROOT, folder: None } } else { self.here()? };
        let all = tree.map_or(&**text, |(_, rest)| rest).split('/').filter(|segment| !["", "."].contains(segment));
        let segments: Vec<_> = all.take(MAX_SEGMENTS + 1).collect();
        let mut rest = if segments.len() > MAX_SEGMENTS { return Ok(None) } else { &segments[..] };
        while let Some(&segment) = rest.first() {
            self.spend(4)?;
            let (bean, mut taken) = (&self.tree[at.bean], 1);
            at = match at.folder {
                Some(_) if segment == ".." => Location { bean: at.bean, folder: None },
                None if segment == ".." => {
                    Location { bean: bean.parent, folder: (at.bean != ROOT).then(|| bean.folder.clone()) }
                }
                None if path.unknown().is_some() && is_placeholder(segment) => return Err(self.mismatch(path, "")),
                None if at.bean == ROOT && segment == bean.name() => at,
                None if !bean.role.children(segment).is_empty() => {
                    Location { bean: at.bean, folder: Some(segment.into()) }
                }
                None if bean.role.bean().is_some_and(|bean| bean.field(segment).is_some()) => {
                    return Err(Stop::Needs(self.fresh(&["a path through a reference".into()], Origin::Data)));
                }
                None => return Ok(None),
                Some(folder) => {
                    let types = bean.role.children(&folder);
                    taken = self.length_of_name(at.bean, &types, rest)?;
                    let name = part_of(path, unbracketed(&rest[..taken].join("/")));
                    let Some(bean) = self.look_up(at.bean, &types, &name)? else { return Ok(None) };
                    Location { bean, folder: None }
                }
            };
            rest = &rest[taken..];
        }
        Ok(Some(at))
    }

    /// How many segments make the next name, which may have slashes in it.
    fn length_of_name(&mut self, parent: BeanId, types: &[BeanType], rest: &[&str]) -> Outcome<usize> {
        let Some(ty) = types.first().filter(|ty| !matches!(ty.role, Role::Other)) else { return Ok(1) };
        if ty.role.is_single() {
            let own: Vec<_> =
                self.tree[parent].name().split('/').filter(|part| !part.is_empty()).take(MAX_SEGMENTS).collect();
            return Ok(if rest.starts_with(&own) { own.len().max(1) } else { 1 });
        }
        self.spend(rest.len() * (1 + rest.iter().map(|segment| segment.len()).sum::<usize>() / 256))?;
        let is_folder =
            |word: &str| word == ".." || ty.role.child(word).is_some_and(|ty| !matches!(ty.role, Role::Other));
        let ends: Vec<_> = (1..=rest.len()).filter(|&end| rest.get(end).is_none_or(|next| is_folder(next))).collect();
        let is_known = |end: &&usize| {
            let name = rest[..**end].join("/");
            types
                .iter()
                .filter_map(|ty| self.tree.entry(parent, ty, unbracketed(&name)))
                .any(|id| self.tree[id].is_alive())
        };
        Ok(*ends.iter().rev().find(is_known).or(ends.first().filter(|_| parent != ROOT)).unwrap_or(&1))
    }

    /// Among the children of these types. None if there certainly is none.
    pub fn look_up(&mut self, parent: BeanId, types: &[BeanType], name: &Value) -> Outcome<Option<BeanId>> {
        let spelled = name.spelled().ok_or_else(|| self.mismatch(name, "a name"))?;
        self.spend(types.len() * (1 + spelled.len() / 64))?;
        let entries: Vec<_> = types.iter().filter_map(|ty| Some((ty, self.tree.entry(parent, ty, spelled)?))).collect();
        let known = entries.iter().find(|(_, id)| self.tree[*id].is_alive()).or(entries.first());
        let Some(ty) = known.map(|(ty, _)| *ty).or(types.first()) else { return Ok(None) };
        let found = self.tree.child(parent, ty, name).or_else(|| self.own_migratable_target(ty, spelled));
        match (found, name) {
            (Some(bean), _) if known.is_none() || types.len() == 1 => self.tree.set_vague(bean, types.len() > 1),
            (None, Value::Unknown(unknown)) => return Err(Stop::Needs(unknown.clone())),
            _ => {}
        }
        Ok(found)
    }

    /// WebLogic makes one for each server that joins a cluster.
    fn own_migratable_target(&mut self, ty: &BeanType, name: &str) -> Option<BeanId> {
        let server = name.strip_suffix(" (migratable)").filter(|_| &*ty.folder == "MigratableTarget")?;
        let server = self.tree.entry(ROOT, &Role::Domain.child("Server")?, server)?;
        self.tree[server].setting("Cluster")?.place?;
        let is_new = self.tree.entry(ROOT, ty, name).is_none();
        is_new.then(|| self.tree.create(ROOT, ty, name.into(), self.place))?
    }
}

/// Offline WLST puts a name with slashes in brackets.
fn unbracketed(name: &str) -> &str {
    name.strip_prefix('(').and_then(|name| name.strip_suffix(')')).filter(|name| name.contains('/')).unwrap_or(name)
}

/// It is unknown only if a placeholder of the whole lies in it.
pub fn part_of(whole: &Value, part: &str) -> Value {
    match whole {
        Value::Unknown(whole) if is_placeholder(part) => {
            Value::Unknown(Rc::new(Unknown { text: part.into(), causes: whole.causes.clone(), origin: Origin::Data }))
        }
        _ => part.into(),
    }
}
