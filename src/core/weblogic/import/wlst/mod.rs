//! WLST scripts, online and offline. They are evaluated against the model, never run, and reach nothing but the user's
//! other files. What depends on anything else is listed with its line, or becomes a placeholder.
//!
//! `python` parses, `Interpreter` follows a script and changes the `Tree`, and `apply` hands the changes to the `Reader`.

mod apply;
mod beans;
mod builtins;
mod calls;
mod collections;
mod commands;
mod doubt;
mod expressions;
mod files;
mod formatting;
mod heap;
mod interpreter;
mod loading;
mod operators;
mod paths;
mod python;
mod schema;
mod secrets;
mod seed;
mod statements;
mod texts;
mod tree;
mod value;

use std::collections::BTreeSet;

use super::{FileForm, Reader};
use crate::domain::ResourceKey;
use crate::scenario::file::GapKind;
use crate::sort::OrderBy;
use crate::weblogic::input::has_extension;
use crate::weblogic::{ImportNoteKind, InputError};
pub(super) use files::Files as Scripts;
use interpreter::{Interpreter, MAX_STEPS, short};
use python::syntax::{Place, Statement};
use tree::{BeanId, Presence, Tree};

/// What Jython and WLST offer a script, as far as it is easier to say in Python.
const LIBRARY: &str =
    concat!(include_str!("library/python.py"), include_str!("library/java.py"), include_str!("library/wlst.py"));

/// Of one script, to find out which beans it expects of the real domain.
const MAX_RERUNS: usize = 64;

/// What came of following a script once.
struct Run {
    notes: Vec<(ImportNoteKind, Place, String)>,
    changes: usize,
    failure: Option<(Place, String)>,
    /// It creates nothing, and destroys what another script created.
    tears_down: bool,
    opened: BTreeSet<usize>,
    /// Beans that it looked for in vain and did not create, the likeliest to be needed first.
    missed: Vec<BeanId>,
}

struct Runner<'a> {
    files: &'a Scripts,
    library: Vec<Statement>,
    tree: Tree,
    steps: usize,
}

impl Runner<'_> {
    fn once(&mut self, script: usize, present: &BTreeSet<BeanId>) -> Result<Run, (Place, String)> {
        let mut interpreter = Interpreter::new(&mut self.tree, self.files, script, self.steps);
        interpreter.present.clone_from(present);
        let outcome = interpreter.run(&self.library, script);
        let tears_down = interpreter.has_undone_creation && !interpreter.has_created;
        let Interpreter { notes, changes, failure, opened, absent, steps, heap, .. } = interpreter;
        self.steps = steps.saturating_add(heap.bytes / 256);
        let (fatal, tree) = (if outcome? { None } else { absent.last().copied() }, &self.tree);
        let is_missed = |&bean: &BeanId| {
            tree[bean].state.presence == Presence::Presumed && (Some(bean) == fatal || !tree.has_namesake(bean))
        };
        let mut missed: Vec<_> = absent.into_iter().rev().filter(is_missed).collect();
        missed.order_by_key(|&bean| (Some(bean) != fatal, !tree[bean].role.is_topology()));
        Ok(Run { notes, changes, failure, tears_down, opened, missed })
    }

    /// A script that asks for a bean either creates it if it is absent, or needs it. So a bean that no file declares
    /// is absent at first, and exists in the next run if the script did not create it and does no less with it.
    fn settle(&mut self, script: usize) -> Result<Run, (Place, String)> {
        let (start, mut present, mut tried) = (self.tree.mark(), BTreeSet::new(), BTreeSet::new());
        let (steps, mut run) = (self.steps, self.once(script, &present)?);
        let cost = self.steps - steps;
        while tried.len() < MAX_RERUNS && self.steps + 2 * cost < MAX_STEPS / 2 {
            let Some(&bean) = run.missed.iter().find(|&&bean| tried.insert(bean)) else { break };
            self.tree.take_back(start);
            present.insert(bean);
            let changes = std::mem::replace(&mut run, self.once(script, &present)?).changes;
            if run.changes < changes {
                self.tree.take_back(start);
                present.remove(&bean);
                run = self.once(script, &present)?;
            }
        }
        let unchanged =
            present.iter().map(|&bean| &self.tree[bean]).filter(|bean| bean.state.presence == Presence::Presumed);
        let names: Vec<_> = unchanged.map(|bean| short(bean.name())).collect();
        if !names.is_empty() {
            let text =
                format!("The real domain has what the script looks for: {}.", crate::weblogic::note::listed(&names));
            run.notes.push((ImportNoteKind::Assumed, Place::start_of(script), text));
        }
        Ok(run)
    }
}

impl Scripts {
    pub fn is_empty(&self) -> bool {
        self.scripts.is_empty()
    }

    pub fn first_path(&self) -> Option<&str> {
        self.scripts.first().map(|&script| self.path(script))
    }

    /// Whether a script that was found in a folder may be meant. Others there deploy, start or watch.
    fn seems_to_configure(&self, script: usize) -> bool {
        let is_about_jms =
            |text: &str| ["JMS", "FileStore", "JDBCStore", "SAF", "Bridge"].iter().any(|word| text.contains(word));
        self.is_named(script) || self.text(script).is_ok_and(|text| text.contains("create") && is_about_jms(&text))
    }
}

impl Reader {
    /// A script that was named is refused if it is not Python or passes a limit. One in a folder is then left out.
    pub(super) fn scripts(&mut self, files: &Scripts) -> Result<(), InputError> {
        let mut opened = BTreeSet::new();
        if !files.is_empty() {
            let library = python::parse(LIBRARY, Place::LIBRARY).expect("the library is valid");
            let mut runner = Runner { files, library, tree: seed::tree(self), steps: 0 };
            for &script in &files.scripts {
                if !opened.contains(&script) {
                    self.script(&mut runner, script, &mut opened)?;
                }
            }
            self.form = FileForm::Wlst;
            apply::Applier::apply(self, &runner.tree, files);
        }
        for file in 0..files.count() {
            let (kind, what) = if opened.contains(&file) {
                (ImportNoteKind::Read, "A file that a script reads.")
            } else if !files.is_named(file) || files.scripts.contains(&file) {
                continue;
            } else if files.is_python(file) {
                (ImportNoteKind::Read, "Python that uses no WLST command, and changes nothing.")
            } else if has_extension(files.path(file), files::SETTINGS) {
                (ImportNoteKind::Problem, "This file is not read: no script opens it.")
            } else {
                continue;
            };
            self.note(kind, Some(files.location(file)), what.to_owned());
        }
        Ok(())
    }

    fn script(&mut self, runner: &mut Runner, script: usize, opened: &mut BTreeSet<usize>) -> Result<(), InputError> {
        let (files, start) = (runner.files, runner.tree.mark());
        let located = |place: Place| files.location(place.file.unwrap_or(script)).at(place.text);
        let subject = || (ResourceKey::domain(), None);
        match runner.settle(script) {
            Ok(run) if run.tears_down && !files.is_named(script) => {
                let text = "This script deletes what another creates, so it is passed over. Name it to apply it.";
                self.note(ImportNoteKind::Assumed, Some(files.location(script)), text.to_owned());
            }
            Ok(run) if (run.changes > 0 && runner.tree.mark() > start) || files.seems_to_configure(script) => {
                let what =
                    if run.changes > 0 { "A WLST script." } else { "A WLST script that changes nothing about JMS." };
                self.start(&files.location(script), FileForm::Wlst, what);
                run.notes.into_iter().for_each(|(kind, place, text)| self.note(kind, Some(located(place)), text));
                if let Some((place, text)) = run.failure {
                    self.gap(GapKind::FailedScript, Some(located(place)), subject(), text);
                }
                if run.tears_down {
                    let text = "This script deletes what another creates. Leave it out to keep that.";
                    self.note(ImportNoteKind::Problem, Some(files.location(script)), text.to_owned());
                }
                opened.extend(run.opened);
                return Ok(());
            }
            Err((place, cause)) if files.is_named(script) => {
                return Err(InputError { location: located(place), cause });
            }
            Err((place, cause)) if files.seems_to_configure(script) => {
                self.gap(
                    GapKind::FailedScript,
                    Some(located(place)),
                    subject(),
                    format!("This script is not read: {cause}."),
                );
            }
            Ok(_) | Err(_) => {}
        }
        runner.tree.take_back(start);
        Ok(())
    }
}
